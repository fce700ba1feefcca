"""Set Up Network: from a raw table to a network that is ready to train."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.commands.columns import KIND_OPTIONS, ROLE_OPTIONS, RoleOptions, check_inputs
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import SET_UP_DIALOG, Button, Option, Takes, command
from neuralyst_xl.commands.settings import SET_OPTION, write_settings
from neuralyst_xl.commands.steps.attach import AT_OPTION, add_mode_column, attach
from neuralyst_xl.commands.steps.description import describe_setup
from neuralyst_xl.commands.steps.previous import is_trained
from neuralyst_xl.commands.steps.publish import rescore, show_encodings
from neuralyst_xl.commands.steps.reading import describe_encoding, reading_settings
from neuralyst_xl.commands.steps.role_guesses import guess_roles, list_roles, read_kept_roles
from neuralyst_xl.commands.steps.split import modes_of, split_if_called_for, split_rows
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.model import check_size
from neuralyst_xl.engine.setting_types import join_list
from neuralyst_xl.engine.settings import Affects
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.roles import DATE, IGNORE, INPUT, TARGET
from neuralyst_xl.sheet.cells.address import LAST_ROW
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import InsertRows, Write
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.checks import design_model
from neuralyst_xl.sheet.network.choosing import FoundTable, choose_table
from neuralyst_xl.sheet.network.data_look import lay_out
from neuralyst_xl.sheet.network.dataset import header_error, read_dataset
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES, find_scaling_rows
from neuralyst_xl.sheet.tables.modes import is_our_mode_header, read_modes
from neuralyst_xl.sheet.tables.table import Table

SETUP_OPTIONS = (
    *ROLE_OPTIONS,
    *KIND_OPTIONS,
    Option("test_share", Takes.NUMBER, "The share of rows to hold out as TEST. The default is 0.2."),
    Option("validate_share", Takes.NUMBER, "The share of rows to mark VALIDATE. The default is none."),
    Option("split", Takes.TEXT, "How rows are held out: random, stratified, group or time."),
    Option("group", Takes.COLUMNS, "Keep rows that agree in these columns on one side of the split."),
    Option("resplit", Takes.FLAG, "Replace the TRAIN, VALIDATE and TEST flags that the table has."),
    AT_OPTION,
    SET_OPTION,
)


@dataclass(frozen=True)
class _SetupOptions:
    roles: RoleOptions
    test_share: float | None
    validate_share: float | None
    resplit: bool
    at: str | None
    settings: Mapping[str, object]


@command(
    "setup", *SETUP_OPTIONS, Button(SET_UP_DIALOG, "Set Up", 10, "setup", dialog=SET_UP_DIALOG), imports=True
)
def setup(
    job: Job,
    target: Sequence[str] = (),
    input: Sequence[str] = (),
    ignore: Sequence[str] = (),
    symbol: Sequence[str] = (),
    number: Sequence[str] = (),
    test_share: float | None = None,
    validate_share: float | None = None,
    split: str | None = None,
    group: Sequence[str] = (),
    resplit: bool = False,
    at: str | None = None,
    settings: Mapping[str, object] | None = None,
    date: Sequence[str] = (),
    text: Sequence[str] = (),
) -> Result:
    """Make a table ready to train: give its columns roles, flag its rows, and add a working area.

    None of your cells moves. Run again, it keeps the roles, settings and flags that it is not told to change.
    """
    found = choose_table(job.book, job.sheet, job.near, [*target, *input, *ignore])
    found = _with_flags_as_data(job.book, found, [*target, *input, *ignore, *symbol, *text, *group])
    groups = join_list(found.table.headers[found.table.column_named(header)] for header in group)
    grid = job.book.read(found.table.sheet)
    typed = {
        **reading_settings(grid),
        **(settings or {}),
        **{key: value for key, value in (("split", split), ("group-by", groups)) if value},
    }
    roles = RoleOptions(target, input, ignore, symbol, number, date, text)
    options = _SetupOptions(roles, test_share, validate_share, resplit, at, typed)
    modes = read_modes(grid, found.table)[0]
    if job.book.is_new and not np.isin(modes, SCALING_MODES).any() and _has_spare_rows(job.book, found.table):
        result = _set_up_with_scaling_rows(job, found, options)
    else:
        result = _set_up(job, found, options)
    result = describe_encoding(grid) + result
    if found.area and not np.array_equal(modes, modes_of(job.network())):
        return result + rescore(job, job.network())
    return result


def _with_flags_as_data(book: Book, found: FoundTable, named: Sequence[str]) -> FoundTable:
    """A user's column of words such as Training and Testing is data if it is named, and MODE is added."""
    table, column = found.table, found.table.mode_column
    if not column or column not in set(map(table.column_named, named)):
        return found
    if is_our_mode_header(table.headers[column]):
        return found
    scaling = find_scaling_rows(table, read_modes(book.read(table.sheet), table)[0])
    table = replace(table, mode_column=None)
    if scaling:  # Those rows must stay marked, or they would be read as data.
        table = add_mode_column(book, table)
        for mode, row in scaling.items():
            flag = Write(table.sheet, row, table.mode_column or 0, [[mode.name]])
            book.apply([Write(table.sheet, row, column, [[None]]), flag])
    return replace(found, table=table)


def _has_spare_rows(book: Book, table: Table) -> bool:
    """Whether the optional scaling rows would push no cell off the sheet."""
    columns = book.read(table.sheet).columns.values()
    return all(cells.rows[-1] + len(SCALING_MODES) <= LAST_ROW for cells in columns)


def _set_up_with_scaling_rows(job: Job, found: FoundTable, options: _SetupOptions) -> Result:
    book, roomy, table, count = job.book, Draft(job.book), found.table, len(SCALING_MODES)
    roomy.apply([InsertRows(table.sheet, table.header_row + 1, count)])
    passed_over = {why: rows + count for why, rows in table.passed_over.items()}
    moved = FoundTable(replace(table, rows=table.rows + count, passed_over=passed_over))
    job.book = roomy
    try:
        result = _set_up(job, moved, options, has_room=True)
    except NeuralystError:
        _set_up(Job(Draft(book)), found, options)  # The same error, with its cell as the user's file has it.
        raise
    roomy.commit()
    job.book = job.network().book = book
    return result


def _set_up(job: Job, found: FoundTable, options: _SetupOptions, *, has_room: bool = False) -> Result:
    book = job.book
    if not len(found.table.rows):
        cause, cure = "The table has headers, but no rows.", "Put an example in each row below them."
        raise header_error(found.table, found.table.area.left, cause, cure)
    roles = list_roles(book, found.table, read_kept_roles(found.area))
    if options.roles.target:
        roles = {c: replace(role, role=IGNORE) if role.role == TARGET else role for c, role in roles.items()}
    named = options.roles.columns(found.table)
    undecided = {column for column, role in roles.items() if role.index < 0 and column not in named}
    roles = options.roles.apply(found.table, roles)
    if not any(role.role == TARGET for role in roles.values()):
        headers = ", ".join(role.header for role in list(roles.values())[:20])
        raise NeuralystError("No column is named as the target.", f"Name one with --target: {headers}.")
    check_inputs(book, found.table, roles, options.roles.input)
    _check_width(book, found.table, [column for column, role in roles.items() if role.role == INPUT])
    job.opened = network = attach(book, found, list(roles.values()), options.at)
    if has_room:
        table, flags = network.table, [[mode.name] for mode in SCALING_MODES]
        book.apply([Write(table.sheet, table.header_row + 1, table.mode_column or 0, flags)])
        network.set_table(
            replace(table, rows=np.r_[table.header_row + 1 + np.arange(len(flags)), table.rows])
        )
    changed = write_settings(network, options.settings)
    flagged = _flag(network, options, changed if found.area else None)
    return _guess_and_check(job, network, undecided) + flagged


def _check_width(book: Book, table: Table, inputs: Sequence[int]) -> None:
    """Refuse a table that is too wide before each of its columns is studied."""
    grid, span = book.read(table.sheet), table.area
    samples = (grid.column(column).between(span.top + 1, span.top + 100).numbers for column in inputs)
    check_size(sum(bool(len(numbers) and np.ptp(numbers)) for numbers in samples), 0)


def _flag(network: SheetNetwork, options: _SetupOptions, changed: Affects | None) -> Result:
    """`changed` is None in a first Set Up, where any flags are the user's own."""
    had_flags = bool((modes_of(network) == Mode.TRAIN).any())
    has_shares = options.test_share is not None or options.validate_share is not None
    if not had_flags or options.resplit or (has_shares and changed is not None):
        return split_rows(
            network, options.test_share, options.validate_share, again=had_flags or options.resplit
        )
    offer = "; --resplit would replace them" if has_shares or "split" in options.settings else ""
    kept = {"kind": "kept", "why": "the table has flags"}
    return split_if_called_for(network, changed or Affects.NOTHING) or Result(
        [f"The table's flags are kept{offer}."], {"split": kept}
    )


def _guess_and_check(job: Job, network: SheetNetwork, undecided: Collection[int]) -> Result:
    """Guess the rest from the TRAIN rows, and check that the network could be trained."""
    book, table = network.book, network.table
    listed = {column: role for role in network.roles if (column := network.find_column(role.header))}
    guessed = guess_roles(book, table, listed, undecided, network.settings)
    network.set_roles(guessed.roles[column] for column in sorted(guessed.roles))
    job.dataset = dataset = read_dataset(network)
    model = design_model(network, dataset)
    lines = describe_setup(network, guessed)
    if not is_trained(network):
        show_encodings(network, dataset.scaling_rows, model)
        if book.is_new:
            dates = {network.column_of(role) for role in network.roles if role.kind == DATE}
            book.apply(lay_out(book, table, dataset.scaling_rows, dates))
    data = {
        "sheet": network.area.sheet,
        "targets": [role.header for role in network.targets],
        "inputs": [role.header for role in network.inputs],
        "ignored": [role.header for role in network.roles if role.role == IGNORE],
        "kinds": {role.header: role.kind for role in (*network.inputs, *network.targets)},
        "codes": [guessed.roles[column].header for column in guessed.why_codes],
        "flags": {
            mode.name: int((dataset.modes == mode).sum())
            for mode in Mode
            if mode and mode not in SCALING_MODES
        },
    }
    return Result(lines, data, table.sheet)
