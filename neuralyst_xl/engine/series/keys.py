"""Finding the column that dates a table's rows, and the columns that name its series."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.codes import code_column, count_codes, join_codes
from neuralyst_xl.engine.grouping import max_by_group, min_by_group

_NAMES_A_PERIOD = re.compile(
    r"(?i)(fiscal[ _]?)?(year|yr|season|quarter|qtr|q|month|mon|week|wk|weekday|day|hour|minute|period"
    r"|time|t)([ _]?(no\.?|number|index|step))?"
)
_FEWEST_DATES = 3
_FEWEST_PERIODS = 8  # Fewer whole numbers may be the levels of a factor.
_NEARLY_ALL = 0.98  # A few rows may have been entered twice.
_LEAST_FILLED = 0.5  # Of the dates between each series' first and last.
_MOST_CANDIDATES, _MOST_SERIES_COLUMNS = 8, 3


@dataclass(frozen=True)
class SeriesKey:
    date: str | None = None  # A column of dates, or of whole periods such as years.
    series: tuple[str, ...] = ()  # With the date, they tell each row from the rest.
    is_unique: bool = field(default=False, compare=False)  # A series has one row for a date.


def find_series_key(columns: Sequence[FrameColumn]) -> SeriesKey:
    """Give it no targets. Of several dates it takes one that tells the rows apart, and else the first."""
    dates = [column for column in columns if column.is_date and _count_dates(column) >= _FEWEST_DATES]
    # An end date or a birth date may be unique too, but the rows are seldom sorted by it.
    dates.sort(key=lambda column: not _is_sorted(column))
    for date in (*dates, *filter(_counts_periods, columns)):
        series = _find_series(date, columns)
        if series is not None:
            return SeriesKey(date.name, series, is_unique=True)
        if date.is_date and _is_sorted(date):
            break
    return SeriesKey(dates[0].name) if dates else SeriesKey()


def _count_dates(column: FrameColumn) -> int:
    """None, if most rows have no date."""
    known = column.values[np.isfinite(column.values)]
    return len(np.unique(known)) if 2 * len(known) > len(column.values) else 0


def _is_sorted(column: FrameColumn) -> bool:
    steps = np.diff(column.values[np.isfinite(column.values)])
    return bool(min((steps < 0).mean(), (steps > 0).mean()) < 0.25)


def _counts_periods(column: FrameColumn) -> bool:
    if column.is_date or column.kind.holds_strings or not _NAMES_A_PERIOD.fullmatch(column.name.strip()):
        return False
    periods = np.unique(column.values[np.isfinite(column.values)])
    is_whole = _count_dates(column) >= _FEWEST_PERIODS and not (periods % 1).any()
    return bool(is_whole and (np.diff(periods) == 1).mean() > 0.8)


def _find_series(date: FrameColumn, columns: Sequence[FrameColumn]) -> tuple[str, ...] | None:
    """The fewest columns within whose values no date repeats; None if there are none."""
    is_dated = np.isfinite(date.values)
    dates = code_column(date[is_dated])
    if count_codes(dates) >= _NEARLY_ALL * len(dates):
        return ()
    named = [column for column in columns if _may_name_series(column)]
    named.sort(key=lambda column: not column.kind.holds_strings)
    candidates: dict[str, Indexes] = {}
    for column in named:
        codes = code_column(column[is_dated])
        if count_codes(codes) > 1 and _is_filled(codes, dates, count_codes(join_codes([codes, dates]))):
            candidates[column.name] = codes
        if len(candidates) == _MOST_CANDIDATES:
            break
    for size in range(1, _MOST_SERIES_COLUMNS + 1):
        for names in combinations(candidates, size):
            series = join_codes(candidates[name] for name in names)
            if count_codes(series) * count_codes(dates) < _NEARLY_ALL * len(dates):
                continue
            filled = count_codes(join_codes([series, dates]))
            if filled >= _NEARLY_ALL * len(dates) and _is_filled(series, dates, filled):
                return names
    return None


def _may_name_series(column: FrameColumn) -> bool:
    if column.is_date or _NAMES_A_PERIOD.fullmatch(column.name.strip()):
        return False
    return column.kind.holds_strings or not (column.values[np.isfinite(column.values)] % 1).any()


def _is_filled(series: Indexes, dates: Indexes, filled: int) -> bool:
    """Whether each series has most of the dates in its span, unlike the values of an ordinary column."""
    count = count_codes(series)
    first, last = min_by_group(series, dates, count), max_by_group(series, dates, count)
    return filled >= max(_FEWEST_DATES * count, _LEAST_FILLED * int((last - first + 1).sum()))
