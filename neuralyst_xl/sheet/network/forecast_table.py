"""Reading a raw table for a forecast: its target, dates, series and other columns."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import ColumnKind, FrameColumn
from neuralyst_xl.engine.encoding.codes import code_column, code_rows, count_codes, join_codes
from neuralyst_xl.engine.encoding.notation import Notation
from neuralyst_xl.engine.forecasting.panel import SeriesRows
from neuralyst_xl.engine.serials import DAYS_TO_1904
from neuralyst_xl.engine.series.keys import find_series_key
from neuralyst_xl.engine.series.periods import compose_dates
from neuralyst_xl.sheet.area.blocks import COLUMNS
from neuralyst_xl.sheet.area.forecast_record import ForecastRequest
from neuralyst_xl.sheet.area.roles import OUTPUT, read_roles
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.conventions import LocaleHints
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.network.choosing import FoundTable
from neuralyst_xl.sheet.network.dataset import check_cells, header_error
from neuralyst_xl.sheet.network.scaling_rows import find_data_rows
from neuralyst_xl.sheet.parsing.dates import are_compact_dates
from neuralyst_xl.sheet.parsing.notation import NumberColumn, learn_notation, refuse_mixed_formats
from neuralyst_xl.sheet.parsing.parse import ParseStatus
from neuralyst_xl.sheet.parsing.values import ParsedColumn, as_dates, looks_numeric, read_symbols
from neuralyst_xl.sheet.tables.table import Table

NONE = "none"  # For --date or --series: do not look for one.
_NAMES_A_SERIES = re.compile(
    r"(?i)(series|store|shop|branch|site|location|region|product|item|sku|article)"
    r"([ _]?(id|name|no\.?|code))?"
)
_FEWEST_ROWS_A_SERIES = 6


@dataclass(frozen=True)
class ForecastTable:
    table: Table
    rows: Rows  # Those that are read, for each of `series_rows`.
    undated: Rows
    series_rows: SeriesRows
    date_headers: Sequence[str]
    series: Sequence[FrameColumn]
    cells: Mapping[str, ParsedColumn]  # By header, of `rows` and `undated` together.
    is_dated: np.ndarray
    date_shift: int  # The days added to a date of the workbook.

    def check(self, headers: Sequence[str]) -> None:
        check_cells([self.cells[header] for header in headers], self.is_dated)

    def first_rows(self) -> Indexes:
        """The place in `rows` at which each series first appears."""
        return np.unique(self.series_rows.series, return_index=True)[1]


def list_data_columns(found: FoundTable) -> dict[int, str]:
    """The user's own columns, without a network's flags and outputs."""
    roles = read_roles(found.area[COLUMNS]) if found.area else []
    ours = {role.header for role in roles if role.role == OUTPUT}
    table = found.table
    return {c: header for c, header in table.headers.items() if c != table.mode_column and header not in ours}


def name_columns(table: Table, request: ForecastRequest) -> ForecastRequest:
    """With each column by its header as the table spells it, though the user gave its letter."""

    def spell(name: str) -> str:
        is_word = name.casefold() == NONE and NONE not in map(str.casefold, table.headers.values())
        return name.casefold() if is_word or not name else table.headers[table.column_named(name)]

    series, inputs, ignore = (
        tuple(dict.fromkeys(map(spell, filter(None, names))))
        for names in (request.series, request.input, request.ignore)
    )
    target, date = table.headers[table.column_named(request.target)], spell(request.date)
    named = [name for name in (target, date, *series, *inputs, *ignore) if name in table.headers.values()]
    if twice := next((name for name in named if named.count(name) > 1), None):
        cure = "Name it as only one of the target, the date, a series, an input and a column to ignore."
        raise header_error(table, table.column_named(twice), f'"{twice}" is given two parts.', cure)
    return replace(request, target=target, date=date, series=series, input=inputs, ignore=ignore)


def read_forecast_table(book: Book, found: FoundTable, request: ForecastRequest) -> ForecastTable:
    table, told = found.table, LocaleHints.named(request.decimal, request.date_order)
    rows = find_data_rows(book.read(table.sheet), table)
    if not len(rows):
        raise header_error(table, table.area.left, "The table has no rows.", "Put a period in each row.")
    named = {request.target, request.date, *request.series, *request.input}
    usable = {*list_data_columns(found).values(), *named} - set(request.ignore)
    columns, cells = {}, {}
    for column, header in table.headers.items():
        if header in usable:
            columns[header], cells[header] = _read_column(book, table, column, rows, told)
    target = columns.pop(request.target)
    if target.kind.holds_strings or target.is_date:
        cause = (
            f'"{target.name}" holds {"dates" if target.is_date else "text"}, and a forecast is of amounts.'
        )
        raise header_error(table, table.column_named(target.name), cause, "Name a column of numbers.")
    shift = DAYS_TO_1904 if book.dates_from_1904 else 0
    columns = {name: replace(c, values=c.values + shift) if c.is_date else c for name, c in columns.items()}
    dates, date_headers = _choose_dates(table, request, columns, cells)
    check_cells([cells[name] for name in (target.name, *date_headers)], np.ones(len(rows), bool))
    is_dated = ~dates.gaps if dates else np.ones(len(rows), bool)
    dates, target = dates and dates[is_dated], target[is_dated]
    others = [c[is_dated] for name, c in columns.items() if name not in date_headers and not c.is_date]
    if request.series:
        series = [columns[name][is_dated] for name in request.series if name in columns]
    else:
        series = _find_series(dates, [c for c in others if c.name not in request.input])
    taken = {column.name for column in series}
    inputs = [c for c in others if c.name not in taken and (not request.input or c.name in request.input)]
    codes = code_rows(series) if series else np.zeros(len(target.values), np.intp)
    series_rows = SeriesRows(target, codes, dates, inputs)
    read = ForecastTable(
        table, rows[is_dated], rows[~is_dated], series_rows, date_headers, series, cells, is_dated, shift
    )
    read.check(list(taken))
    return read


def _read_column(
    book: Book, table: Table, column: int, rows: Rows, told: LocaleHints
) -> tuple[FrameColumn, ParsedColumn]:
    header, grid = table.headers[column], book.read(table.sheet)
    if not looks_numeric(grid, column, rows):
        cells = read_symbols(grid, table.sheet, column, rows)
        return FrameColumn(header, ColumnKind.SYMBOL, cells.values), cells
    source = NumberColumn.of(book, table.sheet, column, rows).hinted(told)
    cells = source.read(rows)
    if _has_unclear_dates(cells):  # 01/02/2024, 01/03/2024 and so on are evenly spaced only as months.
        sources = [source.hinted(LocaleHints.named("", order)) for order in ("dmy", "mdy")]
        even = [each for each in sources if _is_monthly(each.read(rows).values)]
        if len(even) == 1:
            source, cells = even[0], even[0].read(rows)
    notation = learn_notation(source, rows, cells)
    is_compact = are_compact_dates(cells.values)
    if is_compact.any() and (is_compact | cells.gaps).all():
        cells = as_dates(cells, table.sheet, column, rows, book.dates_from_1904)
        notation = Notation.of_compact_dates(book.dates_from_1904)
    kind = ColumnKind.DATE if notation.holds_dates or _has_unclear_dates(cells) else ColumnKind.NUMBER
    cells = refuse_mixed_formats(source, rows, cells, notation)
    return FrameColumn(header, kind, cells.values, notation), cells


def _has_unclear_dates(cells: ParsedColumn) -> bool:
    return bool(cells.parsed and cells.parsed.are(ParseStatus.UNCLEAR_ORDER).any())


def _is_monthly(dates: Floats) -> bool:
    steps = np.diff(np.unique(dates[~np.isnan(dates)]))
    return len(steps) >= 12 and 28 <= steps.min() < 100


def _choose_dates(
    table: Table,
    request: ForecastRequest,
    columns: Mapping[str, FrameColumn],
    cells: Mapping[str, ParsedColumn],
) -> tuple[FrameColumn | None, list[str]]:
    """The dates, and the columns that give them."""
    if request.date and request.date not in columns:
        return None, []
    free = [c for name, c in columns.items() if name not in (*request.series, *request.input)]
    if request.date:
        column = columns[request.date]
        if not column.is_date and (composed := compose_dates([column])):
            return composed
        is_count = not column.kind.holds_strings and not np.nansum(column.values % 1)
        if not column.is_date and (not is_count or column.gaps.all()):
            cure = "Name a column of dates, or of whole numbers that count the periods."
            raise header_error(table, table.column_named(column.name), f'"{column.name}" has no dates.', cure)
        return _join_time(column, free)
    key = find_series_key(free)
    dated = next((c for c in free if c.is_date and (~c.gaps | cells[c.name].bad).mean() > 0.5), None)
    if not dated and (composed := compose_dates(free)):
        return composed
    chosen = columns[key.date] if key.date and (columns[key.date].is_date or not dated) else dated
    return _join_time(chosen, free) if chosen else (None, [])


def _join_time(dates: FrameColumn, columns: Sequence[FrameColumn]) -> tuple[FrameColumn, list[str]]:
    """Days, with the time of day if a column of its own has it."""
    for column in columns if dates.is_date and not np.nansum(dates.values % 1) else ():
        name = column.name.strip().casefold()
        if name in ("hour", "time") and column is not dates and not column.kind.holds_strings:
            is_hours = not np.nansum(column.values % 1)
            times = column.values / 24 if is_hours else column.values % 1
            if not column.gaps.any() and times.min() >= 0 and times.max() <= 1 and np.ptp(times):
                return replace(dates, values=dates.values + times), [dates.name, column.name]
    return dates, [dates.name]


def _find_series(dates: FrameColumn | None, columns: Sequence[FrameColumn]) -> list[FrameColumn]:
    """Those that tell apart the rows of one date. Failing that, as in a list of sales, those named so."""
    if dates:
        key = find_series_key([replace(dates, kind=ColumnKind.DATE), *columns])
        if key.is_unique and key.date == dates.name and (key.series or _is_regular(dates)):
            return [column for column in columns if column.name in key.series]
    candidates = []
    for column in columns:
        codes, is_named = code_column(column), bool(_NAMES_A_SERIES.fullmatch(column.name.strip()))
        if 1 < count_codes(codes) <= len(codes) / _FEWEST_ROWS_A_SERIES:
            is_key = column.kind.holds_strings and not column.gaps.any() and _tells_rows_apart(codes, dates)
            candidates += [column] if is_named or is_key else []
    while (
        candidates and count_codes(code_rows(candidates)) > len(candidates[0].values) / _FEWEST_ROWS_A_SERIES
    ):
        candidates.pop()
    return [c for i, c in enumerate(candidates) if not i or _divides(c, candidates[:i])]


def _is_regular(dates: FrameColumn) -> bool:
    steps = np.diff(np.unique(dates.values))
    return not len(steps) or bool(np.quantile(steps, 0.75) < 1.5 * np.quantile(steps, 0.25))


def _divides(column: FrameColumn, others: Sequence[FrameColumn]) -> bool:
    return count_codes(code_rows([*others, column])) > count_codes(code_rows(others))


def _tells_rows_apart(codes: Indexes, dates: FrameColumn | None) -> bool:
    """Without dates, by coming in one block for each series."""
    if not dates:
        return int(np.count_nonzero(np.diff(codes))) + 1 == count_codes(codes)
    days = code_column(dates)
    return count_codes(days) < 0.9 * len(days) and count_codes(join_codes([codes, days])) == len(days)
