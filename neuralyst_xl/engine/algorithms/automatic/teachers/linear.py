"""The plainest teachers: the guess, the nearest neighbour and ridge regression."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.matrix import compute_squared_distances
from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress
from neuralyst_xl.engine.algorithms.automatic.task import Outputs, Task, Teacher, scale_temperature
from neuralyst_xl.engine.arrays import Floats, Singles
from neuralyst_xl.engine.splits import sample

PENALTIES = (1e-6, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
MOST_FEATURES = 600
_MOST_CELLS = 4_000_000


def fit_guess(task: Task) -> Teacher:
    held_out = np.repeat(task.means, [len(fold.held_out) for fold in task.fold_data.folds], axis=0)
    return Teacher(held_out, lambda new: np.tile(task.means[-1], (len(new.rows), 1)))


def predict_nearest_neighbour(task: Task, coded: Singles) -> Outputs:
    """The mean target of the TRAIN rows that tie for nearest."""
    fold_data, outputs = task.fold_data, []
    for part in np.array_split(coded, len(coded) * fold_data.size // 1_000_000 + 1):
        distances = compute_squared_distances(part, fold_data.coded[: fold_data.size])
        nearest = distances <= distances.min(axis=1, keepdims=True) + 1e-4
        outputs.append(nearest @ task.y[-1, : fold_data.size] / nearest.sum(axis=1, keepdims=True))
    return np.concatenate(outputs)


def fit_ridge(task: Task, progress: StageProgress) -> Teacher | None:
    """Ridge regression, with the penalty chosen by cross-validation. Symbols are one-hot targets."""
    fold_data = task.fold_data
    if fold_data.feature_matrix.width > MOST_FEATURES:
        return None
    tried = (_as_teacher(task, by_fold) for by_fold in fit_ridge_path(task, fold_data.coded))
    return min(
        (next(tried) for _ in progress.count(len(PENALTIES))), key=lambda t: task.losses(t.held_out).mean()
    )


def fit_ridge_path(task: Task, coded: Singles) -> Iterator[Floats]:
    """The ridge path: for each penalty, weights by (fold, feature, output), with the intercept last."""
    fitted = []
    for fold, y, mean in zip(task.fold_data.folds, task.y, task.means, strict=True):
        rows = sample(fold.train, _MOST_CELLS // coded.shape[1])
        centre = coded[rows].mean(axis=0, dtype=float)
        centred = coded[rows] - centre
        eigenvalues, eigenvectors = np.linalg.eigh(centred.T @ centred)
        projections = eigenvectors.T @ (centred.T @ (y[rows] - mean))
        y_mean = y[rows].mean(axis=0, dtype=float)
        fitted.append((centre, eigenvalues.clip(0)[:, None], eigenvectors, projections, y_mean))
    for penalty in PENALTIES:
        by_fold = []
        for centre, eigenvalues, eigenvectors, projections, mean in fitted:
            slopes = eigenvectors @ (projections / (eigenvalues + penalty))
            by_fold.append(np.vstack([slopes, mean - centre @ slopes]))
        yield np.array(by_fold)


def _predict_linear(coefficients: Floats, coded: Singles) -> Floats:
    return coded @ coefficients[:-1] + coefficients[-1]


def predict_held_out(task: Task, by_fold: Floats, coded: Singles) -> Floats:
    each = zip(by_fold, task.fold_data.folds, strict=True)
    return np.concatenate([_predict_linear(weights, coded[fold.held_out]) for weights, fold in each])


def _as_teacher(task: Task, by_fold: Floats) -> Teacher:
    held_out = predict_held_out(task, by_fold, task.fold_data.coded)
    return scale_temperature(task, Teacher(held_out, lambda new: _predict_linear(by_fold[-1], new.coded)))
