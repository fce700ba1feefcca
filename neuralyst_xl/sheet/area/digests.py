"""The record of what a network has written: a digest for each block of its area, and for each of its sheets.

It is one hidden cell, the last of the area's title row, so that no block moves as the record grows.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress

from neuralyst_xl.sheet.area.blocks import COLUMNS, HEAD, SETTINGS, TITLES, WEIGHTS, as_text
from neuralyst_xl.sheet.area.working_area import VERSION, WorkingArea
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Format, Write
from neuralyst_xl.sheet.cells.snapshot import Cell, CellSnapshot, digest_of, snapshot_cells

_LABEL = "Written by Neuralyst: "


def record_cell(area: WorkingArea) -> Cell:
    return area.lane.top, area.lane.right


def read_digests(book: Book, area: WorkingArea) -> dict[str, str]:
    return read_digests_at(book, area.sheet, record_cell(area))


def read_digests_at(book: Book, sheet: str, cell: Cell) -> dict[str, str]:
    """Empty in format 1, or if the cell is damaged: then nothing is known to be ours."""
    text = as_text(book.read(sheet).value(*cell))
    with suppress(ValueError):
        if text.startswith(_LABEL + "{"):
            return dict(json.loads(text.removeprefix(_LABEL)))
    return {}


def write_digests(book: Book, sheet: str, cell: Cell, digests: Mapping[str, str]) -> None:
    text = _LABEL + json.dumps(digests, sort_keys=True, separators=(",", ":"))
    book.apply([Write(sheet, *cell, [[text]]), Format(sheet, Area.cell(*cell), styles.HIDDEN)])


def extent_of(area: WorkingArea) -> Area:
    return area.lane._replace(bottom=area[WEIGHTS].area.bottom)


def block_snapshots(book: Book, area: WorkingArea, formulas: Mapping[Cell, str]) -> dict[str, CellSnapshot]:
    """Each block with its title row, but for the plain values in cells that are there to be typed in."""
    grid = book.read(area.sheet)
    blocks = {title: snapshot_cells(grid, formulas, area[title].area) for title in TITLES}
    for title, cell in _open_cells(area):
        if cell not in formulas:
            blocks[title].pop(cell, None)
    if read_digests(book, area):
        blocks[HEAD].pop(record_cell(area), None)
    return blocks


def block_digests(area: WorkingArea, snapshots: Mapping[str, CellSnapshot]) -> dict[str, str]:
    return {title: digest_of(cells, origin=area[title].area[:2]) for title, cells in snapshots.items()}


def _open_cells(area: WorkingArea) -> list[tuple[str, Cell]]:
    """Settings' values, columns' roles and kinds, and the format version."""
    head, settings, columns = area[HEAD], area[SETTINGS], area[COLUMNS]
    cells = [(HEAD, (head.top + 1 + (head.index_of(VERSION) or 0), head.left + 1))]
    for block, first, offsets in ((settings, 0, (1,)), (columns, 1, (1, 2))):
        indexes = (index for index, row in enumerate(block.rows) if index >= first and row[0] is not None)
        cells += [(block.title, (block.top + 1 + p, block.left + o)) for p in indexes for o in offsets]
    return cells
