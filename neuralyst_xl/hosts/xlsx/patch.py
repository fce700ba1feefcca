"""Apply a list of changes to a copy of a workbook, so that a refusal leaves the original as it was."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from neuralyst_xl.hosts.xlsx import guards
from neuralyst_xl.hosts.xlsx.contents import Contents, existing_sheet
from neuralyst_xl.hosts.xlsx.edits import Cleared
from neuralyst_xl.hosts.xlsx.outdated import find_outdated_cells
from neuralyst_xl.hosts.xlsx.parts.archive import check_unpacked_size
from neuralyst_xl.hosts.xlsx.parts.styles import Styles
from neuralyst_xl.hosts.xlsx.parts.workbook import PRINT_AREA
from neuralyst_xl.hosts.xlsx.sheet_patch import SheetPatch, new_sheet
from neuralyst_xl.sheet.cells import changes as to
from neuralyst_xl.sheet.cells.changes import Change


def apply_patch(before: Contents, changes: Sequence[Change]) -> Contents:
    patch = _Patch(before)
    for change in changes:
        patch.take(change)
    return patch.finish()


class _Patch:
    def __init__(self, before: Contents) -> None:
        self._before = before
        self._workbook = before.workbook.copy()
        self._sheets: dict[str, SheetPatch] = {}
        self._entries: list[to.CacheEntry] = []

    @cached_property
    def _styles(self) -> Styles:
        return Styles(self._workbook)

    def _sheet(self, name: str) -> SheetPatch:
        if name not in self._sheets:
            name = existing_sheet(self._workbook, name)
        if name not in self._sheets:
            self._sheets[name] = SheetPatch(self._workbook, name, self._before.worksheet(name))
        return self._sheets[name]

    def take(self, change: Change) -> None:
        workbook = self._workbook
        match change:
            case to.DefineName(name, sheet, area, scope):
                formula = area.absolute(existing_sheet(workbook, sheet))
                workbook.define(name, scope and existing_sheet(workbook, scope), formula)
            case to.CacheEntry():
                self._entries.append(change)
            case to.PrintArea(sheet, area, breaks):
                self.take(to.DefineName(PRINT_AREA, sheet, area, sheet))
                self._sheet(sheet).frame.break_pages(breaks)
            case to.FreshSheet(sheet):
                if workbook.worksheet_called(sheet) is None:
                    self._sheets[sheet] = new_sheet(workbook, sheet)
                self._sheet(sheet).refresh(change)
            case _:
                self._take_for(self._sheet(change.sheet), change)

    def _take_for(self, sheet: SheetPatch, change: Change) -> None:
        match change:
            case to.Write(_, top, left, rows):
                sheet.edits.write(top, left, rows)
            case to.WriteColumn(_, column, rows, values):
                sheet.edits.write_column(column, rows, values)
            case to.Clear(_, area):
                sheet.edits.steps.append(Cleared(area))
                sheet.frame.clear(area)
            case to.Format(_, area, style):
                sheet.edits.style(area, self._styles.number(style))
            case to.FormatLike(_, area, row, column):
                sheet.edits.style(area, sheet.before.style(row, column))
            case to.Widths(_, characters):
                sheet.frame.set_widths(characters)
            case to.Heights(_, points):
                sheet.edits.heights.update(points)
            case to.Freeze(_, rows, columns):
                sheet.frame.freeze(rows, columns)
            case to.DropDown(_, area, choices):
                sheet.frame.offer(area, choices)
            case to.GrowTable():
                sheet.growth.append(change)
            case to.Chart():
                sheet.charts.append(change)
            case _:
                raise TypeError(f"a stored workbook cannot take {type(change).__name__}")

    def finish(self) -> Contents:
        for sheet in self._sheets.values():
            sheet.grow_tables()
            guards.check(sheet)
            formulas = sheet.before.formulas
            if len(formulas) and (
                sheet.is_fresh or sheet.edits.overwrites(formulas.rows, formulas.columns).any()
            ):
                self._workbook.forget_calculation_order()
        outdated = find_outdated_cells(self._before, self._workbook, self._sheets)
        for name, cells in outdated.items():
            self._sheet(name).edits.outdated = cells
            self._workbook.recalculate_on_opening()
        for sheet in self._sheets.values():
            sheet.write()
        check_unpacked_size([part.size for part in self._workbook.package.parts()])
        after = self._before.after(self._workbook, self._sheets)
        # Whoever made an entry did not know of the formulas that have now lost their values.
        after.cache |= {
            (each.sheet, each.key): each.text for each in self._entries if each.sheet not in outdated
        }
        for name, sheet in self._sheets.items():
            if not sheet.may_have_formulas:
                after.note_no_formulas(name)
        return after
