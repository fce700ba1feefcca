"""Open any table or workbook by its path, or save one there."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any, cast

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.disk import Stamp
from neuralyst_xl.sheet.cells.book import StoredBook
from neuralyst_xl.sheet.cells.conventions import NO_CONVENTIONS, NO_LOCALE_HINTS, Conventions, LocaleHints
from neuralyst_xl.sheet.cells.grid import Grid

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
IMPORTED_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsb", ".ods")


def open_book(path: Path, conventions: Conventions = NO_CONVENTIONS) -> StoredBook:
    book = _open(path, conventions)
    return (
        book
        if conventions.told == NO_LOCALE_HINTS
        else cast(StoredBook, _BookWithHints(book, conventions.told))
    )


@dataclasses.dataclass(frozen=True)
class _BookWithHints:
    """A book whose text is read as the user has said."""

    book: StoredBook
    told: LocaleHints
    cache = None  # What is known of a sheet holds only for the usual reading of it.

    def read(self, sheet: str) -> Grid:
        grid = self.book.read(sheet)
        return dataclasses.replace(grid, hints=dataclasses.replace(grid.hints, told=self.told))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.book, name)


def _open(path: Path, conventions: Conventions) -> StoredBook:
    try:
        if path.is_dir():
            raise NeuralystError(f"{path} is a folder.", "Name a workbook or a table inside it.")
        if not path.is_file():
            raise NeuralystError(f"There is no file {path}.", "Check its name and its folder.")
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            from neuralyst_xl.hosts.xlsx.book import FileBook

            return FileBook.open(path)
        if path.suffix.lower() in IMPORTED_SUFFIXES:
            from neuralyst_xl.hosts.imported.book import open_imported

            return open_imported(path, conventions)
    except OSError as error:
        cure = "Check that you may read it, and that no other program has locked it."
        raise NeuralystError(f"{path} could not be read: {error.strerror or error}.", cure) from error
    known = ", ".join(WORKBOOK_SUFFIXES + IMPORTED_SUFFIXES)
    raise NeuralystError(f"{path} is not a kind of file that Neuralyst reads.", f"It reads {known}.")


def blank_book(sheet: str = "Sheet1", dates_from_1904: bool = False) -> StoredBook:
    from neuralyst_xl.hosts.xlsx.book import FileBook

    return FileBook.blank(sheet, dates_from_1904)


def save_as(book: StoredBook, sheet: str, path: Path, replacing: Stamp | None = None) -> None:
    """Save a workbook or, to a .csv path, one of its sheets."""
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES or (book.is_new and suffix == ".csv"):
        book.check_saving(path)
        book.save(path, replacing)
    elif suffix == ".csv":
        from neuralyst_xl.hosts.imported.csv_writer import save_as_csv

        save_as_csv(book, sheet, path, replacing)
    else:
        raise NeuralystError(f"{path} cannot be written.", "End its name with .xlsx or .csv.")
