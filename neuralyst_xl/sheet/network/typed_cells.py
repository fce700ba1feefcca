"""Telling what the user has typed in our columns from what we wrote there, and moving it to safety."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

import numpy as np

from neuralyst_xl.engine.arrays import Mask
from neuralyst_xl.engine.digests import Hashes
from neuralyst_xl.sheet.area.roles import IGNORE, INPUT, ColumnRole
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import FormatLike, WriteColumn
from neuralyst_xl.sheet.cells.fingerprints import (
    are_recorded,
    cell_hashes,
    fingerprint,
    joint_hashes,
    value_hashes,
)
from neuralyst_xl.sheet.cells.grid import Cells, Grid, Kind, Rows, Value
from neuralyst_xl.sheet.cells.snapshot import read_formulas
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.new_columns import add_columns, widen_table
from neuralyst_xl.sheet.network.own_columns import NOTE, OwnColumn
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.wording import join_first

NOTHING = "none"  # The record of a column that holds nothing of ours.
_NAMED_AT_MOST = 3


def make_record(
    network: SheetNetwork, own: OwnColumn, rows: Rows, values: Sequence[Value], are_symbols: bool
) -> str:
    """Symbols are few, and a user may type one that we also write, so they are recorded with their rows."""
    filled = np.array([value is not None for value in values], bool)
    if not filled.any():
        return NOTHING
    hashes = value_hashes(values)[filled]
    if not are_symbols:
        return fingerprint(np.unique(hashes) if own.suffix == NOTE else hashes)
    inputs = _hash_inputs(network, rows[filled])
    return " ".join(map(fingerprint, (hashes, inputs, joint_hashes([hashes, inputs], len(hashes)))))


def are_on_record(network: SheetNetwork, grid: Grid, own: OwnColumn, cells: Cells) -> Mask:
    hashes, parts = cell_hashes(grid, cells), own.record.split(" ")
    if own.suffix == NOTE:
        distinct, indexes = np.unique(hashes, return_inverse=True)
        return are_recorded(own.record, distinct)[indexes]
    if len(parts) != 3:
        return are_recorded(own.record, hashes)
    inputs = _hash_inputs(network, cells.rows)
    is_edited_row = are_recorded(parts[0], hashes) & ~are_recorded(parts[1], inputs)
    return is_edited_row | are_recorded(parts[2], joint_hashes([hashes, inputs], len(hashes)))


def _hash_inputs(network: SheetNetwork, rows: Rows) -> Hashes:
    grid = network.grid
    headers = [role.header for role in network.roles if role.role == INPUT]
    parts = (
        joint_hashes(
            [cell_hashes(grid, grid.column(column).at(rows)), value_hashes([header_key(header)])], len(rows)
        )
        for header in headers
        if (column := network.find_column(header))
    )
    return joint_hashes(parts, len(rows))


def are_equal(grid: Grid, cells: Cells, rows: Rows, values: Sequence[Value]) -> Mask:
    """Which cells hold their row's value, but for the digits that differ between machines and programs."""
    indexes = np.minimum(np.searchsorted(rows, cells.rows), len(rows) - 1)
    wanted = [values[index] for index in indexes.tolist()]
    numbers = np.array([value if isinstance(value, float) else np.nan for value in wanted], float)
    is_close = (cells.kinds == Kind.NUMBER) & np.isclose(cells.numbers, numbers, rtol=1e-9, atol=0)
    is_same = (cells.kinds != Kind.NUMBER) & (cell_hashes(grid, cells) == value_hashes(wanted))
    return (rows[indexes] == cells.rows) & (is_close | (is_same & (cells.kinds != Kind.UNCALCULATED)))


def formula_rows(book: Book, sheet: str, column: int, rows: Rows) -> Rows:
    if not len(rows):
        return rows
    found = read_formulas(book, sheet, Area(int(rows[0]), column, int(rows[-1]), column))
    return rows[np.isin(rows, [row for row, _ in found])]


def _keep_beside(network: SheetNetwork, source: str, rows: Rows, values: Sequence[Value]) -> int:
    """Put values in the first "Kept from" column that has room. There they stay with their rows in a sort."""
    book, table = network.book, network.table
    ignored = {header_key(role.header) for role in network.roles if role.role == IGNORE}
    for number in count(1):
        header = f"Kept from {source}" if number == 1 else f"Kept from {source} {number}"
        column = network.find_column(header) or 0
        if not column:
            [column] = add_columns(book, table, [header])
            network.set_table(widen_table(table, {column: header}))
            others = (role for role in network.roles if header_key(role.header) != header_key(header))
            network.set_roles([*others, ColumnRole(header, IGNORE)])
            break
        is_filled = network.grid.column(column).at(rows).kinds.any()
        if (
            header_key(header) in ignored
            and not is_filled
            and not len(formula_rows(book, table.sheet, column, rows))
        ):
            break
    book.apply([WriteColumn(table.sheet, column, rows, values)])
    return column


def move_aside(network: SheetNetwork, own: OwnColumn, cells: Cells) -> str:
    """Copy typed cells out of a column that we are about to fill. Gives a line to say so."""
    column = _keep_beside(network, own.header, cells.rows, network.grid.values(cells))
    if len(numbers := cells.rows[cells.kinds == Kind.NUMBER]):  # So that a date still looks like one.
        area = Area(int(numbers[0]), column, int(numbers[-1]), column)
        if len(network.grid.column(column).between(area.top, area.bottom)) <= len(cells):
            network.book.apply([FormatLike(network.table.sheet, area, area.top, own.column)])
    return (
        f'"{own.header}" held what we have no record of writing, in {_name_cells(own.column, cells.rows)}. '
        f'That is now in the column "{network.table.headers[column]}" ({_name_cells(column, cells.rows)}).'
    )


def keep_flags(network: SheetNetwork, rows: Rows, *, formulas_only: bool) -> list[str]:
    """Copy flags that are about to be replaced, in words, so that the copy is no second mode column."""
    if not len(rows):
        return []
    book, table, column = network.book, network.table, network.table.mode_column or 0
    cells = network.grid.column(column).at(rows[:0] if formulas_only else rows)
    cells = cells[cells.kinds != Kind.EMPTY]
    typed = dict(zip(cells.rows.tolist(), network.grid.values(cells), strict=True))
    formulas = book.formulas(table.sheet, Area(int(rows[0]), column, int(rows[-1]), column))
    for row in np.intersect1d(rows, [row for row, _ in formulas]).astype(int).tolist():
        typed[row] = formulas[row, column]
    if not typed:
        return []
    kept = np.array(sorted(typed))
    words = [f"was {typed[row]}" for row in kept.tolist()]
    beside = _keep_beside(network, table.headers[column], kept, words)
    return [f'The flags that were replaced are noted in the column "{network.table.headers[beside]}".']


def left_in_place(header: str, column: int, rows: Rows) -> list[str]:
    if not len(rows):
        return []
    return [f'What you put in "{header}" stays in {_name_cells(column, rows)}, and is not the network\'s.']


def _name_cells(column: int, rows: Rows) -> str:
    return join_first([cell_name(row, column) for row in rows.tolist()], _NAMED_AT_MOST)
