"""Which terms of a column of text are kept. None stands in only one row, or spells a word that does."""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np

from neuralyst_xl.engine.encoding.columns import Column
from neuralyst_xl.engine.encoding.words import WILDCARD, list_affixes, split_phrases
from neuralyst_xl.engine.splits import sample

MOST_TERMS = 2_000
FEWEST_ROWS = 2
_LONGEST_TERM = 40
_MOST_TEXTS, _MOST_CHARACTERS = 20_000, 4_000_000  # Enough to find the commonest terms.
_LONGEST_FOR_AFFIXES = 120  # Mean characters. Names and codes gain by affixes; in prose they crowd out words.
_ROWS_FOR_AN_AFFIX = 5  # It must be so many times as common as a word, to take that word's place.


def choose_terms(column: Column) -> tuple[str, ...]:
    """The commonest. A pair or an affix is left out where another term stands in just the same rows."""
    texts = sample(column, _MOST_TEXTS)
    length = sum(map(len, texts.tolist())) / max(len(texts), 1)
    texts = sample(texts, int(_MOST_CHARACTERS / max(length, 1)))
    rows: defaultdict[str, list[int]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for row, text in enumerate(texts.tolist()):
        words, others = split_phrases(text)
        counts.update(words)
        if length <= _LONGEST_FOR_AFFIXES:
            others = others.union(*map(list_affixes, words))
        for term in words | others:
            rows[term].append(row)
    usable = [
        term
        for term, found in rows.items()
        if len(found) >= FEWEST_ROWS and len(term) <= _LONGEST_TERM and term.isprintable()
        if not 0 < counts[term.strip(WILDCARD)] < FEWEST_ROWS
    ]
    firsts: dict[tuple[int, ...], str] = {}
    for term in sorted(usable, key=lambda term: (term not in counts, WILDCARD in term, -len(term), term)):
        firsts.setdefault(tuple(rows[term]), term)
    kept = sorted({*firsts.values(), *(term for term in usable if term in counts)})
    worth = [len(rows[term]) / (_ROWS_FOR_AN_AFFIX if WILDCARD in term else 1) for term in kept]
    return tuple(kept[place] for place in np.sort(np.argsort(np.negative(worth), kind="stable")[:MOST_TERMS]))
