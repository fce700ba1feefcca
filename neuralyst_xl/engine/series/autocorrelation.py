"""Whether neighbours in time have alike targets, so that a random split would flatter a model."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.encoding.codes import count_codes
from neuralyst_xl.engine.grouping import mean_by_group
from neuralyst_xl.engine.likeness import CodedColumn, Pairs, correlate_pairs, pair_within

_SEASONS = (1, 4, 5, 7, 12, 24, 52)
_LEAST_BY_DATE, _LEAST_BY_ROW = 0.25, 0.6  # Rows stand in order for many reasons other than time.
_STANDARD_ERRORS = 3.3
_FEWEST_PAIRS = 10
_MOST_REGRESSORS, _MOST_REGRESSED = 60, 20_000


def is_alike_by_date(target: CodedColumn, dates: Floats, series: Indexes, is_unique: bool) -> bool:
    """Within each series, apart from its level, at the last date or a season ago."""
    # Rows of one date are shuffled, since they may be sorted by the target.
    order = np.lexsort((np.random.default_rng(0).random(len(dates)), dates, series))
    order = order[np.isfinite(dates[order])]
    values = target.ranks if target.is_number else target.codes == np.bincount(target.codes).argmax()
    values = values - mean_by_group(series, values)[series]
    # Taking away the mean of a short series makes its neighbours look less alike than they are.
    bias = count_codes(series) / len(series) if values.any() else 0.0
    for lag in _SEASONS if is_unique else _SEASONS[:1]:
        pairs = pair_within(series, order, lag)
        correlation = _correlate(values, pairs) + bias
        if _is_significant(correlation, len(pairs[0]), _LEAST_BY_DATE):
            return True
    return False


def is_alike_by_row(target: CodedColumn, inputs: Sequence[CodedColumn]) -> bool:
    """Beyond what sorting the table, by its target or by its inputs, would explain."""
    count = len(target.codes)
    pairs = np.arange(count - 1), np.arange(1, count)
    if not _is_significant(target.measure_similarity(pairs), count - 1, _LEAST_BY_ROW) or _is_sorted(target):
        return False
    inputs = [column for column in inputs if column.count > 1]
    if target.is_number and _is_random_walk(target.column.values):
        return not _is_in_blocks(inputs, pairs) and not any(_jumps_with(target, each) for each in inputs)
    if any(map(_is_sorted, inputs)) or _is_in_blocks(inputs, pairs):
        return False
    if not target.is_number:
        return True
    residuals = _regress(target, inputs)
    rows = np.arange(len(residuals))
    return correlate_pairs(residuals, (rows[:-1], rows[1:])) >= _LEAST_BY_ROW


def _correlate(values: Floats, pairs: Pairs) -> float:
    first, second = values[pairs[0]], values[pairs[1]]
    scale = math.sqrt(float(first @ first) * float(second @ second))
    return float(first @ second) / scale if scale > 1e-12 else 0.0


def _is_significant(correlation: float, pairs: int, least: float) -> bool:
    if pairs < _FEWEST_PAIRS or correlation < least:
        return False
    return math.atanh(min(correlation, 0.999)) * math.sqrt(pairs - 3) >= _STANDARD_ERRORS


def _is_sorted(column: CodedColumn) -> bool:
    """Wholly, or in a few long stretches, as when a table is sorted by two columns."""
    steps = np.diff(column.codes)
    if not column.is_number:
        return bool(np.count_nonzero(steps) < 2 * column.count <= len(steps))
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(rises, falls) <= 0.03 * (rises + falls))


def _is_in_blocks(inputs: Sequence[CodedColumn], pairs: Pairs) -> bool:
    """Whether most inputs are held still while another is varied, as in a designed experiment."""
    held = sum(column.measure_agreement(pairs) > 0.6 for column in inputs)
    return held > 1 and 2 * held >= len(inputs)


def _jumps_with(target: CodedColumn, column: CodedColumn) -> bool:
    """Whether the target starts afresh at each new value of a column, as in a table sorted by district."""
    ends = np.flatnonzero(np.diff(column.codes))
    if len(ends) < _FEWEST_PAIRS or not _is_sorted(column):
        return False
    return target.measure_similarity((ends, ends + 1)) < _LEAST_BY_ROW


def _is_random_walk(values: Floats) -> bool:
    """Its steps are uncorrelated. Those of a smooth curve, or of one with noise, are not."""
    steps = np.diff(values)
    steps = steps - steps.mean()
    indexes, limit = np.arange(len(steps)), min(0.35, 0.1 + 2.5 / math.sqrt(len(steps)))
    return all(abs(_correlate(steps, (indexes[:-lag], indexes[lag:]))) < limit for lag in (1, 2, 3))


def _regress(target: CodedColumn, inputs: Sequence[CodedColumn]) -> Floats:
    """What a linear model leaves of the target's ranks, in the first rows."""
    rows = slice(_MOST_REGRESSED)
    ranks = target.ranks[rows]
    regressors = [np.ones(len(ranks))]
    for column in inputs:
        if column.is_number:
            regressors.append(column.ranks[rows])
        elif column.count <= _MOST_REGRESSORS:
            regressors += [(column.codes[rows] == code).astype(np.float64) for code in range(1, column.count)]
    matrix = np.column_stack(regressors[: min(_MOST_REGRESSORS, len(ranks) // 4)])
    return ranks - matrix @ np.linalg.lstsq(matrix, ranks)[0]
