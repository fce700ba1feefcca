"""Skewed amounts: some teachers learn the logarithm, and their outputs are turned back into means."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress
from neuralyst_xl.engine.algorithms.automatic.targets import compute_trend
from neuralyst_xl.engine.algorithms.automatic.task import Outputs, Target, Task, Teacher
from neuralyst_xl.engine.algorithms.automatic.teachers.linear import fit_ridge
from neuralyst_xl.engine.arrays import Floats

FitTeacher = Callable[[Task, StageProgress], Teacher | None]

_LEAST_SKEWNESS = 1.0
_FEWEST_ROWS = 30
_MOST_LOSS = 0.9  # Of the plain regression's. With less of a gain, the other teachers lose by logarithms.
_SHIFT = 0.05  # Of the mean. Smaller values, such as 0, are raised to this before the logarithm is taken.


def _is_skewed(target: Target) -> bool:
    size = target.task.fold_data.size
    if not target.is_never_negative or size < _FEWEST_ROWS:
        return False
    scores = (target.column[:size] - target.centre) / target.spread
    return bool(np.mean(scores**3) > _LEAST_SKEWNESS * scores.std() ** 3)


def fit_better_ridge(target: Target, progress: StageProgress) -> tuple[Teacher | None, bool]:
    """The ridge regression on the amounts or on their logarithms, and whether it is the latter."""
    if not _is_skewed(target):
        return fit_ridge(target.task, progress), False
    plain, logarithmic = fit_ridge(target.task, progress), fit_on_logarithms(fit_ridge, target, progress)
    if plain is None or logarithmic is None:
        return None, False
    losses = [target.task.losses(teacher.held_out).mean() for teacher in (plain, logarithmic)]
    return (logarithmic, True) if losses[1] < _MOST_LOSS * losses[0] else (plain, False)


def fit_on_logarithms(fit_teacher: FitTeacher, target: Target, progress: StageProgress) -> Teacher | None:
    """A teacher of the target's own task, so that the blend judges it in the target's units."""
    task, fold_data = target.task, target.task.fold_data
    amounts = target.column.clip(0) / target.centre
    logarithms = np.log(amounts + max(0.0, _SHIFT - amounts.min()))
    train = logarithms[: fold_data.size]
    scores = ((logarithms - train.mean()) / train.std()).astype(np.float32)
    teacher = fit_teacher(replace(task, y=np.broadcast_to(scores[:, None], task.y.shape)), progress)
    if teacher is None:
        return None
    held_out = np.concatenate([fold.held_out for fold in fold_data.folds])
    low, high = scores[: fold_data.size].min() - 0.5, scores[: fold_data.size].max()
    level, slope = _fit_poisson(teacher.held_out[:, 0].clip(low, high), amounts[held_out], train.std())

    def restore(outputs: Outputs) -> Floats:
        return (
            (np.exp(level + slope * outputs.clip(low, high).astype(float)) - 1)
            * target.centre
            / target.spread
        )

    trends = (target.column[held_out, None] - target.centre) / target.spread - task.held_out_y
    return Teacher(
        restore(teacher.held_out) - trends,
        lambda new: restore(teacher.predict(new)) - compute_trend(target, new.rows)[:, None],
    )


def _fit_poisson(scores: Floats, amounts: Floats, slope: float) -> tuple[float, float]:
    """Poisson regression on the scores, whose means add up to the amounts. `slope` is a first guess."""
    scores, total = scores.astype(float), amounts.sum() + 1e-9
    for _ in range(8):
        shares = np.exp(slope * (scores - scores.max()))
        shares /= shares.sum()
        centred = scores - shares @ scores
        step = (amounts @ centred / total) / (shares @ centred**2 + 1e-3)
        slope = float(np.clip(slope + np.clip(step, -0.5, 0.5), 0, 6))
    return float(np.log(total / np.exp(slope * scores).sum())), slope
