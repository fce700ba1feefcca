"""The Calculator's blocks that inputs are read against: symbols, their tables, and words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.words import WordScore
from neuralyst_xl.engine.graph import Feature, InferenceGraph
from neuralyst_xl.engine.maths import Term
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Content, Style
from neuralyst_xl.sheet.parsing.keys import symbol_cell
from neuralyst_xl.views.calculator.expressions import Expression, FormulaMaths
from neuralyst_xl.views.calculator.network_blocks import STORED
from neuralyst_xl.views.calculator.reading import (
    BLANK_WORDS,
    SymbolList,
    build_read_formula,
    list_symbol_keys,
)
from neuralyst_xl.views.calculator.word_formulas import WordList, build_score_formula, mark_word
from neuralyst_xl.views.page import BLOCK_WIDTH, Page

_SHOWN, _KEY, _PLACE = 2, 3, 4
_RIGHT = Style(align="right")

LookupTable = tuple[float, ...]


@dataclass(frozen=True)
class InputLists:
    """Where the lists are. Methods take their `sheet` for a formula that stands on another one."""

    symbols: dict[str, Area]  # By the column's name.
    tables: dict[LookupTable, Area]
    words: dict[WordScore, tuple[Area, Area]]  # The marked words, and their weights.
    blank_words: Area

    def shown(self, name: str) -> Area:
        return self.symbols[name].column(_SHOWN)

    def ranges(self, name: str, sheet: str | None = None) -> SymbolList | None:
        if name not in self.symbols:
            return None
        return SymbolList(*(self.symbols[name].column(at).absolute(sheet) for at in (_SHOWN, _KEY, _PLACE)))

    def make_maths(self, sheet: str | None = None) -> FormulaMaths:
        return FormulaMaths({table: area.absolute(sheet) for table, area in self.tables.items()})

    def build_read(
        self,
        encoding: ColumnEncoding,
        tidied: str,
        steps: Sequence[str],
        length: str | None,
        sheet: str | None = None,
    ) -> str:
        """`steps` are the cells of a text's WordSteps, and `length` is that of `find_length_cell`."""
        if encoding.score:
            listed = WordList(*(area.absolute(sheet) for area in self.words[encoding.score]))
            return build_score_formula(tidied, steps, listed, length)
        return build_read_formula(
            encoding, tidied, self.blank_words.absolute(sheet), self.ranges(encoding.name, sheet)
        )


def add_input_lists(page: Page, graph: InferenceGraph) -> InputLists:
    symbols: dict[str, Area] = {}
    tables: dict[LookupTable, Area] = {}
    words: dict[WordScore, tuple[Area, Area]] = {}
    for name, encoding in {each.name: each for each in graph.encodings if each.is_symbol}.items():
        symbols[name] = _add_symbols(page, encoding)
    for source, found in _find_tables(graph).items():
        encoding = graph.inputs[source]
        shown = list(map(symbol_cell, encoding.symbols))
        areas = _add_numbers(page, f"Values of {encoding.label}'s symbols", "Symbol", shown, found)
        tables |= {table: numbers for (_, table), (_, numbers) in zip(found, areas, strict=True)}
    for (name, listed), scores in _group_scores(graph).items():
        # A range needs a cell, and an empty word is found in no text with a weight of 0.
        marked = list(map(mark_word, listed or [""]))
        weights = [(score.title, score.weights or (0.0,)) for score in scores]
        title = f"Terms of {name}: words, pairs and parts of words, with | where a word starts or ends"
        words |= zip(scores, _add_numbers(page, title, "Term", marked, weights), strict=True)
    blank_words = page.add_block("Words that stand for a missing number", ["", "Word"], len(BLANK_WORDS))
    page.fill_down(blank_words.column(_SHOWN), BLANK_WORDS, _RIGHT)
    return InputLists(symbols, tables, words, blank_words.column(_SHOWN))


def _add_symbols(page: Page, encoding: ColumnEncoding) -> Area:
    symbols = encoding.symbols
    area = page.add_block(f"Symbols of {encoding.name}", ["", "Symbol", "Matched as", "Place"], len(symbols))
    places = map(float, range(len(symbols)))
    lines = zip(map(symbol_cell, symbols), list_symbol_keys(encoding), places, strict=True)
    page.fill(area._replace(left=_SHOWN, right=_PLACE), lines, _RIGHT)
    return area


def _add_numbers(
    page: Page, title: str, header: str, keys: Sequence[Content], columns: Sequence[tuple[str, LookupTable]]
) -> list[tuple[Area, Area]]:
    """Titled columns of numbers beside their keys, in as many blocks as they need. Gives each's two areas."""
    areas = []
    for start in range(0, len(columns), BLOCK_WIDTH - 1):
        some = columns[start : start + BLOCK_WIDTH - 1]
        block = page.add_block(title, [header, *(name for name, _ in some)], len(keys))
        page.fill_down(block.column(1), keys, Style(align="left"))
        for at, (_, numbers) in enumerate(some, 2):
            page.fill_down(block.column(at), list(map(float, numbers)), STORED)
            areas.append((block.column(1), block.column(at)))
    return areas


def _group_scores(graph: InferenceGraph) -> dict[tuple[str, tuple[str, ...]], list[WordScore]]:
    """The scores of each column that have the same words."""
    groups: dict[tuple[str, tuple[str, ...]], list[WordScore]] = {}
    for name, score in dict.fromkeys((each.name, each.score) for each in graph.inputs):
        if score:
            groups.setdefault((name, score.words), []).append(score)
    return groups


class _TableFinder(FormulaMaths):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[LookupTable] = []

    def look_up(self, place: Term, table: Sequence[float]) -> Term:
        self.found.append(tuple(table))
        return place


def _find_tables(graph: InferenceGraph) -> dict[int, list[tuple[str, LookupTable]]]:
    """For each input, the tables that its features look up, each under the first feature's label."""
    first_uses: dict[LookupTable, Feature] = {}
    for feature in graph.features:
        finder = _TableFinder()
        feature.compute(finder, Expression("value"), Expression("gap"))
        for table in finder.found:
            first_uses.setdefault(table, feature)
    tables: dict[int, list[tuple[str, LookupTable]]] = {}
    for table, feature in first_uses.items():
        tables.setdefault(feature.source, []).append((feature.label, table))
    return tables
