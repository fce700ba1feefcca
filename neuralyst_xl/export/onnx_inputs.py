"""The start of an ONNX model: raw columns as numbers, symbols' places and word scores.

ONNX cannot replace a character, and its lower case depends on the machine, so patterns do all the matching.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.encoding.columns import ANOTHER, BLANK, ColumnEncoding
from neuralyst_xl.engine.encoding.letter_case import differ_by_case
from neuralyst_xl.engine.encoding.words import SEPARATORS, SPACES, WordScore, delimit
from neuralyst_xl.engine.graph import LARGEST_INPUT, InferenceGraph, group_by_label
from neuralyst_xl.export.letters import list_look_alikes, list_other_cases
from neuralyst_xl.export.onnx_graph import ACROSS, OnnxGraph, Tensor
from neuralyst_xl.sheet.parsing.keys import symbol_numbers

_SPACE = r"[\s\pZ]"
_EMPTY_TEXT = r"[ \t\n\r\x{a0}]*"


@dataclass(frozen=True)
class Input:
    """Each is a column of numbers. All but the first are 1 or 0."""

    value: Tensor  # With gaps filled.
    gap: Tensor
    unseen: Tensor | None = None  # A symbol that leaves its row without a prediction.
    another: Tensor | None = None  # A symbol that counts as "another".


def read_inputs(builder: OnnxGraph, graph: InferenceGraph) -> list[Input]:
    """One for each of the graph's inputs. Those of one text share one column."""
    inputs: dict[int, Input] = {}
    for indexes in group_by_label(graph.inputs).values():
        encodings = [graph.inputs[index] for index in indexes]
        if encodings[0].score:
            inputs |= zip(indexes, _read_text(builder, encodings), strict=True)
        else:
            read = _read_symbol if encodings[0].is_symbol else _read_number
            inputs[indexes[0]] = read(builder, encodings[0])
    return [inputs[index] for index in range(len(inputs))]


def _read_number(builder: OnnxGraph, encoding: ColumnEncoding) -> Input:
    column = builder.input(encoding.label, float)
    is_gap = builder.node("IsNaN", column)
    value = builder.clip(builder.node("Where", is_gap, encoding.fill, column), -LARGEST_INPUT, LARGEST_INPUT)
    return Input(value, builder.cast(is_gap, float))


def _read_symbol(builder: OnnxGraph, encoding: ColumnEncoding) -> Input:
    if numbers := symbol_numbers(encoding):
        column = builder.input(encoding.label, float)
        is_gap = builder.node("IsNaN", column)
        matches = builder.node("Equal", builder.node("Unsqueeze", column, ACROSS), np.array(numbers))
        rank = builder.node("MatMul", builder.cast(matches, float), np.arange(1.0, len(numbers) + 1))
    else:
        rank, is_gap = _find_symbols(builder, builder.input(encoding.label, object), encoding.symbols)
    gap, is_unknown = builder.cast(is_gap, float), builder.node("Equal", rank, 0.0)
    unlisted = builder.cast(is_unknown, float) - gap
    if encoding.another is None:
        return Input(builder.node("Where", is_unknown, encoding.fill, rank - 1.0), gap, unseen=unlisted)
    place = builder.node("Where", is_unknown, float(encoding.another), rank - 1.0)
    return Input(builder.node("Where", is_gap, encoding.fill, place), gap, another=unlisted)


def _find_symbols(builder: OnnxGraph, column: Tensor, symbols: Sequence[str]) -> tuple[Tensor, Tensor]:
    """Each text's place among the symbols, from 1, or 0 if it has none; and whether it is a gap."""
    any_case = not differ_by_case(symbols)

    def build_pattern(*spellings: str) -> str:
        pattern = f"{_SPACE}*(?:{'|'.join(map(_escape_symbol, dict.fromkeys(spellings)))}){_SPACE}*"
        return f"(?i){pattern}" if any_case else pattern

    patterns = [build_pattern(symbol, symbol.casefold() if any_case else symbol) for symbol in symbols]
    ranks = [0.0 if symbol in (BLANK, ANOTHER) else rank for rank, symbol in enumerate(symbols, 1)]
    distinct, _, back = builder.nodes("Unique", 3, column)
    matches = _match_patterns(builder, distinct, patterns)
    rank = builder.node("MatMul", matches, np.array(ranks, float))
    is_gap = builder.node("RegexFullMatch", distinct, pattern=build_pattern("", BLANK))
    return builder.node("Gather", rank, back), builder.node("Gather", is_gap, back)


def _read_text(builder: OnnxGraph, encodings: Sequence[ColumnEncoding]) -> list[Input]:
    scores = [encoding.score for encoding in encodings if encoding.score]
    words = list(dict.fromkeys(word for score in scores for word in score.words))
    column = builder.input(encodings[0].label, object)
    is_gap = builder.node("RegexFullMatch", column, pattern=_EMPTY_TEXT)
    gap, patterns = builder.cast(is_gap, float), list(map(_build_term_pattern, words))
    distinct, _, back = builder.nodes("Unique", 3, column)
    present = _match_patterns(builder, distinct, patterns or [""])
    values = (builder.node("Gather", _score_words(builder, present, words, score), back) for score in scores)
    return [
        Input(builder.node("Where", is_gap, encoding.fill, value), gap)
        for encoding, value in zip(encodings, values, strict=True)
    ]


def _build_term_pattern(term: str) -> str:
    separator, delimited = _escape_any_of(SEPARATORS), delimit(term)
    words = ("".join(_escape_any_of(c + list_other_cases(c)) for c in word) for word in delimited.split())
    before = f"(?:.*{separator})?" if delimited.startswith(" ") else ".*"
    after = f"(?:{separator}.*)?" if delimited.endswith(" ") else ".*"
    return "(?s)" + before + f"(?:{_escape_any_of(SPACES)}+|{separator})".join(words) + after


def _score_words(builder: OnnxGraph, present: Tensor, words: Sequence[str], score: WordScore) -> Tensor:
    weights = dict(zip(score.words, score.weights, strict=True))
    listed = words or [""]
    total = builder.node("MatMul", present, np.array([weights.get(word, 0.0) for word in listed], float))
    found = builder.node("MatMul", present, np.array([word in weights for word in listed], float))
    return total / builder.sqrt(builder.node("Max", found, 1.0))


def _match_patterns(builder: OnnxGraph, texts: Tensor, patterns: Sequence[str]) -> Tensor:
    """A row for each text and a column for each pattern, with 1 where it matches."""
    column = builder.node("Unsqueeze", texts, ACROSS)
    matches = (builder.node("RegexFullMatch", column, pattern=pattern) for pattern in patterns)
    return builder.cast(builder.node("Concat", *matches, axis=1), float)


def _escape_symbol(text: str) -> str:
    """An RE2 pattern that matches only this text, however its words are spaced."""
    words = ("".join(_escape_any_of(c + list_look_alikes(c)) for c in word) for word in text.split())
    return f"{_SPACE}+".join(words)


def _escape_any_of(characters: str) -> str:
    escaped = "".join(c if c.isalnum() else f"\\x{{{ord(c):x}}}" for c in characters)
    return escaped if len(characters) == 1 else f"[{escaped}]"
