"""90% intervals: each series' spread by its smoothing model, stretched to cover the backtest's errors."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.engine.arrays import Floats

COVERAGE = 0.9
_PRIOR = 1.8  # A little over the normal 1.645, since the spread leaves out the error of the model itself.
_PRIOR_FORECASTS = 4.0
_BANDS = 3


def calibrate(ratios: Floats, independent: float) -> Floats:
    """How many spreads each step's interval reaches to each side.

    `ratios` are absolute errors over their spreads, by forecast and step, with NaN for what is not yet known.
    """
    bands = np.array_split(np.arange(ratios.shape[1]), min(_BANDS, ratios.shape[1]))
    known = ratios[~np.isnan(ratios)]
    if not len(known):
        return np.full(ratios.shape[1], _PRIOR)
    weight = independent / (independent + _PRIOR_FORECASTS)
    level = min(COVERAGE * (1 + 1 / len(known)), 1)
    overall = _shrink(float(np.quantile(known, level)), _PRIOR, weight)
    multipliers = []
    for band in bands:
        part = ratios[:, band][~np.isnan(ratios[:, band])]
        multipliers.append(
            _shrink(float(np.quantile(part, level)), overall, weight**4) if len(part) else overall
        )
    return np.interp(np.arange(ratios.shape[1]), [band.mean() for band in bands], multipliers)


def _shrink(found: float, prior: float, weight: float) -> float:
    return prior + weight * (found - prior)


def place_interval(mean: Floats, reach: Floats, floors: Floats) -> tuple[Floats, Floats]:
    return np.maximum(mean - reach, floors), mean + reach
