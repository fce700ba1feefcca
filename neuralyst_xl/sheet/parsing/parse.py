"""Numbers and dates typed as text. The whole column decides what `1,234` and `01/02/2024` mean."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import ByteEnum, Floats, Indexes, Mask
from neuralyst_xl.sheet.cells.conventions import NO_HINTS, ColumnHints, LocaleHints
from neuralyst_xl.sheet.parsing.dates import Digits, parse_serials, read_field, read_whole
from neuralyst_xl.sheet.parsing.joined_texts import BLOCK, JoinedTexts
from neuralyst_xl.sheet.parsing.shape_groups import ShapeGroups
from neuralyst_xl.sheet.parsing.text_patterns import (
    DateShape,
    NumberShape,
    is_accounting_zero,
    parse_shapes,
)

GAP_WORDS = frozenset(
    ["na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "<na>", "null", "\\n", "?", "-", "--", "."]
)
EXACT_DIGITS = 15  # Excel keeps no more.
_NEAR = 10  # A reading this many times beyond the column's other numbers is not believed.
_NO_NUMBERS = np.zeros(0)


class ParseStatus(ByteEnum):
    WORD = 0
    BLANK = 1
    GAP = 2
    NUMBER = 3
    DATE = 4
    CODE = 5  # 007, or more digits than a number holds. It has a value, for those who ask for one.
    MEASURE = 6  # A number with the unit that its column has.
    UNCLEAR_MARK = 7
    UNCLEAR_ORDER = 8
    OTHER_UNIT = 9
    OTHER_CURRENCY = 10
    NO_SUCH_DATE = 11
    OTHER_MARK = 12  # It has two readings, and its file and the network's training favour different ones.
    OTHER_ORDER = 13


@dataclass(frozen=True)
class ParsedTexts:
    values: Floats  # NaN where the status gives no value.
    statuses: NDArray[np.uint8]
    locale: LocaleHints  # What this column shows by itself.
    was_in_doubt: bool  # Whether hints from around it could have mattered.
    number_format: str  # Fits the commoner of its numbers and its dates.
    shapes: Sequence[tuple[NumberShape, Indexes]]  # Of its numbers, each with its indexes.

    def are(self, *statuses: ParseStatus) -> Mask:
        return reduce(or_, (self.statuses == status for status in statuses))


def parse_texts(
    texts: Sequence[str],
    numbers: Floats = _NO_NUMBERS,
    hints: ColumnHints = NO_HINTS,
    from_1904: bool = False,
    *,
    any_unit: bool = False,
) -> ParsedTexts:
    """Read a column's texts. Its real `numbers`, and the `hints`, settle what they leave open.

    With `any_unit`, the caller judges units and currencies, and each number keeps its value.
    """
    column = _Column(len(texts), from_1904)
    for start in range(0, len(texts), BLOCK):
        column.take(start, JoinedTexts.of(texts[start : start + BLOCK]))
    if not any_unit:
        column.settle_units(len(numbers))
    was_in_doubt = bool(
        (not column.marks and column.are(ParseStatus.UNCLEAR_MARK).any())
        or (not column.day_first and column.are(ParseStatus.UNCLEAR_ORDER).any())
    )
    column.settle_marks(numbers, hints)
    column.settle_percentages(numbers)
    column.settle_order(hints)
    locale = LocaleHints(frozenset(column.marks), frozenset(column.day_first))
    return ParsedTexts(
        column.values, column.statuses, locale, was_in_doubt, column.number_format(), column.numbers
    )


class _Column:
    """A column being read. A cell with two readings has one in `values`, and one in `alternatives`."""

    def __init__(self, size: int, from_1904: bool) -> None:
        self.from_1904 = from_1904
        self.values = np.full(size, np.nan)
        self.alternatives: list[tuple[Indexes, Floats]] = []  # With a decimal comma, or the month first.
        self.statuses = np.zeros(size, np.uint8)
        self.marks: set[str] = set()
        self.day_first: set[bool] = set()
        self.numbers: list[tuple[NumberShape, Indexes]] = []
        self.date_fields: set[str] = set()
        self.unordered: dict[str, set[int]] = {"first": set(), "other": set(), "year": set()}

    def are(self, status: ParseStatus) -> Mask:
        return self.statuses == status

    def take(self, start: int, texts: JoinedTexts) -> None:
        groups = ShapeGroups(texts)
        parsed = parse_shapes(groups.counts)
        wordless = [s for s in groups.counts if not s or s.lower() in GAP_WORDS or is_accounting_zero(s)]
        for shape, places, digits in groups.find([*parsed, *wordless]):
            indexes, found = start + places, parsed.get(shape)
            if is_accounting_zero(shape):
                self.values[indexes], self.statuses[indexes] = 0, ParseStatus.NUMBER
            elif isinstance(found, NumberShape):
                self._take_numbers(indexes, digits, found)
            elif found:
                self._take_dates(indexes, digits, found)
            else:
                self.statuses[indexes] = ParseStatus.GAP if shape else ParseStatus.BLANK

    def _take_numbers(self, indexes: Indexes, digits: Digits, shape: NumberShape) -> None:
        self.numbers.append((shape, indexes))
        values, *others = _read_numbers(digits, shape)
        status = ParseStatus.MEASURE if shape.unit else ParseStatus.NUMBER
        starts_with_zero = (digits[0] == 0) & (shape.shape[shape.digits.start] == "9")
        self.values[indexes] = values
        self.statuses[indexes] = ParseStatus.UNCLEAR_MARK if others else status
        if set(shape.shape) == {"9"}:
            size = len(shape.shape)
            self.statuses[indexes[(starts_with_zero & (size > 1)) | (size > EXACT_DIGITS)]] = ParseStatus.CODE
        elif len(shape.marks) == 1:
            self.marks.add(shape.marks)
        elif others:
            mark = "." if shape.decimals(".") else ","
            is_clear = starts_with_zero | bool(shape.shape[shape.exponent])  # Neither has thousands.
            self.alternatives.append((indexes, others[0]))
            if is_clear.any():
                self.marks.add(mark)
                clear = indexes[is_clear]
                self.values[clear], self.statuses[clear] = (
                    (values if mark == "." else others[0])[is_clear],
                    status,
                )

    def _take_dates(self, indexes: Indexes, digits: Digits, shape: DateShape) -> None:
        self.date_fields.update(shape.fields)
        found = parse_serials(digits, shape, day_first=True, from_1904=self.from_1904)
        is_unclear = np.zeros(len(indexes), bool)
        if "first" in shape.fields:
            swapped = parse_serials(digits, shape, day_first=False, from_1904=self.from_1904)
            fits = {True: ~np.isnan(found), False: ~np.isnan(swapped)}
            self.day_first.update(order for order in fits if (fits[order] & ~fits[not order]).any())
            is_unclear = fits[True] & fits[False] & (found != swapped)
            found = np.where(fits[True], found, swapped)
            self.alternatives.append((indexes, swapped))
            for name, seen in self.unordered.items():
                seen.update(np.flatnonzero(np.bincount(read_field(digits, shape, name))).tolist())
        self.values[indexes] = found
        self.statuses[indexes] = np.where(np.isnan(found), ParseStatus.NO_SUCH_DATE, ParseStatus.DATE)
        self.statuses[indexes[is_unclear]] = ParseStatus.UNCLEAR_ORDER

    def settle_units(self, real_numbers: int) -> None:
        """Keep the commonest unit, which may be none, and the commonest currency."""
        units, currencies = Counter({"": real_numbers}), Counter[str]()
        for shape, indexes in self.numbers:
            units[unit_key(shape.unit)] += len(indexes)
            currencies[shape.currency] += len(indexes) if shape.currency else 0
        unit = max(units, key=units.__getitem__)
        currency = max(currencies, key=currencies.__getitem__, default="")
        for shape, indexes in self.numbers:
            if unit_key(shape.unit) != unit:
                self.values[indexes], self.statuses[indexes] = np.nan, ParseStatus.OTHER_UNIT
            elif shape.currency not in ("", currency):
                self.values[indexes], self.statuses[indexes] = np.nan, ParseStatus.OTHER_CURRENCY

    def settle_marks(self, numbers: Floats, hints: ColumnHints) -> None:
        unclear = self.are(ParseStatus.UNCLEAR_MARK)
        if not unclear.any():
            return

        def read(mark: str) -> Floats:
            return (self.values if mark == "." else self._gather_alternatives())[unclear]

        marks = self.marks or set(hints.around.marks)
        if hints.told.marks:
            marks = self.marks if len(self.marks) == 1 else set(hints.told.marks)
        elif hints.trained.marks and marks - hints.trained.marks:
            self.values[unclear], self.statuses[unclear] = np.nan, ParseStatus.OTHER_MARK
            return
        elif hints.trained.marks:
            marks = set(hints.trained.marks)
        elif len(marks) != 1:
            known = self._list_known_sizes(numbers)
            marks = {mark for mark in ".," if _is_near(np.abs(read(mark)), known)}
        elif (
            not self.marks
            and not self._has_exponents()
            and _look_like_thousands(read(min(marks)), self._list_known_sizes(numbers))
        ):
            marks = set()
        if marks != {"."}:
            self.values[unclear] = read(",") if marks == {","} else np.nan
        if len(marks) == 1:
            np.putmask(self.statuses, unclear, ParseStatus.NUMBER.value)
            for shape, indexes in self.numbers:
                if shape.unit:
                    self.statuses[indexes[unclear[indexes]]] = ParseStatus.MEASURE

    def _gather_alternatives(self) -> Floats:
        alternatives = np.empty(len(self.values))
        for indexes, values in self.alternatives:
            alternatives[indexes] = values
        return alternatives

    def _list_known_sizes(self, numbers: Floats) -> Floats:
        sure = self.are(ParseStatus.NUMBER) | self.are(ParseStatus.MEASURE)
        return np.abs(np.concatenate([numbers, self.values[sure]]))

    def _has_exponents(self) -> bool:
        return any(shape.shape[shape.exponent] for shape, _ in self.numbers)

    def settle_percentages(self, numbers: Floats) -> None:
        """`5%` may stand among fractions. Among 4, 7 and 12, one or the other is a hundred times off."""
        is_percent = np.zeros(len(self.values), bool)
        for shape, indexes in self.numbers:
            if shape.is_percent:
                is_percent[indexes] = True
        is_plain = self.are(ParseStatus.NUMBER) & ~is_percent
        is_percent &= self.are(ParseStatus.NUMBER)
        plain = np.abs(np.concatenate([numbers, self.values[is_plain]])) if is_percent.any() else _NO_NUMBERS
        if len(plain) and np.median(plain) > max(1, _NEAR * np.abs(self.values[is_percent]).max()):
            fewer = is_plain if is_percent.sum() > len(plain) and not len(numbers) else is_percent
            self.values[fewer], self.statuses[fewer] = np.nan, ParseStatus.OTHER_UNIT

    def settle_order(self, hints: ColumnHints) -> None:
        unclear = self.are(ParseStatus.UNCLEAR_ORDER)
        orders = self.day_first or self._monthly_order() or set(hints.around.day_first)
        if hints.told.day_first:
            orders = self.day_first if len(self.day_first) == 1 else set(hints.told.day_first)
        elif hints.trained.day_first and orders - hints.trained.day_first:
            self.values[unclear], self.statuses[unclear] = np.nan, ParseStatus.OTHER_ORDER
            return
        elif hints.trained.day_first:
            orders = set(hints.trained.day_first)
        if len(orders) != 1:
            self.values[unclear] = np.nan
            return
        self.statuses[unclear] = ParseStatus.DATE
        if False in orders:
            self.values[unclear] = self._gather_alternatives()[unclear]

    def _monthly_order(self) -> set[bool]:
        """1/1, 2/1 ... 12/1, year after year, are the firsts of months and not twelve days of January."""
        first, other, years = self.unordered.values()
        if len(years) < 2 or len(first | other) < 4 or {1} not in (first, other):
            return set()
        return {first == {1}}

    def number_format(self) -> str:
        if np.count_nonzero(self.are(ParseStatus.DATE)) > np.count_nonzero(self.are(ParseStatus.NUMBER)):
            time = "hh:mm:ss" if "second" in self.date_fields else "hh:mm"
            if "fraction" in self.date_fields:
                time += ".000"
            if "year" not in self.date_fields:
                return time.replace("hh", "[h]")
            return f"yyyy-mm-dd {time}" if "hour" in self.date_fields else "yyyy-mm-dd"
        shapes = [shape for shape, indexes in self.numbers if self.statuses[indexes[0]] == ParseStatus.NUMBER]
        decimals = max((shape.decimals(min(self.marks or shape.marks)) for shape in shapes), default=0)
        fraction = "." + "0" * min(decimals, 6) if decimals else ""
        if any(shape.is_percent for shape in shapes):
            return f"0{fraction}%"
        for shape in shapes:
            if shape.currency:
                leads = shape.shape.index(shape.currency) < shape.digits.start
                return (
                    f'"{shape.currency}"#,##0{fraction}' if leads else f'#,##0{fraction} "{shape.currency}"'
                )
        return "General"


def _read_numbers(digits: Digits, shape: NumberShape) -> list[Floats]:
    """A reading for each decimal mark that gives another."""
    marks = shape.marks[0] if shape.is_whole else shape.marks
    figures = shape.shape[shape.digits].count("9")  # A unit may have digits too.
    if figures <= EXACT_DIGITS and not shape.shape[shape.exponent]:
        # Both sides of the division are exact, so it rounds just as parsing would.
        whole = read_whole(digits[:figures])
        sizes = [
            whole / float(10 ** (shape.decimals(mark) + (2 if shape.is_percent else 0))) for mark in marks
        ]
    else:
        sizes = [_parse_floats(digits, shape, mark) / (100 if shape.is_percent else 1) for mark in marks]
    return [0.0 - size for size in sizes] if shape.is_negative else sizes


def _parse_floats(digits: Digits, shape: NumberShape, mark: str) -> Floats:
    kept = "".join(letter for letter in shape.shape[shape.digits] if letter in ("9", mark)).replace(",", ".")
    pattern = np.frombuffer((kept + shape.shape[shape.exponent]).encode(), np.uint8)
    plain, places = np.tile(pattern, (digits.shape[1], 1)), np.flatnonzero(pattern == ord("9"))
    plain[:, places] = digits[: len(places)].T + ord("0")
    with np.errstate(over="ignore"):
        return plain.view(f"S{len(pattern)}").ravel().astype(np.float64)


def unit_key(unit: str) -> str:
    """`1 year` and `2 years` share a unit; `1 m` and `2 ms` do not."""
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit


def _look_like_thousands(decimals: Floats, known: Floats) -> bool:
    """Whether whole numbers beside them, as 900 is beside 1.440, are nearer to a thousand times these."""
    known, size = known[known > 0], np.median(np.abs(decimals))
    return bool(len(known) and size < 1000 and np.median(known) > size * 1000**0.5)


def _is_near(sizes: Floats, known: Floats) -> bool:
    return bool(len(known) and known.min() / _NEAR <= np.median(sizes) <= known.max() * _NEAR)
