"""The protocol through which commands see a workbook. The file host and the Excel host both fit it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple, Protocol

from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Change
from neuralyst_xl.sheet.cells.grid import Grid

Cache = Mapping[tuple[str, str], str]  # What is known of large sheets, by sheet and key.
LARGE_SHEET = 50_000  # In cells.


@dataclass(frozen=True)
class Name:
    """A defined name. `sheet` and `area` are None unless it points at one plain range."""

    name: str
    scope: str | None
    formula: str  # Without its `=`.
    sheet: str | None
    area: Area | None


class Book(Protocol):
    @property
    def is_new(self) -> bool:
        """Whether we are making this workbook, from a CSV or another format, and so may lay it out."""

    @property
    def dates_from_1904(self) -> bool: ...

    @property
    def cache(self) -> Cache | None:
        """A sheet's entries go when its cells change. None if the book cannot tell when they do."""

    def sheets(self) -> list[str]:
        """The worksheets in tab order, hidden ones too."""

    def names(self) -> list[Name]: ...

    def read(self, sheet: str) -> Grid: ...

    def formulas(self, sheet: str, area: Area) -> dict[tuple[int, int], str]:
        """The formulas in `area` by row and column, in English A1 form, each with its `=`."""

    def number_format(self, sheet: str, row: int, column: int) -> str: ...

    def count_charts_and_comments(self, sheet: str) -> int:
        """What FreshSheet may remove besides cells. Pictures and shapes always stay."""

    def chart_titles(self, sheet: str) -> list[str]:
        """Of the charts and the axes that have one."""

    def fill_colours(self, sheet: str) -> set[str]:
        """Those that its cells wear, as RRGGBB where they have one. Empty if finding them would be slow."""

    def number_formats(self, sheet: str, column: int, top: int, bottom: int) -> list[FormatRun]:
        """The formats of a column's filled cells between two rows. The first run starts at `top`."""

    def apply(self, changes: Sequence[Change]) -> None:
        """Make all the changes, in order. What cannot be written is refused before anything is."""


class StoredBook(Book, Protocol):
    """A book read from a file. Its changes reach the disk only through `save`."""

    def activate(self, sheet: str) -> None:
        """Make it the sheet that the saved file opens on."""

    def check_saving(self, path: Path) -> None:
        """Refuse, before any work is done, a path that this workbook may not be saved at."""

    def save(self, path: Path, replacing: tuple[int, int] | None = None) -> None:
        """Replaces only the book's own file, or the version of another that `replacing` stamps."""


def unused_sheet_name(book: Book, wanted: str) -> str:
    """`wanted`, or else `wanted 2`, `wanted 3` and so on. Excel ignores letter case in sheets' names."""
    taken = {sheet.casefold() for sheet in book.sheets()}
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in taken)


class FormatRun(NamedTuple):
    """A column's format from this row down to the next run."""

    top: int
    number_format: str
