"""Predict New Data: a stored network over another table."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.accounting import report_account
from neuralyst_xl.commands.steps.reading import READING_OPTIONS, describe_encoding
from neuralyst_xl.commands.steps.summary import summarise
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.model import Model
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.open import open_book, save_as
from neuralyst_xl.sheet.area.working_area import area_sheets
from neuralyst_xl.sheet.cells.conventions import Conventions
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.checks import check_order
from neuralyst_xl.sheet.network.choosing import choose_table
from neuralyst_xl.sheet.network.data_look import lay_out
from neuralyst_xl.sheet.network.evaluation import evaluate, predict_rows
from neuralyst_xl.sheet.network.new_rows import read_new_rows
from neuralyst_xl.sheet.network.outputs import write_predictions
from neuralyst_xl.sheet.network.rows_to_predict import account_of_prediction, with_rows_to_predict
from neuralyst_xl.sheet.network.staleness import current_model
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.parsing.notation import locale_hints_of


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
    dataset = read_new_rows(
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
    encodings = model.encodings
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
