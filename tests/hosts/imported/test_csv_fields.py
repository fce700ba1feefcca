"""The fields that NumPy finds, against those of the standard library's reader."""

import csv
import io
import random

import pytest

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_fields import CsvColumns, split_lines
from neuralyst_xl.hosts.imported.csv_text import CsvText
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.changes import Write


def read_rows(text, separator):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))


@pytest.mark.parametrize("separator", ",\t §")
@pytest.mark.parametrize("piece", [1, 9, 1000])
def test_any_text_is_split_as_the_csv_module_splits_it(monkeypatch, separator, piece):
    monkeypatch.setattr("neuralyst_xl.hosts.imported.csv_fields._PIECE", piece)
    chance, read = random.Random(piece), 0
    for _ in range(120):
        quoted = f'{separator}"a{separator}\n""b"{separator}'
        letters = [separator, separator, quoted, '"', "\n", "\r\n", "\r", " ", "a", "1", "é", "¨"]
        text = "".join(chance.choices(letters, k=chance.randrange(30)))
        source, rows = (
            CsvText("t.csv", text.encode(), separator, "", "\n", "utf-8", False),
            read_rows(text, separator),
        )
        try:
            columns = CsvColumns(source)
        except NeuralystError:
            with pytest.raises(csv.Error):
                list(
                    csv.reader(
                        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
                    )
                )
            continue
        found = {
            (row, column): field
            for column, at, texts in columns
            for row, field in zip(at, texts, strict=True)
        }
        assert found == {
            (row, column): field
            for row, line in enumerate(rows, 1)
            for column, field in enumerate(line, 1)
            if field
        }
        assert columns.widths[1:].tolist() == list(map(len, rows))
        assert [(read_rows(line, separator) or [[]])[0] for line, _, _ in split_lines(source)] == rows
        read += 1
    assert read > 60


def test_a_quote_left_open_in_the_last_row_does_not_swallow_what_is_added(tmp_path):
    (tmp_path / "t.csv").write_text('size,note\n5",a\n6","b', "utf-8")
    book = open_book(tmp_path / "t.csv")
    book.apply([Write("t", 1, 3, [["y"], [1.0], [2.0]])])
    book.save(tmp_path / "out.csv")
    assert read_rows((tmp_path / "out.csv").read_text("utf-8"), ",")[1:] == [
        ['5"', "a", "1"],
        ['6"', "b", "2"],
    ]
