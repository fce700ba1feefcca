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

_BLOCK = 16_384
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
        return chain.from_iterable(self[at : at + _BLOCK]._decode() for at in range(0, len(self), _BLOCK))

    def __getitem__(self, which: Any) -> Any:
        """One text; or for a slice, a mask or indexes, some of them."""
        if isinstance(which, slice | np.ndarray):
            return JoinedTexts(self.content, self.starts[which], self.lengths[which])
        return self[np.array([which])]._decode()[0]

    def tabulate(self, width: int) -> Codes:
        """A row for each text's first `width` bytes, padded with NULs."""
        content, starts = self.content, self.starts.astype(np.intp)
        if starts.max(initial=0) + width > len(content):
            first = starts.min(initial=len(content))
            content, starts = content[first:] + bytes(width), starts - first
        # As one item, a row is copied at once.
        item = np.dtype(f"V{width}")
        table = np.ndarray(len(content) - width + 1, item, content, strides=(1,))[starts].view(np.uint8)
        is_inside = np.tri(width + 1, width, -1, np.uint8).view(item)[:, 0]  # A row for each length.
        table *= is_inside.take(self.lengths, mode="clip").view(np.uint8)
        return table.reshape(-1, width)

    def _decode(self) -> list[str]:
        if (longest := int(self.lengths.max())) > _SHORT:
            spans = zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
            return [self.content[at : at + size].decode("utf-8", "surrogatepass") for at, size in spans]
        return decode_rows(self.tabulate(longest + 1))


def decode_rows(table: Codes) -> list[str]:
    """Each row ends with at least one NUL."""
    is_kept = table != 0
    is_kept[:, -1] = True
    return table[is_kept].tobytes().decode(errors="surrogatepass").split("\0")[:-1]
