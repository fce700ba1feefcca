"""A table's rows as a panel: a row for each series, and a column for each period."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import DataError, FrameColumn
from neuralyst_xl.engine.forecasting.calendar import DAY, Frequency, find_frequency, name_frequency
from neuralyst_xl.engine.grouping import rank_within_groups
from neuralyst_xl.wording import format_count

SUM, MEAN = "sum", "mean"
ZERO, UNKNOWN = "zero", "unknown"
MOST_CELLS = 20_000_000
_MANY_ZEROS = 0.25


@dataclass(frozen=True)
class SeriesRows:
    """A table's rows, in any order. Without `dates`, their order is time."""

    target: FrameColumn
    series: Indexes  # Numbered from 0.
    dates: FrameColumn | None = None  # Serial dates, or numbers that count periods.
    inputs: Sequence[FrameColumn] = ()


@dataclass(frozen=True)
class Panel:
    """The last column of `values` is each series' last period of history. NaN is a gap."""

    values: Floats
    frequency: Frequency
    ends: Indexes  # The number of each series' last period.
    series: Indexes  # The number that each has among the rows.
    steps: int
    inputs: Floats  # By series, period and input. It runs `steps` past the values.
    holidays: Floats | None = None  # For each of `span`.

    @property
    def length(self) -> int:
        return self.values.shape[1]

    @cached_property
    def periods(self) -> Indexes:
        """The number of each period of each series, to the end of the forecast."""
        return self.ends[:, None] + np.arange(1 - self.length, self.steps + 1)

    @cached_property
    def span(self) -> Indexes:
        return np.arange(self.periods[:, 0].min(), self.periods[:, -1].max() + 1)

    @property
    def starts(self) -> Indexes:
        return np.isnan(self.values).argmin(axis=1)

    @property
    def gaps(self) -> Mask:
        return np.isnan(self.values) & (np.arange(self.length) >= self.starts[:, None])

    def before(self, origin: int) -> Panel:
        """What was known at an origin, of the series that had begun."""
        begun = self.starts < origin
        return replace(
            self,
            values=self.values[begun, :origin],
            ends=self.ends[begun] - (self.length - origin),
            series=self.series[begun],
            inputs=self.inputs[begun, : origin + self.steps],
            holidays=None if self.holidays is None else self._holidays_before(origin, begun),
        )

    def _holidays_before(self, origin: int, begun: Mask) -> Floats:
        assert self.holidays is not None
        periods = self.periods[begun] - self.span[0]
        return self.holidays[periods[:, 0].min() : periods[:, origin + self.steps - 1].max() + 1]


@dataclass
class Tidying:
    """What was done to make a panel of the rows."""

    combine: str = SUM
    merged: int = 0  # Periods that had several rows.
    zeroed: int = 0  # Periods with no row, taken as zero.
    partial: list[int] = field(default_factory=list)  # First and last periods that the rows do not fill.
    stopped: list[int] = field(default_factory=list)  # Series that ended long ago, or have no value.


@dataclass(frozen=True)
class Placement:
    """The cell of the panel that each row falls in."""

    rows: Indexes
    cells: Indexes
    shape: tuple[int, int]

    def average(self, values: Floats) -> Floats:
        sums, counts = self.add_up(values)
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

    def add_up(self, values: Floats) -> tuple[Floats, Indexes]:
        placed, size = values[self.rows], self.shape[0] * self.shape[1]
        cells = self.cells[~np.isnan(placed)]
        sums = np.bincount(cells, placed[~np.isnan(placed)], size).astype(np.float64)
        return sums.reshape(self.shape), np.bincount(cells, minlength=size).reshape(self.shape)


def has_many_zeros(values: Floats) -> Mask:
    return (values == 0).sum(axis=1) >= _MANY_ZEROS * (~np.isnan(values)).sum(axis=1)


def build_panel(
    rows: SeriesRows, steps: int, frequency: str = "", combine: str = SUM, gaps: str = ""
) -> tuple[Panel, Placement, Tidying]:
    """The panel has no inputs yet. `frequency` and `gaps` are found if they are empty."""
    target, tidying = rows.target.values, Tidying(combine)
    is_known = ~np.isnan(target)
    if is_known.sum() < 3:
        cause = f'"{rows.target.name}" has {format_count(int(is_known.sum()), "value")}: too few to forecast.'
        raise DataError(cause, "Give it a history of at least 3 periods.", rows.target.name)
    found, chosen, periods = _number_periods(rows, frequency)
    if rows.dates:
        _check_strays(rows.dates.name, periods, is_known)
    if rows.dates and chosen != found and combine == SUM:
        tidying.partial = _find_partial(rows.dates.values[is_known], found, chosen)
        is_known &= ~np.isin(periods, tidying.partial)
    count = int(rows.series.max()) + 1
    firsts, lasts = np.full(count, periods.max() + 1), np.full(count, periods.min() - 1)
    np.minimum.at(firsts, rows.series[is_known], periods[is_known])
    np.maximum.at(lasts, rows.series[is_known], periods[is_known])
    filled = len(np.unique((periods[is_known] - periods.min()) * count + rows.series[is_known]))
    periods_spanned = int(np.maximum(lasts - firsts + 1, 0).sum())
    if not gaps:
        gaps = _judge_gaps(target[is_known], filled, periods_spanned) if combine == SUM else UNKNOWN
    ends, is_live = _find_ends(firsts, lasts, chosen.season, gaps, is_dated=rows.dates is not None)
    tidying.stopped, live = np.flatnonzero(~is_live).tolist(), np.flatnonzero(is_live)
    length = int((ends - firsts + 1)[live].max())
    _check_size(rows, chosen, len(live), length, filled / periods_spanned)
    columns = periods - ends[rows.series] + length - 1
    placed = np.flatnonzero(is_live[rows.series] & (columns >= 0) & (columns < length + steps))
    cells = (np.cumsum(is_live) - 1)[rows.series[placed]] * (length + steps) + columns[placed]
    placement = Placement(placed, cells, (len(live), length + steps))
    sums, counts = (part[:, :length] for part in placement.add_up(np.where(is_known, target, np.nan)))
    values = np.where(counts > 0, sums / (np.maximum(counts, 1) if combine == MEAN else 1), np.nan)
    panel = Panel(values, chosen, ends[live], live, steps, np.zeros((*placement.shape, 0)))
    tidying.merged = int((counts > 1).sum())
    if gaps == ZERO:
        tidying.zeroed = int(panel.gaps.sum())
        values[panel.gaps] = 0
    return panel, placement, tidying


def _number_periods(rows: SeriesRows, asked: str) -> tuple[Frequency, Frequency, Indexes]:
    """The frequency of the rows, that of the forecast, and each row's period."""
    if rows.dates and rows.dates.is_date:
        found = find_frequency(rows.dates.values, rows.series)
        chosen = name_frequency(asked, found) if asked else found
        return found, chosen, chosen.periods(rows.dates.values)
    if asked:
        raise DataError("A frequency needs dates, and this table has none.", "Name their column with --date.")
    if rows.dates:
        return Frequency(), Frequency(), Frequency().periods(rows.dates.values)
    return Frequency(), Frequency(), rank_within_groups(rows.series) + 1


def _check_strays(column: str, periods: Indexes, is_known: Mask) -> None:
    """One mistyped year would move the end of the history, or put a long gap before it."""
    distinct = np.unique(periods[is_known])
    for stray, rest in ((distinct[-1], distinct[:-1]), (distinct[0], distinct[1:])):
        apart = np.abs(rest - stray).min() if len(rest) >= 8 else 0
        if apart and apart > max(np.ptp(rest) / 2, 10 * np.diff(rest).max()):
            row = int(np.flatnonzero(is_known & (periods == stray))[0])
            raise DataError(
                "This date is far from all the others.", "Correct it or empty the cell.", column, row
            )


def _find_partial(dates: Floats, found: Frequency, chosen: Frequency) -> list[int]:
    """A sum over part of a period would look like a slump. Sparse rows may miss its ends by chance."""
    own = np.unique(found.periods(dates))
    slack = int(np.quantile(np.diff(own), 0.95)) if len(own) > 1 else 1
    inside = chosen.periods(found.dates(own[[0, -1]]))
    outside = chosen.periods(found.dates(np.array([own[0] - slack, own[-1] + slack])))
    return np.unique(inside[inside == outside]).tolist() if np.ptp(inside) > 2 else []


def _judge_gaps(known: Floats, filled: int, spanned: int) -> str:
    """A list of sales has no row for a period in which nothing was sold."""
    if (known < 0).mean() > 0.1 or (known == 0).mean() > 0.02:
        return UNKNOWN
    is_list = len(known) > 1.2 * filled
    are_small_counts = not (known % 1).any() and np.quantile(known, 0.1) <= 3 and filled < 0.95 * spanned
    # A level that is read now and then is as sparse, but steadier.
    is_lumpy = filled < 0.5 * spanned and known.std() > 0.4 * known.mean()
    return ZERO if is_list or are_small_counts or is_lumpy else UNKNOWN


def _find_ends(
    firsts: Indexes, lasts: Indexes, season: int, gaps: str, *, is_dated: bool
) -> tuple[Indexes, Mask]:
    """Where each series' history ends, and which are still going on."""
    has_values, end = lasts >= firsts, lasts.max()
    grace = max(2 * season, 28) if gaps == ZERO else max(season // 4, 3) if season != 7 else 7
    is_live = has_values & (end - lasts <= grace)
    if not is_dated or (gaps != ZERO and 2 * is_live.sum() < has_values.sum()):
        return lasts, has_values
    return np.full(len(lasts), end), is_live


def _check_size(rows: SeriesRows, frequency: Frequency, count: int, length: int, share: float) -> None:
    column = rows.dates.name if rows.dates else rows.target.name
    if length < 3:
        cause = f"The history is only {format_count(length, frequency.name)} long: too short to forecast."
        raise DataError(cause, "Give at least 3 periods, or check --date and --series.", column)
    if count * length > MOST_CELLS:
        cause = (
            f"{count:,} series of {format_count(length, frequency.name)} are more than "
            f"the {MOST_CELLS:,} values that a forecast can hold."
        )
        can_add_up = share < 0.5 or 0 < frequency.minutes <= DAY
        cure = (
            "Look for a mistyped date, or ask for a longer --frequency."
            if can_add_up
            else "Use fewer series."
        )
        raise DataError(cause, cure, column)
