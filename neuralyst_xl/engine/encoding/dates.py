"""A date's parts as features: the weekday, the season, the month, the day of the month and the hour."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.encoding.columns import ColumnEncoding, DatePart
from neuralyst_xl.engine.graph import Feature
from neuralyst_xl.engine.maths import NUMPY, Maths, Term
from neuralyst_xl.engine.serials import DAYS_TO_1904, FIRST_OF_MARCH_1900, SECONDS_A_DAY

YEAR = 365.25
_Part = Callable[[Maths, Term], Term]  # Of a serial number in the 1900 system.

_LAST_DAY = 2_958_465.0
_BEYOND_CHANCE = 2.5  # Standard deviations of a chi-squared statistic.
_HALF_SECOND = 0.5 / SECONDS_A_DAY
_WEEKDAYS = ("Saturday", "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday")  # By serial mod 7.
_MONTHS = ("Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Jan", "Feb")


def choose_date_parts(encoding: ColumnEncoding, serials: Floats) -> tuple[DatePart, ...]:
    """The parts that vary in these dates, and whose whole cycle they cover."""
    known = _to_1900(NUMPY, encoding, serials[np.isfinite(serials)])
    days = np.unique(_day(NUMPY, known))
    if not len(days):
        return ()
    step = float(np.median(np.diff(days))) if len(days) > 1 else 0.0
    span, days_of_month = np.ptp(days) + step, _day_of_month(NUMPY, days)
    is_monthly = np.ptp(days_of_month) == 0 or days_of_month.min() >= 28
    has_seasons = span >= 360 and len(np.unique(_month(NUMPY, days))) > 1
    wanted = {
        DatePart.WEEKDAY: span >= 7 and not is_monthly and len(np.unique(days % 7)) > 1,
        DatePart.SEASON: has_seasons,
        DatePart.MONTH: has_seasons,
        DatePart.DAY_OF_MONTH: span >= 56 and not is_monthly,
        DatePart.HOUR: np.ptp(_time(NUMPY, known)) > 1 / 1440 and (np.ptp(known) >= 0.9 or known.max() < 1),
    }
    return tuple(part for part, is_wanted in wanted.items() if is_wanted)


def follows_calendar(encoding: ColumnEncoding, serials: Floats, residuals: Floats) -> bool:
    """A score test: whether any one part explains more of any column of `residuals` than chance would."""
    is_known = np.isfinite(serials)
    known, residuals = _to_1900(NUMPY, encoding, serials[is_known]), residuals[is_known]
    for part in encoding.date_parts if len(known) else ():
        if part is DatePart.DAY_OF_MONTH:  # A pay day is no slope.
            coded = (_day_of_month(NUMPY, known)[:, None] == np.arange(1, 32)).astype(float)
        else:
            coded = np.column_stack([compute(NUMPY, known) for _, compute in _list_parts(part, linear=False)])
        coded -= coded.mean(axis=0)
        slopes, _, rank, _ = np.linalg.lstsq(coded, residuals, rcond=1e-8)
        explained = np.square(coded @ slopes).sum(axis=0)
        if (explained > (rank + _BEYOND_CHANCE * math.sqrt(2 * rank)) * residuals.var(axis=0)).any():
            return True
    return False


def build_date_features(source: int, encoding: ColumnEncoding, *, linear: bool = False) -> list[Feature]:
    """All are 0 for a gap. With `linear`, only those that suit a linear model."""

    def as_feature(title: str, part: _Part) -> Feature:
        label = f"{encoding.label}: {title}" + (" (direct)" if linear else "")
        return Feature(
            label, source, lambda m, value, gap: part(m, _to_1900(m, encoding, value)) * (1.0 - gap)
        )

    return [as_feature(*each) for part in encoding.date_parts for each in _list_parts(part, linear)]


def _list_parts(part: DatePart, linear: bool) -> Iterator[tuple[str, _Part]]:
    match part:
        case DatePart.WEEKDAY:
            yield from _list_flags(_WEEKDAYS, lambda m, x: m.mod(_day(m, x), 7.0))
        case DatePart.MONTH if not linear:
            yield from _list_flags(_MONTHS, _month)
        case DatePart.DAY_OF_MONTH if not linear:
            yield "day of the month", lambda m, x: (_day_of_month(m, x) - 16.0) / 9.0
        case DatePart.SEASON:
            yield from _list_waves("year", 2, lambda m, x: m.mod(x, YEAR) / YEAR)
            if not linear:
                yield "days since 1 March", lambda m, x: (_days_since_march(m, x) - 182.0) / 105.0
        case DatePart.HOUR:
            yield from _list_waves("day", 3, _time)
            if not linear:
                yield "time of day", lambda m, x: (_time(m, x) - 0.5) * 3.5


def _list_flags(names: tuple[str, ...], place: _Part) -> Iterator[tuple[str, _Part]]:
    def flag(index: int) -> _Part:
        return lambda m, x: m.equals(place(m, x), float(index))

    return ((name, flag(index)) for index, name in enumerate(names))


def _list_waves(cycle: str, harmonics: int, share: _Part) -> Iterator[tuple[str, _Part]]:
    """Fourier terms."""

    def wave(harmonic: int, phase: float) -> _Part:
        return lambda m, x: m.sin(share(m, x) * (2 * math.pi * harmonic) + phase)

    for harmonic in range(1, harmonics + 1):
        yield f"sine {harmonic} of the {cycle}", wave(harmonic, 0.0)
        yield f"cosine {harmonic} of the {cycle}", wave(harmonic, math.pi / 2)


def _to_1900(m: Maths, encoding: ColumnEncoding, serial: Term) -> Term:
    from_1904 = encoding.notation and encoding.notation.from_1904
    # A time with no date is the same in both systems.
    return m.clip(serial + DAYS_TO_1904 if from_1904 and encoding.high > 2 else serial, -_LAST_DAY, _LAST_DAY)


def _day(m: Maths, serial: Term) -> Term:
    return m.floor(serial + _HALF_SECOND)  # A midnight that was computed may be a hair early.


def _time(m: Maths, serial: Term) -> Term:
    return m.mod(serial + _HALF_SECOND, 1.0)


def _days_since_march(m: Maths, serial: Term) -> Term:
    """Counted from March, the leap day is last. Exact from March 1900 to February 2100."""
    return m.floor(m.mod((_day(m, serial) - FIRST_OF_MARCH_1900) * 4.0 + 3.0, 1461.0) / 4.0)


def _month(m: Maths, serial: Term) -> Term:
    """From 0 for March. Each five months have 153 days."""
    return m.floor((_days_since_march(m, serial) * 5.0 + 2.0) / 153.0)


def _day_of_month(m: Maths, serial: Term) -> Term:
    return m.floor(m.mod(_days_since_march(m, serial) * 5.0 + 2.0, 153.0) / 5.0) + 1.0
