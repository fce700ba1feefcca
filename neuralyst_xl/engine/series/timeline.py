"""Each row's series and period, from which its lags are taken."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import DataError, Frame, FrameColumn
from neuralyst_xl.engine.encoding.codes import code_rows, count_codes, join_codes
from neuralyst_xl.engine.encoding.columns import match_key
from neuralyst_xl.engine.forecasting.calendar import Frequency, find_frequency
from neuralyst_xl.engine.grouping import max_by_group, min_by_group, rank_within_groups
from neuralyst_xl.engine.serials import DAYS_TO_1904
from neuralyst_xl.engine.series.keys import SeriesKey

BEFORE_START, MISSING = -1, -2
_LEAST_FILLED = 0.6  # With fewer of its periods, a series is irregular, and its lags count dates.
_LONGEST_HOLIDAY = 2


@dataclass(frozen=True)
class Timeline:
    series: Indexes
    periods: Indexes  # Consecutive periods have consecutive numbers.
    date: FrameColumn | None = None
    names: Sequence[FrameColumn] = ()  # The columns that name the series.
    frequency: Frequency | None = None  # None where the rows are only counted.

    @staticmethod
    def of_rows(count: int) -> Timeline:
        return Timeline(np.zeros(count, np.intp), np.arange(count))

    @cached_property
    def order(self) -> Indexes:
        """The rows, series by series, oldest first."""
        return np.lexsort((self.periods, self.series))

    @cached_property
    def ages(self) -> Indexes:
        """The periods since the start of each row's series."""
        starts = min_by_group(self.series, self.periods, count_codes(self.series))
        return self.periods - starts[self.series].astype(np.intp)

    @cached_property
    def _sort_keys(self) -> Indexes:
        return self.series * (self.ages.max(initial=0) + 1) + self.ages

    def find_latest(self, marked: Mask) -> Floats:
        """For each row, the last period of a marked row in its series; -inf if there is none."""
        return max_by_group(self.series[marked], self.periods[marked], count_codes(self.series))[self.series]

    def find_earlier(self, lag: int) -> Indexes:
        """For each row, the row `lag` periods before it in its series, or BEFORE_START, or MISSING."""
        if self.date is None and not self.names:
            return np.maximum(self.periods - lag, BEFORE_START)
        wanted = self._sort_keys - lag
        found = self.order[np.searchsorted(self._sort_keys[self.order], wanted)]
        return np.where(
            self.ages < lag, BEFORE_START, np.where(self._sort_keys[found] == wanted, found, MISSING)
        )

    def find_around(self, rows: Indexes, lag: int) -> tuple[Indexes, Indexes]:
        """For rows whose lag is MISSING: the rows just before that gap, and just after it."""
        after = np.searchsorted(self._sort_keys[self.order], self._sort_keys[rows] - lag)
        return self.order[after - 1], self.order[after]

    @property
    def follows_rows(self) -> bool:
        """Whether every row's lags are the rows just above it."""
        return bool(np.array_equal(self.ages, np.arange(len(self.ages))))

    def date_after(self, rows: Indexes, periods: Indexes) -> Floats:
        """The date some periods after each row's; NaN where it has none, or the dates are irregular."""
        dates = np.full(len(rows), np.nan)
        if self.date and self.frequency:
            is_dated, epoch = np.isfinite(self.date.values[rows]), _find_epoch(self.date)
            now = self.frequency.periods(self.date.values[rows[is_dated]] + epoch)
            dates[is_dated] = self.frequency.dates(now + periods[is_dated]) - epoch
        return dates

    def find_gaps(self) -> tuple[Indexes, Indexes]:
        """The rows that missing periods follow, and how many follow each."""
        missing = np.diff(self.periods[self.order]) - 1
        is_gap = (missing > 0) & (np.diff(self.series[self.order]) == 0)
        return self.order[:-1][is_gap], missing[is_gap]


def build_timeline(frame: Frame, key: SeriesKey | None) -> Timeline:
    """With no key, or no dates in the frame, the rows follow one another from the top down."""
    if key is None or key.date is None:
        return Timeline.of_rows(len(frame))
    columns = {match_key(column.name): column for column in frame.columns}
    for name in key.series:
        if match_key(name) not in columns:
            raise DataError(
                f'The network takes its lags within each "{name}", but the table has no such column.',
                "Add it, or give it that header.",
            )
    names = [columns[match_key(name)] for name in key.series]
    series = code_rows(names) if names else np.zeros(len(frame), np.intp)
    date = columns.get(match_key(key.date))
    if date is None or date.kind.holds_strings or not np.isfinite(date.values).any():
        return Timeline(series, rank_within_groups(series), None, names)
    is_dated = np.isfinite(date.values)
    periods = np.zeros(len(frame), np.intp)
    periods[is_dated], frequency = _number_periods(date[is_dated], series[is_dated])
    # Undated rows below the last date carry their series on. Any other has no place in one.
    is_appended = np.arange(len(frame)) > np.flatnonzero(is_dated)[-1]
    latest = Timeline(series, periods).find_latest(is_dated)[is_appended]
    later = rank_within_groups(series[is_appended])
    periods[is_appended] = np.where(np.isfinite(latest), latest, 0) + 1 + later
    is_stray = ~is_dated & ~is_appended
    series[is_stray] = count_codes(series) + np.arange(is_stray.sum())
    return Timeline(series, periods, date, names, frequency)


def _number_periods(date: FrameColumn, series: Indexes) -> tuple[Indexes, Frequency | None]:
    dates = date.values + _find_epoch(date)
    frequency = find_frequency(dates, series) if date.is_date else Frequency()
    periods = frequency.periods(dates)
    if frequency.slots:
        periods = _skip_holidays(periods)
    regular = Timeline(series, periods)
    is_unique = count_codes(join_codes([series, regular.ages])) == len(series)
    if is_unique and len(series) >= _LEAST_FILLED * (len(series) + regular.find_gaps()[1].sum()):
        return periods, frequency
    return rank_within_groups(series, date.values), None


def _find_epoch(date: FrameColumn) -> float:
    return DAYS_TO_1904 if date.from_1904 else 0


def _skip_holidays(periods: Indexes) -> Indexes:
    """A working day or two that no series has is a holiday, and not a gap."""
    distinct, places = np.unique(periods, return_inverse=True)
    steps = np.diff(distinct, prepend=distinct[0])
    return np.cumsum(np.where(steps <= 1 + _LONGEST_HOLIDAY, np.minimum(steps, 1), steps))[places]
