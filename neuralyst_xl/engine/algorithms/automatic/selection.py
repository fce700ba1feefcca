"""Feature selection by boosting's gains. In a wide table, noise inputs spoil every teacher but the trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.blend import blend_teachers
from neuralyst_xl.engine.algorithms.automatic.matrix import FeatureMatrix, fit_feature_matrix
from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress, StoppedError
from neuralyst_xl.engine.algorithms.automatic.task import Task
from neuralyst_xl.engine.algorithms.automatic.teachers.linear import fit_ridge
from neuralyst_xl.engine.algorithms.automatic.teachers.trees import boost_with_gains
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.extras import UNUSED
from neuralyst_xl.engine.metrics import measure_lead

_WIDE = 20
_STANDS_OUT = 2.0  # Times the median input's gain, which in a table of mostly noise is the gain of noise.
_CLEAR_LEAD, _FURTHER_LEAD = 2.5, 1.0  # Standard errors: for the first round, and for each later one.
_MOST_ROUNDS = 5


def select_features(tasks: Sequence[Task], progress: StageProgress) -> tuple[ColumnEncoding, ...] | None:
    """The inputs with the noise marked unused; or None, unless every target is clearly better without it."""
    inputs = tasks[0].fold_data.inputs
    if len(inputs) < _WIDE:
        return None
    useful: set[int] = set()
    for done, task in enumerate(tasks):
        try:
            found = _find_useful_inputs(task, progress.part(done / len(tasks), (done + 1) / len(tasks)))
        except StoppedError:
            return None
        if not found:
            return None
        useful |= found
    return _keep_only(inputs, useful)


def _find_useful_inputs(task: Task, progress: StageProgress) -> set[int]:
    """Recursive feature elimination on one fold's training rows, so that its held-out rows can judge it."""
    fold_data = replace(task.fold_data, folds=task.fold_data.folds[:1])
    whole = replace(task, fold_data=fold_data, y=task.y[:1], effort=task.effort / 2)

    def evaluate(feature_matrix: FeatureMatrix, done: int) -> tuple[Floats, set[int]]:
        """The held-out losses, and the inputs that stand out."""
        on = replace(whole, fold_data=replace(fold_data, feature_matrix=feature_matrix))
        part = progress.part(1 - 0.5**done, 1 - 0.5 ** (done + 1))
        ridge = fit_ridge(on, part.part(0, 0.2))
        trees, by_feature = boost_with_gains(on, part.part(0.2, 1))
        gains = np.bincount(feature_matrix.sources, by_feature)
        best = np.flatnonzero(gains > _STANDS_OUT * np.median(gains[np.unique(feature_matrix.sources)]))
        return on.losses(blend_teachers(on, [trees, ridge] if ridge else [trees]).held_out), set(
            best.tolist()
        )

    kept: set[int] = set()
    losses, found = evaluate(fold_data.feature_matrix, 0)
    for done in range(1, _MOST_ROUNDS + 1):
        if not found or 0 < len(kept) < _WIDE:
            break
        narrow = fit_feature_matrix(_keep_only(fold_data.inputs, found), task.fold_data.train_rows)
        with_few, fewer = evaluate(narrow, done)
        if measure_lead(with_few, losses) <= (_FURTHER_LEAD if kept else _CLEAR_LEAD):
            break
        kept, losses, found = found, with_few, fewer
    return kept


def _keep_only(inputs: Sequence[ColumnEncoding], indexes: set[int]) -> tuple[ColumnEncoding, ...]:
    return tuple(
        c if index in indexes else replace(c, extras={UNUSED: (1.0,)}) for index, c in enumerate(inputs)
    )
