"""A row's reasons in words, such as "Area 140: +610; Garden None: -85"."""

from __future__ import annotations

import math

import numpy as np

from neuralyst_xl.analysis.explain import Explanation
from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.columns import BLANK, ColumnEncoding
from neuralyst_xl.engine.serials import format_dates
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.wording import shorten

_NAMED = 3
_LONGEST_VALUE = 24
_NO_REASON = "no input moves this row from the base"


def word_reasons(evaluation: Evaluation, index: int) -> list[Value]:
    """For one target, the three columns that move each row most."""
    explanation, target = evaluation.explanation, evaluation.model.targets[index]
    values, texts = explanation.values[:, :, index], list[Value]()
    leaders = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :_NAMED]
    lags, spread = list_lags(evaluation), float(explanation.spreads[index])
    for row, columns in enumerate(leaders.tolist()):
        if np.isnan(explanation.outputs[row, index]):
            texts.append(None)
            continue
        moves = ((explanation.columns[c], word_move(values[row, c], target, spread)) for c in columns)
        parts = (
            f"{word_input(evaluation, name, lags[name], row)}: {move}"
            for name, move in moves
            if move.strip("+-0.%")
        )
        chance = f" ({word_chance(explanation, target, row, index)})" if target.is_symbol else ""
        texts.append(("; ".join(parts) or _NO_REASON) + chance)
    return texts


def list_lags(evaluation: Evaluation) -> dict[str, set[int]]:
    lags: dict[str, set[int]] = {}
    for encoding in evaluation.model.inputs:
        lags.setdefault(encoding.name, set()).add(encoding.lag)
    return lags


def word_input(evaluation: Evaluation, name: str, lags: set[int], row: int) -> str:
    """A column with its value in a row. A series' own past has no value in that row."""
    if 0 not in lags:
        return f"Earlier {name}"
    column = evaluation.dataset.column(name)
    value = word_value(column, column.values[row])
    return f"{name} {value}{' and earlier' if len(lags) > 1 else ''}"


def word_value(column: FrameColumn, value: float | str) -> str:
    if isinstance(value, str):
        return shorten(value, _LONGEST_VALUE) or BLANK
    if math.isnan(value):
        return BLANK
    if column.is_date and 1 <= value < 3e6:
        return format_dates([value], column.from_1904, "m" if value % 1 else "D")[0]
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"


def word_move(move: float, target: ColumnEncoding, spread: float) -> str:
    """Signed, and to about a hundredth of the outputs' spread."""
    if target.is_symbol:
        return f"{move:+.0%}" if abs(move) >= 0.095 else f"{move:+.1%}"
    decimals = 2 - math.floor(math.log10(spread)) if spread > 0 else 2
    return f"{move:+.{max(decimals, 0)}f}" if -12 <= decimals <= 9 else f"{move:+.3g}"


def word_chance(explanation: Explanation, target: ColumnEncoding, row: int, index: int) -> str:
    return f"chance of {target.symbols[explanation.symbols[row, index]]}"
