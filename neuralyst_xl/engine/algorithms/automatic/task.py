"""One target to learn, and what a teacher makes of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.algorithms.automatic.calibration import fit_calibration
from neuralyst_xl.engine.algorithms.automatic.matrix import FeatureMatrix
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.maths import softmax
from neuralyst_xl.engine.splits import Fold, sample

# A row for each example: one standardised number, or a probability for each symbol.
Outputs = NDArray[Any]

LEAST_PROBABILITY = 1e-6
_CELLS_TO_CALIBRATE = 30_000


@dataclass(frozen=True, eq=False)
class CodedRows:
    """Encoded rows and their features, which are computed once for all the teachers."""

    rows: Floats
    coded: Singles


@dataclass(frozen=True, eq=False)
class FoldData:
    """What all targets share. `rows` are the TRAIN rows' inputs, then the VALIDATE rows'."""

    inputs: tuple[ColumnEncoding, ...]
    rows: Floats
    folds: Sequence[Fold]
    feature_matrix: FeatureMatrix  # With no bins.
    groups: Indexes | None = None  # Of `rows`.

    @cached_property
    def coded(self) -> Singles:
        return self.feature_matrix(self.rows)

    def code(self, rows: Floats) -> CodedRows:
        return CodedRows(rows, self.feature_matrix(rows))

    @property
    def size(self) -> int:
        """How many TRAIN rows are used."""
        return len(self.folds[-1].train)

    @property
    def train_rows(self) -> Floats:
        return self.rows[: self.size]


@dataclass(frozen=True, eq=False)
class Task:
    fold_data: FoldData
    is_symbol: bool
    y: Singles  # Outputs for each fold: they differ where each fold has had its own trend taken out.
    effort: float  # 1 is the full training.
    random: np.random.Generator

    @property
    def width(self) -> int:
        return self.y.shape[2]

    @cached_property
    def held_out_y(self) -> Outputs:
        """The targets of the held-out rows, fold after fold."""
        return self.select_held_out(self.y)

    @cached_property
    def means(self) -> Outputs:
        """Each fold's mean target. Additive smoothing keeps every symbol's share above 0."""
        train = [y[fold.train] for y, fold in zip(self.y, self.fold_data.folds, strict=True)]
        pseudocount = 0.5 if self.is_symbol else 0.0
        return np.array(
            [
                (rows.sum(axis=0, dtype=float) + pseudocount / self.width) / (len(rows) + pseudocount)
                for rows in train
            ]
        )

    def select_held_out(self, outputs: Outputs) -> Outputs:
        """From each fold's outputs for every row, those for the rows that it holds out."""
        return np.concatenate(
            [rows[fold.held_out] for rows, fold in zip(outputs, self.fold_data.folds, strict=True)]
        )

    def fork(self) -> Task:
        """With random numbers of its own, for another thread."""
        return replace(self, random=self.random.spawn(1)[0])

    def scale_by_effort(self, rounds: float, least: int = 1) -> int:
        return max(least, round(rounds * self.effort))

    def activate(self, sums: Outputs) -> Outputs:
        return softmax(sums) if self.is_symbol else sums

    def losses(self, held_out: Outputs) -> Floats:
        """For each held-out row: the squared error, or the log loss."""
        if self.is_symbol:
            return -np.log((held_out * self.held_out_y).sum(axis=1, dtype=float) + LEAST_PROBABILITY)
        return np.square(held_out[:, 0] - self.held_out_y[:, 0], dtype=float)


@dataclass(frozen=True, eq=False)
class Target:
    """A number is `centre`, plus `spread` times the sum of the task's output and the trend."""

    encoding: ColumnEncoding
    column: Floats  # The TRAIN rows' values and then the VALIDATE rows', winsorised.
    task: Task
    prior: Floats  # The answer where nothing is known.
    centre: float = 0.0
    spread: float = 1.0
    slopes: Floats | None = None  # The trend: one for each linear feature.
    outliers: int = 0  # How many TRAIN values were winsorised.

    @property
    def is_never_negative(self) -> bool:
        """A number, and no date, that no TRAIN row has below 0."""
        notation = self.encoding.notation
        is_amount = not self.encoding.is_symbol and not (notation and notation.holds_dates)
        return is_amount and bool(self.column[: self.task.fold_data.size].min() >= 0)


@dataclass(frozen=True, eq=False)
class Teacher:
    held_out: Outputs  # For the held-out rows, fold after fold.
    predict: Callable[[CodedRows], Outputs]  # From all the TRAIN rows.


def scale_temperature(task: Task, scores: Teacher) -> Teacher:
    """Turn a symbol's scores into probabilities, by the temperature and biases of least held-out log loss."""
    if not task.is_symbol:
        return scores
    held_out, wanted = sample_for_calibration(task, scores.held_out)

    def loss(inverse_temperature: float) -> float:
        return -float(np.sum(wanted * np.log(softmax(held_out * inverse_temperature) + LEAST_PROBABILITY)))

    start = min(np.geomspace(0.3, 40, 12).tolist(), key=loss)
    calibration = fit_calibration(held_out, wanted, start, 1 / start**2)
    return Teacher(calibration.apply(scores.held_out), lambda rows: calibration.apply(scores.predict(rows)))


def sample_for_calibration(task: Task, scores: Outputs) -> tuple[Floats, Floats]:
    """Held-out scores and their labels, smoothed so that a perfect score does not claim certainty."""
    count, most = len(task.held_out_y), 200 + _CELLS_TO_CALIBRATE // task.width
    smoothed = (sample(task.held_out_y, most).astype(float) * count + 1 / task.width) / (count + 1)
    return sample(scores, most).astype(float), smoothed
