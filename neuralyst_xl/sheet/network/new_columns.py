"""Adding our columns to a user's table, without moving any of their cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.working_area import find_lane
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, Area, cell_name
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Change, Format, FormatLike, GrowTable, Widths, Write
from neuralyst_xl.sheet.cells.grid import Grid
from neuralyst_xl.sheet.tables.table import Table


def add_columns(book: Book, table: Table, headers: Sequence[str]) -> list[int]:
    """Head the first empty columns right of the table, and stretch its Excel table or filter over them."""
    if not headers:
        return []
    sheet, grid, holder = table.sheet, book.read(table.sheet), table.holder
    columns = _find_free_columns(book, table, len(headers))
    changes: list[Change] = []
    for column, header in zip(columns, headers, strict=True):
        changes.append(Write(sheet, table.header_row, column, [[header]]))
        changes.append(_style_header(book, table, Area.cell(table.header_row, column)))
        changes.append(Widths(sheet, {column: column_width(header)}))  # This also shows a hidden column.
    if holder:
        if any(holder == own.area for own in grid.tables):
            _check_headed(table, holder, columns)
        changes.append(GrowTable(sheet, holder, holder._replace(right=columns[-1])))
    book.apply(changes)
    return columns


def widen_table(table: Table, headers: dict[int, str]) -> Table:
    """The table as `add_columns` has left it."""
    added = headers.keys() - table.headers.keys()
    holder = table.holder._replace(right=max(added)) if table.holder and added else table.holder
    return replace(table, headers=table.headers | headers, holder=holder)


def column_width(header: str) -> float:
    if header.endswith("reasons)"):
        return 80
    return 44 if header.endswith("note)") else min(max(len(header) + 3, 11), 40)


def _style_header(book: Book, table: Table, cell: Area) -> Change:
    if book.is_new:
        return Format(table.sheet, cell, styles.COLUMN_HEADER)
    return FormatLike(table.sheet, cell, table.header_row, min(table.headers))


def _find_free_columns(book: Book, table: Table, count: int) -> list[int]:
    grid, span = book.read(table.sheet), table.area
    bottom = max(span.bottom, table.holder.bottom if table.holder else 0)
    taken = [own.area for own in grid.tables]
    if lane := find_lane(book, table.sheet):
        taken.append(lane)
    # One empty column stays on each side of a neighbouring table, or Excel would sort the two as one.
    neighbours = {c for c in grid.columns if c > span.right and grid.value(table.header_row, c) is not None}
    taken += [
        Area(table.header_row, c - 1, table.header_row, c + 1)
        for c in neighbours
        if _heads_data(grid, table, c)
    ]
    free = []
    for column in range(max(span.right, table.holder.right if table.holder else 0) + 1, LAST_COLUMN + 1):
        beside = Area(table.header_row, column, bottom, column)
        if not len(grid.column(column).between(beside.top, bottom)) and not any(map(beside.overlaps, taken)):
            free.append(column)
            if len(free) == count:
                return free
    raise NeuralystError(
        "There are no empty columns right of the table.", "Delete some that you do not need."
    )


def _heads_data(grid: Grid, table: Table, column: int) -> bool:
    return len(grid.column(column).between(table.header_row + 1, table.area.bottom)) > 1


def _check_headed(table: Table, holder: Area, columns: Sequence[int]) -> None:
    """An Excel table can take in only columns that have a header."""
    for column in range(holder.right + 1, columns[-1]):
        if column not in columns and column not in table.headers:
            raise NeuralystError(
                "The Excel table must grow to the right, but cells in this column are in the way.",
                f"Insert {len(columns) + 6} empty columns left of it, or move those cells.",
                table.sheet,
                cell_name(table.header_row, column),
            )
