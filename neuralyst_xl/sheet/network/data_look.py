"""The look of a data sheet that we make: from a CSV, as a template or as a sample."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.data import Mode
from neuralyst_xl.sheet.area.blocks import as_text
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Change, DropDown, Format, Freeze, Heights, Style, Widths
from neuralyst_xl.sheet.cells.grid import Kind
from neuralyst_xl.sheet.network.column_guesses import number_format_of
from neuralyst_xl.sheet.network.new_columns import column_width
from neuralyst_xl.sheet.parsing.dates import are_compact_dates
from neuralyst_xl.sheet.tables.table import Table

_SAMPLE = 50
_WIDEST, _WIDEST_TEXT = 30, 80
_LONGEST_WORD = 20
_LABEL_WIDTH = 6
_SCREEN_WIDTH = 120  # In characters, as all these widths are.
_MOST_LINES = 3
_LINE_POINTS = 15.0


def flag_drop_down(table: Table) -> Change:
    column = table.mode_column or 1
    cells = Area(table.header_row + 1, column, max(table.area.bottom, table.header_row + 1), column)
    return DropDown(table.sheet, cells, tuple(mode.name for mode in Mode if mode))


def lay_out(
    book: Book, table: Table, scaling_rows: Mapping[Mode, int], dates: Collection[int] = ()
) -> list[Change]:
    sheet, grid = table.sheet, book.read(table.sheet)
    changes: list[Change] = [Freeze(sheet, table.header_row)] if table.header_row <= 10 else []
    looks = {column: _choose_look(book, table, column, scaling_rows, dates) for column in table.headers}
    widths = {column: width for column, (width, _) in looks.items()}
    for column, (_, body) in looks.items():
        header = replace(styles.COLUMN_HEADER, align=body.align)
        changes.append(Format(sheet, Area.cell(table.header_row, column), header))
        if body.align != "right" and len(grid.column(column)) > 1:
            changes.append(Format(sheet, Area(table.header_row + 1, column, table.area.bottom, column), body))
    are_flags_in_view = sum(widths[c] for c in widths if c <= (table.mode_column or 0)) <= _SCREEN_WIDTH
    for mode, row in scaling_rows.items():
        texts = {column: as_text(grid.value(row, column)) for column in sorted(looks)}
        labelled = None if are_flags_in_view else next((c for c, text in texts.items() if text), None)
        for column, (_, body) in looks.items():
            style = _style_scaling_cell(mode, body, has_label=column == labelled != table.mode_column)
            changes.append(Format(sheet, Area.cell(row, column), style))
        if labelled:
            widths[labelled] = looks[labelled][0] + _LABEL_WIDTH
    if row := scaling_rows.get(Mode.SYMBOL, 0):
        lines = max(math.ceil(len(as_text(grid.value(row, c))) / (widths[c] - 2)) for c in widths)
        changes.append(Heights(sheet, {row: _LINE_POINTS * min(lines, _MOST_LINES)}))
    return [*changes, Widths(sheet, widths)]


def _choose_look(
    book: Book, table: Table, column: int, scaling_rows: Mapping[Mode, int], dates: Collection[int]
) -> tuple[float, Style]:
    """A column's width and style. Numbers stand right, words are centred, and longer text stands left."""
    grid, own_format = book.read(table.sheet), number_format_of(book, table, column)
    cells = grid.column(column).between(table.header_row + 1, table.header_row + _SAMPLE)
    cells = cells[~np.isin(cells.rows, list(scaling_rows.values()))]
    longest = max((len(as_text(value)) for value in grid.values(cells)), default=0)
    least = column_width(table.headers[column])
    if 2 * (cells.kinds == Kind.NUMBER).sum() > len(cells):
        # Of numbers, only MIN and MAX take this style. Beside dates such as 20240131 they are serial numbers.
        shown = "yyyymmdd" if column in dates and are_compact_dates(cells.numbers).any() else own_format
        return max(least, min(longest + 2, _WIDEST)), Style(number_format=shown, align="right")
    # Text is not wrapped: LibreOffice leaves the rows as low as they were, and the lines overlap.
    body = Style(number_format=own_format, align="left" if longest > _LONGEST_WORD else "center")
    return max(least, min(longest + 2, _WIDEST_TEXT)), body


def _style_scaling_cell(mode: Mode, body: Style, *, has_label: bool) -> Style:
    """The label is in the number format, so the cell holds only its value."""
    label = f'"{mode.name}: "' if has_label else ""
    shown = body.number_format.replace("@", "General")
    if mode == Mode.SYMBOL:  # As text, a typed list such as 1,2 stays a list in every locale.
        shown = f"{label}@"
    elif label:
        number = shown.partition(";")[0]
        shown = f"{label}{number};{label}-{number};{label}{number};{label}@"
    wraps = mode == Mode.SYMBOL
    return replace(
        body, italic=True, colour=styles.GREY, fill=styles.PALE_GREY, number_format=shown, wrap=wraps
    )
