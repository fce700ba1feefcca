"""The last step of every command that changes a workbook: keep what was typed, and record what we wrote."""

from __future__ import annotations

from neuralyst_xl.commands.job import Result
from neuralyst_xl.commands.steps.derived import KINDS, mark_orphans
from neuralyst_xl.sheet.area.digests import (
    block_digests,
    block_snapshots,
    extent_of,
    read_digests,
    record_cell,
    write_digests,
)
from neuralyst_xl.sheet.area.keeping import CHANGED_SHEET, describe_kept_sheet, keep_area
from neuralyst_xl.sheet.area.working_area import WorkingArea, area_sheets, read_area
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.cells.snapshot import snapshot_cells
from neuralyst_xl.sheet.network.network import SheetNetwork

_NO_RECORD = "Nothing records what was typed in this workbook before now"


def keep_and_record(draft: Draft, network: SheetNetwork | None) -> Result:
    kept: dict[str, str] = {}  # A line for the user, by the sheet that is kept.
    for area_sheet in area_sheets(draft):
        sheets = {area_sheet, *(kind.sheet_in(draft, area_sheet) for kind in KINDS)}
        if not any(sheet and draft.has_changed(sheet) for sheet in sheets):
            continue
        area = network.area if network and network.area.sheet == area_sheet else read_area(draft, area_sheet)
        old = read_area(draft.before, area_sheet) if area_sheet in area_sheets(draft.before) else None
        if not old:
            mark_orphans(draft)
        recorded = read_digests(draft.before, old) if old else {}
        digests = recorded | _record_area(draft, old, area, recorded, kept)
        digests |= _record_sheets(draft, area_sheet, recorded, kept)
        if digests != read_digests(draft, area) and not draft.read(area_sheet).protected:
            write_digests(draft, area.sheet, record_cell(area), digests)
    return Result(list(kept.values()), {"kept": list(kept)} if kept else {})


def _record_area(
    draft: Draft, old: WorkingArea | None, area: WorkingArea, recorded: dict[str, str], kept: dict[str, str]
) -> dict[str, str]:
    """The digests of the blocks that hold nothing of the user's, or nothing that has no copy."""
    if not draft.has_changed(area.sheet):
        return {}
    extent = extent_of(area)
    formulas = draft.formulas_now(area.sheet, extent)
    digests = block_digests(area, block_snapshots(draft, area, formulas))
    if not old:
        return digests
    old_formulas = draft.before.formulas(old.sheet, extent_of(old))
    blocks = block_snapshots(draft.before, old, old_formulas)
    edited = {title for title, digest in block_digests(old, blocks).items() if digest != recorded.get(title)}
    now = snapshot_cells(draft.read(area.sheet), formulas, extent)
    if all(now.get(cell) == held for title in edited for cell, held in blocks[title].items()):
        return {title: digest for title, digest in digests.items() if title not in edited}
    copy = keep_area(draft, old, draft.before.read(old.sheet), old_formulas)
    why = "Something was typed in the working area" if recorded else _NO_RECORD
    kept[copy] = f'{why}, so the area as it was is kept on the sheet "{copy}".'
    return digests


def _record_sheets(
    draft: Draft, area_sheet: str, recorded: dict[str, str], kept: dict[str, str]
) -> dict[str, str]:
    digests = {}
    for kind in KINDS:
        old, sheet = kind.sheet_in(draft.before, area_sheet), kind.sheet_in(draft, area_sheet)
        if sheet and draft.has_changed(sheet) and kind.is_ours(draft, area_sheet, sheet):
            digests[kind.key] = kind.digest_now(draft, sheet)
        elif sheet and draft.has_changed(sheet):
            kept[sheet] = (
                f'The sheet "{sheet}" may hold changes of yours. It is kept, and marked out of date.'
            )
        if old and old != sheet:
            kept[old] = describe_kept_sheet(CHANGED_SHEET if kind.key in recorded else _NO_RECORD, old, sheet)
    return digests
