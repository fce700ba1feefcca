"""Format 1 records nothing. Such a sheet is ours if the stored weights draw all that it holds."""

from __future__ import annotations

from contextlib import suppress

from neuralyst_xl.commands.job import Job
from neuralyst_xl.commands.steps.derived import EVERY_CELL, KINDS, snapshot_sheet
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.digests import read_digests
from neuralyst_xl.sheet.area.keeping import has_title
from neuralyst_xl.sheet.area.working_area import read_area
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.evaluation import evaluate
from neuralyst_xl.sheet.network.network import choose_area, read_network


def recognise_unrecorded(job: Job, draft: Draft) -> None:
    """Called before a command. Where the network cannot be run, its unrecorded sheets are the user's."""
    with suppress(NeuralystError):
        _recognise(draft.before, choose_area(draft, job.sheet, job.near))


def _recognise(before: Draft, area_sheet: str) -> None:
    sheets = {kind: sheet for kind in KINDS if kind.refresh and (sheet := kind.sheet_in(before, area_sheet))}
    recorded = read_digests(before, read_area(before, area_sheet)) if sheets else {}
    sheets = {kind: sheet for kind, sheet in sheets.items() if kind.key not in recorded}
    if not sheets:
        return
    trial = Draft(before)
    trial.before.is_ours.update({(area_sheet, kind.key, sheet): True for kind, sheet in sheets.items()})
    network = read_network(trial, area_sheet)
    evaluation = evaluate(network)
    for kind, sheet in sheets.items():
        if kind.refresh and has_title(sheet, kind.title):
            kind.refresh(Job(trial, opened=network), network, evaluation, sheet)
            before.is_ours[area_sheet, kind.key, sheet] = _loses_nothing(before, trial, sheet)


def _loses_nothing(before: Draft, after: Draft, sheet: str) -> bool:
    (old_cells, old_objects), (cells, objects) = (
        snapshot_sheet(book, sheet, book.formulas_now(sheet, EVERY_CELL)) for book in (before, after)
    )
    return old_cells.items() <= cells.items() and old_objects == objects
