"""A workbook as a command is leaving it. The real one hears of nothing until the command has succeeded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book, Cache, FormatRun, Name
from neuralyst_xl.sheet.cells.changes import (
    CacheEntry,
    Change,
    Chart,
    Clear,
    Content,
    DefineName,
    Formula,
    FreshSheet,
    GrowTable,
    InsertRows,
    Write,
    WriteColumn,
)
from neuralyst_xl.sheet.cells.grid import Grid, Rows


class Draft:
    """A Book that keeps its changes, and shows them in what it reads, but for number formats."""

    def __init__(self, book: Book, listed: tuple[list[str], list[Name]] | None = None) -> None:
        """`listed` is the book's sheets and names, if they are known: asking Excel for them is slow."""
        self._book = book
        self._listed = sheets, names = listed or (book.sheets(), book.names())
        self._changes: list[Change] = []
        self._sheets = list(sheets)
        self._names = {(name.name.casefold(), name.scope): name for name in names}
        self._grids: dict[str, tuple[Grid, int]] = {}  # With the number of changes that each shows.
        self._fresh: set[str] = set()
        self.is_ours: dict[tuple[str, str, str], bool] = {}  # What is known, by network, kind and sheet.
        self._originals: dict[str, Grid] = {}
        self._formulas: dict[tuple[str, Area], dict[tuple[int, int], str]] = {}

    @cached_property
    def before(self) -> Draft:
        """The workbook without this draft's changes, to read from. No sheet is fetched twice."""
        before = Draft(self._book, self._listed)
        before._originals, before._formulas = self._originals, self._formulas
        return before

    def has_changed(self, sheet: str) -> bool:
        changes = (change for change in self._changes if change.sheet == sheet)
        return any(not isinstance(change, DefineName | CacheEntry) for change in changes)

    @property
    def is_new(self) -> bool:
        return self._book.is_new

    @property
    def dates_from_1904(self) -> bool:
        return self._book.dates_from_1904

    @property
    def cache(self) -> Cache | None:
        cache = self._book.cache
        return cache and {where: text for where, text in cache.items() if not self.has_changed(where[0])}

    def sheets(self) -> list[str]:
        return list(self._sheets)

    def names(self) -> list[Name]:
        return list(self._names.values())

    def read(self, sheet: str) -> Grid:
        if sheet not in self._grids:
            self._grids[sheet] = (Grid() if sheet in self._fresh else self._original(sheet), 0)
        grid, shown = self._grids[sheet]
        for change in self._changes[shown:]:
            if change.sheet == sheet:
                grid = apply_to_grid(grid, change)
        self._grids[sheet] = (grid, len(self._changes))
        return grid

    def _original(self, sheet: str) -> Grid:
        if sheet not in self._originals:
            self._originals[sheet] = self._book.read(sheet)
        return self._originals[sheet]

    def formulas(self, sheet: str, area: Area) -> dict[tuple[int, int], str]:
        """The workbook's own formulas: not those that this draft writes."""
        if sheet in self._fresh:
            return {}
        if (sheet, area) not in self._formulas:
            self._formulas[sheet, area] = self._book.formulas(sheet, area)
        return dict(self._formulas[sheet, area])

    def formulas_now(self, sheet: str, area: Area) -> dict[tuple[int, int], str]:
        """The formulas that the sheet will have once the changes are made."""
        formulas = self.formulas(sheet, area)
        for change in self._changes:
            if change.sheet == sheet:
                _change_formulas(formulas, change, area)
        return formulas

    def count_charts_and_comments(self, sheet: str) -> int:
        count = 0 if sheet in self._fresh else self._book.count_charts_and_comments(sheet)
        for change in self._changes:
            if change.sheet == sheet and isinstance(change, FreshSheet | Chart):
                count = count + 1 if isinstance(change, Chart) else 0
        return count

    def chart_titles(self, sheet: str) -> list[str]:
        """Of the charts that the book had, and still has. Those that the draft adds are not listed."""
        return [] if sheet in self._fresh else self._book.chart_titles(sheet)

    def fill_colours(self, sheet: str) -> set[str]:
        """Those that the draft paints are not listed."""
        return set() if sheet in self._fresh else self._book.fill_colours(sheet)

    def number_format(self, sheet: str, row: int, column: int) -> str:
        if sheet in self._fresh:
            return "General"
        for change in reversed(self._changes):
            if isinstance(change, InsertRows) and change.sheet == sheet and row >= change.above:
                row = max(change.above, row - change.count)
        return self._book.number_format(sheet, row, column)

    def number_formats(self, sheet: str, column: int, top: int, bottom: int) -> list[FormatRun]:
        if sheet in self._fresh:
            return [FormatRun(top, "General")]
        inserted = [
            change for change in self._changes if isinstance(change, InsertRows) and change.sheet == sheet
        ]
        for change in reversed(inserted):
            top, bottom = (
                max(change.above, row - change.count) if row >= change.above else row for row in (top, bottom)
            )
        runs = self._book.number_formats(sheet, column, top, bottom)
        for change in inserted:
            runs = [
                run._replace(top=run.top + change.count) if run.top >= change.above else run for run in runs
            ]
        return runs

    def apply(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if isinstance(change, FreshSheet):
                self._fresh.add(change.sheet)
                self._sheets = list(dict.fromkeys([*self._sheets, change.sheet]))
            elif isinstance(change, DefineName):
                formula = change.area.absolute(change.sheet)
                name = Name(change.name, change.scope, formula, change.sheet, change.area)
                self._names[change.name.casefold(), change.scope] = name
            self._changes.append(change)

    def commit(self) -> None:
        self._grids.clear()
        self._originals.clear()
        self._formulas.clear()
        vars(self).pop("before", None)
        if self._changes:
            self._book.apply(self._changes)


def original_book(book: Book) -> Draft:
    """The workbook as a command found it."""
    return book.before if isinstance(book, Draft) else Draft(book)


def _change_formulas(formulas: dict[tuple[int, int], str], change: Change, area: Area) -> None:
    match change:
        case FreshSheet():
            formulas.clear()
        case Clear():
            for cell in [cell for cell in formulas if change.area.contains(*cell)]:
                del formulas[cell]
        case Write() | WriteColumn():
            for column, rows, cells in _by_column(change):
                if not area.left <= column <= area.right:
                    continue
                for row, content in zip(rows.tolist(), cells, strict=True):
                    if isinstance(content, Formula) and area.contains(row, column):
                        formulas[row, column] = content.text
                    else:
                        formulas.pop((row, column), None)


def apply_to_grid(grid: Grid, change: Change) -> Grid:
    match change:
        case FreshSheet():
            return Grid()
        case InsertRows():
            return grid.with_rows_inserted(change.above, change.count)
        case Clear():
            return grid.without(change.area)
        case Write() | WriteColumn():
            return grid.with_columns(
                (column, rows, [cell.value if isinstance(cell, Formula) else cell for cell in cells])
                for column, rows, cells in _by_column(change)
            )
        case GrowTable(old=old, new=new):
            tables = tuple(replace(table, area=new) if table.area == old else table for table in grid.tables)
            return replace(grid, tables=tables, filter=new if grid.filter == old else grid.filter)
    return grid


def _by_column(change: Write | WriteColumn) -> Iterator[tuple[int, Rows, Sequence[Content]]]:
    if isinstance(change, WriteColumn):
        yield change.column, change.rows, change.values
        return
    lengths = np.array([len(row) for row in change.rows])
    for offset in range(max(lengths, default=0)):
        cells = [row[offset] for row in change.rows if len(row) > offset]
        yield change.left + offset, change.top + np.flatnonzero(lengths > offset), cells
