"""Giving a table what a network needs: Output columns, a mode column and a working area."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

from neuralyst_xl.commands.registry import Option, Takes
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import HEAD
from neuralyst_xl.sheet.area.roles import TARGET, ColumnRole
from neuralyst_xl.sheet.area.working_area import (
    DRAWN_FLAGS,
    head_rows,
    reserve_area,
)
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.network.choosing import FoundTable
from neuralyst_xl.sheet.network.data_look import flag_drop_down
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.new_columns import add_columns, widen_table
from neuralyst_xl.sheet.network.own_columns import PREDICTION, claim_columns
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.table import Table

AT_OPTION = Option("at", Takes.TEXT, "Put the working area at this cell of the table's sheet, as in 1996.")


def attach(book: Book, found: FoundTable, roles: Sequence[ColumnRole], at: str | None) -> SheetNetwork:
    if found.area and at:
        cause = f'This table already has a working area, on "{found.area.sheet}".'
        raise NeuralystError(cause, "To move it, cut and paste its eight columns.")
    area = found.area or reserve_area(book, _place(found.table, at) if at else None)
    network = SheetNetwork(book, area, found.table, saved=found.area)
    add_own_columns(network, roles)
    return network


def add_own_columns(network: SheetNetwork, roles: Sequence[ColumnRole]) -> None:
    """Give a network these roles, a mode column, and an Output column for each target.

    The outputs come last, so that their intervals and probabilities can follow them.
    """
    table = network.table
    use_mode_column(network, table if table.mode_column else add_mode_column(network.book, table))
    claim_columns(network, roles, [(role.header, PREDICTION) for role in roles if role.role == TARGET])


def add_mode_column(book: Book, table: Table) -> Table:
    header = _mode_header(table)
    [column] = add_columns(book, table, [header])
    table = replace(widen_table(table, {column: header}), mode_column=column)
    book.apply([flag_drop_down(table)])
    return table


def use_mode_column(network: SheetNetwork, table: Table) -> None:
    network.set_table(table)
    network.update(
        {HEAD: head_rows(table.headers[table.mode_column or 0], network.area.text_of(DRAWN_FLAGS))}
    )


def _mode_header(table: Table) -> str:
    taken = set(table.columns_by_key)
    headers = chain(["MODE", "NETWORK MODE"], (f"NETWORK MODE {number}" for number in count(2)))
    return next(header for header in headers if header_key(header) not in taken)


def _place(table: Table, at: str) -> tuple[str, int, int]:
    try:
        cell = Area.parse(at.rpartition("!")[2])
    except ValueError:
        raise NeuralystError(f'"{at}" is not a cell.', "Name one right of the table, such as P1.") from None
    if cell.left <= table.area.right and cell.left + 8 > table.area.left:
        cause = "The working area would share its columns with the table, and so stop it from growing."
        raise NeuralystError(
            cause, "Choose a cell right of the table.", table.sheet, str(Area.cell(*cell[:2]))
        )
    return table.sheet, cell.top, cell.left
