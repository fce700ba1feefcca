"""The Book that a workbook file gives. The file is read into memory at once, and is not held open."""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from xml.parsers.expat import ExpatError

from lxml import etree

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts import disk
from neuralyst_xl.hosts.xlsx.active_sheet import activate_sheet
from neuralyst_xl.hosts.xlsx.cache import split_off_cache, with_cache
from neuralyst_xl.hosts.xlsx.contents import Contents, existing_sheet
from neuralyst_xl.hosts.xlsx.parts.archive import (
    DamagedFileError,
    Fingerprint,
    Part,
    archive_bytes,
    fingerprint_file,
    fingerprint_parts,
    read_archive,
)
from neuralyst_xl.hosts.xlsx.parts.drawings import count_charts_and_comments, read_chart_titles
from neuralyst_xl.hosts.xlsx.parts.package import Package
from neuralyst_xl.hosts.xlsx.parts.styles import Styles, number_format, read_fill_colours
from neuralyst_xl.hosts.xlsx.parts.workbook import WorkbookPart
from neuralyst_xl.hosts.xlsx.patch import apply_patch
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Cache, FormatRun, Name
from neuralyst_xl.sheet.cells.changes import Change
from neuralyst_xl.sheet.cells.grid import Grid

_COMPOUND_FILE = bytes.fromhex("D0CF11E0A1B11AE1")  # Holds an encrypted workbook, or an .xls.
_BROKEN_FORMAT = (DamagedFileError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, ExpatError)
_BROKEN_CONTENT = (ValueError, LookupError, OverflowError, NotImplementedError, struct.error)


class FileBook:
    def __init__(self, contents: Contents, source: Path | None = None) -> None:
        self._contents = contents
        self._source = source
        self._last_seen: dict[Path, Fingerprint] = {}

    @staticmethod
    def open(path: Path) -> FileBook:
        with path.open("rb") as file, _explain_damage(path):
            if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
                raise NeuralystError(
                    f"{path} is encrypted with a password, or is an old .xls file under another name.",
                    "In Excel, remove any password (File > Info > Protect Workbook), and save it as .xlsx.",
                )
            parts = read_archive(file)
            own_parts, cache = split_off_cache(parts)
            book = FileBook(Contents(WorkbookPart(Package(own_parts)), cache), path)
        book._last_seen[path.resolve()] = fingerprint_parts(parts)
        return book

    @staticmethod
    def blank(sheet: str, dates_from_1904: bool = False) -> FileBook:
        workbook = WorkbookPart.blank(sheet, dates_from_1904)
        Styles(workbook)
        return FileBook(Contents(workbook.copy(), {}))

    @property
    def is_new(self) -> bool:
        return self._source is None

    @property
    def dates_from_1904(self) -> bool:
        return self._contents.workbook.dates_from_1904

    @property
    def cache(self) -> Cache:
        return self._contents.cache

    def sheets(self) -> list[str]:
        return list(self._contents.parts)

    def names(self) -> list[Name]:
        with _explain_damage(self._source):
            return self._contents.workbook.names()

    def read(self, sheet: str) -> Grid:
        with _explain_damage(self._source):
            return self._contents.worksheet(self._stored_name(sheet)).grid

    def formulas(self, sheet: str, area: Area) -> dict[tuple[int, int], str]:
        with _explain_damage(self._source):
            return self._contents.formulas(self._stored_name(sheet)).inside(area)

    def number_format(self, sheet: str, row: int, column: int) -> str:
        with _explain_damage(self._source):
            style = self._contents.worksheet(self._stored_name(sheet)).style(row, column)
            return number_format(self._contents.workbook, style)

    def count_charts_and_comments(self, sheet: str) -> int:
        with _explain_damage(self._source):
            package, part = self._contents.workbook.package, self._contents.parts[self._stored_name(sheet)]
            return count_charts_and_comments(package, part)

    def chart_titles(self, sheet: str) -> list[str]:
        with _explain_damage(self._source):
            return read_chart_titles(
                self._contents.workbook.package, self._contents.parts[self._stored_name(sheet)]
            )

    def fill_colours(self, sheet: str) -> set[str]:
        with _explain_damage(self._source):
            *_, styles = self._contents.worksheet(self._stored_name(sheet)).looks
            return read_fill_colours(self._contents.workbook, set(styles.tolist()))

    def number_formats(self, sheet: str, column: int, top: int, bottom: int) -> list[FormatRun]:
        with _explain_damage(self._source):
            columns, tops, bottoms, styles = self._contents.worksheet(self._stored_name(sheet)).looks
            inside = (columns == column) & (tops <= bottom) & (bottoms >= top)
            runs = sorted(zip(tops[inside].clip(top).tolist(), styles[inside].tolist(), strict=True))
            formats = {
                style: number_format(self._contents.workbook, style) for style in {style for _, style in runs}
            }
            return [FormatRun(top, "General"), *(FormatRun(row, formats[style]) for row, style in runs)]

    def apply(self, changes: Sequence[Change]) -> None:
        with _explain_damage(self._source):
            self._contents = apply_patch(self._contents, changes)

    def activate(self, sheet: str) -> None:
        with _explain_damage(self._source):
            self._contents = activate_sheet(self._contents, self._stored_name(sheet))

    def check_saving(self, path: Path) -> None:
        self._contents.workbook.check_fits(path.suffix.lower())
        if self._is_own(path):
            self._contents.workbook.check_changeable(path.name)

    def save(self, path: Path, replacing: disk.Stamp | None = None) -> None:
        """If `path` cannot take the workbook, a copy is saved elsewhere, and the error says where."""
        suffix = path.suffix.lower()
        try:
            self._contents.workbook.check_fits(suffix)
        except NeuralystError as error:
            usual = ".xlsm" if self._contents.workbook.has_macros else ".xlsx"
            raise self._save_recovery_copy(
                error, path.with_name(path.stem + usual), self._parts(usual)
            ) from None
        parts = self._parts(suffix)
        if self._is_own(path):  # Its contents are compared, so a file that was only touched is saved.
            replacing = disk.stamp_of(path)
        try:
            disk.replace(path, archive_bytes(parts), replacing, lambda: self._check_unchanged(path))
        except NeuralystError as error:
            raise self._save_recovery_copy(error, path, parts) from error
        self._last_seen[path.resolve()] = fingerprint_parts(parts)

    def _parts(self, suffix: str) -> list[Part]:
        with _explain_damage(self._source):
            workbook = self._contents.workbook.copy()
            workbook.become(suffix)
            return with_cache(workbook.package, self.cache)

    @staticmethod
    def _save_recovery_copy(error: NeuralystError, path: Path, parts: list[Part]) -> NeuralystError:
        copy = disk.save_recovery_copy(path, lambda: archive_bytes(parts))
        where = f"The results are saved in {copy}" if copy else "No other folder could take a copy."
        return NeuralystError(error.cause, f"{error.cure} {where}")

    def _is_own(self, path: Path) -> bool:
        return any(disk.is_same_file(path, known) for known in self._last_seen)

    def _check_unchanged(self, path: Path) -> None:
        for known, seen in self._last_seen.items():
            if disk.is_same_file(path, known) and fingerprint_file(path) != seen:
                raise NeuralystError(f"{path} has changed since it was read.", "It is left as it now is.")

    def _stored_name(self, sheet: str) -> str:
        return sheet if sheet in self._contents.parts else existing_sheet(self._contents.workbook, sheet)


@contextmanager
def _explain_damage(path: Path | None) -> Iterator[None]:
    """Parts are read when they are first wanted, so any step may find that the file is damaged."""
    try:
        yield
    except (*_BROKEN_FORMAT, *_BROKEN_CONTENT) as error:
        if path is None:
            raise
        why = f" ({error})" if isinstance(error, DamagedFileError) else ""
        raise NeuralystError(
            f"{path} is damaged, or is not an Excel workbook{why}.",
            "If Excel opens it, save it again from there as .xlsx.",
        ) from error
