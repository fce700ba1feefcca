"""The network and its baselines, on the rows of each mode."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from neuralyst_xl.analysis.baselines import (
    GUESSING,
    LAST_TAUGHT,
    LINEAR,
    PREVIOUS,
    LinearModel,
    choose_cheapest,
    predict_earlier,
)
from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import Head, InferenceGraph, OutputRule, Prediction
from neuralyst_xl.engine.metrics import ScoredPredictions, predict_guess

NETWORK = "Network"


@dataclass(frozen=True)
class Comparison:
    """For one target: the scored predictions, by mode and then by method. The judged mode is first."""

    target: ColumnEncoding
    modes: dict[Mode, dict[str, ScoredPredictions]] = field(default_factory=dict)

    @property
    def judged(self) -> dict[str, ScoredPredictions]:
        return next(iter(self.modes.values()))


def compare_with_baselines(report_data: ReportData, linear: LinearModel) -> list[Comparison]:
    predicted = report_data.predicted
    found = [Comparison(head.target) for head in predicted.graph.heads]
    for mode in (mode for mode in (Mode.TEST, Mode.VALIDATE, Mode.TRAIN) if mode in report_data.modes):
        indexes = predicted.find_scorable(mode)
        predictions = [prediction[indexes] for prediction in predicted.predictions]
        learned = None if mode == Mode.TRAIN else report_data.find_learned_rows(mode)
        fitted = linear.predict(report_data.select_examples(indexes).inputs)
        scored = score_methods(report_data, indexes, predictions, fitted, learned)
        for comparison, by_method in zip(found, scored, strict=True):
            comparison.modes[mode] = by_method
    return found


def score_methods(
    report_data: ReportData,
    indexes: Indexes,
    predictions: Sequence[Prediction],
    linear: Iterable[Prediction],
    learned: Mask | None,
    fold_means: Floats | None = None,
) -> list[dict[str, ScoredPredictions]]:
    """For each target, the network and its baselines on some of the frame's rows.

    `fold_means` are the targets' means where the predictions are a fold's, and not the stored network's.
    """
    graph, examples = report_data.graph, report_data.select_examples(indexes)
    nets = _compute_nets(graph, examples.inputs) if fold_means is None else None
    earlier = _find_earlier_rows(report_data, indexes, learned)
    found = []
    for at, (head, fitted) in enumerate(zip(graph.heads, linear, strict=True)):
        target = head.target if fold_means is None else replace(head.target, mean=float(fold_means[at]))
        guess, actual = predict_guess(target, len(indexes), head.costs), examples.targets[:, at]
        every_target = report_data.predicted.encoded.targets[:, at]
        baselines = {
            LINEAR: choose_cheapest(fitted, head.costs),
            **{name: predict_earlier(every_target, rows, guess) for name, rows in earlier.items()},
            GUESSING: guess,
        }
        network = _score_network(head, actual, predictions[at], guess, nets)
        found.append(
            {NETWORK: network}
            | {
                method: replace(network, prediction=baseline, decision_scores=baseline.probabilities)
                for method, baseline in baselines.items()
            }
        )
    return found


def _find_earlier_rows(report_data: ReportData, indexes: Indexes, learned: Mask | None) -> dict[str, Indexes]:
    """A network with no Target Lags knows a series only as far as the last row that taught it."""
    structure = report_data.structure
    if not structure.in_time_order:
        return {}
    earlier = {PREVIOUS: structure.previous[indexes]}
    if learned is not None and not report_data.model.settings.target_lags:
        earlier[LAST_TAUGHT] = replace(structure, is_known=learned).previous[indexes]
    return earlier


def _score_network(
    head: Head, actual: Floats, prediction: Prediction, guess: Prediction, nets: Floats | None
) -> ScoredPredictions:
    """A row with no output gets a wrong symbol and a middling rank, or the guess of a number."""
    is_missing, scores = np.isnan(prediction.values), _choose_decision_scores(head, prediction, nets)
    if is_missing.any():
        values = np.where(is_missing, -1.0 if head.target.is_symbol else guess.values, prediction.values)
        prediction = replace(prediction, values=values)
        if prediction.probabilities is not None:
            chances = np.where(is_missing[:, None], head.target.shares, prediction.probabilities)
            prediction = replace(prediction, probabilities=chances)
        if scores is not None:
            middle = 0.0 if is_missing.all() else np.median(scores[~is_missing], axis=0)
            scores = np.where(is_missing[:, None], middle, scores)
    return ScoredPredictions(head.target, actual, prediction, scores, head.costs)


def _compute_nets(graph: InferenceGraph, inputs: Floats) -> Floats | None:
    """The output neurons' values, for a network that gives neither probabilities nor positions."""
    if not any(head.rule in (OutputRule.FIRES, OutputRule.LARGEST) for head in graph.heads):
        return None
    neurons = range(len(graph.layers[-1].thresholds))
    bare = tuple(Head(graph.heads[0].target, OutputRule.NUMBER, neuron) for neuron in neurons)
    return np.column_stack([prediction.values for prediction in replace(graph, heads=bare).predict(inputs)])


def _choose_decision_scores(head: Head, prediction: Prediction, nets: Floats | None) -> Floats | None:
    """What a ROC curve ranks by: the probabilities, the output neurons' values, or just the answers."""
    symbols = len(head.target.symbols)
    if not symbols or prediction.probabilities is not None:
        return prediction.probabilities
    if prediction.positions is not None:
        level = prediction.positions[:, None]
        return level * [-1, 1] if symbols == 2 else -np.abs(level - np.arange(symbols) - 0.5)
    if nets is not None:
        return nets[:, head.neurons] * ([-1, 1] if symbols == 2 else 1)
    return (prediction.values[:, None] == np.arange(symbols)).astype(np.float64)
