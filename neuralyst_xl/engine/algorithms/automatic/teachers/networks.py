"""Multilayer perceptrons, one for each fold, with early stopping on the held-out rows."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.matrix import fit_feature_matrix
from neuralyst_xl.engine.algorithms.automatic.mlp import (
    MLP,
    Objective,
    create_networks,
    estimate_step_seconds,
    schedule_rates,
)
from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress
from neuralyst_xl.engine.algorithms.automatic.task import CodedRows, Outputs, Task, Teacher
from neuralyst_xl.engine.algorithms.automatic.teachers.linear import fit_guess
from neuralyst_xl.engine.arrays import Singles

_CHECKPOINTS = 15
_RATE = 0.01
_SPARE_NUMBERS = 100_000
_MOST_TOTAL_BINS = 192


@dataclass(frozen=True)
class _Hyperparameters:
    hidden: tuple[int, ...]
    is_relu: bool
    bins: int
    decay: float
    noise: float  # Added to each coded input.
    dropout: float
    epochs: int
    seconds: float


def fit_binned_mlp(task: Task, progress: StageProgress) -> Teacher | None:
    """On piecewise-linear bins, to follow sharp bends. It would overfit a small table of symbols."""
    if task.is_symbol and task.fold_data.size < 3_000:
        return None
    return _fit_mlp(task, progress, _Hyperparameters((64, 64), True, 16, 0.05, 0.05, 0.05, 200, 0.9))


def fit_plain_mlp(task: Task, progress: StageProgress) -> Teacher:
    if task.is_symbol and task.fold_data.size < 3_000:
        return _fit_mlp(task, progress, _Hyperparameters((64, 64), True, 0, 0.5, 0.4, 0.2, 200, 0.6))
    return _fit_mlp(task, progress, _Hyperparameters((32, 32), False, 0, 0.1, 0.0, 0.0, 150, 0.5))


def _fit_mlp(task: Task, progress: StageProgress, hyperparameters: _Hyperparameters) -> Teacher:
    fold_data, random = task.fold_data, task.random
    feature_matrix = (
        fit_feature_matrix(fold_data.inputs, fold_data.train_rows, hyperparameters.bins, _MOST_TOTAL_BINS)
        if hyperparameters.bins
        else fold_data.feature_matrix
    )
    coded = feature_matrix(fold_data.rows) if hyperparameters.bins else fold_data.coded
    count, sizes = len(fold_data.folds), (feature_matrix.width, *hyperparameters.hidden, task.width)
    batch = int(np.clip(fold_data.size // 5, 16, 128))
    # A large table has fewer teachers, so each may take longer.
    seconds = hyperparameters.seconds * np.clip(fold_data.size / 10_000, 1, 1.5)
    affordable = seconds / (count * estimate_step_seconds(sizes, batch))
    steps = task.scale_by_effort(
        min(max(hyperparameters.epochs * fold_data.size / batch, 200), max(affordable, 200))
    )
    networks = create_networks(count, sizes, random, is_relu=hyperparameters.is_relu)
    for network, mean in zip(networks, task.means, strict=True):
        network.layers[-1][-1] = np.log(mean) if task.is_symbol else mean
    objectives = _build_objectives(task, coded, hyperparameters, batch * max(sizes))
    batches = [
        np.resize(_shuffle_epochs(task, fold.train, steps * batch), (steps, batch))
        for fold in fold_data.folds
    ]
    rates = _RATE * schedule_rates(steps)
    stretches = np.array_split(np.arange(steps), min(steps, _CHECKPOINTS))
    unseen = [coded[fold.held_out] for fold in fold_data.folds]
    best_loss, best_held_out, best_weights = (
        math.inf,
        fit_guess(task).held_out,
        [each.weights for each in networks],
    )
    for checkpoint in progress.count(len(stretches)):
        for network, objective, rows in zip(networks, objectives, batches, strict=True):
            network.train(objective, rows[stretches[checkpoint]], rates[stretches[checkpoint]], random)
        held_out = task.activate(np.concatenate(list(map(MLP.predict, networks, unseen))))
        if (loss := task.losses(held_out).mean()) < best_loss:
            best_loss, best_held_out = loss, held_out
            best_weights = [each.weights.copy() for each in networks]
    for network, weights in zip(networks, best_weights, strict=True):
        network.weights[:] = weights
    folds = zip(networks, fold_data.folds, strict=True)
    saw_most_rows = [network for network, fold in folds if len(fold.train) >= 0.75 * fold_data.size]

    def predict(new: CodedRows) -> Outputs:
        inputs = feature_matrix(new.rows) if hyperparameters.bins else new.coded
        return np.mean([task.activate(network.predict(inputs)) for network in saw_most_rows], axis=0)

    return Teacher(best_held_out, predict)


def _build_objectives(
    task: Task, coded: Singles, hyperparameters: _Hyperparameters, cells: int
) -> list[Objective]:
    """For each fold. A batch has up to so many `cells` in a layer."""
    noise, dropout, pool = hyperparameters.noise, hyperparameters.dropout, cells + _SPARE_NUMBERS
    added = task.random.standard_normal(pool if noise else 0, np.float32) * noise
    kept = ((task.random.random(pool if dropout else 0) >= dropout) / (1 - dropout)).astype(np.float32)
    softmaxes = [slice(0, task.width)] if task.is_symbol else []
    return [Objective(coded, y.copy(), softmaxes, hyperparameters.decay, added, kept) for y in task.y]


def _shuffle_epochs(task: Task, rows: Outputs, length: int) -> Outputs:
    """The rows, shuffled over and over."""
    return task.random.permuted(np.tile(rows, (length // len(rows) + 1, 1)), axis=1)
