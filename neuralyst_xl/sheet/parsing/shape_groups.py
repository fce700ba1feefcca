"""A block of texts as a table of bytes, with its rows grouped by shape. No string is made for each text."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.sheet.parsing.joined_texts import Codes, JoinedTexts, decode_rows, group_rows
from neuralyst_xl.sheet.parsing.text_patterns import LONGEST_SHAPE, normalise_texts

_FULL_WIDTH = 0xEF  # The first byte of each full-width digit.


class ShapeGroups:
    def __init__(self, texts: JoinedTexts) -> None:
        self._table = table = _tabulate(texts)
        is_digit = table - np.uint8(ord("0")) < 10
        shapes = np.maximum(table, is_digit.view(np.uint8) * np.uint8(ord("9")))
        self._order, bounds = group_rows(shapes)
        appearance = np.argsort(self._order[bounds[:-1]])
        self._starts, self._sizes = bounds[appearance], np.diff(bounds)[appearance]
        self._typed = shapes.take(self._order[self._starts], axis=0)
        # Several groups may have one shape, as they do when only some of its texts are padded.
        self._shapes = normalise_texts(decode_rows(self._typed))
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
    if texts.lengths.max() <= LONGEST_SHAPE and not ((table := texts.tabulate()) == _FULL_WIDTH).any():
        return table
    plain = normalise_texts(list(texts))
    return JoinedTexts.of([text if len(text) <= LONGEST_SHAPE else "words" for text in plain]).tabulate()
