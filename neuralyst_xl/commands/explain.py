"""Explain: why each row got its output."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuralyst_xl.analysis.explain import Explanation, explain_rows
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.derived import Derived
from neuralyst_xl.commands.steps.publish import publish
from neuralyst_xl.commands.steps.requests import SheetRequest, follow_request, record_request
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.notes import word_notes
from neuralyst_xl.sheet.network.own_columns import REASONS, claim_columns
from neuralyst_xl.views.reasons import draw_reasons, draw_waterfall
from neuralyst_xl.wording import format_count, join_quoted

_NOTABLE_ERROR = 0.005


def _draw_table(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    job.book.apply(draw_reasons(sheet, evaluation))


def _draw_row(network: SheetNetwork, evaluation: Evaluation, sheet: str, request: SheetRequest) -> Result:
    row = _find_row(evaluation, next(iter(request.get("row", ())), ""))
    explanation, place = _explain_row(evaluation, row)
    drawing = draw_waterfall(sheet, evaluation, row, explanation, place)
    network.book.apply([*drawing, *record_request(sheet, request)])
    reasons = {
        target.name: {
            "base": float(explanation.base[place, index]),
            "inputs": dict(
                zip(explanation.columns, explanation.values[place, :, index].tolist(), strict=True)
            ),
            "output": float(explanation.outputs[place, index]),
            "symbol": target.symbols[explanation.symbols[place, index]] if target.is_symbol else None,
        }
        for index, target in enumerate(evaluation.model.targets)
    }
    number = int(evaluation.dataset.rows[row])
    line = f'The waterfall of row {number} is on the sheet "{sheet}".'
    return Result([line], {"row": number, "waterfall": sheet, "reasons": reasons}, sheet)


TABLE = Derived("Reasons", "Reasons", _draw_table)
WATERFALL = follow_request("Waterfall", "Waterfall", "Explain This Row", _draw_row)


@command(
    "explain",
    Option("row", Takes.WHOLE_NUMBER, "Also draw this row as a waterfall, by its number on the sheet."),
    Button("Explain", "Results", 12, "explain"),
    Button(
        "Explain This Row",
        "Results",
        13,
        "waterfall",
        "Draw how each input moves the selected row from the typical output to its own.",
        selection=("row", "row"),
    ),
)
def explain(job: Job, row: int | None = None) -> Result:
    """Give each row its reasons: the inputs that move its output most, and by how much.

    A column has the three largest in words, and a sheet has every input's Shapley value. Train and Run keep
    both current.
    """
    network = job.network()
    evaluation = evaluate(network)
    if row is not None:
        _find_row(evaluation, str(row))
    try:
        evaluation.explanation  # noqa: B018 - A table that is too long is refused here.
    except NeuralystError as error:
        if row is None:
            raise
        result = Result([f"Only row {row} is explained. {error.cause}"])
    else:
        result = _explain_all(job, network, evaluation)
    if row is not None:
        result += _draw_row(network, evaluation, WATERFALL.claim(network), {"row": [str(row)]})
    return result


def _explain_all(job: Job, network: SheetNetwork, evaluation: Evaluation) -> Result:
    explanation = evaluation.explanation
    owned = claim_columns(network, network.roles, [(c.name, REASONS) for c in evaluation.model.targets])
    published = publish(job, network, skip=TABLE, evaluation=evaluation)
    sheet = TABLE.claim(network)
    _draw_table(job, network, evaluation, sheet)
    headers = [own.header for own in owned if own.suffix == REASONS]
    rows = int((~np.isnan(explanation.outputs[:, 0])).sum())
    background = evaluation.dataset.rows[evaluation.background].tolist()
    lines = [
        f"The reasons for {format_count(rows, 'row')} are in {join_quoted(headers)}.",
        f'The sheet "{sheet}" has each input\'s share, measured from the mean output of '
        f"{format_count(len(background), 'TRAIN row')}.",
    ]
    if explanation.error > _NOTABLE_ERROR:
        lines.append(
            f"The shares are estimates, good to about {explanation.error:.1%} of the outputs' spread."
        )
    data = {"sheet": sheet, "columns": headers, "background": background, "sampling_error": explanation.error}
    return replace(published, show=None) + Result(lines, data | {"explained": rows}, sheet)


def _explain_row(evaluation: Evaluation, row: int) -> tuple[Explanation, int]:
    """As the sheet of reasons has it, if that has been worked out."""
    if evaluation.is_explained:
        return evaluation.explanation, row
    inputs = evaluation.encoded.inputs
    return explain_rows(evaluation.model, evaluation.graph, inputs[[row]], inputs[evaluation.background]), 0


def _find_row(evaluation: Evaluation, number: str) -> int:
    index = evaluation.dataset.index_of(number)
    if np.isnan(evaluation.predictions[0].values[index]):
        raise NeuralystError(f"Row {number} has {word_notes(evaluation)[index]}.", "Explain another row.")
    return index
