"""95% confidence intervals for scores, on rows that need not be independent."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask

_Z = 1.96
_LONG_BLOCKS = 6
_MOST_CORRELATION = 0.99
_WIDEST_LOG = 5.0


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def times(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


@dataclass(frozen=True)
class Sampling:
    """How some rows depend on one another."""

    clusters: Indexes  # For each row, from 0 with none unused: its group, or its date's place in time.
    in_time_order: bool = False
    widening: float = 1.0  # Of standard errors, for uncertainty that the rows themselves cannot show.

    @staticmethod
    def of(keys: Floats | Indexes, in_time_order: bool = False, widening: float = 1.0) -> Sampling:
        return Sampling(np.unique(keys, return_inverse=True)[1], in_time_order, widening)

    def __getitem__(self, which: Mask | Indexes) -> Sampling:
        return replace(self, clusters=np.unique(self.clusters[which], return_inverse=True)[1])

    @property
    def count(self) -> int:
        return int(self.clusters.max()) + 1

    def blocks(self, count: int) -> Indexes:
        """In time order, runs of dates."""
        return self.clusters * min(count, self.count) // self.count

    def count_effective(self, values: Floats) -> float:
        """The effective sample size: how many independent rows would give as sure a mean of `values`."""
        centred = values - values.mean()
        if not np.ptp(values):
            return float(self.count)
        centred /= np.abs(centred).max()
        effect = _measure_design_effect(centred, self.clusters)
        if self.in_time_order and self.count > 2:
            sums = np.bincount(self.clusters, centred)
            autocorrelation = float(sums[1:] @ sums[:-1]) / max(float(sums @ sums), 1e-300)
            # A short sample understates its autocorrelation (Kendall).
            autocorrelation = min(
                max(autocorrelation + (1 + 3 * autocorrelation) / self.count, 0.0), _MOST_CORRELATION
            )
            effect = max(
                effect * (1 + autocorrelation) / (1 - autocorrelation),
                _measure_design_effect(centred, self.blocks(_LONG_BLOCKS)),
            )
        return max(len(values) / effect, 1.0)

    def standard_error(self, values: Floats) -> float:
        scale = float(np.abs(values).max()) or 1.0  # The square of an extreme number is 0 or infinite.
        return scale * float(np.std(values / scale)) / math.sqrt(max(self.count_effective(values) - 1, 1))

    def margin(self, values: Floats) -> float:
        """Half the range of the mean of `values`."""
        freedom = max(min(self.count_effective(values), self.count) - 1, 2)
        # Student's t, by Fisher's expansion.
        t = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
        return t * self.widening * self.standard_error(values)

    def measure_clustered_lead(self, losses: Floats, baseline_losses: Floats) -> float:
        """The paired z statistic against a baseline, by a standard error that allows for dependent rows."""
        gains = baseline_losses - losses
        gains /= np.abs(gains).max() or 1.0
        return float(gains.mean() / max(self.standard_error(gains), 1e-9))


def estimate_mean(values: Floats, sampling: Sampling) -> Estimate:
    mean, margin = float(values.mean()), sampling.margin(values)
    return Estimate(mean, mean - margin, mean + margin)


def estimate_positive_mean(values: Floats, sampling: Sampling) -> Estimate:
    """On the log scale, since errors are skewed and never negative."""
    mean = float(values.mean())
    return _spread_by_ratio(mean, sampling.margin(values / mean) if mean else 0.0)


def estimate_rmse(errors: Floats, sampling: Sampling) -> Estimate:
    scale = float(np.abs(errors).max()) or 1.0
    return Estimate(*map(math.sqrt, estimate_positive_mean((errors / scale) ** 2, sampling))).times(scale)


def estimate_r2(r2: float, errors: Floats, actual: Floats, sampling: Sampling) -> Estimate:
    """By the delta method, on the log of the share that is not explained."""
    if not errors.any():
        return Estimate(r2, r2, r2)
    missed, spread = ((part / np.abs(part).max()) ** 2 for part in (errors, actual - actual.mean()))
    left = _spread_by_ratio(1 - r2, sampling.margin(missed / missed.mean() - spread / spread.mean()))
    return Estimate(r2, 1 - left.high, 1 - left.low)


def estimate_share(marks: Floats, sampling: Sampling) -> Estimate:
    """Wilson's interval, which has width even when every row is right."""
    share, shrinkage = float(marks.mean()), (_Z * sampling.widening) ** 2 / sampling.count_effective(marks)
    middle, margin = share + shrinkage / 2, math.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4)
    return Estimate(
        share, max((middle - margin) / (1 + shrinkage), 0.0), min((middle + margin) / (1 + shrinkage), 1.0)
    )


def estimate_median(values: Floats, sampling: Sampling) -> Estimate:
    """Woodruff's interval: the quantiles at the ends of the range for the share below the median."""
    median = float(np.median(values))
    margin = min(sampling.margin((values <= median).astype(np.float64)), 0.5)
    low, high = np.quantile(values, [0.5 - margin, 0.5 + margin]).tolist()
    return Estimate(median, low, high)


def estimate_auc(auc: float, scores: Floats, is_positive: Mask, sampling: Sampling) -> Estimate:
    """Newcombe's score interval, with Hanley and McNeil's variance."""
    positives, negatives = (
        sampling[side].count_effective(scores[side]) for side in (is_positive, ~is_positive)
    )
    areas = np.append(np.linspace(0, 1, 2001), auc)
    pairs = (positives - 1) * (1 - areas) / (2 - areas) + (negatives - 1) * areas / (1 + areas)
    mirrored = (negatives - 1) * (1 - areas) / (2 - areas) + (positives - 1) * areas / (1 + areas)
    variance = areas * (1 - areas) * (1 + (pairs + mirrored) / 2) / (positives * negatives)
    inside = areas[(areas - auc) ** 2 <= (_Z * sampling.widening) ** 2 * variance]
    return Estimate(auc, float(inside.min(initial=auc)), float(inside.max(initial=auc)))


def _spread_by_ratio(value: float, log_margin: float) -> Estimate:
    ratio = math.exp(min(log_margin, _WIDEST_LOG))
    return Estimate(value, value / ratio, value * ratio)


def _measure_design_effect(centred: Floats, clusters: Indexes) -> float:
    """The cluster-robust variance of a mean, over what independent rows would give. At least 1."""
    sums = np.bincount(clusters, centred)
    if len(sums) < 2:
        return float(len(centred))
    correction = len(sums) / (len(sums) - 1) * (len(centred) - 1) / len(centred)
    return max(float(sums @ sums / (centred @ centred)) * correction, 1.0)
