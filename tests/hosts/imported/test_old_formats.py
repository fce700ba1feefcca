"""Workbooks in the formats that are imported."""

import datetime
import random
import struct

import openpyxl
import pytest

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.grid import ErrorValue
from neuralyst_xl.sheet.tables.detect import find_tables
from tests.support.libreoffice import convert
from tests.support.machine import outside_data, with_rust
from tests.support.packages import links_xml, write_parts

ROWS = [
    ("x", "Word", "Yes", "Day", "Time"),
    (1.5, "007", True, datetime.datetime(2024, 1, 31), datetime.time(6, 30)),
    (-2, "é", False, datetime.datetime(1999, 2, 1, 12), datetime.time(18)),
]


@pytest.fixture(scope="module", params=["xls", "ods"])
def converted(request, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "old formats"
    folder.mkdir(exist_ok=True)
    made = openpyxl.Workbook()
    made.active["B3"], made.active["C4"] = "=1/0", "=2+3"
    made.create_sheet("Empty")
    data = made.create_sheet("Data")
    for row in ROWS:
        data.append(row)
    made.save(folder / "made.xlsx")
    return convert([folder / "made.xlsx"], folder, request.param)[0]


def test_every_sheet_reaches_the_new_workbook(converted, tmp_path):
    open_book(converted).save(tmp_path / "out.xlsx")
    saved = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert saved.sheetnames == ["Sheet", "Empty", "Data"]
    assert list(saved["Data"].values) == ROWS


def test_errors_stay_errors_in_their_own_cells(converted):
    grid = open_book(converted).read("Sheet")
    assert (grid.value(3, 2), grid.value(4, 3)) == (ErrorValue("#DIV/0!"), 5)


def test_a_truncated_file_gives_our_error(converted, tmp_path):
    content, path = converted.read_bytes(), tmp_path / converted.name
    for size in random.Random(1).sample(range(len(content) * 3 // 4), 25):
        path.write_bytes(content[:size])
        with pytest.raises(NeuralystError, match="cannot be read"):
            open_book(path)


@pytest.mark.parametrize("name", ["legacy.xls", "binary.xlsb", "opendocument.ods"])
def test_files_saved_by_real_programs(name, tmp_path):
    with_rust("python_calamine")
    book = open_book(outside_data("workbooks", name))
    book.save(tmp_path / "out.xlsx")
    saved = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert saved.sheetnames == book.sheets()
    for sheet in saved:
        grid = book.read(sheet.title)
        filled = sum(value is not None for row in sheet.values for value in row)
        assert filled == sum(map(len, grid.columns.values()))
        assert all(table.sheet == sheet.title for table in find_tables(grid, sheet.title))


@pytest.mark.parametrize(("suffix", "far"), [("xls", "IV65536"), ("ods", "XFD1048576"), ("ods", "Z900000")])
def test_a_far_cell_is_named_before_it_takes_the_memory(tmp_path, suffix, far):
    made = openpyxl.Workbook()
    made.active["AZ9000"] = "near enough"
    made.save(tmp_path / "near.xlsx")
    made.create_sheet("Łódź").append([1, 2])
    made["Łódź"][far] = "x"
    made.save(tmp_path / "far.xlsx")
    near, stray = convert([tmp_path / "near.xlsx", tmp_path / "far.xlsx"], tmp_path, suffix)
    assert open_book(near).read("Sheet").value(9000, 52) == "near enough"
    with pytest.raises(NeuralystError, match="too much memory") as refusal:
        open_book(stray)
    assert (refusal.value.sheet, refusal.value.cell) == ("Łódź", far)


def test_a_far_cell_of_a_binary_workbook_is_named(tmp_path):
    with_rust("python_calamine")

    def record(kind, data):
        return (
            (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7]))
            + bytes([len(data)])
            + data
        )

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    cells = [(0, 0), (999_999, 700)]
    parts = {
        "xl/workbook.bin": record(156, bytes(8) + text("rId1") + text("Data")),
        "xl/_rels/workbook.bin.rels": links_xml(("worksheet", "worksheets/sheet1.bin")),
        "xl/worksheets/sheet1.bin": b"".join(
            record(0, struct.pack("<I", row)) + record(5, struct.pack("<IId", column, 0, 1.5))
            for row, column in cells
        ),
    }
    write_parts(tmp_path / "a.xlsb", parts)
    with pytest.raises(NeuralystError, match="Data!ZY1000000"):
        open_book(tmp_path / "a.xlsb")
