"""A CSV file's fields as typed cells. Each column decides as a whole whether it holds numbers or words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from operator import eq

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_encoding import shown_name
from neuralyst_xl.hosts.imported.csv_fields import CsvColumns
from neuralyst_xl.hosts.imported.csv_text import CsvText
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.conventions import NO_HINTS, NO_LOCALE_HINTS, ColumnHints, LocaleHints, Origin
from neuralyst_xl.sheet.cells.grid import Cells, Grid, Kind, Rows
from neuralyst_xl.sheet.parsing.joined_texts import Codes, JoinedTexts
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.sheet.parsing.parse import ParsedTexts, ParseStatus, parse_texts
from neuralyst_xl.sheet.parsing.values import looks_numeric, read_symbols
from neuralyst_xl.sheet.tables.detect import find_tables
from neuralyst_xl.sheet.tables.table import Table

Formats = list[tuple[Area, str]]

_ERROR = re.compile(r"#(?:N/[AD]|NV|[¡¿]?[A-Z/0]{3,8}[!?]) *")  # In any of Excel's languages.
_BOOLEANS = {
    spell(word): float(word == "true")
    for word in ("true", "false")
    for spell in (str.lower, str.upper, str.title)
}
_UNCLEAR = (ParseStatus.UNCLEAR_MARK, ParseStatus.UNCLEAR_ORDER)
_DISPUTED = (ParseStatus.OTHER_MARK, ParseStatus.OTHER_ORDER)


@dataclass(frozen=True)
class TypedSheet:
    grid: Grid
    formats: Formats
    decimal_mark: str = "."


def type_cells(source: CsvText, sheet: str, hints: ColumnHints = NO_HINTS) -> TypedSheet:
    columns, typer = CsvColumns(source), _ColumnTyper()
    locale, waiting = NO_LOCALE_HINTS, []
    for column, rows, texts in columns:
        parsed = parse_texts(texts, hints=hints)
        if _is_mostly(
            parsed,
            parsed.are(ParseStatus.NUMBER, ParseStatus.DATE, ParseStatus.MEASURE, *_UNCLEAR, *_DISPUTED),
        ):
            locale |= parsed.locale
        if parsed.was_in_doubt:
            waiting.append((column, rows, texts))
        else:
            typer.add(column, rows, texts, parsed)
    settled = _with_conventions(hints.told.otherwise(locale), source.separator)
    hints = replace(hints, around=settled)
    for column, rows, texts in waiting:
        parsed = parse_texts(texts, hints=hints)
        if parsed.are(ParseStatus.UNCLEAR_MARK).any():
            settled = replace(settled, marks=frozenset())
        typer.add(column, rows, texts, parsed)
    origin = Origin(settled, shown_name(source.encoding), source.example_word, source.is_encoding_guessed)
    grid = Grid(
        dict(sorted(typer.columns.items())),
        list(typer.texts),
        hints=replace(hints, trained=NO_LOCALE_HINTS),
        origin=origin,
    )
    if np.count_nonzero(np.bincount(columns.widths)[1:]) > 1:
        for table in find_tables(grid, sheet):
            _refuse_split_cells(grid, table, columns.widths, source.separator)
    has_commas = hints.around.marks == {","} or (not hints.around.marks and source.separator == ";")
    return TypedSheet(grid, typer.formats, "," if has_commas else ".")


def with_text_kept(sheet: TypedSheet, source: CsvText, used: Collection[int]) -> TypedSheet:
    """Each column that is not `used` goes back to text, unless its cells show just what was typed."""
    grid, written = sheet.grid, {}
    for column, rows, texts in CsvColumns(source):
        if column not in used:
            cells = grid.column(column)
            is_typed = np.isin(cells.kinds, [Kind.NUMBER, Kind.BOOLEAN])
            if not all(map(eq, map(symbol_text, grid.values(cells[is_typed])), texts[is_typed])):
                written[column] = (column, rows, list(texts))
    formats = [(area, found) for area, found in sheet.formats if area.left not in written]
    return replace(sheet, grid=grid.with_columns(written.values()), formats=formats)


def _with_conventions(locale: LocaleHints, separator: str) -> LocaleHints:
    """Between commas or spaces, the decimal mark is a point. Where it is a comma, days come first."""
    marks = locale.marks or frozenset("." if separator in ", " else "")
    return LocaleHints(marks, locale.day_first or frozenset([True] if marks == {","} else []))


def _is_mostly(parsed: ParsedTexts, chosen: Mask) -> bool:
    """A tie is enough, since the header is one of the words."""
    count = np.count_nonzero(chosen)
    return bool(
        count and count >= np.count_nonzero(~chosen & ~parsed.are(ParseStatus.BLANK, ParseStatus.GAP))
    )


class _ColumnTyper:
    def __init__(self) -> None:
        self.columns: dict[int, Cells] = {}
        self.texts: dict[str, int] = defaultdict(count().__next__)  # A new text gets the next index.
        self.formats: Formats = []
        self.rows: Rows = np.zeros(0, np.int32)

    def add(self, column: int, rows: Rows, texts: JoinedTexts, parsed: ParsedTexts) -> None:
        is_number = _become_numbers(parsed, rows)
        kinds = np.full(len(rows), Kind.NUMBER, np.uint8)
        numbers, words = parsed.values, np.flatnonzero(~is_number)
        kinds[words], numbers[words] = self._pack(texts[words], len(rows))
        self.rows = self.rows if np.array_equal(self.rows, rows) else rows  # Full columns share their rows.
        self.columns[column] = Cells(self.rows, kinds, numbers)
        if is_number.any() and parsed.number_format != "General":
            top, bottom = rows[is_number][[0, -1]].tolist()
            self.formats.append((Area(top, column, bottom, column), parsed.number_format))

    def _index(self, words: JoinedTexts) -> Floats:
        distinct, places = words.factorize()
        return np.fromiter(map(self.texts.__getitem__, distinct), np.float64, len(distinct))[places]

    def _pack(self, words: JoinedTexts, filled: int) -> tuple[Codes, Floats]:
        """The kinds and numbers of cells that hold text, errors or, in a column of them, TRUE and FALSE."""
        numbers = np.concatenate([np.zeros(0), *map(self._index, words.split_blocks())])
        kinds, truths = np.full(len(words), Kind.TEXT, np.uint8), np.full(len(words), -1, np.int8)
        errors = np.flatnonzero(np.frombuffer(words.content, np.uint8)[words.starts] == ord("#"))
        kinds[errors[list(map(bool, map(_ERROR.fullmatch, words[errors])))]] = Kind.ERROR
        for word, truth in _BOOLEANS.items():
            if word in self.texts:
                truths[numbers == self.texts[word]] = truth
        if 2 * np.count_nonzero(truths >= 0) >= filled:
            kinds[truths >= 0], numbers[truths >= 0] = Kind.BOOLEAN, truths[truths >= 0]
        return kinds, numbers


def _become_numbers(parsed: ParsedTexts, rows: Rows) -> Mask:
    """Codes such as 007 keep their whole column text. So do mixed units, or the clash would be hidden."""
    dates, numbers = (
        parsed.are(ParseStatus.DATE),
        parsed.are(ParseStatus.NUMBER) & np.isfinite(parsed.values),
    )
    are_dates = np.count_nonzero(dates) > np.count_nonzero(numbers)
    clashes = parsed.are(ParseStatus.OTHER_UNIT, ParseStatus.OTHER_CURRENCY) | (
        numbers if are_dates else dates
    )
    stays_text = (clashes[1:] & (np.diff(rows) == 1)).any()  # A header or a footnote has no cell above it.
    stays_text |= parsed.are(*_DISPUTED).any()  # Its other cells are the evidence.
    if are_dates:
        numbers = dates & (parsed.values >= 0)  # A sheet has no dates before 1900.
    elif parsed.are(ParseStatus.CODE).any():
        stays_text |= not (parsed.values[numbers] % 1).any()
    if stays_text or not _is_mostly(parsed, numbers | parsed.are(*_UNCLEAR)):
        return np.zeros_like(numbers)
    return numbers


def _refuse_split_cells(grid: Grid, table: Table, widths: Indexes, separator: str) -> None:
    """An unquoted `1,081` is two fields, and pushes the rest of its row under the wrong headers."""
    last = table.area.right
    long = table.rows[widths[table.rows] > widths[table.header_row]]
    if not table.headers or not len(long):
        return
    pushed = read_symbols(grid, table.sheet, last + 1, long).values
    if looks_numeric(grid, last, table.rows) or looks_numeric(grid, last, long):
        is_shifted = parse_texts(pushed.tolist()).are(
            ParseStatus.NUMBER, ParseStatus.CODE, ParseStatus.DATE, *_UNCLEAR
        )
        is_shifted |= not looks_numeric(grid, last, table.rows)
    else:
        usual = set(read_symbols(grid, table.sheet, last, np.setdiff1d(table.rows, long)).values) - {""}
        is_shifted = np.array([symbol in usual for symbol in pushed])
    if is_shifted.any():
        row = int(long[is_shifted][0])
        raise NeuralystError(
            f"This row has {widths[row]} fields and the header has {widths[table.header_row]}, "
            "so values may stand under the wrong headers.",
            f"Put quotes round each value that holds {separator!r}, or add the missing header.",
            table.sheet,
            cell_name(row, last + 1),
        )
