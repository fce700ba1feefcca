"""What a list of changes does to one sheet's cells, kept as it was given until the rows go by."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.hosts.xlsx.formulas import are_within
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Content, Formula
from neuralyst_xl.sheet.cells.grid import Grid, Rows, Value


class Written(NamedTuple):
    column: int
    rows: Rows
    values: Sequence[Content]

    @property
    def area(self) -> Area:
        return Area(int(self.rows[0]), self.column, int(self.rows[-1]), self.column)

    def between(self, top: int, bottom: int) -> slice:
        # A needle of another type would make NumPy convert all the rows, for every search.
        return slice(*self.rows.searchsorted(np.array([top, bottom + 1], self.rows.dtype)).tolist())


class Styled(NamedTuple):
    area: Area
    style: int


class Cleared(NamedTuple):
    area: Area


@dataclass
class Edits:
    steps: list[Written | Styled | Cleared] = field(default_factory=list)
    heights: dict[int, float] = field(default_factory=dict)
    outdated: dict[int, Integers] = field(default_factory=dict)  # By column, formulas that lose their values.

    def write_column(self, column: int, rows: Rows, values: Sequence[Content]) -> None:
        assert len(rows) == len(values)
        if len(rows):
            self.steps.append(Written(column, np.asarray(rows), values))

    def write(self, top: int, left: int, rows: Sequence[Sequence[Content]]) -> None:
        numbers, lengths = np.arange(top, top + len(rows)), np.array([len(row) for row in rows])
        for offset, padded in enumerate(zip_longest(*rows)):
            reaching = np.flatnonzero(lengths > offset)
            if len(reaching) == len(rows):
                self.write_column(left + offset, numbers, padded)
            else:
                self.write_column(left + offset, numbers[reaching], [padded[i] for i in reaching.tolist()])

    def style(self, area: Area, style: int) -> None:
        if area.height > 0 and area.width > 0:
            self.steps.append(Styled(area, style))

    def overwrites(self, rows: Integers, columns: Integers) -> NDArray[np.bool_]:
        """Which of these cells are written or cleared."""
        hit = np.zeros(len(rows), bool)
        order = np.argsort(columns, kind="stable")
        ordered = columns[order]
        for step in self.steps if len(rows) else ():
            if isinstance(step, Cleared):
                hit |= are_within(step.area, rows, columns)
            elif isinstance(step, Written):
                same = order[slice(*np.searchsorted(ordered, [step.column, step.column + 1]))]
                hit[same] |= np.isin(rows[same], step.rows)
        return hit

    def first_overwritten(self, area: Area) -> tuple[int, int] | None:
        cells = []
        for step in self.steps:
            if isinstance(step, Cleared) and step.area.overlaps(area):
                cells.append((max(area.top, step.area.top), max(area.left, step.area.left)))
            elif isinstance(step, Written) and area.left <= step.column <= area.right:
                cells += [
                    (int(row), step.column) for row in step.rows[step.between(area.top, area.bottom)][:1]
                ]
        return min(cells, default=None)

    def value_after(self, grid: Grid, row: int, column: int) -> Content:
        for step in reversed(self.steps):
            if isinstance(step, Cleared) and step.area.contains(row, column):
                return None
            if isinstance(step, Written) and step.column == column:
                for value in step.values[step.between(row, row)]:
                    return value
        return grid.value(row, column)

    def grid_after(self, grid: Grid) -> Grid:
        return grid.with_columns(self._columns(grid))

    def _columns(self, grid: Grid) -> Iterator[tuple[int, Rows, Sequence[Value]]]:
        filled = [(column, cells.rows) for column, cells in grid.columns.items()]
        for step in self.steps:
            if isinstance(step, Written):
                filled.append((step.column, step.rows))
                yield step.column, step.rows, [v.value if isinstance(v, Formula) else v for v in step.values]
            elif isinstance(step, Cleared):
                top, left, bottom, right = step.area
                for column, rows in filled:
                    if left <= column <= right and len(gone := rows[(rows >= top) & (rows <= bottom)]):
                        yield column, gone, [None] * len(gone)
