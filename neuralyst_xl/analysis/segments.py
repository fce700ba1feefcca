"""Slice finding: the symbols and ranges of an input in which the network does worst."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from neuralyst_xl.analysis.comparison import NETWORK
from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.analysis.evidence import Evidence, select_rows
from neuralyst_xl.analysis.grading import Judgement, measure_misses
from neuralyst_xl.analysis.key_scores import measure_relative_errors
from neuralyst_xl.analysis.ranges import Sampling
from neuralyst_xl.engine.arrays import Floats, Mask
from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.columns import BLANK, ColumnEncoding
from neuralyst_xl.engine.splits import sample
from neuralyst_xl.wording import format_figure, shorten

_FALSE_ALARMS = 0.02  # Over all the segments that are tried (Bonferroni).
_CELLS_SEARCHED = 500_000
_FEWEST_ROWS = 10
_MOST_SYMBOLS, _MOST_VALUES, _BINS = 30, 6, 4
_NOTABLE_RATIO = 1.25
_MOST_SHOWN = 5


class SegmentMeasure(Enum):
    """Each with the headers of a segment's figure, and of what it is set beside."""

    ERROR = "MAE", "Elsewhere"
    PERCENT = "% error", "Elsewhere"
    WRONG = "Wrong", "Elsewhere"
    COST = "Cost", "Elsewhere"
    RATE = "Actual", "Predicted"  # Of a rare symbol: mistakes would only show where it is common.


class Segment(NamedTuple):
    name: str
    rows: int
    here: float
    reference: float


def find_segments(
    report_data: ReportData, evidence: Evidence, target: int, judgement: Judgement, positive: int
) -> tuple[SegmentMeasure, list[Segment]]:
    """The worst first, and at most one for each input."""
    encodings = report_data.model.inputs
    is_kept = np.zeros(len(evidence), bool)
    is_kept[sample(np.arange(len(evidence)), max(_CELLS_SEARCHED // len(encodings), 500))] = True
    scored = select_rows(evidence.targets[target][NETWORK], is_kept)
    sampling, chances = evidence.sampling[is_kept], None
    if judgement.by_ranking and scored.is_binary and scored.prediction.probabilities is not None:
        measure, values = SegmentMeasure.RATE, (scored.actual == positive).astype(np.float64)
        chances = scored.prediction.probabilities[:, positive]
    elif judgement.is_skewed and (shares := measure_relative_errors(scored)) is not None:
        measure, values = SegmentMeasure.PERCENT, shares
    else:
        for_symbols = SegmentMeasure.COST if scored.costs else SegmentMeasure.WRONG
        measure, values = (
            for_symbols if scored.target.is_symbol else SegmentMeasure.ERROR,
            measure_misses(scored),
        )
    inputs = report_data.predicted.encoded.inputs[evidence.indexes[is_kept]]
    tried = [
        [
            (
                *(
                    _test_errors(values, rows, sampling)
                    if chances is None
                    else _test_rate(values, chances, rows, sampling)
                ),
                name,
                int(rows.sum()),
            )
            for name, rows in _list_segments(encoding, column)
            if _FEWEST_ROWS <= rows.sum() <= len(rows) - _FEWEST_ROWS
        ]
        for encoding, column in zip(encodings, inputs.T, strict=True)
        if not encoding.lag and encoding.kind in (ColumnKind.NUMBER, ColumnKind.SYMBOL)
    ]
    critical_z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / max(sum(map(len, tried)), 1))
    worst = sorted((max(each) for each in tried if each), reverse=True)[:_MOST_SHOWN]
    return measure, [
        Segment(name, rows, here, other) for z, here, other, name, rows in worst if z >= critical_z
    ]


def _list_segments(encoding: ColumnEncoding, column: Floats) -> Iterator[tuple[str, Mask]]:
    name, is_known = shorten(encoding.name, 24), np.isfinite(column)
    yield f"{name} is {BLANK}", np.isnan(column)
    yield f"{name} is new", np.isinf(column)
    values, counts = np.unique(column[is_known], return_counts=True)
    if encoding.is_symbol:
        for value in values[np.argsort(-counts)[:_MOST_SYMBOLS]]:
            yield f"{name} is {shorten(encoding.symbols[int(value)], 24)}", column == value
    elif encoding.notation and encoding.notation.holds_dates:
        return
    elif len(values) <= _MOST_VALUES:
        for value in values:
            yield f"{name} is {format_figure(value)}", column == value
    else:
        quartiles = np.quantile(column[is_known], np.arange(1, _BINS) / _BINS)
        # Rounded as they are printed, so that a filter on the sheet finds the same rows.
        edges = sorted({float(format_figure(edge).replace(",", "")) for edge in quartiles})
        for low, high in zip([-np.inf, *edges], [*edges, np.inf], strict=True):
            ends = [
                f"{word} {format_figure(end)}"
                for word, end in (("over", low), ("up to", high))
                if np.isfinite(end)
            ]
            yield f"{name} {', '.join(ends)}", is_known & (low < column) & (column <= high)


def _test_errors(errors: Floats, rows: Mask, sampling: Sampling) -> tuple[float, float, float]:
    """The z-score, the segment's mean, and the other rows'."""
    here, elsewhere = float(errors[rows].mean()), float(errors[~rows].mean())
    if here <= _NOTABLE_RATIO * elsewhere:
        return 0.0, here, elsewhere
    # The square root shortens the tail, or one bad row would make its segment significant.
    roots = np.sqrt(errors / errors.max())
    if np.isin(roots, (0, 1)).all():
        gap = 2 * float(np.arcsin(roots[rows].mean() ** 0.5) - np.arcsin(roots[~rows].mean() ** 0.5))
    else:
        gap = float((roots[rows].mean() - roots[~rows].mean()) / max(roots.std(), roots[rows].std()))
    standard_error = sum(1 / sampling[side].count_effective(roots[side]) for side in (rows, ~rows)) ** 0.5
    return gap / standard_error, here, elsewhere


def _test_rate(events: Floats, chances: Floats, rows: Mask, sampling: Sampling) -> tuple[float, float, float]:
    """The z-score of the gap between the actual and the predicted rate, beyond the gap in all rows."""
    actual, predicted = float(events[rows].mean()), float(chances[rows].mean())
    if max(actual, predicted) <= _NOTABLE_RATIO * min(actual, predicted):
        return 0.0, actual, predicted
    count = sampling[rows].count_effective(events[rows] - chances[rows])
    expected = min(predicted * events.mean() / chances.mean(), 1.0)
    # Anscombe's transform steadies the variance of a small count.
    actual_angle, predicted_angle = (
        np.arcsin(((rate * count + 3 / 8) / (count + 3 / 4)) ** 0.5) for rate in (actual, expected)
    )
    return float(2 * abs(actual_angle - predicted_angle) * count**0.5), actual, predicted
