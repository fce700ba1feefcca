"""What every algorithm takes, reports and returns."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from neuralyst_xl.engine.data import TrainingData
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.engine.model import Model, WeightTable
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.errors import NeuralystError


@dataclass(frozen=True)
class Progress:
    """Where training stands. Errors are RMS on the 0 to 1 scale."""

    epoch: int  # Counted from this command's start.
    epoch_limit: int
    train_error: float
    validate_error: float | None = None
    right: int | None = None
    wrong: int | None = None
    unit: str = "epoch"  # What `epoch` counts.
    has_only_symbols: bool = False  # As targets. Else `right` and `wrong` depend on the tolerance.


# Hears of progress several times a second, and answers True to stop. What was learned is kept.
Watcher = Callable[[Progress], bool]


def never_stop(progress: Progress) -> bool:
    return False


class TimeLimitedWatcher:
    """A watcher with a time limit. Its clock starts at the first report, so compiling takes none of it."""

    def __init__(self, watcher: Watcher, limit: float | None) -> None:
        self._watcher, self._limit = watcher, limit
        self._started: float | None = None

    def __call__(self, progress: Progress) -> bool:
        self._started = self._started or time.perf_counter()
        return self._watcher(progress) or self.is_up

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started if self._started else 0.0

    @property
    def is_up(self) -> bool:
        return self._limit is not None and self.seconds >= self._limit

    def explained(self, result: TrainingResult) -> TrainingResult:
        """An algorithm knows only that it was told to stop."""
        timed_out = result.reason == STOPPED and self.is_up
        return replace(result, reason=TIMED_OUT) if timed_out else result


@dataclass(frozen=True)
class TrainingResult:
    model: Model  # Its `epochs` includes this command's.
    epochs: int  # Run by this command.
    history: Sequence[Progress]  # Independent of timing; at most a few thousand entries.
    reason: str  # Why it stopped, to follow "Stopped because ": "the epoch limit was reached".
    statistics: Sequence[tuple[str, float]] = ()  # The algorithm's own, by label.


_SMALLEST_RANGE = 1e-90
STOPPED, TIMED_OUT = "it was asked to", "the time limit was reached"


class TargetError(NeuralystError):
    """A target that an algorithm cannot learn. `row` counts the TRAIN examples; None blames the column."""

    def __init__(self, cause: str, cure: str, target: int, row: int | None = None) -> None:
        super().__init__(cause, cure)
        self.args = (cause, cure, target, row)
        self.target = target
        self.row = row


def check_target_range(encoding: ColumnEncoding, index: int) -> None:
    """Errors are squared, and the square of a number below 1e-160 is 0."""
    if 0 < encoding.high - encoding.low < _SMALLEST_RANGE:
        raise TargetError(
            f'The values of the target "{encoding.name}" differ by less than {_SMALLEST_RANGE}, '
            "which is too little to compute with.",
            "Express it in a smaller unit, or use its logarithm.",
            index,
        )


class Algorithm(Protocol):
    """Each algorithm is a module with these members. Only `train` may import numba."""

    RESUMES: bool  # Whether Train goes on from the stored weights.

    def design(
        self, inputs: Sequence[ColumnEncoding], targets: Sequence[ColumnEncoding], settings: Settings
    ) -> Model:
        """An untrained model, with seeded first weights if it resumes and else with none."""

    def weight_count(self, model: Model) -> int:
        """How many weights the model's shape calls for, whatever it holds."""

    def train(self, model: Model, training_data: TrainingData, watcher: Watcher) -> TrainingResult: ...

    def build_graph(self, model: Model) -> InferenceGraph: ...

    def weight_tables(self, model: Model) -> list[WeightTable]: ...
