"""What Set Up would make of a table: each column's role and kind, as kept or as guessed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.commands.steps.role_guesses import guess_roles, list_roles, read_kept_roles
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.encoding.header_words import Header
from neuralyst_xl.engine.serials import format_dates
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.sheet.area.blocks import SETTINGS, as_text
from neuralyst_xl.sheet.area.roles import INPUT, OUTPUT, TARGET, TEXT
from neuralyst_xl.sheet.area.settings import read_settings
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.cells.grid import Cells, Kind, Rows
from neuralyst_xl.sheet.network.choosing import choose_table
from neuralyst_xl.sheet.network.column_guesses import holds_dates
from neuralyst_xl.sheet.network.network import Near
from neuralyst_xl.sheet.network.scaling_rows import find_data_rows
from neuralyst_xl.sheet.tables.modes import read_modes
from neuralyst_xl.sheet.tables.table import Table


@dataclass(frozen=True)
class ColumnPreview:
    header: str
    role: str
    kind: str
    why: str  # The reason for a guessed Ignore.
    examples: str
    count: int  # Of its different values.


@dataclass(frozen=True)
class SetupPreview:
    sheet: str
    area: Area
    rows: int
    has_flags: bool
    settings: Settings
    columns: list[ColumnPreview]


def preview_setup(
    book: Book, sheet: str | None = None, near: Near = None, algorithm: str | None = None
) -> SetupPreview:
    """For this `algorithm`, if it is to replace the one that the settings have."""
    book = Draft(book)  # So that no sheet is fetched twice.
    found = choose_table(book, sheet, near)
    table, grid = found.table, book.read(found.table.sheet)
    settings = read_settings(found.area[SETTINGS]) if found.area else Settings()
    settings = replace(settings, algorithm=algorithm or settings.algorithm)
    modes = read_modes(grid, table)[0]
    rows = find_data_rows(grid, table)
    roles = list_roles(book, table, read_kept_roles(found.area))
    undecided = {column for column, role in roles.items() if role.index < 0 and role.role == INPUT}
    if not any(role.role == TARGET for role in roles.values()):
        guessed = guess_roles(book, table, roles, undecided, settings).roles
        usable = [column for column, role in guessed.items() if role.role == INPUT]
        plain = [column for column in usable if guessed[column].kind != TEXT]
        named = [column for column in plain if Header.of(roles[column].header).names_outcome]
        for column in (named or plain or usable)[-1:]:
            roles[column] = replace(roles[column], role=TARGET)
    final = guess_roles(book, table, roles, undecided, settings)
    columns = [
        ColumnPreview(
            role.header,
            role.role,
            role.kind,
            final.why_ignored.get(column, ""),
            _describe_values(book, table, column, rows),
            _count_values(grid.column(column).at(rows)),
        )
        for column, role in final.roles.items()
        if role.role != OUTPUT
    ]
    has_flags = bool((modes == Mode.TRAIN).any())
    return SetupPreview(table.sheet, table.area, len(rows), has_flags, settings, columns)


def _count_values(cells: Cells) -> int:
    kinds = (Kind.NUMBER, Kind.TEXT, Kind.BOOLEAN)
    return sum(len(np.unique(cells.numbers[cells.kinds == kind])) for kind in kinds)


def _describe_values(book: Book, table: Table, column: int, rows: Rows) -> str:
    grid = book.read(table.sheet)
    cells = grid.column(column).at(rows)
    numbers = np.unique(cells.numbers[cells.kinds == Kind.NUMBER])
    if len(numbers) and holds_dates(book, table, column):
        return " to ".join(format_dates(numbers[[0, -1]], book.dates_from_1904, "D"))
    if len(numbers) > 3:
        return f"{numbers[0]:,.7g} to {numbers[-1]:,.7g}"
    texts = dict.fromkeys(map(as_text, grid.values(cells[:: 1 + len(cells) // 500])))
    return ", ".join([text[:20] for text in texts if text][:3])
