"""Reading another table's rows as a stored network's columns."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.data import ColumnKind, Frame, FrameColumn, Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.serials import DAYS_TO_1904
from neuralyst_xl.sheet.area.roles import SYMBOL, TEXT
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.network.column_guesses import holds_dates
from neuralyst_xl.sheet.network.dataset import Dataset, check_cells, header_error, read_column
from neuralyst_xl.sheet.network.other_columns import with_other_columns
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.parsing.notation import NumberColumn, read_as_trained
from neuralyst_xl.sheet.parsing.values import ParsedColumn, as_dates, respell_symbols
from neuralyst_xl.sheet.tables.table import Table
from neuralyst_xl.wording import join_quoted


def read_new_rows(book: Book, table: Table, model: Model, dates_from_1904: bool) -> Dataset:
    """Every data row is a PREDICT row. Targets are read where the table has them, to score by."""
    rows, columns = table.rows, table.columns_by_key
    needed = {header_key(encoding.name): encoding.name for encoding in model.inputs}
    if missing := [name for key, name in needed.items() if key not in columns]:
        cause = f"The new table has no column {join_quoted(missing)}, which the network needs."
        raise header_error(table, table.area.left, cause, "Add it, or give it that header.")
    if not len(rows):
        raise header_error(
            table, table.area.left, "The new table has no rows.", "Put them under these headers."
        )
    shift = (DAYS_TO_1904 if book.dates_from_1904 else 0) - (DAYS_TO_1904 if dates_from_1904 else 0)
    encodings = {header_key(encoding.name): encoding for encoding in model.encodings}
    # Column 0 has no cells, so a target that the table lacks is read as gaps.
    parsed = {key: _read_as(c, book, table, columns.get(key, 0), shift) for key, c in encodings.items()}
    check_cells([parsed[key] for key in needed], np.ones(len(rows), bool))
    inputs = {
        key: FrameColumn(c.name, c.kind, parsed[key].values, c.notation) for key, c in encodings.items()
    }
    targets = [inputs.pop(header_key(target.name)) for target in model.targets]
    frame = replace(Frame.of(list(inputs.values()), targets, Mode.PREDICT), rows=rows)
    if model.settings.lookback:
        frame = with_other_columns(frame, book, table, table.headers, model.settings.date_order)
    clashes = {key: cells.clashes for key, cells in parsed.items() if cells.clashes is not None}
    return Dataset(table, frame, {}, 0, rows[:0], clashes, shift)


def _read_as(encoding: ColumnEncoding, book: Book, table: Table, column: int, shift: int) -> ParsedColumn:
    if encoding.is_symbol:
        return respell_symbols(read_column(book, table, column, table.rows, SYMBOL), encoding.symbols)
    if encoding.kind is ColumnKind.TEXT:
        return read_column(book, table, column, table.rows, TEXT)
    source, notation = NumberColumn.of(book, table.sheet, column, table.rows), encoding.notation
    cells = read_as_trained(source, table.rows, encoding.name, notation)
    if is_date := encoding.kind is ColumnKind.DATE:
        cells = as_dates(cells, table.sheet, column, table.rows, book.dates_from_1904)
    if shift and (is_date or (notation.holds_dates if notation else holds_dates(book, table, column))):
        return replace(cells, values=cells.values + shift)
    return cells
