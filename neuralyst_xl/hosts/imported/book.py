"""A CSV file, or a workbook in another format, as a new book. The file itself is never changed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.disk import Stamp
from neuralyst_xl.hosts.imported.csv_cells import TypedSheet, type_cells, with_text_kept
from neuralyst_xl.hosts.imported.csv_fields import NO_LINE, CsvLine, split_lines
from neuralyst_xl.hosts.imported.csv_text import CsvText, read_csv_text
from neuralyst_xl.hosts.imported.csv_writer import make_formatter, save_as_csv, write_csv
from neuralyst_xl.hosts.xlsx.book import FileBook
from neuralyst_xl.hosts.xlsx.edits import Edits, Written
from neuralyst_xl.sheet.cells.address import LAST_ROW, Area
from neuralyst_xl.sheet.cells.book import Cache, FormatRun, Name, StoredBook
from neuralyst_xl.sheet.cells.changes import (
    Change,
    Format,
    FormatLike,
    FreshSheet,
    InsertRows,
    Style,
    Widths,
    Write,
    WriteColumn,
)
from neuralyst_xl.sheet.cells.conventions import ColumnHints, Conventions
from neuralyst_xl.sheet.cells.grid import Cells, Grid, Value
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.detect import find_tables

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")

_NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f\ud800-\udfff]")
_LONGEST_SHEET_NAME = 31


def open_imported(path: Path, conventions: Conventions) -> ImportedBook:
    if path.suffix.lower() in TEXT_SUFFIXES:
        source = read_csv_text(path, conventions.encoding)
        name = "Data" if path.stem.casefold().startswith("neuralyst") else _sheet_name(path.stem, [])
        hints = ColumnHints(told=conventions.told, trained=conventions.trained)
        return ImportedBook({name: type_cells(source, name, hints)}, source, conventions.used)
    sheets: dict[str, TypedSheet] = {}
    from neuralyst_xl.hosts.imported.old_formats import read_sheets  # Only these formats need its library.

    for name, sheet in read_sheets(path).items():
        sheets[_sheet_name(name, list(sheets))] = sheet
    if not sheets:
        raise NeuralystError(f"{path.name} has no worksheet.", "Choose a file that holds a table.")
    return ImportedBook(sheets)


class ImportedBook:
    """Holds the cells as read. They are copied into a workbook only when one is needed."""

    is_new = True
    dates_from_1904 = False

    def __init__(
        self,
        sheets: dict[str, TypedSheet],
        source: CsvText | None = None,
        used: Collection[str] | None = None,
    ) -> None:
        self._used = used
        self._sheets = sheets
        self._source = source
        self._inserted: list[InsertRows] = []
        self._batches: list[Sequence[Change]] = []
        self._built: StoredBook | None = None

    @property
    def cache(self) -> Cache:
        return {}

    def sheets(self) -> list[str]:
        return self._workbook().sheets() if self._batches else list(self._sheets)

    def names(self) -> list[Name]:
        return self._workbook().names() if self._batches else []

    def read(self, sheet: str) -> Grid:
        return self._workbook().read(sheet) if self._batches else self._sheets[sheet].grid

    def formulas(self, sheet: str, area: Area) -> dict[tuple[int, int], str]:
        return self._workbook().formulas(sheet, area) if self._batches else {}

    def number_format(self, sheet: str, row: int, column: int) -> str:
        if self._batches:
            return self._workbook().number_format(sheet, row, column)
        formats = self._sheets[sheet].formats
        return next((found for area, found in formats if area.contains(row, column)), "General")

    def number_formats(self, sheet: str, column: int, top: int, bottom: int) -> list[FormatRun]:
        if self._batches:
            return self._workbook().number_formats(sheet, column, top, bottom)
        runs = [FormatRun(top, "General")]
        for area, found in self._sheets[sheet].formats:
            if area.left == column and area.top <= bottom and area.bottom >= top:
                runs += [FormatRun(max(area.top, top), found), FormatRun(area.bottom + 1, "General")]
        return runs

    def count_charts_and_comments(self, sheet: str) -> int:
        return self._workbook().count_charts_and_comments(sheet) if self._batches else 0

    def chart_titles(self, sheet: str) -> list[str]:
        return self._workbook().chart_titles(sheet) if self._batches else []

    def fill_colours(self, sheet: str) -> set[str]:
        return self._workbook().fill_colours(sheet) if self._batches else set()

    def apply(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if isinstance(change, InsertRows):
                self._insert_rows(change)
        if others := [change for change in changes if not isinstance(change, InsertRows)]:
            if self._built:
                self._built.apply(others)
            self._batches.append(others)

    def activate(self, sheet: str) -> None:
        self._workbook().activate(sheet)

    def check_saving(self, path: Path) -> None:
        """A new workbook fits any path."""

    def save(self, path: Path, replacing: Stamp | None = None) -> None:
        if path.suffix.lower() not in TEXT_SUFFIXES:
            self._workbook().save(path, replacing)
        elif self._source:
            self._save_over_fields(self._source, path, replacing)
        else:
            written = (change.sheet for change in chain(*self._batches) if isinstance(change, WriteColumn))
            save_as_csv(self, next(written, self.sheets()[0]), path, replacing)

    def _insert_rows(self, change: InsertRows) -> None:
        if any(earlier.sheet == change.sheet for earlier in chain(*self._batches)):
            raise ValueError("rows are inserted before any other change to their sheet")
        sheet = self._sheets[change.sheet]
        if any(cells.rows[-1] + change.count > LAST_ROW for cells in sheet.grid.columns.values()):
            raise NeuralystError(
                f"The table leaves no room for {change.count} more rows: a sheet holds {LAST_ROW:,}.",
                f"Remove {change.count} rows from the file.",
            )

        def moved(row: int) -> int:
            return row + change.count if row >= change.above else row

        formats = [
            (a._replace(top=moved(a.top), bottom=moved(a.bottom)), found) for a, found in sheet.formats
        ]
        grid = sheet.grid.with_rows_inserted(change.above, change.count)
        self._sheets[change.sheet] = replace(sheet, grid=grid, formats=formats)
        self._inserted.append(change)
        self._built = None

    def _workbook(self) -> StoredBook:
        if self._built is None:
            first, *others = self._sheets
            book = FileBook.blank(first)
            copies = (_copy(name, self._as_saved(name, sheet)) for name, sheet in self._sheets.items())
            copy, changes = [*map(FreshSheet, others), *chain(*copies)], list(chain(*self._batches[:1]))
            # As one list, the sheet is written once. But FormatLike looks at the cells from before its list.
            is_apart = any(isinstance(change, FormatLike) for change in changes)
            for batch in (*([copy, changes] if is_apart else [copy + changes]), *self._batches[1:]):
                book.apply(batch)
            self._built = book
        return self._built

    def _as_saved(self, name: str, sheet: TypedSheet) -> TypedSheet:
        if self._used is None or not self._source:
            return sheet
        headers = chain(*(table.headers.items() for table in find_tables(sheet.grid, name)))
        used = {column for column, header in headers if header_key(header) in self._used}
        return with_text_kept(sheet, self._source, used)

    def _save_over_fields(self, source: CsvText, path: Path, replacing: Stamp | None) -> None:
        ((name, sheet),) = self._sheets.items()
        edits, formats = Edits(), {area.left: found for area, found in sheet.formats}
        for change in chain(*self._batches):
            match change:
                case Write() if change.sheet == name:
                    edits.write(change.top, change.left, change.rows)
                case WriteColumn() if change.sheet == name:
                    edits.write_column(change.column, change.rows, change.values)
                case Format() if change.sheet == name and change.style.number_format != "General":
                    formats[change.area.left] = change.style.number_format
        written = edits.grid_after(Grid())
        emptied = _find_overwritten(sheet.grid, edits)
        formatters = {
            column: make_formatter(cells, formats.get(column, "General"), sheet.decimal_mark)
            for column, cells in written.columns.items()
        }
        write_csv(path, source, self._source_lines(source), emptied, written, formatters, replacing)

    def _source_lines(self, source: CsvText) -> Iterator[CsvLine]:
        lines = split_lines(source)
        for change in self._inserted:
            lines = chain(islice(lines, change.above - 1), [NO_LINE] * change.count, lines)
        return lines


class _Values(Sequence[Value]):
    """A column's values, made only as the writer reaches them."""

    def __init__(self, grid: Grid, cells: Cells) -> None:
        self._grid = grid
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return self._grid.values(self._cells[which])
        return self._grid.values(self._cells[np.array([which])])[0]

    def __iter__(self) -> Iterator[Value]:
        return iter(self[:])


def _copy(name: str, sheet: TypedSheet) -> Iterator[Change]:
    for column, cells in sheet.grid.columns.items():
        yield WriteColumn(name, column, cells.rows, _Values(sheet.grid, cells))
    for area, number_format in sheet.formats:
        yield Format(name, area, Style(number_format=number_format))
    # A date that is too wide for its column shows as ####.
    yield Widths(name, {area.left: max(len(found) + 2.0, 12.0) for area, found in sheet.formats})


def _find_overwritten(grid: Grid, edits: Edits) -> dict[int, list[int]]:
    """Each row's filled columns that are written over, since what is written may be nothing."""
    gone: dict[int, list[int]] = {}
    for column in {step.column for step in edits.steps if isinstance(step, Written)}:
        cells = grid.column(column)
        for row in cells.rows[
            edits.overwrites(cells.rows.astype(np.int64), np.full(len(cells), column))
        ].tolist():
            gone.setdefault(row, []).append(column)
    return gone


def _sheet_name(wanted: str, taken: list[str]) -> str:
    """The nearest name that Excel allows."""
    name = _NOT_IN_SHEET_NAMES.sub("_", wanted)[:_LONGEST_SHEET_NAME].strip("' ") or "Data"
    if name.casefold() in ["history", *map(str.casefold, taken)]:
        return f"{name[: _LONGEST_SHEET_NAME - 6]} ({len(taken) + 1})"
    return name
