"""Finding the edits, made since a snapshot, that putting it back would discard or break."""

from __future__ import annotations

import re

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.excel.edit_session import EditSession
from neuralyst_xl.hosts.excel.names import name_key, read_names
from neuralyst_xl.hosts.excel.reading import area_of, filter_area, read_formulas
from neuralyst_xl.hosts.excel.undo.snapshot import (
    FilledCells,
    Snapshot,
    differing_cells,
    is_same,
    read_contents,
    written_cells,
)
from neuralyst_xl.sheet.cells import changes as c
from neuralyst_xl.sheet.cells.address import cell_name, quote_sheet

_CURE = "Nothing was undone. If you can do without that edit, take it back, and try again."


def refuse_later_edits(session: EditSession, snapshot: Snapshot, is_complete: bool) -> None:
    """Where a write or an undo was cut short, a cell may hold what it had or what it was to get."""
    present = session.dialect.sheet_names(session.book)
    for name, kept in snapshot.sheets.items():
        if name not in present:
            if is_complete or name not in snapshot.added:
                raise NeuralystError(
                    f"The sheet {name} has been renamed or deleted since the command.", _CURE
                )
            continue
        now = read_contents(session.dialect, session.sheet(name), kept.footprint)
        edited = (
            differing_cells(kept.after or {}, now)
            if is_complete
            else _cells_edited_by_user(snapshot, name, now)
        )
        if edited:
            raise NeuralystError(
                "This cell has changed since the command.", _CURE, name, cell_name(*edited[0])
            )
        _refuse_resized_table(session, snapshot, name, is_complete)
        _refuse_added_chart(session, snapshot, name, is_complete)
    _refuse_moved_names(session, snapshot)
    _refuse_new_references(session, snapshot, present)


def _cells_edited_by_user(snapshot: Snapshot, sheet: str, now: FilledCells) -> list[tuple[int, int]]:
    kept = snapshot.sheets[sheet]
    unexplained = set(differing_cells(kept.before, now))
    unexplained -= {cell for cell in unexplained if cell not in now and kept.footprint.empties(*cell)}
    if kept.after is not None:
        unexplained &= set(differing_cells(kept.after, now))
    for change in snapshot.changes:
        for row, column, content in written_cells(change) if change.sheet == sheet else ():
            if _reads_back_as(content, now.get((row, column))):
                unexplained.discard((row, column))
    return sorted(unexplained)


def _reads_back_as(written: c.Content, read: c.Content) -> bool:
    if isinstance(written, c.Formula):  # Excel spells a formula in its own way.
        return isinstance(read, c.Formula)
    return is_same(None if written == "" else written, read)


def _refuse_resized_table(session: EditSession, snapshot: Snapshot, name: str, is_complete: bool) -> None:
    kept, sheet = snapshot.sheets[name], session.sheet(name)
    grown = [one.new for one in snapshot.changes if isinstance(one, c.GrowTable) and one.sheet == name]
    if not (grown and is_complete):
        return
    areas = [area_of(table.range) for table in sheet.tables]
    if kept.filter and (filtered := filter_area(session.dialect, sheet)):
        areas.append(filtered)
    for area in areas:
        if area.overlaps(grown[-1]) and area not in grown:
            cell = cell_name(area.top, area.left)
            raise NeuralystError("This table has been resized since the command.", _CURE, name, cell)


def _refuse_added_chart(session: EditSession, snapshot: Snapshot, name: str, is_complete: bool) -> None:
    if name in snapshot.added or (is_complete and snapshot.sheets[name].footprint.is_whole_sheet):
        ours = sum(isinstance(change, c.Chart) and change.sheet == name for change in snapshot.changes)
        if len(session.sheet(name).charts) > ours:
            raise NeuralystError(
                f"A chart has been added to the sheet {name} since the command.", _CURE, name
            )


def _refuse_moved_names(session: EditSession, snapshot: Snapshot) -> None:
    if not snapshot.names:
        return
    now = {name_key(name): name for name in read_names(session.book)}
    for change, earlier in snapshot.names:
        found = now.get(name_key(change))
        if found and found != earlier and (found.sheet, found.area) != (change.sheet, change.area):
            raise NeuralystError(f"The name {change.name} has moved since the command.", _CURE)


def _refuse_new_references(session: EditSession, snapshot: Snapshot, present: list[str]) -> None:
    """A formula that uses a sheet, a name or a table's column that goes would become an error."""
    if not (spellings := _reference_patterns(snapshot)):
        return
    mention = re.compile("|".join(spellings), re.IGNORECASE)
    cause = "uses a sheet, a name or a column that the command added, and Undo would break it."
    for name in (name for name in present if name not in snapshot.added):
        sheet, kept = session.sheet(name), snapshot.sheets.get(name)
        for cell, formula in read_formulas(session.dialect, sheet, area_of(sheet.used_range)).items():
            if mention.search(formula) and not (kept and kept.footprint.covers(*cell)):
                raise NeuralystError(f"This formula {cause}", _CURE, name, cell_name(*cell))
    ours = {name_key(change) for change, _ in snapshot.names}
    for defined in read_names(session.book):
        is_ours = name_key(defined) in ours or defined.scope in snapshot.added
        if mention.search(defined.formula) and not is_ours:
            raise NeuralystError(f"The name {defined.name} {cause}", _CURE)


def _reference_patterns(snapshot: Snapshot) -> list[str]:
    spellings = [rf"(?<![\w.\]]){re.escape(sheet)}!" for sheet in snapshot.added]
    spellings += [re.escape(f"{quote_sheet(sheet)}!") for sheet in snapshot.added]
    spellings += [rf"\b{re.escape(change.name)}\b" for change, earlier in snapshot.names if not earlier]
    for change in snapshot.changes:
        if isinstance(change, c.GrowTable):
            after = snapshot.sheets[change.sheet].after or {}
            added = range(change.old.right + 1, change.new.right + 1)
            headers = (after.get((change.new.top, column)) for column in added)
            spellings += [rf"[\[@]{re.escape(header)}\]" for header in headers if isinstance(header, str)]
    return spellings
