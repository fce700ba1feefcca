"""What each step's formula gives now, so that it can be saved with its value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.graph import LARGEST_INPUT, Head, InferenceGraph, Prediction, group_by_label
from neuralyst_xl.engine.maths import softmax
from neuralyst_xl.sheet.cells.changes import Formula
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.parsing.keys import symbol_cell
from neuralyst_xl.views.calculator import formula_text
from neuralyst_xl.views.calculator.reading import Read, encode_reads


@dataclass(frozen=True)
class Workings:
    """For some rows of inputs. Each matrix has a line for each row."""

    inputs: Floats  # Encoded, with their gaps.
    used: Floats
    checks: list[list[str]]  # One for each input cell.
    notes: list[str]
    signals: list[Floats]  # The features, then each layer's outputs.
    predictions: list[Prediction]

    def compute_decision_scores(self, head: Head) -> Floats:
        """Probabilities times preferences, even in a row that has no result."""
        return softmax(self.signals[-1][:, head.neurons]) * head.preferences


def compute_workings(graph: InferenceGraph, reads: Sequence[Sequence[Read]]) -> Workings:
    """`reads` has a line for each row."""
    inputs = np.array([encode_reads(row) for row in reads])
    fills = [encoding.fill for encoding in graph.inputs]
    groups, far = group_by_label(graph.inputs), graph.out_of_range(inputs)
    columns = [
        [
            formula_text.compute_check(graph.inputs[indexes[0]], row[indexes[0]], is_far)
            for row, is_far in zip(reads, far[:, indexes[0]].tolist(), strict=True)
        ]
        for indexes in groups.values()
    ]
    checks, labels = [list(row) for row in zip(*columns, strict=True)], list(groups)
    return Workings(
        inputs,
        np.where(np.isfinite(inputs), inputs, fills).clip(-LARGEST_INPUT, LARGEST_INPUT),
        checks,
        [formula_text.compute_note(row, labels) for row in checks],
        graph.compute_signals(inputs),
        graph.predict(inputs),
    )


def as_formulas(texts: Sequence[str], values: Sequence[Value]) -> list[Formula]:
    return [Formula(f"={text}", value) for text, value in zip(texts, values, strict=True)]


def as_cells(numbers: Floats, symbols: Sequence[str] = ()) -> list[Value]:
    """Numbers, or the symbols in those places, with an empty text for NaN."""
    choices = [symbol_cell(symbol) for symbol in symbols]
    return ["" if np.isnan(x) else choices[int(x)] if symbols else x for x in numbers.tolist()]
