"""Keeping what a user has typed, and marking what no longer follows the network."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from neuralyst_xl.sheet.area import style
from neuralyst_xl.sheet.area.blocks import as_text
from neuralyst_xl.sheet.area.digests import extent_of
from neuralyst_xl.sheet.area.working_area import WorkingArea
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, Area
from neuralyst_xl.sheet.cells.book import Book, unused_sheet_name
from neuralyst_xl.sheet.cells.changes import Change, Content, Format, Formula, FreshSheet, Heights, Write
from neuralyst_xl.sheet.cells.formulas.tokens import find_mentions
from neuralyst_xl.sheet.cells.grid import Grid, Value
from neuralyst_xl.sheet.cells.snapshot import Cell, snapshot_cells

OUT_OF_DATE = "Out of date: "
NAMED_RANGE = Area(1, 1, 1000, 26)  # For a name of a sheet: unlike one cell, it outlives a deleted row.
CHANGED_SHEET = "You have changed or renamed one of our sheets"
_COLUMNS_IN_VIEW = 20
_TOP_ROWS = 4  # A mark lower than this could be missed.


def out_of_date(sheet: str, why: str, row: int = 1, column: int = 1) -> list[Change]:
    return [
        Write(sheet, row, column, [[OUT_OF_DATE + why]]),
        Format(sheet, Area.cell(row, column), styles.WARNING),
    ]


def mark_kept(book: Book, sheet: str) -> None:
    """Mark a sheet that is now the user's, in a cell that is empty."""
    grid, top = book.read(sheet), Area(1, 1, _TOP_ROWS, LAST_COLUMN)
    filled = snapshot_cells(grid, book.formulas(sheet, top), top)
    if grid.protected or any(as_text(grid.value(*cell)).startswith(OUT_OF_DATE) for cell in filled):
        return
    why = "this sheet is kept as it was, and no longer follows the network."
    empty_rows = set(range(1, _TOP_ROWS + 1)) - {row for row, column in filled if column <= _COLUMNS_IN_VIEW}
    if empty_rows:
        book.apply([*out_of_date(sheet, why, min(empty_rows)), Heights(sheet, {min(empty_rows): 18.0})])
    elif free := [column for column in range(4, 100) if (1, column) not in filled]:
        book.apply(out_of_date(sheet, why, 1, free[0]))


def has_title(sheet: str, title: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(title)}( \d+)?", sheet))


def leave_sheet(book: Book, sheet: str, titles: Iterable[str]) -> None:
    """Under one of our titles, a sheet would pass for current. One that the user renamed is not touched."""
    if any(has_title(sheet, title) for title in titles):
        mark_kept(book, sheet)


def describe_kept_sheet(why: str, old: str, new: str | None) -> str:
    return f'{why}, so "{old}" is kept. The new one is "{new}".'


def keep_area(book: Book, area: WorkingArea, grid: Grid, formulas: Mapping[Cell, str]) -> str:
    """Copy a working area as `grid` has it, each cell at its own address, to a new sheet."""
    sheet, extent = unused_sheet_name(book, "Neuralyst copy"), extent_of(area)
    changes: list[Change] = [FreshSheet(sheet, gridlines=False), style.widths(sheet, extent.left)]
    for block in area.blocks.values():
        changes += (
            each for each in style.draw_block(replace(block, sheet=sheet)) if not isinstance(each, Write)
        )
    rows = [
        [
            _copy_content(value, formulas.get((row, column)), extent)
            for column, value in enumerate(values, extent.left)
        ]
        for row, values in enumerate(grid.block(extent), extent.top)
    ]
    book.apply([*changes, Write(sheet, extent.top, extent.left, rows)])
    mark_kept(book, sheet)
    return sheet


def _copy_content(value: Value, formula: str | None, copied: Area) -> Content:
    """A formula on cells that are not copied would give a wrong number, so it is kept as text."""
    if not formula:
        return value
    areas = [each.area for each in find_mentions(formula).ranges if each.sheet is None]
    is_whole = all(copied.contains(*area[:2]) and copied.contains(*area[2:]) for area in areas)
    return Formula(formula, value) if is_whole else formula
