"""The values of .xls, .xlsb and .ods workbooks, read by python-calamine."""

from __future__ import annotations

import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from neuralyst_xl.engine.serials import count_days, days_to_serials
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_cells import Formats, TypedSheet
from neuralyst_xl.hosts.imported.extents import check_extents
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.grid import ErrorValue, Grid, Rows, Value

_FORMATS = {
    float: "General",
    int: "General",
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def read_sheets(path: Path) -> dict[str, TypedSheet]:
    with path.open("rb") as file:
        try:
            check_extents(path)
            book = CalamineWorkbook.from_filelike(file)
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            return {
                name: _read_sheet(book.get_sheet_by_name(name, load_merged_cells=False)) for name in names
            }
        except PasswordError as error:
            raise NeuralystError(f"{path.name} is encrypted.", "Save a copy with no password.") from error
        except (NeuralystError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A damaged file can make the Rust code panic, which is no Exception.
            raise NeuralystError(
                f"{path.name} cannot be read ({error}).",
                "Open it in Excel or LibreOffice, and save it as .xlsx.",
            ) from error


def _read_sheet(sheet: CalamineSheet) -> TypedSheet:
    if not sheet.start:
        return TypedSheet(Grid(), [])
    left = sheet.start[1] + 1
    # The library spans a rectangle over all the cells. Only its filled rows are kept, so a far cell is cheap.
    lines: Iterator[tuple[int, Any]] = enumerate(sheet.iter_rows(preserve_errors=True), 1)
    filled = {row: line for row, line in lines if line.count("") < len(line)}
    rows, block = np.array(list(filled), np.int32), filled.values()
    columns = list(enumerate(zip(*block, strict=True), left))
    grid = Grid().with_columns((column, rows, list(map(_value, cells))) for column, cells in columns)
    return TypedSheet(grid, [found for column, cells in columns for found in _formats(column, rows, cells)])


def _value(cell: Any) -> Value:
    match cell:
        case float() | str() | bool() | int():
            return cell
        case CellError():
            return ErrorValue(cell.value)
        case datetime.timedelta():
            return cell / datetime.timedelta(days=1)
        case datetime.time():
            return count_days(cell)
    return float(days_to_serials(count_days(cell), from_1904=False))


def _formats(column: int, rows: Rows, cells: tuple[Any, ...]) -> Formats:
    """The runs of dates and times in a column. A midnight among times of day is one of them."""
    kinds = set(map(type, cells))
    if not any(_FORMATS.get(kind, "General") != "General" for kind in kinds):
        return []
    formats = _FORMATS | ({datetime.date: _FORMATS[datetime.datetime]} if datetime.datetime in kinds else {})
    runs: Formats = []
    for row, cell in zip(rows.tolist(), cells, strict=True):
        if number_format := formats.get(type(cell)):
            top = runs.pop()[0].top if runs and runs[-1][1] == number_format else row
            runs.append((Area(top, column, row, column), number_format))
    return [run for run in runs if run[1] != "General"]
