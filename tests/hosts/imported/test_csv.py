"""CSV files as programs and people write them, in and out."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_writer import save_as_csv
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, Area
from neuralyst_xl.sheet.cells.changes import Format, InsertRows, Style, Write, WriteColumn
from neuralyst_xl.sheet.cells.grid import ErrorValue
from neuralyst_xl.sheet.parsing.values import read_numbers
from neuralyst_xl.sheet.tables.detect import find_tables


@pytest.fixture
def opened(tmp_path):
    def open_text(text, encoding="utf-8", name="t.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return open_book(tmp_path / name)

    return open_text


def cells(book):
    grid = book.read(book.sheets()[0])
    bottom = max(int(column.rows[-1]) for column in grid.columns.values())
    return grid.block(Area(1, 1, bottom, max(grid.columns)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Zürich", "m²", "°C", "€", "½", "ÀÉ", "naïve ’x’"])
def test_encodings(opened, encoding, word):
    assert cells(opened(f"{word},b\r\n1,2\r\n", encoding)) == [[word, "b"], [1, 2]]
    assert cells(opened("a,b\n" + "x,2\n" * 999 + f"{word},2\n", encoding))[-1] == [word, 2]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("separator", ",;\t|")
def test_separators_marks_and_line_ends(opened, separator, mark, quoting, end):
    rows = [
        ["x", "Note, or; two", "y"],
        [62.5, 'a "b"', 1.125],
        [-3.25, f"two{end}lines", 2.375],
        [4, "a|b;c", 5.125],
    ]
    text = io.StringIO()
    spelled = (
        [cell if isinstance(cell, str) else str(cell).replace(".", mark) for cell in row] for row in rows
    )
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(spelled)
    assert cells(opened(text.getvalue())) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sep=:\na:b\n1:2\n", [["a", "b"], [1, 2]]),
        ('a, b\n1, "x, y"\n', [["a", "b"], [1, "x, y"]]),
        ("  t    y\n 0.5  1.125\n 1.0 -2e3\n", [["t", "y"], [0.5, 1.125], [1, -2000]]),
        ("Net sales\n1 234\n22 345\n", [["Net sales"], [1234], [22345]]),
        ("x\n1,5\n2\n2,25\n", [["x"], [1.5], [2], [2.25]]),
        ("x;y\n1,5;2,5\n3,5;4,5\n", [["x", "y"], [1.5, 2.5], [3.5, 4.5]]),
        ("A, b\nC, d\nx;y\n" + "1,5;2\n" * 3, [["A, b", None], ["C, d", None], ["x", "y"], *[[1.5, 2]] * 3]),
        ("x,tags\n1,a;b\n2,c;d\n", [["x", "tags"], [1, "a;b"], [2, "c;d"]]),
        ("a,b,c\n1,2\n3,4,5,check\n", [["a", "b", "c", None], [1, 2, None, None], [3, 4, 5, "check"]]),
        ('a,b\n"1,234",1.234\n', [["a", "b"], [1234, 1.234]]),
        ("a;b\n1.234;2,5\n", [["a", "b"], [1234, 2.5]]),
        ("a;b\n01/02/2024;2,5\n", [["a", "b"], [45323, 2.5]]),
        ("a,b\n01/02/2024,1/13/2024\n", [["a", "b"], [45293, 45304]]),
        ("a,b\n007,12345678901234567890\n10,1\n", [["a", "b"], ["007", "12345678901234567890"], ["10", "1"]]),
        ("a,b\n=1+1,true\n@x,FALSE\n", [["a", "b"], ["=1+1", True], ["@x", False]]),
        ("a\nred\n1.10\nblue\n", [["a"], ["red"], ["1.10"], ["blue"]]),
        ("a,b\nx,#N/A\n#DIV/0!,NA\n", [["a", "b"], ["x", ErrorValue("#N/A")], [ErrorValue("#DIV/0!"), "NA"]]),
        ('a,b\n5" pipe,x\n\x1a', [["a", "b"], ['5" pipe', "x"]]),
        ("a,b\n" + "x,y\n" * 30 + "x\0,y\n", [["a", "b"], *[["x", "y"]] * 31]),
    ],
)
def test_cells(opened, text, expected):
    assert cells(opened(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\n1.234;2\n5.678;3\n", "thousands separator"),
        ("a,b\n1/2/2024,2\n3/4/2024,3\n", "day or the month"),
    ],
)
def test_what_the_whole_file_leaves_open_is_a_fault_of_its_cell(opened, text, cause):
    grid = opened(text).read("t")
    reading = read_numbers(grid, "t", 1, find_tables(grid, "t")[0].rows, False)
    assert reading.bad.all()
    assert cause in str(reading.error(0))


@pytest.mark.parametrize(
    ("usual", "odd"), [("$5", "€5"), ("5%", "5"), ("5", "5%"), ("2024-01-31", "7"), ("7", "2024-01-31")]
)
def test_importing_does_not_hide_a_clash(opened, usual, odd):
    grid = opened("a,b\n" + "".join(f"{cell},1\n" for cell in [usual] * 3 + [odd])).read("t")
    assert read_numbers(grid, "t", 1, np.arange(2, 6), False).bad.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a,b\n1,"x\n2,y\n', "Row 2 of t.csv has an unclosed quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', "Row 2 of t.csv has an unclosed quote"),
        ("a,b\n1," + "x" * 40_000, "32,767 characters"),
        ("a,b\n1," + "x" * 200_000, "32,767 characters"),
        ("a,b\n900,2\n1,081,3\n800,4\n", "t!C3: This row has 3 fields and the header has 2"),
        ("a,b\n900,yes\n1,081,yes\n800,no\n", "t!C3: This row has 3 fields"),
        ("x," * LAST_COLUMN + "x", "16,384 columns"),
        ("1\n" * (LAST_ROW + 1), "1,048,576 rows"),
    ],
    ids=range(8),
)
def test_refusals(opened, text, cause):
    with pytest.raises(NeuralystError, match=cause):
        opened(text)


def test_a_file_that_is_not_text(opened):
    with pytest.raises(NeuralystError, match="save it as CSV UTF-8"):
        opened("PK\x03\x04\x81\x8d", "latin-1")


def test_an_empty_file_has_no_table(opened):
    assert find_tables(opened("").read("t"), "t") == []


def test_as_a_workbook(opened, tmp_path):
    book = opened(
        'When,Share,Price,Code\n2024-01-31,12.5%,"$1,200.50",=x\n2024-02-01,3%,$4.00,007\n', name="a[1].csv"
    )
    book.apply([InsertRows("a_1_", 2, 1), Write("a_1_", 1, 5, [["MODE"], ["MIN"]])])
    assert book.number_format("a_1_", 4, 1) == "yyyy-mm-dd"
    book.save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["a_1_"]
    assert list(sheet.values) == [
        ("When", "Share", "Price", "Code", "MODE"),
        (None, None, None, None, "MIN"),
        (datetime.datetime(2024, 1, 31), 0.125, 1200.5, "=x", None),
        (datetime.datetime(2024, 2, 1), 0.03, 4, "007", None),
    ]
    assert [cell.number_format for cell in sheet[3][1:3]] == ["0.0%", '"$"#,##0.00']
    assert sheet["D3"].data_type == "s"


def test_a_saved_csv_keeps_its_fields_and_form(opened, tmp_path):
    book = opened('\ufeffsep=;\rFlats\r\rx;y;old\r1,50;"a;\nb";stale\r007;=c;stale\r')
    book.apply(
        [
            Write("t", 3, 4, [["out", "note", "when"]]),
            WriteColumn("t", 3, np.array([4, 5]), [None, "new"]),
            WriteColumn("t", 4, np.array([4, 5]), [-2.5, 3.0]),
            WriteColumn("t", 5, np.array([4, 5]), ["=1+1", "-x"]),
            WriteColumn("t", 6, np.array([4, 5]), [45322.0, 45323.0]),
            Format("t", Area(4, 6, 5, 6), Style(number_format="yyyy-mm-dd")),
        ]
    )
    book.save(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == (
        "\ufeffsep=;\rFlats;;;;;\r\rx;y;old;out;note;when\r"
        "1,50;\"a;\nb\";;-2,5;'=1+1;2024-01-31\r007;=c;new;3;'-x;2024-02-01\r"
    )


def test_any_sheet_as_csv(tmp_path):
    made = openpyxl.Workbook()
    made.active.append(["Day", "Moment", "Time", "x", "Word"])
    made.active.append(
        [datetime.date(2024, 1, 31), datetime.datetime(2024, 1, 31, 6), datetime.time(7, 5), 0.1, "@é"]
    )
    made.active.append([datetime.date(1999, 2, 1), datetime.datetime(2024, 2, 1), datetime.time(0), -2, True])
    made.save(tmp_path / "in.xlsx")
    save_as_csv(open_book(tmp_path / "in.xlsx"), "Sheet", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "\ufeffDay,Moment,Time,x,Word",
        "2024-01-31,2024-01-31 06:00:00,07:05:00,0.1,'@é",
        "1999-02-01,2024-02-01 00:00:00,00:00:00,-2,TRUE",
    ]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('ab19.,;"\n\r\t-/ ', max_size=60).map(str.encode) | st.binary(max_size=30))
def test_any_bytes_give_tables_or_our_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    try:
        grid = open_book(path).read("any")
    except NeuralystError as error:
        assert error.cure
    else:
        assert all((table.rows >= table.header_row).all() for table in find_tables(grid, "any"))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["7,é,", '7,"a,b",8', "7, b,8", " 7,b,8", "7,b", "7,b,8\n9,c,1", ",,", ""])
def test_a_long_file_is_read_to_its_last_line(opened, monkeypatch, end, last):
    monkeypatch.setattr("neuralyst_xl.hosts.imported.csv_fields._PIECE", 100)
    rows = [[row / 4, f"w{row}" if row % 3 else None, -row] for row in range(1, 600)]
    lines = ['"x, in m",word,y', *(f"{x},{word or ''},{y}" for x, word, y in rows), last, "9,z,9", ""]
    *above, closing = cells(opened(end.join(lines)))
    assert (above[:600], closing) == ([["x, in m", "word", "y"], *rows], [9, "z", 9])
    assert above[600:] == cells(opened(end.join([lines[0], '"1",w,1', *lines[600:]])))[2:-1]


def test_an_open_ended_date_is_saved_as_a_date(tmp_path):
    (tmp_path / "in.csv").write_text("Until\n2024-01-31\n9999-12-31\n", encoding="ascii")
    save_as_csv(open_book(tmp_path / "in.csv"), "in", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="ascii").split() == ["Until", "2024-01-31", "9999-12-31"]
