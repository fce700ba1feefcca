"""Setting a network up by hand, as in 1996: the working area first, then the columns' roles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.attach import AT_OPTION, attach, use_mode_column
from neuralyst_xl.commands.steps.role_guesses import FROM_OUTPUTS, find_leaking_columns, list_roles
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.roles import (
    DATE,
    IGNORE,
    INPUT,
    NUMBER,
    OUTPUT,
    ROLES,
    SYMBOL,
    TARGET,
    TEXT,
    ColumnRole,
)
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.network.choosing import choose_table
from neuralyst_xl.sheet.network.data_look import lay_out
from neuralyst_xl.sheet.network.dataset import header_error
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.own_columns import own_columns, with_outputs
from neuralyst_xl.sheet.network.scaling_rows import find_scaling_rows
from neuralyst_xl.sheet.tables.modes import is_our_mode_header, read_modes
from neuralyst_xl.sheet.tables.table import Table

ROLE_OPTIONS = (
    Option("target", Takes.COLUMNS, "A column to predict, by its header or letter."),
    Option("input", Takes.COLUMNS, "A column to predict from."),
    Option("ignore", Takes.COLUMNS, "A column to leave out."),
)
KIND_OPTIONS = (
    Option("symbol", Takes.COLUMNS, "A column of categories, even if they are numbers."),
    Option(
        "number",
        Takes.COLUMNS,
        "A column of quantities, even if it has only two values, or looks like codes.",
    ),
    Option("date", Takes.COLUMNS, "A column of dates, whose season, weekday and hour Automatic uses."),
    Option("text", Takes.COLUMNS, "An input of free text, which Automatic reads by its words."),
)


@dataclass(frozen=True)
class RoleOptions:
    """The columns that a user has named for each role and kind."""

    target: Sequence[str] = ()
    input: Sequence[str] = ()
    ignore: Sequence[str] = ()
    symbol: Sequence[str] = ()
    number: Sequence[str] = ()
    date: Sequence[str] = ()
    text: Sequence[str] = ()
    output: Sequence[str] = ()

    def columns(self, table: Table) -> set[int]:
        """Those whose use is not left to a guess."""
        roles = (*self.target, *self.input, *self.ignore, *self.output)
        named = (*roles, *self.symbol, *self.number, *self.date, *self.text)
        return set(map(table.column_named, named))

    def apply(self, table: Table, roles: dict[int, ColumnRole]) -> dict[int, ColumnRole]:
        given = _assign_columns(
            table, {TARGET: self.target, INPUT: self.input, IGNORE: self.ignore, OUTPUT: self.output}
        )
        kinds = _assign_columns(
            table, {SYMBOL: self.symbol, NUMBER: self.number, DATE: self.date, TEXT: self.text}
        )
        changed = dict(roles)
        for column in {*given, *kinds}:
            old = roles[column]
            role = given.get(column, old.role)
            if old.output_of and role in (INPUT, TARGET):
                raise header_error(
                    table, column, f'"{old.header}" is filled by the network.', "Name another column."
                )
            kept_kind = (
                old.kind if (role == TARGET) == (old.role == TARGET) else ""
            )  # A target's is guessed anew.
            output_of = old.output_of if role == OUTPUT else ""
            changed[column] = replace(old, role=role, kind=kinds.get(column, kept_kind), output_of=output_of)
        return changed


def _assign_columns(table: Table, named: dict[str, Sequence[str]]) -> dict[int, str]:
    given: dict[int, str] = {}
    for what, headers in named.items():
        for column in map(table.column_named, headers):
            header = table.headers[column]
            if column == table.mode_column:
                as_data = f'If it is data, use Set Up (neuralyst setup BOOK --input "{header}").'
                cure = "Name another column." if is_our_mode_header(header) else as_data
                raise header_error(table, column, f'"{header}" is the mode column.', cure)
            if given.setdefault(column, what) != what:
                raise header_error(
                    table, column, f'"{header}" is named as {given[column]} and as {what}.', "Choose one."
                )
    return given


def check_inputs(book: Book, table: Table, roles: dict[int, ColumnRole], named: Sequence[str]) -> None:
    """A column that is named as an input is one, or the command is refused."""
    for column in (
        find_leaking_columns(book, table, roles) & set(map(table.column_named, named)) if named else ()
    ):
        cause = f'"{table.headers[column]}" cannot be an input: {FROM_OUTPUTS}.'
        raise header_error(table, column, cause, "Name another column.")


@command("init", AT_OPTION, Button("Init Working Area", "Set Up", 20, "init"), imports=True)
def init(job: Job, at: str | None = None) -> Result:
    """Give a table a working area and a mode column, and leave the columns' roles to you."""
    found = choose_table(job.book, job.sheet, job.near)
    if found.area and not at:
        return Result(
            [f'The table already has a working area, on "{found.area.sheet}".'], show=found.area.sheet
        )
    roles = list_roles(job.book, found.table, []).values()
    network = attach(job.book, found, [replace(r, role=IGNORE) if r.role == INPUT else r for r in roles], at)
    job.opened = network
    if job.book.is_new:
        scaling_rows = find_scaling_rows(network.table, read_modes(network.grid, network.table)[0])
        job.book.apply(lay_out(job.book, network.table, scaling_rows))
    said = f'The working area is on "{network.area.sheet}". Next, add the Input and Target columns.'
    return Result([said], {"sheet": network.area.sheet}, found.table.sheet)


def _button(label: str, order: int, option: str, tip: str) -> Button:
    return Button(label, "Set Up", order, option, tip, selection=(option, "columns"))


@command(
    "columns",
    *ROLE_OPTIONS,
    Option("output", Takes.COLUMNS, "An empty column, with a header, to take a target's outputs."),
    Option("mode", Takes.COLUMNS, "The column that holds the mode flags."),
    *KIND_OPTIONS,
    _button("Add Input Columns", 30, "input", "Predict from the selected columns."),
    _button("Add Target Columns", 40, "target", "Predict the selected columns."),
    _button("Add Output Columns", 50, "output", "Put the outputs in the selected empty columns."),
    _button("Set Mode Flag Column", 60, "mode", "Read TRAIN and TEST from the selected column."),
)
def columns(
    job: Job,
    target: Sequence[str] = (),
    input: Sequence[str] = (),
    ignore: Sequence[str] = (),
    output: Sequence[str] = (),
    mode: Sequence[str] = (),
    symbol: Sequence[str] = (),
    number: Sequence[str] = (),
    date: Sequence[str] = (),
    text: Sequence[str] = (),
) -> Result:
    """Give columns their roles and kinds. Those that are not named keep theirs."""
    network = job.network()
    table = _with_mode_column(network, mode) if mode else network.table
    roles = list_roles(job.book, table, network.roles)
    roles = {c: replace(r, role=IGNORE) if r.index < 0 and r.role == INPUT else r for c, r in roles.items()}
    roles = RoleOptions(target, input, ignore, symbol, number, date, text, output).apply(table, roles)
    check_inputs(job.book, table, roles, input)
    listed = with_outputs(list(roles.values()), own_columns(job.book, table, list(roles.values())))
    network.set_roles(listed)
    use_mode_column(network, table)
    if mode:
        network.find_rows_again()
    by_role = {role: [each.header for each in listed if each.role == role] for role in ROLES}
    lines = [f"{role}: {', '.join(headers)}" for role, headers in by_role.items() if headers]
    return Result(lines, {role.lower(): headers for role, headers in by_role.items()})


def _with_mode_column(network: SheetNetwork, named: Sequence[str]) -> Table:
    if len(named) > 1:
        raise NeuralystError("A network has one mode column.", "Name or select only one.")
    table = replace(network.table, mode_column=network.table.column_named(named[0]))
    if errors := read_modes(network.grid, table)[1]:
        raise NeuralystError.gathered(errors)
    return table
