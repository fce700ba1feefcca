"""How often a series is measured: numbering its periods, and dating them. Dates are serial numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.grouping import find_commonest
from neuralyst_xl.engine.serials import DAY_ZERO
from neuralyst_xl.errors import NeuralystError

HOUR, DAY, WEEK = 60, 1440, 10_080  # In minutes.
YEAR_DAYS = 365.2425
MONTH_END = 31
_MONDAY = 2 * DAY
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MINUTES = {"hour": HOUR, "day": DAY, "week": WEEK}
FREQUENCIES = ("hour", "day", "working day", "week", *_MONTHS)


@dataclass(frozen=True)
class Frequency:
    """A period is some `months` or some `minutes` long. With neither, periods are only counted."""

    months: int = 0
    minutes: int = 0
    offset: int = 0  # Where period 0 starts, in the same unit.
    day: int = 1  # Of the month, on which a period of months is dated.
    slots: tuple[int, ...] = ()  # The periods of a week that exist, from Monday, if some never do.
    rounds: bool = False  # A date belongs to the nearest period's start, and not to the one before it.

    @property
    def is_dated(self) -> bool:
        return bool(self.months or self.minutes)

    @property
    def name(self) -> str:
        if self.months:
            return {size: name for name, size in _MONTHS.items()}.get(
                self.months, f"{self.months}-month period"
            )
        for name, size in (*reversed(_MINUTES.items()), ("minute", 1)):
            if self.minutes and self.minutes % size == 0:
                plain = name if self.minutes == size else f"{self.minutes // size}-{name} period"
                return f"working {plain}" if self.slots else plain
        return "step"

    @property
    def season(self) -> int:
        """The periods in the shortest cycle of the calendar: a day, a week or a year. 1 if there is none."""
        if self.months:
            return 12 // self.months if 12 % self.months == 0 else 1
        if not self.minutes:
            return 1
        if self.minutes > DAY:
            return max(round(YEAR_DAYS * DAY / self.minutes), 1)
        if self.minutes == DAY:
            return len(self.slots) or 7
        per_day = DAY // self.minutes
        counts = set(np.bincount(np.array(self.slots, int) // per_day).tolist()) - {0}
        return len(self.slots) if len(counts) > 1 else max(counts, default=per_day)

    @property
    def season_name(self) -> str:
        if self.months or self.minutes > DAY:
            return "year"
        if self.minutes:
            return "week" if self.minutes == DAY or self.season == len(self.slots) else "day"
        return "season"

    def periods(self, dates: Floats) -> Indexes:
        """The number of each date's period. Consecutive periods have consecutive numbers."""
        if self.months:
            months = to_days(dates).astype("datetime64[M]").astype(np.int64)
            return (months - self.offset) // self.months
        if not self.minutes:
            return np.rint(dates).astype(np.int64)
        minutes = np.rint(dates * DAY).astype(np.int64) - _MONDAY - self.offset
        periods = (minutes + (self.minutes // 2 if self.rounds else 0)) // self.minutes
        if not self.slots:
            return periods
        weeks, slots = np.divmod(periods, WEEK // self.minutes)
        return weeks * len(self.slots) + np.searchsorted(self.slots, slots, "right") - 1

    def dates(self, periods: Indexes) -> Floats:
        if self.months:
            months = (periods * self.months + self.offset).astype("datetime64[M]")
            last = (months + 1).astype("datetime64[D]") - 1
            return to_serials(np.minimum(months.astype("datetime64[D]") + (self.day - 1), last))
        if not self.minutes:
            return periods.astype(np.float64)
        if self.slots:
            weeks, places = np.divmod(periods, len(self.slots))
            periods = weeks * (WEEK // self.minutes) + np.array(self.slots)[places]
        return (periods * self.minutes + self.offset + _MONDAY) / DAY


def to_days(dates: Floats) -> np.ndarray:
    return DAY_ZERO + np.floor(dates + 1e-6).astype("timedelta64[D]")


def to_serials(days: np.ndarray) -> Floats:
    return (days.astype("datetime64[D]") - DAY_ZERO).astype(np.float64)


def name_frequency(name: str, found: Frequency) -> Frequency:
    """The frequency that a user asks for. If it is the one `found`, periods keep their dates."""
    key = name.strip().casefold().removesuffix("s")
    key = "day" if key == "daily" else key.removesuffix("ly")
    if key not in FREQUENCIES:
        raise NeuralystError(f'"{name}" is not a frequency.', f"Give one of: {', '.join(FREQUENCIES)}.")
    if key == found.name:
        return found
    if key in _MONTHS:
        return Frequency(months=_MONTHS[key])
    return Frequency(minutes=_MINUTES[key]) if key in _MINUTES else Frequency(0, DAY, slots=(0, 1, 2, 3, 4))


def find_frequency(dates: Floats, groups: Indexes | None = None) -> Frequency:
    """By the usual step between the dates of one group. Dates with no usual step are taken by the day."""
    minutes = np.rint(dates * DAY).astype(np.int64)
    groups = np.zeros(len(dates), np.int64) if groups is None else groups
    steps = _steps(minutes, groups)
    if not len(steps):
        return Frequency(minutes=DAY)
    usual = _commonest(steps)
    if usual < DAY and DAY % usual == 0 and np.mean(np.abs(steps - usual) <= usual / 20) >= 0.6:
        offset = _commonest(minutes % usual)
        return _with_slots(Frequency(minutes=usual, offset=offset, rounds=True), dates)
    days = minutes // DAY
    steps = _steps(days, groups)
    usual = _commonest(steps) if len(steps) else 1
    if usual >= 26 and not (usual % 7 == 0 and np.mean(steps % 7 == 0) > 0.9 and len(steps) > 2):
        return _in_months(days, groups)
    if usual > 1 and np.mean(steps % usual == 0) >= 0.75:
        offset = _commonest((days * DAY - _MONDAY) % (usual * DAY))
        return Frequency(minutes=usual * DAY, offset=offset, rounds=True)
    if len(steps) and np.quantile(steps, 0.1) >= 20:
        return _in_months(days, groups)
    return _with_slots(Frequency(minutes=DAY), dates)


def _steps(times: Indexes, groups: Indexes) -> Indexes:
    order = np.lexsort((times, groups))
    steps = np.diff(times[order])[np.diff(groups[order]) == 0]
    return steps[steps > 0]


def _commonest(numbers: Indexes) -> int:
    return int(find_commonest(numbers, 1)[0])


def _in_months(serials: Indexes, groups: Indexes) -> Frequency:
    days = to_days(serials.astype(np.float64))
    months = days.astype("datetime64[M]")
    numbers = months.astype(np.int64)
    steps = _steps(numbers, groups)
    size = _commonest(steps) if len(steps) else 1
    size = size if np.mean(steps % size == 0) >= 0.9 else 1
    day = _commonest((days - months).astype(np.int64) + 1)
    at_end = np.mean((days + 1).astype("datetime64[M]") != months) > 0.5
    return Frequency(size, 0, _commonest(numbers % size), MONTH_END if at_end else day)


def _with_slots(frequency: Frequency, dates: Floats) -> Frequency:
    """Without the weekdays or hours that never occur, unless chance could have left them out."""
    per_week = WEEK // frequency.minutes
    periods = np.unique(frequency.periods(dates))
    slots = np.unique(periods % per_week)
    if len(slots) == per_week or np.ptp(periods) < 2 * per_week or len(periods) < 2.5 * len(slots):
        return frequency
    return replace(frequency, slots=tuple(slots.tolist()))


def year_waves(dates: Floats, harmonics: int) -> Floats:
    """Fourier terms of the time of year, as a last axis."""
    return waves(dates / YEAR_DAYS, harmonics)


def waves(cycles: Floats, harmonics: int) -> Floats:
    angles = 2 * np.pi * cycles[..., None] * np.arange(1, harmonics + 1)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=-1)


def describe_calendar(frequency: Frequency, periods: Indexes, *, with_year: bool) -> Floats:
    """For each period, the cycles of the calendar that are longer than the season, or too long to learn."""
    dates, columns = frequency.dates(periods), [np.zeros((len(periods), 0))]
    if frequency.minutes and with_year:
        columns.append(year_waves(dates, 6 if frequency.minutes <= WEEK else 2))
    if frequency.minutes == DAY:
        days = to_days(dates)
        months = days.astype("datetime64[M]")
        ends = np.column_stack([days == months, (days + 1).astype("datetime64[M]") != months])
        columns += [waves((days - months).astype(np.float64) / 30.44, 2), ends]
    if frequency.season_name == "day":
        weekdays = (np.floor(dates + 1e-6).astype(np.int64) - 2) % 7
        columns += [
            np.eye(7)[weekdays],
            *(np.where((weekdays == day)[:, None], waves(dates, 4), 0) for day in (5, 6)),
        ]
    return np.concatenate(columns, axis=1)
