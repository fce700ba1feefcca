"""The working area: where a network lives in its workbook."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area import style
from neuralyst_xl.sheet.area.blocks import (
    HEAD,
    SETTINGS,
    TITLES,
    WEIGHTS,
    WIDTH,
    Block,
    as_text,
    find_blocks,
    is_label,
    pad_rows,
)
from neuralyst_xl.sheet.area.settings import setting_rows
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area, cell_name
from neuralyst_xl.sheet.cells.book import Book, Name, unused_sheet_name
from neuralyst_xl.sheet.cells.changes import Change, Clear, DefineName, FreshSheet, Heights, Write
from neuralyst_xl.sheet.cells.grid import Kind

FORMAT_VERSION = 2
FORMATS_READ = range(1, FORMAT_VERSION + 1)
AREA_NAME = "Neuralyst_Area"
MODE_NAME = "Neuralyst_Mode"

VERSION = "Format version"
MODE_HEADER = "Mode column"
DRAWN_FLAGS = "Flags from Set Up"

BlockRows = Mapping[str, Sequence[Sequence[Any]]]  # Rows by block title.


@dataclass(frozen=True)
class WorkingArea:
    blocks: Mapping[str, Block]

    def __getitem__(self, title: str) -> Block:
        return self.blocks[title]

    @property
    def sheet(self) -> str:
        return self[HEAD].sheet

    @property
    def lane(self) -> Area:
        """The area's columns, from its first row down: the room that it may grow into."""
        return self[HEAD].area._replace(bottom=LAST_ROW)

    @property
    def contents(self) -> BlockRows:
        return {title: block.rows for title, block in self.blocks.items()}

    def with_contents(self, contents: BlockRows) -> WorkingArea:
        """Replace some blocks' rows. Blocks move only below one that changes its height."""
        blocks, top = {}, None
        for title, old in self.blocks.items():
            rows = pad_rows(contents[title]) if title in contents else old.rows
            blocks[title] = replace(old, top=top or old.top, rows=rows)
            if top or len(rows) != len(old.rows):
                top = blocks[title].area.bottom + 2
        return WorkingArea(blocks)

    def text_of(self, label: str) -> str:
        return as_text(self[HEAD].value_of(label))


def head_rows(mode_header: str, drawn_flags: str) -> list[list[Any]]:
    return [
        [VERSION, FORMAT_VERSION, "This sheet is the whole network: settings, scaling and weights."],
        [MODE_HEADER, mode_header, "The header of the column that says TRAIN or TEST."],
        [DRAWN_FLAGS, drawn_flags or "none", "A digest, by which flags that you have changed are known."],
    ]


def name_on(book: Book, sheet: str, name: str) -> Name | None:
    """A name that is scoped to `sheet`, and still points at cells of this workbook."""
    sheets = book.sheets()
    named = (found for found in book.names() if found.name.casefold() == name.casefold())
    return next(
        (found for found in named if found.scope == sheet and found.area and found.sheet in sheets), None
    )


def sheets_with_name(book: Book, name: str) -> list[str]:
    """Those to which a name is scoped, in tab order."""
    scopes = {found.scope for found in book.names() if found.name.casefold() == name.casefold()}
    return [sheet for sheet in book.sheets() if sheet in scopes]


def area_sheets(book: Book) -> list[str]:
    return sheets_with_name(book, AREA_NAME)


def read_area(book: Book, sheet: str) -> WorkingArea:
    grid = book.read(sheet)
    top, left = _find_title(book, sheet)
    if not is_label(grid.value(top, left), HEAD):
        cure = "Type it back, or delete this sheet and use Set Up Network again."
        raise NeuralystError(
            f'The working area has lost its title, "{HEAD}".', cure, sheet, cell_name(top, left)
        )
    version_below = Block(HEAD, sheet, top, left, grid.block(Area(top + 1, left, top + 3, left + 1)))
    _check_version(version_below)  # First, since a newer format may have other blocks.
    return WorkingArea(find_blocks(grid, sheet, top, left))


def find_lane(book: Book, sheet: str) -> Area | None:
    """The room that a working area has on this sheet, whether or not it is written yet."""
    if sheet not in area_sheets(book):
        return None
    top, left = _find_title(book, sheet)
    return Area(top, left, LAST_ROW, left + WIDTH - 1)


def _find_title(book: Book, sheet: str) -> tuple[int, int]:
    """Where the title is, or else where it should be. Some programs move cells, and leave names behind."""
    grid, name = book.read(sheet), name_on(book, sheet, AREA_NAME)
    named = name.area[:2] if name and name.area else (1, 1)
    if not is_label(grid.value(*named), HEAD):
        for column, cells in grid.columns.items():
            texts = cells[cells.kinds == Kind.TEXT]
            firsts = texts[np.sort(np.unique(texts.numbers, return_index=True)[1])]
            for row, text in zip(firsts.rows.tolist(), grid.values(firsts), strict=True):
                if is_label(text, HEAD):
                    return row, column
    return named


def _check_version(head: Block) -> None:
    index = head.index_of(VERSION) or 0
    version = head.number(index, 1, "The format version", f"It was {FORMAT_VERSION} when last saved.")
    if version not in FORMATS_READ:
        raise head.error(
            index,
            1,
            f"This network is in format version {version:g}, and we read versions 1 to {FORMAT_VERSION}.",
            "Install the newest neuralyst-xl.",
        )


def reserve_area(book: Book, at: tuple[str, int, int] | None = None) -> WorkingArea:
    """An area with default settings, not yet written: on a new sheet, or `at` a sheet, row and column."""
    sheet, top, left = at or (unused_sheet_name(book, "Neuralyst"), 1, 1)
    if at:
        _check_place(book, sheet, top, left)
    else:
        book.apply([FreshSheet(sheet, gridlines=False)])
    book.apply([DefineName(AREA_NAME, sheet, Area.cell(top, left), scope=sheet)])
    return stack_area(sheet, top, left, {HEAD: head_rows("", ""), SETTINGS: setting_rows(Settings())})


def stack_area(sheet: str, top: int, left: int, contents: BlockRows) -> WorkingArea:
    """Blocks that start at this cell, with an empty row between them."""
    empty = {title: Block(title, sheet, top + 2 * index, left, []) for index, title in enumerate(TITLES)}
    return WorkingArea(empty).with_contents(contents)


def _check_place(book: Book, sheet: str, top: int, left: int) -> None:
    cure = f"Choose a cell with {WIDTH} empty columns below it, or let the area have a sheet of its own."
    if sheet in area_sheets(book):
        raise NeuralystError("This sheet already holds a working area.", cure, sheet, cell_name(top, left))
    if left + WIDTH - 1 > LAST_COLUMN or top > LAST_ROW // 2:
        raise NeuralystError("The working area would not fit here.", cure, sheet, cell_name(top, left))
    if taken := book.read(sheet).first_filled(Area(top, left, LAST_ROW, left + WIDTH - 1)):
        raise NeuralystError("The working area would cover this cell.", cure, sheet, cell_name(*taken))


def write_area(book: Book, area: WorkingArea, old: WorkingArea | None = None) -> None:
    """Write an area in empty cells or, over its `old` self, only what has changed or moved."""
    if old:
        book.apply(_changes_between(book, old, area))
        return
    changes = [change for block in area.blocks.values() for change in style.draw_block(block)]
    if not book.read(area.sheet).columns:  # Beside a table, the row's height is the user's.
        changes.append(Heights(area.sheet, {area.lane.top: 24.0}))
    book.apply([style.widths(area.sheet, area.lane.left), *changes])


def _changes_between(book: Book, old: WorkingArea, new: WorkingArea) -> list[Change]:
    if new[WEIGHTS].area.bottom > old[WEIGHTS].area.bottom:
        check_room(book, old, new[WEIGHTS].area.bottom + 1)
    changed = [title for title in TITLES if new[title] != old[title]]
    redrawn = [title for title in changed if title != SETTINGS or new[title].area != old[title].area]
    changes: list[Change] = [Clear(old.sheet, old[title].area) for title in redrawn]
    for title in changed:
        changes += style.draw_block(new[title]) if title in redrawn else _write_cells(old[title], new[title])
    if changed and SETTINGS not in redrawn:
        changes += style.follow_algorithm(book, new[SETTINGS])
    if changed and (head := new[HEAD]).value_of(VERSION) != FORMAT_VERSION:
        row = head.top + 1 + (head.index_of(VERSION) or 0)
        changes.append(Write(head.sheet, row, head.left + 1, [[float(FORMAT_VERSION)]]))
    return changes


def _write_cells(old: Block, new: Block) -> list[Change]:
    """Settings change cell by cell, so that a formula or a note among them is kept."""
    return [
        Write(old.sheet, old.top + 1 + index, old.left + offset, [[after]])
        for index, rows in enumerate(zip(old.rows, new.rows, strict=True))
        for offset, (before, after) in enumerate(zip(*rows, strict=True))
        if before != after
    ]


def check_room(book: Book, area: WorkingArea, down_to: int = LAST_ROW) -> None:
    """The area grows downwards, and never over the user's cells."""
    below = area.lane._replace(top=area[WEIGHTS].area.bottom + 1, bottom=down_to)
    if taken := book.read(area.sheet).first_filled(below):
        raise NeuralystError(
            "This cell is below the working area, which needs the room to grow.",
            "Move it to another sheet, or to the right of the area's eight columns.",
            area.sheet,
            cell_name(*taken),
        )


def sheets_of(book: Book, area_sheet: str) -> set[str]:
    """The sheets that a network's names point at: its own, its table's, and those derived from it."""
    ours = (name for name in book.names() if name.name.casefold().startswith("neuralyst_"))
    return {name.sheet for name in ours if name.scope == area_sheet and name.sheet}
