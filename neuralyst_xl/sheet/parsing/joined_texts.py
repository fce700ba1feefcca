"""Many texts in one run of bytes, since a string for each would take ten times the room and the time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Indexes

Codes = NDArray[np.uint8]

BLOCK = 65_536  # The most texts that are tabulated at once.

_INDEX_BITS = np.uint64(BLOCK - 1)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Of Fibonacci hashing.
_SHORT = 64  # Longer texts are quicker to decode one by one.


@dataclass(frozen=True, eq=False)
class JoinedTexts(Sequence[str]):
    """Each text is a span of `content`, which is in UTF-8 and has no NUL inside a span."""

    content: bytes
    starts: Indexes
    lengths: Indexes  # In bytes.

    @staticmethod
    def of(texts: Sequence[str]) -> JoinedTexts:
        """Any NUL in a text is dropped."""
        if isinstance(texts, JoinedTexts):
            return texts
        content = ("\0".join(texts) + "\0" if texts else "").encode(errors="surrogatepass")
        ends = np.flatnonzero(np.frombuffer(content, np.uint8) == 0)
        if len(ends) > len(texts):
            return JoinedTexts.of([text.replace("\0", "") for text in texts])
        starts = np.append(0, ends + 1)[:-1]
        return JoinedTexts(content, starts, ends - starts)

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block._decode() for block in self.split_blocks())

    def __getitem__(self, which: Any) -> Any:
        """One text; or for a slice, a mask or indexes, some of them."""
        if isinstance(which, slice | np.ndarray):
            return JoinedTexts(self.content, self.starts[which], self.lengths[which])
        return self[np.array([which])]._decode()[0]

    def split_blocks(self) -> Iterator[JoinedTexts]:
        return (self[at : at + BLOCK] for at in range(0, len(self), BLOCK))

    def factorize(self) -> tuple[JoinedTexts, Indexes]:
        """A block's texts with most repeats left out, in order of appearance; and each text's place there."""
        if self.lengths.max() > _SHORT:
            return self, np.arange(len(self))
        order, bounds = group_rows(self.tabulate())
        originals = np.empty(len(self), np.intp)
        originals[order] = np.repeat(order[bounds[:-1]], np.diff(bounds))
        is_first = originals == np.arange(len(self))
        return self[is_first], (np.cumsum(is_first) - 1)[originals]

    def tabulate(self) -> Codes:
        """A row of bytes for each text, padded with NULs to a multiple of 8."""
        width = -(-int(self.lengths.max(initial=1)) // 8) * 8
        content, starts = self.content, self.starts.astype(np.intp)
        if starts.max(initial=0) + width > len(content):
            first = starts.min(initial=len(content))
            content, starts = content[first:] + bytes(width), starts - first
        # As one item, a row is copied at once.
        item = np.dtype(f"V{width}")
        table = np.ndarray(len(content) - width + 1, item, content, strides=(1,))[starts].view(np.uint8)
        is_inside = np.tri(width + 1, width, -1, np.uint8).view(item)[:, 0]  # A row for each length.
        table *= is_inside.take(self.lengths).view(np.uint8)
        return table.reshape(-1, width)

    def _decode(self) -> list[str]:
        if self.lengths.max() > _SHORT:
            spans = zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
            return [self.content[at : at + size].decode("utf-8", "surrogatepass") for at, size in spans]
        return decode_rows(self.tabulate())


def decode_rows(table: Codes) -> list[str]:
    table = np.hstack([table, np.zeros((len(table), 1), np.uint8)])
    is_kept = table != 0
    is_kept[:, -1] = True
    return table[is_kept].tobytes().decode(errors="surrogatepass").split("\0")[:-1]


def group_rows(table: Codes) -> tuple[Indexes, Indexes]:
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
