"""Live rows: the Calculator's steps once for each row of the table, on a sheet of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.graph import Head
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area
from neuralyst_xl.sheet.cells.changes import Formula, Freeze
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.views.calculator import formula_text
from neuralyst_xl.views.calculator.calculator import Calculator
from neuralyst_xl.views.calculator.columns import HEADER_ROW, FormulaColumns, refer_to_seed
from neuralyst_xl.views.calculator.expressions import Expression
from neuralyst_xl.views.calculator.live_dates import OUT_OF_STEP, check_lags_follow_rows
from neuralyst_xl.views.calculator.live_inputs import LiveInputs
from neuralyst_xl.views.calculator.workings import Workings, as_cells, compute_workings
from neuralyst_xl.views.page import Page

MOST_FORMULAS = 500_000
MOST_PRODUCTS = 50_000_000
MOST_SEARCHES = 10_000_000  # About six seconds in LibreOffice, by benchmarks/live_rows.py.
MOST_CHARACTERS = 5_000_000
SPARE_ROWS = 100
_OPENING, _ENDING = "=IFERROR(INDEX(", ',"Use Make Live Rows again")'  # Shown in a row with no workings.
_LIVE_FORMULA = re.compile(
    rf"{re.escape(_OPENING)}(?:'[^']*'|[^(),'])+,ROW\(\)-ROW\([^()]+\)\){re.escape(_ENDING)}"
)


@dataclass(frozen=True)
class LiveColumn:
    """One formula for every row of the table, and its value now in each row below the header."""

    text: str
    values: Sequence[Value]


def is_live_formula(text: str) -> bool:
    return bool(_LIVE_FORMULA.fullmatch(text))


class LiveRows:
    """`shown` has a column for each target, and then one for the note."""

    def __init__(
        self, sheet: str, calculator: Calculator, network: SheetNetwork, evaluation: Evaluation
    ) -> None:
        self._calculator, self._graph, table = calculator, calculator.graph, evaluation.dataset.table
        check_lags_follow_rows(evaluation)
        last = min(int(evaluation.dataset.rows[-1]) + SPARE_ROWS, LAST_ROW)
        self.page = Page(sheet, gridlines=True)
        self.columns = columns = FormulaColumns(self.page, last - table.header_row)
        heads, titles = self._graph.heads, [encoding.title for encoding in self._graph.inputs]
        targets = [head.target.name for head in heads]
        [row] = columns.reserve("Table", ["Row"])
        self._shown = columns.reserve("Prediction", [*targets, "Note"])
        self._inputs = inputs = LiveInputs(columns, network, evaluation, row)
        self._used = columns.reserve("Used", titles)
        self._checks = columns.reserve("Check", [encoding.label for encoding in calculator.columns])
        self._signals = [columns.reserve("Coded inputs", [feature.label for feature in self._graph.features])]
        self._signals += [columns.reserve(block.title, block.names) for block in calculator.layers]
        self._weighted = [
            columns.reserve("Weighted", head.neuron_names if formula_text.has_preferences(head) else [])
            for head in heads
        ]
        self._results = columns.reserve("Number or place", targets)
        _check_size(columns, len(evaluation.model.weights), inputs)

        header = Area.cell(table.header_row, table.mode_column or 0)
        columns.seed(row, Formula(f"=ROW({header.absolute(table.sheet)})", float(table.header_row)))
        numbers = np.arange(table.header_row + 1.0, last + 1).tolist()
        columns.fill(row, f"{refer_to_seed(row)}+ROW()-ROW({refer_to_seed(row)})", numbers)
        self._is_data, reads = inputs.fill(calculator, self._results)
        now = compute_workings(self._graph, reads)
        self._fill_signals(now)
        values = [
            *(self._fill_head(index, head, now) for index, head in enumerate(heads)),
            self._fill_note(now),
        ]
        ranges = [columns.body(cell).absolute(sheet) for cell in self._shown]
        self.shown = [
            LiveColumn(f"{_OPENING}{cells},ROW()-ROW({header.absolute()})){_ENDING}", column)
            for cells, column in zip(ranges, values, strict=True)
        ]
        self.page.widths = dict.fromkeys(range(2, columns.width + 1), 15.0) | {len(heads) + 2: 40.0}
        self.page.extras.append(Freeze(sheet, HEADER_ROW, 1))

    def _fill_all(
        self, cells: Sequence[str], texts: Iterable[str], values: Iterable[Sequence[Value]]
    ) -> None:
        for step in zip(cells, texts, values, strict=True):
            self.columns.fill(*step)

    def _fill_signals(self, now: Workings) -> None:
        graph, reads, sheet = self._graph, self._inputs.reads, self._calculator.page.sheet
        self._fill_all(
            self._used, map(formula_text.build_used_value, graph.inputs, reads), now.used.T.tolist()
        )
        self._fill_all(
            self._checks,
            formula_text.build_checks(graph, reads),
            zip(*now.checks, strict=True),
        )
        maths = self._calculator.lists.make_maths(sheet)
        features = (formula_text.build_feature(each, self._used, reads, maths) for each in graph.features)
        self._fill_all(self._signals[0], features, now.signals[0].T.tolist())
        for depth, block in enumerate(self._calculator.layers, 1):
            sources, texts = [formula_text.format_range(self._signals[at]) for at in (depth - 1, 0)], []
            for neuron in range(len(block.names)):
                pairs = list(
                    zip(sources, (area.absolute(sheet) for area in block.weights(neuron)), strict=False)
                )
                total = formula_text.build_weighted_sum(pairs, block.threshold(neuron).absolute(sheet))
                texts.append(formula_text.build_activation(block.layer, Expression(f"({total})")))
            self._fill_all(self._signals[depth], texts, now.signals[depth].T.tolist())

    def _fill_head(self, index: int, head: Head, now: Workings) -> list[Value]:
        deciding = self._signals[-1][head.neurons]
        if weighted := self._weighted[index]:
            self._fill_all(
                weighted,
                formula_text.build_decision_scores(head, deciding),
                now.compute_decision_scores(head).T.tolist(),
            )
        result, numbers, target = self._results[index], now.predictions[index].values, head.target
        self.columns.fill(
            result,
            formula_text.build_result(head, weighted or deciding, self._inputs.reads),
            as_cells(numbers),
        )
        symbols = self._calculator.lists.ranges(target.name, self._calculator.page.sheet)
        text = formula_text.build_prediction(result, symbols.shown if symbols else None)
        return self._fill_shown(index, text, as_cells(numbers, target.symbols))

    def _fill_note(self, now: Workings) -> list[Value]:
        labels = self._calculator.labels.absolute(self._calculator.page.sheet)
        return self._fill_shown(-1, formula_text.build_note(self._checks, labels), now.notes, OUT_OF_STEP)

    def _fill_shown(
        self, index: int, text: str, values: Sequence[Value], out_of_step: str = ""
    ) -> list[Value]:
        if dates := self._inputs.dates:
            text = f'IF({dates.any_out_of_step},"{out_of_step}",{text})'
        shown = [value if is_data else "" for value, is_data in zip(values, self._is_data, strict=True)]
        self.columns.fill(self._shown[index], f'IF({self._inputs.is_data},{text},"")', shown)
        return shown


def _check_size(columns: FormulaColumns, weights: int, inputs: LiveInputs) -> None:
    """A change to any input recalculates every row."""
    needs = [
        ("columns", columns.width, LAST_COLUMN),
        ("formulas", columns.width * columns.height, MOST_FORMULAS),
        ("multiplications after each edit", weights * columns.height, MOST_PRODUCTS),
        ("searches for a word or symbol", inputs.count_searches(), MOST_SEARCHES),
        ("characters of text", inputs.count_characters(), MOST_CHARACTERS),
    ]
    for what, needed, limit in needs:
        if needed > limit:
            raise NeuralystError(
                f"Live rows would make the workbook too heavy: {needed:,} {what}; the limit is {limit:,}.",
                "Use the Calculator alone and Run/Predict for the rows, or train a smaller network.",
            )
