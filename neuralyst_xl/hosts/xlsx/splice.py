"""Merge edits into a worksheet's rows as they stream by. Cells that no edit touches keep their bytes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.cells import EMPTY, cell_xml_tail, restyle, row_opening, without_value
from neuralyst_xl.hosts.xlsx.edits import Cleared, Edits, Styled, Written
from neuralyst_xl.hosts.xlsx.formulas import are_within
from neuralyst_xl.hosts.xlsx.scan import COLUMN_BITS, ROW_END, Scan, cell_key
from neuralyst_xl.sheet.cells.address import LAST_ROW, cell_name, column_letters

_CELLS_AT_ONCE = 2**16
_KEEP = -1
_END = cell_key(np.array([LAST_ROW + 1]), 0)

Texts = NDArray[np.object_]


class _Items:
    """A scan as a sorted list of row openings, cells and row endings, each running up to the next."""

    def __init__(self, scan: Scan) -> None:
        ends = scan.row_ends()
        ended = scan.row_numbers[np.searchsorted(scan.row_tags, ends) - 1]
        tags = np.concatenate([scan.row_tags, scan.cell_tags, ends, [len(scan.tags) - 1]])
        keys = [
            cell_key(scan.row_numbers, 0),
            cell_key(scan.rows, scan.columns),
            cell_key(ended, ROW_END),
            _END,
        ]
        styles = np.concatenate([scan.row_styles, scan.styles, np.zeros(len(ends) + 1, np.int64)])
        order = np.argsort(tags, kind="stable")
        self._scan = scan
        self.keys, self.styles = np.concatenate(keys)[order], styles[order]
        self.starts = scan.starts[tags[order]]

    def find(self, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """Where each key is or would go, and whether it is there."""
        places = np.searchsorted(self.keys, keys)
        return places, self.keys[places] == keys

    def texts(self, keys: Integers) -> list[bytes]:
        places, present = self.find(keys)
        return self._scan.cut(self.starts[places], self.starts[places + present])

    def splice(self, top: int, bottom: int, keys: Integers, texts: list[bytes]) -> bytes:
        """Rows `top` to `bottom`, with each text in place of the item that has its key."""
        order = np.argsort(keys, kind="stable")
        places, present = self.find(keys[order])
        first, last = self.starts[self.find(cell_key(np.array([top, bottom + 1]), 0))[0]]
        pieces = [b""] * (2 * len(texts) + 1)
        pieces[1::2] = [texts[index] for index in order.tolist()]
        if first < last:
            kept_from = np.append(first, self.starts[places + present])
            pieces[::2] = self._scan.cut(kept_from, np.append(self.starts[places], last))
        return b"".join(pieces)


class Splicer:
    def __init__(self, sheet: str, edits: Edits, column_styles: Integers) -> None:
        self._sheet, self._edits, self._column_styles = sheet, edits, column_styles
        self._spans = np.array([(s.area.top, s.area.bottom) for s in edits.steps], np.int64).reshape(-1, 2)
        self._heights = np.array(sorted(edits.heights), np.int64)
        outdated = [cell_key(rows, column) for column, rows in edits.outdated.items()]
        self._outdated = np.sort(np.concatenate([np.zeros(0, np.int64), *outdated]))
        # The rows where an edit may make a cell or a row that is not there yet.
        self._growing = np.zeros(LAST_ROW + 1, bool)
        self._growing[self._heights] = True
        columns: set[int] = set()
        for step in edits.steps:
            if not isinstance(step, Cleared):
                top, left, bottom, right = step.area
                self._growing[step.rows if isinstance(step, Written) else slice(top, bottom + 1)] = True
                columns.update(range(left, right + 1))
        self._rows_at_once = max(_CELLS_AT_ONCE // max(len(columns), 1), 128)

    def rows(self, scans: Iterable[Scan]) -> Iterator[bytes]:
        top = 1
        for scan in chain(scans, [Scan(b"")]):
            bottom = int(scan.row_numbers[-1]) if scan.xml else LAST_ROW
            growing = top + np.flatnonzero(self._growing[top : bottom + 1])
            if len(growing) or self._steps(top, bottom) or len(self._outdated_in(top, bottom)):
                items = _Items(scan)
                for cut in [*growing[self._rows_at_once :: self._rows_at_once].tolist(), bottom + 1]:
                    yield self._window(scan, items, top, cut - 1)
                    top = cut
            else:
                yield scan.xml
            top = bottom + 1

    def _steps(self, top: int, bottom: int) -> list[Written | Styled | Cleared]:
        reaching = np.flatnonzero((self._spans[:, 0] <= bottom) & (self._spans[:, 1] >= top))
        return [self._edits.steps[index] for index in reaching.tolist()]

    def _outdated_in(self, top: int, bottom: int) -> Integers:
        return self._outdated[
            slice(*np.searchsorted(self._outdated, cell_key(np.array([top, bottom + 1]), 0)))
        ]

    def _window(self, scan: Scan, items: _Items, top: int, bottom: int) -> bytes:
        rows, columns, endings, styles = self._resolve(scan, top, bottom)
        keys, texts = self._cells(items, rows, columns, endings, styles)
        heights = self._heights[slice(*np.searchsorted(self._heights, [top, bottom + 1]))]
        touched = np.union1d(keys >> COLUMN_BITS, heights)
        openings = [
            row_opening(old, row, self._edits.heights.get(row))
            for old, row in zip(items.texts(cell_key(touched, 0)), touched.tolist(), strict=True)
        ]
        unclosed = cell_key(touched, ROW_END)[~items.find(cell_key(touched, ROW_END))[1]]
        outdated = self._outdated_in(top, bottom)
        if len(outdated):
            for index in np.flatnonzero(np.isin(keys, outdated)).tolist():
                texts[index] = without_value(texts[index])
            outdated = outdated[items.find(outdated)[1] & ~np.isin(outdated, keys)]
        keys = np.concatenate([keys, cell_key(touched, 0), unclosed, outdated])
        texts += [*openings, *[b"</row>"] * len(unclosed), *map(without_value, items.texts(outdated))]
        return items.splice(top, bottom, keys, texts)

    def _resolve(self, scan: Scan, top: int, bottom: int) -> tuple[Integers, Integers, Texts, Integers]:
        """Play the steps in order. Gives each edited cell's row, column, ending (or None) and style."""
        steps = self._steps(top, bottom)
        all_rows, all_columns = (
            [top + np.flatnonzero(self._growing[top : bottom + 1])],
            [np.zeros(0, np.int64)],
        )
        for step in steps:
            area = step.area._replace(top=max(step.area.top, top), bottom=min(step.area.bottom, bottom))
            if isinstance(step, Cleared):
                inside = are_within(area, scan.rows, scan.columns)
                all_rows.append(scan.rows[inside])
                all_columns.append(scan.columns[inside])
            else:
                all_columns.append(np.arange(area.left, area.right + 1))
        rows, columns = np.unique(np.concatenate(all_rows)), np.unique(np.concatenate(all_columns))
        endings = np.full((len(rows), len(columns)), None, object)
        styles = np.full(endings.shape, _KEEP)
        edited = np.zeros(endings.shape, bool)
        for step in steps:
            area = step.area
            down: Integers | slice = slice(*np.searchsorted(rows, [area.top, area.bottom + 1]))
            across = slice(*np.searchsorted(columns, [area.left, area.right + 1]))
            if isinstance(step, Written):
                part = step.between(top, bottom)
                down = np.searchsorted(rows, step.rows[part])
                endings[down, across.start] = self._endings(step, part)
            elif isinstance(step, Styled):
                styles[down, across] = step.style
            else:
                endings[down, across], styles[down, across] = EMPTY, 0
            edited[down, across] = True
        row_places, column_places = np.nonzero(edited)
        return rows[row_places], columns[column_places], endings[edited], styles[edited]

    def _endings(self, step: Written, part: slice) -> Texts:
        values, done = step.values[part], list[str]()
        try:
            done.extend(map(cell_xml_tail, values.tolist() if isinstance(values, np.ndarray) else values))
        except NeuralystError as error:
            raise error.at(self._sheet, cell_name(int(step.rows[part][len(done)]), step.column)) from None
        return np.array(done, object)

    def _cells(
        self, items: _Items, rows: Integers, columns: Integers, endings: Texts, styles: Integers
    ) -> tuple[Integers, list[bytes]]:
        keys = cell_key(rows, columns)
        places, present = items.find(keys)
        row_places, row_present = items.find(cell_key(rows, 0))
        row_styles = np.where(row_present, items.styles[row_places], 0)
        inherited = np.where(row_styles > 0, row_styles, self._column_styles[columns])
        styles = np.where(styles == _KEEP, np.where(present, items.styles[places], inherited), styles)
        unwritten = ~endings.astype(bool)
        endings[unwritten & ~present] = EMPTY
        altered = unwritten & present
        needless = (endings == EMPTY) & (styles == inherited)
        made, removed = ~altered & ~needless, needless & present

        letters = {column: column_letters(column) for column in np.flatnonzero(np.bincount(columns)).tolist()}
        looks = {style: f' s="{style}"' if style else "" for style in np.unique(styles).tolist()}
        texts = [
            f'<c r="{letters[column]}{row}"{looks[style]}{end}'.encode()
            for row, column, style, end in zip(
                *(array[made].tolist() for array in (rows, columns, styles, endings)), strict=True
            )
        ]
        texts += map(restyle, items.texts(keys[altered]), styles[altered].tolist())
        texts += [b""] * int(removed.sum())
        return np.concatenate([keys[made], keys[altered], keys[removed]]), texts
