"""A program's columns, read by the same rules as a sheet's."""

from __future__ import annotations

import datetime
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Mask
from neuralyst_xl.engine.data import ColumnKind, FrameColumn
from neuralyst_xl.engine.encoding.columns import Column, ColumnEncoding
from neuralyst_xl.engine.encoding.guesses import CONSTANT, EMPTY, Guess, rank_target
from neuralyst_xl.engine.encoding.notation import Notation
from neuralyst_xl.engine.serials import DAY_ZERO, SECONDS_A_DAY, days_to_serials
from neuralyst_xl.engine.settings import AUTOMATIC
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.book import FormatRun
from neuralyst_xl.sheet.cells.conventions import NO_LOCALE_HINTS, LocaleHints
from neuralyst_xl.sheet.cells.grid import Grid, Rows, Value
from neuralyst_xl.sheet.parsing.dates import expand_compact_dates
from neuralyst_xl.sheet.parsing.guessing import UnknownColumn
from neuralyst_xl.sheet.parsing.notation import NumberColumn, read_as_trained
from neuralyst_xl.sheet.parsing.values import LARGEST, read_symbols, read_text, respell_symbols

_PANDAS_GAPS = ("NAType", "NaTType")
_WAYS_OUT = {
    "--decimal": 'For text, `load` takes decimal="point" or "comma".',
    "--date-order": 'For text, `load` takes date_order="dmy" or "mdy".',
}


def read_new_columns(
    columns: Mapping[str, Column], target: FrameColumn, algorithm: str, kinds: Mapping[str, ColumnKind]
) -> list[FrameColumn]:
    """The inputs to train on, in the kinds given or guessed. A warning names each that is left out."""
    ranks, read, unused = rank_target(target), [], {}
    for name, values in columns.items():
        unknown = _read_unknown(name, values)
        guess = Guess(kinds[name]) if name in kinds else unknown.guess_as_input(ranks, algorithm)
        if guess.kind is ColumnKind.TEXT and algorithm != AUTOMATIC:
            unused[name] = f"it is text, which {algorithm} cannot read"
        elif guess.why_useless not in ("", CONSTANT, EMPTY):
            unused[name] = guess.why_useless
        if guess.why_codes:
            _warn_of_guess(f'Took the numbers in "{name}" as symbols: {guess.why_codes}.')
        notation = unknown.column.notation if guess.kind is ColumnKind.DATE else None
        column = _read_as(name, guess.kind, values)
        read.append(replace(column, notation=notation and replace(notation, date_order="")))
    if len(unused) == len(read):  # There is nothing better to learn from.
        return [
            _read_as(c.name, ColumnKind.SYMBOL, columns[c.name]) if c.kind.holds_strings else c for c in read
        ]
    for name, why in unused.items():
        _warn_of_guess(f'Ignored "{name}": {why}.')
    return [column for column in read if column.name not in unused]


def _warn_of_guess(guess: str) -> None:
    warnings.warn(f"{guess} To overrule this, give its kind in `kinds`.", stacklevel=6)


def _read_unknown(name: str, values: Column) -> UnknownColumn:
    if values.dtype.kind in "biuf":
        return UnknownColumn(FrameColumn.of(name, values))
    grid, rows = _as_grid(values, False)
    has_dates = values.dtype.kind == "M" or any(
        isinstance(item, datetime.date | np.datetime64) for item in values
    )
    formats = (FormatRun(1, "yyyy-mm-dd"),) if has_dates else ()
    return UnknownColumn.read(name, NumberColumn(grid, "", 1, False, formats), rows)


def _read_as(
    name: str,
    kind: ColumnKind,
    values: Column,
    dates_from_1904: bool = False,
    encoding: ColumnEncoding | None = None,
    told: LocaleHints = NO_LOCALE_HINTS,
) -> FrameColumn:
    notation = encoding.notation if encoding else None
    if not kind.holds_strings:
        numbers = _read_numbers(name, values, dates_from_1904, notation, told)
        if kind is ColumnKind.DATE:
            numbers = expand_compact_dates(numbers, dates_from_1904)
        return FrameColumn(name, kind, numbers, notation)
    grid, rows = _as_grid(values, dates_from_1904)
    if kind is ColumnKind.TEXT:
        return FrameColumn(name, kind, read_text(grid, "", 1, rows).values)
    symbols = encoding.symbols if encoding else ()
    return FrameColumn(name, kind, respell_symbols(read_symbols(grid, "", 1, rows), symbols).values)


def read_input(
    encoding: ColumnEncoding,
    values: Column,
    dates_from_1904: bool = False,
    told: LocaleHints = NO_LOCALE_HINTS,
) -> FrameColumn:
    """One of a model's inputs, named by its label. Symbols get the model's spelling."""
    return _read_as(encoding.label, encoding.kind, values, dates_from_1904, encoding, told)


def describe_unseen(column: FrameColumn, is_unseen: Mask) -> str:
    return f'"{column.name}" has symbols that training never saw, such as "{column.values[is_unseen][0]}"'


def warn_of_new_symbols(
    encoding: ColumnEncoding, column: FrameColumn, codes: Floats, stacklevel: int
) -> None:
    if encoding.another is not None and (is_new := codes == encoding.another).any():
        warnings.warn(
            f'"{column.name}" has new or rare symbols, such as "{column.values[is_new][0]}": '
            f"they count as another in {is_new.sum():,} of the rows.",
            stacklevel=stacklevel + 1,
        )


def _read_numbers(
    name: str,
    values: Column,
    dates_from_1904: bool = False,
    notation: Notation | None = None,
    told: LocaleHints = NO_LOCALE_HINTS,
) -> Column:
    """A number that disagrees with the `notation` is UNSEEN, and a warning says why."""
    if values.dtype.kind in "biuf" or (values.dtype == object and set(map(type, values)) <= {float, int}):
        numbers = values.astype(float)
        if not ((numbers > LARGEST) | (numbers < -LARGEST)).any():
            return numbers
    grid, rows = _as_grid(values, dates_from_1904)
    parsed = read_as_trained(NumberColumn(grid, "", 1, dates_from_1904).hinted(told), rows, name, notation)
    if len(bad := np.flatnonzero(parsed.bad)):
        others = f" {len(bad):,} of its values cannot be read." if len(bad) > 1 else ""
        error = parsed.error(int(bad[0]))
        ways_out = [cure for option, cure in _WAYS_OUT.items() if option in error.cure]
        raise NeuralystError(
            f'Column "{name}", position {bad[0]}: {error.cause}{others}',
            " ".join(["Give a number, or NaN or None where it is missing.", *ways_out]),
        )
    if parsed.clashes is not None:
        causes = parsed.clashes[parsed.clashes != ""]
        warnings.warn(f"{causes[0]}: no prediction for {len(causes):,} of the rows.", stacklevel=7)
    return parsed.values


def _as_grid(values: Column, dates_from_1904: bool) -> tuple[Grid, Rows]:
    items = (_to_serials(values, dates_from_1904) if values.dtype.kind == "M" else values).tolist()
    cells = [item if type(item) is str else _as_cell(item, dates_from_1904) for item in items]
    rows = np.arange(1, len(values) + 1)
    return Grid().with_columns([(1, rows, cells)]), rows


def _as_cell(item: Any, dates_from_1904: bool) -> Value:
    if isinstance(item, np.generic):
        item = (item.astype("datetime64[us]") if isinstance(item, np.datetime64) else item).item()
    if isinstance(item, (str, bool)):
        return item
    if item is None or type(item).__name__ in _PANDAS_GAPS:
        return None
    if isinstance(item, datetime.date):
        if isinstance(item, datetime.datetime) and item.tzinfo:
            item = item.astimezone(datetime.UTC).replace(tzinfo=None)  # As text with a zone is read.
        return _to_serial(item, dates_from_1904)
    if isinstance(item, (float, int, Real, Decimal)):  # The first two are quick to test for.
        return None if math.isnan(item) else float(item)
    return str(item)


@lru_cache(maxsize=2**14)
def _to_serial(moment: datetime.date, dates_from_1904: bool) -> float:
    return float(_to_serials(np.datetime64(moment, "us"), dates_from_1904))


def _to_serials(moments: Any, dates_from_1904: bool) -> Floats:
    days = (moments.astype("datetime64[us]") - DAY_ZERO) / np.timedelta64(1, "s") / SECONDS_A_DAY
    return days_to_serials(days, dates_from_1904)
