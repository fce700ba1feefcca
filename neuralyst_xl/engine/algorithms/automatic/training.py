"""One Train command: fit the teachers, stack them, and distil the stack into the stored network."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from neuralyst_xl.engine.algorithms.automatic import skew, stored
from neuralyst_xl.engine.algorithms.automatic.blend import (
    add_nearest_neighbour,
    blend_teachers,
    calibrate_blend,
)
from neuralyst_xl.engine.algorithms.automatic.intervals import add_intervals
from neuralyst_xl.engine.algorithms.automatic.matrix import FeatureMatrix
from neuralyst_xl.engine.algorithms.automatic.progress import WATCHED_ROWS, ProgressScorer, score_guess
from neuralyst_xl.engine.algorithms.automatic.selection import select_features
from neuralyst_xl.engine.algorithms.automatic.sizing import choose_shape
from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress, Stages, StoppedError
from neuralyst_xl.engine.algorithms.automatic.student import FULL_EPOCHS, Student
from neuralyst_xl.engine.algorithms.automatic.targets import check_targets, prepare_targets
from neuralyst_xl.engine.algorithms.automatic.task import Target, Teacher
from neuralyst_xl.engine.algorithms.automatic.teachers import gaussian_process, linear, networks, trees
from neuralyst_xl.engine.algorithms.automatic.transfer_set import TransferRows, choose_rows, label_rows
from neuralyst_xl.engine.data import TrainingData
from neuralyst_xl.engine.encoding import extras
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.engine.training import STOPPED, Progress, TrainingResult, Watcher

# Quick ones first, in case of Stop. Each has its share of the progress bar, as have the other stages.
_TEACHERS = (
    (linear.fit_ridge, 0.01),
    (trees.fit_extra_trees, 0.05),
    (trees.fit_gradient_boosting, 0.08),
    (gaussian_process.fit_matern_process, 0.08),
    (gaussian_process.fit_ard_process, 0.15),
    (networks.fit_plain_mlp, 0.09),
    (networks.fit_binned_mlp, 0.14),
)
# Of a skewed amount, these learn the logarithm, if that suits the ridge regression better.
_ON_LOGARITHMS = (gaussian_process.fit_ard_process, networks.fit_plain_mlp)
_SELECTION_SHARE, _TRANSFER_SHARE, _STUDENT_SHARE = 0.03, 0.1, 0.27

_MOST_HISTORY = 2_000

_Ridge = Future[tuple[Teacher | None, bool]]


def learn(model: Model, training_data: TrainingData, watcher: Watcher) -> TrainingResult:
    check_targets(model.targets)
    afresh = stored.design(model.inputs, model.targets, training_data.settings)
    epochs = training_data.exact_epochs or min(training_data.settings.epoch_limit or FULL_EPOCHS, FULL_EPOCHS)
    stages = Stages(watcher, score_guess(model.targets, training_data))
    # BLAS adds in another order with more threads, and is no faster at this size.
    with threadpool_limits(1), contextlib.closing(stages):
        return _learn(replace(afresh, settings=model.settings), training_data, epochs, stages)


def _learn(model: Model, training_data: TrainingData, epochs: int, stages: Stages) -> TrainingResult:
    settings, effort = training_data.settings, min(1.0, epochs / FULL_EPOCHS)
    random = np.random.default_rng(settings.seed)
    stages.report()
    targets = prepare_targets(model, training_data, effort, random)
    selection = stages.submit(partial(select_features, [t.task.fork() for t in targets]), _SELECTION_SHARE)
    teachers = _submit_teachers(targets, stages)  # They need not wait, as most tables keep all their inputs.
    if fewer := stages.wait(selection):
        stages.abandon()
        model = replace(model, inputs=fewer)
        targets = prepare_targets(model, training_data, effort, random)
        teachers = _submit_teachers(targets, stages)
    prepared = stages.submit(partial(_prepare_student, model, targets, settings, random), 0.0)
    scorer = ProgressScorer(targets, settings, WATCHED_ROWS)
    blends = _blend(targets, teachers, scorer, stages)
    model, feature_matrix, rows = stages.wait(prepared)

    label = partial(
        label_rows, feature_matrix=feature_matrix, targets=targets, teachers=blends, stages=stages
    )
    transfer_set = label(rows, share=_TRANSFER_SHARE) if rows and not stages.stopped else None
    if not transfer_set:
        transfer_set = label(choose_rows(targets, feature_matrix.width, random, is_brief=True), share=0.0)
    assert transfer_set, "only a Stop that comes midway leaves rows unlabelled, and it came before"
    student = Student(model, transfer_set, random)
    history = _distil_student(student, epochs, scorer, stages)
    if not stages.stopped:
        scorer = ProgressScorer(targets, settings, len(training_data.train) + len(training_data.validate))
        stages.score = scorer.score(student.predict(student.feature_matrix(scorer.rows)))
        history[-1] = Progress(epochs, epochs, *stages.score)
    ended = "all its training was done" if epochs == FULL_EPOCHS else "the epoch limit was reached"
    reason = STOPPED if stages.stopped else ended
    stages.report(is_finished=True)

    weights, ran = student.flatten_weights(targets, len(stored.list_features(model)[1])), history[-1].epoch
    model = add_intervals(replace(model, weights=weights, epochs=ran), targets, blends, student)
    return TrainingResult(model, ran, history, reason, _count_set_aside(targets, training_data))


def _prepare_student(
    model: Model,
    targets: Sequence[Target],
    settings: Settings,
    random: np.random.Generator,
    stage: StageProgress,
) -> tuple[Model, FeatureMatrix, TransferRows | None]:
    """Its shape, its features and, unless Stop has come, its rows."""
    model = choose_shape(model, targets, settings.hidden_layers is None)
    features = FeatureMatrix(
        model.inputs, stored.list_features(model)[0], targets[0].task.fold_data.train_rows
    )
    return model, features, None if stage.report(0.0) else choose_rows(targets, features.width, random)


def _submit_teachers(targets: Sequence[Target], stages: Stages) -> list[list[Future[Teacher | None]]]:
    """For each kind of teacher, one for each target."""

    def fit(
        fit_teacher: skew.FitTeacher, target: Target, ridge: _Ridge, stage: StageProgress
    ) -> Teacher | None:
        if fit_teacher is linear.fit_ridge:
            return ridge.result()[0]
        if stage.report(0.0):
            raise StoppedError
        if fit_teacher in _ON_LOGARITHMS and ridge.result()[1]:
            return skew.fit_on_logarithms(fit_teacher, target, stage)
        return fit_teacher(target.task, stage)

    ridges = [stages.submit(partial(skew.fit_better_ridge, target), 0.0) for target in targets]
    return [
        [
            stages.submit(partial(fit, teacher, replace(t, task=t.task.fork()), ridge), share / len(targets))
            for t, ridge in zip(targets, ridges, strict=True)
        ]
        for teacher, share in _TEACHERS
    ]


def _blend(
    targets: Sequence[Target],
    teachers: Sequence[Sequence[Future[Teacher | None]]],
    scorer: ProgressScorer,
    stages: Stages,
) -> list[Teacher]:
    """For each target, the blend of the teachers that there was time for."""
    tasks = [target.task for target in targets]
    tried: list[list[Teacher]] = [[] for _ in tasks]
    blends, watched = [blend_teachers(task, []) for task in tasks], tasks[0].fold_data.code(scorer.rows)
    for futures in teachers:
        for index, future in enumerate(futures):
            with contextlib.suppress(StoppedError):
                if teacher := stages.wait(future):
                    tried[index].append(teacher)
                    blends[index] = blend_teachers(tasks[index], tried[index])
        if not stages.stopped:
            stages.score = scorer.score(np.hstack([blend.predict(watched) for blend in blends]))
    return [
        add_nearest_neighbour(task, calibrate_blend(task, blend))
        for task, blend in zip(tasks, blends, strict=True)
    ]


def _distil_student(student: Student, epochs: int, scorer: ProgressScorer, stages: Stages) -> list[Progress]:
    """Train the student, and return its errors by epoch."""
    watched, history = student.feature_matrix(scorer.rows), []
    for epoch in student.distil(epochs, stages, _STUDENT_SHARE):
        if epoch % math.ceil(epochs / _MOST_HISTORY) == 0 or epoch == epochs or stages.stopped:
            stages.score = scorer.score(student.predict(watched))
            history.append(Progress(epoch, epochs, *stages.score))
    return history


def _count_set_aside(targets: Sequence[Target], training_data: TrainingData) -> list[tuple[str, float]]:
    """What was set aside, if anything."""
    fold_data = targets[0].task.fold_data
    counts = {
        "Inputs found to be noise": sum(not extras.is_used(encoding) for encoding in fold_data.inputs),
        "Wild targets pulled in": sum(target.outliers for target in targets),
        "TRAIN rows with no room": len(training_data.train) - fold_data.size,
    }
    return [(label, count) for label, count in counts.items() if count]
