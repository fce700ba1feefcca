"""Writing a sheet's cells as CSV, over the fields of the file that they came from if there is one."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, repeat, zip_longest
from pathlib import Path

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.serials import AFTER_LAST_DATE, SECONDS_A_DAY, to_datetimes
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.disk import Stamp, replace
from neuralyst_xl.hosts.imported.csv_encoding import is_unicode, shown_name
from neuralyst_xl.hosts.imported.csv_fields import NO_LINE, CsvLine
from neuralyst_xl.hosts.imported.csv_text import CsvText, split_fields
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.grid import Cells, ErrorValue, Grid, Kind, Value
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.sheet.parsing.number_formats import shows_date, shows_duration

_BLOCK = 512  # More rows at once would keep the garbage collector busy.
_LIKE_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"[-+]+|[-+][0-9.,]+")

Formatter = Callable[[Floats], list[str]]


def save_as_csv(book: Book, sheet: str, path: Path, replacing: Stamp | None = None) -> None:
    """A sheet's values as UTF-8, with decimal points, ISO dates, and commas or, in a .tsv, tabs."""
    grid = book.read(sheet)
    formatters = {}
    for column, cells in grid.columns.items():
        rows = cells.rows[cells.kinds == Kind.NUMBER]
        look = book.number_format(sheet, int(rows[len(rows) // 2]), column) if len(rows) else "General"
        formatters[column] = make_formatter(cells, look, ".", book.dates_from_1904)
    form = CsvText(path.name, b"", ",", "", "\r\n", "ascii", False)
    write_csv(path, form, iter([]), {}, grid, formatters, replacing)


def write_csv(
    path: Path,
    form: CsvText,
    lines: Iterator[CsvLine],
    emptied: Mapping[int, Sequence[int]],
    grid: Grid,
    formatters: dict[int, Formatter],
    replacing: Stamp | None,
) -> None:
    """Write a source file's lines, less each row's `emptied` columns, with the grid's cells over them."""
    is_tabbed = path.suffix.lower() == ".tsv" or form.separator == " "  # Spaces cannot show an empty field.
    separator = "\t" if is_tabbed else form.separator
    rows = enumerate(_lay_out_rows(lines, grid, formatters, separator), 1)

    def format_line(number: int, source: CsvLine, row: Sequence[str]) -> str:
        line, width, is_open = source
        is_kept = width > 0 and separator == form.separator and not is_open
        if width and (not is_kept or number in emptied or any(row[:width])):
            typed = _quote(next(split_fields([line], form.separator)), separator)
            old = [
                "" if column in emptied.get(number, ()) else field for column, field in enumerate(typed, 1)
            ]
            row = [new or field for new, field in zip_longest(row, old, fillvalue="")]
            is_kept = is_kept and row[:width] == typed
        if is_kept:
            return separator.join((line, *row[width:]))
        return (separator.join(row) or '""') if width or any(row) else ""

    pieces = [_encode(("\ufeff" if form.has_mark else "") + ("" if is_tabbed else form.separator_line), form)]
    while block := [format_line(number, source, row) for number, (source, row) in islice(rows, _BLOCK)]:
        pieces.append(_encode(form.line_end.join([*block, ""]), form))
    if form.encoding == "ascii" and not all(map(bytes.isascii, pieces)):
        pieces.insert(0, codecs.BOM_UTF8)  # Excel needs the mark.
    replace(path, pieces, replacing)


def _quote(fields: list[str], separator: str) -> list[str]:
    def needs_quotes(text: str) -> bool:
        return separator in text or '"' in text or "\n" in text or "\r" in text

    if not needs_quotes("".join(fields)):
        return fields
    return ['"' + field.replace('"', '""') + '"' if needs_quotes(field) else field for field in fields]


def _encode(text: str, form: CsvText) -> bytes:
    try:
        # Only half a surrogate pair is replaced.
        errors = "replace" if is_unicode(form.encoding) else "strict"
        return text.encode("utf-8" if form.encoding == "ascii" else form.encoding, errors)
    except UnicodeEncodeError as error:
        code_page, letter = shown_name(form.encoding), error.object[error.start]
        raise NeuralystError(
            f'The predictions have the letter "{letter}", but {form.name} is in {code_page}, which has not.',
            "Save them as .xlsx, or first save the table as CSV UTF-8.",
        ) from None


def make_formatter(cells: Cells, number_format: str, decimal_mark: str, from_1904: bool = False) -> Formatter:
    """How a column's numbers are written."""
    numbers = cells.numbers[cells.kinds == Kind.NUMBER]
    are_in_calendar = ((numbers >= 0) & (numbers < AFTER_LAST_DATE)).all()
    if not shows_date(number_format, or_time=True) or not are_in_calendar:
        return lambda some: [repr(n).removesuffix(".0").replace(".", decimal_mark) for n in some.tolist()]
    if shows_duration(number_format) or (numbers < 1).all():
        return lambda some: [
            f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}"
            for s in np.rint(some * SECONDS_A_DAY).astype(int).tolist()
        ]
    exact = to_datetimes(numbers, from_1904)
    unit = next(unit for unit in ("D", "s", "ms") if (exact.astype(f"datetime64[{unit}]") == exact).all())
    return lambda some: [
        moment.replace("T", " ")
        for moment in to_datetimes(some, from_1904).astype(f"datetime64[{unit}]").astype(str).tolist()
    ]


def _lay_out_rows(
    lines: Iterator[CsvLine], grid: Grid, formatters: dict[int, Formatter], separator: str
) -> Iterator[tuple[CsvLine, Sequence[str]]]:
    """Each line, with the grid's fields for it. Rows are padded alike, but not out to a stray far cell."""
    width = max(
        (column for column, cells in grid.columns.items() if len(cells) > 1 or column - 1 in grid.columns),
        default=0,
    )
    bottom = max((int(cells.rows[-1]) for cells in grid.columns.values()), default=0)
    top = 1
    while (block := list(islice(lines, _BLOCK))) or top <= bottom:
        block += [NO_LINE] * (min(_BLOCK, bottom + 1 - top) - len(block))
        columns, strays = [[""] * len(block)] * width, []
        for column, cells in sorted(grid.columns.items()):
            cells = cells.between(top, top + len(block) - 1)
            fields = np.full(len(block), "", object)
            fields[cells.rows - top] = _quote(_fields(grid, cells, formatters[column]), separator)
            if column <= width:
                columns[column - 1] = fields.tolist()
            else:
                strays += [(at, column, fields[at]) for at in (cells.rows - top).tolist()]
        rows = list(zip(*columns, strict=True)) or [()] * len(block)
        for at, column, field in strays:
            rows[at] += (*repeat("", column - 1 - len(rows[at])), field)
        yield from zip(block, rows, strict=True)
        top += len(block)


def _fields(grid: Grid, cells: Cells, formatter: Formatter) -> list[str]:
    fields = np.empty(len(cells), object)
    is_number = cells.kinds == Kind.NUMBER
    fields[is_number] = formatter(cells.numbers[is_number])
    fields[~is_number] = [_field(value) for value in grid.values(cells[~is_number])]
    return fields.tolist()


def _field(value: Value) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if _LIKE_A_FORMULA.match(value) and not _HARMLESS.fullmatch(value) else value
    return _field(value.text) if isinstance(value, ErrorValue) else symbol_text(value)
