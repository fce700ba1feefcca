"""The SYMBOL, MIN and MAX rows: what the user has typed in them, and filling in the rest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from neuralyst_xl.engine.data import ColumnKind, DataError, Mode, Modes
from neuralyst_xl.engine.encoding.columns import ANOTHER, BLANK, ColumnEncoding, key_among
from neuralyst_xl.engine.setting_types import join_list, split_list
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import as_text
from neuralyst_xl.sheet.area.roles import ColumnRole
from neuralyst_xl.sheet.cells.address import LONGEST_TEXT, Area, cell_name
from neuralyst_xl.sheet.cells.changes import Change, Write
from neuralyst_xl.sheet.cells.grid import Grid, Rows, Value
from neuralyst_xl.sheet.cells.snapshot import read_formulas
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.parsing.dates import expand_compact_dates
from neuralyst_xl.sheet.parsing.keys import header_key, symbol_cell, symbol_text
from neuralyst_xl.sheet.parsing.values import find_cell_error, quote, read_numbers
from neuralyst_xl.sheet.tables.modes import read_modes
from neuralyst_xl.sheet.tables.table import Table

SCALING_MODES = (Mode.SYMBOL, Mode.MIN, Mode.MAX)


def find_scaling_rows(table: Table, modes: Modes) -> dict[Mode, int]:
    found = {}
    for mode in SCALING_MODES:
        rows = table.rows[modes == mode].tolist()
        if len(rows) > 1:
            cause = f"This is a second {mode.name} row; the first is row {rows[0]}."
            cell = cell_name(rows[1], table.mode_column or 1)
            raise NeuralystError(cause, "Keep one of them.", table.sheet, cell)
        if rows:
            found[mode] = rows[0]
    return found


def find_data_rows(grid: Grid, table: Table) -> Rows:
    """All but the SYMBOL, MIN and MAX rows."""
    return table.rows[~np.isin(read_modes(grid, table)[0], SCALING_MODES)]


@dataclass(frozen=True)
class ScalingOverrides:
    """The SYMBOL, MIN and MAX cells of one column that are the user's own."""

    network: SheetNetwork
    column: int
    rows: Mapping[Mode, int] = field(default_factory=dict)

    @staticmethod
    def of(network: SheetNetwork, role: ColumnRole, rows: Mapping[Mode, int]) -> ScalingOverrides:
        column, ours = network.column_of(role), dict(zip(SCALING_MODES, role.filled, strict=True))
        texts = {mode: as_text(network.grid.value(row, column)) for mode, row in rows.items()}
        own = {mode: row for mode, row in rows.items() if texts[mode] not in ("", as_text(ours[mode]))}
        return ScalingOverrides(network, column, own)

    def error(self, mode: Mode, cause: str, cure: str) -> NeuralystError:
        return NeuralystError(cause, cure, self.network.table.sheet, cell_name(self.rows[mode], self.column))

    def _value(self, mode: Mode) -> Value:
        value = self.network.grid.value(self.rows[mode], self.column)
        if error := find_cell_error(value):
            raise self.error(mode, error.cause, error.cure)
        return value

    def symbols(self) -> tuple[str, ...]:
        if Mode.SYMBOL not in self.rows:
            return ()
        value = self._value(Mode.SYMBOL)
        # A spreadsheet saves the label in the cell's number format to a CSV, as if it were typed.
        listed = split_list(value.removeprefix("SYMBOL: ")) if isinstance(value, str) else ()
        symbols = tuple(map(symbol_text, listed))
        if not symbols:
            cure = "Type the symbols as text with commas between, such as '0,1 or red,green,blue."
            raise self.error(Mode.SYMBOL, f"{quote(value)} is not a list of symbols.", cure)
        if twice := next((symbol for symbol in symbols if symbols.count(symbol) > 1), None):
            raise self.error(Mode.SYMBOL, f'The symbol "{twice}" is listed twice.', "List it once.")
        return symbols

    def bound(self, mode: Mode, kind: ColumnKind) -> float | str | None:
        """MIN or MAX: a number or a symbol."""
        if mode not in self.rows:
            return None
        if kind is ColumnKind.SYMBOL:
            return symbol_text(self._value(mode))
        network, row = self.network, np.array([self.rows[mode]])
        parsed = read_numbers(
            network.grid, network.table.sheet, self.column, row, network.book.dates_from_1904
        )
        if parsed.bad[0]:
            raise parsed.error(0)
        values = parsed.values
        if kind is ColumnKind.DATE:
            values = expand_compact_dates(values, network.book.dates_from_1904)
        return None if np.isnan(values[0]) else float(values[0])

    def disagreements(self, encoding: ColumnEncoding) -> Iterator[tuple[Mode, Value]]:
        """Each typed cell that differs from a stored encoding, with what the encoding has."""

        def keys(symbols: Sequence[str]) -> list[str]:
            return [key for key in map(key_among(encoding.symbols), symbols) if key not in (BLANK, ANOTHER)]

        if encoding.score:  # Text has no range.
            return
        listed, low, high = _as_cells(encoding)
        if self.symbols() and keys(self.symbols()) != keys(encoding.symbols):
            yield Mode.SYMBOL, listed
            return
        for mode, stored, shown in ((Mode.MIN, encoding.low, low), (Mode.MAX, encoding.high, high)):
            bound = self.bound(mode, encoding.kind)
            try:
                if bound is not None and as_text(encoding.encode_bound(mode, bound)) != as_text(stored):
                    yield mode, shown
            except DataError as error:
                raise self.error(mode, error.cause, error.cure) from None


def _as_cells(encoding: ColumnEncoding) -> tuple[Value, Value, Value]:
    if encoding.score or encoding.symbols == (ANOTHER,):
        return None, None, None
    if not encoding.is_symbol:
        return None, float(as_text(encoding.low)), float(as_text(encoding.high))
    symbols = encoding.symbols[: encoding.another]
    listed = join_list(symbols)
    first, last = (
        symbol_cell(symbols[min(int(end), len(symbols) - 1)]) for end in (encoding.low, encoding.high)
    )
    return listed if len(listed) <= LONGEST_TEXT else None, first, last


def fill_in(
    network: SheetNetwork, rows: Mapping[Mode, int], encodings: Sequence[ColumnEncoding]
) -> tuple[list[ColumnRole], list[Change]]:
    """Show the encodings in the cells that are empty or ours. The roles that come back remember which."""
    by_header = {header_key(encoding.name): encoding for encoding in encodings}
    roles: list[ColumnRole] = []
    changes: list[Change] = []
    span = network.table.area
    areas = (Area(row, span.left, row, span.right) for row in rows.values())
    formulas = {cell for area in areas for cell in read_formulas(network.book, network.table.sheet, area)}
    for role in network.roles:
        encoding, column = by_header.get(header_key(role.header)), network.find_column(role.header)
        if column and (encoding or any(cell is not None for cell in role.filled)):
            typed = ScalingOverrides.of(network, role, rows)
            shown = dict(zip(SCALING_MODES, _as_cells(encoding) if encoding else (None,) * 3, strict=True))
            ours = {
                mode: shown[mode]
                for mode, row in rows.items()
                if mode not in typed.rows and (row, column) not in formulas
            }
            changes += [
                Write(network.table.sheet, rows[mode], column, [[value]])
                for mode, value in ours.items()
                if value != network.grid.value(rows[mode], column)
            ]
            kind = encoding.kind.value if encoding else role.kind
            role = replace(
                role, kind=kind, filled=(ours.get(Mode.SYMBOL), ours.get(Mode.MIN), ours.get(Mode.MAX))
            )
        roles.append(role)
    return roles, changes
