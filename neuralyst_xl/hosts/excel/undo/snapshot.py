"""What a list of changes will touch, and what is there now. All of it is plain data, which can be stored."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import xlwings as xw

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.excel.areas import bounding_box
from neuralyst_xl.hosts.excel.edit_session import EditSession
from neuralyst_xl.hosts.excel.names import name_key, read_names
from neuralyst_xl.hosts.excel.read_log import ReadLog
from neuralyst_xl.hosts.excel.reading import area_of, is_formula, read_entries, read_values, split_into_blocks
from neuralyst_xl.hosts.excel.systems.dialect import Criterion, Dialect
from neuralyst_xl.sheet.cells import changes as c
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Name
from neuralyst_xl.sheet.cells.grid import Grid

FilledCells = dict[tuple[int, int], c.Content]  # The filled cells, by row and column.


@dataclass
class Footprint:
    """The cells of one sheet that a list of changes writes or empties."""

    is_whole_sheet: bool = False
    cleared: list[Area] = field(default_factory=list)
    written: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # Rows by column.

    def empties(self, row: int, column: int) -> bool:
        return self.is_whole_sheet or any(area.contains(row, column) for area in self.cleared)

    def covers(self, row: int, column: int) -> bool:
        return row in self.written.get(column, ()) or self.empties(row, column)

    def bounds(self) -> Area | None:
        columns = [Area(min(rows), column, max(rows), column) for column, rows in self.written.items()]
        return bounding_box([*self.cleared, *columns]) if self.cleared or columns else None


@dataclass
class SheetSnapshot:
    footprint: Footprint
    before: FilledCells = field(default_factory=dict)
    after: FilledCells | None = None  # None until the write is complete.
    tables: dict[str, Area] = field(default_factory=dict)
    filter: Area | None = None
    criteria: list[Criterion] | None = None  # Of a filter that the write stretches.


@dataclass
class Snapshot:
    changes: list[c.Change]
    existing: list[str]  # Every sheet that the workbook had.
    sheets: dict[str, SheetSnapshot]  # Those that are touched, the added ones too.
    names: list[tuple[c.DefineName, Name | None]]  # Each name that is defined, and what it was.
    styled_blanks: list[c.Format | c.FormatLike | c.DropDown]  # Looks given to cells that were empty.
    temporary_sheets: list[str] = field(default_factory=list)
    settings: dict[str, object] = field(default_factory=dict)  # Excel's, if they may not be back yet.
    has_reached_looks: bool = False
    taken_at: datetime = field(default_factory=datetime.now)

    @property
    def added(self) -> list[str]:
        existing = {sheet.casefold() for sheet in self.existing}
        return [sheet for sheet in self.sheets if sheet.casefold() not in existing]


def take_snapshot(
    session: EditSession, changes: Sequence[c.Change], existing: list[str], seen: ReadLog
) -> Snapshot:
    sheets = {sheet: SheetSnapshot(footprint) for sheet, footprint in _footprints(changes).items()}
    snapshot = Snapshot(list(changes), existing, sheets, _earlier_names(session, changes, seen), [])
    for name in sheets.keys() - snapshot.added:
        kept, grid = sheets[name], seen.grid(session, name)
        own = [change for change in changes if change.sheet == name]
        kept.before = read_contents(session.dialect, session.sheet(name), kept.footprint, grid)
        kept.tables, kept.filter = {table.name: table.area for table in grid.tables}, grid.filter
        if grid.filter and any(isinstance(one, c.GrowTable) and one.old.overlaps(grid.filter) for one in own):
            kept.criteria = session.dialect.criteria(session.sheet(name), grid.filter.width)
            if kept.criteria is None:
                raise NeuralystError("Excel did not tell the filter's conditions.", "Try again.", name)
        snapshot.styled_blanks += [
            change
            for change in own
            if isinstance(change, c.Format | c.FormatLike | c.DropDown)
            and not kept.footprint.is_whole_sheet
            and not grid.first_filled(change.area)
        ]
    return snapshot


def read_contents(
    dialect: Dialect, sheet: xw.Sheet, footprint: Footprint, grid: Grid | None = None
) -> FilledCells:
    """A formula is kept without its value, which calculating may change. `grid` saves asking for values."""
    area = area_of(sheet.used_range) if footprint.is_whole_sheet else footprint.bounds()
    found: FilledCells = {}
    for block in split_into_blocks(dialect, sheet, area) if area else ():
        entries = read_entries(dialect, sheet, block)
        values = grid.block(block) if grid else read_values(dialect, sheet, block)
        for row, pairs in enumerate(map(zip, entries, values), block.top):
            for column, (entry, value) in enumerate(pairs, block.left):
                # A cell that a formula spills into has no entry.
                if entry != "" and footprint.covers(row, column):
                    if is_formula(entry) and entry != value:
                        found[row, column] = c.Formula(entry, None)
                    elif value not in (None, ""):
                        found[row, column] = value
    return found


def written_cells(change: c.Change) -> Iterator[tuple[int, int, c.Content]]:
    if isinstance(change, c.Write):
        for row, cells in enumerate(change.rows, change.top):
            yield from ((row, column, cell) for column, cell in enumerate(cells, change.left))
    elif isinstance(change, c.WriteColumn):
        for row, cell in zip(change.rows.tolist(), change.values, strict=True):
            yield row, change.column, cell


def differing_cells(one: FilledCells, other: FilledCells) -> list[tuple[int, int]]:
    return sorted(cell for cell in one.keys() | other.keys() if not is_same(one.get(cell), other.get(cell)))


def is_same(one: c.Content, other: c.Content) -> bool:
    """To Python, TRUE is 1."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def digest_of(contents: FilledCells) -> bytes:
    return hashlib.sha256(ascii(sorted(contents.items())).encode()).digest()


def looks_among(changes: Sequence[c.Change]) -> list[c.Change]:
    return [
        one for one in changes if not isinstance(one, c.Write | c.WriteColumn | c.DefineName | c.GrowTable)
    ]


def _footprints(changes: Sequence[c.Change]) -> dict[str, Footprint]:
    footprints: dict[str, Footprint] = defaultdict(Footprint)
    for change in changes:
        footprint = footprints[change.sheet]
        if isinstance(change, c.FreshSheet):
            footprint.is_whole_sheet = True
        elif isinstance(change, c.Clear):
            footprint.cleared.append(change.area)
        elif not footprint.is_whole_sheet:
            for row, column, _ in written_cells(change):
                footprint.written[column].add(row)
    return footprints


def _earlier_names(
    session: EditSession, changes: Sequence[c.Change], seen: ReadLog
) -> list[tuple[c.DefineName, Name | None]]:
    defined = {name_key(change): change for change in changes if isinstance(change, c.DefineName)}
    names = read_names(session.book) if defined and seen.names is None else seen.names
    earlier = {name_key(name): name for name in names or ()}
    return [(change, earlier.get(key)) for key, change in defined.items()]
