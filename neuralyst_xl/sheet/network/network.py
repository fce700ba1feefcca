"""A network in a workbook: its working area, and the table that the area belongs to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import COLUMNS, HEAD, RECORD, SETTINGS, WEIGHTS, as_text
from neuralyst_xl.sheet.area.record import Record, read_record
from neuralyst_xl.sheet.area.roles import INPUT, TARGET, TEXT, ColumnRole, is_left_out, read_roles, role_rows
from neuralyst_xl.sheet.area.settings import read_settings
from neuralyst_xl.sheet.area.working_area import (
    MODE_HEADER,
    MODE_NAME,
    BlockRows,
    WorkingArea,
    area_sheets,
    find_lane,
    name_on,
    read_area,
    sheets_of,
    write_area,
)
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import DefineName
from neuralyst_xl.sheet.cells.grid import Grid
from neuralyst_xl.sheet.network.table_summary import TableSummary, read_summary
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.detect import find_tables, table_around
from neuralyst_xl.sheet.tables.modes import holds_flags
from neuralyst_xl.sheet.tables.table import Table
from neuralyst_xl.wording import join_quoted

Near = tuple[str, int, int] | None
RESET = "Change it back, or use Reset Weights (neuralyst reset BOOK) and train again."
NO_WEIGHTS = NeuralystError(
    "The network has no weights yet.", "Use Train Network (neuralyst train BOOK) first."
)
_PARSED_FROM = {
    SETTINGS: ("settings", "inputs"),
    COLUMNS: ("roles", "inputs", "targets"),
    RECORD: ("record",),
    WEIGHTS: ("record",),
}


@dataclass
class SheetNetwork:
    """A table and its working area as a command is leaving them. Only `save` writes the area's cells."""

    book: Book
    area: WorkingArea
    _table: Table | Callable[[], Table]  # One that has a summary is found only when it is needed.
    saved: WorkingArea | None = None  # The area as its cells have it. A new one has none.

    @property
    def table(self) -> Table:
        if callable(self._table):
            self._table = self._table()
        return self._table

    @property
    def summary(self) -> TableSummary | None:
        return read_summary(self.book, self.area)

    @property
    def grid(self) -> Grid:
        return self.book.read(self.table.sheet)

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.area[SETTINGS])

    @cached_property
    def roles(self) -> list[ColumnRole]:
        return read_roles(self.area[COLUMNS])

    @cached_property
    def record(self) -> Record | None:
        return read_record(self.area[RECORD], self.area[WEIGHTS])

    @cached_property
    def inputs(self) -> list[ColumnRole]:
        """Those that the algorithm reads."""
        left_out = self.left_out
        inputs = (role for role in self.roles if role.role == INPUT and role not in left_out)
        return sorted(inputs, key=self.column_of)

    @property
    def left_out(self) -> list[ColumnRole]:
        texts = (role for role in self.roles if role.kind == TEXT)  # Without any, no setting need be read.
        return [role for role in texts if is_left_out(role, self.settings.algorithm)]

    @cached_property
    def targets(self) -> list[ColumnRole]:
        return sorted((role for role in self.roles if role.role == TARGET), key=self.column_of)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return self.table.columns_by_key

    def find_column(self, header: str) -> int | None:
        return self._columns.get(header_key(header))

    def column_of(self, role: ColumnRole) -> int:
        if column := self.find_column(role.header):
            return column
        raise self.area[COLUMNS].error(
            role.index,
            0,
            f'The table on "{self.table.sheet}" has no column "{role.header}".',
            "Put that header back. If the column is gone or renamed for good, use Set Up Network again.",
        )

    def update(self, contents: BlockRows) -> None:
        """Replace the rows of some of the area's blocks."""
        self.area = self.area.with_contents(contents)
        for title in contents:
            self._forget(*_PARSED_FROM.get(title, ()))

    def set_roles(self, roles: Iterable[ColumnRole]) -> None:
        self.update({COLUMNS: role_rows(list(roles))})

    def set_table(self, table: Table) -> None:
        self._table = table
        self._forget("_columns", "inputs", "targets")

    def find_rows_again(self) -> None:
        """After flags were written outside the table's rows, since a flag makes its row data."""
        table = self.table
        self.set_table(_table_at(self.book, self.area, table.sheet, table.header_row, table.mode_column or 0))

    def save(self) -> None:
        """Write the area, and point its name at the mode column if that is new or has moved."""
        if self.area != self.saved:
            write_area(self.book, self.area, self.saved)
            self.saved = self.area
        if callable(self._table):
            return
        sheet, cell = self.table.sheet, Area.cell(self.table.header_row, self.table.mode_column or 0)
        name = name_on(self.book, self.area.sheet, MODE_NAME)
        if not name or not name.area or (name.sheet, name.area[:2]) != (sheet, cell[:2]):
            self.book.apply([DefineName(MODE_NAME, sheet, cell, scope=self.area.sheet)])

    def _forget(self, *parsed: str) -> None:
        for name in parsed:
            vars(self).pop(name, None)


def open_network(book: Book, sheet: str | None = None, near: Near = None) -> SheetNetwork:
    return read_network(book, choose_area(book, sheet, near))


def read_network(book: Book, area_sheet: str) -> SheetNetwork:
    area = read_area(book, area_sheet)
    find = partial(_require_table, book, area)
    return SheetNetwork(book, area, find if read_summary(book, area) else find(), saved=area)


def _require_table(book: Book, area: WorkingArea) -> Table:
    table = find_table(book, area)
    if not table:
        raise area[HEAD].error(
            area[HEAD].index_of(MODE_HEADER) or 0,
            1,
            f'The network\'s mode column, "{area.text_of(MODE_HEADER)}", is gone.',
            "Put it back, or use Set Up Network on the table again.",
        )
    return table


def choose_area(book: Book, sheet: str | None, near: Near) -> str:
    """The sheet of the working area that is meant, by any of a network's sheets."""
    areas = area_sheets(book)
    if not areas:
        raise NeuralystError(
            "This workbook has no network yet.", "Use Set Up Network (neuralyst setup BOOK --target COLUMN)."
        )
    asked = sheet or (near[0] if near else None)
    meant = [asked] if asked in areas else [area for area in areas if asked in sheets_of(book, area)]
    if sheet and not meant:
        raise NeuralystError(f'The sheet "{sheet}" has no network.', f"There is one on {join_quoted(areas)}.")
    if near and len(meant) > 1:
        meant = [area for area in meant if read_network(book, area).table.area.contains(*near[1:])] or meant
    if len(meant or areas) > 1:
        raise NeuralystError(
            f"This workbook has several networks, on {join_quoted(meant or areas)}.",
            "Go to the sheet of the one that you mean (neuralyst run BOOK --sheet SHEET).",
        )
    return (meant or areas)[0]


def data_grid(book: Book, sheet: str) -> Grid:
    """A sheet without its working area, which is no table."""
    grid, lane = book.read(sheet), find_lane(book, sheet)
    return grid.without(lane) if lane else grid


def find_table(book: Book, area: WorkingArea) -> Table | None:
    header, name = area.text_of(MODE_HEADER), name_on(book, area.sheet, MODE_NAME)
    if name and name.sheet and name.area:
        grid, (row, column) = data_grid(book, name.sheet), name.area[:2]
        found = as_text(grid.value(row, column))
        below = grid.column(column).between(row + 1, row + 1000)
        if header_key(found) == header_key(header) or (found and holds_flags(grid, below, found)):
            return _table_at(book, area, name.sheet, row, column)
    # Some programs move cells and leave names behind, and cutting out a header row breaks its name.
    for table in _tables_with_flags(book, name.sheet if name else None):
        if table.mode_column and is_table_of(area, table):
            return _table_at(book, area, table.sheet, table.header_row, table.mode_column)
    return None


def _table_at(book: Book, area: WorkingArea, sheet: str, header_row: int, mode_column: int) -> Table:
    return table_around(data_grid(book, sheet), sheet, header_row, mode_column, _listed_headers(area))


def _listed_headers(area: WorkingArea) -> list[str]:
    return [as_text(row[0]) for row in area[COLUMNS].rows[1:]]


def is_table_of(area: WorkingArea, table: Table) -> bool:
    """Whether a table has most of the columns that an area lists."""
    known = set(map(header_key, _listed_headers(area)))
    return 2 * len(known & set(table.columns_by_key)) > len(known)


def _tables_with_flags(book: Book, only_on: str | None) -> Iterator[Table]:
    for sheet in [only_on] if only_on else book.sheets():
        yield from (table for table in find_tables(data_grid(book, sheet), sheet) if table.mode_column)
