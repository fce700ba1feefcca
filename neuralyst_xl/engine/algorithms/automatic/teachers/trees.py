"""Extremely randomised trees and gradient boosting. Best where the truth has steps and rules in it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress
from neuralyst_xl.engine.algorithms.automatic.task import Outputs, Task, Teacher, scale_temperature
from neuralyst_xl.engine.algorithms.automatic.teachers.linear import fit_guess
from neuralyst_xl.engine.algorithms.automatic.teachers.tree_kernels import Tree, add_tree, grow_tree
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles

_MOST_ROWS_IN_A_TREE = 12_000
_MOST_ROWS_FOR_A_FOREST = 30_000  # Its trees would each see too small a part of more.
_MOST_TRIES = 48
_ROWS_TO_CHOOSE_LEAVES, _LARGEST_LEAF = 80, 16
_FOREST_SECONDS, _BOOSTING_SECONDS = 0.8, 1.6


def fit_extra_trees(task: Task, progress: StageProgress) -> Teacher | None:
    """A forest of extremely randomised trees (extra trees)."""
    fold_data, count = task.fold_data, len(task.fold_data.folds)
    if fold_data.size > _MOST_ROWS_FOR_A_FOREST:
        return None
    columns = np.ascontiguousarray(fold_data.coded.T)
    tries, min_leaf = _count_tries(task, share=0.6), 1 + fold_data.size // 10_000
    size = task.scale_by_effort(
        np.clip(_FOREST_SECONDS / ((count + 1) * _estimate_tree_seconds(task, 16, tries)), 6, 50), least=2
    )

    def average(trees: Sequence[Tree], coded: Singles) -> Outputs:
        outputs = _sum_trees(trees, coded, 1 / len(trees), np.zeros(task.width))
        return np.log(outputs + 0.02) if task.is_symbol else outputs

    def grow(index: int, leaf: int, rounds: Iterable[int]) -> list[Tree]:
        gradients = np.column_stack([task.y[index], np.ones(len(fold_data.rows), np.float32)])
        train = fold_data.folds[index].train
        return [
            grow_tree(
                columns, gradients, _subsample(task, train, 1.0), 32, leaf, 1e-6, tries, _draw_seed(task)
            )
            for _ in rounds
        ]

    def measure_error(trees: Sequence[Tree]) -> float:
        rows = fold_data.folds[0].held_out
        outputs = _sum_trees(trees, fold_data.coded[rows], 1 / len(trees), np.zeros(task.width))
        return float(np.square(outputs - task.y[0, rows]).sum())

    # Leaves grow while that helps in the first fold. On noisy rows, small ones teach the student the noise.
    trees = grow(0, min_leaf, progress.count(size, 0, 1 / count))
    while len(fold_data.folds[0].held_out) >= _ROWS_TO_CHOOSE_LEAVES and min_leaf < _LARGEST_LEAF:
        smoother = grow(0, 4 * min_leaf, progress.count(size, 1 / count, 1 / count))
        if measure_error(smoother) >= measure_error(trees):
            break
        trees, min_leaf = smoother, 4 * min_leaf
    held_out = []
    for index, fold in enumerate(fold_data.folds):
        if index:
            rounds = progress.count(
                size * (2 if index == count - 1 else 1), index / count, (index + 1) / count
            )
            trees = grow(index, min_leaf, rounds)
        held_out.append(average(trees, fold_data.coded[fold.held_out]))
    return scale_temperature(task, Teacher(np.concatenate(held_out), lambda new: average(trees, new.coded)))


def fit_gradient_boosting(task: Task, progress: StageProgress) -> Teacher:
    return boost_with_gains(task, progress)[0]


def boost_with_gains(task: Task, progress: StageProgress) -> tuple[Teacher, Floats]:
    """Stochastic gradient boosting with early stopping: the teacher, and each feature's total gain."""
    fold_data = task.fold_data
    columns = np.ascontiguousarray(fold_data.coded.T)
    depth, tries = (6 if fold_data.size < 5_000 else 8), _count_tries(task, share=1.0)
    cost = len(fold_data.folds) * (
        _estimate_tree_seconds(task, depth, tries) + len(fold_data.rows) * (depth + task.width) * 4e-9
    )
    rounds = task.scale_by_effort(np.clip(_BOOSTING_SECONDS / cost, 40, 400))
    rate = float(np.clip(20 / rounds, 0.06, 0.25)) * (2 if task.is_symbol else 1)
    starts = np.log(task.means) if task.is_symbol else task.means
    sums = np.repeat(starts[:, None].astype(np.float32), len(fold_data.rows), axis=1)
    gradients = np.ones((len(fold_data.rows), task.width + 1), np.float32)
    trees: list[Tree] = []
    best_loss, best_count, best_held_out = math.inf, 0, fit_guess(task).held_out
    for done in progress.count(rounds):
        for index, fold in enumerate(fold_data.folds):
            rows = _subsample(task, fold.train, 0.8)
            outputs = task.activate(sums[index].take(rows, axis=0))
            gradients[rows, :-1] = task.y[index].take(rows, axis=0) - outputs
            if task.is_symbol:
                gradients[rows, -1] = 2 * np.einsum("ij,ij->i", outputs, 1 - outputs) / task.width
            tree = grow_tree(columns, gradients, rows, depth, 3, 3.0, tries, _draw_seed(task))
            add_tree(tree, fold_data.coded, rate, sums[index])
        trees.append(tree)
        if done % 4 == (rounds - 1) % 4:
            held_out = task.activate(task.select_held_out(sums))
            if (loss := task.losses(held_out).mean()) < best_loss:
                best_loss, best_count, best_held_out = loss, len(trees), held_out
            elif len(trees) > 1.2 * best_count + 30:
                break
    del trees[round(1.1 * best_count) :]  # The last fold has more rows, so it can bear more trees.
    gains = np.sum([np.bincount(tree[0], tree[-1], fold_data.feature_matrix.width) for tree in trees], axis=0)
    return Teacher(
        best_held_out,
        lambda new: task.activate(_sum_trees(trees, new.coded, rate, starts[-1])),
    ), gains


def _sum_trees(trees: Sequence[Tree], coded: Singles, share: float, start: Outputs) -> Singles:
    sums = np.tile(start.astype(np.float32), (len(coded), 1))
    for tree in trees:
        add_tree(tree, coded, share, sums)
    return sums


def _count_tries(task: Task, share: float) -> int:
    """How many cuts each node chooses from."""
    width = task.fold_data.feature_matrix.width
    return max(3, min(round(share * width), max(_MOST_TRIES, width // 10)))


def _estimate_tree_seconds(task: Task, depth: int, tries: int) -> float:
    """Roughly, in seconds."""
    rows = min(task.fold_data.size, _MOST_ROWS_IN_A_TREE)
    return (tries + 4) * (rows * depth * (8 + task.width) * 0.25e-9 + min(rows, 2**depth) * 60e-9)


def _subsample(task: Task, rows: Indexes, share: float) -> Indexes:
    size = min(math.ceil(share * len(rows)), _MOST_ROWS_IN_A_TREE)
    return np.sort(task.random.choice(rows, size, replace=False, shuffle=False)).astype(np.int64)


def _draw_seed(task: Task) -> int:
    return int(task.random.integers(2**31))
