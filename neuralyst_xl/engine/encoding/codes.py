"""Numbering the distinct values of columns, so that rows can be matched."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.columns import key_in


def code_column(column: FrameColumn) -> Indexes:
    """From 0: numbers by size, and texts in order of appearance. All gaps share a code."""
    if not column.kind.holds_strings:
        return np.unique(column.values, return_inverse=True)[1]
    texts, key = column.values.tolist(), key_in(column.values)
    numbers: dict[str, int] = {}
    codes = {text: numbers.setdefault(key(text), len(numbers)) for text in dict.fromkeys(texts)}
    return np.fromiter(map(codes.__getitem__, texts), np.intp, len(texts))


def join_codes(codes: Iterable[Indexes]) -> Indexes:
    """One code for each combination."""
    joined, *rest = codes
    for each in rest:
        joined = np.unique(joined * (each.max(initial=0) + 1) + each, return_inverse=True)[1]
        if count_codes(joined) == len(joined):  # Every row is apart already.
            break
    return joined


def code_rows(columns: Sequence[FrameColumn]) -> Indexes:
    """The same code for rows that agree in all the columns."""
    return join_codes(map(code_column, columns))


def count_codes(codes: Indexes) -> int:
    return int(codes.max(initial=-1)) + 1


def rank_codes(codes: Indexes) -> Floats:
    """Mid-ranks from 0 to 1, on which no outlier weighs much."""
    sizes = np.bincount(codes)
    return ((np.cumsum(sizes) - sizes / 2) / len(codes))[codes]


def measure_chance_of_match(codes: Indexes) -> float:
    """The chance that two different rows have the same code."""
    sizes = np.bincount(codes).astype(float)
    return float((sizes * (sizes - 1)).sum()) / max(len(codes) * (len(codes) - 1), 1)
