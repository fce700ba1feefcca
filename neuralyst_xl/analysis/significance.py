"""Rank tests of whether outputs follow targets more than by chance."""

from __future__ import annotations

import math

import numpy as np

from neuralyst_xl.analysis.ranges import Sampling
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.metrics import ScoredPredictions
from neuralyst_xl.engine.splits import sample

_CELLS_RANKED = 2_000_000


def measure_significance(scored: ScoredPredictions, sampling: Sampling) -> float:
    """A permutation test's z-score: in standard deviations of what shuffled cases would give."""
    if not scored.target.is_symbol:
        return measure_spearman(scored.prediction.values, scored.actual, sampling)
    assert scored.decision_scores is not None
    rows = sample(np.flatnonzero(np.isfinite(scored.actual)), _CELLS_RANKED // len(scored.target.symbols))
    if len(rows) < 2:
        return 0.0
    ranks = np.column_stack([_rank(column) for column in scored.decision_scores[rows].T])
    actual = scored.actual[rows].astype(int)
    truth = actual[:, None] == np.arange(ranks.shape[1])
    return _test_rank_sum(ranks, actual) / math.sqrt(
        _measure_inflation(ranks, truth.astype(float), sampling[rows])
    )


def measure_spearman(output: Floats, actual: Floats, sampling: Sampling) -> float:
    """Spearman's rank correlation: its t statistic, turned into a normal one."""
    if not (np.ptp(output) and np.ptp(actual)):
        return 0.0
    output, actual = _rank(output), _rank(actual)
    count = len(actual) / _measure_inflation(output[:, None], actual[:, None], sampling)
    correlation = float(np.corrcoef(output, actual)[0, 1])
    unexplained = max(1 - correlation**2, 1e-12)
    return math.copysign(math.sqrt(max(count - 2.5, 0) * -math.log(unexplained)), correlation)


def _measure_inflation(outputs: Floats, actuals: Floats, sampling: Sampling) -> float:
    """Moulton's factor: the rise in variance when both sides are correlated within groups or periods."""
    clusters = sampling.blocks(math.isqrt(sampling.count)) if sampling.in_time_order else sampling.clusters
    sizes = np.bincount(clusters)
    others_in_cluster = float(sizes @ (sizes - 1)) / len(clusters)
    if not others_in_cluster:
        return 1.0

    def correlate_within(columns: Floats) -> float:
        centred = columns - columns.mean(axis=0)
        total = float((centred**2).sum())
        together = sum(float((np.bincount(clusters, column) ** 2).sum()) for column in centred.T)
        return min(max((together - total) / (total * others_in_cluster), 0.0), 1.0) if total else 0.0

    return 1 + others_in_cluster * correlate_within(outputs) * correlate_within(actuals)


def _rank(values: Floats) -> Floats:
    """Centred on 0. Ties share their mean rank."""
    _, indexes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts + len(values)) / 2)[indexes]


def _test_rank_sum(ranks: Floats, actual: Indexes) -> float:
    """A rank-sum test: the true symbols' ranks, over the exact spread of their sum across all shuffles."""
    count = len(actual)
    shares = np.bincount(actual, minlength=ranks.shape[1]) / count
    variance = float(((ranks - (ranks @ shares)[:, None]) ** 2 @ shares).sum()) * count / (count - 1)
    return float(ranks[range(count), actual].sum() / variance**0.5) if variance > 1e-9 else 0.0
