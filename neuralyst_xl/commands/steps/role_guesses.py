"""Each column's role and kind: as kept, or as guessed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.encoding.guesses import CONSTANT, EMPTY
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.sheet.area.blocks import COLUMNS
from neuralyst_xl.sheet.area.roles import IGNORE, INPUT, OUTPUT, TARGET, ColumnRole, read_roles
from neuralyst_xl.sheet.area.working_area import WorkingArea
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.formulas.references import dependent_columns
from neuralyst_xl.sheet.network.column_guesses import guess_columns, kind_for_chosen_input
from neuralyst_xl.sheet.network.own_columns import own_columns, suffix_in
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.modes import read_modes
from neuralyst_xl.sheet.tables.table import Table

MAYBE_FROM_OUTPUTS = "its formula uses INDIRECT or OFFSET, which may read the network's outputs"
FROM_OUTPUTS = "it comes from the network's outputs or flags"
FROM_LIKE_AN_OUTPUT = "it comes from a column that is headed like a prediction of the target"
LIKE_AN_OUTPUT = (
    "it is headed like a prediction of the target, and so may give the answer away. "
    "This network did not write it, and will not keep it up to date"
)


@dataclass(frozen=True)
class GuessedRoles:
    roles: dict[int, ColumnRole]
    why_ignored: dict[int, str]
    why_codes: dict[int, str]  # For the inputs and targets whose numbers were taken as symbols.
    may_be_codes: list[int]  # The inputs whose numbers Automatic would have taken so.


def read_kept_roles(area: WorkingArea | None) -> list[ColumnRole]:
    """Init Working Area lists every column as Ignore, which is no choice of the user's."""
    roles = read_roles(area[COLUMNS]) if area else []
    return (
        roles
        if any(role.role == INPUT or role.kind for role in roles)
        else [r for r in roles if r.role != IGNORE]
    )


def list_roles(book: Book, table: Table, kept: Sequence[ColumnRole]) -> dict[int, ColumnRole]:
    """A role for each column but the mode column: as it was, or else Output if ours, or else Input."""
    by_header = {header_key(role.header): role for role in kept}
    roles = {
        column: replace(by_header.get(header_key(header), ColumnRole(header, INPUT)), header=header)
        for column, header in table.headers.items()
        if column != table.mode_column
    }
    for own in own_columns(book, table, kept):
        roles[own.column] = replace(roles[own.column], role=OUTPUT, output_of=own.target)
    return roles


def guess_roles(
    book: Book, table: Table, roles: dict[int, ColumnRole], undecided: Collection[int], settings: Settings
) -> GuessedRoles:
    """Settle kinds, and ignore `undecided` inputs that are no use. Once there are TRAIN rows, they decide."""
    grid, modes = book.read(table.sheet), read_modes(book.read(table.sheet), table)[0]
    rows = table.rows[modes == Mode.TRAIN if (modes == Mode.TRAIN).any() else ~np.isin(modes, SCALING_MODES)]
    wanted = [column for column, role in roles.items() if role.role != OUTPUT and not role.kind and len(rows)]
    guesses = guess_columns(book, table, roles, wanted, rows, settings)
    roles = dict(roles)
    for column, guess in guesses.items():
        is_chosen = column not in undecided and roles[column].role == INPUT
        kind = kind_for_chosen_input(guess, settings.algorithm) if is_chosen else guess.kind
        roles[column] = replace(roles[column], kind=kind.value)
    inputs = [column for column, role in roles.items() if role.role == INPUT]
    reasons = dict.fromkeys(find_leaking_columns(book, table, roles) & set(inputs), FROM_OUTPUTS)
    outputs = (grid.column(column).at(rows) for column, role in roles.items() if role.role == OUTPUT)
    if undecided and any(cells.kinds.any() for cells in outputs):
        possible = find_leaking_columns(book, table, roles, only_certain=False) & set(inputs) & set(undecided)
        reasons = dict.fromkeys(possible, MAYBE_FROM_OUTPUTS) | reasons
    targets = [role.header for role in roles.values() if role.role == TARGET]
    alike = {
        c for c, role in roles.items() if c in undecided and any(suffix_in(role.header, t) for t in targets)
    }
    cells = table.area._replace(top=table.header_row + 1)
    built_on = dependent_columns(book, table.sheet, cells, alike, only_certain=True) & set(undecided)
    reasons = dict.fromkeys(built_on & set(inputs), FROM_LIKE_AN_OUTPUT) | reasons
    reasons |= dict.fromkeys(alike & set(inputs), LIKE_AN_OUTPUT)
    useless = {
        column: guesses[column].why_useless
        for column in inputs
        if column in undecided and column not in reasons and column in guesses and guesses[column].why_useless
    }
    if not settings.target_lags and useless and len(reasons) + len(useless) == len(inputs):
        del useless[max(useless, key=lambda column: (useless[column] not in (CONSTANT, EMPTY), column))]
    reasons |= useless
    roles = {c: replace(role, role=IGNORE) if c in reasons else role for c, role in roles.items()}
    codes = {
        c: guess.why_codes for c, guess in guesses.items() if guess.why_codes and roles[c].role != IGNORE
    }
    doubtful = [c for c, guess in guesses.items() if guess.may_be_codes and roles[c].role == INPUT]
    return GuessedRoles(roles, reasons, codes, doubtful)


def find_leaking_columns(
    book: Book, table: Table, roles: dict[int, ColumnRole], *, only_certain: bool = True
) -> set[int]:
    """Our own columns, and formulas that depend on them. As inputs they would feed the answer back."""
    ours = {column for column, role in roles.items() if role.role == OUTPUT}
    ours |= {table.mode_column} if table.mode_column else set()
    cells = table.area._replace(top=table.header_row + 1)
    if not ours or not len(table.rows):
        return ours
    return ours | dependent_columns(book, table.sheet, cells, ours, only_certain=only_certain)
