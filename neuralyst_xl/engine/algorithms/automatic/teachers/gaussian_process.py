"""Gaussian process regression with ARD: a length scale for each feature. Best on smooth functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.matrix import compute_squared_distances
from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress
from neuralyst_xl.engine.algorithms.automatic.task import Outputs, Task, Teacher, scale_temperature
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.splits import sample

# From squared distances, the covariance of two rows; and from both, its derivative in the squared distance.
KernelShape = tuple[Callable[[Floats], Floats], Callable[[Floats, Floats], Floats]]

RBF: KernelShape = (lambda d: np.exp(-0.5 * np.minimum(d, 100)), lambda d, k: -0.5 * k)
MATERN_1_2: KernelShape = (lambda d: np.exp(-np.sqrt(d)), lambda d, k: -0.5 * k / np.sqrt(d + 1e-6))
MATERN_3_2: KernelShape = (
    lambda d: (1 + (r := np.sqrt(3 * d))) * np.exp(-r),
    lambda d, k: -1.5 * k / (1 + np.sqrt(3 * d)),
)

_MOST_ROWS = 5_000  # Past this, the few rows that a process can hold are no match for the other teachers.
_MOST_ROWS_FOR_MATERN = 500
_MOST_CELLS = 400_000
_MOST_SUPPORT_ROWS = 1_600
_TUNING_ROWS = 224
_ROWS_TO_SHARE_TUNING = 40  # For each feature. With fewer, tuning on held-out rows would flatter them.
_LEAST_NOISE = 1e-6
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Kernel:
    """A sum of ARD kernels, and white noise.

    A row of `log_parameters` has each feature's inverse length scale, a common factor on them, the
    amplitude and the noise.
    """

    shapes: Sequence[KernelShape]
    log_parameters: Floats

    @property
    def noise(self) -> float:
        return float(np.exp(self.log_parameters[0, -1])) + _LEAST_NOISE

    def list_terms(self) -> Iterator[tuple[KernelShape, Floats, float]]:
        for shape, log_parameters in zip(self.shapes, self.log_parameters, strict=True):
            yield shape, np.exp(log_parameters[:-3] + log_parameters[-3]), float(np.exp(log_parameters[-2]))

    def predict(self, rows: Floats, support: Floats, weights: Floats) -> Floats:
        """The posterior mean: the covariance of `rows` with `support`, times `weights`."""
        # 32 bits are far faster, but with little noise the weights are huge and must cancel exactly.
        precision = np.float32 if self.noise > 0.01 else np.float64
        sums, step = np.zeros((len(rows), weights.shape[1])), _CELLS_AT_ONCE // len(support)
        for shape, inverse_length_scale, amplitude in self.list_terms():
            left: Outputs = (rows * inverse_length_scale).astype(precision)
            right = (support * inverse_length_scale).astype(left.dtype)
            scaled_weights = (amplitude * weights).astype(left.dtype)
            for start in range(0, len(rows), step):
                part = slice(start, start + step)
                sums[part] += shape[0](compute_squared_distances(left[part], right)) @ scaled_weights
        return sums

    def solve(self, rows: Floats, y: Floats) -> Outputs:
        covariance = self.noise * np.eye(len(rows))
        for shape, inverse_length_scale, amplitude in self.list_terms():
            scaled = rows * inverse_length_scale
            covariance += amplitude * shape[0](compute_squared_distances(scaled, scaled))
        return np.linalg.solve(covariance, y)

    def differentiate(self, rows: Floats, y: Floats) -> Floats:
        """The gradient of the log marginal likelihood of `y`, in `log_parameters`."""
        scaled_rows = [rows * inverse_length_scale for _, inverse_length_scale, _ in self.list_terms()]
        distances = [compute_squared_distances(each, each) for each in scaled_rows]
        covariances = [h * shape[0](d) for (shape, _, h), d in zip(self.list_terms(), distances, strict=True)]
        inverse = np.linalg.inv(sum(covariances) + self.noise * np.eye(len(rows)))
        weights = inverse @ y
        sensitivity = (weights @ weights.T / y.shape[1] - inverse) / 2
        gradient = np.zeros_like(self.log_parameters)
        for part_gradient, shape, x, d, k in zip(
            gradient, self.shapes, scaled_rows, distances, covariances, strict=True
        ):
            pairs = sensitivity * shape[1](d, k)
            part_gradient[:-3] = 4 * (pairs.sum(axis=1) @ x**2 - (x * (pairs @ x)).sum(axis=0))
            part_gradient[-3:-1] = part_gradient[:-3].sum(), np.vdot(sensitivity, k)
        gradient[0, -1] = (self.noise - _LEAST_NOISE) * np.trace(sensitivity)
        return gradient


def fit_ard_process(task: Task, progress: StageProgress) -> Teacher | None:
    """RBF plus Matérn 1/2, with a weak prior on the length scales, so that a few inputs may dominate."""
    steps = task.scale_by_effort(20 if task.is_symbol else 30)
    return _fit_process(task, progress, (RBF, MATERN_1_2), prior_scale=1.0, steps=steps)


def fit_matern_process(task: Task, progress: StageProgress) -> Teacher | None:
    """Matérn 3/2, with a strong prior that the length scales are equal. Only a small table gains by it."""
    if task.fold_data.size > _MOST_ROWS_FOR_MATERN:
        return None
    return _fit_process(task, progress, (MATERN_3_2,), prior_scale=0.3, steps=task.scale_by_effort(12))


def _fit_process(
    task: Task, progress: StageProgress, shapes: Sequence[KernelShape], prior_scale: float, steps: int
) -> Teacher | None:
    fold_data = task.fold_data
    if fold_data.size > _MOST_ROWS or fold_data.size * fold_data.feature_matrix.width > _MOST_CELLS:
        return None
    coded, count = fold_data.coded.astype(float), len(fold_data.folds)
    shared = fold_data.size >= _ROWS_TO_SHARE_TUNING * fold_data.feature_matrix.width
    most_support = task.scale_by_effort(
        _MOST_SUPPORT_ROWS / max(1, fold_data.feature_matrix.width / 30) ** 0.33, least=_TUNING_ROWS
    )
    spread = float(np.std(task.y[-1, : fold_data.size] - task.means[-1])) or 1.0
    y = (task.y - task.means[:, None]) / spread

    def fit(index: int, kernel: Kernel | None) -> tuple[Kernel, Callable[[Floats], Floats]]:
        train, turn = fold_data.folds[index].train, count - 1 - index
        rounds = progress.count(1 if kernel else steps, turn / count, (turn + 1) / count)
        if kernel:
            next(rounds)
        tuned = kernel or _maximise_likelihood(
            coded[train], y[index, train], shapes, prior_scale, steps, rounds, task.random
        )
        support = sample(train, most_support)
        rows = coded[support]
        weights = tuned.solve(rows, y[index, support])
        return tuned, lambda new: tuned.predict(new, rows, weights) * spread + task.means[index]

    kernel, final = fit(count - 1, None)
    models = [final, *(fit(index, kernel if shared else None)[1] for index in reversed(range(count - 1)))]
    held_out = [
        model(coded[fold.held_out]) for model, fold in zip(reversed(models), fold_data.folds, strict=True)
    ]
    scores = Teacher(np.concatenate(held_out), lambda new: final(new.coded.astype(float)))
    return scale_temperature(task, scores)


def _maximise_likelihood(
    rows: Floats,
    y: Floats,
    shapes: Sequence[KernelShape],
    prior_scale: float,
    steps: int,
    rounds: Iterator[int],
    random: np.random.Generator,
) -> Kernel:
    """Maximise the marginal likelihood, times the prior, by Adam on minibatches."""
    kernel = Kernel(shapes, np.zeros((len(shapes), rows.shape[1] + 3)))
    kernel.log_parameters[:, -3:] = -np.log(rows.var(axis=0).sum() + 1e-3) / 2, -np.log(len(shapes)), -2.0
    first_moment, second_moment = np.zeros((2, *kernel.log_parameters.shape))
    for step in rounds:
        batch = random.permutation(len(rows))[:_TUNING_ROWS]
        gradient = kernel.differentiate(rows[batch], y[batch])
        gradient[:, :-3] -= kernel.log_parameters[:, :-3] / prior_scale**2 * len(batch) / len(rows)
        first_moment = 0.7 * first_moment + 0.3 * gradient
        second_moment = 0.9 * second_moment + 0.1 * gradient**2
        rate = 0.25 * min(1.0, 2 * (1 - step / steps)) / (1 - 0.7 ** (step + 1))
        kernel.log_parameters[:] += (
            rate * first_moment / (np.sqrt(second_moment / (1 - 0.9 ** (step + 1))) + 0.01)
        )
    return kernel
