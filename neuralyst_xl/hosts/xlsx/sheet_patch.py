"""One sheet's share of a list of changes: gathered first, then checked, then written in a single pass."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.edits import Cleared, Edits
from neuralyst_xl.hosts.xlsx.formulas import may_hold_formula
from neuralyst_xl.hosts.xlsx.parts import tables
from neuralyst_xl.hosts.xlsx.parts.drawings import add_chart, remove_charts
from neuralyst_xl.hosts.xlsx.parts.frame import SheetFrame
from neuralyst_xl.hosts.xlsx.parts.workbook import FILTER_RANGE, PRINT_AREA, WorkbookPart
from neuralyst_xl.hosts.xlsx.reader import Worksheet
from neuralyst_xl.hosts.xlsx.scan import Scan, scan_rows
from neuralyst_xl.hosts.xlsx.splice import Splicer
from neuralyst_xl.hosts.xlsx.stream import SheetStream
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.changes import Chart, FreshSheet, GrowTable
from neuralyst_xl.sheet.cells.formulas.references import SheetTable
from neuralyst_xl.sheet.cells.grid import Grid, Value


class SheetPatch:
    def __init__(self, workbook: WorkbookPart, name: str, before: Worksheet) -> None:
        self.name, self.before = name, before
        self.workbook, self.package = workbook, workbook.package
        self.part = workbook.worksheets()[name]
        self.frame = before.frame.copy()
        self.is_fresh = False
        self.may_have_formulas = False  # Known once it is written.
        self.edits = Edits()
        self.charts: list[Chart] = []
        self.growth: list[GrowTable] = []

    @property
    def kept(self) -> Grid:
        """The cells that the edits are laid over."""
        return Grid() if self.is_fresh else self.before.grid

    @cached_property
    def grid_after(self) -> Grid:
        return self.edits.grid_after(self.kept)

    def tables(self) -> dict[str, SheetTable]:
        return tables.tables_of(self.package, self.name, self.part)

    def refresh(self, change: FreshSheet) -> None:
        self.is_fresh, self.edits, self.charts, self.growth = True, Edits(), [], []
        self.frame.refresh(change.gridlines, change.landscape)
        remove_charts(self.package, self.part, self.frame)
        self.package.unlink(self.part, self.package.links(self.part, "table"))
        for name in (FILTER_RANGE, PRINT_AREA):
            self.workbook.undefine(name, self.name)

    def grow_tables(self) -> None:
        """Once the cells are known, since a table's columns are named by them."""
        for change in self.growth:
            for part, entry in self.tables().items():
                if entry.table.area.overlaps(change.old):
                    self._grow_table(part, entry, tables.stretch_area(entry.table.area, change.new))
            if (old := self.frame.filter()) and old.overlaps(change.old):
                area = tables.stretch_area(old, change.new)
                self.frame.section("autoFilter").set("ref", str(area))
                tables.stretch_sorting(self.frame.section("autoFilter"), area)
                if self.workbook.definition(FILTER_RANGE, self.name) is not None:
                    self.workbook.define(FILTER_RANGE, self.name, area.absolute(self.name))

    def _grow_table(self, part: str, entry: SheetTable, area: Area) -> None:
        others = [other.table.area for other in self.tables().values() if other != entry]
        for obstacle in chain(others, self.frame.merged(), self.before.formulas.blocks.values()):
            if obstacle.overlaps(area) and not obstacle.overlaps(entry.table.area):
                raise NeuralystError(
                    f"The table {entry.table.name} cannot grow: {obstacle} is a table, an array or merged.",
                    "Move it, to leave some empty columns beside the table.",
                    self.name,
                    cell_name(obstacle.top, obstacle.left),
                )
        added = range(entry.table.area.right + 1, area.right + 1)
        headers = [self.edits.value_after(self.kept, area.top, column) for column in added]
        names = tables.grow(self.package, part, entry, area, headers)
        for column, header, name in zip(added, headers, names, strict=True):
            if entry.table.has_header and name != header:
                self.edits.write(area.top, column, [[name]])

    def write(self) -> None:
        for chart in self.charts:
            add_chart(self.package, self.part, self.frame, chart, self._values)
        if extent := self._extent():
            self.frame.section("dimension").set("ref", str(extent))
        head, tail = self.frame.around_rows()
        old: Iterator[Scan] = (
            iter(()) if self.is_fresh else scan_rows(SheetStream(self.package.part(self.part)))
        )
        rows = Splicer(self.name, self.edits, self.frame.column_styles()).rows(old)
        self.package.put(self.part, chain([head], map(self._look_for_formulas, rows), [tail]))

    def _look_for_formulas(self, rows: bytes) -> bytes:
        self.may_have_formulas = self.may_have_formulas or may_hold_formula(rows)
        return rows

    def _values(self, area: Area) -> list[Value]:
        return [value for row in self.grid_after.block(area) for value in row]

    def _extent(self) -> Area | None:
        areas = [step.area for step in self.edits.steps if not isinstance(step, Cleared)]
        if not self.is_fresh and (old := self.before.extent()):
            areas.append(old)
        if not areas:
            return Area.cell(1, 1) if self.is_fresh else None
        tops, lefts, bottoms, rights = zip(*areas, strict=True)
        return Area(min(tops), min(lefts), max(bottoms), max(rights))


def new_sheet(workbook: WorkbookPart, name: str) -> SheetPatch:
    workbook.add_sheet(name)
    return SheetPatch(workbook, name, Worksheet(SheetFrame.empty(workbook.schema)))
