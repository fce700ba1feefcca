"""The forms in which headers and symbols are compared and shown."""

from __future__ import annotations

import math
import unicodedata
from functools import lru_cache

from neuralyst_xl.engine.encoding.columns import ANOTHER, BLANK, ColumnEncoding
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.parsing.text_patterns import LOOK_ALIKES


def symbol_key(symbol: str) -> float | str:
    """The number that would be read as this symbol, or else its text."""
    try:
        number = float(symbol)
    except ValueError:
        return symbol
    return number if math.isfinite(number) and symbol_text(number) == symbol else symbol


def symbol_numbers(encoding: ColumnEncoding) -> list[float] | None:
    """A column's symbols if all are numbers, with NaN for the blank one and for ANOTHER."""
    keys = [math.nan if symbol in (BLANK, ANOTHER) else symbol_key(symbol) for symbol in encoding.symbols]
    numbers = [key for key in keys if isinstance(key, float)]
    return numbers if len(numbers) == len(keys) and set(encoding.symbols) - {BLANK, ANOTHER} else None


def symbol_text(value: Value) -> str:
    """A value as a symbol or a header. Texts that look the same on the screen come out the same."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | int):
        return f"{value + 0.0:.15g}"
    if not isinstance(value, str):
        return ""
    if not (value.isascii() and value.isprintable()):
        value = unicodedata.normalize("NFC", value.translate(LOOK_ALIKES))
    return " ".join(value.split())


def tidy_texts(texts: list[str]) -> list[str]:
    """The `symbol_text` of each. One look at them all shows that most need no change."""
    joined = f" {' '.join(texts)} "
    is_tidy = joined.isascii() and joined.isprintable() and "  " not in joined
    return texts if is_tidy else list(map(symbol_text, texts))


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """The form in which headers are compared."""
    return "".join(symbol_text(header).split()).casefold()


def symbol_cell(symbol: str) -> Value:
    """A symbol as a cell holds it: 1 and TRUE are a number and a truth value again, while 007 stays text."""
    if symbol in ("TRUE", "FALSE"):
        return symbol == "TRUE"
    is_number = symbol.isascii() and symbol.removeprefix("-").replace(".", "", 1).isdecimal()
    return float(symbol) if is_number and symbol_text(float(symbol)) == symbol else symbol
