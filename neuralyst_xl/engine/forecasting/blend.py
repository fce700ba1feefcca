"""How much each method counts in the forecast: a prior, moved as far as the backtest warrants."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.maths import softmax

METHODS = ("network", "exponential smoothing", "Theta", "last value")
_PARTS = 10
_SHARES = (
    np.array([(a, b, _PARTS - a - b) for a in range(_PARTS + 1) for b in range(_PARTS + 1 - a)]) / _PARTS
)
_PRIOR_DEVIATION = 0.22  # The standard deviation of the prior on each share.
_MOST_FORECASTS = 2000


def guess_shares(windows: int) -> Floats:
    """The prior: the network's share grows with the number of its training windows."""
    network = 0.55 * windows / (windows + 250)
    return np.array([network, (1 - network) / 2, (1 - network) / 2])


def weigh_methods(errors: Floats, windows: int, independent: float) -> Floats:
    """The posterior mean of the shares of all the methods but the last value.

    `errors` are scaled, by method, forecast and step, with NaN for what is not yet known. `independent` is
    how many of those forecasts do not overlap.
    """
    errors = errors[:, ~np.isnan(errors).all(axis=(0, 2))]
    errors = errors[:, :: errors.shape[1] // _MOST_FORECASTS + 1]
    errors = errors[:, ~np.isnan(errors).any(axis=0)]
    if not errors.size:
        return guess_shares(windows)
    shares = _SHARES if windows else _SHARES[_SHARES[:, 0] == 0]
    losses = np.array([np.abs(each @ errors).mean() for each in shares]) + 1e-9
    # Series rise and fall together, so many of them are less evidence than their number.
    effective_count = 60 * independent / (independent + 15)
    log_prior = -((shares - guess_shares(windows)) ** 2).sum(axis=1) / (4 * _PRIOR_DEVIATION**2)
    return softmax(log_prior - effective_count * np.log(losses)) @ shares


def weigh_last_value(blended: Floats, last: Floats, independent: float) -> float:
    """Its share, by the errors of both. A lead over it that luck could give is no reason to leave it.

    In a random walk, the blend would otherwise follow whatever drift the past had by chance. In a few
    forecasts, though, a real lead is as easily missed, so the last value gets nothing from a short backtest.
    """
    is_known = ~np.isnan(blended + last)
    if not np.abs(last[is_known]).sum():
        return 0.0
    lead = 1 - np.abs(blended[is_known]).sum() / np.abs(last[is_known]).sum()
    deviation = min(0.3 / np.sqrt(independent), 0.1)  # About the standard deviation of that lead.
    return float(np.clip(2 - lead / deviation, 0, 1) * np.clip((independent - 6) / 6, 0, 0.9))
