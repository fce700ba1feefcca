"""The report's charts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.analysis.dependence import PartialDependence
from neuralyst_xl.analysis.importance import Ranking
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.grouping import mean_by_group
from neuralyst_xl.engine.metrics import ScoredPredictions
from neuralyst_xl.engine.splits import sample
from neuralyst_xl.engine.training import Progress
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.views.charts import Axis, Plot, Points, fit_axis, fit_date_axis, round_step
from neuralyst_xl.wording import format_figure, shorten

ROW = "Row"
_SERIAL_DATES = (3000, 100_000)  # Years lie below, and periods such as 202401 above.
_MOST_POINTS = 500
_LATEST_ROWS = 240
_ROC_POINTS = 200
_COLOURS = (styles.BLUE, styles.ORANGE, styles.GREEN, styles.NAVY)


def plot_training_error(history: Sequence[Progress]) -> Plot:
    checked = [(point.epoch, point.validate_error) for point in history if point.validate_error is not None]
    curves = {"TRAIN": [(point.epoch, point.train_error) for point in history], "VALIDATE": checked}
    points = [
        Points(mode, [x for x, _ in pairs], [y for _, y in pairs], colour, "line" if pairs[1:] else "points")
        for (mode, pairs), colour in zip(curves.items(), _COLOURS, strict=False)
        if pairs
    ]
    epochs = fit_axis(history[-1].unit.capitalize(), [0, max(history[-1].epoch, 5)])
    errors = fit_axis("RMS error (0 to 1 scale)", [0, *(y for each in points for y in each.y)])
    return Plot("scatter", "Training error", points, epochs, errors)


def plot_weights(stored: Floats, bins: int) -> Plot:
    """A few far weights would squash the rest into one column, so the end columns take them in."""
    low, high = np.quantile(stored, [0.005, 0.995], method="nearest")
    if low == high:
        low, high = stored.min(), stored.max()
    step = round_step(float(high - low) / bins or abs(float(high)))
    first, last = round(low / step), round(high / step)
    indexes = np.round(stored / step) - first
    counts = np.bincount(np.clip(indexes, 0, last - first).astype(int))
    # With a true minus, since a label may be broken at a hyphen.
    middles = [f"{index * step:.6g}".replace("-", "−") for index in range(first, last + 1)]
    if indexes.min() < 0:
        middles[0] = f"≤{middles[0]}"
    if indexes.max() > last - first:
        middles[-1] = f"≥{middles[-1]}"
    points = Points("Weights", middles, counts.tolist())
    return Plot("columns", "Histogram of weights", [points], Axis("Weight"), Axis("Count", None, "#,##0"))


def plot_against_actual(scored: ScoredPredictions) -> Plot:
    rows = sample(np.arange(len(scored.actual)), _MOST_POINTS)
    actual, output = scored.actual[rows].tolist(), scored.prediction.values[rows].tolist()
    ends = [min(actual + output), max(actual + output)]
    points = [
        Points("Rows", actual, output, mark="points"),
        Points("Exact", ends, ends, styles.GREY, "dashes"),
    ]
    return Plot(
        "scatter", "Predicted against actual", points, fit_axis("Actual", ends), fit_axis("Predicted", ends)
    )


def plot_residuals(scored: ScoredPredictions) -> Plot:
    rows = sample(np.arange(len(scored.actual)), _MOST_POINTS)
    output = scored.prediction.values[rows]
    misses = scored.actual[rows] - output
    worst = float(np.abs(misses).max())
    points = Points("Residual", output.tolist(), misses.tolist(), mark="points")
    return Plot(
        "scatter",
        "Residuals",
        [points],
        fit_axis("Predicted", output),
        fit_axis("Actual − predicted", [-worst, worst]),
    )


def plot_in_time(scored: ScoredPredictions, times: Floats, unit: str) -> Plot:
    """`times` are dates, or numbers of the `unit`. Where rows share one, their mean is drawn."""
    moments, places, counts = np.unique(times, return_inverse=True, return_counts=True)
    latest = slice(-_LATEST_ROWS, None)
    x = moments[latest].tolist()
    actual, output = (
        mean_by_group(places, values)[latest].tolist() for values in (scored.actual, scored.prediction.values)
    )
    points = [
        Points("Actual", x, actual, styles.GREY, width=1.25),
        Points("Predicted", x, output, styles.ORANGE, width=1.5),
    ]
    are_dates = unit != ROW and _SERIAL_DATES[0] < moments[0] <= moments[-1] < _SERIAL_DATES[1]
    step = "date" if are_dates else shorten(unit).lower()
    title = (
        f"Actual and predicted, {f'the mean for each {step}' if counts.max() > 1 else f'{step} by {step}'}"
    )
    if len(x) < len(moments):
        title += f" (the last {len(x)})"
    y = fit_axis(shorten(scored.target.name), actual + output)
    if are_dates:
        return Plot("lines", title, points, fit_date_axis("", x), y)
    return Plot("scatter", title, points, fit_axis(shorten(unit), x), y)


def plot_roc(scored: ScoredPredictions, positive: int) -> Plot | None:
    """For two symbols, `positive` is the one that is looked for."""
    separable = scored.separable_symbols()
    if not separable:
        return None
    indexes = (
        [positive]
        if scored.is_binary and positive in separable
        else _pick_commonest(scored.target, separable)
    )
    points = []
    for index, colour in zip(indexes, _COLOURS, strict=False):
        false_alarms, hits = scored.roc(index)
        # Evenly along the curve, so that a long straight stretch does not starve the bend.
        kept = np.unique(np.searchsorted(false_alarms + hits, np.linspace(0, 2, _ROC_POINTS)))
        name = shorten(scored.target.symbols[index], 14)
        if len(indexes) == 1:
            name = f"{shorten(scored.target.name, 14)} = {name}"
        points.append(Points(name, false_alarms[kept].tolist(), hits[kept].tolist(), colour))
    if len(points) == 1:
        points.append(Points("Guessing", [0.0, 1.0], [0.0, 1.0], styles.GREY, "dashes"))
    title = "ROC curve"
    if not scored.is_binary and len(indexes) < len(separable):
        title += f" (the {len(indexes)} commonest of {len(separable)} symbols)"
    return Plot("scatter", title, points, Axis("False alarms", (0, 1), "0%"), Axis("Found", (0, 1), "0%"))


def plot_importance(title: str, ranking: Ranking) -> Plot:
    names, increases = (
        [shorten(rank.name, 24) for rank in ranking],
        [max(rank.increase, 0.0) for rank in ranking],
    )
    return Plot(
        "bars", title, [Points("Rise in error", names, increases)], Axis(), fit_axis("", [0, *increases])
    )


def plot_responses(curves: Sequence[PartialDependence], target: ColumnEncoding, positive: int) -> list[Plot]:
    """Lines share one upright scale, so that they can be compared, and so do columns."""
    if target.is_symbol:
        indexes = (
            [positive] if len(target.symbols) == 2 else _pick_commonest(target, range(len(target.symbols)))
        )
        names = [shorten(target.symbols[index], 18) for index in indexes]
        highest = max(float(curve.outputs[:, indexes].max()) for curve in curves)
        title = f'Chance of "{names[0]}"' if len(indexes) == 1 else "Chance"
        y = replace(fit_axis(title, [0, max(highest, 0.05)]), number_format="0%")
    else:
        indexes, names = [0], [shorten(target.name, 24)]
        y = fit_axis(names[0], [output for curve in curves for output in curve.outputs[:, 0]])
    shown = (
        f" ({len(indexes)} commonest of {len(target.symbols)})"
        if 2 < len(indexes) < len(target.symbols)
        else ""
    )

    def plot(curve: PartialDependence) -> Plot:
        symbols, title = curve.encoding.symbols, shorten(curve.encoding.label)
        is_date = curve.encoding.kind is ColumnKind.DATE
        has_bars = bool(symbols) or (len(curve.values) <= 2 and not is_date)
        xs: list[Value] = curve.values.tolist()
        if has_bars:
            xs = [shorten(symbols[int(x)], 14) if symbols else format_figure(x) for x in curve.values]
        if curve.left_out:
            title += f" (the {len(xs)} commonest of {len(xs) + curve.left_out:,})"
        points = [
            Points(name, xs, curve.outputs[:, index].tolist(), colour)
            for name, index, colour in zip(names, indexes, _COLOURS, strict=False)
        ]
        scale = replace(y, title=y.title + shown)
        if has_bars:
            # Columns must stand on zero.
            ends = y.range and (min(y.range[0], 0.0), max(y.range[1], 0.0))
            return Plot("columns", title, points, Axis(), replace(scale, range=ends))
        if is_date:
            return Plot("lines", title, points, fit_date_axis("", curve.values), scale)
        return Plot("scatter", title, points, fit_axis("", curve.values), scale)

    return list(map(plot, curves))


def _pick_commonest(target: ColumnEncoding, indexes: Sequence[int]) -> list[int]:
    return sorted(sorted(indexes, key=lambda index: -target.shares[index])[: len(_COLOURS)])
