"""Which formulas depend on which cells, at any distance: through names, tables and other sheets."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area
from neuralyst_xl.sheet.cells.book import Book, Name
from neuralyst_xl.sheet.cells.formulas.dependency_graph import cell_keys, expand_counts, find_dependents
from neuralyst_xl.sheet.cells.formulas.tokens import Mentions, Range, fill_down, find_mentions
from neuralyst_xl.sheet.cells.grid import ExcelTable, Rows

WHOLE_SHEET = Area(1, 1, LAST_ROW, LAST_COLUMN)

# A sheet's number, a range's four edges, and whether each edge is counted from the formula's cell.
_Read = tuple[int, ...]
_READ = 9

_TABLE_ITEM = re.compile(r"\[(@?)((?:'.|[^\[\]'])*)]", re.DOTALL)
_TABLE_ESCAPE = re.compile(r"'(.)", re.DOTALL)


class Calculation(NamedTuple):
    """A formula and the cells that it fills. Its text may be that of a cell `down` above, `across` left."""

    sheet: str
    area: Area
    text: str
    down: int = 0
    across: int = 0


class SheetTable(NamedTuple):
    sheet: str
    table: ExcelTable
    headers: Sequence[str]


class _Run(NamedTuple):
    """A formula, and the place among all reads of those that it shares with its copies below."""

    first: Calculation
    filled: Callable[[int], str] | None
    first_read: int
    reads: int

    def goes_on_with(self, other: Calculation) -> bool:
        first = self.first
        down = other.area.top - other.down - (first.area.top - first.down)
        alike = other.across == first.across and other.area.height == first.area.height
        return alike and self.filled is not None and self.filled(down) == other.text


class References:
    """Resolves formulas in one workbook. `tables` is called only if a formula may mention one.

    An INDIRECT or OFFSET whose range is computed is taken to read every cell or, if `only_certain`, none.
    """

    def __init__(
        self,
        sheets: Sequence[str],
        names: Iterable[Name],
        tables: Callable[[], Iterable[SheetTable]],
        *,
        only_certain: bool = False,
    ) -> None:
        self._only_certain = only_certain
        self._sheets = list(sheets)
        self._numbers = {sheet.lower(): number for number, sheet in enumerate(sheets)}
        self._names = {(name.scope and name.scope.lower(), name.name.lower()): name.formula for name in names}
        self._tables = cache(lambda: {entry.table.name.lower(): entry for entry in tables()})
        self._sheets_called = cache(self._sheet_numbers)
        self._behind = cache(self._through_names)

    def dependents(
        self, calculations: Iterable[Calculation], changed: Iterable[tuple[str, int, Rows]]
    ) -> list[tuple[str, Area]]:
        """The cells of the formulas that depend on the cells changed, given as (sheet, column, rows)."""
        keys = [cell_keys(self._numbers[sheet.lower()], column, rows) for sheet, column, rows in changed]
        if not sum(map(len, keys)):
            return []
        filled, read, readers = self._reads(calculations)
        hit = find_dependents(np.concatenate(keys), filled, read, readers)
        return [(self._sheets[sheet], Area(*edges)) for sheet, *edges in filled[hit].tolist()]

    def _reads(self, calculations: Iterable[Calculation]) -> tuple[Integers, Integers, Integers]:
        """The arguments of `find_dependents`. A formula that is filled down a column is parsed only once."""
        formulas, reads = array("q"), array("q")
        above: dict[tuple[str, int], _Run] = {}
        for one in calculations:
            run = above.get((one.sheet, one.area.left))
            if run is None or not run.goes_on_with(one):
                found, spans = self._read_by(one)
                run = _Run(one, None if spans else fill_down(one.text), len(reads) // _READ, len(found))
                above[one.sheet, one.area.left] = run
                reads.extend(chain.from_iterable(found))
            formulas.extend((self._numbers[one.sheet.lower()], *one.area, run.first_read, run.reads))
        lines = np.asarray(formulas).reshape(-1, 7)
        readers, steps = expand_counts(lines[:, 6])
        read = np.asarray(reads).reshape(-1, _READ)[lines[readers, 5] + steps]
        return lines[:, :5], _resolve_areas(read, lines[readers, 1:3]), readers

    def _read_by(self, one: Calculation) -> tuple[list[_Read], bool]:
        """Also whether the formula joins references, so that what it reads holds for its own cell alone."""
        found = find_mentions(one.text)
        reads = self._resolve(found, one, one.area.top - one.down, one.area.left - one.across)
        spans = found.spans
        for sheet, name in found.names:
            for inner in self._behind((sheet or one.sheet).lower(), name.lower()):
                reads += self._resolve(inner, one, 1, 1)  # A name is stored as it is seen from A1.
                spans |= inner.spans
        return _bounds(reads, one.area) if spans else reads, spans

    def _resolve(self, found: Mentions, at: Calculation, row: int, column: int) -> list[_Read]:
        """`row` and `column` are the cell that the text was written for."""
        if found.anything and not self._only_certain:
            return [_read(sheet, Range(None, WHOLE_SHEET)) for sheet in range(len(self._sheets))]
        reads = [
            _read(sheet, cells, row, column)
            for cells in found.ranges
            for sheet in self._sheets_called(cells.sheet or at.sheet)
        ]
        for name, brackets in found.tables:
            if entry := self._tables().get(name.lower()) if name else self._table_around(at):
                cells = _table_range(entry, brackets, at.area)
                reads.append(_read(self._numbers[entry.sheet.lower()], cells, at.area.top))
        return reads

    def _sheet_numbers(self, called: str) -> range:
        numbers = [self._numbers[name] for name in called.lower().split(":") if name in self._numbers]
        return range(min(numbers, default=0), max(numbers, default=-1) + 1)

    def _through_names(self, sheet: str, name: str) -> list[Mentions]:
        """What a name mentions, and the names that it mentions in turn."""
        found, pending, seen = [], [(sheet, name)], {(sheet, name)}
        while pending:
            sheet, name = pending.pop()
            formula = self._names.get((sheet, name), self._names.get((None, name)))
            if formula is not None:
                found.append(inner := find_mentions(formula))
                further = {((other or sheet).lower(), word.lower()) for other, word in inner.names} - seen
                seen |= further
                pending += further
            elif name in self._tables():
                found.append(Mentions(tables=[(name, "[]")]))
        return found

    def _table_around(self, at: Calculation) -> SheetTable | None:
        around = (
            e for e in self._tables().values() if e.sheet == at.sheet and e.table.area.overlaps(at.area)
        )
        return next(around, None)


def _read(sheet: int, cells: Range, row: int = 0, column: int = 0) -> _Read:
    top, left, bottom, right = cells.edges
    moves = cells.relative
    edges = top - row * moves[0], left - column * moves[1], bottom - row * moves[2], right - column * moves[3]
    return sheet, *edges, *moves


def _resolve_areas(reads: Integers, cells: Integers) -> Integers:
    """The sheet and area of each read, from a row and column. As in Excel, it wraps round the sheet."""
    corners = reads[:, 1:5].reshape(-1, 2, 2) + reads[:, 5:].reshape(-1, 2, 2) * cells[:, None]
    corners = np.sort((corners - 1) % [LAST_ROW, LAST_COLUMN] + 1, axis=1)
    return np.column_stack([reads[:, 0], corners.reshape(-1, 4)])


def _bounds(reads: list[_Read], cell: Area) -> list[_Read]:
    """For each sheet, the rectangle round all that `cell` reads there."""
    bounds: dict[int, tuple[int, ...]] = {}
    for sheet, *area in _resolve_areas(
        np.array(reads, np.int64).reshape(-1, _READ), np.array([cell[:2]])
    ).tolist():
        other = bounds.get(sheet, area)
        bounds[sheet] = (*map(min, area[:2], other[:2]), *map(max, area[2:], other[2:]))
    return [_read(sheet, Range(None, edges)) for sheet, edges in bounds.items()]


def _table_range(entry: SheetTable, brackets: str, reader: Area) -> Range:
    table, items = entry.table, [item.strip().lower() for _, item in _TABLE_ITEM.findall(brackets)]
    top, left, bottom, right = table.area
    parts = {
        "#headers": (top, top),
        "#data": (top + table.has_header, bottom - table.has_totals),
        "#totals": (bottom, bottom),
        "#all": (top, bottom),
        "#this row": (reader.top, reader.bottom),
    }
    this_row = brackets.startswith("[@") or "#this row" in items
    rows = [row for item in items if item in parts for row in parts[item]]
    rows = rows or list(parts["#this row" if this_row else "#data"])
    wanted = {_TABLE_ESCAPE.sub(r"\1", item) for item in items if item and item not in parts}
    columns = [left + index for index, header in enumerate(entry.headers) if header.strip().lower() in wanted]
    if not wanted or len(columns) < len(wanted):
        columns = [left, right]
    return Range(None, (min(rows), min(columns), max(rows), max(columns)), (this_row, False) * 2)


def dependent_columns(
    book: Book, sheet: str, area: Area, sources: Collection[int], *, only_certain: bool = False
) -> set[int]:
    """The columns of `area` whose formulas depend, at any distance, on its rows of the `sources` columns."""
    if not sources or not book.formulas(sheet, area):
        return set()
    calculations = (
        Calculation(name, Area(row, column, row, column), text.removeprefix("="))
        for name in book.sheets()
        for (row, column), text in book.formulas(name, WHOLE_SHEET).items()
    )
    rows = np.arange(area.top, area.bottom + 1)
    references = References(book.sheets(), book.names(), lambda: _tables_of(book), only_certain=only_certain)
    dependents = references.dependents(calculations, [(sheet, column, rows) for column in sources])
    return {cell.left for name, cell in dependents if name == sheet and cell.overlaps(area)}


def _tables_of(book: Book) -> Iterator[SheetTable]:
    for sheet in book.sheets():
        grid = book.read(sheet)
        for table in grid.tables:
            headers = grid.block(table.area._replace(bottom=table.area.top))[0] if table.has_header else []
            yield SheetTable(sheet, table, list(map(str, headers)))
