"""Partial dependence: how the mean output follows one input."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from neuralyst_xl.analysis.trials import count_affordable_rows, predict_trials
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import ColumnKind, Examples
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import InferenceGraph, Prediction
from neuralyst_xl.engine.grouping import find_commonest
from neuralyst_xl.engine.splits import sample

_CURVE_ROWS = 100
_CURVE_POINTS = 17
_CURVE_SYMBOLS = 8
_CURVE_PERIODS = 36
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class PartialDependence:
    """The mean output as one input is set to each of `values`, in rows that are otherwise as they were."""

    encoding: ColumnEncoding
    values: Floats
    outputs: Floats  # A row for each value. One column for a number; else one for each symbol.
    left_out: int = 0  # The rarest of an input's symbols, which are not among the values.


def compute_dependence(
    graph: InferenceGraph, examples: Examples, source: int, target: int
) -> PartialDependence:
    encoding = graph.inputs[source]
    column = np.where(np.isnan(examples.inputs[:, source]), encoding.fill, examples.inputs[:, source])
    rows = sample(examples, count_affordable_rows(graph, 10 * _CURVE_POINTS, _CURVE_ROWS)).inputs
    if encoding.kind is ColumnKind.DATE:
        settings = _spread_over_periods(column, len(rows))
    else:
        settings = _choose_grid(encoding, column)[:, None]
    values = settings.mean(axis=1)
    is_source = np.arange(rows.shape[1]) == source
    trials = predict_trials(graph, (np.where(is_source, each[:, None], rows) for each in settings))
    symbols = len(graph.heads[target].target.symbols)
    outputs = np.array([_average_output(predictions[target], symbols) for predictions in trials])
    seen = len(np.unique(column)) if encoding.is_symbol else 0
    return PartialDependence(encoding, values, outputs, max(seen - len(values), 0))


def _choose_grid(encoding: ColumnEncoding, column: Floats) -> Floats:
    distinct = np.unique(column)
    if encoding.is_symbol:
        return find_commonest(column, _CURVE_SYMBOLS)
    if len(distinct) <= _CURVE_POINTS:
        return distinct
    low, high = np.quantile(column, [0.02, 0.98])
    if low == high:
        low, high = distinct[[0, -1]]
    return np.linspace(low, high, _CURVE_POINTS)


def _spread_over_periods(dates: Floats, count: int) -> Floats:
    """For each period, `count` of its own dates. A single day would show its weekday, and not its period.

    Past a few years, a period is a whole year, since a shorter one would land in another season each time.
    """
    span = float(np.ptp(dates))
    days = span / _CURVE_PERIODS
    if span > 6 * _DAYS_A_YEAR:
        days = _DAYS_A_YEAR * np.ceil(days / _DAYS_A_YEAR)
    elif span > 90:
        days = 7 * np.ceil(days / 7)
    ordered = np.sort(dates)
    periods = np.split(ordered, np.flatnonzero(np.diff((ordered - ordered[0]) // (days or 1))) + 1)
    return np.array([period[np.arange(count) * len(period) // count] for period in periods])


def _average_output(prediction: Prediction, symbols: int) -> Floats:
    if prediction.probabilities is not None:
        return prediction.probabilities.mean(axis=0)
    if symbols:
        return np.bincount(prediction.values.astype(int), minlength=symbols) / len(prediction.values)
    return prediction.values.mean(keepdims=True)
