"""Carrying a series on with a network that has Target Lags."""

from __future__ import annotations

from typing import Any

import numpy as np

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.steps.publish import publish
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.encoding.rows import EncodedRows, encode_rows
from neuralyst_xl.engine.serials import format_dates
from neuralyst_xl.engine.series.timeline import Timeline
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.address import LAST_ROW, Area, cell_name
from neuralyst_xl.sheet.cells.changes import Change, FormatLike, GrowTable, WriteColumn
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.network.checks import locate_errors
from neuralyst_xl.sheet.network.dataset import read_dataset
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.staleness import current_model
from neuralyst_xl.sheet.parsing.dates import are_compact_dates
from neuralyst_xl.sheet.tables.table import Table


def forecast_by_lags(job: Job, steps: int) -> Result:
    """Add the rows that each series lacks, with their dates and series, and run the network."""
    network = job.network()
    table, dataset, model = network.table, read_dataset(network), current_model(network)
    with locate_errors(network, dataset):
        encoded = encode_rows(model, dataset.frame_for(model))
    lasts, ahead = _list_missing(encoded, steps)
    if not len(lasts):
        return publish(job, network, dataset)
    timeline = encoded.timeline
    filled = {network.find_column(c.name) for c in (timeline.date, *timeline.names) if c}
    for role in network.inputs:
        if network.column_of(role) not in filled:
            cause = f'A forecast needs the future values of "{role.header}" and any other inputs.'
            raise NeuralystError(cause, "Type them in rows below the table, and use Run/Predict.")
    new = table.area._replace(top=table.area.bottom + 1, bottom=table.area.bottom + len(lasts))
    rows = np.arange(new.top, new.bottom + 1)
    placed = _place_rows(network, timeline, encoded.rows[lasts], rows, timeline.date_after(lasts, ahead))
    job.book.apply([*_add_rows(job, table, new), *placed])
    network.find_rows_again()
    where = f'The forecast is below the data of "{table.sheet}", from row {new.top:,}.'
    return publish(job, network) + Result([where])


def _list_missing(encoded: EncodedRows, steps: int) -> tuple[Indexes, Indexes]:
    """For each row to add: the last row of its series, and how many periods after that it comes."""
    timeline = encoded.timeline
    lasts = timeline.order[np.diff(timeline.series[timeline.order], append=-1) != 0]
    has_past = np.isfinite(timeline.find_latest(encoded.has_targets))
    lasts = lasts[has_past[lasts] & (timeline.ages[lasts] > 0)]
    places, before = np.nonzero(np.arange(steps) < steps - encoded.steps_ahead[lasts, None])
    return lasts[places], before + 1


def _add_rows(job: Job, table: Table, new: Area) -> list[Change]:
    taken = job.book.read(table.sheet).first_filled(new)
    if taken or new.bottom > LAST_ROW:
        cell = cell_name(*(taken or (new.top - 1, new.left)))
        raise NeuralystError(
            "There is no room below the table.", f"Make {new.height} empty rows.", table.sheet, cell
        )
    rows = np.arange(new.top, new.bottom + 1)
    changes: list[Change] = [WriteColumn(table.sheet, table.mode_column or 0, rows, ["PREDICT"] * len(rows))]
    if table.holder and table.holder.bottom < new.bottom:
        changes.append(GrowTable(table.sheet, table.holder, table.holder._replace(bottom=new.bottom)))
    return changes


def _place_rows(
    network: SheetNetwork, timeline: Timeline, sources: Rows, rows: Rows, dates: Floats
) -> list[Change]:
    """Give each new row its date, and the series of the row in `sources`, written as that row has them."""
    sheet, grid, changes = network.table.sheet, network.grid, list[Change]()
    for name in timeline.names:
        column = network.table.column_named(name.name)
        values = [grid.value(row, column) for row in sources.tolist()]
        plain = [value if isinstance(value, str | float) else None for value in values]
        changes.append(WriteColumn(sheet, column, rows, plain))
    is_dated = np.isfinite(dates)
    if timeline.date and is_dated.any():
        column, source = network.table.column_named(timeline.date.name), int(sources[is_dated][0])
        cells: list[Any] = dates[is_dated].tolist()
        written = grid.value(source, column)
        is_compact = isinstance(written, float) and are_compact_dates(np.array([written]))[0]
        if timeline.date.is_date and (is_compact or isinstance(written, str)):
            texts = format_dates(
                cells, network.book.dates_from_1904, "m" if (dates[is_dated] % 1).any() else "D"
            )
            cells = [float(text[:10].replace("-", "")) if is_compact else text for text in texts]
        area = Area(int(rows[0]), column, int(rows[-1]), column)
        changes += [
            WriteColumn(sheet, column, rows[is_dated], cells),
            FormatLike(sheet, area, source, column),
        ]
    return changes
