"""Permutation importance: which inputs matter, found by shuffling each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from neuralyst_xl.analysis.trials import count_affordable_rows, predict_trials
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import Examples
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import InferenceGraph, Prediction
from neuralyst_xl.engine.metrics import measure_lead, square_errors
from neuralyst_xl.engine.splits import sample

_MOST_SHUFFLED_ROWS = 3000
_MOST_SHUFFLES = 30
_CRITICAL_Z = 2.0  # Standard errors.


class Importance(NamedTuple):
    name: str
    increase: float  # In RMS error, when it is shuffled.
    is_clear: bool  # Luck in the choice of rows would seldom give so large a rise.


Ranking = list[Importance]  # The largest rise first.


def rank_inputs(
    graph: InferenceGraph, examples: Examples, groups: Mapping[str, Sequence[int]]
) -> list[Ranking]:
    """For each target, how much its RMS error rises when a group of inputs is shuffled among the rows."""
    return rank_by_errors(groups, measure_shuffled_errors(graph, examples, list(groups.values())))


def measure_shuffled_errors(
    graph: InferenceGraph, examples: Examples, groups: Sequence[Sequence[int]], parts: int = 1
) -> Floats:
    """Squared errors by trial, target and row. The first trial shuffles nothing, and each other one a group.

    Where the rows are one of several `parts`, they get that share of the work.
    """
    afforded = count_affordable_rows(graph, len(groups) * parts, _MOST_SHUFFLED_ROWS // parts)
    examples = sample(examples, afforded)
    random = np.random.default_rng(0)
    shuffles = min(afforded // len(examples), _MOST_SHUFFLES)
    permutations = np.concatenate([random.permutation(len(examples)) for _ in range(shuffles)])
    inputs, targets = np.tile(examples.inputs, (shuffles, 1)), np.tile(examples.targets, (shuffles, 1))

    def shuffle(indexes: Sequence[int]) -> Floats:
        mixed = inputs.copy()
        mixed[:, indexes] = examples.inputs[:, indexes][permutations]
        return mixed

    trials = predict_trials(graph, map(shuffle, [[], *groups]))

    def average_squares(predictions: Sequence[Prediction]) -> Floats:
        """By target and row, as the mean over the shuffles."""
        each = map(_square_errors, (head.target for head in graph.heads), predictions, targets.T)
        return np.reshape(list(each), (len(predictions), shuffles, -1)).mean(axis=1)

    return np.array(list(map(average_squares, trials)))


def rank_by_errors(names: Iterable[str], errors: Floats) -> list[Ranking]:
    """`errors` are those of `measure_shuffled_errors`, and `names` those of its groups."""
    before, *shuffled = errors
    ranks = [
        list(map(partial(_measure_importance, name), before, after))
        for name, after in zip(names, shuffled, strict=True)
    ]
    return list(map(sort_ranking, zip(*ranks, strict=True)))


def sort_ranking(ranks: Iterable[Importance]) -> Ranking:
    return sorted(ranks, key=lambda rank: -rank.increase)


def _measure_importance(name: str, before: Floats, after: Floats) -> Importance:
    return Importance(
        name, float(after.mean() ** 0.5 - before.mean() ** 0.5), measure_lead(before, after) >= _CRITICAL_Z
    )


def _square_errors(target: ColumnEncoding, prediction: Prediction, actual: Floats) -> Floats:
    """A position is scored by its distance from the symbol, which is finer than right or wrong."""
    if prediction.positions is None:
        return square_errors(target, prediction, actual)
    return np.minimum(np.abs(actual + 0.5 - prediction.positions) / len(target.symbols), 1.0) ** 2
