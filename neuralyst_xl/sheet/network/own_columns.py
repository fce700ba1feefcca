"""Which of a table's columns are ours to write in: those on record in the working area."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.roles import OUTPUT, TARGET, ColumnRole
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.new_columns import add_columns, widen_table
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.modes import read_modes
from neuralyst_xl.sheet.tables.table import Table

PREDICTION, NOTE, PROBABILITY = "output", "note", "probability of "
REASONS = "reasons"
LIVE, LIVE_NOTE = "live", "live note"
_SUFFIX = re.compile(
    r" \((?:network (?:\d+ )?)?"
    rf"({PREDICTION}|{NOTE}|{REASONS}|90% low|90% high|{LIVE}|{LIVE_NOTE}|{PROBABILITY}.+)\)$"
)


@dataclass(frozen=True)
class OwnColumn:
    column: int
    header: str
    target: str
    suffix: str
    record: str = ""  # Of the values that we last wrote. Format 1 has none.

    @property
    def holds(self) -> str:
        return holding(self.target, self.suffix)

    @property
    def is_live(self) -> bool:
        return self.suffix in (LIVE, LIVE_NOTE)


def holding(target: str, suffix: str) -> str:
    return header_key(f"{target} ({suffix})")


def headers_for(target: str, suffix: str) -> Iterator[str]:
    """The header that we would give, and others for when a user's column has it."""
    yield f"{target} ({suffix})"
    yield f"{target} (network {suffix})"
    yield from (f"{target} (network {number} {suffix})" for number in count(2))


def suffix_in(header: str, target: str) -> str | None:
    """What a column would hold for this target, if its header were one of ours."""
    for found in filter(None, (_SUFFIX.match(header, start) for start in range(len(header)))):
        if header_key(header[: found.start()]) == header_key(target):
            return found[1]
    return None


def own_columns(book: Book, table: Table, roles: Sequence[ColumnRole]) -> list[OwnColumn]:
    """Those listed as Output. One that the user has only just marked so must be empty."""
    listed = {header_key(role.header): role for role in roles if role.role == OUTPUT}
    targets = [role.header for role in roles if role.role == TARGET]
    owned, chosen = [], []
    for column, header in table.headers.items():
        if not (role := listed.get(header_key(header))):
            continue
        if not role.output_of and (row := _first_value(book, table, column)):
            cause = f'"{header}" is marked as an Output, but it holds values that outputs would replace.'
            raise NeuralystError(
                cause, "Empty it, or give it another role.", table.sheet, cell_name(row, column)
            )
        for target in [role.output_of, *targets]:
            if suffix := suffix_in(header, target):
                owned.append(OwnColumn(column, header, target, suffix, role.written))
                break
        else:
            chosen.append(OwnColumn(column, header, role.output_of, PREDICTION, role.written))
    return owned + _pair_with_targets(chosen, targets)


def _pair_with_targets(chosen: Sequence[OwnColumn], targets: Sequence[str]) -> list[OwnColumn]:
    """The user's own Output columns go to the targets, left to right."""
    served = {header_key(own.target) for own in chosen}
    waiting = (target for target in targets if header_key(target) not in served)
    current = set(map(header_key, targets))
    return [
        own if header_key(own.target) in current else replace(own, target=next(waiting, own.target))
        for own in chosen
    ]


def _first_value(book: Book, table: Table, column: int) -> int | None:
    grid = book.read(table.sheet)
    cells = grid.column(column).between(table.header_row + 1, table.area.bottom)
    if not len(cells):
        return None
    modes = read_modes(grid, replace(table, rows=cells.rows[:4]))[0]
    return next(
        (int(row) for row, mode in zip(cells.rows, modes, strict=False) if mode not in SCALING_MODES), None
    )


def claim_columns(
    network: SheetNetwork, roles: Sequence[ColumnRole], wanted: Sequence[tuple[str, str]]
) -> list[OwnColumn]:
    """Our columns, with one for each wanted (target, suffix): an empty one so headed, or a new one.

    The network is given `roles`, with these columns as Outputs.
    """
    book, table = network.book, network.table
    owned = own_columns(book, table, roles)
    held, columns = {own.holds for own in owned}, table.columns_by_key
    listed = {header_key(role.header) for role in roles if role.index >= 0 or role.role == TARGET}
    missing = []
    for target, suffix in (pair for pair in wanted if holding(*pair) not in held):
        for header in headers_for(target, suffix):
            column = columns.get(header_key(header))
            if not column:
                missing.append((header, target, suffix))
                break
            if header_key(header) not in listed and _is_empty(book, table, column):
                owned.append(OwnColumn(column, table.headers[column], target, suffix))
                break
    added = add_columns(book, table, [header for header, *_ in missing])
    owned += (OwnColumn(column, *parts) for column, parts in zip(added, missing, strict=True))
    network.set_table(widen_table(table, {own.column: own.header for own in owned}))
    network.set_roles(with_outputs(roles, owned))
    return owned


def _is_empty(book: Book, table: Table, column: int) -> bool:
    cells = Area(table.header_row + 1, column, max(table.area.bottom, table.header_row + 1), column)
    return not _first_value(book, table, column) and not book.formulas(table.sheet, cells)


def with_outputs(roles: Sequence[ColumnRole], owned: Sequence[OwnColumn]) -> list[ColumnRole]:
    """The roles, with each of our columns listed as an Output."""
    merged = {header_key(role.header): role for role in roles}
    merged |= {
        header_key(own.header): ColumnRole(own.header, OUTPUT, output_of=own.target, written=own.record)
        for own in owned
    }
    return list(merged.values())
