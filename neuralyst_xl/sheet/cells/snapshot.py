"""What a sheet's cells hold, in a form that outlasts recalculation and saving by another program."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache

from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.grid import Grid, Uncalculated, Value

Cell = tuple[int, int]
CellSnapshot = dict[Cell, str]

# Another sheet's cells are left out: their addresses follow a renamed sheet or an inserted row.
_FORMULA_PART = re.compile(
    r"""(?P<text>"[^"]*")
    | (?:'(?:[^']|'')+'|\b[\w.]+)!(?:[$\w:]+|\#REF!)
    | (?<![\w$.])(?P<number>\d+\.\d*(?:E[-+]?\d+)?|\d+E[-+]?\d+|\d{11,})
    | (?<=TRUE)\(\) | (?<=FALSE)\(\) | _xlfn\. | [\s@]""",
    re.VERBOSE | re.IGNORECASE,
)
_TRUTH_FORMULAS = {"=TRUE()": "True", "=FALSE()": "False"}  # As LibreOffice saves those two values.
_ROW_DIGIT = "\N{ARABIC-INDIC DIGIT ZERO}"  # Stands for a row's number, and is a digit to the pattern.


def read_formulas(book: Book, sheet: str, area: Area) -> dict[Cell, str]:
    """The formulas in `area`, but for those that stand for a plain value."""
    return {cell: text for cell, text in book.formulas(sheet, area).items() if text not in _TRUTH_FORMULAS}


def snapshot_cells(grid: Grid, formulas: Mapping[Cell, str], area: Area) -> CellSnapshot:
    """Each filled cell of `area`. A formula stands for its cell, whatever its value is now."""
    found = {}
    for column, cells in grid.columns.items():
        if area.left <= column <= area.right:
            inside = cells.between(area.top, area.bottom)
            for row, value in zip(inside.rows.tolist(), grid.values(inside), strict=True):
                if (row, column) not in formulas and not isinstance(value, Uncalculated):
                    found[row, column] = _value_key(value)
    return found | {
        cell: _key_in_row(text, cell[0]) for cell, text in formulas.items() if area.contains(*cell)
    }


def digest_of(snapshot: CellSnapshot, *more: object, origin: Cell = (0, 0)) -> str:
    """Cells are counted from `origin`, so that a block may move."""
    hashed = hashlib.sha256(ascii(more).encode())
    for (row, column), key in sorted(snapshot.items()):
        hashed.update(f"{row - origin[0]},{column - origin[1]},{key!a};".encode())
    return hashed.hexdigest()[:12]


def _value_key(value: Value) -> str:
    if isinstance(value, float):
        return _number_key(value)
    return "'" + " ".join(value.split()) if isinstance(value, str) else str(value)


def _number_key(number: float) -> str:
    """Programs keep 15 digits, and may round the last of them differently."""
    return f"{float(f'{number + 0.0:.15g}'):.11g}"


def _key_in_row(text: str, row: int) -> str:
    """The same as `_formula_key`, but a formula that is filled down a column is parsed only once."""
    digits = str(row)
    marks = _ROW_DIGIT * len(digits)
    key = None if _ROW_DIGIT in text else _template_key(text.replace(digits, marks))
    return _formula_key(text) if key is None else key.replace(marks, digits)


@lru_cache(maxsize=4096)
def _template_key(template: str) -> str | None:
    """None if the row's digits are within a number."""
    numbers = (part["number"] or "" for part in _FORMULA_PART.finditer(template))
    return None if any(_ROW_DIGIT in number for number in numbers) else _formula_key(template)


def _formula_key(text: str) -> str:
    key = _FORMULA_PART.sub(_part_key, text)
    return _TRUTH_FORMULAS.get(f"{key}()", key)


def _part_key(part: re.Match[str]) -> str:
    return _number_key(float(part["number"])) if part["number"] else part["text"] or ""
