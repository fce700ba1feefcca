"""Make Live Formulas."""

from __future__ import annotations

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.derived import Derived
from neuralyst_xl.commands.steps.summary import UNTRAINED
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.engine.model import Model
from neuralyst_xl.export.provenance import describe_provenance
from neuralyst_xl.sheet.area.keeping import out_of_date
from neuralyst_xl.sheet.cells.draft import original_book
from neuralyst_xl.sheet.network.checks import checked_graph
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.staleness import current_model
from neuralyst_xl.views.calculator.calculator_sheet import (
    WARNING_ROW,
    digest_calculator,
    loses_typed_input,
    plan_calculator,
    write_calculator,
)
from neuralyst_xl.views.calculator.live_sheet import (
    describe_typed_cells,
    remove_live_formulas,
    write_live_rows,
)

_TO_SHARE = "To send it to someone without your rows, use Export (neuralyst export BOOK -o calculator.xlsx)."


def _draw_calculator(network: SheetNetwork, model: Model, graph: InferenceGraph) -> str:
    sheet = CALCULATOR.claim(network)
    if loses_typed_input(network.book, sheet, graph):
        sheet = CALCULATOR.add_sheet(network)
    typed_on = CALCULATOR.sheet_in(original_book(network.book), network.area.sheet)
    calculator = plan_calculator(network, sheet, graph, typed_on)
    write_calculator(network.book, calculator, describe_provenance(model, network.area.sheet), typed_on)
    return sheet


def _refresh_calculator(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    _draw_calculator(network, evaluation.model, evaluation.graph)


def _retire_calculator(job: Job, network: SheetNetwork, sheet: str, why: str) -> None:
    """It has its own copy of the weights, so it goes on working."""
    job.book.apply(out_of_date(sheet, why, WARNING_ROW))


def _draw_live_rows(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    """They use the Calculator's weights, so it comes back if it was deleted."""
    model, graph = evaluation.model, evaluation.graph
    calculator = plan_calculator(
        network, CALCULATOR.sheet_of(network) or _draw_calculator(network, model, graph), graph
    )
    write_live_rows(network, evaluation, calculator, sheet, describe_provenance(model, network.area.sheet))


CALCULATOR = Derived(
    "Calculator", "Calculator", _refresh_calculator, _retire_calculator, digest=digest_calculator
)
LIVE_ROWS = Derived("Live", "Live rows", _draw_live_rows, detach=remove_live_formulas)


@command(
    "formulas",
    Option("rows", Takes.FLAG, "Also put a live prediction beside every row of the table."),
    Button("Make Live Formulas", "Use", 20, "formulas"),
    Button(
        "Make Live Rows",
        "Use",
        25,
        "rows",
        "Put a live prediction beside every row, so that a changed or new row needs no Run.",
        {"rows": True},
    ),
)
def formulas(job: Job, rows: bool = False) -> Result:
    """Write the network as ordinary formulas, on a Calculator sheet that needs no add-in and no macros.

    Training again refreshes it, and keeps what was typed in its input cells.
    """
    network = job.network()
    model = current_model(network)
    sheet = _draw_calculator(network, model, checked_graph(network, model))
    lines = [f'The network is on the sheet "{sheet}", as formulas. Type in its yellow cells.', _TO_SHARE]
    if not model.epochs:
        lines.append(UNTRAINED)
    if not rows and not LIVE_ROWS.sheet_of(network):
        return Result(lines, {"sheet": sheet}, sheet)
    lines += describe_typed_cells(network)
    workings = LIVE_ROWS.claim(network)
    _draw_live_rows(job, network, evaluate(network), workings)
    lines.append(f'Each row of "{network.table.sheet}" has a live prediction, worked out on "{workings}".')
    return Result(lines, {"sheet": sheet, "workings": workings}, network.table.sheet if rows else sheet)
