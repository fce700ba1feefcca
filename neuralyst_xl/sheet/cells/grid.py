"""A sheet's cells, held by column: a million rows stay small, and a stray far cell costs nothing."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import ByteEnum
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.conventions import NO_HINTS, ColumnHints, Origin

Rows = NDArray[np.integer]


def unite_rows(one: Rows, other: Rows) -> Rows:
    """As `np.union1d`, which is far slower for rows that are already in order."""
    rows = np.sort(np.concatenate([one, other]), kind="stable")
    return rows[np.append(True, rows[1:] != rows[:-1])[: len(rows)]]


@dataclass(frozen=True)
class ErrorValue:
    """A cell that shows `#N/A` or the like."""

    text: str


@dataclass(frozen=True)
class Uncalculated:
    """A formula with no stored value."""


Value = float | str | bool | ErrorValue | Uncalculated | None


class Kind(ByteEnum):
    EMPTY = 0
    NUMBER = 1  # Dates too, as the serial numbers that the workbook stores.
    TEXT = 2
    BOOLEAN = 3
    ERROR = 4
    UNCALCULATED = 5


_NUMBER, _TEXT = Kind.NUMBER.value, Kind.TEXT.value  # An enum's members are slow to look up in a loop.


@dataclass(frozen=True)
class Cells:
    """Cells of one column, top down. For TEXT and ERROR, `numbers` holds an index into the grid's texts."""

    rows: Rows
    kinds: NDArray[np.uint8]
    numbers: NDArray[np.float64]

    def __getitem__(self, which: NDArray[np.bool_] | Rows | slice) -> Cells:
        return Cells(self.rows[which], self.kinds[which], self.numbers[which])

    def __len__(self) -> int:
        return len(self.rows)

    def between(self, top: int, bottom: int) -> Cells:
        # A needle of another type would make NumPy convert all the rows, for every search.
        start, stop = self.rows.searchsorted(np.array([top, bottom + 1], self.rows.dtype))
        return self[start:stop]

    def at(self, rows: Rows) -> Cells:
        """One cell for each of `rows`, EMPTY where nothing is stored."""
        if not len(self):
            return Cells(rows, np.zeros(len(rows), np.uint8), np.zeros(len(rows)))
        if len(rows) > 1 and rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all():
            return self._fill_gaps(rows)
        if self.rows[-1] - self.rows[0] == len(self) - 1:  # With no gaps, there is no need to search.
            nearest = np.subtract(rows, self.rows[0], dtype=np.intp).clip(0, len(self) - 1)
        else:
            nearest = np.minimum(np.searchsorted(self.rows, rows), len(self) - 1)
        stored = self.rows[nearest] == rows
        kinds = np.where(stored, self.kinds[nearest], np.uint8(Kind.EMPTY))
        return Cells(rows, kinds, np.where(stored, self.numbers[nearest], 0.0))

    def _fill_gaps(self, run: Rows) -> Cells:
        stored = self.between(int(run[0]), int(run[-1]))
        if len(stored) == len(run):
            return replace(stored, rows=run)
        cells = Cells(run, np.zeros(len(run), np.uint8), np.zeros(len(run)))
        places = np.subtract(stored.rows, run[0], dtype=np.intp)
        cells.kinds[places], cells.numbers[places] = stored.kinds, stored.numbers
        return cells


NO_CELLS = Cells(np.zeros(0, np.int32), np.zeros(0, np.uint8), np.zeros(0))


@dataclass(frozen=True)
class ExcelTable:
    """A range made with Insert > Table. `area` takes in its header and totals rows."""

    name: str
    area: Area
    has_header: bool = True
    has_totals: bool = False


@dataclass(frozen=True)
class Grid:
    """The filled cells of a sheet, hidden and filtered rows too. A cell that holds "" is not filled."""

    columns: Mapping[int, Cells] = field(default_factory=dict)
    texts: Sequence[str] = ()
    tables: tuple[ExcelTable, ...] = ()
    filter: Area | None = None
    protected: bool = False
    hints: ColumnHints = NO_HINTS  # For reading its text as numbers and dates.
    origin: Origin | None = None

    def column(self, column: int) -> Cells:
        return self.columns.get(column, NO_CELLS)

    def values(self, cells: Cells) -> list[Value]:
        values: list[Any] = cells.numbers.tolist()
        for place, kind in enumerate(cells.kinds.tolist()):
            if kind == _TEXT:
                values[place] = self.texts[int(values[place])]
            elif kind != _NUMBER:
                values[place] = self._value(kind, values[place])
        return values

    def list_texts(self, indexes: NDArray[np.number]) -> list[str]:
        return list(map(self.texts.__getitem__, indexes.astype(np.intp).tolist()))

    def block(self, area: Area) -> list[list[Value]]:
        rows = np.arange(area.top, area.bottom + 1)
        columns = [self.values(self.column(column).at(rows)) for column in range(area.left, area.right + 1)]
        return [list(row) for row in zip(*columns, strict=True)]

    def value(self, row: int, column: int) -> Value:
        return self.block(Area.cell(row, column))[0][0]

    def first_filled(self, area: Area) -> tuple[int, int] | None:
        """The row and column of the topmost filled cell in `area`."""
        inside = (
            (cells.between(area.top, area.bottom), column)
            for column, cells in self.columns.items()
            if area.left <= column <= area.right
        )
        return min(((int(cells.rows[0]), column) for cells, column in inside if len(cells)), default=None)

    def with_columns(self, written: Iterable[tuple[int, Rows, Sequence[Value]]]) -> Grid:
        """A copy with each (column, ascending rows, values) written over it. None empties a cell."""
        columns = dict(self.columns)
        added: dict[str, int] = defaultdict(itertools.count(len(self.texts)).__next__)
        for column, rows, values in written:
            new = _pack(rows, values, added)
            old = columns.pop(column, NO_CELLS)
            old, new = old[~np.isin(old.rows, rows)], new[new.kinds != Kind.EMPTY]
            merged = Cells(
                np.concatenate([old.rows, new.rows]),
                np.concatenate([old.kinds, new.kinds]),
                np.concatenate([old.numbers, new.numbers]),
            )
            if len(merged):
                columns[column] = merged[np.argsort(merged.rows, kind="stable")]
        return replace(self, columns=columns, texts=[*self.texts, *added] if added else self.texts)

    def without(self, area: Area) -> Grid:
        columns = dict(self.columns)
        for column, cells in self.columns.items():
            if area.left <= column <= area.right:
                columns[column] = cells[(cells.rows < area.top) | (cells.rows > area.bottom)]
        return replace(self, columns={column: cells for column, cells in columns.items() if len(cells)})

    def with_rows_inserted(self, above: int, count: int) -> Grid:
        moved = {
            column: replace(cells, rows=np.where(cells.rows >= above, cells.rows + count, cells.rows))
            for column, cells in self.columns.items()
        }
        return replace(self, columns=moved)

    def _value(self, kind: int, number: float) -> Value:
        match kind:
            case Kind.BOOLEAN:
                return bool(number)
            case Kind.ERROR:
                return ErrorValue(self.texts[int(number)])
            case Kind.UNCALCULATED:
                return Uncalculated()
        return None


_KINDS: dict[type, Kind] = {
    type(None): Kind.EMPTY,
    str: Kind.TEXT,
    bool: Kind.BOOLEAN,
    ErrorValue: Kind.ERROR,
    Uncalculated: Kind.UNCALCULATED,
}


def _pack(rows: Rows, values: Sequence[Value], texts: Mapping[str, int]) -> Cells:
    """`texts` gives a new text the next index."""
    of_type = {
        each: next((kind for base, kind in _KINDS.items() if issubclass(each, base)), Kind.NUMBER)
        for each in set(map(type, values))
    }
    if set(of_type.values()) == {Kind.NUMBER}:
        kinds = np.full(len(values), Kind.NUMBER, np.uint8)
        return Cells(np.asarray(rows, np.int32), kinds, np.fromiter(values, np.float64, len(values)))
    kinds = np.frombuffer(bytearray(map(of_type.__getitem__, map(type, values))), np.uint8)
    items, numbers = np.fromiter(values, object, len(values)), np.zeros(len(values))
    is_text, is_error = kinds == Kind.TEXT, kinds == Kind.ERROR
    kinds[is_text] = np.where(items[is_text] == "", Kind.EMPTY, Kind.TEXT)
    items[is_error] = [error.text for error in items[is_error]]
    has_text, has_number = is_error | (kinds == Kind.TEXT), (kinds == Kind.NUMBER) | (kinds == Kind.BOOLEAN)
    numbers[has_text] = list(map(texts.__getitem__, items[has_text].tolist()))
    numbers[has_number] = items[has_number]
    return Cells(np.asarray(rows, np.int32), kinds, numbers)
