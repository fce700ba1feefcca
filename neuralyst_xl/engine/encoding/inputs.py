"""Automatic's encodings of its inputs, as far as they follow from the inputs alone.

None names a symbol or a word that stands in only one row.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.engine.data import ColumnKind, FrameColumn
from neuralyst_xl.engine.encoding.columns import ANOTHER, BLANK, ColumnEncoding, SymbolTables, fit_encoding
from neuralyst_xl.engine.encoding.dates import choose_date_parts
from neuralyst_xl.engine.encoding.vocabulary import FEWEST_ROWS, choose_terms
from neuralyst_xl.engine.encoding.words import WordScore

MOST_SYMBOLS = 5_000
MANY_SYMBOLS = 20  # Past this, only the commonest have an input of their own.
_MOST_OWN, _ROWS_FOR_OWN = 20, 20


def fit_input(column: FrameColumn) -> ColumnEncoding:
    """The encoding that a column's TRAIN values give."""
    match column.kind:
        case ColumnKind.SYMBOL:
            return _fit_symbols(column)
        case ColumnKind.TEXT:
            return _fit_text(column)
        case ColumnKind.DATE:
            encoding = fit_encoding(column)
            return replace(encoding, date_parts=choose_date_parts(encoding, column.values))
        case ColumnKind.NUMBER:
            return fit_encoding(column)


def encode_score(name: str, score: WordScore, fill: float = 0.0) -> ColumnEncoding:
    """No text can score outside its range."""
    bound = float(np.ceil(np.linalg.norm(score.weights))) + 1
    return ColumnEncoding(name, -bound, bound, fill, kind=ColumnKind.TEXT, score=score)


def _fit_symbols(column: FrameColumn) -> ColumnEncoding:
    """The symbols that the user listed, or those that repeat; then ANOTHER."""
    every = fit_encoding(column)
    codes = np.nan_to_num(every.encode(column.values), nan=every.fill, posinf=len(every.symbols))
    counts = np.bincount(codes.astype(np.intp), minlength=len(every.symbols))[: len(every.symbols)]
    is_blank = np.array(every.symbols, object) == BLANK
    is_kept = is_blank | _mark_commonest(counts, MOST_SYMBOLS, FEWEST_ROWS) | bool(column.symbols)
    for chosen, place in ((column.low, every.low), (column.high, every.high)):
        if chosen is not None:
            is_kept[int(place)] = True
    is_kept &= np.array(every.symbols, object) != ANOTHER
    symbols = (*np.array(every.symbols, object)[is_kept], ANOTHER)
    low, high, fill = (float(is_kept[: int(place)].sum()) for place in (every.low, every.high, every.fill))
    high = len(symbols) - 1.0 if column.high is None else high
    encoding = replace(every, symbols=symbols, low=low, high=high, fill=fill)
    if is_kept.sum() <= MANY_SYMBOLS:
        return encoding
    own = np.flatnonzero((is_blank | _mark_commonest(counts, _MOST_OWN, _ROWS_FOR_OWN))[is_kept])
    # In whole powers of 2, so that the number of rows behind an effect is not given away.
    frequency = np.floor(np.log2(np.append(counts[is_kept], 1).clip(1))) / 2
    tables = {"how common": tuple(frequency.tolist())}
    return replace(encoding, tables=SymbolTables(tuple(own.tolist()), tables))


def _mark_commonest(counts: Indexes, most: int, fewest_rows: int) -> Mask:
    return (counts >= fewest_rows) & (np.argsort(np.argsort(-counts, kind="stable")) < most)


def _fit_text(column: FrameColumn) -> ColumnEncoding:
    """The list of terms, as a score that measures length. Training adds the other scores."""
    terms = choose_terms(column.values)
    return encode_score(column.name, WordScore("length", terms, (1.0,) * len(terms)))
