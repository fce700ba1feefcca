"""A sheet's formulas as the file stores them: plain, shared, array and data table."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError, Part
from neuralyst_xl.hosts.xlsx.parts.markup import unescape
from neuralyst_xl.hosts.xlsx.scan import Scan, Tag
from neuralyst_xl.hosts.xlsx.stream import plain_blocks, split_at_tag
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.formulas.references import Calculation
from neuralyst_xl.sheet.cells.formulas.tokens import shift_formula

_LARGEST_BLOCK = 2**24
_FORMULA = re.compile(rb"<f([^>]*?)(?:/>|>([^<]*))")
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*["']([^"']*)""")
_ANY_FORMULA = re.compile(rb"f(?<=[<:]f)[\s/>]")


def may_have_formulas(sheet: Part) -> bool:
    """Much quicker than reading the sheet."""
    return any(map(may_hold_formula, split_at_tag(plain_blocks(sheet), b"row")))


def may_hold_formula(rows: bytes) -> bool:
    return b"f" in rows and bool(_ANY_FORMULA.search(rows))


class Formulas:
    """Formulas are known by their number, which counts them in the order of the file."""

    def __init__(self) -> None:
        self._rows, self._columns, self._origins = array("q"), array("q"), array("q")
        self._texts: list[str] = []
        self._masters: dict[str, int] = {}
        self.blocks: dict[int, Area] = {}  # The cells that each array formula or data table fills.

    def __len__(self) -> int:
        return len(self._texts)

    @property
    def rows(self) -> Integers:
        return np.asarray(self._rows)

    @property
    def columns(self) -> Integers:
        return np.asarray(self._columns)

    @property
    def origins(self) -> Integers:
        """For each formula, the one whose text it shares: mostly itself."""
        return np.asarray(self._origins)

    def collect(self, scan: Scan) -> None:
        tags = scan.find(Tag.FORMULA)
        cells = scan.cells_of(tags)
        self._rows.extend(scan.rows[cells].tolist())
        self._columns.extend(scan.columns[cells].tolist())
        for start in scan.starts[tags].tolist():
            found = _FORMULA.match(scan.xml, start)
            if not found:
                raise DamagedFileError("a formula is not closed")
            self._add(_attributes(found[1]), unescape(found[2]) if found[2] else "")

    def _add(self, attributes: dict[str, str], text: str) -> None:
        number = origin = len(self._texts)
        match attributes.get("t"):
            case "shared" if text:
                self._masters[attributes.get("si", "")] = number
            case "shared":
                origin = self._masters.get(attributes.get("si", ""), number)
            case "array" if "ref" in attributes:
                self.blocks[number] = Area.parse(attributes["ref"])
            case "dataTable":
                top, left, bottom, right = self.blocks[number] = Area.parse(attributes["ref"])
                above, beside = max(top - 1, 1), max(left - 1, 1)
                # A data table works from the row above it and the column to its left.
                text = f"TABLE({Area(above, beside, above, right)},{Area(top, beside, bottom, beside)})"
        if (block := self.blocks.get(number)) and block.height * block.width > _LARGEST_BLOCK:
            raise DamagedFileError(f"an array formula claims to fill {block}")
        self._origins.append(origin)
        self._texts.append(text)

    def inside(self, area: Area) -> dict[tuple[int, int], str]:
        found = {}
        for number in np.flatnonzero(are_within(area, self.rows, self.columns)).tolist():
            text, down, across = self._source(number)
            if text:
                found[self._rows[number], self._columns[number]] = "=" + shift_formula(text, down, across)
        for number, block in self.blocks.items():
            if block.overlaps(area):
                for row in range(max(block.top, area.top), min(block.bottom, area.bottom) + 1):
                    for column in range(max(block.left, area.left), min(block.right, area.right) + 1):
                        found[row, column] = "=" + self._texts[number]
        return found

    def calculations(self, sheet: str, which: NDArray[np.bool_]) -> Iterator[Calculation]:
        for number in np.flatnonzero(which).tolist():
            row, column = self._rows[number], self._columns[number]
            area = self.blocks.get(number) or Area(row, column, row, column)
            yield Calculation(sheet, area, *self._source(number))

    def _source(self, number: int) -> tuple[str, int, int]:
        """The text that a formula shares, and how far down and across it stands from that text's cell."""
        origin = self._origins[number]
        down, across = self._rows[number] - self._rows[origin], self._columns[number] - self._columns[origin]
        return self._texts[origin], down, across


def are_within(area: Area, rows: Integers, columns: Integers) -> NDArray[np.bool_]:
    return (rows >= area.top) & (rows <= area.bottom) & (columns >= area.left) & (columns <= area.right)


@lru_cache(maxsize=256)
def _attributes(xml: bytes) -> dict[str, str]:
    return {name.decode(): unescape(value) for name, value in _ATTRIBUTE.findall(xml)}
