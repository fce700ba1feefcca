"""What a reading of a table leaves out, merges or takes as flags."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.data import SCORED_MODES, ColumnKind, FrameColumn, Mode, Modes
from neuralyst_xl.engine.encoding.columns import UNSEEN, Column, ColumnEncoding, fit_encoding
from neuralyst_xl.engine.encoding.letter_case import differ_by_case
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.roles import IGNORE, SYMBOL, ColumnRole
from neuralyst_xl.sheet.cells.address import LAST_ROW
from neuralyst_xl.sheet.cells.grid import Grid, Kind, Rows
from neuralyst_xl.sheet.network.dataset import Dataset, read_column, read_dataset
from neuralyst_xl.sheet.network.network import SheetNetwork, data_grid
from neuralyst_xl.sheet.network.scaling_rows import SCALING_MODES, ScalingOverrides, find_scaling_rows
from neuralyst_xl.sheet.parsing.keys import header_key, symbol_text
from neuralyst_xl.sheet.tables.modes import is_our_mode_header, read_modes
from neuralyst_xl.sheet.tables.table import Table

ABOVE, BELOW = "above the header", "another table"
NO_TARGET, INCOMPLETE = "no target", "no flag, and no full set of inputs"
NO_HEADER, BESIDE, IGNORED, NO_ROLE = "no header", "apart from the table", "ignored", "no role"


@dataclass(frozen=True)
class Merge:
    column: str
    symbol: str
    spellings: list[str]  # The others that are read as it.


@dataclass(frozen=True)
class Account:
    table: Table
    grid: Grid
    rows: Mapping[str, Rows]  # Those left out, by the reason.
    columns: Mapping[int, str]  # Those left out, each with its reason.
    merges: list[Merge]
    case_sensitive: list[str]  # The columns whose symbols are told apart by letter case.
    flags_from: str | None = None  # The header of a user's column that is read as the flags.


def account_of_table(grid: Grid, table: Table, unused: Mapping[int, str]) -> Account:
    """The cells round and within a table that are not its data. `unused` are columns of its own."""
    span = table.area
    last = max([span.bottom, *(int(rows[-1]) for rows in table.passed_over.values() if len(rows))])
    rows = {
        ABOVE: _filled_rows(grid, table, 1, span.top - 1),
        **table.passed_over,
        BELOW: _filled_rows(grid, table, last + 1, LAST_ROW),
    }
    columns = dict(unused)
    for column, cells in grid.columns.items():
        is_outside = column not in table.headers and column != table.mode_column
        if is_outside and any(map(symbol_text, grid.values(cells.between(span.top, span.bottom)[:100]))):
            columns[column] = BESIDE if symbol_text(grid.value(span.top, column)) else NO_HEADER
    return Account(table, grid, rows, dict(sorted(columns.items())), [], [])


def _filled_rows(grid: Grid, table: Table, top: int, bottom: int) -> Rows:
    """Formulas of ours may wait under the table, right of the mode column, and make no row."""
    columns = [column for column in table.headers if column <= (table.mode_column or column)]
    filled = [grid.column(column).between(top, bottom) for column in columns]
    rows = np.unique(
        np.concatenate([table.rows[:0], *(c.rows[c.kinds != Kind.UNCALCULATED] for c in filled)])
    )
    is_blank = [not first_text(grid, table, row) for row in rows[:100].tolist()]
    return np.delete(rows, np.flatnonzero(is_blank))


def first_text(grid: Grid, table: Table, row: int) -> str:
    """What a row is known by: its first word or, for want of one, its first number."""
    values = [grid.value(row, column) for column in list(table.headers)[:50]]
    values.sort(key=lambda value: not isinstance(value, str))
    return next(filter(None, map(symbol_text, values)), "")


def with_symbols(
    account: Account, column: int, rows: Rows, values: Column, encoding: ColumnEncoding
) -> Account:
    """The account, with how the cells of `rows`, read as `values`, became the encoding's symbols."""
    grid, cells = account.grid, account.grid.column(column).at(rows)
    texts = np.flatnonzero(cells.kinds == Kind.TEXT)
    firsts = texts[np.unique(cells.numbers[texts], return_index=True)[1]]
    others: dict[str, set[str]] = {}
    for text, code in zip(grid.values(cells[firsts]), encoding.encode(values[firsts]).tolist(), strict=True):
        if not np.isnan(code) and code not in (UNSEEN, encoding.another):
            others.setdefault(encoding.symbols[int(code)], set()).add(str(text))
    merges = [
        Merge(encoding.name, symbol, sorted(spellings - {symbol}))
        for symbol, spellings in sorted(others.items())
        # Spaces or decimals that every cell of a symbol has merge nothing.
        if len(spellings) > 1 or any(_differs_in_letters(text, symbol) for text in spellings)
    ]
    return replace(
        account,
        merges=[*account.merges, *merges],
        case_sensitive=[
            *account.case_sensitive,
            *([encoding.name] if differ_by_case(encoding.symbols) else []),
        ],
    )


def _differs_in_letters(text: str, symbol: str) -> bool:
    return symbol_text(text) != symbol and any(map(str.isalpha, symbol))


def account_of_network(network: SheetNetwork, dataset: Dataset | None) -> Account:
    """`dataset` is the table's data, if the command has read it."""
    table, roles = network.table, {header_key(role.header): role.role for role in network.roles}
    reasons = {IGNORE: IGNORED, None: NO_ROLE}
    unused = {
        column: reasons[use]
        for column, header in table.headers.items()
        if column != table.mode_column and (use := roles.get(header_key(header))) in reasons
    }
    with suppress(NeuralystError):
        unread = f"text, which {network.settings.algorithm} cannot read; Automatic can"
        unused |= dict.fromkeys(map(network.column_of, network.left_out), unread)
        if key := network.settings.lookback and network.record and network.record.model.timeline:
            for header in filter(None, (key.date, *key.series)):  # The lags follow them.
                unused.pop(network.find_column(header) or 0, None)
    account = account_of_table(data_grid(network.book, table.sheet), table, unused)
    if not is_our_mode_header(header := table.headers.get(table.mode_column or 0, "MODE")):
        account = replace(account, flags_from=header)
    # A command that needs the cells has refused already if they cannot be read; the others must still work.
    with suppress(NeuralystError):
        modes = read_modes(network.grid, table)[0]
        account = replace(account, rows={**account.rows, **dict(_unused_rows(network, modes, dataset))})
        for role in (*network.inputs, *network.targets):
            if role.kind == SYMBOL:
                account = _with_symbols_of(account, network, role, modes, dataset)
    return account


def _unused_rows(network: SheetNetwork, modes: Modes, dataset: Dataset | None) -> Iterator[tuple[str, Rows]]:
    table = network.table
    rows = table.rows[np.isin(modes, SCORED_MODES)]
    lacks_target = np.zeros(len(rows), bool)
    for role in network.targets:
        if dataset:
            lacks_target |= dataset.column(role.header).gaps[np.isin(dataset.modes, SCORED_MODES)]
        else:
            parsed = read_column(network.book, table, network.column_of(role), rows, role.kind or SYMBOL)
            lacks_target |= parsed.gaps & ~parsed.bad
    yield NO_TARGET, rows[lacks_target]
    if len(rows) and (modes == Mode.NONE).any():
        yield INCOMPLETE, (dataset or read_dataset(network)).left_alone


def _with_symbols_of(
    account: Account, network: SheetNetwork, role: ColumnRole, modes: Modes, dataset: Dataset | None
) -> Account:
    table, column = network.table, network.column_of(role)
    is_data = ~np.isin(modes, SCALING_MODES)
    if dataset and not len(dataset.left_alone):
        values = dataset[role.header]
    else:
        values = read_column(network.book, table, column, table.rows[is_data], SYMBOL).values
    stored = network.record.model.encodings if network.record else ()
    encoding = next(
        (c for c in stored if c.is_symbol and header_key(c.name) == header_key(role.header)), None
    )
    train = values[modes[is_data] == Mode.TRAIN]
    if not encoding and len(train):
        symbols = ScalingOverrides.of(network, role, find_scaling_rows(table, modes)).symbols()
        encoding = fit_encoding(FrameColumn(role.header, ColumnKind.SYMBOL, train, symbols=symbols))
    return with_symbols(account, column, table.rows[is_data], values, encoding) if encoding else account
