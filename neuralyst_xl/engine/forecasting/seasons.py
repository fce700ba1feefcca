"""The seasonal pattern of a series, by classical decomposition."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.grouping import mean_by_group

_LONGEST_SEASON = 60  # That is looked for, where no dates give one.
_SERIES_SEARCHED = 200


def interpolate(values: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(values))
    return values if len(known) == len(values) else np.interp(np.arange(len(values)), known, values[known])


def find_pattern(values: Floats, season: int, *, as_ratios: bool) -> Floats:
    """What each place in the season adds to the trend, or multiplies it by, from the first value's place."""
    times, is_known = np.arange(len(values)), ~np.isnan(values)
    neutral, filled = 1.0 if as_ratios else 0.0, interpolate(values)
    for _ in range(1 if is_known.all() else 4):  # A gap bends the trend until it has its season too.
        trend = _find_trend(filled, season)
        with np.errstate(all="ignore"):
            rest = values / np.where(trend > 0, trend, np.nan) if as_ratios else values - trend
        used = np.isfinite(rest)
        pattern = mean_by_group(times[used] % season, rest[used], season, neutral)
        pattern = pattern / pattern.mean() if as_ratios else pattern - pattern.mean()
        tiled = pattern[times % season]
        filled = interpolate(values / tiled) * tiled if as_ratios else interpolate(values - tiled) + tiled
    return pattern


def _find_trend(values: Floats, season: int) -> Floats:
    """A centred moving average, NaN at the ends; or a straight line, for less than three seasons."""
    if len(values) < 3 * season:
        slope = np.mean(values[season:] - values[:-season]) / season
        return values[:season].mean() + slope * (np.arange(len(values)) - (season - 1) / 2)
    weights = np.ones(season) if season % 2 else np.r_[0.5, np.ones(season - 1), 0.5]
    ends = np.full(len(weights) // 2, np.nan)
    return np.concatenate([ends, np.convolve(values, weights / season, "valid"), ends])


def autocorrelate(values: Floats, lags: int) -> Floats:
    """At lags 1 to `lags`."""
    spectrum = np.fft.rfft(values - values.mean(), len(values) + lags)
    sums = np.fft.irfft(np.abs(spectrum) ** 2, len(values) + lags)
    return sums[1 : lags + 1] / max(sums[0], 1e-300)


def is_seasonal(values: Floats, season: int) -> bool:
    """Whether the autocorrelation at the season's lag is significant at 90%."""
    if season < 2 or len(values) < 2 * season:
        return False
    found = autocorrelate(values, season)
    return bool(abs(found[-1]) > 1.645 * np.sqrt((1 + 2 * np.sum(found[:-1] ** 2)) / len(values)))


def find_season(history: Floats) -> int:
    """For series without dates: the shortest lag at which their changes clearly repeat, or 1."""
    changes = [np.diff(interpolate(row[np.isnan(row).argmin() :])) for row in history[:_SERIES_SEARCHED]]
    lags = min(max(map(len, changes)) // 3, _LONGEST_SEASON)
    changes = [row for row in changes if len(row) >= 3 * lags]
    if lags < 3:
        return 1
    found = np.mean([autocorrelate(row, lags + 1) for row in changes], axis=0)
    middle, least = found[1:-1], max(0.25, 3.5 / np.sqrt(sum(map(len, changes))))
    peaks = np.where((middle > found[:-2]) & (middle >= found[2:]) & (middle > least), middle, 0)
    return int(np.argmax(peaks >= 0.9 * peaks.max())) + 2 if peaks.any() else 1
