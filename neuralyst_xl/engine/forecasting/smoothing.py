"""Exponential smoothing in state space form (ETS), and the Theta method, for one series with gaps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.jit import cached_njit

NONE, ADDITIVE, MULTIPLICATIVE = 0, 1, 2  # Of the error and the season.
DAMPED = 2  # Of the trend, which may also be NONE or ADDITIVE.
_FAILED = 1e300
_EXACT = 1e-12  # A mean squared error below this, of a series near 1, is rounding.

EtsForm = tuple[int, int, int]  # The error, the trend and the season.


@cached_njit(nogil=True, error_model="numpy")
def _unpack(point: Floats, form: EtsForm) -> tuple[float, float, float, float]:
    """Alpha, beta, gamma and phi, each within its usual bounds."""
    alpha = min(max(point[0], 1e-4), 0.9999)
    beta = alpha * min(max(point[2], 1e-4), 1.0) if form[1] else 0.0
    gamma = (1 - alpha) * min(max(point[4], 1e-4), 1.0) if form[2] else 0.0
    phi = min(max(point[5], 0.8), 0.98) if form[1] == DAMPED else 1.0
    return alpha, beta, gamma, phi


@cached_njit(nogil=True, error_model="numpy")
def _filter(
    values: Floats, form: EtsForm, point: Floats, first: Floats, season: Floats, fitted: Floats
) -> float:
    """Minus twice the log likelihood. `fitted` gets the one-step forecasts, which run on past the values."""
    alpha, beta, gamma, phi = _unpack(point, form)
    level, slope = point[1], point[3] if form[1] else 0.0
    for phase in range(len(first)):
        season[phase] = first[phase]
    squares, logs, product, count, phase = 0.0, 0.0, 1.0, 0, 0
    for time in range(len(fitted)):
        slope *= phi
        level += slope
        index = season[phase]
        fitted[time] = mean = level * index if form[2] == MULTIPLICATIVE else level + index
        if time < len(values) and not math.isnan(values[time]):
            error = values[time] - mean
            count += 1
            if form[0] == MULTIPLICATIVE:
                if mean <= 1e-9:
                    return _FAILED
                squares += (error / mean) ** 2
                product *= mean  # One logarithm serves many terms.
                if not 1e-100 < product < 1e100:
                    logs, product = logs + math.log(product), 1.0
            else:
                squares += error * error
            if form[2] == MULTIPLICATIVE:
                season[phase] += gamma * error / level
                error *= 1 / index
            else:
                season[phase] += gamma * error
            level += alpha * error
            slope += beta * error
        phase = phase + 1 if phase + 1 < len(season) else 0
    deviance = count * math.log(squares / count + _EXACT) + 2 * (logs + math.log(product))
    return deviance if math.isfinite(deviance) else _FAILED


@cached_njit(nogil=True, error_model="numpy")
def _minimise(values: Floats, form: EtsForm, first: Floats, simplex: Floats) -> int:
    """Nelder and Mead's search, in place. The row of the best point."""
    corners, size = simplex.shape
    season, fitted, costs = np.empty(len(first)), np.empty(len(values)), np.empty(corners)
    centre, trial, further = np.empty(size), np.empty(size), np.empty(size)
    for row in range(corners):
        costs[row] = _filter(values, form, simplex[row], first, season, fitted)
    best = 0
    for _ in range(40 * corners):
        best = worst = 0
        for row in range(corners):
            best = row if costs[row] < costs[best] else best
            worst = row if costs[row] >= costs[worst] else worst
        if costs[worst] - costs[best] < 0.02:
            break
        second, centre[:] = -_FAILED, 0.0
        for row in range(corners):
            if row != worst:
                second = max(second, costs[row])
                for at in range(size):
                    centre[at] += simplex[row, at] / (corners - 1)
        for at in range(size):
            trial[at] = 2 * centre[at] - simplex[worst, at]
        cost = _filter(values, form, trial, first, season, fitted)
        if not costs[best] <= cost < second:
            reach = 2.0 if cost < costs[best] else 0.5 if cost < costs[worst] else -0.5
            for at in range(size):
                further[at] = centre[at] + reach * (centre[at] - simplex[worst, at])
            other = _filter(values, form, further, first, season, fitted)
            if other < cost:
                cost, trial, further = other, further, trial
        if cost < costs[worst]:
            costs[worst] = cost
            for at in range(size):
                simplex[worst, at] = trial[at]
            continue
        for row in range(corners):
            for at in range(size):
                simplex[row, at] = (simplex[row, at] + simplex[best, at]) / 2
            costs[row] = _filter(values, form, simplex[row], first, season, fitted)
    return best


def fit_ets(
    values: Floats, form: EtsForm, first: Floats, start: Any, steps: int
) -> tuple[float, Floats, Floats]:
    """The deviance; the one-step forecasts and then `steps` more; and alpha, beta, gamma and phi.

    `first` is the first season. `start` is a guess at the first level and slope, and the size of the noise.
    """
    level, slope, noise = start
    is_free = np.array([True, True, form[1] > 0, form[1] > 0, form[2] > 0, form[1] == DAMPED])
    moves = np.diag([0.3, noise, 0.1, noise / 10, 0.2, -0.06])[is_free]
    simplex = np.array([0.3, level, 0.05, slope, 0.1, 0.96]) + np.vstack([np.zeros(6), moves])
    point, fitted = simplex[_minimise(values, form, first, simplex)], np.zeros(len(values) + steps)
    deviance = _filter(values, form, point, first, np.empty(len(first)), fitted)
    return deviance, fitted, np.array(_unpack(point, form))
