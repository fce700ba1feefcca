"""A small workbook to try things on: at install, and in the self-test."""

from __future__ import annotations

import compileall
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table, TableColumn

from neuralyst_xl.api.workbook import Workbook
from neuralyst_xl.engine.settings import AUTOMATIC, BACKPROPAGATION, FRUSTRATED
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.changes import Formula, Write

TARGET = "Grade"
TOTALS = "Totals"  # The sheet of the table that has a totals row.


def write_sample_book(path: Path, rows: int = 60) -> None:
    """It has what Excel is apt to bend: text that looks like a number, currency, an error, and a filter."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Data"
    sheet.append(["Price", "Day", "Colour", TARGET])
    for row, (price, day) in enumerate(np.random.default_rng(1).random((rows, 2)).tolist(), 2):
        colour = ("red", "blue", "blue")[row % 3]
        sheet.append(
            [round(9 * price, 7), 45_000 + round(99 * day), colour, "1/2" if price > day else "Mar 1"]
        )
        sheet.cell(row, 1).number_format = '"$"0.00'
        sheet.cell(row, 2).number_format = "yyyy-mm-dd"
        sheet.row_dimensions[row].hidden = colour == "red"
    sheet.column_dimensions["B"].width = 12
    sheet.auto_filter.ref = f"A1:D{rows + 1}"
    sheet.auto_filter.add_filter_column(2, ["blue"])
    sheet.sheet_properties.filterMode = True
    book.create_sheet("Notes").append(["#N/A", None, "012", True])
    book.save(path)


def add_totals_table(path: Path, rows: int = 12) -> None:
    book = openpyxl.load_workbook(path)
    sheet = book.create_sheet(TOTALS)
    grades = [2 * size + size % 3 for size in range(rows)]
    for row in [["Size", TARGET], *enumerate(grades), ["Total"]]:
        sheet.append(row)
    columns = [
        TableColumn(1, name="Size", totalsRowLabel="Total"),
        TableColumn(2, name=TARGET, totalsRowFunction="sum"),
    ]
    table = Table(displayName="Grades", ref=f"A1:B{rows + 2}", totalsRowCount=1, tableColumns=columns)
    table.autoFilter = AutoFilter(f"A1:B{rows + 1}")
    sheet.add_table(table)
    book.save(path)
    saved = open_book(path)  # Unlike openpyxl, it stores a formula's value too.
    saved.apply(
        [Write(TOTALS, rows + 2, 2, [[Formula(f"=SUBTOTAL(109,Grades[{TARGET}])", float(sum(grades)))]])]
    )
    saved.save(path)


def warm_up() -> None:
    """Compile now what the first click would otherwise wait for, by doing each kind of work once."""
    compileall.compile_dir(Path(__file__).parents[1], quiet=2)
    with TemporaryDirectory() as folder:
        for algorithm in (BACKPROPAGATION, FRUSTRATED, AUTOMATIC):
            write_sample_book(path := Path(folder, "practice.xlsx"))
            book = Workbook(path)
            text = ["Colour"] if algorithm == AUTOMATIC else []
            book.setup(target=TARGET, text=text, settings={"algorithm": algorithm})
            book.train(epochs=2)
        months = [
            f"{2020 + month // 12}-{month % 12 + 1:02}-01,{50 + month + month % 12}" for month in range(40)
        ]
        (path := Path(folder, "months.csv")).write_text("\n".join(["Month,Sales", *months]), encoding="ascii")
        Workbook(path).forecast(target="Sales", steps=2)
