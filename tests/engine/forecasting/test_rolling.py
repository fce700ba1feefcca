"""Forecasts from arrays."""

from dataclasses import replace

import numpy as np
import pytest

from neuralyst_xl.analysis.backtest import LAST, SEASONAL, Backtest
from neuralyst_xl.analysis.forecast_verdict import judge_forecast
from neuralyst_xl.analysis.grading import Grade
from neuralyst_xl.engine.forecasting.calendar import DAY, Frequency
from neuralyst_xl.engine.forecasting.panel import Panel
from neuralyst_xl.engine.forecasting.rolling import run_forecasts
from neuralyst_xl.engine.forecasting.statistical import forecast_theta, smooth_exponentially

MONTHLY = Frequency(months=1)


def panel_of(values, steps, frequency=MONTHLY, inputs=None):
    values = np.atleast_2d(values).astype(float)
    count, length = values.shape
    inputs = np.zeros((count, length + steps, 0)) if inputs is None else inputs
    end = 600 if frequency.months else 45_000
    return Panel(values, frequency, np.full(count, end), np.arange(count), steps, inputs)


def pattern(length):
    times = np.arange(length)
    return (200 + 2 * times) * (1 + 0.3 * np.sin(times * np.pi / 6))


def noisy(values, seed=0, size=0.02):
    return values * np.random.default_rng(seed).lognormal(0, size, np.shape(values))


def test_smoothing_carries_a_pattern_on_and_fills_its_gaps():
    values = noisy(pattern(72), size=0.01)
    values[[30, 31, 32, 71]] = np.nan
    smoothed = smooth_exponentially(values, 12, 12)
    assert np.r_[smoothed.filled, smoothed.forecast] == pytest.approx(pattern(84), rel=0.035)


def test_smoothing_knows_how_a_random_walk_spreads():
    walk = np.random.default_rng(1).normal(0, 2, 300).cumsum() - 500
    smoothed = smooth_exponentially(walk, 1, 16)
    assert smoothed.spread[[0, 3, 15]] == pytest.approx([2, 4, 8], rel=0.25)


def test_theta_goes_on_at_half_the_slope():
    assert forecast_theta(10 + 2.0 * np.arange(30), 1, 3) == pytest.approx([69, 70, 71], abs=0.01)


def test_values_after_an_origin_change_none_of_its_forecasts():
    random = np.random.default_rng(0)
    inputs = random.integers(0, 2, (3, 50, 1)).astype(float)
    values = noisy(pattern(44) * [[1], [5], [0.2]] * (1 + 0.4 * inputs[:, :44, 0]))
    values[2, :29], values[0, 30:33] = np.nan, np.nan
    panel = panel_of(values, 6, inputs=inputs)
    before = run_forecasts(panel, 1).backtest
    origin = before[len(before) // 2].origin
    changed = values.copy()
    changed[:, origin:] = random.normal(0, 500, changed[:, origin:].shape)
    for one, other in zip(before, run_forecasts(replace(panel, values=changed), 1).backtest, strict=True):
        parts = ("mean", "low", "high", "smoothing")
        are_same = [np.array_equal(getattr(one, p), getattr(other, p), equal_nan=True) for p in parts]
        assert are_same == [one.origin <= origin] * 4


def test_the_simple_rules_are_scored_as_they_are_defined():
    values = noisy(pattern(40))
    panel = panel_of(values, 3)
    run = run_forecasts(panel, 1)
    backtest, cells = (
        Backtest.of(panel, run),
        [(f.origin, f.origin + s) for f in run.backtest for s in range(3)],
    )
    last = np.mean([abs(values[time] - values[origin - 1]) for origin, time in cells])
    seasonal = np.mean([abs(values[time] - values[time - 12]) for _, time in cells])
    assert [backtest.absolute_error(LAST), backtest.absolute_error(SEASONAL)] == pytest.approx(
        [last, seasonal]
    )
    assert backtest.scaled_error(LAST) == pytest.approx(last / np.abs(values[12:] - values[:-12]).mean())


def test_a_random_walk_is_nothing_and_stays_near_its_last_value_in_widening_intervals():
    walk = 100 + np.random.default_rng(3).normal(0, 1, 200).cumsum()
    panel = panel_of(walk, 10, Frequency(minutes=DAY))
    run = run_forecasts(panel, 1)
    assert judge_forecast(Backtest.of(panel, run), "Close").grade is Grade.NOTHING
    assert run.final.mean[0] == pytest.approx(walk[-1], abs=1)
    assert (np.diff(run.final.high - run.final.low) > 0).all()


def test_a_falling_quantity_stops_at_zero_but_a_signed_one_goes_on():
    falling = 500 - 10.0 * np.arange(50) + np.random.default_rng(0).normal(0, 3, 50)
    final = run_forecasts(panel_of([falling.clip(1), falling - 100], 12), 1).final
    assert final.low[0].min() == 0 <= final.mean[0].min()
    assert final.high[1].max() < 0


def test_many_zeros_are_forecast_by_their_mean():
    random = np.random.default_rng(0)
    values = random.poisson(5, (8, 60)) * (random.random((8, 60)) < 0.2)
    assert run_forecasts(panel_of(values, 6), 1).final.mean.mean() == pytest.approx(1, abs=0.3)


def test_a_new_series_borrows_the_season_of_the_others():
    truth = (1 + 0.4 * np.sin(np.arange(54) * np.pi / 6)) * [[100], [300], [40]]
    values = noisy(truth[:, :48])
    values[2, :43] = np.nan
    assert run_forecasts(panel_of(values, 6), 1).final.mean[2] == pytest.approx(truth[2, 48:], rel=0.08)


@pytest.mark.parametrize(
    "values", [[5] * 30, [0] * 30, [1, 2, 3], [0] * 29 + [4], [1e90, 2e90] * 9, [-1, 1] * 9]
)
@pytest.mark.filterwarnings("error")
def test_an_odd_series_gets_a_finite_forecast_and_a_verdict(values):
    panel = panel_of(values, 4)
    run = run_forecasts(panel, 1)
    ends = np.stack([run.final.low, run.final.mean, run.final.high])
    assert (np.diff(ends, axis=0) >= 0).all()
    assert np.abs(run.final.mean).max() <= 3 * np.abs(values).max()
    assert "nan" not in " ".join(judge_forecast(Backtest.of(panel, run), "Y").reasons)
