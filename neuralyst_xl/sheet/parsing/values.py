"""A column's cells as numbers, dates, symbols or text, with the cells that cannot be read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.columns import Column, match_key
from neuralyst_xl.engine.encoding.words import SPACES
from neuralyst_xl.engine.serials import AFTER_LAST_DATE, to_datetimes
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.address import cell_name
from neuralyst_xl.sheet.cells.conventions import ColumnHints, LocaleHints
from neuralyst_xl.sheet.cells.grid import Cells, ErrorValue, Grid, Kind, Rows, Uncalculated, Value
from neuralyst_xl.sheet.parsing.dates import expand_compact_dates
from neuralyst_xl.sheet.parsing.joined_texts import JoinedTexts
from neuralyst_xl.sheet.parsing.keys import symbol_text, tidy_texts
from neuralyst_xl.sheet.parsing.parse import EXACT_DIGITS, ParsedTexts, ParseStatus, parse_texts

LARGEST = 1e100

_READ = (ParseStatus.NUMBER, ParseStatus.DATE, ParseStatus.MEASURE, ParseStatus.CODE)
_GAPS = (ParseStatus.BLANK, ParseStatus.GAP)
_WHOLE_WITH_POINT = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]00?")
_ERRORS = {
    ParseStatus.WORD: (
        "{} is not a number, in a column of numbers.",
        "Type a number or empty the cell. If the column holds categories, make its kind Symbol.",
    ),
    ParseStatus.UNCLEAR_MARK: (
        "{} could have a decimal mark or a thousands separator, and its column does not show which.",
        "Name the decimal mark with --decimal point or --decimal comma, or the setting Decimal Mark.",
    ),
    ParseStatus.UNCLEAR_ORDER: (
        "{} could have the day or the month first, and its column does not show which.",
        "Name the order with --date-order dmy or --date-order mdy, or the setting Date Order.",
    ),
    ParseStatus.OTHER_UNIT: (
        "{} is not in the same unit as the rest of its column.",
        "Convert it, and write it as the others are written.",
    ),
    ParseStatus.OTHER_CURRENCY: ("{} is not in the same currency as the rest of its column.", "Convert it."),
    ParseStatus.NO_SUCH_DATE: ("{} is not a date or time that exists.", "Correct it or empty the cell."),
    ParseStatus.DATE: ("{} is a date, in a column of other numbers.", "Type a number or empty the cell."),
    ParseStatus.NUMBER: ("{} is a plain number, in a column of dates.", "Type a date or empty the cell."),
}
_SWAPPED = (
    "{} is text, while every real date in its column has a day of 12 or less: "
    "Excel has probably swapped their days and months.",
    "Import the dates again with Data > From Text/CSV, choosing the locale that they were written in.",
)
_TOO_LARGE = ("{} is too large: the limit is 1E+100.", "Correct it or empty the cell.")


@dataclass(frozen=True)
class ParsedColumn:
    """One value for each row asked for. A bad cell reads as a gap, and `error(index)` says what is wrong."""

    kind: ColumnKind
    values: Column
    bad: Mask
    error: Callable[[int], NeuralystError]
    parsed: ParsedTexts | None = None  # Its text cells, where it is of numbers.
    clashes: Column | None = None  # For each row, how it disagrees with training, if any row does.

    @property
    def gaps(self) -> Mask:
        return self.kind.find_gaps(self.values)


def looks_numeric(grid: Grid, column: int, rows: Rows) -> bool:
    """Whether most of the cells that say something are numbers or dates, stored as such or as text."""
    cells = grid.column(column).at(rows)
    return _mostly_numbers(cells, _parse_text_cells(grid, cells))


def read_numbers(
    grid: Grid, sheet: str, column: int, rows: Rows, dates_from_1904: bool, *, any_unit: bool = False
) -> ParsedColumn:
    cells = grid.column(column).at(rows)
    is_text = cells.kinds == Kind.TEXT
    parsed = _parse_text_cells(grid, cells, dates_from_1904, any_unit)
    values = np.where(cells.kinds == Kind.NUMBER, cells.numbers, np.nan)
    bad = _are_valueless(cells)
    is_boolean = cells.kinds == Kind.BOOLEAN
    if is_boolean.any() and _mostly_numbers(cells, parsed):
        bad |= is_boolean
    else:
        values[is_boolean] = cells.numbers[is_boolean]
    bad[is_text] = ~parsed.are(*_READ, *_GAPS)
    real = cells.numbers[cells.kinds == Kind.NUMBER]
    is_swapped = _half_converted(parsed, real, dates_from_1904)
    bad[is_text] |= parsed.are(ParseStatus.DATE) if is_swapped else _out_of_place(parsed, real)
    values[is_text] = parsed.values
    too_large = np.abs(values) > LARGEST
    bad |= too_large
    values[bad] = np.nan
    statuses = np.zeros(len(cells), np.uint8)
    statuses[is_text] = parsed.statuses

    def error(index: int) -> NeuralystError:
        row = int(rows[index])
        value = grid.value(row, column)
        cause, cure = _TOO_LARGE if too_large[index] else _ERRORS[ParseStatus(statuses[index])]
        if is_swapped and statuses[index] == ParseStatus.DATE:
            cause, cure = _SWAPPED
        mistake = find_cell_error(value) or NeuralystError(cause.format(quote(value)), cure)
        return mistake.at(sheet, cell_name(row, column))

    return ParsedColumn(ColumnKind.NUMBER, values, bad, error, parsed)


def read_symbols(grid: Grid, sheet: str, column: int, rows: Rows) -> ParsedColumn:
    cells = grid.column(column).at(rows)
    values = np.full(len(cells), "", object)
    for kind in (Kind.NUMBER, Kind.BOOLEAN):
        indexes = np.flatnonzero(cells.kinds == kind)
        _, firsts, codes = np.unique(cells.numbers[indexes], return_index=True, return_inverse=True)
        values[indexes] = np.array(list(map(symbol_text, grid.values(cells[indexes[firsts]]))), object)[codes]
    texts, places = _list_distinct_texts(grid, cells)
    values[cells.kinds == Kind.TEXT] = np.array(_without_full_stops(tidy_texts(texts)), object)[places]
    _read_numeric_symbols(cells, _parse_texts(grid, cells, texts, places), values)
    return ParsedColumn(ColumnKind.SYMBOL, values, *_find_valueless(grid, sheet, column, cells, rows))


def read_text(grid: Grid, sheet: str, column: int, rows: Rows) -> ParsedColumn:
    """As it is typed, since a formula or an ONNX graph could not tidy it in the same way."""
    cells = grid.column(column).at(rows)
    texts = [value if isinstance(value, str) else symbol_text(value) for value in grid.values(cells)]
    values = np.array([text if text.strip(SPACES) else "" for text in texts], object)
    return ParsedColumn(ColumnKind.TEXT, values, *_find_valueless(grid, sheet, column, cells, rows))


def _are_valueless(cells: Cells) -> Mask:
    return (cells.kinds == Kind.ERROR) | (cells.kinds == Kind.UNCALCULATED)


def _find_valueless(
    grid: Grid, sheet: str, column: int, cells: Cells, rows: Rows
) -> tuple[Mask, Callable[[int], NeuralystError]]:
    def error(index: int) -> NeuralystError:
        row = int(rows[index])
        mistake = find_cell_error(grid.value(row, column))
        assert mistake, "only a bad cell has an error"
        return mistake.at(sheet, cell_name(row, column))

    return _are_valueless(cells), error


def as_dates(cells: ParsedColumn, sheet: str, column: int, rows: Rows, from_1904: bool) -> ParsedColumn:
    """Numbers as dates: serial numbers, or days written as 20240131."""
    serials = expand_compact_dates(cells.values, from_1904)
    is_beyond = np.isfinite(serials) & (np.abs(serials) >= AFTER_LAST_DATE)

    def error(index: int) -> NeuralystError:
        if not is_beyond[index]:
            return cells.error(index)
        cause = f"{quote(float(cells.values[index]))} is no date, in a column of kind Date."
        cure = "Write it as a date, such as 2024-01-31, or make the column's kind Number."
        return NeuralystError(cause, cure, sheet, cell_name(int(rows[index]), column))

    values = np.where(is_beyond, np.nan, serials)
    return replace(cells, kind=ColumnKind.DATE, values=values, bad=cells.bad | is_beyond, error=error)


def respell_symbols(reading: ParsedColumn, symbols: Sequence[str]) -> ParsedColumn:
    """Symbols in a network's own spelling: `5%` or `007`, text in one file, may be a number in the next."""
    known = set(map(match_key, symbols))
    strangers = (
        [text for text in set(reading.values.tolist()) if match_key(text) not in known] if known else []
    )
    by_number: dict[str, list[str]] = {}
    for symbol in symbols if strangers else ():
        by_number.setdefault(_as_number(symbol), []).append(symbol)
    by_number.pop("", None)
    alike = {text: by_number.get(_as_number(text), []) for text in strangers if by_number}
    renamed = {text: found[0] for text, found in alike.items() if len(found) == 1}
    if not renamed:
        return reading
    return replace(reading, values=np.array([renamed.get(text, text) for text in reading.values], object))


def quote(value: Value) -> str:
    """A cell's value for a message: on one line, and short."""
    text = symbol_text(value)
    return f'"{text[:37]}..."' if len(text) > 40 else f'"{text}"'


def find_cell_error(value: Value) -> NeuralystError | None:
    """The error for a cell that has no value to read, whatever its column holds."""
    if isinstance(value, ErrorValue):
        return NeuralystError(
            f"The cell shows the error {value.text}.", "Mend its formula or empty the cell."
        )
    if isinstance(value, Uncalculated):
        return NeuralystError(
            "The cell's formula has no stored value.",
            "Open the workbook in Excel or LibreOffice and save it.",
        )
    return None


def _as_number(text: str) -> str:
    parsed = parse_texts([text], hints=ColumnHints(around=LocaleHints(frozenset("."))))
    is_code = parsed.are(ParseStatus.CODE)[0] and len(text) <= EXACT_DIGITS
    return (
        symbol_text(parsed.values[0])
        if is_code or parsed.are(ParseStatus.NUMBER, ParseStatus.DATE)[0]
        else ""
    )


def _without_full_stops(symbols: list[str]) -> list[str]:
    """`Yes.` is `Yes`, in a column that has both."""
    if ".\n" not in "\n".join(symbols) + "\n":
        return symbols
    known = set(map(str.casefold, symbols))
    return [
        s[:-1] if s[-1:] == "." and s[-2:-1].isalpha() and s[:-1].casefold() in known else s for s in symbols
    ]


def _list_distinct_texts(grid: Grid, cells: Cells) -> tuple[list[str], Indexes]:
    """And each text cell's place among them."""
    indexes = cells.numbers[cells.kinds == Kind.TEXT].astype(np.intp)
    if len(indexes) < len(grid.texts) / 100:  # A few cells need no table of all the texts.
        distinct, codes = np.unique(indexes, return_inverse=True)
        return grid.list_texts(distinct), codes
    is_used = np.bincount(indexes) > 0
    return grid.list_texts(np.flatnonzero(is_used)), (np.cumsum(is_used) - 1)[indexes]


def _parse_texts(
    grid: Grid,
    cells: Cells,
    texts: list[str],
    codes: Indexes,
    from_1904: bool = False,
    any_unit: bool = False,
) -> ParsedTexts:
    numbers = cells.numbers[cells.kinds == Kind.NUMBER] if texts else cells.numbers[:0]
    joined = JoinedTexts.of(texts)
    if 2 * len(texts) < len(codes):  # A word reads the same however often it comes, which a number may not.
        words = parse_texts(joined)
        if words.are(ParseStatus.WORD, *_GAPS).all():
            return replace(words, values=words.values[codes], statuses=words.statuses[codes])
    return parse_texts(joined[codes], numbers, grid.hints, from_1904, any_unit=any_unit)


def _parse_text_cells(
    grid: Grid, cells: Cells, from_1904: bool = False, any_unit: bool = False
) -> ParsedTexts:
    return _parse_texts(grid, cells, *_list_distinct_texts(grid, cells), from_1904, any_unit)


def _mostly_numbers(cells: Cells, parsed: ParsedTexts) -> bool:
    spelled_numbers = parsed.are(
        ParseStatus.NUMBER,
        ParseStatus.DATE,
        ParseStatus.MEASURE,
        ParseStatus.UNCLEAR_MARK,
        ParseStatus.UNCLEAR_ORDER,
    )
    numbers = np.count_nonzero(cells.kinds == Kind.NUMBER) + np.count_nonzero(spelled_numbers)
    words = np.count_nonzero(~spelled_numbers & ~parsed.are(*_GAPS))
    return bool(numbers > words + np.count_nonzero(cells.kinds == Kind.BOOLEAN))


def _read_numeric_symbols(cells: Cells, parsed: ParsedTexts, values: Column) -> None:
    """Make the text `1.0` the same symbol as the number 1 and, among numbers, make `NA` a gap."""
    indexes = np.flatnonzero(cells.kinds == Kind.TEXT)
    is_number = parsed.are(ParseStatus.NUMBER)
    if _mostly_numbers(cells, parsed) and not parsed.are(ParseStatus.WORD).any():
        values[indexes[parsed.are(*_GAPS)]] = ""
    else:
        is_number[is_number] = [
            bool(_WHOLE_WITH_POINT.fullmatch(text)) for text in values[indexes[is_number]]
        ]
    numbers, codes = np.unique(parsed.values[is_number], return_inverse=True)
    values[indexes[is_number]] = np.array([symbol_text(number) for number in numbers.tolist()], object)[codes]


def _out_of_place(parsed: ParsedTexts, real: Floats) -> Mask:
    """Typed dates among numbers that cannot be dates, or the reverse: whichever are fewer."""
    is_date, is_plain = parsed.are(ParseStatus.DATE), parsed.are(ParseStatus.NUMBER)
    others = np.concatenate([real, parsed.values[is_plain]])
    if not is_date.any() or not len(others):
        return np.zeros(len(is_date), bool)
    are_dates_fewer = is_date.sum() < len(others)
    usual = others if are_dates_fewer else parsed.values[is_date]
    is_far = (parsed.values < usual.min() / 2) | (parsed.values > max(2 * usual.max(), 1))
    return is_far & (is_date if are_dates_fewer else is_plain)


def _half_converted(parsed: ParsedTexts, numbers: Floats, from_1904: bool) -> bool:
    """Opened in the wrong locale, 13/01/2024 stays text while 12/01/2024 becomes the first of December."""

    def days(serials: Floats) -> Floats:
        dates = to_datetimes(serials, from_1904).astype("datetime64[D]")
        return (dates - dates.astype("datetime64[M]")).astype(np.float64) + 1

    if not parsed.locale.day_first or len(numbers) < 5 or np.abs(numbers).max() > 3e6:
        return False
    typed = parsed.values[parsed.are(ParseStatus.DATE)]
    return bool(len(typed) >= 5 and days(typed).min() > 12 >= days(numbers).max())
