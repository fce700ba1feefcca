"""A block of texts as a table of bytes, with its rows grouped by shape. No string is made for each text."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.sheet.parsing.joined_texts import Codes, JoinedTexts, decode_rows
from neuralyst_xl.sheet.parsing.text_patterns import LONGEST_SHAPE, normalise_texts

BLOCK = 65_536  # The most texts that are grouped at once.

_INDEX_BITS = np.uint64(BLOCK - 1)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Of Fibonacci hashing.
_FULL_WIDTH = 0xEF  # The first byte of each full-width digit.


class ShapeGroups:
    def __init__(self, texts: JoinedTexts) -> None:
        self._table = table = _tabulate(texts)
        is_digit = table - np.uint8(ord("0")) < 10
        shapes = np.maximum(table, is_digit.view(np.uint8) * np.uint8(ord("9")))
        self._order, bounds = _group_rows(shapes)
        appearance = np.argsort(self._order[bounds[:-1]])
        self._starts, self._sizes = bounds[appearance], np.diff(bounds)[appearance]
        self._typed = shapes.take(self._order[self._starts], axis=0)
        # Several groups may have one shape, as they do when only some of its texts are padded.
        self._shapes = normalise_texts(
            decode_rows(np.hstack([self._typed, np.zeros((len(appearance), 1), np.uint8)]))
        )
        self.counts = dict.fromkeys(self._shapes, 0)  # In order of appearance.
        for shape, size in zip(self._shapes, self._sizes.tolist(), strict=True):
            self.counts[shape] += size

    def find(self, wanted: Collection[str]) -> Iterator[tuple[str, Indexes, Codes]]:
        """Each wanted shape, with its indexes, and a row of those texts' digits for each 9 in it."""
        groups: dict[str, list[int]] = {shape: [] for shape in wanted}
        for group, shape in enumerate(self._shapes):
            if shape in groups:
                groups[shape].append(group)
        for shape, found in groups.items():
            (indexes, digits), *others = parts = [self._read_group(group) for group in found]
            if others:
                indexes, digits = map(np.hstack, zip(*parts, strict=True))
                order = np.argsort(indexes)
                indexes, digits = indexes[order], digits[:, order]
            yield shape, indexes, digits

    def _read_group(self, group: int) -> tuple[Indexes, Codes]:
        indexes = self._order[self._starts[group] :][: self._sizes[group]]
        places = np.flatnonzero(self._typed[group] == ord("9"))
        return indexes, self._table.take(indexes, axis=0).T[places] - np.uint8(ord("0"))

    def spread(self, of_shape: Mapping[str, int]) -> Codes:
        """For each text, the byte that its shape has."""
        values, order = (
            np.array(list(map(of_shape.__getitem__, self._shapes)), np.uint8),
            np.argsort(self._starts),
        )
        spread = np.empty(len(self._order), np.uint8)
        spread[self._order] = np.repeat(values[order], self._sizes[order])
        return spread


def _tabulate(texts: JoinedTexts) -> Codes:
    """The rows are whole words of 8 bytes."""

    def tabulate(some: JoinedTexts) -> Codes:
        return some.tabulate(-(-int(some.lengths.max(initial=1)) // 8) * 8)

    if texts.lengths.max() <= LONGEST_SHAPE and not ((table := tabulate(texts)) == _FULL_WIDTH).any():
        return table
    plain = normalise_texts(list(texts))
    return tabulate(JoinedTexts.of([text if len(text) <= LONGEST_SHAPE else "words" for text in plain]))


def _group_rows(table: Codes) -> tuple[Indexes, Indexes]:
    """An order in which equal rows follow one another, top down; and the bounds of each run of them.

    Sorting each row's hash with its index is far quicker than sorting the rows. A clash only splits a run.
    """
    words, hashes = table.view(np.uint64), np.zeros(len(table), np.uint64)
    for word in words.T:
        hashes = (hashes ^ word ^ (hashes >> np.uint64(29))) * _MULTIPLIER
    keys = np.sort(hashes & ~_INDEX_BITS | np.arange(len(table), dtype=np.uint64))
    order = (keys & _INDEX_BITS).view(np.int64)
    is_first = np.zeros(len(table) + 1, bool)
    is_first[[0, -1]] = True
    for word in words.take(order, axis=0).T:
        is_first[1:-1] |= word[1:] != word[:-1]
    return order, np.flatnonzero(is_first)
