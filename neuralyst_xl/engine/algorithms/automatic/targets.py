"""Each target as a Task. A number is winsorised, standardised and, where that helps, detrended."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.algorithms.automatic import stored
from neuralyst_xl.engine.algorithms.automatic.matrix import (
    MOST_TOTAL_BINS,
    FeatureMatrix,
    fit_bins,
    fit_feature_matrix,
)
from neuralyst_xl.engine.algorithms.automatic.task import FoldData, Target, Task
from neuralyst_xl.engine.algorithms.automatic.teachers.linear import (
    MOST_FEATURES,
    fit_guess,
    fit_ridge_path,
    predict_held_out,
)
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles
from neuralyst_xl.engine.data import Examples, TrainingData
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.extras import SMALLEST_SPREAD, is_used
from neuralyst_xl.engine.encoding.standard import build_features, build_linear_features
from neuralyst_xl.engine.graph import LARGEST_INPUT, InferenceGraph
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.splits import Fold, sample, split_k_fold
from neuralyst_xl.engine.training import TargetError, check_target_range

# A trend goes on past the TRAIN rows, which is a risk. It is taken only where its held-out squared error is
# below this share of the guess's; in time order, where new rows do lie past the old, wherever it helps.
_MOST_TREND_ERROR = 0.2
# Among many numbers, some row is always far out in one, and the trees cannot undo a line that misses it.
_MANY_NUMBERS, _MOST_WIDE_TREND_ERROR = 10, 0.05
_FOLDS = 5
_ENOUGH_HELD_OUT = 2_000  # More held-out rows than this would cost time and change no choice.
_MOST_HELD_OUT = 4_000
_MOST_ROWS, _MOST_CELLS = 200_000, 30_000_000
_OUTLIER_DISTANCE = 20  # Times the range of the other values.
_FEWEST_TO_WINSORIZE = 30
_FEWEST_FOR_A_SLOPE = 5  # Rows that differ from an input's usual value, in a table of six times as many.
_LEAST_RESIDUAL = 0.02  # Of the target's spread: what is left after a perfect trend is not blown up further.


def check_targets(encodings: Sequence[ColumnEncoding]) -> None:
    for index, encoding in enumerate(encodings):
        check_target_range(encoding, index)
        if encoding.low == encoding.high:
            raise TargetError(
                f'The target "{encoding.name}" has one value in all TRAIN rows, so there is nothing to '
                "learn.",
                "Give it TRAIN rows with different values, or choose another target.",
                index,
            )


def prepare_targets(
    model: Model, training_data: TrainingData, effort: float, random: np.random.Generator
) -> list[Target]:
    in_time_order = training_data.settings.in_time_order
    outputs = stored.slice_outputs(model.targets)[-1].stop
    most = min(
        _MOST_ROWS, _MOST_CELLS // (len(stored.list_features(model)[0]) + MOST_TOTAL_BINS + 10 * outputs)
    )
    train = _limit_rows(training_data.train, most, in_time_order, random)
    validate = _limit_rows(training_data.validate, _MOST_HELD_OUT, in_time_order, random)
    symbols = [index for index, encoding in enumerate(model.targets) if encoding.is_symbol]
    classes = train.targets[:, symbols[0]].astype(int) if symbols else np.zeros(len(train), int)
    fold_data = FoldData(
        fit_bins(model.inputs, train.inputs, 0, 0),
        np.concatenate([train.inputs, validate.inputs]),
        make_folds(train, classes, len(validate), in_time_order, random),
        fit_feature_matrix(model.inputs, train.inputs),
        None if train.groups is None or validate.groups is None else np.append(train.groups, validate.groups),
    )
    effort *= float(np.clip(1.5 / len(model.targets), 0.25, 1))
    columns = zip(model.targets, np.concatenate([train.targets, validate.targets]).T, strict=True)
    return [
        _prepare_target(fold_data, encoding, column, in_time_order, effort, random)
        for encoding, column in columns
    ]


def _limit_rows(examples: Examples, most: int, in_time_order: bool, random: np.random.Generator) -> Examples:
    return examples[-most:] if in_time_order else sample(examples, most, random)


def make_folds(
    train: Examples, classes: Indexes, validate_rows: int, in_time_order: bool, random: np.random.Generator
) -> list[Fold]:
    """K-fold splits, and a last fold that trains on every TRAIN row and holds out the VALIDATE rows."""
    rows, count = np.arange(len(train)), max(_FOLDS, len(train) // _MOST_HELD_OUT)
    folds: list[Fold] = []
    for fold in split_k_fold(
        len(train), count, random, strata=classes, groups=train.groups, in_time_order=in_time_order
    ):
        folds.append(fold)
        if sum(len(each.held_out) for each in folds) >= _ENOUGH_HELD_OUT:
            break
    return [*(folds or [Fold(rows, rows)]), Fold(rows, len(train) + np.arange(validate_rows))]


def _prepare_target(
    fold_data: FoldData,
    encoding: ColumnEncoding,
    column: Floats,
    in_time_order: bool,
    effort: float,
    random: np.random.Generator,
) -> Target:
    def make_task(y: Floats) -> Task:
        shape = (len(fold_data.folds), len(column), y.shape[-1])
        return Task(
            fold_data, encoding.is_symbol, np.broadcast_to(y.astype(np.float32), shape), effort, random
        )

    if encoding.is_symbol:
        task = make_task(column[:, None] == np.arange(len(encoding.symbols)))
        return Target(encoding, column, task, task.means[-1])
    winsorized, outliers = _winsorize(column.clip(-LARGEST_INPUT, LARGEST_INPUT), fold_data.size)
    centre = float(winsorized[: fold_data.size].mean())
    spread = max(float(winsorized[: fold_data.size].std()), SMALLEST_SPREAD)
    task = make_task(((winsorized[:, None] - centre) / spread).clip(-1e6, 1e6))
    target = Target(encoding, winsorized, task, task.means[-1], centre, spread, outliers=outliers)
    if in_time_order:
        return _detrend(target, 1.0)
    is_wide = sum(not c.is_symbol and is_used(c) for c in fold_data.inputs) > _MANY_NUMBERS
    return _detrend(target, _MOST_WIDE_TREND_ERROR if is_wide else _MOST_TREND_ERROR)


def _winsorize(column: Floats, train_rows: int) -> tuple[Floats, int]:
    """Winsorise gross outliers, and count them: 999999 among ages would outweigh all other rows."""
    if train_rows < _FEWEST_TO_WINSORIZE:
        return column, 0
    outer = max(1, train_rows // 200)
    low, high = np.sort(column[:train_rows])[[outer, -1 - outer]]
    is_outlier = (np.abs(column - column.clip(low, high)) > _OUTLIER_DISTANCE * (high - low)) & (low < high)
    return np.where(is_outlier, column.clip(low, high), column), int(is_outlier[:train_rows].sum())


def compute_trend(target: Target, rows: Floats) -> Floats:
    """What the direct path adds to a number's output neuron, for encoded rows."""
    if target.slopes is None:
        return np.zeros(len(rows))
    inputs = target.task.fold_data.inputs
    graph = InferenceGraph(inputs, tuple(build_linear_features(inputs)), (), ())
    return graph.compute_features(rows) @ target.slopes


def _is_nearly_constant(column: Singles) -> bool:
    """A slope that rests on a few rows' noise must not go on past them."""
    is_large = len(column) >= 6 * _FEWEST_FOR_A_SLOPE
    return is_large and int(np.count_nonzero(column != np.median(column[:1001]))) < _FEWEST_FOR_A_SLOPE


def _detrend(target: Target, most_error: float) -> Target:
    """Subtract each fold's ridge regression, if its held-out error is under `most_error` of the guess's."""
    task, fold_data = target.task, target.task.fold_data
    linear_features = build_linear_features(fold_data.inputs)
    one_hot = [
        feature
        for feature in build_features(fold_data.inputs, False)
        if fold_data.inputs[feature.source].is_symbol
    ]
    if not linear_features or len(linear_features) + len(one_hot) > MOST_FEATURES:
        return target
    feature_matrix = FeatureMatrix(fold_data.inputs, linear_features + one_hot, fold_data.train_rows)
    coded = feature_matrix(fold_data.rows)
    for column in coded.T[: len(linear_features)]:
        if _is_nearly_constant(column[: fold_data.size]):
            column[:] = 0
    tried = [
        (task.losses(predict_held_out(task, each, coded)).mean(), each)
        for each in fit_ridge_path(task, coded)
    ]
    error, best = min(tried, key=lambda pair: pair[0])
    if not error < most_error * task.losses(fit_guess(task).held_out).mean():
        return target
    slopes = best[:, : len(linear_features)] * np.any(coded[:, : len(linear_features), None], axis=0)
    residuals = (
        task.y - (coded[:, : len(linear_features)] + feature_matrix.means[: len(linear_features)]) @ slopes
    )
    unit = max(float(residuals[-1, : fold_data.size].std()), _LEAST_RESIDUAL)
    task = replace(task, y=(residuals / unit).clip(-1e6, 1e6).astype(np.float32))
    return replace(
        target,
        task=task,
        prior=target.prior / unit,
        spread=target.spread * unit,
        slopes=slopes[-1, :, 0] / unit,
    )
