"""The live rows' first columns: the table's cells as read, which rows are data, and each window's lags.

Cells are fetched by their distance below the table's header, never by address, so sorting, inserting
and deleting the table's rows breaks nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from neuralyst_xl.engine.data import ColumnKind, Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.errors import LISTED_AT_MOST, NeuralystError
from neuralyst_xl.sheet.cells.address import LAST_ROW, Area, cell_name, column_letters, quote_sheet
from neuralyst_xl.sheet.cells.changes import Formula
from neuralyst_xl.sheet.cells.grid import ErrorValue, Value
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.own_columns import own_columns
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES
from neuralyst_xl.sheet.parsing.values import quote
from neuralyst_xl.views.calculator.calculator import Calculator
from neuralyst_xl.views.calculator.columns import FormulaColumns, refer_above, refer_to_seed
from neuralyst_xl.views.calculator.formula_text import build_count, format_range
from neuralyst_xl.views.calculator.live_dates import LiveDates
from neuralyst_xl.views.calculator.reading import (
    GAP,
    NOT_A_NUMBER,
    TOO_EARLY,
    Read,
    build_tidy_formula,
    encode_reads,
    read_tidied,
    tidy,
)
from neuralyst_xl.views.calculator.word_formulas import WordSteps, find_length_cell

_SCALING_FLAGS = tuple(mode.name.lower() for mode in SCALING_MODES)
_CURES = {
    ColumnKind.SYMBOL: "Type it again as one of its column's symbols.",
    ColumnKind.DATE: "Store it as a date.",
    ColumnKind.TEXT: "Type it again.",
}


class LiveInputs:
    """Making one reserves its columns. `reads` are the cells of the network's inputs, in its order."""

    def __init__(
        self, columns: FormulaColumns, network: SheetNetwork, evaluation: Evaluation, row: str
    ) -> None:
        self._columns, self._network, self._evaluation, self._row = columns, network, evaluation, row
        self._table = table = evaluation.dataset.table
        self._rows = np.arange(columns.height) + table.header_row + 1
        model = evaluation.model
        self._own = [encoding for encoding in model.inputs if not encoding.lag]
        self._series = list(model.targets) if model.settings.target_lags else []
        own, series = (list(map(_name_source, encodings)) for encodings in (self._own, self._series))
        self._sources = {encoding.name: encoding for encoding in (*self._own, *self._series)}
        self._flag, self.is_data = columns.reserve("Mode", ["Flag", "Is data"])
        self._tidied = dict(zip(self._sources, columns.reserve("Tidied", list(self._sources)), strict=True))
        self._word_steps = {
            name: WordSteps([each.score for each in self._own if each.score and each.name == name])
            for name, encoding in self._sources.items()
            if encoding.score
        }
        self._word_cells = {
            name: columns.reserve(f"{name}, as words", steps.titles)
            for name, steps in self._word_steps.items()
        }
        if self._series:
            self._as_read = columns.reserve("Targets as read", series)
            self._known, *self._passed = columns.reserve("Passed down", ["Known in row", *series])
        self._own_cells = columns.reserve("Read as", own)
        lagged = [encoding.title for encoding in model.inputs] if model.settings.lookback else []
        self.reads = columns.reserve("Window", lagged) or self._own_cells
        timeline = evaluation.encoded.timeline
        self._date = timeline.date if model.settings.lookback else None
        self.dates = self._date and LiveDates(columns, self._date.values, timeline.frequency is not None)

    def count_searches(self) -> int:
        """How many words and symbols the rows are compared with, in all. The empty spare rows need none."""
        lists = (each.score.words if each.score else each.symbols for each in (*self._own, *self._series))
        return sum(map(len, lists)) * len(self._evaluation.dataset.rows)

    def count_characters(self) -> int:
        """In the columns of text, which the workings hold several copies of."""
        dataset = self._evaluation.dataset
        return sum(len(text) for name in self._word_steps for text in dataset[name].tolist())

    def fill(self, calculator: Calculator, results: Sequence[str]) -> tuple[list[bool], list[Sequence[Read]]]:
        """Which rows are data now, and what `reads` hold in each row."""
        self._tidied_values = {name: self._fill_source(encoding) for name, encoding in self._sources.items()}
        own = [self._fill_read(*pair, calculator) for pair in zip(self._own, self._own_cells, strict=True)]
        is_data = self._fill_is_data(own)
        if not self._evaluation.model.settings.lookback:
            return is_data, list(zip(*own, strict=True))
        self._check_series(is_data)
        if self._date and self.dates:
            column = self._table.column_named(self._date.name)
            self.dates.fill(self._refer_to_table(column), self.is_data, self._read_values(column), is_data)
        latest = {
            _name_source(c): (cell, reads)
            for c, cell, reads in zip(self._own, self._own_cells, own, strict=True)
        }
        if self._series:
            latest |= self._fill_passed(calculator, results, is_data)
        return is_data, list(zip(*self._fill_window(latest, is_data), strict=True))

    def _refer_to_table(self, column: int) -> str:
        letters = column_letters(column)
        return f"INDEX({quote_sheet(self._table.sheet)}!${letters}:${letters},{self._row})"

    def _read_values(self, column: int) -> list[Value]:
        grid = self._network.grid
        return grid.values(grid.column(column).at(self._rows))

    def _fill_tidied(self, cell: str, column: int, encoding: ColumnEncoding | None = None) -> list[Value]:
        tidied = tidy(self._read_values(column), encoding)
        self._columns.fill(cell, build_tidy_formula(self._refer_to_table(column), encoding), tidied)
        return tidied

    def _fill_source(self, encoding: ColumnEncoding) -> list[Value]:
        """Tidy a column of the table, and split it into words if it is text."""
        tidied = self._tidied[encoding.name]
        values = self._fill_tidied(tidied, self._table.column_named(encoding.name), encoding)
        if steps := self._word_steps.get(encoding.name):
            cells = self._word_cells[encoding.name]
            texts = steps.build_formulas(tidied, cells)
            for step in zip(cells, texts, steps.compute_values(values), strict=True):
                self._columns.fill(*step)
        return values

    def _fill_read(self, encoding: ColumnEncoding, cell: str, calculator: Calculator) -> list[Read]:
        name = encoding.name
        reads = read_tidied(encoding, self._tidied_values[name])
        self._check_agreement(encoding, self._table.column_named(name), reads)
        steps = self._word_cells.get(name, [])
        length = find_length_cell(encoding, zip(self._own, self._own_cells, strict=True))
        text = calculator.lists.build_read(encoding, self._tidied[name], steps, length, calculator.page.sheet)
        self._columns.fill(cell, text, reads)
        return reads

    def _check_agreement(self, encoding: ColumnEncoding, column: int, reads: Sequence[Read]) -> None:
        """Run/Predict reads units, currencies and dates in text, which formulas cannot."""
        dataset = self._evaluation.dataset
        ours, runs = (
            np.array(encode_reads(reads))[dataset.rows - self._rows[0]],
            encoding.encode(dataset[encoding.name]),
        )
        rows = dataset.rows[(ours != runs) & ~(np.isnan(ours) & np.isnan(runs))].tolist()
        cure = _CURES.get(encoding.kind, "Store it as a number.")
        errors = [
            NeuralystError(
                f"Live formulas cannot read the text {quote(self._network.grid.value(row, column))}.",
                cure,
            ).at(self._table.sheet, cell_name(row, column))
            for row in rows[:LISTED_AT_MOST]
        ]
        if errors:
            raise NeuralystError.gathered(errors, len(rows))

    def _fill_is_data(self, own: Sequence[Sequence[Read]]) -> list[bool]:
        flags = self._fill_tidied(self._flag, self._table.mode_column or 0)
        tests, looks_new = self._looks_appended(own) if own else self._holds_something()
        if floor := self._find_series_end():
            first_below = Area.cell(floor, self._table.mode_column or 0).absolute(self._table.sheet)
            self._columns.seed(self._flag, Formula(f"=IFERROR(ROW({first_below}),{LAST_ROW})", float(floor)))
            tests.append(f"{self._row}<{refer_to_seed(self._flag)}")
            looks_new = [
                is_new and row < floor for is_new, row in zip(looks_new, self._rows.tolist(), strict=True)
            ]
        has_role = ",".join(f'{self._flag}<>"{flag}"' for flag in _SCALING_FLAGS)
        is_data = [
            is_new if flag == "" else flag not in _SCALING_FLAGS and not isinstance(flag, ErrorValue)
            for flag, is_new in zip(flags, looks_new, strict=True)
        ]
        text = f'IFERROR(IF({self._flag}="",AND({",".join(tests)}),AND({has_role})),1=0)'
        self._columns.fill(self.is_data, text, is_data)
        return is_data

    def _looks_appended(self, own: Sequence[Sequence[Read]]) -> tuple[list[str], list[bool]]:
        """Run's rule for a row with no flag: valid inputs, and gaps only where TRAIN rows have some."""
        dataset, cells = self._evaluation.dataset, self._own_cells
        # A text has several cells, and one of them speaks for it.
        places = {encoding.name: index for index, encoding in enumerate(self._own)}
        needed = [not dataset.column(name).gaps[dataset.modes == Mode.TRAIN].any() for name in places]
        for index, is_needed in zip(places.values(), needed, strict=True):
            self._columns.seed(cells[index], "needed" if is_needed else "optional")
        gaps = f'{format_range(cells)},"{GAP}",{format_range([refer_to_seed(cell) for cell in cells])}'
        tests = [
            f"{build_count(cells, NOT_A_NUMBER)}=0",
            f'2*COUNTIFS({gaps},"optional")<{len(places)}',
            f'COUNTIFS({gaps},"needed")=0',
        ]
        return tests, [
            NOT_A_NUMBER not in row
            and 2 * row.count(GAP) < len(row)
            and (GAP, True) not in zip(row, needed, strict=True)
            for row in zip(*(own[index] for index in places.values()), strict=True)
        ]

    def _holds_something(self) -> tuple[list[str], list[bool]]:
        """Where the only inputs are lags, a row is data if it has a target, or a date or the like.

        Only the first column is asked: a later one may depend on the live columns, and so close a circle.
        """
        columns = sorted(
            {min(self._table.headers), *(self._table.column_named(t.name) for t in self._series)}
        )
        filled = ",".join(f'{self._refer_to_table(column)}<>""' for column in columns)
        rows = zip(*map(self._read_values, columns), strict=True)
        return [f"OR({filled})"], [any(value is not None for value in row) for row in rows]

    def _find_series_end(self) -> int | None:
        """The first row of totals or notes below a series, which must not be taken for its latest values."""
        if not self._evaluation.model.settings.lookback:
            return None
        return find_filled_below(self._network, self._evaluation)

    def _check_series(self, is_data: Sequence[bool]) -> None:
        strays = np.setxor1d(self._rows[is_data], self._evaluation.dataset.rows)
        if len(strays):
            raise NeuralystError(
                "Formulas cannot tell whether this row is part of the series.",
                "Give it a flag, or move it out of the table.",
            ).at(self._table.sheet, cell_name(int(strays[0]), self._table.mode_column or 0))

    def _fill_passed(
        self, calculator: Calculator, results: Sequence[str], is_data: Sequence[bool]
    ) -> dict[str, tuple[str, list[Read]]]:
        """What each row hands to the rows after it: its targets or, past the last known, its predictions."""
        columns, evaluation = self._columns, self._evaluation
        reads = [self._fill_read(*pair, calculator) for pair in zip(self._series, self._as_read, strict=True)]
        known = np.where(
            np.array(is_data) & [set(row) != {GAP} for row in zip(*reads, strict=True)], self._rows, 0.0
        )
        has_target = f"AND({self.is_data},{build_count(self._as_read, GAP)}<{len(reads)})"
        columns.fill(self._known, f"IF({has_target},{self._row},0)", known.tolist())
        columns.seed(self._known, Formula(f"=MAX({columns.body(self._known)})", float(known.max())))
        passed = {}
        for index, (target, cell) in enumerate(zip(self._series, self._passed, strict=True)):
            values, result = list(reads[index]), results[index]
            for row, prediction in zip(
                evaluation.dataset.rows, evaluation.predictions[index].values.tolist(), strict=True
            ):
                if row > known.max():
                    values[row - self._rows[0]] = NOT_A_NUMBER if np.isnan(prediction) else prediction
            is_future = f"AND({self.is_data},{self._row}>{refer_to_seed(self._known)})"
            forecast = f'IF(ISNUMBER({result}),{result},"{NOT_A_NUMBER}")'
            columns.fill(cell, f"IF({is_future},{forecast},{self._as_read[index]})", values)
            passed[target.name] = (cell, values)
        return passed

    def _fill_window(
        self, latest: dict[str, tuple[str, list[Read]]], is_data: Sequence[bool]
    ) -> list[list[Read]]:
        """Each data row moves the values above it along by one lag. Other rows pass them down as they are."""
        inputs = self._evaluation.model.inputs
        cells = {
            (_name_source(encoding), encoding.lag): cell
            for encoding, cell in zip(inputs, self.reads, strict=True)
        }
        earlier = list(accumulate(is_data, initial=0))[:-1]
        window = []
        for encoding, cell in zip(inputs, self.reads, strict=True):
            text, values = latest[_name_source(encoding)]
            if encoding.lag:
                nearer = cells.get((_name_source(encoding), encoding.lag - 1), text)
                text = f"IF({refer_above(self.is_data)},{refer_above(nearer)},{refer_above(cell)})"
                series = [value for value, counts in zip(values, is_data, strict=True) if counts]
                values = [series[n - encoding.lag] if n >= encoding.lag else TOO_EARLY for n in earlier]
                self._columns.seed(cell, TOO_EARLY)
            self._columns.fill(cell, text, values)
            window.append(values)
        return window


def _name_source(encoding: ColumnEncoding) -> str:
    """What the lags of one input have in common."""
    return replace(encoding, lag=0).title


def find_filled_below(network: SheetNetwork, evaluation: Evaluation) -> int | None:
    """The first row under the last data row in which the user has put something."""
    table, top = evaluation.dataset.table, int(evaluation.dataset.rows[-1]) + 1
    ours = {own.column for own in own_columns(network.book, table, network.roles)}
    below = (
        network.grid.column(column).between(top, LAST_ROW) for column in table.headers if column not in ours
    )
    return min((int(cells.rows[0]) for cells in below if len(cells)), default=None)
