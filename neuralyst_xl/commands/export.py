"""Export."""

from __future__ import annotations

from pathlib import Path

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.summary import UNTRAINED
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.export.onnx_model import build_onnx_model
from neuralyst_xl.export.provenance import describe_provenance
from neuralyst_xl.hosts.disk import write_file
from neuralyst_xl.hosts.open import blank_book, open_book, save_as
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.checks import checked_graph
from neuralyst_xl.sheet.network.staleness import current_model
from neuralyst_xl.views.calculator.calculator_sheet import write_calculator_alone

_WORKBOOK, _ONNX = ".xlsx", ".onnx"
_SHEET = "Calculator"


@command(
    "export",
    Option(
        "output",
        Takes.FILE_TO_WRITE,
        "The file to write: .xlsx for a Calculator, or .onnx for an ONNX model.",
        ("-o", "--out", "--output"),
        required=True,
        suffixes=(_WORKBOOK, _ONNX),
    ),
    Button("Export", "Use", 30, "export", ask=("output",)),
    changes_book=False,
)
def export(job: Job, output: Path) -> Result:
    """Save the network without your rows: as a workbook that has only the Calculator, or as an ONNX model."""
    output = Path(output)
    _check_name(output)
    network, replacing = job.network(), job.replaceable.get(output)
    model = current_model(network)
    graph, source = checked_graph(network, model), describe_provenance(model, network.area.sheet)
    if output.suffix.lower() == _ONNX:
        write_file(output, build_onnx_model(graph, source), replacing)
        lines = [f"The model is in {output}."]
    else:
        book = blank_book(_SHEET, job.book.dates_from_1904)
        draft = Draft(book)
        write_calculator_alone(draft, network, graph, source)
        draft.commit()
        save_as(book, _SHEET, output, replacing)
        lines = [f"The Calculator is in {output}. It has none of your rows, and needs no add-in."]
    if not model.epochs:
        lines.append(UNTRAINED)
    return Result(lines, {"output": str(output)})


def _check_name(output: Path) -> None:
    """A slip must not replace a workbook."""
    suffix, cure = output.suffix.lower(), f"Give a new name that ends in {_WORKBOOK} or {_ONNX}."
    if suffix not in (_WORKBOOK, _ONNX):
        raise NeuralystError(f"{output} is not a name for a Calculator or an ONNX model.", cure)
    if suffix == _WORKBOOK and output.is_file() and open_book(output).sheets() != [_SHEET]:
        raise NeuralystError(f"{output} holds more than a Calculator, so Export does not replace it.", cure)
