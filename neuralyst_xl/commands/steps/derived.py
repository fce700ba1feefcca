"""Sheets that are made from a network's weights, and so must follow them.

A name scoped to the working area's sheet points at each one, and the area records a digest of it. A sheet
that has since been changed or renamed is the user's: it is left whole, and a new one takes its place.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from neuralyst_xl.commands.job import Job
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.digests import read_digests
from neuralyst_xl.sheet.area.keeping import NAMED_RANGE, leave_sheet, out_of_date
from neuralyst_xl.sheet.area.working_area import area_sheets, name_on, read_area, sheets_of
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area
from neuralyst_xl.sheet.cells.book import Book, unused_sheet_name
from neuralyst_xl.sheet.cells.changes import DefineName, FreshSheet
from neuralyst_xl.sheet.cells.draft import Draft, original_book
from neuralyst_xl.sheet.cells.snapshot import Cell, CellSnapshot, digest_of, snapshot_cells
from neuralyst_xl.sheet.cells.styles import FILLS
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.views.page import find_typed_titles

EVERY_CELL = Area(1, 1, LAST_ROW, LAST_COLUMN)
_TAG = "Neuralyst_Drawn"  # Scoped to the sheet itself, it outlives a deleted working area.


def _wipe(job: Job, network: SheetNetwork, sheet: str, why: str) -> None:
    job.book.apply([FreshSheet(sheet, gridlines=False), *out_of_date(sheet, why)])


def _digest_all(book: Book, sheet: str, formulas: Mapping[Cell, str]) -> str:
    cells, objects = snapshot_sheet(book, sheet, formulas)
    return digest_of(cells, sheet, *objects)


def snapshot_sheet(
    book: Book, sheet: str, formulas: Mapping[Cell, str]
) -> tuple[CellSnapshot, tuple[int | str, ...]]:
    """What a redraw would replace: cells, counts of tables, charts and comments, and the user's looks."""
    grid, objects = book.read(sheet), book.count_charts_and_comments(sheet)
    typed = find_typed_titles(grid, book.chart_titles(sheet)) if objects else []
    painted = sorted(book.fill_colours(sheet) - FILLS)
    return snapshot_cells(grid, formulas, EVERY_CELL), (len(grid.tables), objects, *typed, *painted)


@dataclass(frozen=True)
class Derived:
    """A kind of sheet. Make one at the top level of a command's module, and it is kept current.

    `refresh` follows every Train and Run; None is for a sheet that cannot be made again, such as a record
    of a search. `retire` follows Reset Weights, and a `refresh` that refuses; it is given the reason.
    Draw only on the sheet that `claim` gives, or that these two are given.
    """

    kind: str  # One word, for its defined name.
    title: str
    refresh: Callable[[Job, SheetNetwork, Evaluation, str], None] | None = None
    retire: Callable[[Job, SheetNetwork, str, str], None] | None = _wipe
    detach: Callable[[SheetNetwork], None] | None = None  # Removes what depends on a retiring sheet.
    digest: Callable[[Book, str, Mapping[Cell, str]], str] = _digest_all  # Of what a redraw would replace.

    def __post_init__(self) -> None:
        KINDS.append(self)

    @property
    def key(self) -> str:
        return f"Neuralyst_{self.kind}"

    def sheet_of(self, network: SheetNetwork) -> str | None:
        """To read from. It may be the user's by now."""
        return self.sheet_in(network.book, network.area.sheet)

    def sheet_in(self, book: Book, area_sheet: str) -> str | None:
        name = name_on(book, area_sheet, self.key)
        return name.sheet if name else None

    def is_ours(self, book: Book, area_sheet: str, sheet: str) -> bool:
        """Whether this command made the sheet, or found it just as the record says that we left it."""
        before = original_book(book)
        if sheet not in before.sheets():
            return True
        asked = area_sheet, self.key, sheet
        if asked not in before.is_ours:
            recorded = read_digests(before, read_area(before, area_sheet)).get(self.key)
            before.is_ours[asked] = self.digest(before, sheet, before.formulas(sheet, EVERY_CELL)) == recorded
        return before.is_ours[asked]

    def digest_now(self, draft: Draft, sheet: str) -> str:
        return self.digest(draft, sheet, draft.formulas_now(sheet, EVERY_CELL))

    def claim(self, network: SheetNetwork) -> str:
        """A sheet of this kind that may be drawn over: the network's own, or else a new one."""
        sheet = self.sheet_of(network)
        if sheet and self.is_ours(network.book, network.area.sheet, sheet):
            return sheet
        return self.add_sheet(network)

    def add_sheet(self, network: SheetNetwork) -> str:
        if old := self.sheet_of(network):
            leave_sheet(network.book, old, [self.title])
        sheet = unused_sheet_name(network.book, self.title)
        names = ((self.key, network.area.sheet), (_TAG, sheet))
        network.book.apply(
            [FreshSheet(sheet), *(DefineName(name, sheet, NAMED_RANGE, of) for name, of in names)]
        )
        return sheet


KINDS: list[Derived] = []


def refresh_all(job: Job, network: SheetNetwork, evaluation: Evaluation, skip: Derived | None) -> list[str]:
    """Lines for the user, about sheets that could not be refreshed."""
    lines = []
    for kind in KINDS:
        if kind.refresh and kind is not skip and kind.sheet_of(network):
            try:
                kind.refresh(job, network, evaluation, kind.claim(network))
            except NeuralystError as error:
                lines.append(f'The sheet "{kind.sheet_of(network)}" is marked out of date: {error}')
                _retire(job, network, kind, str(error))
    return lines


def retire_all(job: Job, network: SheetNetwork, why: str) -> None:
    for kind in KINDS:
        _retire(job, network, kind, why)


def mark_orphans(book: Book) -> None:
    """Sheets that no network points at any more, as when their working area was deleted."""
    followed = {sheet for area in area_sheets(book) for sheet in sheets_of(book, area)}
    for sheet in book.sheets():
        if sheet not in followed and name_on(book, sheet, _TAG):
            leave_sheet(book, sheet, (kind.title for kind in KINDS))


def _retire(job: Job, network: SheetNetwork, kind: Derived, why: str) -> None:
    if kind.retire and (sheet := kind.sheet_of(network)):
        if kind.detach:
            kind.detach(network)
        if kind.is_ours(job.book, network.area.sheet, sheet):
            kind.retire(job, network, sheet, why)
        else:
            leave_sheet(job.book, sheet, [kind.title])
