"""Dates that a table spells as periods: `2024 Q3`, `2024-W05`, or a year with a month in the next column."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import ColumnKind, FrameColumn
from neuralyst_xl.engine.encoding.codes import code_rows
from neuralyst_xl.engine.serials import count_days

_YEAR = re.compile(r"(?i)(fiscal[ _]?)?(year|yr|fy|jahr|année|año|anno|ano)")
_PARTS = {
    "week": re.compile(r"(?i)(iso[ _]?)?(week|wk)([ _]?(no\.?|number))?"),
    "month": re.compile(r"(?i)(month|mon|monat|mois|mes)([ _]?(no\.?|number|name))?"),
    "day": re.compile(r"(?i)day"),
    "quarter": re.compile(r"(?i)quarter|qtr|q|quartal"),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LETTERS = {"q": "quarter", "w": "week", "m": "month"}
_YEAR_FIRST = re.compile(r"(?i)(?:FY ?)?(?P<year>\d{4})[-/ ]*(?P<unit>[QWM])(?P<number>\d\d?)")
_YEAR_LAST = re.compile(r"(?i)(?P<unit>[QWM])(?P<number>\d\d?)[-/ ]+(?:FY ?)?(?P<year>\d{4})")


def compose_dates(
    columns: Sequence[FrameColumn], *, by_year_alone: bool = True
) -> tuple[FrameColumn, list[str]] | None:
    """The first day of each row's period, and the columns that spell it; None if none do."""
    for column in columns:
        if column.kind.holds_strings and any(map(_read_label, column.values[:20])):
            texts = column.values.tolist()
            days = {text: _read_label(text) or np.nan for text in set(texts)}
            if found := _as_dates(column.name, np.array([days[text] for text in texts])):
                return found, [column.name]
    years = next((c for c in columns if _YEAR.fullmatch(c.name.strip()) and not c.kind.holds_strings), None)
    if not years:
        return None
    parts = {unit: c for unit, name in _PARTS.items() for c in columns if name.fullmatch(c.name.strip())}
    for units in (("month", "day"), ("week",), ("month",), ("quarter",), ()):
        if all(unit in parts for unit in units) and (units or by_year_alone):
            used = [years, *(parts[unit] for unit in units)]
            _, firsts, codes = np.unique(code_rows(used), return_index=True, return_inverse=True)
            rows = ([_read_part(column.values[first]) for column in used] for first in firsts)
            starts = [_find_start(year, **dict(zip(units, rest, strict=True))) for year, *rest in rows]
            if found := _as_dates("Date" if units else years.name, np.array(starts, float)[codes]):
                return found, [column.name for column in used]
            if units and units != ("month", "day"):  # By its year alone, a table of months would be summed.
                return None
    return None


def _as_dates(name: str, days: Floats) -> FrameColumn | None:
    return FrameColumn(name, ColumnKind.DATE, days) if np.isnan(days).mean() < 0.1 else None


def _read_part(value: float | str) -> int:
    """0, which no date has, for what cannot be read."""
    text = value.casefold() if isinstance(value, str) else f"{value:g}"
    if text[:3] in _MONTHS:
        return _MONTHS.index(text[:3]) + 1
    return int(digits) if (digits := text.lstrip("qwm")).isdecimal() and len(digits) < 5 else 0


def _read_label(text: str) -> float | None:
    found = _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text)
    if not found:
        return None
    return _find_start(int(found["year"]), **{_LETTERS[found["unit"].lower()]: int(found["number"])})


def _find_start(
    year: int, month: int = 1, day: int = 1, quarter: int = 1, week: int | None = None
) -> float | None:
    with suppress(ValueError):
        if week is not None:
            return count_days(date.fromisocalendar(year, week, 1))
        if year > 1900:
            return count_days(date(year, month + 3 * (quarter - 1), day))
    return None
