"""Guesses about a table's columns: their kinds, and whether they are any use as inputs."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.guesses import Guess, rank_target
from neuralyst_xl.engine.settings import AUTOMATIC, Settings
from neuralyst_xl.sheet.area.roles import INPUT, TARGET, ColumnRole
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.conventions import LocaleHints
from neuralyst_xl.sheet.cells.grid import Grid, Rows
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.own_numbers import find_stored_encoding
from neuralyst_xl.sheet.parsing.guessing import UnknownColumn
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.parsing.notation import NumberColumn
from neuralyst_xl.sheet.parsing.number_formats import shows_date
from neuralyst_xl.sheet.parsing.values import looks_numeric
from neuralyst_xl.sheet.tables.table import Table

_CARRIED_BY_LAGS = "it dates the rows, and the lags already carry their order"


def guess_columns(
    book: Book,
    table: Table,
    roles: Mapping[int, ColumnRole],
    wanted: Collection[int],
    rows: Rows,
    settings: Settings,
) -> dict[int, Guess]:
    """A guess for each `wanted` column, by `rows` alone. Any column but a target is judged as an input."""
    if not wanted:
        return {}
    told = LocaleHints.named(settings.decimal_mark, settings.date_order)

    def read(column: int) -> UnknownColumn:
        source = NumberColumn.of(book, table.sheet, column, rows).hinted(told)
        return UnknownColumn.read(table.headers[column], source, rows)

    targets = {column: read(column) for column, role in roles.items() if role.role == TARGET}
    ranks = next((rank_target(target.column) for target in targets.values()), None)
    places, guesses = np.searchsorted(table.rows, rows), {}
    for column in wanted:
        if column in targets:
            inputs = (read(each).column for each, role in roles.items() if role.role == INPUT)
            guesses[column] = targets[column].guess_as_target(inputs)
            continue
        unknown = read(column)
        guess, values = unknown.guess_as_input(ranks, settings.algorithm, places), unknown.column.values
        if settings.target_lags and unknown.column.is_date and _are_distinct(values):
            guess = replace(guess, why_useless=_CARRIED_BY_LAGS)
        guesses[column] = guess
    return guesses


def kind_for_chosen_input(guess: Guess, algorithm: str) -> ColumnKind:
    """An input that the user chose is not left out: where text cannot be read, it is symbols."""
    return ColumnKind.SYMBOL if guess.kind is ColumnKind.TEXT and algorithm != AUTOMATIC else guess.kind


def settle_kinds(network: SheetNetwork, train: Rows) -> dict[int, str]:
    """The kind of each input and target, by its column: as the Columns block has it, or else guessed."""
    roles = {network.column_of(role): role for role in (*network.inputs, *network.targets)}
    kinds = {column: role.kind for column, role in roles.items()}
    wanted = [column for column, kind in kinds.items() if not kind]
    guesses = guess_columns(network.book, network.table, roles, wanted, train, network.settings)
    for column, guess in guesses.items():
        kind = kind_for_chosen_input(guess, network.settings.algorithm)
        stored = find_stored_encoding(network, roles[column].header)
        # Weights stay good for a column that can still be read as it was: a date as a Number, say.
        is_finer = kind in (ColumnKind.DATE, ColumnKind.TEXT) or bool(guess.why_codes)
        if stored and is_finer and stored.kind.holds_strings != looks_numeric(network.grid, column, train):
            kind = stored.kind
        kinds[column] = kind.value
    return kinds


def guess_kind(grid: Grid, table: Table, column: int, rows: Rows, is_target: bool) -> str:
    """Number or Symbol, which is all that a split needs, before there are TRAIN rows to guess by."""
    if is_target:
        unknown = UnknownColumn.read(table.headers[column], NumberColumn(grid, table.sheet, column), rows)
        return unknown.guess_as_target().kind.value
    return (ColumnKind.NUMBER if looks_numeric(grid, column, rows) else ColumnKind.SYMBOL).value


def holds_dates(book: Book, table: Table, column: int) -> bool:
    return shows_date(number_format_of(book, table, column))


def number_format_of(book: Book, table: Table, column: int) -> str:
    """Judged by the column's middle cell, which is a data row's."""
    cells = book.read(table.sheet).column(column).between(table.header_row + 1, table.area.bottom)
    return (
        book.number_format(table.sheet, int(cells.rows[len(cells) // 2]), column) if len(cells) else "General"
    )


def read_number_formats(network: SheetNetwork, headers: Collection[str]) -> dict[str, str]:
    """Of these inputs and targets, by `header_key`."""
    if summary := network.summary:
        return summary.number_formats
    columns = {header_key(header): column for header in headers if (column := network.find_column(header))}
    return {key: number_format_of(network.book, network.table, column) for key, column in columns.items()}


def _are_distinct(numbers: Rows) -> bool:
    known = numbers[~np.isnan(numbers)]
    return len(np.unique(known)) == len(known)
