"""K-fold cross-validation: each row is predicted by a network that was trained without it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from neuralyst_xl.analysis.baselines import score_earlier
from neuralyst_xl.analysis.importance import Ranking, measure_shuffled_errors, rank_by_errors
from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.engine.data import SCORED_MODES, ColumnKind, DataError, Examples, Frame, Mode
from neuralyst_xl.engine.encoding.codes import code_column
from neuralyst_xl.engine.encoding.rows import encode_rows
from neuralyst_xl.engine.graph import Prediction, group_by_column
from neuralyst_xl.engine.holdout import TIME, SplitPlan, plan_split
from neuralyst_xl.engine.metrics import Score, score_with_guess
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.series.timeline import build_timeline
from neuralyst_xl.engine.settings import AUTOMATIC
from neuralyst_xl.engine.splits import Fold, split_k_fold
from neuralyst_xl.engine.structure import Structure
from neuralyst_xl.engine.training import STOPPED, Watcher, never_stop
from neuralyst_xl.errors import NeuralystError

FOLDS, MOST_FOLDS = 5, 100
FEWEST_ROWS, _SMALL_ROWS, _SMALL_GROUPS, MOST_ROWS_UNASKED = 30, 150, 200, 10_000
_RARE_SHARE = 0.2
_QUICK_EPOCHS = 40


@dataclass(frozen=True)
class CrossValidation:
    splits: Sequence[Fold]  # Of the frame's rows: the folds that were completed.
    indexes: Indexes  # The frame's rows that were predicted, top down.
    predictions: Sequence[Prediction]  # For each target, with a value for each of `indexes`.
    kind: str  # How the rows were divided, such as "by group".
    was_stopped: bool = False
    scores: tuple[Score, Score] | None = None  # The networks' and the guess's, as for TEST rows.
    previous_score: Score | None = None  # In time order: that of repeating the previous value.
    rankings: Sequence[Ranking] = ()  # Of the input columns, for each target. Only if no row is held out.


def is_small(frame: Frame, structure: Structure | None = None) -> bool:
    """Whether one hold-out has too few rows, rare events or groups to judge by, and folds cost little."""
    is_known = frame.is_known
    count = int(is_known.sum())
    if not FEWEST_ROWS <= count <= MOST_ROWS_UNASKED:
        return False
    groups = None if structure is None else structure.groups
    if count < _SMALL_ROWS or (groups is not None and len(np.unique(groups[is_known])) < _SMALL_GROUPS):
        return True
    symbolic = (target[is_known] for target in frame.targets if target.kind is ColumnKind.SYMBOL)
    rarer = (count - np.bincount(code_column(target)).max() for target in symbolic)
    return any(rows < min(_SMALL_ROWS, _RARE_SHARE * count) for rows in rarer)


def is_split_unfairly(frame: Frame, structure: Structure) -> bool:
    """Whether the frame's TEST rows cut across its groups or its time, where folds would cost little."""
    is_test, is_train = (structure.is_known & (frame.modes == mode) for mode in (Mode.TEST, Mode.TRAIN))
    if not (is_test.any() and is_train.any()) or structure.is_known.sum() > MOST_ROWS_UNASKED:
        return False
    if structure.in_time_order:
        return bool(np.mean(structure.times[is_test] < structure.times[is_train].max()) > 0.5)
    groups = structure.groups
    return groups is not None and bool(np.isin(groups[is_test], groups[is_train]).any())


def plan_folds(frame: Frame, model: Model, structure: Structure, folds: int) -> tuple[SplitPlan, list[Fold]]:
    """Folds of the TRAIN, VALIDATE and TEST rows together. A Split of Random does not hide the structure."""
    if not 2 <= folds <= MOST_FOLDS:
        raise NeuralystError(f"Cannot make {folds:,} folds.", f"Give a number from 2 to {MOST_FOLDS}.")
    settings = model.settings
    plan = plan_split(
        frame, settings if settings.split == TIME else replace(settings, split="Auto"), structure
    )
    is_used = frame.is_known.copy()
    if settings.lookback:
        is_used &= build_timeline(frame, model.timeline).ages >= settings.lookback
    rows = np.flatnonzero(is_used)
    if len(rows) < 2 * folds:
        cure = "Add rows, or ask for fewer folds."
        raise NeuralystError(
            f"{folds} folds need {2 * folds} rows with targets, but there are {len(rows)}.", cure
        )
    units = None if plan.groups is None else plan.groups[rows]
    if plan.times is not None:
        rows = rows[np.argsort(plan.times[rows], kind="stable")]
        units = np.unique(plan.times[rows], return_inverse=True)[1]
    splits = split_k_fold(
        len(rows),
        folds,
        np.random.default_rng([settings.seed, 0xF01D]),
        strata=plan.strata[rows].astype(np.intp) if plan.has_symbols else None,
        groups=units,
        in_time_order=plan.times is not None,
    )
    return plan, [Fold(np.sort(rows[fold.train]), np.sort(rows[fold.held_out])) for fold in splits]


def cross_validate(
    frame: Frame,
    model: Model,
    structure: Structure,
    folds: int = FOLDS,
    watcher: Watcher = never_stop,
    *,
    quick: bool = False,
) -> CrossValidation | None:
    """Train a network like `model` for each fold. None if the watcher stops the first of them.

    A trained model's folds have as many epochs as it had; with `quick`, Automatic's have fewer.
    """
    plan, splits = plan_folds(frame, model, structure, folds)
    epochs = model.epochs or None
    if quick and model.settings.algorithm == AUTOMATIC:
        epochs = min(epochs or _QUICK_EPOCHS, _QUICK_EPOCHS)
    # Every fold numbers the symbols of a target as the model does, even if it lacks one of them.
    targets = (replace(c, symbols=e.symbols) for c, e in zip(frame.targets, model.targets, strict=True))
    frame = replace(frame, targets=tuple(targets), times=plan.times, groups=plan.groups)
    done: list[tuple[Fold, pipeline.PredictedRows]] = []
    errors, was_stopped = [], False
    for number, fold in enumerate(splits, 1):
        try:
            predicted = _predict_fold(frame, model, fold, _count_folds(watcher, number, len(splits)), epochs)
        except DataError as error:  # Such as a target that has one value in this fold.
            errors.append(error)
            continue
        if not predicted:
            was_stopped = True
            break
        done.append((fold, predicted))
    if not done:
        if was_stopped:
            return None
        raise errors[0] if errors else DataError("The rows cannot be divided into folds.", "Add more rows.")
    indexes = np.concatenate([fold.held_out for fold, _ in done])
    order = np.argsort(indexes)
    joined = [
        join_predictions(parts, order) for parts in zip(*(each.predictions for _, each in done), strict=True)
    ]
    # The guess is that of `model`, so that it is the one which its TEST score is set beside.
    graph = done[0][1].graph
    heads = (replace(head, target=target) for head, target in zip(graph.heads, model.targets, strict=True))
    graph, every_target = replace(graph, heads=tuple(heads)), encode_rows(model, frame).targets
    indexes, structure = indexes[order], structure.under(model.settings)
    scores = score_with_guess(graph, joined, every_target[indexes], model.settings.testing_tolerance)
    previous = (
        score_earlier(graph, every_target, indexes, structure.previous) if structure.in_time_order else None
    )
    rankings = [] if (frame.is_known & ~frame.is_train).any() else _rank_columns(model, done)
    completed = [fold for fold, _ in done]
    return CrossValidation(completed, indexes, joined, plan.how, was_stopped, scores, previous, rankings)


def _rank_columns(model: Model, done: Sequence[tuple[Fold, pipeline.PredictedRows]]) -> list[Ranking]:
    """Each fold's network is asked about its held-out rows, where noise that it has memorised is no help."""
    names, errors = list(group_by_column(model.inputs)), []
    for fold, predicted in done:
        examples = Examples(predicted.encoded.inputs, predicted.encoded.targets)
        if model.settings.lookback:
            examples = examples[fold.held_out]
        if len(examples := examples[np.isfinite(predicted.predictions[0].values)]):
            columns = group_by_column(predicted.model.inputs)
            groups = [columns.get(name, []) for name in names]
            errors.append(measure_shuffled_errors(predicted.graph, examples, groups, len(done)))
    return rank_by_errors(names, np.concatenate(errors, axis=2)) if errors else []


def _count_folds(watcher: Watcher, number: int, folds: int) -> Watcher:
    return lambda progress: watcher(replace(progress, epoch=number, epoch_limit=folds, unit="fold"))


def mark_only_as_train(frame: Frame, rows: Indexes) -> Frame:
    modes = np.where(np.isin(frame.modes, SCORED_MODES), np.uint8(Mode.NONE), frame.modes)
    modes[rows] = Mode.TRAIN
    return replace(frame, modes=modes)


def _predict_fold(
    frame: Frame, model: Model, fold: Fold, watcher: Watcher, epochs: int | None
) -> pipeline.PredictedRows | None:
    frame = mark_only_as_train(frame, fold.train)
    start = replace(pipeline.design(frame, model.settings), timeline=model.timeline)
    fit = pipeline.fit(frame, model.settings, watcher, start=start, epochs=epochs)
    if fit.result.reason == STOPPED:
        return None
    if not model.settings.lookback:
        return pipeline.predict(fit.model, frame[fold.held_out])
    is_held_out = np.isin(np.arange(len(frame)), fold.held_out)
    predicted = pipeline.predict(fit.model, frame)
    return replace(predicted, predictions=[each[is_held_out] for each in predicted.predictions])


def join_predictions(parts: Sequence[Prediction], order: Indexes) -> Prediction:
    columns = {field.name: [getattr(part, field.name) for part in parts] for field in fields(Prediction)}
    return Prediction(
        **{
            name: np.concatenate(arrays)[order]
            for name, arrays in columns.items()
            if all(array is not None for array in arrays)
        }
    )
