"""The values of scanned cells, and the workbook's shared texts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.engine.serials import count_days, days_to_serials
from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError, Part
from neuralyst_xl.hosts.xlsx.parts.markup import unescape
from neuralyst_xl.hosts.xlsx.scan import PADDING, Scan, Tag, byte_pair
from neuralyst_xl.hosts.xlsx.stream import PREFIX, check_well_formed, plain_blocks, split_at_tag
from neuralyst_xl.sheet.cells.grid import Kind

_NUMBER, _SHARED, _BOOLEAN, _ERROR, _DATE = (
    byte_pair(letter + b'"') for letter in (b"n", b"s", b"b", b"e", b"d")
)
_RESULT_TEXT, _INLINE_TEXT = byte_pair(b"st"), byte_pair(b"in")

_ITEM = re.compile(
    rb"<si><t>([^<]*)</t></si>|<%bsi(?:\s[^>]*?)?(?:/>|>(.*?)</%bsi\s*>)" % (PREFIX, PREFIX), re.S
)
_TEXT = re.compile(rb"<%bt(?:\s[^>]*)?(?<!/)>([^<]*)" % PREFIX)
_PRONUNCIATION = re.compile(rb"<%brPh\s.*?</%brPh\s*>" % (PREFIX, PREFIX), re.S)


def read_shared_texts(part: Part) -> list[str]:
    check_well_formed(part)
    return [
        _rich_text(rich) if rich else unescape(plain)
        for run in split_at_tag(plain_blocks(part), b"si")
        for plain, rich in _ITEM.findall(run)
    ]


def _rich_text(xml: bytes) -> str:
    return "".join(map(unescape, _TEXT.findall(_PRONUNCIATION.sub(b"", xml) if b"rPh" in xml else xml)))


class ValueReader:
    """Reads one sheet's values. `texts` takes in the shared ones only if a cell points at one."""

    def __init__(self, read_shared: Callable[[], Sequence[str]], dates_from_1904: bool) -> None:
        self.texts: list[str] = []
        self._read_shared = read_shared
        self._dates_from_1904 = dates_from_1904
        self._places: dict[str, int] = {}

    @cached_property
    def _shared(self) -> tuple[int, NDArray[np.uint8]]:
        """Where the shared texts start in `texts`, and the kind of each."""
        start, shared = len(self.texts), self._read_shared()
        self.texts += shared
        is_filled = np.fromiter(map(bool, shared), bool, len(shared))
        return start, np.where(is_filled, np.uint8(Kind.TEXT), np.uint8(Kind.EMPTY))

    def read(self, scan: Scan) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        """The kind and number of each cell, as a Grid holds them."""
        kinds, numbers = np.zeros(len(scan.rows), np.uint8), np.zeros(len(scan.rows))
        kinds[scan.cells_of(scan.find(Tag.FORMULA))] = Kind.UNCALCULATED
        tags = scan.find(Tag.VALUE)
        cells, (starts, ends) = scan.cells_of(tags), _contents(scan, tags)
        if (np.diff(cells, prepend=-1) <= 0).any():
            raise DamagedFileError("a value is outside any cell")
        types = scan.types[cells]
        for cell_type in np.flatnonzero(np.bincount(types)).tolist():
            # An empty value is a result only for a formula that gives text.
            chosen = np.flatnonzero((types == cell_type) & ((ends > starts) | (cell_type == _RESULT_TEXT)))
            kinds[cells[chosen]], numbers[cells[chosen]] = self._read_typed(
                scan, cell_type, starts[chosen], ends[chosen]
            )
        if len(tags := scan.find(Tag.INLINE)):
            cells = scan.cells_of(tags)
            next_cells = np.append(scan.starts[scan.cell_tags], len(scan.xml))[cells + 1]
            items = [item.partition(b"</is")[0] for item in scan.cut(scan.starts[tags], next_cells)]
            places = {item: self._place(_rich_text(item)) for item in dict.fromkeys(items)}
            kinds[cells], numbers[cells] = _texts(Kind.TEXT, [places[item] for item in items])
        return kinds, numbers

    def _read_typed(
        self, scan: Scan, cell_type: int, starts: Integers, ends: Integers
    ) -> tuple[NDArray[np.uint8] | Kind, NDArray[np.float64]]:
        if cell_type == _NUMBER:
            numbers = _numbers(scan, starts, ends)
            if (finite := np.isfinite(numbers)).all():
                return Kind.NUMBER, numbers
            kinds = np.where(finite, Kind.NUMBER, Kind.ERROR).astype(np.uint8)
            return kinds, np.where(finite, numbers, self._place("#NUM!"))
        if cell_type == _SHARED:
            places, (first, shared_kinds) = _numbers(scan, starts, ends), self._shared
            if not ((places >= 0) & (places < len(shared_kinds))).all():
                raise DamagedFileError("a cell points at a text that is missing")
            return shared_kinds[places.astype(np.intp)], first + places
        texts = list(map(unescape, scan.cut(starts, ends)))
        if cell_type == _BOOLEAN:
            return Kind.BOOLEAN, np.array(
                [text.strip().lower() not in ("0", "false") for text in texts], float
            )
        if cell_type == _DATE:
            return Kind.NUMBER, np.array([self._serial(text.strip()) for text in texts])
        if cell_type in (_ERROR, _RESULT_TEXT, _INLINE_TEXT):
            return _texts(Kind.ERROR if cell_type == _ERROR else Kind.TEXT, list(map(self._place, texts)))
        raise DamagedFileError("a cell has an unknown type")

    def _place(self, text: str) -> int:
        """Where `text` is in `texts`, or -1 for the empty one."""
        if text and text not in self._places:
            self._places[text] = len(self.texts)
            self.texts.append(text)
        return self._places.get(text, -1)

    def _serial(self, iso: str) -> float:
        if ":" in iso[:4]:
            return count_days(time.fromisoformat(iso))
        days = count_days(datetime.fromisoformat(iso))
        if days < 2 and not self._dates_from_1904:  # A time alone may be written on day zero.
            return days
        return float(days_to_serials(days, self._dates_from_1904))


def _texts(kind: Kind, places: list[int]) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    numbers = np.array(places, float)
    return np.where(numbers >= 0, np.uint8(kind), np.uint8(Kind.EMPTY)), numbers


def _contents(scan: Scan, tags: Integers) -> tuple[Integers, Integers]:
    """Where the text of each <v> starts and ends."""
    starts, ends = scan.starts[tags] + len(b"<v>"), scan.starts[tags + 1]
    for unusual in np.flatnonzero(scan.bytes[starts - 1] != ord(">")).tolist():
        close = scan.xml.index(b">", starts[unusual] - 1)
        starts[unusual] = ends[unusual] if scan.xml[close - 1] == ord("/") else close + 1
    if ((ends > starts) & (scan.pairs[ends + 1] != byte_pair(b"/v"))).any():
        raise DamagedFileError("a cell's value is not closed")
    return starts, ends


def _numbers(scan: Scan, starts: Integers, ends: Integers) -> NDArray[np.float64]:
    lengths = ends - starts
    width = int(lengths.max(initial=1))
    if width <= PADDING:
        digits = sliding_window_view(scan.bytes, width)[starts]
        digits *= np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0)
        if not (digits == ord("&")).any():
            return digits.view(f"S{width}").ravel().astype(float)
    return np.array([float(unescape(piece)) for piece in scan.cut(starts, ends)])
