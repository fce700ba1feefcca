"""A table that has been found: where its headers and rows are."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field

from neuralyst_xl.errors import LISTED_AT_MOST, NeuralystError
from neuralyst_xl.sheet.cells.address import Area, column_number
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.wording import join_first


@dataclass(frozen=True)
class Table:
    """A header row and the data under it. Data with no header row has no `headers`, and so no columns."""

    sheet: str
    header_row: int
    headers: dict[int, str]
    rows: Rows
    mode_column: int | None = None
    holder: Area | None = None  # The Excel table or filter range that must grow over added columns.
    passed_over: Mapping[str, Rows] = field(default_factory=dict)  # Rows that are not data, by the reason.

    @property
    def area(self) -> Area:
        columns = [*self.headers, *filter(None, [self.mode_column])] or [1]
        bottom = int(self.rows[-1]) if len(self.rows) else self.header_row
        return Area(self.header_row, min(columns), bottom, max(columns))

    @property
    def columns_by_key(self) -> dict[str, int]:
        return {header_key(header): column for column, header in self.headers.items()}

    def column_named(self, name: str) -> int:
        """The column with this header or, failing that, this letter."""
        if not self.headers:
            raise NeuralystError(
                f"The data that starts in row {self.header_row} of {self.sheet} has no header row.",
                "Insert a row above it, and type a name for each column.",
            )
        columns = self.columns_by_key
        if header_key(name) in columns:
            return columns[header_key(name)]
        letters = name.strip()
        if letters.isascii() and letters.isalpha() and column_number(letters) in self.headers:
            return column_number(letters)
        close = difflib.get_close_matches(header_key(name), columns, 1)
        guess = f'Did you mean "{self.headers[columns[close[0]]]}"? ' if close else ""
        listed = join_first(list(self.headers.values()), LISTED_AT_MOST)
        raise NeuralystError(
            f'The table at {self.sheet}!{self.area} has no column "{name}".',
            f"{guess}Its columns are {listed}.",
        )
