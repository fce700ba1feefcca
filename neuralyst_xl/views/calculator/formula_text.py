"""The formula of each step from read inputs to predictions, given the cells that it draws on.

Every function here is in Excel 2016, LibreOffice and Google Sheets, and none needs array entry.
"""

from __future__ import annotations

from collections.abc import Sequence

from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import (
    BOUNDARY_NUDGE,
    LARGEST_INPUT,
    Feature,
    Head,
    InferenceGraph,
    Layer,
    OutputRule,
    group_by_label,
)
from neuralyst_xl.engine.maths import Maths
from neuralyst_xl.sheet.network import notes
from neuralyst_xl.views.calculator.expressions import FORMULAS, Expression, format_term
from neuralyst_xl.views.calculator.reading import GAP, NOT_A_NUMBER, TOO_EARLY, UNSEEN_SYMBOL, Read

OUT_OF_RANGE = "out of range"
UNLISTED = "as another"
NO_TEXT = "empty"  # It earns no note, unless every input is a gap.

_TOO_FEW_ROWS = "no output: too few earlier rows"
_ALL_GAPS = f"{notes.GAPS} every input, so this is only a guess"
_NAMING_NOTES = {  # Gravest first.
    NOT_A_NUMBER: "no output: not a number in",
    UNSEEN_SYMBOL: notes.UNSEEN_SYMBOL,
    UNLISTED: notes.NEW_SYMBOL,
    OUT_OF_RANGE: notes.OUT_OF_RANGE,
    GAP: notes.GAPS,
}


def format_range(cells: Sequence[str]) -> str:
    """The range of some cells in a line, on the formula's own sheet."""
    return f"{cells[0]}:{cells[-1]}" if len(cells) > 1 else cells[0]


def build_used_value(encoding: ColumnEncoding, read: str) -> str:
    value = (
        Expression(read)
        if encoding.is_symbol
        else FORMULAS.clip(Expression(read), -LARGEST_INPUT, LARGEST_INPUT)
    )
    return f"IF(ISNUMBER({read}),{value},{format_term(encoding.fill)})"


def build_checks(graph: InferenceGraph, reads: Sequence[str]) -> list[str]:
    """For each input cell, what is doubtful about it."""
    ranges = graph.compute_ranges()
    return [
        _build_check(graph.inputs[at], ranges[at], reads[at])
        for at, *_ in group_by_label(graph.inputs).values()
    ]


def _build_check(encoding: ColumnEncoding, limits: tuple[float, float], read: str) -> str:
    if encoding.score:
        return f'IF(ISNUMBER({read}),"",IF({read}="{GAP}","{NO_TEXT}",{read}))'
    low, high = map(format_term, limits)
    check = f'IF(OR({read}<{low},{read}>{high}),"{OUT_OF_RANGE}","")'
    if encoding.another is not None:
        check = f'IF({read}={encoding.another},"{UNLISTED}",{check})'
    return f"IF(ISNUMBER({read}),{check},{read})"


def compute_check(encoding: ColumnEncoding, read: Read, is_far: bool) -> str:
    if isinstance(read, str):
        return NO_TEXT if encoding.score and read == GAP else read
    if read == encoding.another:
        return UNLISTED
    return OUT_OF_RANGE if is_far and not encoding.score else ""


def build_feature(coded: Feature, used: Sequence[str], reads: Sequence[str], maths: Maths) -> str:
    gap = Expression(f"IF(ISNUMBER({reads[coded.source]}),0,1)")
    return format_term(coded.compute(maths, Expression(used[coded.source]), gap))


def build_weighted_sum(ranges: Sequence[tuple[str, str]], threshold: str) -> str:
    """From pairs of signals and their weights."""
    return "+".join([*(f"SUMPRODUCT({signals},{weights})" for signals, weights in ranges), threshold])


def build_activation(layer: Layer, total: Expression) -> str:
    return format_term(layer.activation(FORMULAS, layer.gain * total) if layer.activation else total)


def build_softmax(neuron: str, neurons: Sequence[str]) -> str:
    largest = f"MAX({format_range(neurons)})"
    return f"EXP({neuron}-{largest})/SUMPRODUCT(EXP({format_range(neurons)}-{largest}))"


def has_preferences(head: Head) -> bool:
    return len(set(head.preferences)) > 1


def build_decision_scores(head: Head, neurons: Sequence[str]) -> list[str]:
    chances = (Expression(f"({build_softmax(neuron, neurons)})") for neuron in neurons)
    return [str(chance * weight) for chance, weight in zip(chances, head.preferences, strict=True)]


def build_result(head: Head, cells: Sequence[str], reads: Sequence[str]) -> str:
    """A number or a symbol's place, from the head's neurons or its weighted probabilities."""
    level = Expression(cells[0]) * head.scale + head.offset
    match head.rule:
        case OutputRule.NUMBER:
            value = str(head.compute_number(FORMULAS, Expression(cells[0])))
        case OutputRule.POSITION:
            value = f"INT({FORMULAS.clip(level + BOUNDARY_NUDGE, 0, len(head.target.symbols) - 1)})"
        case OutputRule.FIRES:
            value = str(FORMULAS.at_least(Expression(cells[0]), 1))
        case _:
            value = f"MATCH(MAX({format_range(cells)}),{format_range(cells)},0)-1"
    return f'IF(COUNT({format_range(reads)})+{build_count(reads, GAP)}={len(reads)},{value},"")'


def guard_result(result: str, formula: str) -> str:
    """A formula that is empty where there is no result."""
    return f'IF(ISNUMBER({result}),{formula},"")'


def build_prediction(result: str, symbols: str | None) -> str:
    return guard_result(result, f"INDEX({symbols},{result}+1)" if symbols else result)


def build_note(checks: Sequence[str], labels: str) -> str:
    """The gravest doubt, with the first input that raises it."""
    formula = '""'
    for word, opening in reversed(_NAMING_NOTES.items()):
        many = build_count(checks, word)
        first = f'INDEX({labels},MATCH("{word}",{format_range(checks)},0))'
        formula = f'IF({many}>0,"{opening} "&{first}&IF({many}>1," and "&({many}-1)&" more",""),{formula})'
    gaps = f"{build_count(checks, GAP)}+{build_count(checks, NO_TEXT)}"
    formula = f'IF({gaps}={len(checks)},"{_ALL_GAPS}",{formula})'
    return f'IF({build_count(checks, TOO_EARLY)}>0,"{_TOO_FEW_ROWS}",{formula})'


def compute_note(checks: Sequence[Read], labels: Sequence[str]) -> str:
    if TOO_EARLY in checks:
        return _TOO_FEW_ROWS
    if checks.count(GAP) + checks.count(NO_TEXT) == len(checks):
        return _ALL_GAPS
    for word, opening in _NAMING_NOTES.items():
        if many := checks.count(word):
            more = f" and {many - 1} more" if many > 1 else ""
            return f"{opening} {labels[checks.index(word)]}{more}"
    return ""


def build_count(cells: Sequence[str], word: str) -> str:
    return f'COUNTIF({format_range(cells)},"{word}")'
