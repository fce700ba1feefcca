"""From a raw table to the sheets of its forecast."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from neuralyst_xl.analysis.backtest import Backtest, flag_series
from neuralyst_xl.analysis.forecast_verdict import judge_forecast
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.steps import forecast_notes as notes
from neuralyst_xl.commands.steps.accounting import report_account
from neuralyst_xl.commands.steps.forecast_sheets import RECORD, REPORT, SERIES, VALUES, ForecastSheets
from neuralyst_xl.commands.steps.reading import describe_encoding
from neuralyst_xl.engine.data import DataError
from neuralyst_xl.engine.encoding.columns import fit_encoding
from neuralyst_xl.engine.forecasting.blend import METHODS
from neuralyst_xl.engine.forecasting.holidays import mark_holidays
from neuralyst_xl.engine.forecasting.network import ForecastNetwork
from neuralyst_xl.engine.forecasting.panel import MEAN, SUM, Panel, Tidying, build_panel
from neuralyst_xl.engine.forecasting.plans import PlanUse, add_plans
from neuralyst_xl.engine.forecasting.rolling import run_forecasts
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.forecast_record import ForecastRequest, draw_record
from neuralyst_xl.sheet.cells.address import LAST_ROW, cell_name
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.network.accounting import IGNORED, NO_ROLE, account_of_table, with_symbols
from neuralyst_xl.sheet.network.choosing import FoundTable
from neuralyst_xl.sheet.network.data_look import lay_out
from neuralyst_xl.sheet.network.forecast_table import ForecastTable, list_data_columns, read_forecast_table
from neuralyst_xl.sheet.network.network import data_grid
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.views.forecast import ForecastReport, draw_forecast, draw_series, draw_values

_NAMES_A_LEVEL = re.compile(
    r"(?i)%|°|\b(price|rate|ratio|share|percent\w*|average|avg|mean|temp|temperature|humidity|pressure|speed"
    r"|level|index|close|score|balance)\b"
)


def forecast_table(
    job: Job, found: FoundTable, request: ForecastRequest, record: str | None, stored: ForecastNetwork | None
) -> Result:
    """`record` is the sheet that has stored this forecast so far."""
    book, started = job.book, time.perf_counter()
    assert isinstance(book, Draft), "a command works on a draft"
    read = read_forecast_table(book, found, request)
    panel, tidying, use = _build_panel(read, request)
    run = run_forecasts(panel, request.seed, job.watcher, stored)
    backtest, keys = Backtest.of(panel, run), _read_keys(job, read)
    names = [", ".join(symbol_text(part) or "(blank)" for part in key) or request.target for key in keys]
    found_and_done = [
        *notes.describe_table(read, panel, tidying, names),
        *notes.describe_series(panel, run.final.season, names),
        *notes.describe_method(run, use, request.country),
    ]
    dates, verdict = read.series_rows.dates, judge_forecast(backtest, request.target)
    report = ForecastReport(
        target=request.target,
        date_header=dates.name if dates else "Step",
        series_headers=[column.name for column in read.series],
        keys=[keys[index] for index in panel.series],
        names=[names[index] for index in panel.series],
        backtest=backtest,
        verdict=verdict,
        flags=flag_series(backtest),
        notes=found_and_done,
        cautions=list(notes.list_cautions(run, use)),
        adds_up=tidying.combine == SUM,
        source=read.table.sheet,
        date_shift=read.date_shift,
    )
    read_as = describe_encoding(book.read(read.table.sheet)) + _account(job, found, read, request, use)
    if book.is_new:
        book.apply(lay_out(book, read.table, {}))
    owned = ForecastSheets(book, record, has_many_series=len(panel.values) > 1)
    sheets = owned.sheets
    book.apply(draw_forecast(sheets[REPORT], report, sheets[VALUES], sheets.get(SERIES, "")))
    book.apply(draw_values(sheets[VALUES], report))
    if SERIES in sheets:
        book.apply(draw_series(sheets[SERIES], report))
    book.apply(draw_record(sheets[RECORD], request, run.network))
    data = {"sheet": sheets[REPORT], "values_sheet": sheets[VALUES], **_as_data(report, read, use)}
    judged = (verdict.headline, *verdict.reasons, *report.cautions)
    timed = {"forecast": data, "seconds": time.perf_counter() - started}
    result = Result([*judged, *found_and_done], timed, sheets[REPORT], verdict=judged, headlines=judged[:1])
    where = f'The forecast is on the sheets "{sheets[REPORT]}" and "{sheets[VALUES]}".'
    return result + read_as + owned.record(read.table) + Result([where], tables=(sheets[VALUES],))


def _build_panel(read: ForecastTable, request: ForecastRequest) -> tuple[Panel, Tidying, PlanUse]:
    rows, table = read.series_rows, read.table
    combine = request.combine or (MEAN if _NAMES_A_LEVEL.search(request.target.replace("_", " ")) else SUM)
    try:
        panel, placement, tidying = build_panel(rows, request.steps, request.frequency, combine, request.gaps)
    except DataError as error:
        is_of_dates = read.date_headers and error.column != request.target
        column = table.column_named(read.date_headers[0] if is_of_dates else request.target)
        row = table.header_row if error.row is None else int(read.rows[error.row])
        raise error.at(table.sheet, cell_name(row, column)) from None
    if len(panel.values) * panel.steps >= LAST_ROW:
        cause = f"{len(panel.values):,} series of {panel.steps:,} steps are more rows than a sheet has."
        raise NeuralystError(cause, "Ask for fewer steps.")
    panel, use = add_plans(panel, placement, rows.inputs)
    read.check(use.used)
    if request.country:
        panel = replace(panel, holidays=mark_holidays(request.country, panel.frequency, panel.span))
    return panel, tidying, use


def _read_keys(job: Job, read: ForecastTable) -> list[Sequence[Value]]:
    """Each series' cells in its first row, so that the values can be looked up by the table's own."""
    grid, table = job.book.read(read.table.sheet), read.table
    columns = [table.column_named(column.name) for column in read.series]
    return [[grid.value(row, column) for column in columns] for row in read.rows[read.first_rows()].tolist()]


def _account(
    job: Job, found: FoundTable, read: ForecastTable, request: ForecastRequest, use: PlanUse
) -> Result:
    table, used = read.table, {request.target, *read.date_headers, *use.used, *(c.name for c in read.series)}
    reasons = dict.fromkeys(request.ignore, IGNORED) | use.unused
    unused = {c: reasons.get(h, NO_ROLE) for c, h in list_data_columns(found).items() if h not in used}
    account = account_of_table(data_grid(job.book, table.sheet), table, unused)
    account = replace(account, rows={**account.rows, "no date": read.undated})
    for column in read.series:
        if column.kind.holds_strings:
            place = table.column_named(column.name)
            account = with_symbols(account, place, read.rows, column.values, fit_encoding(column))
    return report_account(account, takes_flags=False)


def _as_data(report: ForecastReport, read: ForecastTable, use: PlanUse) -> dict[str, Any]:
    panel, run = report.backtest.panel, report.backtest.run
    return {
        "grade": report.verdict.grade.name.lower(),
        "verdict": [report.verdict.headline, *report.verdict.reasons],
        "cautions": list(report.cautions),
        "notes": list(report.notes),
        "target": report.target,
        "steps": panel.steps,
        "date": list(read.date_headers),
        "frequency": panel.frequency.name,
        "season": run.final.season,
        "series": list(report.series_headers),
        "series_count": len(panel.values),
        "inputs": use.used,
        "unused": use.unused,
        "shares": dict(zip(METHODS, np.round(run.final.shares, 4).tolist(), strict=True)),
        "backtest": report.backtest.as_data(),
        "flagged": {name: list(why) for name, why in zip(report.names, report.flags, strict=True) if why},
        "stopped": run.was_stopped,
    }
