"""Writing cells in a few calls, wherever they lie, and without touching the cells between them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import xlwings as xw

from neuralyst_xl.hosts.excel.areas import coalesce
from neuralyst_xl.hosts.excel.edit_session import EditSession
from neuralyst_xl.hosts.excel.ranges import Ranges
from neuralyst_xl.hosts.excel.reading import BLOCK_CELLS, cells_of, is_formula, read_entries, read_values
from neuralyst_xl.hosts.excel.systems.dialect import Typed
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Content, Formula, Write, WriteColumn
from neuralyst_xl.sheet.cells.grid import ErrorValue, Uncalculated

# Up to this many rectangles of a block are written one by one.
_FEW = 16
# From this many, it takes fewer calls to see whether the gaps are blank, and then to write all at once.
_SEVERAL = 3
_NEAR = 3  # Rows.
_EMPTY_TEXT = "'"


class PatchRow(NamedTuple):
    row: int
    cells: Sequence[Content]


class Patch(NamedTuple):
    """Lines of cells that start in one column. Their rows ascend, and may skip some."""

    left: int
    lines: Sequence[PatchRow]

    @property
    def area(self) -> Area:
        width = max(len(line.cells) for line in self.lines)
        return Area(self.lines[0].row, self.left, self.lines[-1].row, self.left + width - 1)

    def halves(self) -> tuple[Patch, Patch]:
        middle = len(self.lines) // 2
        return Patch(self.left, self.lines[:middle]), Patch(self.left, self.lines[middle:])

    def join(self, other: Patch) -> Patch | None:
        """Both as one, if the other lies just below or beside this, and the two need no paste."""
        above, below = self.area, other.area
        if above.height == below.height == 1 and (above.top, above.right + 1) == (below.top, below.left):
            return Patch(self.left, [PatchRow(above.top, [*self.lines[0].cells, *other.lines[0].cells])])
        if self.left != other.left or not 0 < below.top - above.bottom <= _NEAR:
            return None
        joined = Patch(self.left, [*self.lines, *other.lines])
        is_small = joined.area.height * joined.area.width <= BLOCK_CELLS
        return joined if is_small and len(joined.rectangles()) <= _FEW else None

    def rectangles(self) -> list[Patch]:
        runs: list[list[PatchRow]] = []
        for line in self.lines:
            if not runs or (runs[-1][-1].row + 1, len(runs[-1][-1].cells)) != (line.row, len(line.cells)):
                runs.append([])
            runs[-1].append(line)
        return [Patch(self.left, run) for run in runs]


def split_into_patches(change: Write | WriteColumn) -> Iterator[Patch]:
    """The change in pieces that each span at most one block."""
    if isinstance(change, Write):
        left = change.left
        lines = [PatchRow(row, cells) for row, cells in enumerate(change.rows, change.top) if len(cells)]
    else:
        pairs = zip(change.rows.tolist(), change.values, strict=True)
        left, lines = change.column, [PatchRow(row, (value,)) for row, value in pairs]
    height = BLOCK_CELLS // max((len(line.cells) for line in lines), default=1)
    for _, block in groupby(lines, lambda line: (line.row - lines[0].row) // height):
        yield Patch(left, list(block))


def write_patch(session: EditSession, sheet: xw.Sheet, patch: Patch, may_be_text: bool = True) -> None:
    """`may_be_text` is False where no cell can be formatted as Text."""
    rectangles = patch.rectangles()
    if len(rectangles) >= _SEVERAL:
        filled = _find_filled(session, sheet, patch.area)
        if not _gaps_are_filled(patch, filled):
            rectangles = [patch]
        elif len(rectangles) > _FEW:
            _write_between(session, sheet, patch, filled)
            return
    for rectangle in rectangles:
        _write_over(session, sheet, rectangle, may_be_text)


def must_paste(session: EditSession, sheet: xw.Sheet, patch: Patch) -> bool:
    return session.is_filtered(sheet, patch.area) or (
        len(patch.rectangles()) > _FEW and _gaps_are_filled(patch, _find_filled(session, sheet, patch.area))
    )


def _gaps_are_filled(patch: Patch, filled: list[list[bool]]) -> bool:
    widths = {line.row: len(line.cells) for line in patch.lines}
    return any(any(row[widths.get(number, 0) :]) for number, row in enumerate(filled, patch.lines[0].row))


def _write_over(session: EditSession, sheet: xw.Sheet, patch: Patch, may_be_text: bool) -> None:
    """Write the patch's whole area. What lies in its gaps must be blank."""
    area, rows = patch.area, _typed_rows(patch)
    if session.is_filtered(sheet, area):
        with session.paste_over(sheet, area, _what_to_paste(patch)) as staged:
            session.dialect.write(staged, rows)
        return
    cells = cells_of(sheet, area)
    session.dialect.write(cells, rows)
    if may_be_text and not all(_is_text(entry) for row in rows for entry in row):
        _enter_again_if_text(session, sheet, area, cells, rows)


def _enter_again_if_text(
    session: EditSession, sheet: xw.Sheet, area: Area, cells: xw.Range, rows: list[list[Typed]]
) -> None:
    """A cell formatted as Text takes a number or a formula as text. Only a formula's cell stays General."""
    dialect = session.dialect
    number_format = dialect.number_format(cells)  # No text at all where the cells differ.
    if isinstance(number_format, str) and number_format not in ("", "@"):
        return
    constants, formulas = [], []
    for row, pairs in enumerate(map(zip, rows, dialect.values(cells, area.height, area.width)), area.top):
        for column, (entry, value) in enumerate(pairs, area.left):
            if is_formula(entry) and value == entry:
                formulas.append(Area.cell(row, column))
            elif not isinstance(entry, str) and isinstance(value, str):
                constants.append(Area.cell(row, column))
    if constants or formulas:
        ranges = Ranges(session)
        general = partial(dialect.set_number_format, number_format="General")
        ranges.each(sheet.name, coalesce(constants + formulas), general)
        dialect.write(cells, rows)
        ranges.each(sheet.name, coalesce(constants), partial(dialect.set_number_format, number_format="@"))


def _is_text(entry: Typed) -> bool:
    return isinstance(entry, str) and not entry.startswith("=")


def _write_between(session: EditSession, sheet: xw.Sheet, patch: Patch, filled: list[list[bool]]) -> None:
    """Paste, and skip blanks. A cell to be emptied gets text of no length, which is not skipped."""
    rows, top = _typed_rows(patch), patch.area.top
    for row, cells in patch.lines:
        for place in range(len(cells)):
            if rows[row - top][place] == "" and filled[row - top][place]:
                rows[row - top][place] = _EMPTY_TEXT
    with session.paste_over(sheet, patch.area, _what_to_paste(patch), skip_blanks=True) as staged:
        session.dialect.write(staged, rows)


def _find_filled(session: EditSession, sheet: xw.Sheet, area: Area) -> list[list[bool]]:
    """A formula may show nothing, and a cell that a formula spills into has no entry of its own."""
    entries, values = read_entries(session.dialect, sheet, area), read_values(session.dialect, sheet, area)
    return [
        [entry != "" or value not in (None, "") for entry, value in pairs]
        for pairs in map(zip, entries, values)
    ]


def _what_to_paste(patch: Patch) -> str:
    has_formula = any(isinstance(cell, Formula) for line in patch.lines for cell in line.cells)
    return "formulas" if has_formula else "values"


def _typed_rows(patch: Patch) -> list[list[Typed]]:
    area = patch.area
    rows: list[list[Typed]] = [[""] * area.width for _ in range(area.height)]
    for row, cells in patch.lines:
        rows[row - area.top][: len(cells)] = map(_as_typed, cells)
    return rows


def _as_typed(content: Content) -> Typed:
    if content is None or content == "" or isinstance(content, Uncalculated):
        return ""
    if isinstance(content, str):
        return "'" + content  # Or Excel would make a number of 012, a date of 1/2 and a formula of =A1.
    if isinstance(content, Formula | ErrorValue):
        return content.text
    if isinstance(content, bool):
        return content
    return float(content) if math.isfinite(content) else "#NUM!"  # NaN would arrive as 65535.
