"""Which table, stored forecast or network a Forecast command means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from neuralyst_xl.commands.job import Job
from neuralyst_xl.engine.splits import sample
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.forecast_record import (
    TABLE_NAME,
    ForecastRequest,
    forecast_sheets,
    live_records,
    read_request,
)
from neuralyst_xl.sheet.area.working_area import area_sheets, name_on, sheets_of
from neuralyst_xl.sheet.network.choosing import FoundTable, choose_table
from neuralyst_xl.sheet.network.forecast_table import list_data_columns
from neuralyst_xl.sheet.network.network import open_network
from neuralyst_xl.sheet.network.other_columns import read_other_column
from neuralyst_xl.sheet.parsing.keys import header_key


@dataclass(frozen=True)
class ForecastPreview:
    """What the dialog shows."""

    where: str
    headers: Sequence[str]
    amounts: Sequence[str]  # The columns that could be the target.
    request: ForecastRequest


def preview_forecast(job: Job) -> ForecastPreview | None:
    """None for a network with Target Lags, which needs only the steps."""
    if has_lag_network(job):
        return None
    found = choose_forecast_table(job, [])
    table, headers = found.table, list_data_columns(found)
    read = (read_other_column(job.book, table, column, sample(table.rows, 500)) for column in headers)
    amounts = [column.name for column in read if not column.kind.holds_strings and not column.is_date]
    if not amounts:
        cause = f"The table at {table.sheet}!{table.area} has no column of numbers to forecast."
        raise NeuralystError(cause, "Select a cell in a table that has one.")
    stored = [read_request(job.book, record) for record in choose_records(job) if _is_of(job, record, found)]
    request = next((each for each in stored if each.target in amounts), ForecastRequest(amounts[-1]))
    where = f"{len(table.rows):,} rows in {table.sheet}!{table.area}."
    return ForecastPreview(where, list(headers.values()), amounts, request)


def _asked_sheet(job: Job) -> str | None:
    return job.sheet or (job.near[0] if job.near else None)


def has_lag_network(job: Job) -> bool:
    """Whether the network that is meant has Target Lags. A sheet of another forecast's means none."""
    book, asked, areas = job.book, _asked_sheet(job), area_sheets(job.book)
    is_networks = any(asked in sheets_of(book, area) for area in areas)
    is_forecasts = any(asked in sheets_of(book, record) for record in live_records(book))
    if not areas or (not is_networks and (job.sheet or is_forecasts)):
        return False
    return bool(open_network(job.book, job.sheet, job.near).settings.target_lags)


def choose_records(job: Job) -> list[str]:
    """The stored forecasts of the sheet that is meant, or else all of them."""
    records, asked = live_records(job.book), _asked_sheet(job)
    meant = [record for record in records if asked in sheets_of(job.book, record)]
    return meant if meant or job.sheet else records


def choose_forecast_table(job: Job, headers: Sequence[str]) -> FoundTable:
    """From one of a forecast's own sheets, it is that forecast's table."""
    if _asked_sheet(job) in forecast_sheets(job.book) and (records := choose_records(job)):
        return table_of_record(job, records[0])
    return choose_table(job.book, job.sheet, job.near, headers)


def table_of_record(job: Job, record: str) -> FoundTable:
    name, target = name_on(job.book, record, TABLE_NAME), read_request(job.book, record).target
    if name and name.sheet and name.area:
        return choose_table(job.book, name.sheet, (name.sheet, *name.area[:2]), [target])
    return choose_table(job.book, None, None, [target])  # Its sheet has been replaced.


def find_record(job: Job, found: FoundTable, target: str) -> str | None:
    for record in live_records(job.book):
        if _is_of(job, record, found) and header_key(read_request(job.book, record).target) == header_key(
            target
        ):
            return record
    return None


def _is_of(job: Job, record: str, found: FoundTable) -> bool:
    name = name_on(job.book, record, TABLE_NAME)
    return (
        not name
        or not name.area
        or (name.sheet == found.table.sheet and name.area.overlaps(found.table.area))
    )
