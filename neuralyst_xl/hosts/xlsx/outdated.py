"""Find the user's formulas whose stored values our changes make wrong."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.hosts.xlsx.contents import Contents
from neuralyst_xl.hosts.xlsx.parts.tables import tables_of
from neuralyst_xl.hosts.xlsx.parts.workbook import WorkbookPart
from neuralyst_xl.hosts.xlsx.sheet_patch import SheetPatch
from neuralyst_xl.sheet.cells.formulas.references import References
from neuralyst_xl.sheet.cells.grid import Cells, Grid, Kind, Rows, unite_rows


def find_outdated_cells(
    before: Contents, after: WorkbookPart, patches: Mapping[str, SheetPatch]
) -> dict[str, dict[int, Integers]]:
    """Their rows, by sheet and column. A formula that we have just written has its right value."""
    if not any(patch.edits.steps or patch.is_fresh for patch in patches.values()):
        return {}
    kept = {sheet: _kept_formulas(before, sheet, patches.get(sheet)) for sheet in before.parts}
    if not any(which.any() for which in kept.values()):
        return {}
    parts = after.worksheets()
    tables = [
        entry for sheet, part in parts.items() for entry in tables_of(after.package, sheet, part).values()
    ]
    dependents = References(list(parts), after.names(), lambda: tables).dependents(
        (one for sheet, which in kept.items() for one in before.formulas(sheet).calculations(sheet, which)),
        (changed for patch in patches.values() for changed in _find_changed(patch)),
    )
    found: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for sheet, (top, left, bottom, right) in dependents:
        for column in range(left, right + 1):
            found[sheet][column] += range(top, bottom + 1)
    return {sheet: {column: np.unique(rows) for column, rows in by.items()} for sheet, by in found.items()}


def _kept_formulas(before: Contents, sheet: str, patch: SheetPatch | None) -> NDArray[np.bool_]:
    formulas = before.formulas(sheet)
    if patch is None or patch.is_fresh:
        return np.full(len(formulas), patch is None)
    return ~patch.edits.overwrites(formulas.rows, formulas.columns)


def _find_changed(patch: SheetPatch) -> Iterator[tuple[str, int, Rows]]:
    old, new = patch.before.grid, patch.grid_after
    for column in old.columns.keys() | new.columns.keys():
        if old.column(column) is not new.column(column):
            rows = unite_rows(old.column(column).rows, new.column(column).rows)
            was, now = old.column(column).at(rows), new.column(column).at(rows)
            same = (was.kinds == now.kinds) & (now.kinds != Kind.UNCALCULATED.value)
            worded = same & np.isin(now.kinds, [Kind.TEXT, Kind.ERROR])
            same &= was.numbers == now.numbers
            same[worded] = _texts(old, was[worded]) == _texts(new, now[worded])
            yield patch.name, column, rows[~same]


def _texts(grid: Grid, cells: Cells) -> NDArray[np.object_]:
    return np.array([grid.texts[place] for place in cells.numbers.astype(int).tolist()], object)
