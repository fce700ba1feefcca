"""A table's rows, read and checked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.engine.data import Frame, FrameColumn, Mode, Modes
from neuralyst_xl.engine.encoding.codes import code_rows
from neuralyst_xl.engine.encoding.columns import Column
from neuralyst_xl.engine.encoding.notation import Notation
from neuralyst_xl.engine.grouping import number_by_appearance
from neuralyst_xl.engine.model import Model
from neuralyst_xl.errors import LISTED_AT_MOST, NeuralystError
from neuralyst_xl.sheet.area.blocks import COLUMNS, SETTINGS
from neuralyst_xl.sheet.area.roles import DATE, SYMBOL, TEXT
from neuralyst_xl.sheet.area.settings import setting_error
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.network.column_guesses import settle_kinds
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.other_columns import with_network_columns
from neuralyst_xl.sheet.network.own_numbers import read_own_numbers
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES, ScalingOverrides, find_scaling_rows
from neuralyst_xl.sheet.parsing.dates import are_compact_dates
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.parsing.values import (
    ParsedColumn,
    as_dates,
    read_numbers,
    read_symbols,
    read_text,
)
from neuralyst_xl.sheet.tables.modes import read_modes
from neuralyst_xl.sheet.tables.table import Table


@dataclass(frozen=True)
class Dataset:
    """The rows that get an output, top down. Columns are known by `header_key`."""

    table: Table
    frame: Frame
    scaling_rows: Mapping[Mode, int]
    unflagged: int  # Rows with no flag that count as PREDICT.
    left_alone: Rows  # Rows with no flag that do not.
    clashes: Mapping[str, Column] = field(default_factory=dict)  # Why each UNSEEN number is so.
    date_shift: int = 0  # The days added to its dates, if the network counts from another year.

    @property
    def rows(self) -> Rows:
        return self.frame.rows

    @property
    def modes(self) -> Modes:
        return self.frame.modes

    @cached_property
    def _columns(self) -> dict[str, FrameColumn]:
        return {header_key(column.name): column for column in (*self.frame.inputs, *self.frame.targets)}

    def column(self, header: str) -> FrameColumn:
        return self._columns[header_key(header)]

    def index_of(self, row: int | str) -> int:
        """Of a row, by its number on the sheet."""
        if not str(row).isdecimal() or not len(found := np.flatnonzero(self.rows == float(row))):
            raise NeuralystError(
                f"Row {row} is not one of the table's examples.",
                f'Choose one among rows {self.rows[0]} to {self.rows[-1]} of "{self.table.sheet}".',
            )
        return int(found[0])

    def __getitem__(self, header: str) -> Column:
        return self.column(header).values

    def frame_for(self, model: Model) -> Frame:
        """The model's columns under the model's names, since a header may have been respelled."""
        inputs, targets = (
            tuple(replace(self.column(name), name=name) for name in dict.fromkeys(names))
            for names in ([c.name for c in part if not c.lag] for part in (model.inputs, model.targets))
        )
        used = {header_key(column.name) for column in inputs}
        unused = (column for column in self.frame.inputs if header_key(column.name) not in used)
        return replace(self.frame, inputs=inputs, targets=targets, others=(*unused, *self.frame.others))


def read_column(book: Book, table: Table, column: int, rows: Rows, kind: str) -> ParsedColumn:
    grid = book.read(table.sheet)
    if kind == SYMBOL:
        return read_symbols(grid, table.sheet, column, rows)
    if kind == TEXT:
        return read_text(grid, table.sheet, column, rows)
    cells = read_numbers(grid, table.sheet, column, rows, book.dates_from_1904)
    return as_dates(cells, table.sheet, column, rows, book.dates_from_1904) if kind == DATE else cells


def read_dataset(network: SheetNetwork) -> Dataset:
    _check_roles(network)
    table = network.table
    modes, errors = read_modes(network.grid, table)
    scaling = find_scaling_rows(table, modes)
    is_data = ~np.isin(modes, SCALING_MODES)
    rows, modes = table.rows[is_data], modes[is_data]
    parsed, columns, is_new = {}, [], np.isin(modes, (Mode.NONE, Mode.PREDICT))
    kinds = settle_kinds(network, rows[modes == Mode.TRAIN])
    for role in (*network.inputs, *network.targets):
        column, notation = network.column_of(role), None
        kind = SYMBOL if Mode.SYMBOL in ScalingOverrides.of(network, role, scaling).rows else kinds[column]
        if kind in (SYMBOL, TEXT):
            cells = read_column(network.book, table, column, rows, kind)
        else:
            cells, notation = read_own_numbers(network, column, rows, is_new)
            if kind == DATE:
                from_1904 = network.book.dates_from_1904
                if not notation.holds_dates and are_compact_dates(cells.values).any():
                    notation = Notation.of_compact_dates(from_1904)
                cells = as_dates(cells, table.sheet, column, rows, from_1904)
        parsed[header_key(role.header)] = cells
        columns.append(FrameColumn(role.header, cells.kind, cells.values, notation))
    check_cells(list(parsed.values()), modes != Mode.NONE, errors)
    count, unflagged = len(network.inputs), modes == Mode.NONE
    kept = ~unflagged | _looks_appended(list(parsed.values())[:count], modes)
    modes = np.where(unflagged, np.uint8(Mode.PREDICT), modes)
    frame = Frame(tuple(columns[:count]), tuple(columns[count:]), modes, rows)
    frame = frame if kept.all() else frame[kept]
    if network.settings.lookback:
        frame = with_network_columns(frame, network)
    clashes = {key: cells.clashes[kept] for key, cells in parsed.items() if cells.clashes is not None}
    return Dataset(table, frame, scaling, int((unflagged & kept).sum()), rows[~kept], clashes)


def _check_roles(network: SheetNetwork) -> None:
    block = network.area[COLUMNS]
    if not network.targets:
        raise block.error(-1, 0, "No column is a Target.", "Use Set Up Network, or Add Target Columns.")
    for role in network.targets:
        if role.kind == TEXT:
            cause = f'The target "{role.header}" is of kind Text, which only an input can be.'
            raise block.error(role.index, 2, cause, "Make its kind Symbol, or choose another target.")
    if not network.inputs and not network.settings.target_lags:
        for role in network.left_out:
            cause = f'The input "{role.header}" is text, which {network.settings.algorithm} cannot read.'
            raise block.error(role.index, 2, cause, "Use Fit, or set Algorithm to Automatic.")
        raise block.error(-1, 0, "No column is an Input.", "Use Add Input Columns, or set Target Lags.")


def check_cells(columns: Sequence[ParsedColumn], among: Mask, errors: Sequence[NeuralystError] = ()) -> None:
    """Refuse all the bad cells at once."""
    listed, count = list(errors[:LISTED_AT_MOST]), len(errors)
    for cells in columns:
        bad = np.flatnonzero(cells.bad & among)
        listed += map(cells.error, bad[:LISTED_AT_MOST].tolist())
        count += len(bad)
    if listed:
        raise NeuralystError.gathered(sorted(listed, key=lambda error: Area.parse(error.cell or "A1")), count)


def _looks_appended(inputs: Sequence[ParsedColumn], modes: Modes) -> Mask:
    """Unlike a note or a total, a new row has valid inputs, and gaps only where TRAIN rows have some."""
    valid, filled = np.ones(len(modes), bool), np.zeros(len(modes), np.int32)
    for cells in inputs:
        gaps = cells.gaps
        valid &= ~cells.bad & (~gaps | gaps[modes == Mode.TRAIN].any())
        filled += ~gaps
    return valid & (2 * filled > len(inputs)) if inputs else valid


def read_groups(network: SheetNetwork, rows: Rows) -> Indexes | None:
    """A number for each row, the same for rows that agree in all the Group By columns."""
    columns = []
    for header in network.settings.group_by:
        try:
            column = network.table.column_named(header)
        except NeuralystError as error:
            raise setting_error(network.area[SETTINGS], "Group By", error.cause, error.cure) from None
        cells = read_column(network.book, network.table, column, rows, SYMBOL)
        check_cells([cells], np.ones(len(rows), bool))
        columns.append(FrameColumn(header, cells.kind, cells.values))
    return number_by_appearance(code_rows(columns)) if columns else None


def header_error(table: Table, column: int, cause: str, cure: str) -> NeuralystError:
    return NeuralystError(cause, cure, table.sheet, cell_name(table.header_row, column))
