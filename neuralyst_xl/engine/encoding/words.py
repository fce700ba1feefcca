"""Text as a bag of terms: how it is split, and how its terms add up to one number.

A term is a word, two neighbouring words ("not good"), or the start or end of a word ("chick*", "*wich").
"""

from __future__ import annotations

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, pairwise

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes

# What parts words. The lists are fixed, so that a formula and an ONNX graph can follow them exactly.
SPACES = " \t\n\r\u00a0"  # A run of these counts as one separator.
SEPARATORS = SPACES + "\u202f\u3000" + string.punctuation + "‘’“”«»–—…¿¡、。，！？"
WILDCARD = "*"
_PREFIXES, _SUFFIXES = range(2, 6), range(1, 6)  # Their lengths.
_AS_SPACES = str.maketrans(SEPARATORS, " " * len(SEPARATORS))
_RUN_OF_SPACES = re.compile(f"[{SPACES}]{{2,}}")


def fold_case(text: str) -> str:
    """Lower case, letter for letter, as a worksheet's LOWER gives it."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def split_words(text: str) -> set[str]:
    """The different words of a text, in lower case."""
    return set(_split(text)) - {""}


def split_phrases(text: str) -> tuple[set[str], set[str]]:
    """The different words, and the pairs of words that only spaces or one mark lie between."""
    words = _split(text)
    return set(words) - {""}, {f"{first} {second}" for first, second in pairwise(words) if first and second}


@lru_cache(1 << 16)
def list_affixes(word: str) -> tuple[str, ...]:
    return (
        *(word[:length] + WILDCARD for length in _PREFIXES if length <= len(word)),
        *(WILDCARD + word[-length:] for length in _SUFFIXES if length <= len(word)),
    )


def delimit(term: str) -> str:
    """The term with a space wherever a text must have a separator, or its start or end."""
    return f" {term} ".replace(f" {WILDCARD}", "").replace(f"{WILDCARD} ", "")


def _split(text: str) -> list[str]:
    return fold_case(_RUN_OF_SPACES.sub(" ", text)).translate(_AS_SPACES).split(" ")


@dataclass(frozen=True)
class WordScore:
    """The sum of the weights of the listed terms that a text has, over the square root of their number.

    It is 0 for a text with none of them. So weights that are all 1 measure the text's length.
    """

    title: str  # Such as "words for Price", to follow the column's name.
    words: tuple[str, ...]  # The terms.
    weights: tuple[float, ...]

    def compute(self, texts: Sequence[str]) -> Floats:
        """NaN for an empty text, which is a gap."""
        return compute_scores([self], texts)[:, 0]


def compute_scores(scores: Sequence[WordScore], texts: Sequence[str]) -> Floats:
    """A column for each of some scores that list the same terms."""
    matrix = WordMatrix.of(texts, scores[0].words)
    values = matrix.score(np.array([score.weights for score in scores]).T)
    values[np.array([not text for text in texts], bool)] = np.nan
    return values


@dataclass(frozen=True)
class WordMatrix:
    """Which listed terms some texts have, as a sparse matrix. Equal texts share a row."""

    text_rows: Indexes
    rows: Indexes
    places: Indexes
    scales: Floats  # Of each row: 1 over the root of its number of terms.
    width: int

    @staticmethod
    def of(texts: Sequence[str], terms: Sequence[str]) -> WordMatrix:
        places = {term: place for place, term in enumerate(terms)}

        @cache
        def find_in_word(word: str) -> list[int]:
            return [places[term] for term in (word, *list_affixes(word)) if term in places]

        def find(text: str) -> list[int]:
            words, pairs = split_phrases(text)
            own = {places[pair] for pair in pairs if pair in places}
            return sorted(own.union(*map(find_in_word, words)))  # So that a sum has one order.

        distinct: dict[str, int] = {}
        text_rows = np.fromiter(
            (distinct.setdefault(text, len(distinct)) for text in texts), np.intp, len(texts)
        )
        found = list(map(find, distinct))
        counts = np.fromiter(map(len, found), np.intp, len(found))
        rows, flat = (
            np.repeat(np.arange(len(found)), counts),
            np.fromiter(chain.from_iterable(found), np.intp),
        )
        return WordMatrix(text_rows, rows, flat, 1 / np.sqrt(counts.clip(1)), len(terms))

    def score(self, weights: Floats) -> Floats:
        """For each text and each column of `weights`."""
        sums = [np.bincount(self.rows, column[self.places], len(self.scales)) for column in weights.T]
        return (np.column_stack(sums) * self.scales[:, None])[self.text_rows]

    def list_entries(self, texts: Indexes) -> tuple[Indexes, Indexes, Floats]:
        """For each term in each of these texts: the text's place among them, the term's, and its value."""
        counts, rows = np.bincount(self.rows, minlength=len(self.scales)), self.text_rows[texts]
        own = np.repeat(np.arange(len(texts)), counts[rows])
        shifts = np.cumsum(counts)[rows] - np.cumsum(counts[rows])
        return own, self.places[np.arange(len(own)) + shifts[own]], self.scales[rows][own]
