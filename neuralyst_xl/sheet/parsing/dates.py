"""Dates and times as the serial numbers that a workbook stores."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Floats, Mask
from neuralyst_xl.engine.serials import DAY_ZERO, SECONDS_A_DAY, days_to_serials
from neuralyst_xl.sheet.parsing.text_patterns import DateShape

Digits = NDArray[np.uint8]  # A column for each text of one shape, and a row for each 9 in the shape.
_Field = NDArray[np.int64]


def read_whole(digits: Digits) -> _Field:
    """The number that each column spells."""
    whole = digits[0].astype(np.int32 if len(digits) <= 9 else np.int64)
    for digit in digits[1:]:
        whole *= 10
        whole += digit
    return whole.astype(np.int64, copy=False)


def read_field(digits: Digits, shape: DateShape, name: str, absent: int = 0) -> _Field:
    if name not in shape.fields:
        return np.full(digits.shape[1], absent)
    return read_whole(digits[shape.fields[name]][:9])


def parse_serials(digits: Digits, shape: DateShape, *, day_first: bool, from_1904: bool) -> Floats:
    """NaN where there is no such day or time. A time with a zone is taken to UTC."""
    time = _time_of_day(digits, shape)
    if "year" not in shape.fields:
        return time
    names = ("day", "month") if "first" not in shape.fields else ("first", "other")[:: 1 if day_first else -1]
    day, month = read_field(digits, shape, names[0], 1), read_field(digits, shape, names[1], shape.month)
    year = read_field(digits, shape, "year")
    if shape.fields["year"].stop - shape.fields["year"].start == 2:
        year += np.where(year < 30, 2000, 1900)  # As Excel reads them.
    years = (1000, 9999) if names[0] in shape.fields else (1900, 2100)  # 4711-03 is a part number.
    days = _count_days(year, month, day, from_1904)
    return np.where((year >= years[0]) & (year <= years[1]), days + time, np.nan)


def are_compact_dates(numbers: Floats) -> Mask:
    """Which are days written as 20240131. No serial number is as large."""
    return np.isfinite(_read_compact_dates(numbers, False))


def expand_compact_dates(numbers: Floats, from_1904: bool) -> Floats:
    """With a serial number in place of each day that is written as 20240131."""
    days = _read_compact_dates(numbers, from_1904)
    return np.where(np.isnan(days), numbers, days)


def _read_compact_dates(numbers: Floats, from_1904: bool) -> Floats:
    days = np.full(len(numbers), np.nan)
    fits = (numbers > 1900_00_00) & (numbers < 2200_00_00) & (numbers == np.floor(numbers))
    digits = numbers[fits].astype(np.int64)
    days[fits] = _count_days(digits // 10_000, digits // 100 % 100, digits % 100, from_1904)
    return days


def _count_days(year: _Field, month: _Field, day: _Field, from_1904: bool) -> Floats:
    """NaN where there is no such day."""
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    date = start.astype("datetime64[D]") + (day - 1)
    exists = (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
    days = days_to_serials((date - DAY_ZERO).astype(np.float64), from_1904)
    return np.where(exists, days, np.nan)


def _time_of_day(digits: Digits, shape: DateShape) -> Floats:
    hour, minute, second = (read_field(digits, shape, name) for name in ("hour", "minute", "second"))
    last_hour = 12 if shape.half else 24 if "year" in shape.fields else 999
    exists = (hour <= last_hour) & (minute < 60) & (second <= 60)
    if shape.half:
        hour = hour % 12 + (12 if shape.half == "p" else 0)
    zone = read_field(digits, shape, "zone_hour") * 60 + read_field(digits, shape, "zone_minute")
    seconds = (hour * 60.0 + minute - shape.zone_sign * zone) * 60 + second
    if span := shape.fields.get("fraction"):
        seconds += read_field(digits, shape, "fraction") / 10 ** min(span.stop - span.start, 9)
    return np.where(exists, seconds / SECONDS_A_DAY, np.nan)
