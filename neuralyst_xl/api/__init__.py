"""Running a command: on any Book here, on a file in `files`, and on many in `batch`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from neuralyst_xl.commands.job import Job, Result, agree
from neuralyst_xl.commands.registry import Command, Takes, commands
from neuralyst_xl.commands.steps.accounting import with_account
from neuralyst_xl.commands.steps.ownership import keep_and_record
from neuralyst_xl.commands.steps.stale import follow_and_save
from neuralyst_xl.commands.steps.table_summary import summarise_table
from neuralyst_xl.commands.steps.unrecorded import recognise_unrecorded
from neuralyst_xl.engine.encoding.columns import match_key
from neuralyst_xl.engine.training import Watcher, never_stop
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.disk import Stamp, check_destination, is_same_file
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.book import StoredBook as StoredBook
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.network import Near


def perform(
    name: str,
    book: Book,
    options: Mapping[str, Any],
    *,
    sheet: str | None = None,
    near: Near = None,
    watcher: Watcher = never_stop,
    confirm: Callable[[str], bool] = agree,
    overwrite: bool = False,
) -> Result:
    """Run a command on a draft of the book. The book hears of the changes once, and only on success."""
    command, draft = commands()[name], Draft(book)
    lists = {option.name for option in command.options if option.takes in (Takes.COLUMNS, Takes.PHRASES)}
    options = {
        key: [value] if key in lists and isinstance(value, str) else value for key, value in options.items()
    }
    if sheet is not None:
        sheet, near = _find_sheet_or_cell(draft, sheet)
    job = Job(draft, sheet, watcher, confirm, near, _check_destinations(command, options, overwrite))
    if command.changes_book:
        recognise_unrecorded(job, draft)
    result = with_account(job, command.function(job, **options))
    if command.changes_book:
        result += follow_and_save(job, draft)
        result += keep_and_record(draft, job.opened)
        if job.opened:
            summarise_table(job.opened)
        draft.commit()
    return result


def _check_destinations(
    command: Command, options: Mapping[str, Any], overwrite: bool
) -> dict[Path, Stamp | None]:
    """Check the files that a command is to write before it starts, so that it replaces no others."""

    def paths(takes: Takes) -> list[Path]:
        names = (option.name for option in command.options if option.takes is takes)
        return [Path(options[name]) for name in names if options.get(name)]

    stamps = {}
    for path in paths(Takes.FILE_TO_WRITE):
        is_worked_on = any(is_same_file(path, read) for read in paths(Takes.FILE_TO_READ))
        stamps[path] = check_destination(path, overwrite or is_worked_on)
    return stamps


def _find_sheet_or_cell(book: Book, asked: str) -> tuple[str, Near]:
    """A sheet by its name in any letter case, or a cell such as Data!B4."""
    sheets = {match_key(sheet): sheet for sheet in book.sheets()}
    if match_key(asked) in sheets:
        return sheets[match_key(asked)], None
    name, _, cell = asked.rpartition("!")
    with suppress(KeyError, ValueError):
        sheet = sheets[match_key(name.strip("'"))]
        return sheet, (sheet, *Area.parse(cell)[:2])
    raise NeuralystError(f'There is no sheet "{asked}".', f"The sheets are {', '.join(book.sheets())}.")
