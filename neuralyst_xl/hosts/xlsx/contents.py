"""A workbook as it stands at one moment. Each sheet is read once, when it is first wanted."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.cache import LARGE_PART
from neuralyst_xl.hosts.xlsx.formulas import Formulas, may_have_formulas
from neuralyst_xl.hosts.xlsx.parts.tables import tables_of
from neuralyst_xl.hosts.xlsx.parts.workbook import WorkbookPart
from neuralyst_xl.hosts.xlsx.reader import Worksheet, read_worksheet, scan_formulas
from neuralyst_xl.hosts.xlsx.values import ValueReader, read_shared_texts
from neuralyst_xl.sheet.cells.book import Cache

_NO_FORMULAS = "no formulas"


class Contents:
    def __init__(self, workbook: WorkbookPart, known: Cache) -> None:
        self.workbook = workbook
        self.parts = workbook.worksheets()
        self.cache = dict(known)
        self.changed: frozenset[str] = frozenset()  # The sheets, since the file was opened.
        shared = [
            workbook.package.part(name) for name in workbook.package.linked(workbook.part, "sharedStrings")
        ]
        self._read_shared = cache(lambda: read_shared_texts(shared[0]) if shared else [])
        self._worksheets: dict[str, Worksheet] = {}
        self._formulas: dict[str, Formulas] = {}

    def after(self, workbook: WorkbookPart, rewritten: Collection[str]) -> Contents:
        """The contents of a later `workbook`, in which only the `rewritten` sheets differ."""
        kept = {where: text for where, text in self.cache.items() if where[0] not in rewritten}
        later = Contents(workbook, kept)
        later._read_shared, later.changed = self._read_shared, self.changed.union(rewritten)
        later._worksheets = {name: read for name, read in self._worksheets.items() if name not in rewritten}
        return later

    def worksheet(self, name: str) -> Worksheet:
        if name not in self._worksheets:
            package, part = self.workbook.package, self.parts[name]
            read = read_worksheet(
                package.part(part), ValueReader(self._read_shared, self.workbook.dates_from_1904)
            )
            tables = tuple(entry.table for entry in tables_of(package, name, part).values())
            self._worksheets[name] = replace(read, grid=replace(read.grid, tables=tables))
        return self._worksheets[name]

    def formulas(self, name: str) -> Formulas:
        if name in self._worksheets:
            self._formulas[name] = self._worksheets[name].formulas
        elif name not in self._formulas:
            part = self.workbook.package.part(self.parts[name])
            is_read = (name, _NO_FORMULAS) not in self.cache and may_have_formulas(part)
            self._formulas[name] = scan_formulas(part) if is_read else Formulas()
        if not len(self._formulas[name]):
            self.note_no_formulas(name)
        return self._formulas[name]

    def note_no_formulas(self, name: str) -> None:
        if self.is_large(name):
            self.cache[name, _NO_FORMULAS] = ""

    def is_large(self, name: str) -> bool:
        return self.workbook.package.part(self.parts[name]).size >= LARGE_PART


def existing_sheet(workbook: WorkbookPart, name: str) -> str:
    sheet = workbook.worksheet_called(name)
    if sheet is None:
        raise NeuralystError(
            f"There is no sheet '{name}'.", f"The sheets are: {', '.join(workbook.worksheets())}."
        )
    return sheet
