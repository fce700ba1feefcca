"""The data that a model is fitted to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.encoding.notation import Notation
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.errors import NeuralystError

Modes = NDArray[np.uint8]


class ColumnKind(StrEnum):
    NUMBER = "Number"  # Its values are float64, with NaN for a gap.
    SYMBOL = "Symbol"  # Its values are str, with "" for a gap.
    DATE = "Date"  # Its values are serial numbers, as for NUMBER. Its notation has the date system.
    TEXT = "Text"  # Its values are str, as for SYMBOL. It is read by its words, and only as an input.

    @property
    def holds_strings(self) -> bool:
        return self in (ColumnKind.SYMBOL, ColumnKind.TEXT)

    def find_gaps(self, values: NDArray[Any]) -> Mask:
        return values == "" if self.holds_strings else np.isnan(values)


class Mode(IntEnum):
    NONE = 0
    TRAIN = 1
    VALIDATE = 2
    TEST = 3
    PREDICT = 4
    SYMBOL = 5
    MIN = 6
    MAX = 7


LEARNED_MODES = (Mode.TRAIN, Mode.VALIDATE)  # They shape the weights.
SCORED_MODES = (*LEARNED_MODES, Mode.TEST)


class DataError(NeuralystError):
    """A mistake in a Frame, by the name of its column and the number of its row.

    No `column` blames the modes, and no `row` the whole column. `mode` blames the column's MIN or MAX.
    """

    def __init__(
        self,
        cause: str,
        cure: str,
        column: str | None = None,
        row: int | None = None,
        mode: Mode | None = None,
    ) -> None:
        super().__init__(cause, cure)
        self.args = (cause, cure, column, row, mode)
        self.column, self.row, self.mode = column, row, mode


@dataclass(frozen=True)
class FrameColumn:
    name: str
    kind: ColumnKind
    values: NDArray[Any]
    notation: Notation | None = None  # How its numbers were written, which marks them if they are dates.
    # What the user chose, in place of what the TRAIN rows give: the symbols in order, MIN and MAX.
    symbols: tuple[str, ...] = ()
    low: float | str | None = None
    high: float | str | None = None

    @staticmethod
    def of(name: str, values: NDArray[Any]) -> FrameColumn:
        """An array of numbers as numbers, and one of texts as symbols."""
        if values.dtype.kind in "OU":
            return FrameColumn(name, ColumnKind.SYMBOL, values.astype(object, copy=False))
        return FrameColumn(name, ColumnKind.NUMBER, values.astype(np.float64, copy=False))

    def __getitem__(self, which: Indexes | Mask) -> FrameColumn:
        return replace(self, values=self.values[which])

    @property
    def is_date(self) -> bool:
        return self.kind is ColumnKind.DATE or bool(self.notation and self.notation.holds_dates)

    @property
    def from_1904(self) -> bool:
        return bool(self.notation and self.notation.from_1904)

    @property
    def gaps(self) -> Mask:
        return self.kind.find_gaps(self.values)


@dataclass(frozen=True)
class Frame:
    """A table's named columns, top down, and what each row is for."""

    inputs: tuple[FrameColumn, ...]
    targets: tuple[FrameColumn, ...]
    modes: Modes
    rows: Indexes  # The number by which an error names each row.
    groups: Indexes | None = None  # Rows of one group must stay on one side of any split.
    others: tuple[FrameColumn, ...] = ()  # Carried along but not learned from, such as a series' dates.
    times: Floats | None = None  # If given, any split holds out the latest rows.

    @staticmethod
    def of(
        inputs: Sequence[FrameColumn], targets: Sequence[FrameColumn] = (), modes: ArrayLike = Mode.TRAIN
    ) -> Frame:
        """With the rows numbered from 0, and one mode for them all or one for each."""
        count = len((inputs or targets)[0].values)
        return Frame(tuple(inputs), tuple(targets), np.full(count, modes, np.uint8), np.arange(count))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Indexes | Mask) -> Frame:
        inputs, targets, others = (
            tuple(column[which] for column in part) for part in (self.inputs, self.targets, self.others)
        )
        groups = None if self.groups is None else self.groups[which]
        times = None if self.times is None else self.times[which]
        return Frame(inputs, targets, self.modes[which], self.rows[which], groups, others, times)

    @property
    def columns(self) -> tuple[FrameColumn, ...]:
        return (*self.inputs, *self.targets, *self.others)

    @cached_property
    def is_known(self) -> Mask:
        """The TRAIN, VALIDATE and TEST rows that have every target."""
        return np.logical_and.reduce([np.isin(self.modes, SCORED_MODES), *(~t.gaps for t in self.targets)])

    @cached_property
    def is_train(self) -> Mask:
        """The TRAIN rows that have every target: those that encodings are fitted to."""
        return np.logical_and(self.is_known, self.modes == Mode.TRAIN)


@dataclass(frozen=True)
class Examples:
    """Encoded rows, in sheet or time order. Only inputs may have gaps (NaN). In training, none is UNSEEN."""

    inputs: Floats
    targets: Floats
    groups: Indexes | None = None  # Rows of one group must stay on one side of any split.
    rows: Indexes | None = None  # Where each is in its table.

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, which: Indexes | Mask | slice) -> Examples:
        groups, rows = (None if part is None else part[which] for part in (self.groups, self.rows))
        return Examples(self.inputs[which], self.targets[which], groups, rows)


@dataclass(frozen=True)
class TrainingData:
    """One Train command. TEST rows are never part of it."""

    train: Examples
    validate: Examples  # May have no rows.
    settings: Settings
    exact_epochs: int | None = None  # Run this many: only a watcher stops it sooner.
