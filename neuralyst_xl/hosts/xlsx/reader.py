"""Read a worksheet in one pass: its values, formulas, cell styles and frame."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.hosts.xlsx.formulas import Formulas
from neuralyst_xl.hosts.xlsx.parts.archive import Part
from neuralyst_xl.hosts.xlsx.parts.frame import SheetFrame
from neuralyst_xl.hosts.xlsx.scan import scan_rows
from neuralyst_xl.hosts.xlsx.stream import SheetStream, check_well_formed
from neuralyst_xl.hosts.xlsx.values import ValueReader
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.grid import Cells, Grid, Kind, Uncalculated

_WHOLE_ROW = 0  # The column under which a row's own style is kept.


@dataclass(frozen=True)
class Worksheet:
    frame: SheetFrame
    grid: Grid = field(default_factory=Grid)
    formulas: Formulas = field(default_factory=Formulas)
    # Column, top, bottom and style of each run of like cells, empty ones too.
    looks: NDArray[np.int32] = field(default_factory=lambda: np.zeros((4, 0), np.int32))

    def style(self, row: int, column: int) -> int:
        columns, tops, bottoms, styles = self.looks
        for wanted in (column, _WHOLE_ROW):
            found = styles[(columns == wanted) & (tops <= row) & (row <= bottoms)]
            if len(found):
                return int(found[0])
        return int(self.frame.column_styles()[column])

    def extent(self) -> Area | None:
        columns, tops, bottoms, _ = self.looks[:, self.looks[0] != _WHOLE_ROW]
        if not len(columns):
            return None
        return Area(int(tops.min()), int(columns.min()), int(bottoms.max()), int(columns.max()))


def read_worksheet(part: Part, values: ValueReader) -> Worksheet:
    check_well_formed(part)
    stream, formulas = SheetStream(part), Formulas()
    stores: defaultdict[int, list[bytearray]] = defaultdict(lambda: [bytearray(), bytearray(), bytearray()])
    looks = [np.zeros((4, 0), np.int32)]
    for scan in scan_rows(stream):
        formulas.collect(scan)
        kinds, numbers = values.read(scan)
        by_column = np.argsort(scan.columns.astype(np.int16), kind="stable")
        looks.append(_runs(scan.columns[by_column], scan.rows[by_column], scan.styles[by_column]))
        if len(styled := scan.row_numbers[scan.row_styles > 0]):
            looks.append(
                _runs(np.full_like(styled, _WHOLE_ROW), styled, scan.row_styles[scan.row_styles > 0])
            )
        filled = by_column[kinds[by_column] != Kind.EMPTY.value]
        arrays = scan.rows[filled].astype(np.int32), kinds[filled], numbers[filled]
        counts = np.bincount(scan.columns[filled])
        ends = np.cumsum(counts)
        for column in np.flatnonzero(counts).tolist():
            for store, array in zip(stores[column], arrays, strict=True):
                store += array[ends[column] - counts[column] : ends[column]].data
    columns = {
        column: Cells(np.frombuffer(rows, np.int32), np.frombuffer(kinds, np.uint8), np.frombuffer(numbers))
        for column, (rows, kinds, numbers) in sorted(stores.items())
    }
    frame = SheetFrame(stream.frame())
    grid = Grid(columns, values.texts, filter=frame.filter(), protected=frame.is_protected)
    grid = _with_uncalculated_blocks(grid, formulas)
    return Worksheet(frame, grid, formulas, np.concatenate(looks, axis=1))


def _runs(columns: Integers, rows: Integers, styles: Integers) -> NDArray[np.int32]:
    breaks = np.flatnonzero((np.diff(columns) != 0) | (np.diff(rows) != 1) | (np.diff(styles) != 0))
    firsts, lasts = np.append(0, breaks + 1)[: len(rows)], np.append(breaks, -1)[: len(rows)]
    return np.array([columns[firsts], rows[firsts], rows[lasts], styles[firsts]], np.int32)


def _with_uncalculated_blocks(grid: Grid, formulas: Formulas) -> Grid:
    """Only an array formula's first cell holds the formula. If that has no value, neither have the rest."""
    unknown = Uncalculated()
    blocks = [
        block
        for block in formulas.blocks.values()
        if block.height * block.width > 1 and grid.value(block.top, block.left) == unknown
    ]
    return grid.with_columns(
        (column, np.arange(block.top, block.bottom + 1), [unknown] * block.height)
        for block in blocks
        for column in range(block.left, block.right + 1)
    )


def scan_formulas(part: Part) -> Formulas:
    formulas = Formulas()
    for scan in scan_rows(SheetStream(part)):
        formulas.collect(scan)
    return formulas
