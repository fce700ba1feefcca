"""Predict New Data: a stored network over another table."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

import numpy as np

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.accounting import report_account
from neuralyst_xl.commands.steps.reading import READING_OPTIONS, describe_encoding
from neuralyst_xl.commands.steps.summary import summarise
from neuralyst_xl.engine.data import ColumnKind, Frame, FrameColumn, Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.model import Model
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.open import open_book, save_as
from neuralyst_xl.sheet.area.roles import SYMBOL, TEXT
from neuralyst_xl.sheet.area.working_area import area_sheets
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.conventions import Conventions
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.checks import check_order
from neuralyst_xl.sheet.network.choosing import choose_table
from neuralyst_xl.sheet.network.column_guesses import holds_dates
from neuralyst_xl.sheet.network.data_look import lay_out
from neuralyst_xl.sheet.network.dataset import Dataset, check_cells, header_error, read_column
from neuralyst_xl.sheet.network.evaluation import evaluate, predict_rows
from neuralyst_xl.sheet.network.other_columns import with_other_columns
from neuralyst_xl.sheet.network.outputs import write_predictions
from neuralyst_xl.sheet.network.rows_to_predict import account_of_prediction, with_rows_to_predict
from neuralyst_xl.sheet.network.staleness import current_model
from neuralyst_xl.sheet.parsing.dates import DAYS_TO_1904
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.parsing.notation import NumberColumn, locale_hints_of, read_as_trained
from neuralyst_xl.sheet.parsing.values import ParsedColumn, as_dates, respell_symbols
from neuralyst_xl.sheet.tables.table import Table


@command(
    "predict",
    Option(
        "table",
        Takes.FILE_TO_READ,
        "The workbook or CSV to predict for.",
        positional=True,
        required=True,
        suffixes=(".xlsx", ".xlsm", ".csv", ".xls", ".xlsb", ".ods"),
    ),
    Option(
        "output",
        Takes.FILE_TO_WRITE,
        "Where to save it with its predictions.",
        ("-o", "--out"),
        required=True,
        suffixes=(".xlsx", ".csv"),
    ),
    Option("table_sheet", Takes.TEXT, "The sheet that holds the new table, if there are several."),
    Option("explain", Takes.FLAG, "Add a column with the three inputs that move each row most."),
    *READING_OPTIONS,
    Button(
        "Predict New Data",
        "Use",
        10,
        "predict",
        ask=("table", "output", "explain", "encoding", "decimal", "date_order"),
    ),
    changes_book=False,
)
def predict(
    job: Job,
    table: Path,
    output: Path,
    table_sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    explain: bool = False,
) -> Result:
    """Predict for another workbook or CSV. Columns are matched by header, and its other columns are kept."""
    network = job.network()
    _check_expendable(job, Path(table), Path(output))
    model = current_model(network)
    other = open_book(Path(table), _with_trained_locale(Conventions.of(encoding, decimal, date_order), model))
    draft = Draft(other)
    if table_sheet and table_sheet not in draft.sheets():
        raise NeuralystError(f'{table} has no sheet "{table_sheet}".', f"It has {', '.join(draft.sheets())}.")
    found = choose_table(
        draft,
        table_sheet,
        None,
        list(dict.fromkeys(each.name for each in model.inputs)),
    )
    encoding_used = describe_encoding(draft.read(found.table.sheet))
    dataset = _read_new_rows(
        draft, with_rows_to_predict(draft, found.table, model), model, job.book.dates_from_1904
    )
    account = report_account(account_of_prediction(draft, dataset, model), takes_flags=False)
    check_order(network, dataset)
    evaluation = predict_rows(network, dataset, model)
    if explain:
        evaluation = replace(evaluation, trained_on=evaluate(network))
    if other.is_new and Path(output).suffix.lower() != ".csv":
        draft.apply(lay_out(draft, found.table, {}))
    beside = Result(write_predictions(draft, evaluation, with_reasons=explain))
    draft.commit()
    save_as(other, found.table.sheet, Path(output), job.replaceable.get(Path(output)))
    result = encoding_used + summarise(evaluation, {Mode.PREDICT: evaluation.scores(Mode.PREDICT)}) + account
    return (
        replace(result, show=None)
        + beside
        + Result([f"The predictions are in {output}."], {"output": str(output)})
    )


def _with_trained_locale(conventions: Conventions, model: Model) -> Conventions:
    encodings = (*model.inputs, *model.targets)
    trained = reduce(or_, (locale_hints_of(encoding.notation) for encoding in encodings))
    return replace(
        conventions, trained=trained, used=frozenset(header_key(encoding.name) for encoding in encodings)
    )


def _check_expendable(job: Job, table: Path, output: Path) -> None:
    replaces_other = (
        output.is_file() and output.suffix.lower() != ".csv" and output.resolve() != table.resolve()
    )
    if replaces_other and output.stat().st_size and area_sheets(open_book(output)):
        raise NeuralystError(
            f"{output} holds a network, which the predictions would replace.", "Give another name."
        )


def _read_new_rows(book: Book, table: Table, model: Model, dates_from_1904: bool) -> Dataset:
    """Every data row is a PREDICT row. Targets are read where the table has them, to score by."""
    rows, columns = table.rows, {header_key(header): c for c, header in table.headers.items()}
    needed = {header_key(encoding.name): encoding.name for encoding in model.inputs}
    if missing := [f'"{name}"' for key, name in needed.items() if key not in columns]:
        cause = f"The new table has no column {', '.join(missing)}, which the network needs."
        raise header_error(table, table.area.left, cause, "Add it, or give it that header.")
    if not len(rows):
        raise header_error(
            table, table.area.left, "The new table has no rows.", "Put them under these headers."
        )
    shift = DAYS_TO_1904 * (book.dates_from_1904 - dates_from_1904)
    encodings = {header_key(encoding.name): encoding for encoding in (*model.inputs, *model.targets)}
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
