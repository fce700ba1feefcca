"""Finding the tables of a sheet."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area, cell_name
from neuralyst_xl.sheet.cells.grid import Grid, Rows
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.body import NOTE, REPEATED_HEADER, TOTAL, UNITS, Body, are_flags
from neuralyst_xl.sheet.tables.cell_types import CellType, CellTypes, classify_cells, numeric_columns
from neuralyst_xl.sheet.tables.headers import SAMPLE, LineRole, read_headers, role_of
from neuralyst_xl.sheet.tables.modes import holds_flags, is_mode_header
from neuralyst_xl.sheet.tables.table import Table
from neuralyst_xl.sheet.tables.totals import find_totals

_TRIES = 300  # The search of a sheet ends after so many titles, notes and tables.


def find_tables(grid: Grid, sheet: str) -> list[Table]:
    """The sheet's tables, top down. One with no header row, or no data, counts only for want of better."""
    search = _Search(classify_cells(grid), sheet)
    search.take_excel_tables()
    search.take_typed_tables()
    tables = search.join_found()
    full = [table for table in tables if table.headers and len(table.rows)]
    best = [table for table in full if len(table.headers) > 1 or table.holder or search.is_numeric(table)]
    bare = [table for table in tables if not table.headers]
    return best or bare or full or tables


def table_around(
    grid: Grid, sheet: str, header_row: int, mode_column: int, known: Collection[str] = ()
) -> Table:
    """The table that has its mode header in this cell.

    `known` holds the headers that the network uses. They tell its own columns, beyond an empty one,
    from a table that merely stands alongside.
    """
    types = classify_cells(grid)
    line = types.line_of(header_row)
    if line == len(types.rows) or types.rows[line] != header_row:
        raise NeuralystError(
            "The table's header row is empty.",
            "Type the headers back, or set the network up again.",
            sheet,
            cell_name(header_row, mode_column),
        )
    runs = types.runs(np.flatnonzero(types.marks[line : line + SAMPLE].any(axis=0)))
    runs = [run for run in runs if types.marks[line, run].any() or mode_column in types.columns[run]]
    runs.sort(key=lambda run: np.abs(types.columns[run] - mode_column + 0.5).min())
    indexes, names = runs[0], set(map(header_key, read_headers(types, line, runs[0]).values()))
    wanted = set(map(header_key, known))
    for run in runs[1:]:
        other = _read_table(types, sheet, line, run)[0]
        keys = set(other.columns_by_key)
        is_needed = keys & (wanted - names) or {_unnumbered(key) for key in wanted - names} & keys
        if is_needed if known else not (other.mode_column or 2 * len(keys & names) > len(keys)):
            indexes, names = np.union1d(indexes, run), names | keys
    return _read_table(types, sheet, line, indexes, mode_column)[0]


def _unnumbered(key: str) -> str:
    stem, _, number = key.removesuffix(")").rpartition("(")
    return stem if number.isdecimal() else key


def _read_table(
    types: CellTypes, sheet: str, line: int, indexes: Indexes, mode_column: int | None = None
) -> tuple[Table, int]:
    """The table under a header line, and the line at which it gives way to another."""
    header_row, headers = int(types.rows[line]), read_headers(types, line, indexes)
    span = Area(header_row, int(types.columns[indexes[0]]), header_row, int(types.columns[indexes[-1]]))
    own = next((table for table in types.grid.tables if _starts_at(table.area, span)), None)
    stop = _next_excel_table(types, span)
    mode_column = mode_column or _mode_column(types, line, indexes, headers, stop)
    flags = types.marks[:, types.columns == mode_column].max(axis=1, initial=0)
    sure_until = _after_last(are_flags(flags)[: _next_mode_header(types, line, mode_column)])
    if own:
        stop = min(stop, max(_end_of_run(types, own.area, indexes), sure_until))
        sure_until = max(sure_until, types.line_of(own.area.bottom + 1))
    headed = indexes[np.isin(types.columns[indexes], [*headers, mode_column or 0])]
    labels = indexes[:0] if own or _is_margin(types, line, indexes[0]) else indexes[:1]
    lines, others, end = _sort_lines(Body(types, line, np.union1d(labels, headed), stop, flags), sure_until)
    passed_over = {why: types.rows[other] for why, other in others.items()}
    rows = types.rows[lines[_have_values(types, lines, headed, mode_column)]]
    if own and own.has_totals:
        rows = rows[rows != own.area.bottom]
        passed_over = {why: other[other != own.area.bottom] for why, other in passed_over.items()}
        passed_over[TOTAL] = np.union1d(passed_over[TOTAL], [own.area.bottom])
    holder = own.area if own else types.grid.filter
    holder = holder if holder and _starts_at(holder, span) else None
    return Table(sheet, header_row, headers, rows, mode_column, holder, passed_over), min(end, stop)


def _sort_lines(body: Body, sure_until: int) -> tuple[Indexes, dict[str, Indexes], int]:
    """The lines of data, the others by what they are taken for, and the line where another table starts.

    That line is not above `sure_until`.
    """
    end = body.find_next_table(sure_until)
    is_inside = np.arange(len(body.lines)) < end
    keep = ~body.repeats_header & is_inside
    units = keep & np.isin(np.arange(len(keep)), body.find_units())
    keep &= ~units
    notes = body.find_notes(keep)
    keep &= ~notes
    totals = find_totals(body, keep)
    keep &= ~totals
    keep |= body.is_flagged & ~body.repeats_header & is_inside
    others = {REPEATED_HEADER: body.repeats_header & is_inside, UNITS: units, NOTE: notes, TOTAL: totals}
    return (
        body.lines[keep],
        {why: body.lines[mask & ~keep] for why, mask in others.items()},
        int(body.lines[end]) if end < len(body.lines) else len(body.types.rows),
    )


def _starts_at(area: Area, header: Area) -> bool:
    return area.top == header.top and area.overlaps(header)


def _next_excel_table(types: CellTypes, header: Area) -> int:
    below = Area(header.top + 2, header.left, LAST_ROW, header.right)
    areas = [table.area for table in types.grid.tables if table.area.top >= below.top]
    return types.line_of(min((area.top for area in areas if area.overlaps(below)), default=LAST_ROW + 1))


def _have_values(types: CellTypes, lines: Indexes, indexes: Indexes, mode_column: int | None) -> Mask:
    """Formulas that wait under the table, right of the mode column and with no value, do not make a row."""
    least = np.where(types.columns[indexes] > (mode_column or LAST_COLUMN), CellType.GAP, CellType.EMPTY)
    span = slice(lines[0], lines[-1] + 1) if len(lines) else slice(0, 0)
    has_value = np.asarray((types.block(span, indexes) > least.astype(np.uint8)).any(axis=1))
    return has_value[lines - span.start]


def _is_margin(types: CellTypes, line: int, index: int) -> bool:
    """Whether a column with no header holds remarks, and not row labels or only a "Total"."""
    return bool((types.marks[line + 1 : line + SAMPLE, index] == CellType.WORD).any())


def _mode_column(
    types: CellTypes, line: int, indexes: Indexes, headers: dict[int, str], stop: int
) -> int | None:
    found = []
    for index in indexes.tolist():
        column, marks = int(types.columns[index]), types.marks[line + 1 : stop, index]
        header = headers.get(column, "")
        if is_mode_header(header) and not marks.any():
            found.append((0, column))
        elif (is_flag := are_flags(marks)).any():
            lines = line + 1 + np.flatnonzero(marks)
            last = line + 1 + np.flatnonzero(is_flag)[-1]
            far = np.flatnonzero((lines[1:] > last) & (np.diff(types.rows[lines]) > 1))
            if holds_flags(types.grid, types.cells(lines[: far[0] + 1 if len(far) else None], index), header):
                found.append((2 if is_mode_header(header) else 1, column))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _next_mode_header(types: CellTypes, line: int, mode_column: int | None) -> int:
    """Flags below a second header in the mode column belong to another table."""
    for index in np.flatnonzero(types.columns == mode_column).tolist():
        words = line + 1 + np.flatnonzero(types.marks[line + 1 :, index] == CellType.WORD)[:SAMPLE]
        for other, text in zip(words.tolist(), types.texts(words, index), strict=True):
            if "mode" in text.casefold() or text == types.text(line, index):
                return int(other)
    return len(types.rows)


def _after_last(mask: Mask) -> int:
    return int(np.flatnonzero(mask)[-1]) + 1 if mask.any() else 0


def _end_of_run(types: CellTypes, area: Area, indexes: Indexes) -> int:
    """The line after an Excel table and the rows typed right under it, over which it did not grow."""
    start = types.line_of(area.bottom + 1)
    goes_on = types.rows[start:] == area.bottom + 1 + np.arange(len(types.rows) - start)
    goes_on &= types.block(slice(start, None), indexes).any(axis=1)
    return start + int(np.argmin(np.append(goes_on, False)))


class _Search:
    """Works down a sheet. `free` marks the cells that no table or note has claimed yet."""

    def __init__(self, types: CellTypes, sheet: str) -> None:
        self.types = types
        self.sheet = sheet
        self.free = types.marks > 0
        self.found: list[tuple[Table, Indexes]] = []

    def take_excel_tables(self) -> None:
        for table in self.types.grid.tables:
            line, indexes = (
                self.types.line_of(table.area.top),
                self.types.indexes_of(table.area.left, table.area.right),
            )
            if table.has_header and table.area.top in self.types.rows[line : line + 1] and len(indexes):
                self._take(line, indexes)

    def take_typed_tables(self) -> None:
        line = 0
        for _ in range(_TRIES):
            line = self._next_free(line)
            if line == len(self.free):
                return
            lines, indexes = self._block_from(line, int(np.argmax(self.free[line])))
            role = role_of(self.types, lines, indexes)
            if role is LineRole.HEADER:
                self._take(line, indexes)
            elif role is LineRole.DATA:
                self._take_bare(line, indexes)
            self.free[line, indexes] = False

    def join_found(self) -> list[Table]:
        """The tables found, with those that only an empty column parts made one."""
        joined: list[tuple[Table, Indexes]] = []
        for table, indexes in sorted(self.found, key=lambda found: (found[0].header_row, found[1][0])):
            if joined and _belong_together(self.types.grid, joined[-1][0], table):
                indexes = np.union1d(joined.pop()[1], indexes)
                table = _read_table(self.types, self.sheet, self.types.line_of(table.header_row), indexes)[0]
            joined.append((table, indexes))
        return [table for table, _ in joined]

    def is_numeric(self, table: Table) -> bool:
        lines = np.searchsorted(self.types.rows, table.rows[:SAMPLE])
        indexes = self.types.indexes_of(table.area.left, table.area.right)
        return len(lines) > 1 and bool(numeric_columns(self.types.block(lines, indexes)).any())

    def _take(self, line: int, indexes: Indexes) -> None:
        table, end = _read_table(self.types, self.sheet, line, indexes)
        self.found.append((table, indexes))
        last = self.types.line_of(max(table.area.bottom, table.holder.bottom if table.holder else 0) + 1)
        self.free[line : min(last, end), indexes] = False

    def _take_bare(self, line: int, indexes: Indexes) -> None:
        row = int(self.types.rows[line])
        left, right = self.types.columns[indexes[[0, -1]]].tolist()
        end = _end_of_run(self.types, Area(row, left, row, right), indexes)
        if end - line > 1:
            self.found.append((Table(self.sheet, row, {}, self.types.rows[line:end]), indexes))
        self.free[line:end, indexes] = False

    def _next_free(self, line: int) -> int:
        step = 16
        while line < len(self.free):
            has_cells = self.free[line : line + step].any(axis=1)
            if has_cells.any():
                return line + int(np.argmax(has_cells))
            line, step = line + step, min(2 * step, 65_536)
        return len(self.free)

    def _block_from(self, line: int, index: int) -> tuple[Indexes, Indexes]:
        """A line, the lines below it as far as a blank row, and the neighbouring columns that they fill."""
        window = self.free[line : line + SAMPLE]
        indexes = self._run_with(index, window)
        while True:
            lines = np.flatnonzero(window[:, indexes].any(axis=1))
            lines = lines[: self.types.first_block(line + lines, indexes)]
            narrower = self._run_with(index, window[lines])
            if len(narrower) >= len(indexes):
                return line + lines, indexes
            indexes = narrower

    def _run_with(self, index: int, window: Mask) -> Indexes:
        return next(run for run in self.types.runs(np.flatnonzero(window.any(axis=0))) if index in run)


def can_join(left: Table, right: Table) -> bool:
    """Whether two tables stand side by side, and could be the parts of one."""
    if (left.sheet, left.header_row) != (right.sheet, right.header_row):
        return False
    if not (left.headers and right.headers) or (left.mode_column and right.mode_column):
        return False
    if left.holder and right.holder and left.holder != right.holder:
        return False
    keys = set(right.columns_by_key)
    return 2 * len(keys & set(left.columns_by_key)) <= len(keys)


def join_tables(grid: Grid, one: Table, other: Table) -> Table:
    types = classify_cells(grid)
    indexes = np.union1d(*(types.indexes_of(part.area.left, part.area.right) for part in (one, other)))
    return _read_table(types, one.sheet, types.line_of(one.header_row), indexes, one.mode_column)[0]


def _belong_together(grid: Grid, left: Table, right: Table) -> bool:
    """One side may be the longer, as rows to predict have their inputs and no target."""
    if not can_join(left, right):
        return False
    shared = np.intersect1d(left.rows, right.rows, assume_unique=True)
    shorter, longer = sorted([len(left.rows), len(right.rows)])
    if right.mode_column or len(shared) >= 0.9 * longer > 0:
        return True
    if not len(shared) >= 0.9 * shorter > 0:
        return False
    is_column_of_targets = len(right.headers) == 1 and len(right.rows) == shorter >= longer / 2
    return is_column_of_targets or _are_correlated(grid, left, right, shared[: 10 * SAMPLE])


def _are_correlated(grid: Grid, left: Table, right: Table, rows: Rows) -> bool:
    """Whether a column of each side rises and falls with the other, which a common trend does not cause."""

    def steps(table: Table) -> Floats:
        cells = np.array([grid.column(column).at(rows).numbers for column in list(table.headers)[:SAMPLE]])
        ranks = np.array([np.searchsorted(np.sort(column), column) for column in cells], np.float64)
        changes = np.diff(ranks, axis=1)
        changes -= changes.mean(axis=1, keepdims=True)
        return changes / np.maximum(np.linalg.norm(changes, axis=1, keepdims=True), 1e-9)

    if len(rows) < 12:
        return False
    strongest = min(float(np.abs(steps(left) @ steps(right).T).max()), 0.999)
    # Fisher's z, against four standard errors. Neighbouring differences share a row, hence the 1.5.
    return bool(np.arctanh(strongest) > 4 * np.sqrt(1.5 / len(rows)))
