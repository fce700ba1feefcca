"""The statistical forecasts of one series: automatic exponential smoothing, and Theta."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.forecasting.seasons import find_pattern, interpolate, is_seasonal
from neuralyst_xl.engine.forecasting.smoothing import ADDITIVE, DAMPED, MULTIPLICATIVE, NONE, EtsForm, fit_ets

_FEWEST_VALUES = 5
# The likelihood judges one step ahead. Further out, an undamped trend does worse, and an average better.
_UNDAMPED_PENALTY = 4.0
_TEMPERATURE = 3.0
_NO_SEASON = np.zeros(1)
_SIMPLE = (ADDITIVE, NONE, NONE)


@dataclass(frozen=True)
class Smoothed:
    forecast: Floats
    spread: Floats  # The standard deviation of each step's error, by the model.
    filled: Floats  # The series, with a forecast in each gap.
    has_season: bool = False  # Whether the seasonal models carry most of the weight.


def forecast_series(values: Floats, season: int, steps: int, longest: int) -> tuple[Floats, ...]:
    """From the last `longest` known values: both forecasts, their spread, and the series with no gaps."""
    known = np.flatnonzero(~np.isnan(values))
    start, filled = known[-longest:][0], values.copy()
    smoothed = smooth_exponentially(values[start:], season, steps)
    filled[known[0] :] = interpolate(values[known[0] :])
    filled[start:] = smoothed.filled
    theta = forecast_theta(smoothed.filled, season, steps, has_season=smoothed.has_season)
    return smoothed.forecast, theta, smoothed.spread, filled


def smooth_exponentially(values: Floats, season: int, steps: int) -> Smoothed:
    """The ETS models, averaged by tempered Akaike weights. The first value must be known."""
    known = values[~np.isnan(values)]
    size = float(np.abs(known).mean())
    if len(known) < _FEWEST_VALUES or not np.ptp(known):
        noise = np.abs(np.diff(known)).mean() * 1.25 if len(known) > 1 else size / 4
        spread = noise * np.sqrt(np.arange(1, steps + 1))
        return Smoothed(np.full(steps, (known[-1] + known.mean()) / 2), spread, interpolate(values))
    scaled, criteria, fits = values / size, [], []
    for kind, first in _list_seasons(scaled, season).items():
        start = _guess_start(scaled, kind, first)
        for form in _list_forms(kind, known):
            count = 3 + (0, 2, 3)[form[1]] + (season if kind else 0)
            if len(known) > count + 1:
                deviance, fitted, parameters = fit_ets(scaled, form, first, start, steps)
                penalty = 2 * count * len(known) / (len(known) - count - 1)
                criteria.append(deviance + penalty + (_UNDAMPED_PENALTY if form[1] == ADDITIVE else 0))
                fits.append((form, fitted, parameters, len(known) / (len(known) - count + 1)))
    weights = np.exp((min(criteria) - np.array(criteria)) / (2 * _TEMPERATURE))
    likely = np.flatnonzero(weights > 0.01)
    weights = weights[likely] / weights[likely].sum()
    paths = np.array([fits[index][1] for index in likely])
    mean = weights @ paths
    variances = np.array([_estimate_variance(scaled, season, *fits[index]) for index in likely])
    spread = np.sqrt(weights @ (variances + (paths - mean)[:, len(values) :] ** 2))
    filled = np.where(np.isnan(values), size * mean[: len(values)], values)
    has_season = weights @ [fits[index][0][2] != NONE for index in likely] > 0.5
    return Smoothed(size * mean[len(values) :], size * spread, filled, bool(has_season))


def _list_seasons(values: Floats, season: int) -> dict[int, Floats]:
    seasons = {NONE: _NO_SEASON}
    if season > 1 and len(values) > season + 4:
        seasons[ADDITIVE] = find_pattern(values, season, as_ratios=False)
        if np.nanmin(values) > 0:
            seasons[MULTIPLICATIVE] = find_pattern(values, season, as_ratios=True)
    return seasons


def _list_forms(season_kind: int, known: Floats) -> list[EtsForm]:
    errors = [ADDITIVE] if season_kind != MULTIPLICATIVE else []
    errors += [MULTIPLICATIVE] if known.min() > 0 else []
    return [(error, trend, season_kind) for error in errors for trend in (NONE, ADDITIVE, DAMPED)]


def _guess_start(values: Floats, season_kind: int, first: Floats) -> tuple[float, float, float]:
    tiled = np.resize(first, len(values))
    plain = interpolate(values / tiled if season_kind == MULTIPLICATIVE else values - tiled)
    slope = (plain[-3:].mean() - plain[:3].mean()) / len(plain)
    return plain[:4].mean(), slope, np.abs(np.diff(plain[:24])).mean() + 1e-3


def _estimate_variance(
    values: Floats, season: int, form: EtsForm, fitted: Floats, parameters: Floats, correction: float
) -> Floats:
    """Of each step's error. Recent errors count for more, since the noise of a series changes."""
    alpha, beta, gamma, phi = parameters
    past, future = fitted[: len(values)], fitted[len(values) :]
    known = np.flatnonzero(~np.isnan(values))
    errors = (values - past)[known] / (past[known] if form[0] == MULTIPLICATIVE else 1)
    recency = 0.5 ** ((known[-1] - known) / max(3 * season, 24))
    variance = correction * np.average(errors**2, weights=recency)
    late = len(values) - 1 - known[-1]
    lags = np.arange(1, len(future) + late)
    impacts = alpha + beta * np.cumsum(phi**lags) + np.where(lags % season == 0, gamma, 0)
    variances = variance * (1 + np.r_[0, np.cumsum(impacts**2)])[late:]
    if form[0] == MULTIPLICATIVE:
        return variances * np.maximum(future, past[-season:].min() / 2) ** 2
    return variances


def forecast_theta(values: Floats, season: int, steps: int, *, has_season: bool = False) -> Floats:
    """Simple smoothing with half the linear trend as its drift, on the series without its season.

    The usual test misses even a plain season in a few years of values, so `has_season` can vouch for one.
    """
    if len(values) < _FEWEST_VALUES or not np.ptp(values):
        return np.full(steps, values[-1])
    count, as_ratios = len(values), bool(values.min() > 0)
    pattern = np.full(count + steps, 1.0 if as_ratios else 0.0)
    if has_season or is_seasonal(values, season):
        pattern = np.resize(find_pattern(values, season, as_ratios=as_ratios), count + steps)
    plain = values / pattern[:count] if as_ratios else values - pattern[:count]
    size = np.abs(plain).mean() or 1.0
    start = _guess_start(plain / size, NONE, _NO_SEASON)
    _, fitted, (alpha, *_) = fit_ets(plain / size, _SIMPLE, _NO_SEASON, start, steps)
    times = np.arange(count) - (count - 1) / 2
    slope = times @ plain / (times @ times)
    forecast = size * fitted[count:] + slope / 2 * (np.arange(steps) + (1 - (1 - alpha) ** count) / alpha)
    return forecast * pattern[count:] if as_ratios else forecast + pattern[count:]
