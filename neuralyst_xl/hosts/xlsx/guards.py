"""Refuse a write that would break something of the user's."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.parts.frame import parse_ref
from neuralyst_xl.hosts.xlsx.sheet_patch import SheetPatch
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area, cell_name
from neuralyst_xl.sheet.cells.formulas.references import WHOLE_SHEET

_ELSEWHERE = "Move it, or choose another place."


def check(patch: SheetPatch) -> None:
    _check_edges(patch)
    if patch.before.frame.is_protected:
        first = patch.edits.first_overwritten(WHOLE_SHEET) or (1, 1)
        raise _refusal(
            patch, first, "The sheet is protected.", "In Excel, choose Review > Unprotect Sheet, and save."
        )
    for part in patch.package.linked(patch.part, "pivotTable"):
        for area in map(parse_ref, patch.package.xml(part).iterfind("{*}location")):
            if cell := (area.top, area.left) if patch.is_fresh else patch.edits.first_overwritten(area):
                raise _refusal(patch, cell, f"This cell is part of the pivot table at {area}.", _ELSEWHERE)
    if not patch.is_fresh:
        _check_merges(patch)
        _check_headers(patch)
        _check_blocks(patch)
        _check_shared_formulas(patch)


def _check_edges(patch: SheetPatch) -> None:
    for step in patch.edits.steps:
        top, left, bottom, right = step.area
        if min(top, left) < 1 or bottom > LAST_ROW or right > LAST_COLUMN:
            raise NeuralystError(
                f"The cells for '{patch.name}' go past Excel's limit of "
                f"{LAST_ROW:,} rows and {LAST_COLUMN:,} columns.",
                "Move the table away from the sheet's edge, or make it smaller.",
            )


def _check_merges(patch: SheetPatch) -> None:
    for area in patch.frame.merged():
        if cell := patch.edits.first_overwritten(area):
            raise _refusal(patch, cell, f"This cell is part of the merged cells {area}.", "Unmerge them.")


def _check_headers(patch: SheetPatch) -> None:
    for table in patch.before.grid.tables:
        top, left, _, right = table.area
        if table.has_header and patch.edits.first_overwritten(Area(top, left, top, right)):
            for column in range(left, right + 1):
                if patch.edits.value_after(patch.kept, top, column) != patch.kept.value(top, column):
                    cause = f"This cell is a header of the table {table.name}."
                    raise _refusal(
                        patch, (top, column), cause, "Rename it in Excel, or choose another place."
                    )


def _check_blocks(patch: SheetPatch) -> None:
    """An array formula may be replaced as a whole, as in Excel."""
    for area in patch.before.formulas.blocks.values():
        if area.height * area.width > 1 and (cell := patch.edits.first_overwritten(area)):
            rows, columns = np.mgrid[area.top : area.bottom + 1, area.left : area.right + 1].reshape(2, -1)
            if not patch.edits.overwrites(rows, columns).all():
                cause = f"This cell is part of the array formula or data table at {area}."
                raise _refusal(patch, cell, cause, _ELSEWHERE)


def _check_shared_formulas(patch: SheetPatch) -> None:
    formulas = patch.before.formulas
    gone = patch.edits.overwrites(formulas.rows, formulas.columns)
    orphans = formulas.origins[gone[formulas.origins] & ~gone]
    if len(orphans):
        cell = int(formulas.rows[orphans[0]]), int(formulas.columns[orphans[0]])
        cause = "This cell holds a formula that the cells filled from it share."
        raise _refusal(patch, cell, cause, "Clear it in Excel, or choose another place.")


def _refusal(patch: SheetPatch, cell: tuple[int, int], cause: str, cure: str) -> NeuralystError:
    return NeuralystError(cause, cure, patch.name, cell_name(*cell))
