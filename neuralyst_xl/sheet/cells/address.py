"""Cell addresses. Rows and columns count from 1, as in Excel."""

from __future__ import annotations

import re
from typing import NamedTuple

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384
LONGEST_TEXT = 32_767  # In one cell.

_CORNER = re.compile(r"(?:\$?([A-Za-z]{1,3}))?(?:\$?([0-9]{1,7}))?")


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, remainder = divmod(column - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return letters


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def quote_sheet(sheet: str) -> str:
    """A sheet's name as a formula spells it."""
    return "'" + sheet.replace("'", "''") + "'"


class Area(NamedTuple):
    """A rectangle of cells, edges included."""

    top: int
    left: int
    bottom: int
    right: int

    @staticmethod
    def cell(row: int, column: int) -> Area:
        return Area(row, column, row, column)

    @staticmethod
    def parse(text: str) -> Area:
        """Read `B2`, `$B$2:$D$9`, `B:D` or `2:9`. Anything else is a ValueError."""
        corners = [_CORNER.fullmatch(corner) for corner in text.strip().split(":")]
        first, last = corners[0], corners[-1]
        if len(corners) > 2 or not first or not last:
            raise ValueError(f"not a cell or a range: {text}")
        given = [bool(part) for part in first.groups()]
        if given != [bool(part) for part in last.groups()] or not (any if len(corners) == 2 else all)(given):
            raise ValueError(f"not a cell or a range: {text}")
        left, right = sorted(column_number(c[1]) for c in (first, last)) if first[1] else (1, LAST_COLUMN)
        top, bottom = sorted(int(c[2]) for c in (first, last)) if first[2] else (1, LAST_ROW)
        if top < 1 or bottom > LAST_ROW or right > LAST_COLUMN:
            raise ValueError(f"beyond the edge of a sheet: {text}")
        return Area(top, left, bottom, right)

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    def column(self, number: int) -> Area:
        """The same rows in one column of the sheet."""
        return self._replace(left=number, right=number)

    def row(self, index: int) -> Area:
        """One of the area's own rows, counted from 0."""
        return self._replace(top=self.top + index, bottom=self.top + index)

    def list_cells(self) -> list[str]:
        columns = range(self.left, self.right + 1)
        return [cell_name(row, column) for row in range(self.top, self.bottom + 1) for column in columns]

    def contains(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def overlaps(self, other: Area) -> bool:
        return (
            self.top <= other.bottom
            and other.top <= self.bottom
            and self.left <= other.right
            and other.left <= self.right
        )

    def absolute(self, sheet: str | None = None) -> str:
        """`$B$2:$D$9`, or `'Sheet'!$B$2:$D$9`."""
        corners = dict.fromkeys([(self.top, self.left), (self.bottom, self.right)])
        cells = ":".join(f"${column_letters(column)}${row}" for row, column in corners)
        return cells if sheet is None else f"{quote_sheet(sheet)}!{cells}"

    def __str__(self) -> str:
        return self.absolute().replace("$", "")
