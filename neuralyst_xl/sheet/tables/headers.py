"""Which row is a table's header, and what its columns are called."""

from __future__ import annotations

import re
from enum import Enum, auto

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.sheet.cells.grid import Kind
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.parsing.text_patterns import UNIT
from neuralyst_xl.sheet.tables.cell_types import CellType, CellTypes, Marks, numeric_columns, wordy_lines

SAMPLE = 200  # So many lines show what a table's columns hold.

_UNIT = re.compile(
    rf"[(\[].*[)\]]|in \S+|{UNIT}|\S*[/°%$€£¥²³]\S*|[^\W\d]\d?|[A-Z]{{3}}|(?:year|day|hour|unit)s"
)


class LineRole(Enum):
    NOTE = auto()
    HEADER = auto()
    DATA = auto()


def role_of(types: CellTypes, lines: Indexes, indexes: Indexes) -> LineRole:
    """What the first of `lines` is to the block that the others make."""
    block = types.block(lines, indexes)
    if len(lines) == 1:
        return (
            LineRole.HEADER
            if (block >= CellType.WORD).sum() >= 2 and not _is_remark(types, lines[0], indexes)
            else LineRole.NOTE
        )
    if not (block[0] == CellType.NUMBER).any():
        block[0] = np.where(
            block[0] > 0, block[0], np.where(_are_merged_down(types, lines[0], indexes), CellType.WORD, 0)
        )
    dense = 2 * (block[1:] > 0).sum(axis=0) >= len(lines) - 1
    numeric = numeric_columns(block[1:]) & dense
    numeric |= dense & (block[-1] == CellType.NUMBER) & (len(lines) <= 5)
    covers_most = 2 * (block[0, dense] > 0).sum() > dense.sum()
    rivals = _header_candidates(types, lines, indexes, block, numeric)
    if 0 in rivals:
        beaten = any(_outranks(types, lines[[0, rival]], indexes, dense) for rival in rivals[1:])
        return LineRole.NOTE if beaten else LineRole.HEADER
    if rivals or not covers_most or (not block[0, dense].all() and _is_remark(types, lines[0], indexes)):
        return LineRole.NOTE
    if (block[0, numeric] >= CellType.WORD).any() or not numeric.any():
        return (
            LineRole.DATA
            if count_recurring(types, lines[0], lines[1:], indexes[dense & ~numeric]) > 1
            else LineRole.HEADER
        )
    return LineRole.HEADER if _is_scale(types, lines, indexes, numeric) else LineRole.DATA


def read_headers(types: CellTypes, line: int, indexes: Indexes) -> dict[int, str]:
    """Each column's header. One that is merged down from the row above counts too."""
    is_merged = _are_merged_down(types, line, indexes)
    texts = {}
    for index, position in enumerate(indexes.tolist()):
        text = types.text(line, position)
        if not text and is_merged[index]:
            text = types.text(line - 1, position)
        if text:
            texts[int(types.columns[position])] = text
    return _make_distinct(texts)


def is_units_line(types: CellTypes, line: int, others: Indexes, indexes: Indexes, numeric: Mask) -> bool:
    """Whether a line gives units, or a second name, for each column."""
    marks = types.marks[line, indexes]
    words = indexes[numeric & (marks >= CellType.WORD)].tolist()
    numbers = indexes[numeric & (marks == CellType.NUMBER)].tolist()
    if not numeric.any() or any(types.text(line, index) != "1" for index in numbers):
        return False
    if count_recurring(types, line, others, indexes[~numeric]):
        return False
    units = sum(bool(_UNIT.fullmatch(types.text(line, index))) for index in words)
    if numbers:
        return units > len(numbers)
    return len(words) >= 2 or units > 0 or not (marks >= CellType.WORD).any()


def count_recurring(types: CellTypes, line: int, others: Indexes, indexes: Indexes) -> int:
    """How many of a line's words recur in their columns, as data does and headers do not."""
    words = indexes[types.marks[line, indexes] >= CellType.WORD][:SAMPLE].tolist()
    others = others[others != line][:SAMPLE]
    return sum(
        types.text(line, index).casefold() in map(str.casefold, types.texts(others, index)) for index in words
    )


def _are_merged_down(types: CellTypes, line: int, indexes: Indexes) -> Mask:
    """Where the row just above a line has words, if it is more than a title."""
    words = types.marks[line - 1, indexes] >= CellType.WORD
    is_row = line > 0 and types.rows[line - 1] == types.rows[line] - 1 and words.sum() >= 2
    return words & (is_row and not _is_remark(types, line - 1, indexes))


def _header_candidates(
    types: CellTypes, lines: Indexes, indexes: Indexes, block: Marks, numeric: Mask
) -> list[int]:
    """Which of the lines above the data could be its header."""
    numbers = (block[:, numeric] == CellType.NUMBER).sum(axis=1)
    is_flagged = (block[:, 2 * (block == CellType.FLAG).sum(axis=0) > len(block)] == CellType.FLAG).any(
        axis=1
    )
    is_data = (2 * numbers > numeric.sum()) & (
        2 * (block > 0).sum(axis=1) > np.median((block > 0).sum(axis=1))
    )
    starts = np.flatnonzero((is_data[:-1] & is_data[1:]) | is_flagged[1:])
    end = starts[0] + 1 if len(starts) else len(block)
    wordy = wordy_lines(block[:end], numeric)
    if end > 1 and wordy[0] and not numbers[1]:
        wordy[1] |= ((block[1] >= CellType.WORD) & (block[0] == 0)).any()
    return [
        at
        for at in np.flatnonzero(wordy).tolist()
        if not at or not count_recurring(types, lines[at], lines[is_data], indexes[~numeric])
    ]


def _outranks(types: CellTypes, pair: Indexes, indexes: Indexes, dense: Mask) -> bool:
    """Whether the lower of two wordy lines is the header, and the upper a title or a row of group names."""
    upper, lower = types.block(pair, indexes[dense])
    if ((lower > 0) & (upper == 0)).any():
        return (lower > 0).sum() >= (upper > 0).sum() or pair[1] == pair[0] + 1
    if ((upper > 0) & (lower < CellType.WORD)).any():
        return False
    names = [types.text(pair[0], index) for index in indexes[dense][:SAMPLE].tolist()]
    below = [types.text(pair[1], index) for index in indexes[dense][:SAMPLE].tolist()]
    if any(map(_UNIT.fullmatch, below)) and all(len(text) <= 8 for text in below) and len(names) > 1:
        return _is_remark(types, pair[0], indexes)
    return bool(
        len(names) == 1
        or len(set(names)) < len(set(below))
        or (upper == CellType.NUMBER).any()
        or _is_remark(types, pair[0], indexes)
        or types.rows[pair[1]] > types.rows[pair[0]] + 1
    )


def _is_remark(types: CellTypes, line: int, indexes: Indexes) -> bool:
    first = types.text(line, indexes[types.marks[line, indexes] > 0][0])
    return bool(re.match("# (?!of )|//", first)) or first.endswith(":") or ": " in first


def _is_scale(types: CellTypes, lines: Indexes, indexes: Indexes, numeric: Mask) -> bool:
    """Whether a line of numbers heads its columns, as years, wavelengths or 0, 1, 2 do."""
    if count_recurring(types, lines[0], lines[1:], indexes[~numeric]):
        return False
    rows = [types.cells(lines[:3], index) for index in indexes[numeric].tolist()]
    if any(cells.kinds[0] == Kind.TEXT for cells in rows):
        is_named = (types.marks[lines[0], indexes[~numeric]] >= CellType.WORD).any()
        return bool(is_named) and all(cells.kinds[0] == Kind.TEXT != cells.kinds[-1] for cells in rows)
    top, *others = np.array([cells.numbers for cells in rows if cells.kinds[0]]).reshape(-1, len(lines[:3])).T
    return _is_even(top) and not any(map(_is_even, others))


def _is_even(numbers: Floats) -> bool:
    steps = np.diff(numbers)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    are_years = len(numbers) and ((numbers >= 1900) & (numbers <= 2100) & (numbers % 1 == 0)).all()
    return bool(are_years or (len(steps) >= 2 and np.abs(steps).max() <= 1.15 * np.abs(steps).min()))


def _make_distinct(texts: dict[int, str]) -> dict[int, str]:
    taken = set(map(header_key, texts.values()))
    counts: dict[str, int] = {}
    headers = {}
    for column, text in texts.items():
        key = header_key(text)
        counts[key] = counts.get(key, 0) + 1
        headers[column] = text
        if counts[key] > 1:
            while header_key(f"{text} ({counts[key]})") in taken:
                counts[key] += 1
            headers[column] = f"{text} ({counts[key]})"
    return headers
