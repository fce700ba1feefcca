"""Trace: watch a Frustrated Synapse box while one row is repeated."""

from __future__ import annotations

import re

import numpy as np

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.derived import Derived
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.encoding.columns import UNSEEN
from neuralyst_xl.engine.encoding.rows import EncodedRows, encode_rows
from neuralyst_xl.engine.settings import FRUSTRATED
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import SETTINGS, as_text
from neuralyst_xl.sheet.area.settings import setting_error
from neuralyst_xl.sheet.cells.address import cell_name
from neuralyst_xl.sheet.cells.draft import original_book
from neuralyst_xl.sheet.network.checks import design_model
from neuralyst_xl.sheet.network.dataset import Dataset, read_dataset
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.network import SheetNetwork

_TITLE = "Trace of row "


def _trace_again(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    before = original_book(job.book)  # The earlier trace may be on a sheet that is now the user's.
    title = before.read(TRACE.sheet_in(before, network.area.sheet) or sheet).value(1, 1)
    titled = re.match(rf"{_TITLE}(\d+)", as_text(title))
    if not titled:
        raise NeuralystError("The weights have changed.", "Use Trace again.")
    _check_algorithm(network)
    _draw(network, evaluation.dataset, evaluation.encoded, int(titled[1]), sheet)


TRACE = Derived("Trace", "Trace", _trace_again)


@command(
    "trace",
    Option("row", Takes.WHOLE_NUMBER, "The row's number on the sheet. The default is the first TRAIN row."),
    Button("Trace", "Results", 50, "trace", selection=("row", "row")),
)
def trace(job: Job, row: int | None = None) -> Result:
    """Show every Frustrated Synapse neuron's state, tick by tick, while one row is repeated.

    No stored weight changes. Before any training, it shows the seeded first weights.
    """
    network = job.network()
    _check_algorithm(network)
    dataset = read_dataset(network)
    if network.record:
        encoded = evaluate(network, dataset).encoded
    else:
        encoded = encode_rows(design_model(network, dataset), dataset.frame)
    if row is None:
        row = int(encoded.rows[np.argmax((encoded.modes == Mode.TRAIN) & encoded.has_window)])
    sheet = TRACE.claim(network)
    lines = _draw(network, dataset, encoded, row, sheet)
    return Result(
        [*lines, f'The trace of row {row} is on the sheet "{sheet}".'], {"sheet": sheet, "row": row}, sheet
    )


def _draw(network: SheetNetwork, dataset: Dataset, encoded: EncodedRows, row: int, sheet: str) -> list[str]:
    from neuralyst_xl.engine.algorithms.frustrated.trace import trace
    from neuralyst_xl.views.trace import TraceSheet

    index = dataset.index_of(row)
    _check_inputs(network, encoded, index)
    traces = list(trace(encoded.model, encoded.inputs[index], encoded.targets[index]))
    drawing = TraceSheet(sheet, encoded.model, traces)
    network.book.apply(drawing.draw(f'{_TITLE}{row} of "{network.table.sheet}"'))
    return drawing.list_findings()


def _check_algorithm(network: SheetNetwork) -> None:
    if network.settings.algorithm != FRUSTRATED:
        raise setting_error(
            network.area[SETTINGS],
            "Algorithm",
            f"Trace shows {FRUSTRATED} neurons, but the Algorithm is {network.settings.algorithm}.",
            f"Choose {FRUSTRATED}, and use Reset Weights if the network is trained.",
        )


def _check_inputs(network: SheetNetwork, encoded: EncodedRows, index: int) -> None:
    for source in np.flatnonzero(encoded.inputs[index] == UNSEEN)[:1]:
        encoding, row = encoded.model.inputs[source], int(encoded.rows[index])
        cause = f'has a "{encoding.label}" that training never saw'
        if encoded.timeline.ages[index] < encoding.lag:
            cause = "has too few rows above it for the window"
        cell = cell_name(row, network.find_column(encoding.name) or network.table.area.left)
        raise NeuralystError(f"Row {row} {cause}.", "Trace another row.", network.table.sheet, cell)
