"""What our columns hold: outputs, intervals, probabilities, reasons and the note."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.model import to_15_digits
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.notes import word_notes
from neuralyst_xl.sheet.network.own_columns import (
    NOTE,
    PREDICTION,
    PROBABILITY,
    REASONS,
    holding,
)
from neuralyst_xl.sheet.network.reasons import word_reasons
from neuralyst_xl.sheet.parsing.keys import header_key, symbol_cell

_MOST_PROBABILITY_COLUMNS = 50


@dataclass(frozen=True)
class OutputColumn:
    """One of our columns. Its values are made when it is written, so that only one is in memory."""

    target: ColumnEncoding
    suffix: str
    values: Callable[[], Sequence[Value]]

    @property
    def holds(self) -> str:
        return holding(self.target.name, self.suffix)


def list_output_columns(evaluation: Evaluation) -> Iterator[OutputColumn]:
    for target, prediction in zip(evaluation.model.targets, evaluation.predictions, strict=True):
        yield _make_column(
            target, PREDICTION, _as_shown(evaluation, target, prediction.values), target.symbols
        )
    for target, prediction in zip(evaluation.model.targets, evaluation.predictions, strict=True):
        if prediction.low is not None and prediction.high is not None:
            # The interval is of one step's errors, which says too little about a longer forecast.
            for suffix, end in (("90% low", prediction.low), ("90% high", prediction.high)):
                one_step = np.where(evaluation.encoded.steps_ahead > 1, np.nan, end)
                yield _make_column(target, suffix, _as_shown(evaluation, target, one_step))
        if prediction.probabilities is not None and len(target.symbols) <= _MOST_PROBABILITY_COLUMNS:
            for symbol, chances in zip(
                _header_names(target.symbols), prediction.probabilities.T, strict=True
            ):
                yield _make_column(target, f"{PROBABILITY}{symbol}", chances)
    yield OutputColumn(evaluation.model.targets[0], NOTE, lambda: word_notes(evaluation))


def list_reason_columns(evaluation: Evaluation) -> Iterator[OutputColumn]:
    for index, target in enumerate(evaluation.model.targets):
        yield OutputColumn(target, REASONS, partial(word_reasons, evaluation, index))


def _header_names(symbols: Sequence[str]) -> list[str]:
    """Headers must differ by more than case or spaces, so such symbols are numbered by their places."""
    keys = list(map(header_key, symbols))
    return [
        f"{symbol} #{index}" if keys.count(header_key(symbol)) > 1 else symbol
        for index, symbol in enumerate(symbols, 1)
    ]


def _as_shown(evaluation: Evaluation, target: ColumnEncoding, numbers: Floats) -> Floats:
    """Dates are counted as the table's own workbook counts them."""
    if not target.notation or not target.notation.holds_dates:
        return numbers
    return numbers - evaluation.dataset.date_shift


def _make_column(
    target: ColumnEncoding, suffix: str, numbers: Floats, symbols: Sequence[str] = ()
) -> OutputColumn:
    def values() -> list[Value]:
        known = np.isfinite(numbers)
        cells = np.full(len(numbers), None, object)
        choices = np.array([symbol_cell(symbol) for symbol in symbols], object)
        cells[known] = choices[numbers[known].astype(int)] if symbols else to_15_digits(numbers[known])
        return cells.tolist()

    return OutputColumn(target, suffix, values)
