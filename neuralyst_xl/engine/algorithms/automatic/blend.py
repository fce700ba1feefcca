"""Stacking: a weighted mean of the teachers, with weights fitted to their out-of-fold predictions."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.calibration import fit_calibration
from neuralyst_xl.engine.algorithms.automatic.task import (
    LEAST_PROBABILITY,
    Task,
    Teacher,
    sample_for_calibration,
)
from neuralyst_xl.engine.algorithms.automatic.teachers.linear import fit_guess, predict_nearest_neighbour
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.metrics import measure_lead

_ROUNDS = 100
_PRIOR_ROWS = 1.0  # Each teacher starts as if it had been best in this many rows, so that luck decides less.
_LEAST_WEIGHT = 0.03
_CLEAR_LEAD = 1.0  # Standard errors by which the blend must beat the guess.
_TOO_FEW_TO_JUDGE = 30
_TEMPERATURE_PENALTY = 10.0  # Keeps the blend's own temperature where few rows speak against it.
_LARGEST_TRUTH_TABLE = 4_096


def blend_teachers(task: Task, teachers: Sequence[Teacher]) -> Teacher:
    """Stack the teachers. The result is the guess, unless the stack clearly beats it on held-out rows."""
    guessed = fit_guess(task)
    candidates = [guessed, *teachers]
    weights = _fit_blend_weights(task, np.array([teacher.held_out for teacher in candidates], float))
    members = [(weight, teacher) for weight, teacher in zip(weights, candidates, strict=True) if weight]
    blend = Teacher(
        np.sum([weight * teacher.held_out for weight, teacher in members], axis=0),
        lambda rows: np.sum([weight * teacher.predict(rows) for weight, teacher in members], axis=0),
    )
    lead = measure_lead(task.losses(blend.held_out), task.losses(guessed.held_out))
    return blend if lead > _CLEAR_LEAD else guessed


def calibrate_blend(task: Task, blend: Teacher) -> Teacher:
    """A mean of calibrated probabilities is too timid, so the blend gets a temperature and biases too."""
    if not task.is_symbol or np.array_equal(blend.held_out, fit_guess(task).held_out):
        return blend
    scores = np.log(blend.held_out + LEAST_PROBABILITY)
    calibration = fit_calibration(*sample_for_calibration(task, scores), 1.0, _TEMPERATURE_PENALTY)
    return Teacher(
        calibration.apply(scores),
        lambda rows: calibration.apply(np.log(blend.predict(rows) + LEAST_PROBABILITY)),
    )


def add_nearest_neighbour(task: Task, teacher: Teacher) -> Teacher:
    """Mix in a nearest neighbour for truth tables and tiny tables: a held-out row of XOR is always wrong."""
    if _is_truth_table(task):
        weight = 0.99 if task.is_symbol else 1.0
    elif task.is_symbol and task.fold_data.size < _TOO_FEW_TO_JUDGE:
        weight = 0.6
    else:
        return teacher
    return Teacher(
        teacher.held_out,
        lambda new: weight * predict_nearest_neighbour(task, new.coded) + (1 - weight) * teacher.predict(new),
    )


def _fit_blend_weights(task: Task, held_out: Floats) -> Floats:
    """Weights that sum to 1: by EM for the log loss, by exponentiated gradient for the squared error."""
    weights = np.full(len(held_out), 1 / len(held_out))
    likelihoods = (held_out * task.held_out_y).sum(axis=2) + LEAST_PROBABILITY
    errors = held_out[:, :, 0] - task.held_out_y[:, 0]
    error_products = errors @ errors.T + 1e-12
    # EM is slow where a symbol is rare, as most rows say little. So its steps are lengthened there.
    stride = float(np.clip(1 / (1 - task.means[-1] @ task.means[-1]) - 1, 1, 5)) if task.is_symbol else 1
    for _ in range(_ROUNDS):
        if task.is_symbol:
            factors = (likelihoods / (weights @ likelihoods)).mean(axis=1) ** stride
        else:
            factors = np.exp(
                np.clip(1 - error_products @ weights / (weights @ error_products @ weights), -1, 1)
            )
        weights = weights * factors * len(task.held_out_y) + _PRIOR_ROWS
        weights /= weights.sum()
    # With few rows the prior is strong, and must not keep in a teacher that has earned nothing.
    least = min(_LEAST_WEIGHT + 1.2 * _PRIOR_ROWS / len(task.held_out_y), weights.max())
    weights[weights < least] = 0
    return weights / weights.sum()


def _is_truth_table(task: Task) -> bool:
    """Every combination of the inputs' few values is there, and has one answer."""
    fold_data = task.fold_data
    if fold_data.size > _LARGEST_TRUTH_TABLE or np.isnan(fold_data.train_rows).any():
        return False
    levels = [len(np.unique(column)) for column in fold_data.train_rows.T]
    if any(
        count > 2 and not encoding.is_symbol for count, encoding in zip(levels, fold_data.inputs, strict=True)
    ):
        return False
    labelled = np.column_stack([fold_data.train_rows, task.y[-1, : fold_data.size]])
    return (
        math.prod(levels) == len(np.unique(fold_data.train_rows, axis=0)) == len(np.unique(labelled, axis=0))
    )
