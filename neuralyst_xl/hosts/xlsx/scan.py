"""Find the rows and cells in a run of a worksheet's XML, with array operations on its bytes.

The scan knows the spelling that Excel and most programs use: no prefixes, double quotes, and an `r` on each
row and cell. Any other legal spelling is first rewritten into that one by an XML parser.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError
from neuralyst_xl.hosts.xlsx.parts.markup import Element, local_name, namespace, parse, prefix_declarations
from neuralyst_xl.hosts.xlsx.stream import SheetStream
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area, cell_name

PADDING = 64  # Zeros after the bytes, so that looking ahead needs no test for the end.
ROW_END = LAST_COLUMN + 1  # In a key, a row's closing tag counts as this column, and its opening tag as 0.
COLUMN_BITS = 15


class Tag(IntEnum):
    OTHER = 0
    ROW = 1
    CELL = 2
    VALUE = 3
    FORMULA = 4
    INLINE = 5
    CLOSE_R = 6  # </row>, but also the </r> of rich text.


def byte_pair(letters: bytes) -> int:
    return int.from_bytes(letters, "little")


def _tags_by_first_pair() -> NDArray[np.uint8]:
    table = np.zeros(2**16, np.uint8)
    for letter, tag in ((b"c", Tag.CELL), (b"v", Tag.VALUE), (b"f", Tag.FORMULA)):
        table[[byte_pair(letter + bytes([after])) for after in b" \t\r\n/>"]] = tag
    table[[byte_pair(b"ro"), byte_pair(b"is"), byte_pair(b"/r")]] = Tag.ROW, Tag.INLINE, Tag.CLOSE_R
    return table


_TAGS = _tags_by_first_pair()


def cell_key(rows: Integers, columns: Integers | int) -> Integers:
    """One number for a cell, which sorts as the file does."""
    return rows << COLUMN_BITS | columns


class _UnusualXml(DamagedFileError):
    pass


class Scan:
    """Arrays with an entry for each tag (`starts`, `tags`), each row (`row_...`) or each cell (the rest)."""

    def __init__(self, xml: bytes) -> None:
        self.xml = xml
        padded = xml + bytes(PADDING)
        self.bytes = np.frombuffer(padded, np.uint8)
        self.pairs: NDArray[np.uint16] = np.ndarray(len(padded) - 1, "<u2", padded, strides=(1,))
        marks = np.flatnonzero((self.bytes == ord("<")) | (self.bytes == ord("=")))
        opens = self.bytes.take(marks) == ord("<")
        self.starts = np.append(marks.compress(opens), len(xml))
        self.tags = _TAGS.take(self.pairs[self.starts + 1])
        self.row_tags, self.cell_tags = self.find(Tag.ROW), self.find(Tag.CELL)
        self._read_attributes(marks, np.flatnonzero(~opens))

    def find(self, tag: Tag) -> Integers:
        return np.flatnonzero(self.tags == tag.value)

    def cells_of(self, tags: Integers) -> Integers:
        """The cell that each of these tags is in."""
        return np.searchsorted(self.cell_tags, tags) - 1

    def cut(self, starts: Integers, ends: Integers) -> list[bytes]:
        xml = self.xml
        return [xml[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def row_ends(self) -> Integers:
        closing = self.find(Tag.CLOSE_R)
        return closing[self.bytes[self.starts[closing] + 3] == ord("o")]

    def _read_attributes(self, marks: Integers, equal_marks: Integers) -> None:
        signs = marks.take(equal_marks)
        owners = equal_marks - np.arange(1, len(signs) + 1)
        owner_tags = self.tags.take(owners)
        in_row, in_cell = owner_tags == Tag.ROW.value, owner_tags == Tag.CELL.value
        names = self.bytes.take(signs - 1)
        if ((in_row | in_cell) & ((self.bytes.take(signs + 1) != ord('"')) | (names <= ord(" ")))).any():
            raise _UnusualXml("an attribute is not well-formed")
        has_one_letter = self.bytes.take(signs - 2) <= ord(" ")
        in_row &= has_one_letter
        in_cell &= has_one_letter

        def values(name: str, inside: NDArray[np.bool_], tags: Integers) -> tuple[Integers | slice, Integers]:
            """Which of `tags` have the one-letter attribute, and where its values start."""
            chosen = np.flatnonzero(inside & (names == ord(name)))
            which = slice(None) if len(chosen) == len(tags) else np.searchsorted(tags, owners.take(chosen))
            return which, signs.take(chosen) + 2

        row_numbers, addresses = (
            values("r", in_row, self.row_tags)[1],
            values("r", in_cell, self.cell_tags)[1],
        )
        if (len(row_numbers), len(addresses)) != (len(self.row_tags), len(self.cell_tags)):
            raise _UnusualXml("a row or a cell has no address")
        self.row_numbers = self._whole_numbers(row_numbers)
        counts = np.diff(np.searchsorted(self.cell_tags, self.row_tags), append=len(self.cell_tags))
        self.rows = np.repeat(self.row_numbers, counts)
        self.columns = self._numerals(addresses, ord("A"), 26, 1)[0]
        if len(self.rows) != len(self.columns) or not self.columns.all():
            raise _UnusualXml("a cell has no row or no column")

        self.row_styles = np.zeros(len(self.row_tags), np.int64)
        self.styles = np.zeros(len(self.cell_tags), np.int64)
        self.types = np.full(len(self.cell_tags), byte_pair(b'n"'), np.uint16)
        which, starts = values("s", in_row, self.row_tags)
        self.row_styles[which] = self._whole_numbers(starts)
        which, starts = values("s", in_cell, self.cell_tags)
        self.styles[which] = self._whole_numbers(starts)
        which, starts = values("t", in_cell, self.cell_tags)
        self.types[which] = self.pairs[starts]
        if b"&" in self.xml and any((self.bytes[starts + ahead] == ord("&")).any() for ahead in (0, 1)):
            raise _UnusualXml("a cell has an unknown type")

    def _whole_numbers(self, starts: Integers) -> Integers:
        numbers, ends = self._numerals(starts, ord("0"), 10, 0)
        if (self.bytes.take(ends) != ord('"')).any():
            raise _UnusualXml("a row or a style is not a whole number")
        return numbers

    def _numerals(self, starts: Integers, lowest: int, base: int, worth: int) -> tuple[Integers, Integers]:
        """The numbers written from `starts` on, and where they end. The digit `lowest` is worth `worth`."""
        numbers, ends = np.zeros(len(starts), np.int64), starts.copy()
        for _ in range(10):
            digits = self.bytes.take(ends) - np.uint8(lowest)
            going = digits < base
            if not going.any():
                break
            numbers = np.where(going, numbers * base + digits + worth, numbers)
            ends += going
        return numbers, ends


def scan_rows(stream: SheetStream) -> Iterator[Scan]:
    """The sheet's rows in order. Their XML has no prefixes, whatever the file had."""
    *sections, holder = stream.opening()
    for section in sections:
        if local_name(section) == "dimension" and (claimed := re.search(r"\d+$", section.get("ref", ""))):
            _check_limits(int(claimed[0]), 0)
    prefixes = [
        prefix.encode() for prefix, uri in holder.nsmap.items() if prefix and uri == namespace(holder)
    ]
    last_row = 0
    for xml in stream.rows():
        for prefix in prefixes:
            xml = xml.replace(b"<%s:" % prefix, b"<").replace(b"</%s:" % prefix, b"</")
        try:
            if b"xmlns" in xml:
                raise _UnusualXml
            scan = Scan(xml)
        except _UnusualXml:
            scan = Scan(_normalise_xml(xml, holder, last_row))
        if len(scan.row_numbers):
            _check_places(scan, last_row)
            last_row = int(scan.row_numbers[-1])
            yield scan


def _check_limits(row: int, column: int) -> None:
    if row > LAST_ROW or column > LAST_COLUMN:
        raise NeuralystError(
            f"A sheet goes past Excel's limit of {LAST_ROW:,} rows and {LAST_COLUMN:,} columns.",
            "Split the table, or use a sample of its rows.",
        )


def _check_places(scan: Scan, last_row: int) -> None:
    _check_limits(int(scan.row_numbers.max()), int(scan.columns.max(initial=0)))
    rows_ascend = (np.diff(scan.row_numbers, prepend=last_row) > 0).all()
    if not rows_ascend or (np.diff(cell_key(scan.rows, scan.columns)) <= 0).any():
        raise DamagedFileError("a sheet's rows or cells are out of order")


def _normalise_xml(xml: bytes, holder: Element, last_row: int) -> bytes:
    rows = parse([f"<rows{prefix_declarations(holder)}>".encode(), xml, b"</rows>"])
    for element in rows.iter(f"{{{namespace(holder)}}}*"):
        element.tag = local_name(element)
    for row in rows.iterfind("row"):
        named = (Area.parse(address).top for cell in row if (address := cell.get("r")))
        last_row = int(row.get("r") or next(named, last_row + 1))
        row.set("r", str(last_row))
        column = 0
        for cell in row.iterfind("c"):
            column = Area.parse(address).left if (address := cell.get("r")) else column + 1
            cell.set("r", cell_name(last_row, column))
        for element in (row, *row):
            if (style := element.get("s")) is not None:
                element.set("s", str(int(style or 0)))
    whole = etree.tostring(rows, encoding="UTF-8", xml_declaration=False)
    return whole[whole.index(b">") + 1 : -len(b"</rows>")]
