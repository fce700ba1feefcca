"""The `Book` protocol over a workbook that is open in Excel, saved or not."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

import xlwings as xw

from neuralyst_xl.hosts.excel.edit_session import EditSession
from neuralyst_xl.hosts.excel.link import Link
from neuralyst_xl.hosts.excel.names import read_names
from neuralyst_xl.hosts.excel.read_log import ReadLog
from neuralyst_xl.hosts.excel.reading import cells_of, read_formulas, read_grid
from neuralyst_xl.hosts.excel.undo.transaction import Transaction
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import FormatRun, Name
from neuralyst_xl.sheet.cells.changes import Change
from neuralyst_xl.sheet.cells.grid import Grid

_MOST_FORMAT_RUNS = 64  # Each costs a call to Excel. Past this, a range is judged by its first cell.


class ExcelBook:
    is_new = False
    cache = None

    def __init__(self, link: Link, on_written: Callable[[], None] = lambda: None) -> None:
        self._link = link
        self._dialect = link.dialect
        self._on_written = on_written
        self._seen = ReadLog()
        self._transaction: Transaction | None = None
        self._reader = threading.local()  # A COM object belongs to the thread that made it.

    @cached_property
    def dates_from_1904(self) -> bool:
        return bool(self._link.ask(self._dialect.dates_from_1904))

    def sheets(self) -> list[str]:
        sheets = self._link.ask(self._dialect.sheet_names)
        self._seen.sheets = self._seen.sheets or list(sheets)
        return sheets

    def names(self) -> list[Name]:
        self._seen.names = self._link.ask(read_names)
        return list(self._seen.names)

    def read(self, sheet: str) -> Grid:
        grid = self._link.ask(lambda book: read_grid(self._dialect, self._sheet(book, sheet)))
        self._seen.grids.setdefault(sheet, grid)
        return grid

    def formulas(self, sheet: str, area: Area) -> dict[tuple[int, int], str]:
        return self._link.ask(lambda book: read_formulas(self._dialect, self._sheet(book, sheet), area))

    def number_format(self, sheet: str, row: int, column: int) -> str:
        return self.number_formats(sheet, column, row, row)[0].number_format

    def count_charts_and_comments(self, sheet: str) -> int:
        def count(book: xw.Book) -> int:
            found = self._sheet(book, sheet)
            return len(found.charts) + self._dialect.count_comments(found)

        return self._link.ask(count)

    def chart_titles(self, sheet: str) -> list[str]:
        return self._link.ask(
            lambda book: [title for chart in self._sheet(book, sheet).charts for title in _read_titles(chart)]
        )

    def fill_colours(self, sheet: str) -> set[str]:
        return set()  # Excel would have to be asked cell by cell.

    def number_formats(self, sheet: str, column: int, top: int, bottom: int) -> list[FormatRun]:
        runs = self._link.ask(lambda book: self._format_runs(self._sheet(book, sheet), column, top, bottom))
        self._seen.number_formats[sheet, column] = runs[0][1]
        return runs

    def apply(self, changes: Sequence[Change]) -> None:
        """After a failure, the same list may be applied again."""
        if not changes:
            return
        if not (self._transaction and self._transaction.changes is changes):
            self._transaction = Transaction(self._link, self._seen, changes)
        self._reader = threading.local()
        self._transaction.commit()
        self._seen, self._transaction = ReadLog(), None
        self._on_written()

    def _sheet(self, book: xw.Book, name: str) -> xw.Sheet:
        """Finding a sheet takes two calls, so it is kept for as long as the workbook is."""
        if not hasattr(self._reader, "session") or self._reader.session.book is not book:
            self._reader.session = EditSession(self._dialect, book)
        return self._reader.session.sheet(name)

    def _format_runs(self, sheet: xw.Sheet, column: int, top: int, bottom: int) -> list[FormatRun]:
        """Excel gives no format for a range that has several, so such a range is halved."""
        runs: list[FormatRun] = []
        spans = deque([(top, bottom)])
        cells = partial(cells_of, sheet)
        while spans:
            first, last = spans.popleft()
            if len(runs) + len(spans) >= _MOST_FORMAT_RUNS:
                last = first
            found = self._dialect.number_format(cells(Area(first, column, last, column)))
            if first == last or (found and isinstance(found, str)):
                runs.append(FormatRun(first, found))
            else:
                spans += [(first, (first + last) // 2), ((first + last) // 2 + 1, last)]
        return sorted(runs)


def _read_titles(chart: xw.Chart) -> list[str]:
    titles = [chart.title]
    for axis in (chart.category_axis, chart.value_axis):
        with suppress(xw.XlwingsError):  # The chart lacks this axis.
            titles.append(axis.title)
    return [title for title in titles if title]
