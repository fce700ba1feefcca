"""Guessing a column's kind, and whether it is any use as an input, from its header and its TRAIN values."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import ColumnKind, FrameColumn
from neuralyst_xl.engine.encoding.columns import key_in
from neuralyst_xl.engine.encoding.header_words import Header
from neuralyst_xl.engine.encoding.words import split_words
from neuralyst_xl.engine.settings import AUTOMATIC

IDENTIFIER, EMPTY, CONSTANT = "it looks like an identifier", "it is empty", "it is constant"

_FEW_ROWS = 8  # In a smaller table, any column may have a different value in each row.
_FEW_SYMBOLS = 20
_MOST_CLASSES = 50
_NEARLY_ALL, _OFTEN_NEW = 0.9, 0.1
_BEYOND_LUCK = 4.0  # In standard errors. A table has many columns, each of which may be lucky.
_TEXTS_STUDIED = 4_000
_BY_HEADER, _BY_ZEROS = "its header names a code", "it has leading zeros"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


@dataclass(frozen=True)
class Guess:
    kind: ColumnKind
    why_codes: str = ""  # Why its numbers are taken as symbols.
    why_useless: str = ""  # Why it should not be an input.
    may_be_codes: bool = False  # Only the algorithm keeps its numbers from being taken as symbols.


def guess_target(column: FrameColumn, inputs: Iterable[FrameColumn], *, is_padded: bool = False) -> Guess:
    """`column` is read as numbers or as symbols, whichever most of its cells are."""
    if column.kind is not ColumnKind.NUMBER:
        return Guess(ColumnKind.SYMBOL)
    header, numbers = Header.of(column.name), column.values[~column.gaps]
    levels = np.unique(numbers)
    if len(levels) == 2:
        return Guess(ColumnKind.SYMBOL)
    repeats = 2 < len(levels) <= min(_MOST_CLASSES, len(numbers) / 4)
    if not repeats or not _are_whole(levels) or _is_measured(column) or header.names_amount:
        return Guess(ColumnKind.NUMBER)
    if is_padded:
        return Guess(ColumnKind.SYMBOL, _BY_ZEROS)
    if header.names_code or header.names_key or header.names_class:
        return Guess(ColumnKind.SYMBOL, _BY_HEADER)
    if _are_scattered(levels) and any(_breaks_order(column, each) for each in inputs):
        return Guess(ColumnKind.SYMBOL, "its few values are unevenly spaced, and in no order in the inputs")
    return Guess(ColumnKind.NUMBER)


def guess_input(
    column: FrameColumn,
    ranks: Floats | None,
    algorithm: str,
    *,
    is_padded: bool = False,
    places: Indexes | None = None,
) -> Guess:
    """`ranks` are from `rank_target`. A row counter is known by `places`, the rows' places in their table."""
    guess = _guess_input(column, ranks, is_padded, places)
    if algorithm == AUTOMATIC or guess.why_useless:
        return guess
    # The other algorithms learn each symbol from its own rows, and give a new one no output.
    if guess.why_codes:
        return Guess(ColumnKind.NUMBER, may_be_codes=True)
    if not guess.kind.holds_strings:
        return guess
    if not _has_too_many_symbols(column):
        return Guess(ColumnKind.SYMBOL)
    too_many = f"it has too many symbols for {algorithm}, though Automatic could use it"
    return guess if guess.kind is ColumnKind.TEXT else Guess(guess.kind, why_useless=too_many)


def _guess_input(column: FrameColumn, ranks: Floats | None, is_padded: bool, places: Indexes | None) -> Guess:
    filled = ~column.gaps
    ranks = np.full(int(filled.sum()), np.nan) if ranks is None else ranks[filled]
    header, values = Header.of(column.name), column.values[filled]
    if column.kind is not ColumnKind.NUMBER:
        return _guess_texts(header, values.tolist(), ranks, has_gaps=not filled.all())
    kind, count = ColumnKind.DATE if column.is_date else ColumnKind.NUMBER, len(np.unique(values))
    if count <= 1:
        return Guess(kind, why_useless=CONSTANT if count else EMPTY)
    if _is_measured(column) or len(values) < _FEW_ROWS or not _are_whole(values):
        return Guess(kind)
    if count > _NEARLY_ALL * len(values):
        is_counter = places is not None and _counts_rows(values, places[filled])
        is_identifier = is_counter or _numbers_identify(header, values, ranks, is_padded)
        return Guess(kind, why_useless=IDENTIFIER if is_identifier else "")
    why = _explain_codes(header, values, ranks, is_padded) if count > 2 and not header.names_amount else ""
    return Guess(ColumnKind.SYMBOL if why else kind, why)


def rank_target(target: FrameColumn) -> Floats:
    """A number from 0 to 1 for each row, to test inputs by: its rank, or whether its symbol is usual."""
    known, ranks = ~target.gaps, np.full(len(target.values), np.nan)
    values = target.values[known]
    if target.kind is ColumnKind.NUMBER:
        ranks[known] = np.searchsorted(np.sort(values), values) / max(len(values), 1)
    elif len(values):
        ranks[known] = values == Counter(values.tolist()).most_common(1)[0][0]
    return ranks


def _has_too_many_symbols(column: FrameColumn) -> bool:
    texts = column.values[~column.gaps].tolist()
    count = len(set(map(key_in(column.values), set(texts))))
    return count > _FEW_SYMBOLS and len(texts) / count < (5 if count > 50 else 2)


def _is_measured(column: FrameColumn) -> bool:
    return column.is_date or bool(column.notation and (column.notation.unit or column.notation.currency))


def _are_whole(numbers: Floats) -> bool:
    return not (numbers % 1).any()


def _share_width(numbers: Floats, least: int) -> bool:
    """Whether all have the same number of digits, and at least so many."""
    low, high = (len(f"{end:.0f}") for end in (numbers.min(), numbers.max()))
    return bool(numbers.min() > 0 and least <= low == high)


def _counts_rows(numbers: Floats, places: Indexes) -> bool:
    return bool(np.ptp(numbers - places) == 0 and (numbers[0] - places[0] <= 1 or numbers[0] >= 10_000))


def _numbers_identify(header: Header, numbers: Floats, ranks: Floats, is_padded: bool) -> bool:
    """Of whole numbers that hardly repeat. Postcodes stay numbers, since near ones are neighbours."""
    if header.names_amount or header.names_postcode:
        return False
    if header.names_key or header.names_serial or header.names_code or is_padded:
        return True
    if len(numbers) < 100 or not _share_width(numbers, 4 if header.names_document else 8):
        return False
    tenths = np.searchsorted(np.sort(numbers), numbers) * 10 // len(numbers)
    return _compare_levels(tenths.astype(float), ranks)[0] < _BEYOND_LUCK


def _explain_codes(header: Header, numbers: Floats, ranks: Floats, is_padded: bool) -> str:
    """Why whole numbers that repeat are codes; or nothing."""
    levels = np.unique(numbers)
    if is_padded:
        return _BY_ZEROS
    if header.names_key or (header.names_code and len(numbers) >= 2 * len(levels)):
        return _BY_HEADER
    if len(numbers) < 4 * len(levels) or levels[0] < 0:
        return ""
    effect, roughness = _compare_levels(numbers, ranks)
    if header.names_thing or (header.names_serial and Header(header.words[:-1]).names_thing):
        is_smooth = effect > _BEYOND_LUCK and roughness < 0.3
        return "" if is_smooth else _BY_HEADER
    are_years, are_round = levels[0] >= 1000 and levels[-1] <= 2100, np.mean(levels % 5 == 0) > 0.6
    look_like_codes = header.names_serial or (_share_width(levels, 3) and not are_years and not are_round)
    if look_like_codes and len(levels) >= _FEW_ROWS and effect > _BEYOND_LUCK and roughness > 0.7:
        return "its values repeat, and the target jumps from one to the next"
    return ""


def _compare_levels(numbers: Floats, ranks: Floats) -> tuple[float, float]:
    """How far the target differs among the values, in standard errors, by a one-way analysis of variance.

    And how much of that difference lies between neighbouring values: near 0 for a curve, and 1 for codes.
    """
    known = ~np.isnan(ranks)
    ranks = ranks[known]
    _, codes, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    if not 1 < len(counts) < len(ranks) or not np.ptp(ranks):
        return 0.0, 0.0
    means = np.bincount(codes, ranks) / counts
    within = max(np.sum((ranks - means[codes]) ** 2) / (len(ranks) - len(counts)), 1e-12)
    between = np.sum(counts * (means - ranks.mean()) ** 2) / (len(counts) - 1)
    spread = 2 / (9 * (len(counts) - 1))  # Wilson and Hilferty: the cube root of the ratio is near normal.
    effect = (np.cbrt(between / within) - 1 + spread) / np.sqrt(spread)
    weights = 1 / (1 / counts[1:] + 1 / counts[:-1])
    near = np.mean(weights * np.diff(means) ** 2 - within) / (2 * weights.mean())
    return float(effect), float(near / max((between - within) / counts.mean(), 1e-12))


def _are_scattered(levels: Floats) -> bool:
    """Unlike counts, ratings, sizes that double, and round doses or prices."""
    steps = np.diff(levels)
    is_regular = np.mean(steps == steps.min()) > 0.5 or (levels[1:] == 2 * levels[:-1]).mean() > 0.5
    return len(levels) <= 12 and not is_regular and not np.isin(levels % 10, (0, 5, 9)).all()


def _breaks_order(target: FrameColumn, column: FrameColumn) -> bool:
    """Whether a middle value of the target has clearly higher inputs than both ends have, or lower ones."""
    known = ~target.gaps & ~column.gaps
    if column.kind is not ColumnKind.NUMBER or not known.any():
        return False
    _, codes, counts = np.unique(target.values[known], return_inverse=True, return_counts=True)
    if len(counts) < 3:
        return False
    values = column.values[known]
    means = np.bincount(codes, values) / counts
    low, high = sorted(means[[0, -1]])
    errors = np.sqrt(1 / counts + 1 / counts[[0, -1]].min())
    least = np.std(values - means[codes]) * np.maximum(_BEYOND_LUCK * errors, 0.8)
    return bool((np.maximum(means - high, low - means) > least).any())


def _guess_texts(header: Header, texts: list[str], ranks: Floats, has_gaps: bool) -> Guess:
    spellings = Counter(texts)
    key, counts = key_in(np.array(texts, object)), Counter[str]()
    for text, count in spellings.items():
        counts[key(text)] += count
    if len(counts) + has_gaps <= 1 or not counts:
        return Guess(ColumnKind.SYMBOL, why_useless=CONSTANT if counts else EMPTY)
    identifier = Guess(ColumnKind.SYMBOL, why_useless=IDENTIFIER)
    if len(counts) <= _FEW_SYMBOLS:
        return identifier if len(counts) == len(texts) >= _FEW_ROWS else Guess(ColumnKind.SYMBOL)
    step = 1 + len(texts) // _TEXTS_STUDIED
    studied, is_unique = texts[::step], len(counts) > _NEARLY_ALL * len(texts)
    if np.mean([bool(_EMAIL.fullmatch(text)) for text in studied]) > 0.5:
        return identifier
    length = np.mean([text.count(" ") + 1 for text in studied])
    mostly_repeat = sum(count for count in counts.values() if count > 1) > len(texts) / 2
    if mostly_repeat:
        is_text = len(counts) > 50 and (length >= 3 or _words_tell_of_new_values(studied, ranks[::step]))
        return Guess(ColumnKind.TEXT if is_text else ColumnKind.SYMBOL)
    if is_unique and not any(letter.isalpha() for text in studied for letter in text):
        return identifier  # Such as telephone numbers, or dates before 1900.
    words = list(map(split_words, studied))
    if length >= 1.5 and _share_words(words) and not (length < 5 and _are_names(header, studied)):
        return Guess(ColumnKind.TEXT)
    if _words_tell(words, ranks[::step]):
        return Guess(ColumnKind.TEXT)
    return identifier if is_unique else Guess(ColumnKind.SYMBOL)


def _share_words(words: list[set[str]]) -> bool:
    """Whether many rows have a word that some others have too. `Invoice 1041` has none."""
    counts = Counter(word for row in words for word in row)
    shared = {word for word, count in counts.items() if 1 < count < _NEARLY_ALL * len(words)}
    return sum(not shared.isdisjoint(row) for row in words) > 0.3 * len(words)


def _are_names(header: Header, texts: list[str]) -> bool:
    """Of people, or their addresses."""
    like_names = sum(text.istitle() and not any(map(str.isdigit, text)) for text in texts)
    return header.names_person or header.names_key or like_names > 0.8 * len(texts)


def _words_tell_of_new_values(texts: list[str], ranks: Floats) -> bool:
    """Whether new values are common, as among job titles, and known values' words predict their targets."""
    if sum(count == 1 for count in Counter(texts).values()) < _OFTEN_NEW * len(texts):
        return False
    rows = {text.casefold(): row for row, text in enumerate(texts)}
    return _words_tell(list(map(split_words, rows)), ranks[list(rows.values())])


def _words_tell(words: list[set[str]], ranks: Floats) -> bool:
    """Whether the words of the even rows predict the target in the odd rows."""
    known = np.flatnonzero(~np.isnan(ranks))
    if len(known) < 2 * _FEW_ROWS:
        return False
    centred, seen = ranks - ranks[known].mean(), defaultdict[str, list[float]](list)
    for row in known[::2]:
        for word in words[row]:
            seen[word].append(centred[row])
    effects = {word: sum(found) / (len(found) + 3) for word, found in seen.items()}
    scores = np.array([sum(effects.get(word, 0.0) for word in sorted(words[row])) for row in known[1::2]])
    products = (scores - scores.mean()) * centred[known[1::2]]
    return bool(products.sum() > 3 * np.sqrt(np.sum(products**2)))
