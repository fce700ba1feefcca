"""Cross-validating a network, and keeping the out-of-fold predictions for later reports."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from neuralyst_xl.analysis.cross_validation import CrossValidation, cross_validate, plan_folds
from neuralyst_xl.analysis.importance import Importance, Ranking, sort_ranking
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.steps.summary import convert_to_data, describe_scores
from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.engine.encoding.columns import Extras
from neuralyst_xl.engine.encoding.rows import EncodedRows, encode_rows
from neuralyst_xl.engine.graph import Prediction, group_by_column
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.splits import Fold, sample
from neuralyst_xl.engine.structure import Structure
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import RECORD
from neuralyst_xl.sheet.area.record import record_rows
from neuralyst_xl.sheet.network.checks import locate_errors, with_overrides
from neuralyst_xl.sheet.network.dataset import Dataset
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.structure import read_structure, with_groups
from neuralyst_xl.wording import format_count

OUT_OF_DATE = (
    "The cross-validation is out of date, since rows or settings have changed. "
    "Use Cross-validate (neuralyst crossvalidate BOOK)."
)
_MOST_NUMBERS = 40_000  # Beyond this, the predictions of a sample of the rows are kept.
_HEAD, _NO_OUTPUT = "digest, folds, rows, and the folds used", "no output"
_RISES, _ARE_CLEAR = (
    "importance {}",
    "importance is clear {}",
)  # Of a target, by input column.


def run_folds(
    job: Job, dataset: Dataset, model: Model, structure: Structure, folds: int, *, quick: bool = False
) -> Result:
    """Cross-validate and, if `model` is trained, keep the predictions beside its weights."""
    network = job.network()
    with locate_errors(network, dataset):
        frame = with_groups(with_overrides(network, dataset).frame_for(model), network)
        found = cross_validate(frame, model, structure, folds, job.watcher, quick=quick)
        plan, splits = plan_folds(frame, model, structure, folds)
    if not found:
        return Result(["Cross-validation was stopped within its first fold."])
    encoded = encode_rows(model, frame)
    scores, done = found.scores, len(found.splits)
    missed = len(found.indexes) - (scores[0].rows if scores else 0)
    lines = [f"Cross-validated in {format_count(done, 'fold')} ({plan.how}, because {plan.reason})."]
    if found.was_stopped:
        lines.append(f"It was stopped with {len(splits) - done:,} to go, so the report does not use it.")
    elif model.epochs and network.record:
        numbers = _to_numbers(found, encoded, splits, folds)
        network.update({RECORD: record_rows(replace(network.record, out_of_fold=numbers))})
    lines += describe_scores("Cross-validation", *scores, found.previous_score) if scores else ()
    if missed:
        lines.append(f"{format_count(missed, 'held-out row')} got no output.")
    details = {"folds": done, "split": plan.as_data(), "no_output": missed, "stopped": found.was_stopped}
    return Result(lines, {"cross_validation": convert_to_data(scores) | details})


def has_cross_validation(network: SheetNetwork) -> bool:
    return bool(network.record and network.record.out_of_fold)


def read_cross_validation(
    network: SheetNetwork, evaluation: Evaluation, structure: Structure | None = None
) -> CrossValidation | None:
    """None if none is kept, or if what is kept is out of date or damaged."""
    numbers = network.record.out_of_fold if network.record else {}
    if len(numbers.get(_HEAD, ())) < 4:
        return None
    digest, folds, rows, *used = map(int, numbers[_HEAD])
    dataset, model = evaluation.dataset, evaluation.model
    frame = with_groups(dataset.frame_for(model), network)
    try:
        plan, splits = plan_folds(frame, model, structure or read_structure(network, dataset), folds)
    except NeuralystError:  # Too few rows are left.
        return None
    if digest != _digest(evaluation.encoded, splits) or not set(used) <= set(range(len(splits))) or rows < 1:
        return None
    splits = [splits[index] for index in used]
    indexes = sample(_list_held_out(splits), rows)
    predictions = []
    for target, whole in enumerate(evaluation.predictions):
        parts = {}
        for name, shape in _list_shapes(whole, len(indexes)).items():
            values = np.array(numbers.get(f"{name} {target + 1}", ()))
            if values.size != np.prod(shape):
                return None
            parts[name] = values.reshape(shape)
            parts[name][np.isin(np.arange(len(indexes)), numbers.get(_NO_OUTPUT, ()))] = np.nan
        predictions.append(Prediction(**parts))
    return CrossValidation(splits, indexes, predictions, plan.how, rankings=_read_rankings(numbers, model))


def _read_rankings(numbers: Extras, model: Model) -> list[Ranking]:
    names, rankings = group_by_column(model.inputs), []
    for target in range(1, len(model.targets) + 1):
        rises, are_clear = (numbers.get(label.format(target), ()) for label in (_RISES, _ARE_CLEAR))
        if not len(names) == len(rises) == len(are_clear):
            return []
        rankings.append(sort_ranking(map(Importance, names, rises, map(bool, are_clear))))
    return rankings


def _to_numbers(found: CrossValidation, encoded: EncodedRows, planned: Sequence[Fold], folds: int) -> Extras:
    width = sum(int(np.prod(shape)) for each in found.predictions for shape in _list_shapes(each, 1).values())
    kept = sample(np.arange(len(found.indexes)), max(_MOST_NUMBERS // width, 1))
    firsts = [fold.held_out[0] for fold in planned]
    used = [firsts.index(fold.held_out[0]) for fold in found.splits]
    numbers = {_HEAD: tuple(map(float, (_digest(encoded, planned), folds, len(kept), *used)))}
    if (missing := np.flatnonzero(np.isnan(found.predictions[0].values[kept]))).size:
        numbers[_NO_OUTPUT] = tuple(missing.tolist())
    for target, prediction in enumerate(found.predictions):
        for name in _list_shapes(prediction, 1):
            values = np.nan_to_num(getattr(prediction, name)[kept])
            numbers[f"{name} {target + 1}"] = tuple(values.ravel().tolist())
    for target, ranking in enumerate(found.rankings, 1):
        by_name = {rank.name: rank for rank in ranking}
        ranks = [by_name[name] for name in group_by_column(encoded.model.inputs)]
        numbers[_RISES.format(target)] = tuple(rank.increase for rank in ranks)
        numbers[_ARE_CLEAR.format(target)] = tuple(float(rank.is_clear) for rank in ranks)
    return numbers


def _list_shapes(prediction: Prediction, rows: int) -> dict[str, tuple[int, ...]]:
    parts = {field.name: getattr(prediction, field.name) for field in fields(prediction)}
    return {name: (rows, *part.shape[1:]) for name, part in parts.items() if part is not None}


def _list_held_out(splits: Sequence[Fold]) -> Indexes:
    return np.sort(np.concatenate([fold.held_out for fold in splits]))


def _digest(encoded: EncodedRows, splits: Sequence[Fold]) -> int:
    """Of the rows in each fold, and of the settings that choose among a target's symbols."""
    settings = encoded.model.settings
    digest = zlib.crc32(repr((settings.cut_off, settings.cut_off_symbol, settings.class_weights)).encode())
    for fold in splits:
        for rows in (fold.train, fold.held_out):
            digest = zlib.crc32(encoded.hashes[rows].tobytes(), digest)
    return digest
