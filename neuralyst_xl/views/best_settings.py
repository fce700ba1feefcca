"""The sheet of best settings: a column for each answer, and beside it the nearest real row."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.analysis.optimise import Answer
from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.notation import DAYS
from neuralyst_xl.engine.graph import Prediction
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Change, Content, PrintArea, Style
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.parsing.keys import symbol_cell
from neuralyst_xl.views.page import Page

_NOTE = (
    "Each answer is a blend of TRAIN rows, and lies near one of them. Its outputs are predictions, and a "
    "search favours those that are too hopeful, so try an answer before you rely on it. Every input is "
    "taken as something that you can set: one that is a measured result should be a target, or be ignored."
)
_MOST_CHANCES = 12


def draw_best_settings(
    sheet: str, evaluation: Evaluation, asked: str, answers: Sequence[Answer], cautions: Sequence[str]
) -> list[Change]:
    page, dataset, width = Page(sheet, landscape=True), evaluation.dataset, 1 + 2 * len(answers)
    page.widths = {1: 30, **dict.fromkeys(range(2, 8), 17)}
    page.add_line("Best settings", styles.TITLE)
    page.add_paragraph(asked, styles.LABEL)
    for caution in cautions:
        page.add_paragraph(caution, styles.WARNING)
    page.advance()
    headers = [
        header
        for number, answer in enumerate(answers, 1)
        for header in (f"Answer {number}", f"Nearest: row {dataset.rows[answer.nearest]}")
    ]
    page.put(1, ["Inputs", *headers], styles.HEADER_RIGHT)
    page.put(1, ["Inputs"], styles.HEADER)
    page.advance()
    for name in answers[0].inputs:
        column = dataset.column(name)
        pairs = [(_as_cell(a.inputs[name]), _as_cell(column.values[a.nearest])) for a in answers]
        _add_row(page, name, pairs, choose_format(column))
    page.advance()
    page.put(1, ["Outputs", *("Predicted", "Actual") * len(answers)], styles.HEADER_RIGHT)
    page.put(1, ["Outputs"], styles.HEADER)
    page.advance()
    for index, target in enumerate(evaluation.model.targets):
        column = dataset.column(target.name)
        actual = [_as_cell(column.values[answer.nearest]) for answer in answers]
        _add_target(page, target, column, [answer.predictions[index] for answer in answers], actual)
    page.advance()
    page.add_paragraph(_NOTE, styles.NOTE)
    page.extras.append(PrintArea(sheet, Area(1, 1, page.row - 1, max(width, 7))))
    return page.list_changes()


def choose_format(column: FrameColumn, for_numbers: str = "General") -> str:
    if not column.is_date:
        return for_numbers
    return styles.DAY_FORMAT if not column.notation or column.notation.kind == DAYS else styles.MOMENT_FORMAT


def _add_target(
    page: Page,
    target: ColumnEncoding,
    column: FrameColumn,
    predictions: Sequence[Prediction],
    actual: Sequence[Content],
) -> None:
    shown = choose_format(
        column, "General" if target.is_symbol else styles.number_format_for(target.high - target.low)
    )
    values = [float(prediction.values[0]) for prediction in predictions]
    cells = [symbol_cell(target.symbols[int(value)]) if target.is_symbol else value for value in values]
    _add_row(page, target.name, list(zip(cells, actual, strict=True)), shown)
    for label, ends in (("low", [p.low for p in predictions]), ("high", [p.high for p in predictions])):
        if pairs := [(float(end[0]), None) for end in ends if end is not None]:
            _add_row(page, f"{target.name} (90% {label})", pairs, shown, is_main=False)
    chances = [p.probabilities[0] for p in predictions if p.probabilities is not None]
    if chances:
        for symbol in sorted(np.argsort(-np.sum(chances, axis=0))[:_MOST_CHANCES]):
            pairs = [(float(each[symbol]), None) for each in chances]
            _add_row(page, f"Chance of {target.symbols[symbol]}", pairs, "0.0%", is_main=False)


def _add_row(
    page: Page, label: str, pairs: Sequence[tuple[Content, Content]], shown: str, is_main: bool = True
) -> None:
    page.put(1, [label])
    plain = Style(number_format=shown, align="right")
    for number, (answer, nearest) in enumerate(pairs):
        page.put(2 + 2 * number, [answer], replace(plain, bold=is_main, fill=styles.PALE_GREY))
        page.put(3 + 2 * number, [nearest], replace(plain, colour=styles.GREY))
    page.advance()


def _as_cell(value: float | str) -> Content:
    if isinstance(value, str):
        return symbol_cell(value) if value else None
    return None if math.isnan(value) else float(value)
