"""One network for all the series, which gives every step at once.

Each of its members adds up three paths: two hidden layers over a window of the series and the calendar, a
linear path over the same, and one hidden layer over each step's planned inputs.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Singles
from neuralyst_xl.engine.forecasting.calendar import waves, year_waves
from neuralyst_xl.engine.forecasting.panel import Panel, has_many_zeros
from neuralyst_xl.engine.grouping import mean_of_known

_MEMBERS = 4  # Half scale a window by its changes, and half by its level.
_HIDDEN, _FEW_HIDDEN, _PLAN_HIDDEN = 64, 32, 16
_FEW_VALUES = 1000  # Fewer get the smaller layers.
_BATCH, _PLAN_STEPS = 256, 12
_MOST_UPDATES = 600
_RATE, _DECAY = 3e-3, 0.05
_HORIZONS_BACK = 10
_MOST_NUMBERS = 3_000_000  # In the windows that are trained on.
_EXTRAS = 6  # The window's fullness and roughness, and its place in the season and the year.

_Reporter = Callable[[float, float], bool]  # Hears of the share that is done and the error, and may say stop.


@dataclass(frozen=True)
class History:
    """What the network reads: series with their linear effects taken off."""

    panel: Panel
    known: Floats  # With gaps.
    filled: Floats  # With gaps only before a series starts.
    plans: Floats  # By series, period and input, to the end of the forecast.


@dataclass(frozen=True)
class Shape:
    season: int
    window: int
    steps: int
    plans: int
    hidden: int

    @staticmethod
    def of(history: History, season: int) -> Shape:
        window = 8 * season if history.panel.frequency.season_name != "year" and season > 1 else 3 * season
        window = max(min(window, 200 if season < 50 else 2 * season), 16)
        hidden = _FEW_HIDDEN if (~np.isnan(history.known)).sum() < _FEW_VALUES else _HIDDEN
        return Shape(season, window, history.panel.steps, history.plans.shape[2], hidden)


class ForecastNetwork:
    def __init__(self, shape: Shape, seed: int) -> None:
        from neuralyst_xl.engine.algorithms.automatic.mlp import create_networks  # It imports numba.

        self.shape, self._random = shape, np.random.default_rng(seed)
        self.roughness = 1.0  # The usual size of a window's changes, as a share of its level.
        self.windows = 0  # How many it was trained on.
        width = shape.window + _EXTRAS
        sizes = [[width, shape.hidden, shape.hidden, shape.steps], [width, shape.steps]]
        sizes += [[2 * shape.plans + 6, _PLAN_HIDDEN, 1]] if shape.plans else []
        self._paths = [create_networks(_MEMBERS, each, self._random) for each in sizes]
        self._layers = [
            layer
            for path in self._paths
            for each in zip(*(m.layers for m in path), strict=True)
            for layer in each
        ]

    @property
    def weights(self) -> Floats:
        return np.concatenate([layer.ravel() for layer in self._layers], dtype=np.float64)

    def can_read(self, history: History, season: int) -> bool:
        return replace(Shape.of(history, season), hidden=self.shape.hidden) == self.shape

    def set_weights(self, weights: Floats) -> None:
        ends = np.cumsum([layer.size for layer in self._layers])
        for layer, part in zip(self._layers, np.split(weights, ends[:-1]), strict=True):
            layer[:] = part.reshape(layer.shape)

    def train(self, history: History, report: _Reporter) -> None:
        """By absolute error, but by squared error on series with many zeros, whose median is no forecast."""
        from neuralyst_xl.engine.algorithms.automatic.mlp import schedule_rates

        series, origins = self._choose_windows(history)
        self.windows = len(series)
        if not self.windows:
            return
        inputs, levels, scales = self._encode(history, series, origins, fit=True)
        ahead = origins[:, None] + np.arange(self.shape.steps)
        actual = history.known[series[:, None], np.minimum(ahead, history.panel.length - 1)]
        is_known = (ahead < history.panel.length) & ~np.isnan(actual)
        targets = np.nan_to_num((actual - levels) / scales).clip(-100, 100).astype(np.float32)
        loss_weights = np.where(
            is_known, _weigh_windows(history, series, scales, self.shape.season), 0
        ).astype(np.float32)
        is_sparse = has_many_zeros(history.panel.values)[series, None]
        plans = self._encode_plans(history)
        plan_scales = (scales[1] / scales).astype(np.float32)
        updates, batch = min(100 + self.windows // 4, _MOST_UPDATES), min(self.windows, _BATCH)
        scalings = np.arange(_MEMBERS)[:, None] % 2
        for update, rate in enumerate(_RATE * schedule_rates(updates)):
            rows = self._random.integers(self.windows, size=(_MEMBERS, batch))
            windows = inputs[scalings, rows]
            errors = self._forward(0, windows) + self._forward(1, windows) - targets[scalings, rows]
            batch_weights = loss_weights[scalings, rows]
            if self.shape.plans:  # A few steps at a time, since each costs a pass of its own.
                steps = self._random.permutation(self.shape.steps)[:_PLAN_STEPS]
                planned = plans[series[rows][..., None], origins[rows][..., None] + steps]
                added = self._forward(2, planned.reshape(_MEMBERS, -1, planned.shape[-1]))
                errors[..., steps] += added.reshape(_MEMBERS, batch, -1) * plan_scales[scalings, rows]
                batch_weights[..., ~np.isin(np.arange(self.shape.steps), steps)] = 0
            gradients = np.where(is_sparse[rows], errors.clip(-8, 8), np.sign(errors)) * batch_weights
            each = [gradients, gradients]
            if self.shape.plans:
                each.append((gradients[..., steps] * plan_scales[scalings, rows]).reshape(_MEMBERS, -1, 1))
            for path, path_slopes in zip(self._paths, each, strict=True):
                for member, gradient in zip(path, path_slopes, strict=True):
                    member.learn(gradient, rate, _DECAY)
            if update % 25 == 0:
                error = float((np.abs(errors) * batch_weights).sum() / max(batch_weights.sum(), 1e-9))
                if report(update / updates, error):
                    self.windows = 0  # Half trained, it is not the network that the backtest judged.
                    return

    def predict(self, history: History) -> Floats:
        count, length = history.known.shape
        inputs, levels, scales = self._encode(history, np.arange(count), np.full(count, length))
        scalings = np.arange(_MEMBERS) % 2
        outputs = (self._forward(0, inputs[scalings]) + self._forward(1, inputs[scalings])) * scales[scalings]
        if self.shape.plans:
            planned = self._encode_plans(history)[:, length:]
            added = np.array(
                [each.predict(planned.reshape(-1, planned.shape[-1])) for each in self._paths[2]]
            )
            outputs += added.reshape(_MEMBERS, count, -1) * scales[1]
        return levels + outputs.mean(axis=0)

    def _forward(self, path: int, inputs: Singles) -> Singles:
        """By member, row and output."""
        return np.array([member.forward(own) for member, own in zip(self._paths[path], inputs, strict=True)])

    def _choose_windows(self, history: History) -> tuple[Indexes, Indexes]:
        """The series and origin of each: recent ones, with a season behind them and a value to learn."""
        times, shape = np.arange(history.panel.length), self.shape
        recent = max(_HORIZONS_BACK * shape.steps, 10 * shape.season, 20_000 // len(history.known))
        is_usable = (times > np.isnan(history.filled).argmin(axis=1)[:, None] + shape.season) & (
            times >= len(times) - recent
        )
        varies = np.nanmax(history.known, axis=1) > np.nanmin(history.known, axis=1)
        series, origins = np.nonzero(is_usable & ~np.isnan(history.known) & varies[:, None])
        chosen = self._random.permutation(len(series))[: _MOST_NUMBERS // (shape.window + shape.steps)]
        return series[chosen], origins[chosen]

    def _encode(
        self, history: History, series: Indexes, origins: Indexes, *, fit: bool = False
    ) -> tuple[Singles, Floats, Floats]:
        """The windows under both scalings, their levels, and both scales. A short one repeats its start."""
        season, window, panel = self.shape.season, self.shape.window, history.panel
        starts = np.isnan(history.filled).argmin(axis=1)[series, None]
        times = origins[:, None] + np.arange(-window, 0)
        times = np.where(times < starts, starts + (times - starts) % season, times)
        values = history.filled[series[:, None], np.minimum(times, origins[:, None] - 1)]
        levels = values[:, -max(season, 2) :].mean(axis=1, keepdims=True)
        changes = np.abs(np.diff(values)).mean(axis=1, keepdims=True)
        changes += np.abs(values[:, season:] - values[:, :-season]).mean(axis=1, keepdims=True)
        changes += 0.05 * measure_changes(history.filled, 1)[series, None] + 1e-300
        sizes = np.abs(values[:, -max(2 * season, 8) :]).mean(axis=1, keepdims=True) + changes / 100
        if fit:
            self.roughness = float(np.median(changes / sizes))
        scales = np.stack([changes, np.clip(self.roughness * sizes, changes / 4, changes * 4)])
        periods = panel.periods[series, origins]
        extras = np.column_stack(
            [
                np.minimum((origins[:, None] - starts) / window, 1),
                np.log(changes / scales[1]) / 2,
                self._describe_times(panel, periods, 1) / 2,
            ]
        )
        scaled = ((values - levels) / scales).clip(-20, 20)
        return np.concatenate([scaled, np.stack([extras, extras])], axis=2, dtype=np.float32), levels, scales

    def _describe_times(self, panel: Panel, periods: Indexes, harmonics: int) -> Floats:
        """The time of year is told only where there are years enough to learn it from."""
        in_year = year_waves(panel.frequency.dates(periods), 1)
        if not panel.frequency.minutes or np.ptp(panel.frequency.dates(panel.span[: panel.length])) < 730:
            in_year[:] = 0
        return np.concatenate([waves(periods / self.shape.season, harmonics), in_year], axis=-1)

    def _encode_plans(self, history: History) -> Singles:
        """Each period's inputs, those of the period before, and its place in the calendar."""
        plans, panel = history.plans.clip(-4, 4) / 2, history.panel
        if not self.shape.plans:
            return plans.astype(np.float32)
        before = np.concatenate([plans[:, :1], plans[:, :-1]], axis=1)
        times = self._describe_times(panel, panel.span, 2)[panel.periods - panel.span[0]]
        return np.concatenate([plans, before, times], axis=2, dtype=np.float32)


def measure_changes(values: Floats, lag: int) -> Floats:
    """Each series' mean absolute change over `lag` periods, or 0 if it has none."""
    return mean_of_known(np.abs(values[:, lag:] - values[:, :-lag]), 1, 0.0)


def measure_scales(values: Floats, season: int) -> Floats:
    """What makes the errors of large and small series comparable: that of repeating the last season."""
    stepwise = measure_changes(values, 1)
    seasonal = measure_changes(values, season)
    scales = np.where(seasonal > 0, np.maximum(seasonal, stepwise / 20), stepwise)
    return np.where(scales > 0, scales, np.nan)


def _weigh_windows(history: History, series: Indexes, scales: Floats, season: int) -> Floats:
    """Halfway between counting each window alike, and each series' scaled error alike."""
    weights = np.sqrt(np.nan_to_num(scales / measure_scales(history.filled, season)[series, None], nan=1))
    return weights / weights.mean()
