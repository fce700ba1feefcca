"""Putting a snapshot back. Each step compares first, so one that was cut short can be run again.

Cells are written back where they were. A sheet is never swapped for a copy, which would break references.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import xlwings as xw

from neuralyst_xl.hosts.excel.areas import bounding_box
from neuralyst_xl.hosts.excel.edit_session import EditSession
from neuralyst_xl.hosts.excel.names import name_key, parse_name, qualify_name
from neuralyst_xl.hosts.excel.reading import area_of, cells_of
from neuralyst_xl.hosts.excel.systems.dialect import Dialect
from neuralyst_xl.hosts.excel.undo.snapshot import (
    FilledCells,
    Footprint,
    SheetSnapshot,
    Snapshot,
    differing_cells,
    looks_among,
    read_contents,
)
from neuralyst_xl.hosts.excel.write.cells import split_into_patches, write_patch
from neuralyst_xl.hosts.excel.write.looks import draw_looks
from neuralyst_xl.hosts.excel.write.planning import plan_changes
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Change, Write, WriteColumn


def restore(dialect: Dialect, book: xw.Book, snapshot: Snapshot) -> None:
    """Cells, tables, filters, names and sheets. Looks are left as they are."""
    added = snapshot.added
    delete_temporary_sheets(EditSession(dialect, book), snapshot)
    with _open_session(dialect, book, snapshot) as session:
        for name, kept in snapshot.sheets.items():
            if name not in added:
                _restore_sheet(session, name, kept)
        _restore_names(session, snapshot)
    for sheet in list(book.sheets)[::-1] if added else ():
        if sheet.name in added:
            sheet.delete()


def redraw(dialect: Dialect, book: xw.Book, snapshot: Snapshot, changes: Sequence[Change]) -> None:
    """Draw the looks among some changes, and leave every cell's content alone."""
    with _open_session(dialect, book, snapshot) as session:
        draw_looks(session, plan_changes(session, looks_among(changes)))


def _open_session(dialect: Dialect, book: xw.Book, snapshot: Snapshot) -> EditSession:
    session = EditSession(dialect, book)
    session.temporary_names = snapshot.temporary_sheets
    session.keep_selection()
    return session


def delete_temporary_sheets(session: EditSession, snapshot: Snapshot) -> None:
    """A call that failed may have added a sheet whose name we never heard. That one is still blank."""
    known = {*snapshot.existing, *snapshot.sheets}
    for sheet in list(session.book.sheets)[::-1]:
        name = sheet.name
        if name not in known and (
            name in snapshot.temporary_sheets
            or not read_contents(session.dialect, sheet, Footprint(is_whole_sheet=True))
        ):
            sheet.delete()


def _restore_sheet(session: EditSession, name: str, kept: SheetSnapshot) -> None:
    sheet = session.sheet(name)
    _restore_tables(sheet, kept)  # First, since a table refills a header cell that is emptied.
    _restore_filter(session, sheet, kept)
    now = read_contents(session.dialect, sheet, kept.footprint)
    for change in _plan_writes(name, kept, now):
        for patch in split_into_patches(change):
            write_patch(session, sheet, patch)
    _restore_tables(sheet, kept)  # Excel stretches a table over what is written beside it.


def _plan_writes(sheet: str, kept: SheetSnapshot, now: FilledCells) -> Iterator[Write | WriteColumn]:
    differing = differing_cells(kept.before, now)
    if kept.footprint.is_whole_sheet:
        if differing:
            box = bounding_box(Area.cell(*cell) for cell in differing)
            columns = range(box.left, box.right + 1)
            lines = [[kept.before.get((row, at)) for at in columns] for row in range(box.top, box.bottom + 1)]
            yield Write(sheet, box.top, box.left, lines)
        return
    by_column = defaultdict(list)
    for row, column in differing:
        by_column[column].append(row)
    for column, changed in by_column.items():
        # With our own cells between them, the rows make few stretches, and seldom need the clipboard.
        rows = [row for row in range(changed[0], changed[-1] + 1) if kept.footprint.covers(row, column)]
        yield WriteColumn(sheet, column, np.array(rows), [kept.before.get((row, column)) for row in rows])


def _restore_tables(sheet: xw.Sheet, kept: SheetSnapshot) -> None:
    for table in sheet.tables if kept.tables else ():
        earlier = kept.tables.get(table.name)
        if earlier and area_of(table.range) != earlier:
            table.resize(cells_of(sheet, earlier))


def _restore_filter(session: EditSession, sheet: xw.Sheet, kept: SheetSnapshot) -> None:
    if kept.filter and kept.criteria is not None:
        if session.dialect.filter_address(sheet):
            session.dialect.remove_filter(sheet)
        session.dialect.add_filter(cells_of(sheet, kept.filter), kept.criteria)


def _restore_names(session: EditSession, snapshot: Snapshot) -> None:
    earlier = {name_key(change): name for change, name in snapshot.names}
    for defined in list(session.book.names)[::-1] if earlier else ():
        now = parse_name(defined.name, defined.refers_to)
        was = earlier.get(name_key(now), now)
        if was is None:
            defined.delete()
        elif was.sheet and was.area and (was.sheet, was.area) != (now.sheet, now.area):
            cells_of(session.sheet(was.sheet), was.area).name = qualify_name(was)
        elif not was.area and was != now:
            defined.refers_to = f"={was.formula}"
