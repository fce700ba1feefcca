"""The Calculator's input cells, one for each column, and the workings that read them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.columns import ANOTHER, BLANK, ColumnEncoding
from neuralyst_xl.engine.encoding.words import WordScore
from neuralyst_xl.engine.graph import InferenceGraph, group_by_label
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.changes import Content, DropDown, Formula, Style
from neuralyst_xl.sheet.cells.grid import Uncalculated, Value
from neuralyst_xl.sheet.parsing.keys import symbol_cell, symbol_numbers
from neuralyst_xl.views.calculator import formula_text
from neuralyst_xl.views.calculator.input_lists import InputLists
from neuralyst_xl.views.calculator.reading import build_date_formula, build_tidy_formula, read_tidied, tidy
from neuralyst_xl.views.calculator.word_formulas import WordSteps, find_length_cell
from neuralyst_xl.views.calculator.workings import Workings, as_formulas
from neuralyst_xl.views.page import Page
from neuralyst_xl.wording import format_count

DOUBT = Style(colour=styles.ORANGE, bold=True)

_LABEL, _VALUE, _LOW, _HIGH, _CHECK = range(1, 6)
_TIDIED, _READ, _USED = range(2, 5)
_TEXT_POINTS = 45.0  # Three lines.
_MOST_OFFERED = 100  # Symbols in a drop-down. A longer one is slower to use than typing.


class InputBlocks:
    """Making one adds the input cells' block. `typed` has what the user left in them, by label."""

    def __init__(self, page: Page, graph: InferenceGraph, typed: Mapping[str, Content]) -> None:
        self._page, self._graph, self._groups = page, graph, group_by_label(graph.inputs)
        self.columns = [graph.inputs[indexes[0]] for indexes in self._groups.values()]  # One for each cell.
        headers = ["Input", "Value", "Trained from", "Trained to", "Check"]
        self._front = page.add_block("Inputs", headers, len(self.columns))
        self.labels, self.cells, self.checks = map(self._front.column, (_LABEL, _VALUE, _CHECK))
        self._contents = [typed.get(each.label, choose_starting_value(each)) for each in self.columns]
        self._tidied = {
            encoding.label: tidy([each.value if isinstance(each, Formula) else each], encoding)[0]
            for encoding, each in zip(self.columns, self._contents, strict=True)
        }
        self.read_now = [read_tidied(each, [self._tidied[each.label]])[0] for each in graph.inputs]

    @property
    def is_uncalculated(self) -> bool:
        """Whether a cell links to one with no stored value, so that nothing that follows is known."""
        return Uncalculated() in self._tidied.values()

    def add_workings(self) -> None:
        """`reads` and `used` then have a cell for each of the network's inputs."""
        page, headers = self._page, ["Input", "Tidied", "Read as", "Used"]
        self._reading = page.add_block("Inputs as read", headers, len(self._graph.inputs))
        self.reads, self.used = (self._reading.column(at).list_cells() for at in (_READ, _USED))
        self._word_cells = {
            each.label: self._add_word_steps(each.label) for each in self.columns if each.score
        }

    def fill(self, lists: InputLists, now: Workings, formats: Mapping[str, str], from_1904: bool) -> None:
        for index, encoding in enumerate(self.columns):
            self._put_input(index, lists, formats.get(encoding.name, "General"))
        checks = as_formulas(formula_text.build_checks(self._graph, self.reads), now.checks[0])
        self._page.fill_down(self.checks, checks, replace(DOUBT, align="right"))
        self._put_reading(lists, now, from_1904)

    def _list_scores(self, label: str) -> list[WordScore]:
        return [score for index in self._groups[label] if (score := self._graph.inputs[index].score)]

    def _find_tidied_cell(self, label: str) -> str:
        return str(self._reading.row(self._groups[label][0]).column(_TIDIED))

    def _add_word_steps(self, label: str) -> list[str]:
        steps = WordSteps(self._list_scores(label))
        block = self._page.add_block(f"{label}, as words", ["Step", "Text"], len(steps.titles))
        cells = block.column(_VALUE).list_cells()
        texts = steps.build_formulas(self._find_tidied_cell(label), cells)
        values = [value for [value] in steps.compute_values([self._tidied[label]])]
        self._page.fill(block, zip(steps.titles, as_formulas(texts, values), strict=True))
        return cells

    def _put_input(self, index: int, lists: InputLists, number_format: str) -> None:
        page, line = self._page, self._front.row(index)
        encoding, content = self.columns[index], self._contents[index]
        typed = shown = Style(number_format=number_format, align="right")
        trained: Sequence[Value] = [encoding.low, encoding.high]
        if encoding.score:
            words = {word for score in self._list_scores(encoding.label) for word in score.words}
            trained, typed = [format_count(len(words), "term")], Style(align="left", wrap=True)
            page.heights[line.top] = _TEXT_POINTS
        elif encoding.is_symbol:
            trained = [format_count(len(set(encoding.symbols) - {ANOTHER}), "choice")]
            if len(encoding.symbols) <= _MOST_OFFERED:
                page.extras.append(DropDown(page.sheet, line.column(_VALUE), lists.shown(encoding.name)))
        elif encoding.kind is ColumnKind.DATE and encoding.high <= 1:
            shown = replace(shown, number_format="[h]:mm")  # So that a range can end at 24:00.
        if _needs_text_cell(encoding) and not isinstance(content, Formula):
            typed = replace(typed, number_format="@")
        page.fill(line, [[encoding.label, content, *trained]])
        page.canvas.paint(line.column(_VALUE), replace(typed, fill=styles.PALE_YELLOW, rule_below=True))
        page.canvas.paint(line._replace(left=_LOW, right=_HIGH), replace(shown, colour=styles.GREY))

    def _put_reading(self, lists: InputLists, now: Workings, from_1904: bool) -> None:
        page, block, inputs = self._page, self._reading, self._graph.inputs
        for encoding, cell in zip(self.columns, self.cells.list_cells(), strict=True):
            text, label = build_tidy_formula(cell, encoding), encoding.label
            if encoding.kind is ColumnKind.DATE and encoding.notation and encoding.notation.holds_dates:
                text = build_date_formula(cell, text, from_1904)
            line = block.row(self._groups[label][0])
            page.fill_down(line.column(_TIDIED), as_formulas([text], [self._tidied[label]]))
        reads = [
            lists.build_read(
                each,
                self._find_tidied_cell(each.label),
                self._word_cells.get(each.label, []),
                find_length_cell(each, zip(inputs, self.reads, strict=True)),
            )
            for each in inputs
        ]
        used = list(map(formula_text.build_used_value, inputs, self.reads))
        page.fill_down(block.column(_LABEL), [encoding.title for encoding in inputs])
        page.fill_down(block.column(_READ), as_formulas(reads, self.read_now))
        page.fill_down(block.column(_USED), as_formulas(used, now.used[0].tolist()))
        page.canvas.paint(block._replace(left=_TIDIED, right=_USED), Style(align="right"))


def choose_starting_value(encoding: ColumnEncoding) -> Value:
    if encoding.score:
        return None
    if not encoding.is_symbol:
        return encoding.fill
    choices = [encoding.symbols[int(encoding.fill)], *encoding.symbols]
    return next((symbol_cell(symbol) for symbol in choices if symbol not in (BLANK, ANOTHER)), None)


def _needs_text_cell(encoding: ColumnEncoding) -> bool:
    """Typed into an ordinary cell, a text or symbol such as 007, 1/2 or =x would not stay as it is."""
    is_risky = (symbol[0] in "=+-@" or any(map(str.isdigit, symbol)) for symbol in encoding.symbols)
    return bool(encoding.score) or (any(is_risky) and not symbol_numbers(encoding))
