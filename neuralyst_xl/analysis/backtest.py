"""How a forecast did from earlier origins, beside simpler methods."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.forecasting.network import measure_scales
from neuralyst_xl.engine.forecasting.panel import Panel, has_many_zeros
from neuralyst_xl.engine.forecasting.rolling import Run, find_actuals
from neuralyst_xl.engine.grouping import mean_of_known
from neuralyst_xl.wording import format_count

FORECAST, SMOOTHING = "This forecast", "Exponential smoothing"
SEASONAL, LAST, AVERAGE = "The same period last season", "The last value", "The average so far"
KEYS = {FORECAST: "forecast", SMOOTHING: "smoothing", SEASONAL: "seasonal", LAST: "last", AVERAGE: "average"}


@dataclass(frozen=True)
class Backtest:
    """Arrays are by origin, series and step. `actual` is NaN wherever there is nothing to check."""

    panel: Panel
    run: Run
    actual: Floats
    forecasts: Mapping[str, Floats]

    @staticmethod
    def of(panel: Panel, run: Run) -> Backtest:
        shape = (len(run.backtest), len(panel.values), panel.steps)
        actual = np.empty(shape)
        forecasts = {method: np.empty(shape) for method in KEYS}
        for index, each in enumerate(run.backtest):
            actual[index] = np.where(np.isnan(each.mean), np.nan, find_actuals(panel, each.origin))
            past = panel.values[:, : each.origin]
            last, seasonal = (_repeat_last(past, lag, panel.steps) for lag in (1, each.season))
            average = mean_of_known(past, 1, 0.0)
            forecasts[FORECAST][index], forecasts[SMOOTHING][index] = each.mean, each.smoothing
            forecasts[SEASONAL][index] = np.where(np.isnan(seasonal), last, seasonal)
            forecasts[LAST][index], forecasts[AVERAGE][index] = last, average[:, None]
        if run.final.season == 1:
            del forecasts[SEASONAL]
        return Backtest(panel, run, actual, forecasts)

    @cached_property
    def is_checked(self) -> Mask:
        return ~np.isnan(self.actual)

    @cached_property
    def scales(self) -> Floats:
        return measure_scales(self.panel.values, self.run.final.season)

    @cached_property
    def errors(self) -> dict[str, Floats]:
        """Each method's mean absolute error, for each series."""
        return {
            name: mean_of_known(np.abs(each - self.actual), (0, 2)) for name, each in self.forecasts.items()
        }

    @cached_property
    def sizes(self) -> Floats:
        return mean_of_known(np.abs(self.actual), (0, 2))

    @cached_property
    def is_inside(self) -> Floats:
        """1 where the interval held the value, 0 where it did not, and else NaN."""
        low, high = (
            np.array([getattr(each, end) for each in self.run.backtest]).reshape(self.actual.shape)
            for end in ("low", "high")
        )
        slack = 1e-9 * np.abs(self.actual)
        return np.where(self.is_checked, (self.actual >= low - slack) & (self.actual <= high + slack), np.nan)

    @property
    def coverage(self) -> Floats:
        return mean_of_known(self.is_inside, (0, 2))

    @property
    def steps_checked(self) -> int:
        return int(np.flatnonzero(self.is_checked.any(axis=(0, 1))).max(initial=-1)) + 1

    def scaled_error(self, method: str) -> float:
        """The mean over the series of the mean absolute scaled error, MASE. A constant series has none."""
        return float(np.nan_to_num(mean_of_known(self.errors[method] / self.scales)))

    def scaled_error_by_step(self, method: str) -> Floats:
        return mean_of_known(np.abs(self.forecasts[method] - self.actual) / self.scales[:, None], (0, 1))

    def absolute_error(self, method: str) -> float:
        return float(mean_of_known(np.abs(self.forecasts[method] - self.actual)))

    def percent_error(self, method: str) -> float | None:
        """The absolute errors as a share of the absolute values, WAPE."""
        size = float(mean_of_known(np.abs(self.actual)))
        return self.absolute_error(method) / size if size else None

    def as_data(self) -> dict[str, Any]:
        if not self.is_checked.any():
            return {"origins": 0}
        errors = {
            KEYS[name]: {
                "mase": self.scaled_error(name),
                "mae": self.absolute_error(name),
                "wape": self.percent_error(name),
            }
            for name in self.forecasts
        }
        return {
            "origins": len(self.actual),
            "coverage": float(mean_of_known(self.is_inside)),
            "errors": errors,
        }


def _repeat_last(past: Floats, lag: int, steps: int) -> Floats:
    """The latest known value at each place in a cycle of `lag` periods."""
    cycles = np.pad(past, ((0, 0), (-past.shape[1] % lag, 0)), constant_values=np.nan)
    cycles = cycles.reshape(len(past), -1, lag)[:, ::-1]
    latest = np.take_along_axis(cycles, np.isnan(cycles).argmin(axis=1)[:, None], axis=1)[:, 0]
    return latest[:, np.arange(steps) % lag]


def flag_series(backtest: Backtest) -> list[list[str]]:
    """For each series, why it deserves a look."""
    panel, final = backtest.panel, backtest.run.final
    flags: list[list[str]] = [[] for _ in panel.values]

    def flag(marked: Mask, words: str, amounts: Floats | list[str] | None = None) -> None:
        for index in np.flatnonzero(marked):
            flags[index].append(words.format(None if amounts is None else amounts[index]))

    lengths, is_sparse = panel.length - panel.starts, has_many_zeros(panel.values)
    if backtest.is_checked.any():
        simple = np.min(
            [e for name, e in backtest.errors.items() if name not in (FORECAST, SMOOTHING)], axis=0
        )
        loses = backtest.errors[FORECAST] > 1.25 * simple + 0.05 * backtest.scales
        flag(loses & ~is_sparse, "a simple rule did better")
        flag(backtest.coverage < 0.65, "its intervals held only {:.0%}", backtest.coverage)
    if final.season > 1:
        before = mean_of_known(_repeat_last(panel.values, final.season, panel.steps), 1)
        change = final.mean.mean(axis=1) / np.where(before > 0, before, np.nan) - 1
        is_far = (np.abs(change) > 0.3) & ~is_sparse & (lengths >= final.season)
        flag(is_far, "{:+.0%} on last " + panel.frequency.season_name, change)
    flag(lengths < max(2 * final.season, 8), "a short history: {}", _count_periods(lengths, panel))
    late = np.isnan(panel.values[:, ::-1]).argmin(axis=1)
    flag(late > 0, "no value for the last {}", _count_periods(late, panel))
    missing = panel.gaps.sum(axis=1)
    flag(missing > late + 0.05 * lengths, "{} missing", _count_periods(missing, panel))
    flag(is_sparse, "many zeros")
    return flags


def _count_periods(counts: Indexes, panel: Panel) -> list[str]:
    return [format_count(count, panel.frequency.name) for count in counts.tolist()]


def add_up_series(backtest: Backtest) -> tuple[Floats, Floats, Floats]:
    """The total forecast and its interval, which is narrower the less the series' errors went together."""
    final, correlation = backtest.run.final, 0.5
    if backtest.is_checked.any():
        spreads = np.array([each.spread for each in backtest.run.backtest])
        errors = (backtest.forecasts[FORECAST] - backtest.actual) / np.where(spreads > 0, spreads, np.nan)
        errors, counts = np.nan_to_num(errors.clip(-4, 4)), (~np.isnan(errors)).sum(axis=1)
        squares = (errors**2).sum(axis=1)
        if most := (squares * (counts - 1)).sum():
            correlation = float(np.clip((errors.sum(axis=1) ** 2 - squares).sum() / most, 0, 1))
        correlation += (0.5 - correlation) / (1 + len(errors))
    mean, reach = final.mean.sum(axis=0), final.high - final.mean
    total = np.sqrt(correlation * reach.sum(axis=0) ** 2 + (1 - correlation) * (reach**2).sum(axis=0))
    return mean, np.maximum(mean - total, final.low.sum(axis=0)), mean + total
