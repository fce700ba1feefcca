"""What ties a table's rows together: dates, series and repeats. A fair split must respect them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import Frame, FrameColumn
from neuralyst_xl.engine.encoding.codes import code_rows, count_codes
from neuralyst_xl.engine.groups import Groups, find_groups
from neuralyst_xl.engine.likeness import CodedColumn
from neuralyst_xl.engine.series.autocorrelation import is_alike_by_date, is_alike_by_row
from neuralyst_xl.engine.series.keys import SeriesKey, find_series_key
from neuralyst_xl.engine.series.periods import compose_dates
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.wording import join_names, shorten

_FEWEST_ROWS = 12
_MOST_TARGETS = 5


@dataclass(frozen=True)
class Structure:
    """Each array has a value for each row of the Frame."""

    times: Floats  # The date or, with none, the row's place.
    series_codes: Indexes
    is_known: Mask  # It has every target, and a mode that is scored.
    date: str | None = None
    series: tuple[str, ...] = ()
    in_time_order: bool = False  # Neighbours in time are alike, so the latest rows are the fair test.
    groups: Indexes | None = None
    group_by: tuple[str, ...] = ()  # The columns in which a group's rows agree, if any do exactly.

    @cached_property
    def previous(self) -> Indexes:
        """The index of the latest known row before each, in its series; -1 if there is none."""
        order = np.lexsort((self.times, self.series_codes))
        latest = np.maximum.accumulate(np.where(self.is_known[order], np.arange(len(order)), -1))
        before = np.append(-1, latest)[:-1]
        is_there = (before >= 0) & (self.series_codes[order[before]] == self.series_codes[order])
        previous = np.full(len(order), -1)
        previous[order[is_there]] = order[before[is_there]]
        return previous

    def under(self, settings: Settings) -> Structure:
        """Lags make a series. The user's groups explain alike neighbours better than row order does."""
        if settings.in_time_order:
            return replace(self, in_time_order=True)
        return replace(self, in_time_order=False) if settings.group_by and not self.series else self

    @property
    def reason(self) -> str:
        """Why a random split would flatter a model, to follow "because"; or nothing."""
        if self.in_time_order:
            rows = f'rows that are close in "{shorten(self.date)}"' if self.date else "neighbouring rows"
            return f"{rows} have alike targets"
        if self.groups is None:
            return ""
        cases = f"the rows repeat {len(np.unique(self.groups[self.is_known])):,} cases"
        if self.group_by:
            return f"{cases}, each with the same {join_names(self.group_by)}"
        return f"{cases}, each with nearly the same inputs"


def find_structure(frame: Frame, *, needs_groups: bool = True, has_lags: bool = False) -> Structure:
    """From all of a frame's columns, and from its TRAIN, VALIDATE and TEST rows that have targets.

    Groups are slow to find. Unless they are needed, they are looked for only to rule out a time order.
    """
    is_known = frame.is_known
    known = frame if is_known.all() else frame[is_known]
    key = find_series_key((*known.inputs, *known.others))
    columns = {column.name: column for column in frame.columns}
    # Lags follow one column of dates or else the rows, and the split must agree with them.
    if not (key.date or has_lags) and (composed := _find_composed_key(frame)):
        key, dates = composed
        columns[dates.name] = dates
    times = _fill_dates(columns[key.date].values) if key.date else np.arange(len(frame), dtype=float)
    series = code_rows([columns[name] for name in key.series]) if key.series else np.zeros(len(frame), int)
    structure = Structure(times, series, is_known, key.date, key.series)
    if len(known) < _FEWEST_ROWS:
        return structure
    inputs, others, targets = (
        [CodedColumn(column) for column in part]
        for part in (known.inputs, known.others, known.targets[:_MOST_TARGETS])
    )
    if key.date and key.is_unique and _is_alike_by_date(structure, targets, is_unique=True):
        return replace(structure, in_time_order=True)
    if key.date:
        may_be_series = not key.is_unique and _is_alike_by_date(structure, targets, is_unique=False)
    else:
        may_be_series = any(is_alike_by_row(target, []) for target in targets)
    if not (needs_groups or may_be_series):
        return structure
    if groups := find_groups(inputs, others, targets):
        structure = _with_groups(structure, groups)
        if len(known) > 2 * count_codes(groups.codes):  # Neighbours are then mostly of one group.
            return structure
    if key.date:
        return replace(structure, in_time_order=may_be_series)
    if groups:
        firsts = np.sort(np.unique(groups.codes, return_index=True)[1])
        inputs, targets = ([CodedColumn(each.column[firsts]) for each in part] for part in (inputs, targets))
    return replace(structure, in_time_order=any(is_alike_by_row(target, inputs) for target in targets))


def _find_composed_key(frame: Frame) -> tuple[SeriesKey, FrameColumn] | None:
    """For dates such as `2024 Q3`, or a Year beside a Month. A year alone may be a model's or a birth's."""
    columns = (*frame.inputs, *frame.others)
    if not (composed := compose_dates(columns, by_year_alone=False)):
        return None
    dates, parts = composed
    dates, is_known = replace(dates, name=" + ".join(parts)), frame.is_known
    rest = [column[is_known] for column in columns if column.name not in parts]
    return find_series_key([dates[is_known], *rest]), dates


def _is_alike_by_date(structure: Structure, targets: list[CodedColumn], *, is_unique: bool) -> bool:
    dates, series = structure.times[structure.is_known], structure.series_codes[structure.is_known]
    return any(is_alike_by_date(target, dates, series, is_unique) for target in targets)


def _fill_dates(dates: Floats) -> Floats:
    """A row with no date comes just after the dated row above it."""
    indexes, is_dated = np.arange(len(dates)), np.isfinite(dates)
    above = np.maximum.accumulate(np.where(is_dated, indexes, is_dated.argmax()))
    return dates[above] + 1e-7 * (indexes - above)


def _with_groups(structure: Structure, groups: Groups) -> Structure:
    """A row that is not known is a group of its own."""
    codes = count_codes(groups.codes) + np.arange(len(structure.times))
    codes[structure.is_known] = groups.codes
    return replace(structure, groups=codes, group_by=groups.columns)
