"""Reading a column of numbers for a network: learning its notation, and holding new rows to it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.encoding.columns import UNSEEN, Column
from neuralyst_xl.engine.encoding.notation import DAYS, MOMENTS, NUMBERS, Notation
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.address import cell_name
from neuralyst_xl.sheet.cells.book import Book, FormatRun
from neuralyst_xl.sheet.cells.conventions import NO_LOCALE_HINTS, LocaleHints
from neuralyst_xl.sheet.cells.grid import Grid, Kind, Rows
from neuralyst_xl.sheet.parsing.number_formats import shows_date, unit_and_currency
from neuralyst_xl.sheet.parsing.parse import ParseStatus, unit_key
from neuralyst_xl.sheet.parsing.values import ParsedColumn, read_numbers

_CURRENCY_NAMES = [
    {"€", "EUR"}, {"£", "GBP"}, {"¥", "JPY"}, {"¥", "CNY"}, {"₹", "INR"}, {"zł", "PLN"}, {"$", "US$", "USD"},
    {"$", "C$", "CA$", "CAD"}, {"$", "A$", "AU$", "AUD"},
    *({"kr", "kr.", code} for code in ("SEK", "NOK", "DKK")),
]  # fmt: skip
_IN_WORDS = {
    "dmy": "the day first",
    "mdy": "the month first",
    "point": "a decimal point",
    "comma": "a decimal comma",
}
_OTHER = {"dmy": "mdy", "mdy": "dmy", "point": "comma", "comma": "point"}


@dataclass(frozen=True)
class NumberColumn:
    """Where a column's cells are, and the formats of its real numbers."""

    grid: Grid
    sheet: str
    column: int
    from_1904: bool = False
    formats: tuple[FormatRun, ...] = ()

    @staticmethod
    def of(book: Book, sheet: str, column: int, rows: Rows) -> NumberColumn:
        grid = book.read(sheet)
        real = rows[grid.column(column).at(rows).kinds == Kind.NUMBER]
        formats = book.number_formats(sheet, column, int(real[0]), int(real[-1])) if len(real) else []
        return NumberColumn(grid, sheet, column, book.dates_from_1904, tuple(formats))

    def hinted(
        self, told: LocaleHints = NO_LOCALE_HINTS, around: LocaleHints = NO_LOCALE_HINTS
    ) -> NumberColumn:
        """With more hints, for what the grid's own leave open."""
        hints = self.grid.hints
        hints = replace(hints, told=hints.told.otherwise(told), around=hints.around.otherwise(around))
        return replace(self, grid=replace(self.grid, hints=hints))

    def read(self, rows: Rows) -> ParsedColumn:
        return read_numbers(self.grid, self.sheet, self.column, rows, self.from_1904)

    def places_by_format(self, rows: Rows) -> dict[str, Rows]:
        """The places in `rows` of the real numbers."""
        if not self.formats:
            return {}
        real = np.flatnonzero(self.grid.column(self.column).at(rows).kinds == Kind.NUMBER)
        names, codes = np.unique([run.number_format for run in self.formats], return_inverse=True)
        shown_as = codes[np.searchsorted([run.top for run in self.formats], rows[real], "right") - 1]
        return {str(names[code]): real[shown_as == code] for code in np.flatnonzero(np.bincount(shown_as))}

    def labels(self, rows: Rows, reading: ParsedColumn) -> list[tuple[str, str, Rows]]:
        """Each unit and currency, typed or in a number format, with its places in `rows`."""
        texts = np.flatnonzero(self.grid.column(self.column).at(rows).kinds == Kind.TEXT)
        shapes = reading.parsed.shapes if reading.parsed else ()
        labels: list[tuple[str, str, Rows]] = [
            (shape.unit, shape.currency, texts[indexes]) for shape, indexes in shapes
        ]
        if any(any(unit_and_currency(shown_as)) for shown_as in {run.number_format for run in self.formats}):
            labels += [
                (*unit_and_currency(shown_as), indexes)
                for shown_as, indexes in self.places_by_format(rows).items()
            ]
        return [label for label in labels if label[0] or label[1]]


def locale_hints_of(notation: Notation | None) -> LocaleHints:
    return LocaleHints.named(notation.decimal, notation.date_order) if notation else NO_LOCALE_HINTS


def learn_notation(source: NumberColumn, rows: Rows, reading: ParsedColumn) -> Notation:
    parsed, hints = reading.parsed, source.grid.hints
    assert parsed, "the reading is of numbers"
    units, currencies = Counter[str](), Counter[str]()
    for unit, currency, indexes in source.labels(rows, reading):
        units[unit] += len(indexes) if unit else 0
        currencies[currency] += len(indexes) if currency else 0
    formats = Counter({shown_as: len(indexes) for shown_as, indexes in source.places_by_format(rows).items()})
    formats[parsed.number_format] += int(np.count_nonzero(~np.isnan(parsed.values)))
    number_format = formats.most_common(1)[0][0]
    kind = NUMBERS
    if shows_date(number_format):
        kind = MOMENTS if np.nansum(reading.values % 1) else DAYS
    locale = parsed.locale.otherwise(hints.told).otherwise(hints.around)
    return Notation(
        kind,
        max(+units, key=units.__getitem__, default=""),
        max(+currencies, key=currencies.__getitem__, default=""),
        locale.decimal if kind == NUMBERS else "",
        locale.date_order if kind != NUMBERS else "",
        number_format,
        parsed.was_in_doubt,
        source.from_1904 and kind != NUMBERS,
    )


def refuse_mixed_formats(
    source: NumberColumn, rows: Rows, reading: ParsedColumn, notation: Notation
) -> ParsedColumn:
    """A real number in another unit or currency than its column is as bad as a typed one."""
    others = np.full(len(rows), "", object)
    for unit, currency, indexes in source.labels(rows, reading):
        if found := find_unit_mismatch(notation, "", unit, currency):
            others[indexes] = "The cell is in {}, but the rest of its column is in {}.".format(*found)

    def error(index: int) -> NeuralystError:
        if reading.bad[index]:
            return reading.error(index)
        cell = cell_name(int(rows[index]), source.column)
        return NeuralystError(others[index], "Convert it, or correct its number format.", source.sheet, cell)

    return replace(reading, bad=reading.bad | (others != ""), error=error)


def read_as_trained(source: NumberColumn, rows: Rows, name: str, notation: Notation | None) -> ParsedColumn:
    """New rows. One that disagrees with the notation is UNSEEN, and `clashes` says why."""
    if not notation:  # Format 1 recorded none.
        return source.read(rows)
    grid = replace(source.grid, hints=replace(source.grid.hints, trained=locale_hints_of(notation)))
    reading = read_numbers(grid, source.sheet, source.column, rows, source.from_1904, any_unit=True)
    assert reading.parsed, "the reading is of numbers"
    causes: list[tuple[Rows, str]] = []
    texts = np.flatnonzero(grid.column(source.column).at(rows).kinds == Kind.TEXT)
    for status, option, was in (
        (ParseStatus.OTHER_MARK, "--decimal", notation.decimal),
        (ParseStatus.OTHER_ORDER, "--date-order", notation.date_order),
    ):
        if was in _OTHER:
            cause = (
                f"{name} has two readings: the new data has {_IN_WORDS[_OTHER[was]]}, "
                f"but training had {_IN_WORDS[was]} (choose with {option})"
            )
            causes.append((texts[reading.parsed.are(status)], cause))
    for unit, currency, indexes in source.labels(rows, reading):
        if found := find_unit_mismatch(notation, name, unit, currency):
            causes.append((indexes, f"{name} is in {found[0]}, but was trained in {found[1]}"))
    if not any(len(indexes) for indexes, _ in causes):
        return reading
    clashes: Column = np.full(len(rows), "", object)
    for indexes, cause in causes:
        clashes[indexes] = cause
    clashing = clashes != ""
    values = np.where(clashing, UNSEEN, reading.values)
    return replace(reading, values=values, bad=reading.bad & ~clashing, clashes=clashes)


def describe_change(header: str, then: Notation, now: Notation) -> str:
    if found := find_unit_mismatch(then, header, now.unit, now.currency):
        return f'"{header}" is now in {found[0]}, but the weights are for {found[1]}.'
    for old, new in ((then.decimal, now.decimal), (then.date_order, now.date_order)):
        if now.was_in_doubt and _OTHER.get(old) == new:
            return f'"{header}" is now read with {_IN_WORDS[new]}, but the weights are for {_IN_WORDS[old]}.'
    return ""


def find_unit_mismatch(notation: Notation, header: str, unit: str, currency: str) -> tuple[str, str] | None:
    """The new and the trained unit, if they differ. A bare number is taken to be in the trained one."""
    trained = notation.unit or notation.currency
    if unit and unit_key(unit) != unit_key(notation.unit):
        is_in_header = re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", header)
        if trained or not is_in_header:
            return unit, trained or "plain numbers"
    if currency and trained and currency != trained:
        is_same = any({currency, trained} <= names for names in _CURRENCY_NAMES)
        return None if is_same else (currency, trained)
    return None
