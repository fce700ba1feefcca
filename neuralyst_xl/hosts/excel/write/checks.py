"""What Excel would refuse halfway, found before anything is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import xlwings as xw

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.excel.edit_session import EditSession
from neuralyst_xl.hosts.excel.reading import area_of, cells_of, filter_area
from neuralyst_xl.hosts.excel.write.cells import Patch, PatchRow
from neuralyst_xl.hosts.xlsx.cells import LONGEST_FORMULA
from neuralyst_xl.sheet.cells.address import LAST_ROW, LONGEST_TEXT, Area, cell_name
from neuralyst_xl.sheet.cells.changes import Change, DefineName, Formula, GrowTable


def refuse_protected(session: EditSession, changes: Sequence[Change], existing: set[str]) -> None:
    for name in dict.fromkeys(change.sheet for change in changes if not isinstance(change, DefineName)):
        if name.casefold() not in existing:
            session.refuse_protected_structure(f"the sheet {name} cannot be added")
        elif session.dialect.is_protected(session.sheet(name)):
            raise NeuralystError(
                f"The sheet {name} is protected.", "Choose Review > Unprotect Sheet, and try again.", name
            )


def refuse_to_lose_filter(session: EditSession, change: GrowTable) -> None:
    sheet = session.sheet(change.sheet)
    now = filter_area(session.dialect, sheet)  # An earlier change in the list may stretch it to `old`.
    if now and now.overlaps(change.old) and session.dialect.criteria(sheet, now.width) is None:
        raise lost_filter_error(change)


def lost_filter_error(change: GrowTable) -> NeuralystError:
    return NeuralystError(
        "The filter has to be stretched over the new columns, and one of its conditions would be lost.",
        "Choose Data > Clear, try again, and then filter again.",
        change.sheet,
        cell_name(change.old.top, change.old.left),
    )


def refuse_tables_that_cannot_grow(session: EditSession, change: GrowTable) -> None:
    for table in session.sheet(change.sheet).tables:
        area = area_of(table.range)
        if not area.overlaps(change.old):
            if area.overlaps(change.new):
                cause = f"The table {table.name} leaves its neighbour no room to grow."
                raise NeuralystError(cause, "Move it.", change.sheet, cell_name(area.top, area.left))
        elif change.new.bottom > area.bottom and table.show_totals:
            raise NeuralystError(
                f"The table {table.name} cannot grow past its totals row.",
                "Turn off Table Design > Total Row, and try again.",
                change.sheet,
                cell_name(area.bottom, area.left),
            )


def past_edge_error(sheet: str, whole: Area) -> NeuralystError:
    cause = f"The results would go past the edge of the sheet {sheet}."
    if whole.bottom == LAST_ROW:
        return NeuralystError(cause, "Move the table away from the edge.")
    return NeuralystError(
        f"{cause} In Compatibility Mode it has only {whole.bottom:,} rows and {whole.right:,} columns.",
        "Save the workbook as .xlsx, close it, open it again, and try again.",
    )


def refuse_long_entries(sheet: str, patch: Patch) -> None:
    for row, cells in patch.lines:
        for column, cell in enumerate(cells, patch.left):
            text, limit = (cell.text, LONGEST_FORMULA) if isinstance(cell, Formula) else (cell, LONGEST_TEXT)
            if isinstance(text, str) and len(text) > limit:
                cause = f"This cell would have {len(text):,} characters, and Excel's limit is {limit:,}."
                raise NeuralystError(cause, "", sheet, cell_name(row, column))


def split_around_obstacles(sheet: xw.Sheet, patch: Patch) -> Iterator[Patch]:
    """The patch in pieces that no merged cell or array formula lies in."""
    if not find_obstacle(sheet, patch.area):
        yield patch
    elif len(patch.lines) > 1:
        for half in patch.halves():
            yield from split_around_obstacles(sheet, half)
    else:
        _refuse_obstacle(sheet, patch.left, patch.lines[0])
        yield patch


def _refuse_obstacle(sheet: xw.Sheet, left: int, line: PatchRow) -> None:
    for column in range(left, left + len(line.cells)):
        if found := find_obstacle(sheet, Area.cell(line.row, column)):
            raise found.at(sheet.name, cell_name(line.row, column))


def find_obstacle(sheet: xw.Sheet, area: Area) -> NeuralystError | None:
    """Over several cells, Excel answers neither True nor False where they differ."""
    cells = cells_of(sheet, area)
    if cells.merge_cells is not False:
        return NeuralystError("This cell is merged with others, so it cannot be written.", "Unmerge it.")
    if cells.has_array is not False:
        return NeuralystError("This cell is part of an array formula.", "Move or delete the formula.")
    return None
