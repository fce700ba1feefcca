"""The scores that a verdict quotes, each with its range."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.analysis import ranges
from neuralyst_xl.analysis.cut_offs import compute_gains
from neuralyst_xl.analysis.ranges import Estimate, Sampling
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.metrics import ACCURACY, AUC, COST, MAE, R2, RMSE, ScoredPredictions

MEDIAN_PERCENT, MEAN_PERCENT, BIAS, LIFT = "Median % error", "Mean % error", "Bias", "Lift in top tenth"
TOP_SHARE = 0.1


def estimate_scores(scored: ScoredPredictions, sampling: Sampling, positive: int) -> dict[str, Estimate]:
    if scored.target.is_symbol:
        return _estimate_for_symbols(scored, sampling, positive)
    errors = scored.prediction.values - scored.actual
    found = {}
    # In a series, R² rewards following the level, and changes with the length of the period.
    # Near 0 it says nothing, and folds pull it down.
    if scored.r2 is not None and scored.r2 >= 0.01 and not sampling.in_time_order:
        found[R2] = ranges.estimate_r2(scored.r2, errors, scored.actual, sampling)
    found[MAE] = ranges.estimate_positive_mean(np.abs(errors), sampling)
    found[RMSE] = ranges.estimate_rmse(errors, sampling)
    if (shares := measure_relative_errors(scored)) is not None:
        found[MEDIAN_PERCENT] = ranges.estimate_median(shares, sampling)
        found[MEAN_PERCENT] = ranges.estimate_positive_mean(shares, sampling)
    return found | {BIAS: ranges.estimate_mean(errors, sampling)}


def measure_relative_errors(scored: ScoredPredictions) -> Floats | None:
    """None unless every actual value is above zero: near zero, a percentage means nothing."""
    return np.abs(scored.prediction.values / scored.actual - 1) if scored.actual.min() > 0 else None


def _estimate_for_symbols(
    scored: ScoredPredictions, sampling: Sampling, positive: int
) -> dict[str, Estimate]:
    found = {COST: ranges.estimate_positive_mean(scored.losses, sampling)} if scored.costs else {}
    found[ACCURACY] = ranges.estimate_share(
        (scored.prediction.values == scored.actual).astype(float), sampling
    )
    if (auc := scored.auc) is None or scored.decision_scores is None:
        return found
    symbols = scored.separable_symbols()
    has_lift = scored.is_binary and positive in symbols
    # With more than two symbols, the rarest gives the widest range.
    symbol = positive if has_lift else min(symbols, key=lambda index: np.sum(scored.actual == index))
    scores, is_symbol = scored.decision_scores[:, symbol], scored.actual == symbol
    found[AUC] = ranges.estimate_auc(auc, scores, is_symbol, sampling)
    if has_lift:
        gain = float(compute_gains(scored, positive, np.array([TOP_SHARE]))[0])
        caught = _mark_top(scores[is_symbol], gain)
        found[LIFT] = ranges.estimate_share(caught, sampling[is_symbol]).times(1 / TOP_SHARE)
    return found


def _mark_top(scores: Floats, share: float) -> Floats:
    """1 for the highest `share` of the rows, and a fraction for the row at the edge."""
    return np.clip(share * len(scores) - np.argsort(np.argsort(-scores)), 0, 1)
