"""Which rows of a new table are predicted, and the note that each of the others gets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.arrays import Mask
from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.columns import UNSEEN
from neuralyst_xl.engine.model import Model
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import WriteColumn
from neuralyst_xl.sheet.cells.grid import Kind, Rows, unite_rows
from neuralyst_xl.sheet.network.accounting import Account, account_of_table, with_symbols
from neuralyst_xl.sheet.network.dataset import Dataset, read_column
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.body import NOTE, UNITS
from neuralyst_xl.sheet.tables.modes import read_modes
from neuralyst_xl.sheet.tables.table import Table

SCALING, EMPTY, NOT_IN_NETWORK = "a SYMBOL, MIN or MAX row", "an empty row", "not in the network"


def with_rows_to_predict(book: Book, table: Table, model: Model) -> Table:
    """The table with just the rows that get an output. The network knows a sparse row from a caption."""
    grid, passed = book.read(table.sheet), dict(table.passed_over)
    if table.mode_column in _columns_of(table, model).values():
        table = replace(table, mode_column=None)
    is_scaling = np.isin(read_modes(grid, table)[0], SCALING_MODES)
    rows, passed[SCALING] = table.rows[~is_scaling], table.rows[is_scaling]
    for why in passed.keys() & {NOTE, UNITS}:
        is_data = _hold_inputs(book, table, model, passed[why])
        rows, passed[why] = unite_rows(rows, passed[why][is_data]), passed[why][~is_data]
    if book.is_new and len(rows):  # In a CSV, a line of bare commas is a record; in a sheet, it is spacing.
        span = np.arange(table.header_row + 1, rows[-1])
        passed[EMPTY] = span[~np.isin(span, np.concatenate([rows, *passed.values()]))]
    return replace(table, rows=rows, passed_over=passed)


def _columns_of(table: Table, model: Model) -> dict[str, int]:
    used = {header_key(encoding.name) for encoding in model.encodings}
    return {header_key(text): column for column, text in table.headers.items() if header_key(text) in used}


def _hold_inputs(book: Book, table: Table, model: Model, rows: Rows) -> Mask:
    """The rows that have an input, and none that the network could not read."""
    columns, has_one, has_bad = (
        _columns_of(table, model),
        np.zeros(len(rows), bool),
        np.zeros(len(rows), bool),
    )
    # A caption is text too, so a column of text speaks for a row only where there is no other.
    telling = [each for each in model.inputs if each.kind is not ColumnKind.TEXT] or model.inputs
    for encoding in telling if len(rows) else ():
        if column := columns.get(header_key(encoding.name)):
            reading = read_column(book, table, column, rows, encoding.kind.value)
            has_one |= ~reading.gaps
            has_bad |= reading.bad | np.isin(
                encoding.encode(reading.values), (UNSEEN, encoding.another or UNSEEN)
            )
    return has_one & ~has_bad


def write_row_notes(book: Book, sheet: str, column: int, passed_over: Mapping[str, Rows]) -> None:
    """Say why each row that was passed over has no output, where its cell is free."""
    for why, rows in passed_over.items():
        if not len(rows):
            continue
        free = rows[book.read(sheet).column(column).at(rows).kinds == Kind.EMPTY]
        if len(free):
            book.apply([WriteColumn(sheet, column, free, [f"no output: taken for {why}"] * len(free))])


def account_of_prediction(book: Book, dataset: Dataset, model: Model) -> Account:
    """Call it before the outputs are written, which are not to be accounted for."""
    table, columns = dataset.table, _columns_of(dataset.table, model)
    unused = {column: NOT_IN_NETWORK for column in table.headers if column not in columns.values()}
    account = account_of_table(book.read(table.sheet), table, unused)
    for key, encoding in {header_key(c.name): c for c in model.encodings if c.is_symbol}.items():
        if key in columns:
            account = with_symbols(account, columns[key], dataset.rows, dataset[encoding.name], encoding)
    return account
