"""The rows that a verdict rests on: those that had least to do with training, and every method's score."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.analysis.baselines import GUESSING, LinearModel
from neuralyst_xl.analysis.comparison import NETWORK, score_methods
from neuralyst_xl.analysis.cross_validation import join_predictions, mark_only_as_train
from neuralyst_xl.analysis.data import ReportData, select_baseline_examples
from neuralyst_xl.analysis.ranges import Sampling
from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.encoding.codes import count_codes
from neuralyst_xl.engine.encoding.cross_fitting import cross_fit
from neuralyst_xl.engine.encoding.rows import EncodedRows, encode_rows
from neuralyst_xl.engine.graph import Prediction, group_by_label
from neuralyst_xl.engine.grouping import max_by_group, min_by_group
from neuralyst_xl.engine.metrics import ScoredPredictions, measure_skill
from neuralyst_xl.engine.pipeline import select_training_data
from neuralyst_xl.engine.splits import Fold, sample

_FEWEST_FAIR_ROWS = 20
# Folds share their training rows, and none of them is the stored network.
_FOLDS_WIDENING = 1.25
# A later period strays from the long-run score as far as the one that was tested does.
_SERIES_WIDENING = math.sqrt(2)
_MOST_ROWS_FOR_WORDS = 20_000
_CLEARLY_WORSE = 3.0  # Standard errors.


@dataclass(frozen=True)
class Evidence:
    mode: Mode | None  # None for a cross-validation.
    indexes: Indexes  # In the frame, ascending.
    targets: list[dict[str, ScoredPredictions]]  # By method. A row with no output counts as a miss.
    has_output: Mask
    sampling: Sampling
    # Held-out rows that share a group with rows that taught the network, or lie between them in time.
    leaked: int = 0
    is_fair: bool = True  # They are left out. If not, too few others remained.

    def __len__(self) -> int:
        return len(self.indexes)

    @property
    def name(self) -> str:
        return "cross-validated" if self.mode is None else self.mode.name

    def answered(self, target: int) -> ScoredPredictions:
        """The network's predictions, without the rows that have none."""
        return select_rows(self.targets[target][NETWORK], self.has_output)


def select_rows(scored: ScoredPredictions, rows: Mask) -> ScoredPredictions:
    scores = None if scored.decision_scores is None else scored.decision_scores[rows]
    return replace(
        scored, actual=scored.actual[rows], prediction=scored.prediction[rows], decision_scores=scores
    )


def gather_evidence(report_data: ReportData, linear: LinearModel) -> Evidence:
    """A cross-validation has more rows, and is preferred unless the stored network contradicts it."""
    held_out = _gather_held_out(report_data, linear)
    if report_data.cross_validation is None or report_data.withheld or not report_data.model.epochs:
        return held_out
    folded = _gather_folds(report_data)
    return (
        held_out if any(_contradicts(held_out, folded, at) for at in range(len(folded.targets))) else folded
    )


def _gather_held_out(report_data: ReportData, linear: LinearModel) -> Evidence:
    predicted = report_data.predicted
    modes, has_targets = predicted.encoded.modes, predicted.encoded.has_targets
    has_tests = not report_data.withheld and (has_targets & (modes == Mode.TEST)).any()
    mode = Mode.TEST if has_tests else report_data.judged
    indexes = np.flatnonzero(has_targets & (modes == mode))
    learned = report_data.find_learned_rows(mode)
    is_leaked = _find_leaked(report_data, indexes, learned) if mode != Mode.TRAIN else np.zeros(0, bool)
    leaked = int(is_leaked.sum())
    is_fair = len(indexes) - leaked >= min(_FEWEST_FAIR_ROWS, len(indexes) / 2)
    if leaked and is_fair:
        indexes = indexes[~is_leaked]
    predictions = [prediction[indexes] for prediction in predicted.predictions]
    fitted = linear.predict(report_data.select_examples(indexes).inputs)
    targets = score_methods(
        report_data, indexes, predictions, fitted, learned if mode != Mode.TRAIN else None
    )
    has_output = ~np.isnan(predictions[0].values)
    return Evidence(mode, indexes, targets, has_output, _find_sampling(report_data, indexes), leaked, is_fair)


def _find_leaked(report_data: ReportData, indexes: Indexes, learned: Mask) -> Mask:
    structure = report_data.structure
    if structure.in_time_order:
        series, times = structure.series_codes, structure.times
        first = min_by_group(series[learned], times[learned], count_codes(series))
        last = max_by_group(series[learned], times[learned], count_codes(series))
        is_between = (first[series[indexes]] <= times[indexes]) & (times[indexes] < last[series[indexes]])
    else:
        is_between = np.zeros(len(indexes), bool)
    if structure.groups is None or (structure.in_time_order and _is_panel(report_data)):
        return is_between
    return is_between | np.isin(structure.groups[indexes], structure.groups[learned])


def _is_panel(report_data: ReportData) -> bool:
    """Each group's own past is then a baseline, so knowing the group gains the network nothing."""
    return bool(report_data.structure.series or report_data.model.settings.lookback)


def _gather_folds(report_data: ReportData) -> Evidence:
    found = report_data.cross_validation
    assert found is not None
    positions = np.full(len(report_data.predicted.encoded.rows), -1)
    positions[found.indexes] = np.arange(len(found.indexes))
    folds = [Fold(fold.train, fold.held_out[positions[fold.held_out] >= 0]) for fold in found.splits]
    folds = [fold for fold in folds if len(fold.held_out)]
    parts = [
        _score_fold(
            report_data, fold, [prediction[positions[fold.held_out]] for prediction in found.predictions]
        )
        for fold in folds
    ]
    indexes = np.concatenate([fold.held_out for fold in folds])
    order = np.argsort(indexes)
    targets = [
        {method: _join([part[method] for part in by_fold], order) for method in by_fold[0]}
        for by_fold in zip(*parts, strict=True)
    ]
    indexes = indexes[order]
    has_output = ~np.isnan(found.predictions[0].values[positions[indexes]])
    return Evidence(None, indexes, targets, has_output, _find_sampling(report_data, indexes, _FOLDS_WIDENING))


def _score_fold(
    report_data: ReportData, fold: Fold, predictions: Sequence[Prediction]
) -> list[dict[str, ScoredPredictions]]:
    """The linear model and the mean too are fitted without the fold's rows."""
    encoded = _refit_word_scores(report_data, fold)
    train, held_out = (select_baseline_examples(encoded, rows) for rows in (fold.train, fold.held_out))
    learned = np.isin(np.arange(len(encoded.rows)), fold.train)
    fitted = LinearModel(encoded.model.inputs, encoded.model.targets, train).predict(held_out.inputs)
    return score_methods(
        report_data, fold.held_out, predictions, fitted, learned, fold_means=train.targets.mean(axis=0)
    )


def _refit_word_scores(report_data: ReportData, fold: Fold) -> EncodedRows:
    """The stored scores were fitted to the targets of the fold's rows, and would give those away."""
    model = report_data.model
    plain = tuple(model.inputs[first] for first, *_ in group_by_label(model.inputs).values())
    if not any(encoding.score for encoding in plain):
        return report_data.predicted.encoded
    model = replace(model, inputs=plain)
    frame = mark_only_as_train(report_data.frame, sample(fold.train, _MOST_ROWS_FOR_WORDS))
    fitted = cross_fit(model, select_training_data(model, frame)[0], frame)
    return encode_rows(fitted.finish(fitted.model), frame)


def _join(parts: Sequence[ScoredPredictions], order: Indexes) -> ScoredPredictions:
    scores = [part.decision_scores for part in parts if part.decision_scores is not None]
    return replace(
        parts[0],
        actual=np.concatenate([part.actual for part in parts])[order],
        prediction=join_predictions([part.prediction for part in parts], order),
        decision_scores=np.concatenate(scores)[order] if scores else None,
    )


def _find_sampling(report_data: ReportData, indexes: Indexes, widening: float = 1.0) -> Sampling:
    structure = report_data.structure
    if structure.in_time_order:
        return Sampling.of(structure.times[indexes], True, _SERIES_WIDENING)
    return Sampling.of(indexes if structure.groups is None else structure.groups[indexes], False, widening)


def _contradicts(held_out: Evidence, folded: Evidence, target: int) -> bool:
    """Whether the stored network is poor on its own rows, and significantly worse than the folds are."""
    own, by_folds = held_out.targets[target], folded.targets[target][NETWORK]
    if len(held_out) < 5 or measure_skill(own[NETWORK], own[GUESSING]) >= 0.25:
        return False
    standard_error = math.hypot(
        held_out.sampling.standard_error(own[NETWORK].losses), folded.sampling.standard_error(by_folds.losses)
    )
    return own[NETWORK].loss - by_folds.loss > _CLEARLY_WORSE * standard_error
