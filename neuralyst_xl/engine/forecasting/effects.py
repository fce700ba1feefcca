"""The linear effects of inputs, holidays and the calendar. They come off a series before it is forecast.

Each series has its own regression, drawn towards the others' and towards zero by empirical Bayes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Mask
from neuralyst_xl.engine.forecasting.calendar import YEAR_DAYS, describe_calendar
from neuralyst_xl.engine.forecasting.panel import Panel
from neuralyst_xl.engine.forecasting.seasons import find_pattern

_CLOSED = 0.15  # Below this factor, as on a day when a shop is shut, a value says little of the level.
_LONGEST_DUMMIES = 31
_MOST_ROWS = 5000
_ROUNDS = 40


@dataclass(frozen=True)
class Effects:
    """For each series and period, to the end of the forecast."""

    factors: Floats
    terms: Floats

    def remove(self, history: Floats) -> Floats:
        factors, terms = (part[:, : history.shape[1]] for part in (self.factors, self.terms))
        is_open = factors > _CLOSED
        is_open |= ~(is_open & ~np.isnan(history)).any(axis=1, keepdims=True)
        return np.where(is_open, (history - terms) / np.maximum(factors, _CLOSED), np.nan)

    def restore(self, future: Floats) -> Floats:
        return future * self.factors[:, -future.shape[-1] :] + self.terms[:, -future.shape[-1] :]


def fit_effects(panel: Panel, inputs: Floats, season: int) -> Effects:
    """`inputs` are the panel's, standardised."""
    values, length = panel.values, panel.length
    factors, terms = np.ones(panel.periods.shape), np.zeros(panel.periods.shape)
    per_year = YEAR_DAYS * (len(panel.span) - 1) / np.ptp(panel.frequency.dates(panel.span))
    calendar = describe_calendar(panel.frequency, panel.span, with_year=bool(length >= 1.3 * per_year))
    shared = calendar if panel.holidays is None else np.hstack([calendar, panel.holidays])
    if shared.shape[1] + inputs.shape[2]:
        lowest, sizes = np.nanmin(values, axis=1), np.nanmean(np.abs(values), axis=1) + 1e-300
        knot_spacing = per_year if panel.frequency.is_dated and length >= 1.3 * per_year else 8 * season

        def design(index: int) -> Floats:
            return np.hstack([inputs[index] / 2, shared[panel.periods[index] - panel.span[0]]])

        def compute_response(index: int) -> Floats:
            return np.log(values[index]) if lowest[index] > 0 else values[index] / sizes[index]

        each = range(len(values))
        moments = [_find_moments(design(i)[:length], compute_response(i), season, knot_spacing) for i in each]
        slopes = _shrink(*map(np.array, zip(*moments, strict=True)))
        for index in each:
            effect = design(index) @ slopes[index]
            effect -= effect[:length][~np.isnan(values[index])].mean()
            if lowest[index] < 0:
                terms[index] = effect * sizes[index]
            else:
                factors[index] = np.exp(effect.clip(-7, 7)) if lowest[index] else np.maximum(1 + effect, 0)
    if season > 1 and not (panel.frequency.minutes and panel.frequency.season_name == "year"):
        _pool_seasons(panel, season, factors)
    return Effects(factors, terms)


def _find_moments(
    design: Floats, response: Floats, season: int, knot_spacing: float
) -> tuple[Floats, Floats]:
    """The normal equations over the noise's variance, allowing for a trend, a season and AR(1) errors."""
    times, width = np.flatnonzero(~np.isnan(response))[-_MOST_ROWS:], design.shape[1]
    knots = np.linspace(times[0], times[-1], int(min(np.ptp(times) / max(knot_spacing, 24), 30)) + 2)
    nuisance = np.maximum(1 - np.abs(times[:, None] - knots) / max(knots[1] - knots[0], 1), 0)
    if 1 < season <= _LONGEST_DUMMIES and len(times) > 2 * season:
        nuisance = np.hstack([nuisance, np.eye(season)[times % season, 1:]])
    freedom = len(times) - nuisance.shape[1] - 1
    if freedom < 4 or not np.ptp(response[times]):
        return np.zeros((width, width)), np.zeros(width)
    table = np.column_stack([nuisance, design[times], response[times]])
    correlation, count = 0.0, nuisance.shape[1]
    for _ in range(3):
        whitened = table[1:] - correlation * table[:-1]
        products = whitened.T @ whitened
        ridge = np.diag(np.r_[np.full(count, 1e-8), np.full(width, 1e-3 if freedom > 3 * width else 1.0)])
        slopes = np.linalg.solve(products[:-1, :-1] + ridge, products[:-1, -1])
        errors = table[:, -1] - table[:, :-1] @ slopes
        # The fit takes up slow swings, which makes the estimate too low.
        correlation = errors[1:] @ errors[:-1] / (errors @ errors + 1e-300)
        correlation = float(np.clip(correlation * (1 + 2 * table.shape[1] / len(times)), 0, 1))
    variance = np.sum((whitened[:, -1] - whitened[:, :-1] @ slopes) ** 2) / max(freedom - width, freedom / 3)
    cross = products[:count, count:]
    rest = products[count:, count:] - cross.T @ np.linalg.solve(
        products[:count, :count] + ridge[:count, :count], cross
    )
    rest /= variance + 1e-8
    return rest[:-1, :-1], rest[:-1, -1]


def _shrink(precisions: Floats, scores: Floats) -> Floats:
    """Each slope is a common one plus the series' own. The variances of both are fitted by MacKay's rule."""
    count, width = scores.shape
    own, common = np.full(width, 0.003 if count > 1 else 1e-12), np.full(width, 0.05)
    for _ in range(_ROUNDS):
        covariances = np.linalg.inv(precisions + np.diag(1 / own))
        kept = covariances / own[:, None]  # What of a series' evidence bears on the common slopes.
        common_covariance = np.linalg.inv((kept @ precisions).sum(axis=0) + np.diag(1 / common))
        mean = common_covariance @ np.einsum("sij,sj->i", kept, scores)
        offsets = np.einsum("sij,sj->si", covariances, scores - precisions @ mean)
        common = (mean**2 + 1e-9) / np.maximum(1 - np.diag(common_covariance) / common, 1e-3)
        if count > 1:
            fitted = (1 - np.einsum("sii->si", covariances) / own).sum(axis=0) * (count - 1) / count
            own = ((offsets**2).sum(axis=0) + 1e-9) / np.maximum(fitted, 1e-3)
    return mean + offsets


def _pool_seasons(panel: Panel, season: int, factors: Floats) -> None:
    """A series too short to show its season takes that of the others, as far as they agree."""
    lengths, is_positive = panel.length - panel.starts, np.nanmin(panel.values, axis=1) > 0
    is_short: Mask = (lengths < 2 * season) & (np.nanmin(panel.values, axis=1) >= 0)
    long_series = np.flatnonzero(is_positive & (lengths >= 2 * season))[:200]
    if not is_short.any() or not len(long_series) or not panel.frequency.is_dated:
        return
    patterns = np.zeros((len(long_series), season))
    for pattern, index, start in zip(patterns, long_series, panel.starts[long_series], strict=True):
        logs = np.log(panel.values[index] / np.maximum(factors[index, : panel.length], _CLOSED))[start:]
        pattern[:] = np.roll(
            find_pattern(logs, season, as_ratios=False), panel.periods[index, start] % season
        )
    common = patterns.mean(axis=0)
    if np.mean(common**2) > 0.4 * np.mean(patterns**2):
        factors[is_short] *= np.exp(common)[panel.periods[is_short] % season]
