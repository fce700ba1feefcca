"""How good the best model so far is, for the watcher and the history."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.decisions import compute_preferences
from neuralyst_xl.engine.algorithms.automatic.stored import slice_outputs
from neuralyst_xl.engine.algorithms.automatic.task import Outputs, Target
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import Examples, TrainingData
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.engine.splits import sample

WATCHED_ROWS = 500


class ProgressScore(NamedTuple):
    """RMS errors on the 0 to 1 scale, and how many TRAIN rows have every target right."""

    train_error: float
    validate_error: float | None
    right: int | None = None
    wrong: int | None = None


class ProgressScorer:
    """Scores a model's outputs for `rows`. With more TRAIN rows than `most`, its counts are estimates."""

    def __init__(self, targets: Sequence[Target], settings: Settings, most: int) -> None:
        fold_data = targets[0].task.fold_data
        train, validate = sample(fold_data.folds[-1].train, most), sample(fold_data.folds[-1].held_out, most)
        indexes = np.concatenate([train, validate])
        self.rows: Floats = fold_data.rows[indexes]
        self._sampled, self._size = len(train), fold_data.size
        self._y = np.hstack([target.task.y[-1, indexes] for target in targets])
        self._output_weights = np.concatenate([_weigh_outputs(target) for target in targets])
        self._encodings, self._settings = [target.encoding for target in targets], settings

    def score(self, outputs: Outputs) -> ProgressScore:
        squares = np.square(outputs - self._y, dtype=float) * self._output_weights
        is_right = np.ones(len(squares), bool)
        preferred = compute_preferences(self._encodings, self._settings)
        for encoding, index, factors in zip(
            self._encodings, slice_outputs(self._encodings), preferred, strict=True
        ):
            if encoding.is_symbol:
                predictions = (outputs[:, index] * (factors or 1.0)).argmax(axis=1)
                is_right &= predictions == self._y[:, index].argmax(axis=1)
            else:
                is_right &= squares[:, index.start] <= self._settings.training_tolerance**2
        right = round(self._size * float(is_right[: self._sampled].mean()))
        parts = np.split(squares.sum(axis=1) / len(self._encodings), [self._sampled])
        train, *validate = (float(np.sqrt(part.mean())) for part in parts if len(part))
        return ProgressScore(train, validate[0] if validate else None, right, self._size - right)


def score_guess(targets: Sequence[ColumnEncoding], training_data: TrainingData) -> ProgressScore:
    """The errors before anything is learned."""

    def mean_square(encoding: ColumnEncoding, column: Floats) -> float:
        if not encoding.is_symbol:
            return float(np.mean(np.square((column - encoding.mean) / (encoding.high - encoding.low))))
        shares = np.array(encoding.shares)
        # The Brier score in closed form: a million rows by many symbols would not fit in memory.
        return float(1 - 2 * shares[column.astype(int)].mean() + shares @ shares) / len(shares)

    def rms(examples: Examples) -> float:
        return float(np.sqrt(np.mean([*map(mean_square, targets, examples.targets.T)])))

    return ProgressScore(
        rms(training_data.train), rms(training_data.validate) if len(training_data.validate) else None
    )


def _weigh_outputs(target: Target) -> Floats:
    """What each output's squared error counts for."""
    encoding = target.encoding
    if encoding.is_symbol:
        return np.full(len(encoding.symbols), 1 / len(encoding.symbols))
    return np.array([min(target.spread / (encoding.high - encoding.low), 1e100) ** 2])
