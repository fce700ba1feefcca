"""Which of the rows under a header are data, and where the table ends."""

from __future__ import annotations

import re
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.sheet.cells.grid import Kind
from neuralyst_xl.sheet.tables.cell_types import CellType, CellTypes, Marks, numeric_columns, wordy_lines
from neuralyst_xl.sheet.tables.headers import SAMPLE, count_recurring, is_units_line

_LOOKS = 200  # So many doubtful lines are weighed one by one; any more stay data, and are checked as such.
_FOOTNOTE = re.compile(r"[#*†©]|(?:notes?|sources?|quelle|nb|total)\b|.*: |.{40}", re.IGNORECASE)

UNITS, REPEATED_HEADER, NOTE, TOTAL = "units", "the header again", "a caption or a note", "a total"


def are_flags(marks: Marks) -> Mask:
    """MIN and MAX are marked as the summaries that they are elsewhere."""
    return (marks == CellType.FLAG) | (marks == CellType.SUMMARY)


class Body:
    """The filled lines under a header, down to `stop`. Arrays run over `lines`, and over `indexes`."""

    def __init__(self, types: CellTypes, header: int, indexes: Indexes, stop: int, flags: Marks) -> None:
        self.types = types
        self.header = header
        self.indexes = indexes
        block = types.block(slice(header + 1, stop), indexes)
        is_filled = block.any(axis=1)
        self.lines = header + 1 + np.flatnonzero(is_filled)
        self.block = block if is_filled.all() else np.asfortranarray(block[is_filled])  # Quick to sum across.
        self.is_flagged = are_flags(flags[self.lines])
        self.is_scaling = flags[self.lines] == CellType.SUMMARY
        self.follows_blank = np.diff(types.rows[self.lines], prepend=types.rows[header]) > 1
        self.sample = np.arange(types.first_block(self.lines[:SAMPLE], indexes))
        start = self.block[self.sample]
        self.numeric = numeric_columns(start[1:] if len(start) > 1 else start)
        self.dense = 2 * (start > 0).sum(axis=0) > len(start)
        self.filled = (self.block > 0).sum(axis=1, dtype=np.int16)
        self.numbers = (self.block[:, self.numeric] == CellType.NUMBER).sum(axis=1, dtype=np.int16)
        self.strays = (self.block[:, self.numeric] >= CellType.WORD).sum(axis=1, dtype=np.int16) > 0

    @cached_property
    def repeats_header(self) -> Mask:
        """The lines that say the header again, as on each page of a printed report."""
        heads = self.types.marks[self.header, self.indexes]
        alike = np.flatnonzero((self.filled > 0) & (self.numbers <= (heads == CellType.NUMBER).sum()))
        agreed, said = np.zeros(len(alike), int), np.zeros(len(alike), int)
        for index in self.indexes[heads > 0][:SAMPLE].tolist():
            cells = self.types.cells(self.lines[alike], index)
            head = self.types.cells(np.array([self.header]), index)
            said += cells.kinds > 0
            agreed += (cells.kinds == head.kinds) & (cells.numbers == head.numbers)
            if head.kinds[0] == Kind.TEXT:
                agreed += self._match_ignoring_case(cells.kinds == Kind.TEXT, cells.numbers, head.numbers[0])
        repeats = np.zeros(len(self.lines), bool)
        repeats[alike] = (agreed >= min(2, len(self.indexes))) & (4 * agreed >= 3 * said)
        return repeats

    def _match_ignoring_case(self, is_text: Mask, indexes: Floats, head: float) -> Mask:
        texts = self.types.grid.texts
        word = texts[int(head)].strip().casefold()
        others = np.unique(indexes[is_text & (indexes != head)]).astype(np.intp).tolist()
        return is_text & np.isin(indexes, [at for at in others if texts[at].strip().casefold() == word])

    def _recurs(self, at: int) -> int:
        return count_recurring(
            self.types, self.lines[at], self.lines[self.sample], self.indexes[~self.numeric]
        )

    def find_next_table(self, sure_until: int) -> int:
        """Another table starts with a line of words, after a blank row or a title."""
        words = (self.block >= CellType.WORD).sum(axis=1, dtype=np.int16)
        is_parted = self.follows_blank.copy()
        is_parted[1:] |= (self.filled[:-1] == 1) & (self.numbers[:-1] == 0) & (len(self.indexes) > 2)
        heads = is_parted & (words >= 2) & (words == self.filled) & ~self.repeats_header & ~self.is_flagged
        heads &= (self.lines >= sure_until) & (np.arange(len(heads)) > 0)
        for at in np.flatnonzero(heads)[:_LOOKS].tolist():
            below = self.block[at + 1 : at + 1 + len(self.sample)]
            if not len(below) or self._recurs(at) or not self._could_head(at, below[0]):
                continue
            if self.strays[at] or wordy_lines(self.block[at : at + 1], numeric_columns(below))[0]:
                return at
            # In a table sorted by its class, the words after a blank row are new, but they recur below.
            recurs_below = count_recurring(self.types, self.lines[at], self.lines[at + 1 :], self.indexes)
            if self._has_categories and not self._recurs(at + 1) and not recurs_below:
                return at
        return len(self.lines)

    def _could_head(self, at: int, below: Marks) -> bool:
        """A caption covers few of the columns below it, and a row of "missing" says one word throughout."""
        indexes = self.indexes[self.block[at] > 0][:SAMPLE].tolist()
        words = {self.types.text(self.lines[at], index) for index in indexes}
        return len(words) > 1 and 2 * self.block[at, below > 0].astype(bool).sum() > (below > 0).sum()

    @cached_property
    def _has_categories(self) -> bool:
        indexes = self.indexes[self.dense & ~self.numeric][:SAMPLE].tolist()
        lines = self.lines[self.sample]
        return any(3 * len(set(self.types.texts(lines, index))) <= len(lines) for index in indexes)

    def find_units(self) -> list[int]:
        """A row of units stands under the header, until MIN and MAX rows or a sort push it down."""
        is_pushed = self.is_flagged.any() & self.strays & (self.numbers == 0)
        unflagged = np.flatnonzero(~self.is_flagged)
        doubtful = {*unflagged[:1].tolist(), *unflagged[is_pushed[unflagged]][:_LOOKS].tolist()}
        sample = self.lines[self.sample]
        return [
            at
            for at in doubtful
            if len(sample) > 1
            and is_units_line(self.types, self.lines[at], sample, self.indexes, self.numeric)
        ]

    def find_notes(self, keep: Mask) -> Mask:
        """Captions between the rows, and footnotes and scraps below them."""
        width = self.dense.sum()
        notes = keep & (self.filled == 1) & (self.numbers == 0) & (width >= 3)
        notes |= keep & self.follows_blank & self.strays & (self.numbers == 0) & (2 * self.filled <= width)
        is_full = (2 * self.filled > width) & ~self.strays & ((self.numbers > 0) | ~self.numeric.any())
        full = np.flatnonzero(keep & (is_full | self.is_flagged))
        last = full[-1] if len(full) else -1
        is_parted = np.logical_or.accumulate(self.follows_blank[last + 1 :] & (last >= 0))
        for at in (last + 1 + np.flatnonzero(keep[last + 1 :]))[:_LOOKS].tolist():
            if is_parted[at - last - 1]:
                is_scrap = self.strays[at] or (self.filled[at] == 1 and width >= 3) or not self.numbers[at]
                notes[at] |= is_scrap and not self._recurs(at)
            elif not self.numbers[at]:
                notes[at] |= self._reads_as_footnote(at)
        if not self.numeric.any() and last > 0 and self._reads_as_footnote(last):
            notes[last] = self.follows_blank[last]
        return notes

    def _reads_as_footnote(self, at: int) -> bool:
        first = self.types.text(self.lines[at], self.indexes[self.block[at] > 0][0])
        return bool(_FOOTNOTE.match(first)) and not self._recurs(at)
