"""All that a command which uses only the weights needs from a large table. A file keeps it in its cache."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from neuralyst_xl.engine.settings import ROWS
from neuralyst_xl.engine.settings import SETTINGS as ALL_SETTINGS
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import COLUMNS, RECORD, SETTINGS
from neuralyst_xl.sheet.area.settings import read_settings
from neuralyst_xl.sheet.area.working_area import MODE_HEADER, MODE_NAME, WorkingArea, name_on
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import CacheEntry


@dataclass(frozen=True)
class TableSummary:
    """Only a table that fits the stored weights has one."""

    account_lines: list[str]
    account_data: dict[str, Any]
    number_formats: dict[str, str]  # Of the inputs and targets, by `header_key`.


def read_summary(book: Book, area: WorkingArea) -> TableSummary | None:
    """None unless the table's sheet is as it was, and the area reads it as it did."""
    name = name_on(book, area.sheet, MODE_NAME)
    if name and name.sheet and (text := (book.cache or {}).get((name.sheet, _key(area)))):
        with suppress(NeuralystError, ValueError, TypeError):
            basis, fields = json.loads(text)
            if basis == _digest_basis(book, area):
                return TableSummary(**fields)
    return None


def write_summary(book: Book, area: WorkingArea, table_sheet: str, summary: TableSummary) -> None:
    text = json.dumps([_digest_basis(book, area), vars(summary)])
    book.apply([CacheEntry(table_sheet, _key(area), text)])


def _key(area: WorkingArea) -> str:
    return f"table of {area.sheet}"


def _digest_basis(book: Book, area: WorkingArea) -> str:
    """Of all that decides how the table is found, read and checked, but for its own sheet."""
    settings, name = read_settings(area[SETTINGS]), name_on(book, area.sheet, MODE_NAME)
    reading = [setting.text(settings) for setting in ALL_SETTINGS if setting.dialog == ROWS]
    place = name and name.area, area.text_of(MODE_HEADER)
    basis = settings.algorithm, reading, place, area[COLUMNS].rows, area[RECORD].rows
    return hashlib.sha256(ascii(basis).encode()).hexdigest()
