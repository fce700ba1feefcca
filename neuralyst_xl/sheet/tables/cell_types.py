"""The type of each cell of a sheet, as one byte, with the empty rows and columns left out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import ByteEnum, Indexes, Mask, as_index
from neuralyst_xl.sheet.cells.address import LAST_ROW
from neuralyst_xl.sheet.cells.grid import Cells, Grid, Kind
from neuralyst_xl.sheet.parsing.joined_texts import BLOCK, JoinedTexts
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.sheet.parsing.parse import GAP_WORDS
from neuralyst_xl.sheet.parsing.shape_groups import ShapeGroups
from neuralyst_xl.sheet.parsing.text_patterns import (
    NumberShape,
    is_accounting_zero,
    parse_shapes,
)
from neuralyst_xl.sheet.tables.modes import FLAGS

Marks = NDArray[np.uint8]

_MEASURE = 255  # Such as "10 m": a number among its like, and a word, perhaps a header, among plain numbers.
_FREE_BYTES = 2**27
_LONGEST_LABEL = 40
_SUMS = (
    "total,totals,subtotal,sub-total,sub total,grand total,sum,summe,gesamt,gesamtsumme,gesamtergebnis,"
    "ergebnis,totale,totaal,somme,suma,soma,summa,razem,итого,всего,合計,合计,总计"
)
_SUMMARIES = (
    "average,avg,mean,median,count,min,max,minimum,maximum,variance,std,sd,stdev,stddev,std dev,std. dev.,"
    "standard deviation,overall,mittelwert,durchschnitt,moyenne,promedio,média"
)


class CellType(ByteEnum):
    EMPTY = 0
    GAP = 1  # NA, an error value or an uncalculated formula: filled, yet neither number nor word.
    NUMBER = 2
    WORD = 3  # This mark and all after it are words.
    FLAG = 4
    SUM_PHRASE = 5  # Such as "North Total", or "Total knee replacement".
    SUM = 6
    SUMMARY = 7


_WORD_MARKS = {
    "": CellType.EMPTY,
    **dict.fromkeys(GAP_WORDS, CellType.GAP),
    **dict.fromkeys(FLAGS, CellType.FLAG),
    **dict.fromkeys(_SUMS.split(","), CellType.SUM),
    **dict.fromkeys(_SUMMARIES.split(","), CellType.SUMMARY),
}


@dataclass(frozen=True)
class CellTypes:
    """`marks[line, index]` is the cell in row `rows[line]` and column `columns[index]`."""

    grid: Grid
    rows: Indexes
    columns: Indexes
    marks: Marks

    def line_of(self, row: int) -> int:
        """The first line at or below `row`."""
        return int(np.searchsorted(self.rows, row))

    def indexes_of(self, left: int, right: int) -> Indexes:
        return np.flatnonzero((self.columns >= left) & (self.columns <= right))

    def cells(self, lines: Indexes, index: int) -> Cells:
        return self.grid.column(int(self.columns[index])).at(self.rows.take(lines))

    def text(self, line: int, index: int) -> str:
        return self.texts(np.array([line]), index)[0]

    def texts(self, lines: Indexes, index: int) -> list[str]:
        return [symbol_text(value) for value in self.grid.values(self.cells(lines, index))]

    def block(self, lines: Indexes | slice, indexes: Indexes) -> Marks:
        return self.marks[lines][:, indexes]

    def first_block(self, lines: Indexes, indexes: Indexes) -> int:
        """How many of the lines come before a blank row. Titles and a few lines are not yet a block."""
        block, steps = self.block(lines, indexes), np.diff(self.rows[lines])
        widths, numbers = (block > 0).sum(axis=1), (block == CellType.NUMBER).sum(axis=1)
        is_heading = (numbers[:-1] == 0) & (numbers[1:] > 0)
        spacing = steps.min(initial=2)  # A CSV written with the wrong line ends is double spaced.
        ends = np.flatnonzero(
            (steps > spacing) & ~is_heading & (np.cumsum((widths > 1) | (numbers > 0))[:-1] >= 4)
        )
        return int(ends[0]) + 1 if len(ends) else len(lines)

    def runs(self, indexes: Indexes) -> list[Indexes]:
        """The indexes, split wherever they are not neighbours on the sheet."""
        return (
            np.split(indexes, np.flatnonzero(np.diff(self.columns[indexes]) > 1) + 1) if len(indexes) else []
        )


def classify_cells(grid: Grid) -> CellTypes:
    of_text = _text_marks(grid)
    of_kind = np.array(
        [CellType.EMPTY, CellType.NUMBER, CellType.WORD, CellType.WORD, CellType.GAP, CellType.GAP], np.uint8
    )
    is_used = np.zeros(LAST_ROW + 1, bool)
    marked = {}
    for column, cells in grid.columns.items():
        marks = np.full(len(cells), CellType.NUMBER, np.uint8)
        others = np.flatnonzero(cells.kinds != Kind.NUMBER)
        marks[others] = of_kind.take(cells.kinds[others])
        is_text = cells.kinds == Kind.TEXT
        marks[is_text] = of_text[cells.numbers[is_text].astype(np.intp)]
        if (measures := marks == _MEASURE).any():
            is_usual = measures.sum() > max((marks == CellType.NUMBER).sum(), (marks == CellType.WORD).sum())
            marks[measures] = CellType.NUMBER if is_usual else CellType.WORD
        if marks.any():
            marked[column] = marks
            is_used[as_index(cells.rows[marks > 0])] = True
    rows = np.flatnonzero(is_used).astype(np.int32)
    columns = _choose_columns({column: len(marks) for column, marks in marked.items()}, len(rows))
    matrix = np.zeros((len(rows), len(columns)), np.uint8, order="F")
    line_of_row = np.zeros(len(is_used), np.intp)
    line_of_row[rows] = np.arange(len(rows))
    for index, column in enumerate(columns):
        filled = marked[column] > 0
        lines = line_of_row[as_index(grid.columns[column].rows[filled])]
        matrix[as_index(lines), index] = marked[column][filled]
    return CellTypes(grid, rows, np.array(columns, np.int32), matrix)


def numeric_columns(block: Marks) -> Mask:
    return (block == CellType.NUMBER).sum(axis=0) > (block >= CellType.WORD).sum(axis=0)


def wordy_lines(block: Marks, numeric: Mask) -> Mask:
    """The lines with words over at least half of the columns of numbers, as a header has."""
    words = (block[:, numeric] >= CellType.WORD).sum(axis=1)
    return (words > 0) & (2 * words >= numeric.sum())


def _choose_columns(sizes: dict[int, int], lines: int) -> list[int]:
    """All the columns, unless thousands of nearly empty ones stand beside a very long table."""
    room = max(_FREE_BYTES, 8 * sum(sizes.values())) // max(lines, 1)
    return sorted(sorted(sizes, key=lambda column: (-sizes[column], column))[:room])


def _text_marks(grid: Grid) -> Marks:
    is_used = np.zeros(len(grid.texts), bool)
    for cells in grid.columns.values():
        is_used[cells.numbers[cells.kinds == Kind.TEXT].astype(np.intp)] = True
    used = np.flatnonzero(is_used)
    marks = np.zeros(len(grid.texts), np.uint8)
    for start in range(0, len(used), BLOCK):
        indexes = used[start : start + BLOCK]
        groups = ShapeGroups(JoinedTexts.of(grid.list_texts(indexes)))
        counts = groups.counts
        of_shape = {shape: _word_mark(shape.casefold()) for shape in counts}
        of_shape |= dict.fromkeys(filter(is_accounting_zero, counts), CellType.NUMBER)
        for shape, parsed in parse_shapes(counts).items():
            of_shape[shape] = _MEASURE if isinstance(parsed, NumberShape) and parsed.unit else CellType.NUMBER
        marks[indexes] = groups.spread(of_shape)
    return marks


def _word_mark(text: str) -> int:
    if text in _WORD_MARKS:
        return _WORD_MARKS[text]
    if " " not in text or len(text) > _LONGEST_LABEL:
        return max(_WORD_MARKS.get(text.removesuffix(":"), CellType.WORD), CellType.WORD)
    words = text.removesuffix(":").split()
    is_sum = CellType.SUM in (_WORD_MARKS.get(words[0].rstrip(":")), _WORD_MARKS.get(words[-1]))
    return _WORD_MARKS.get(" ".join(words), CellType.SUM_PHRASE if is_sum else CellType.WORD)
