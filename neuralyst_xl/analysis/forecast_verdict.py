"""Whether to believe a forecast, in plain words, by its backtest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.analysis.backtest import AVERAGE, FORECAST, LAST, SEASONAL, SMOOTHING, Backtest
from neuralyst_xl.analysis.grading import Grade
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.forecasting.panel import Panel
from neuralyst_xl.engine.grouping import mean_of_known
from neuralyst_xl.wording import format_amount, format_count, format_percent, shorten

_CRITICAL_Z = 2.5  # In standard errors.
_LARGE_GAIN = 0.2  # As a share of a simple rule's error.
_FEWEST_VALUES = 6
_HEADLINES = {
    Grade.LEARNED: "The forecast learned the pattern of {}, and beats the simple rules.",
    Grade.LITTLE: "The forecast learned a little about {}: a simple rule does about as well.",
    Grade.UNPROVEN: "The history is too short to tell whether the forecast of {} beats a simple rule.",
    Grade.UNTESTED: "The forecast of {} has not been tested.",
    Grade.NOTHING: "The forecast learned nothing useful about {}.",
}


@dataclass(frozen=True)
class ForecastVerdict:
    grade: Grade
    headline: str
    reasons: tuple[str, ...]


def judge_forecast(backtest: Backtest, target: str) -> ForecastVerdict:
    grade = _grade(backtest)
    return ForecastVerdict(grade, _HEADLINES[grade].format(shorten(target)), tuple(_explain(backtest, grade)))


def _grade(backtest: Backtest) -> Grade:
    if not backtest.is_checked.any():
        return Grade.UNTESTED
    baseline = min((LAST, AVERAGE), key=backtest.scaled_error)
    error, baseline_error = backtest.scaled_error(FORECAST), backtest.scaled_error(baseline)
    gains = _find_gains(backtest, baseline)
    if baseline_error and (~np.isnan(gains)).sum() < _FEWEST_VALUES:
        return Grade.UNPROVEN
    if error >= 0.97 * baseline_error:
        return Grade.NOTHING
    if _measure_z_score(gains) < _CRITICAL_Z:
        return Grade.UNPROVEN if error < (1 - 1.5 * _LARGE_GAIN) * baseline_error else Grade.NOTHING
    seasonal = backtest.scaled_error(SEASONAL) if SEASONAL in backtest.forecasts else baseline_error
    is_nearly_exact = error < 0.05 * baseline_error
    is_ahead = error < (1 - _LARGE_GAIN) * baseline_error and (error < 0.97 * seasonal or is_nearly_exact)
    return Grade.LEARNED if is_ahead else Grade.LITTLE


def _find_gains(backtest: Backtest, baseline: str) -> Floats:
    """By series and period, how much nearer the forecast was. A period counts once, whatever its origins."""
    panel, origins = backtest.panel, [each.origin for each in backtest.run.backtest]
    misses = {name: np.abs(backtest.forecasts[name] - backtest.actual) for name in (baseline, FORECAST)}
    gains = np.full((len(origins), len(panel.values), origins[-1] - origins[0] + panel.steps), np.nan)
    for index, origin in enumerate(origins):
        start = origin - origins[0]
        gains[index, :, start : start + panel.steps] = misses[baseline][index] - misses[FORECAST][index]
    return mean_of_known(gains, 0) / backtest.scales[:, None]


def _measure_z_score(gains: Floats) -> float:
    """The mean gain in standard errors, allowing for autocorrelation and for errors that series share."""
    means, counts = mean_of_known(gains, 1), (~np.isnan(gains)).sum(axis=1)
    if (counts > 0).sum() >= 8:
        return float(
            mean_of_known(means) / (np.nanstd(means, ddof=1) + 1e-12) * np.sqrt((counts > 0).sum() / 1.5)
        )
    pooled = mean_of_known(gains, 0)
    pooled = pooled[~np.isnan(pooled)]
    deviations = pooled - pooled.mean()
    autocorrelation = np.clip(
        deviations[1:] @ deviations[:-1] / (deviations @ deviations + 1e-300) + 2 / len(pooled), 0, 0.95
    )
    effective = max(len(pooled) * (1 - autocorrelation) / (1 + autocorrelation), 1)
    return float(pooled.mean() / (pooled.std() + 1e-12) * np.sqrt(effective))


def name_method(method: str, panel: Panel) -> str:
    if method != SEASONAL:
        return method
    frequency = panel.frequency
    if frequency.season_name == "day":
        return "The same time the day before"
    return f"The same {frequency.name.removeprefix('working ')} last {frequency.season_name}"


def _explain(backtest: Backtest, grade: Grade) -> Iterator[str]:
    panel = backtest.panel
    if grade is Grade.UNTESTED:
        why = "It was stopped" if backtest.run.was_stopped else "The history is too short"
        yield f"{why} for a backtest, so take the forecast and its intervals as rough."
        return
    share = backtest.percent_error(FORECAST)
    size = f", or {share:.1%}" if share and np.nanmin(panel.values) >= 0 else ""
    yield (
        f"In {format_count(len(backtest.actual), 'backtest')} of up to "
        f"{format_count(backtest.steps_checked, panel.frequency.name)}, it missed by "
        f"{format_amount(backtest.absolute_error(FORECAST))} on average{size}. "
        f"Its 90% intervals held {format_percent(float(mean_of_known(backtest.is_inside)))} of the values."
    )
    baselines = [name for name in (LAST, SEASONAL, SMOOTHING) if name in backtest.forecasts]
    baselines += [AVERAGE] if backtest.scaled_error(AVERAGE) < backtest.scaled_error(LAST) else []
    compared = [_compare(backtest, name) for name in baselines]
    alike = "With each series counting alike, its" if len(panel.values) > 1 else "Its"
    yield f"{alike} error was {', '.join(compared[:-1])}, and {compared[-1]}."
    if grade is Grade.NOTHING:
        yield "Any lead is no more than luck could give. Trust the interval, and not the line."
    if backtest.steps_checked < panel.steps:
        yield f"The history is too short to test steps {backtest.steps_checked + 1} and beyond."


def _compare(backtest: Backtest, baseline: str) -> str:
    error, baseline_error = backtest.scaled_error(FORECAST), backtest.scaled_error(baseline)
    name = name_method(baseline, backtest.panel).lower()
    if abs(error - baseline_error) <= 0.01 * baseline_error + 1e-4:
        return f"the same as that of {name}"
    if error > 3 * baseline_error:
        return f"well above that of {name}"
    side = "below" if error < baseline_error else "above"
    return f"{format_percent(abs(1 - error / baseline_error))} {side} that of {name}"
