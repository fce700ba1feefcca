"""Code pages, and the options that settle what a file leaves open."""

import datetime

import pytest

from neuralyst_xl import NeuralystError, Workbook
from neuralyst_xl.hosts.open import open_book
from tests.support.workbooks import neuralyst, refusal, table, write_table


def saved(path, words, encoding, header="Town"):
    rows = (f"{20 + n * 7 % 50},{words[n % len(words)]},{n * 13 % 90}\r\n" for n in range(30))
    path.write_bytes(f"Size,{header},Y\r\n{''.join(rows)}".encode(encoding))
    return Workbook(path)


@pytest.mark.parametrize(
    "word",
    [
        "£",
        "€",
        "°",
        "°C",
        "µg",
        "m³",
        "Ø",
        "½",
        "©",
        "Añejo",
        "Crème",
        "Tromsø",
        "Åre",
        "Citroën",
        "Größe",
        "AÇÃO",
        "Conceição",
        "voilà",
        "“so”",
        "l’eau",
        "Œuvre",
        "naïf",
    ],
)
def test_windows_1252_with_few_accents(tmp_path, word):
    for words, header in (
        ([word, "plain"], "Town"),
        (["a", "b"], word),
        ([f"{word}12x", f"7 x{word}"], "Town"),
    ):
        texts = open_book(saved(tmp_path / "a.csv", words, "cp1252", header).path).read("a").texts
        assert {header, *words} <= set(texts)


@pytest.mark.parametrize(
    ("encoding", "name", "words"),
    [
        ("cp1250", "Windows-1250", ["Białystok", "Poznań", "Częstochowa"]),
        ("cp1251", "Windows-1251", ["Самара", "Новгород"]),
        ("cp1253", "Windows-1253", ["Λάρισα", "Ηράκλειο"]),
        ("cp932", "CP932", ["さいたま", "名古屋"]),
        ("cp1252", "Windows-1252", ["Nîmes", "Orléans"]),
    ],
)
def test_the_result_names_the_code_page_beside_a_word(tmp_path, encoding, name, words):
    book = saved(tmp_path / "a.csv", words, encoding)
    line = book.setup(target="Y").lines[0]
    assert name in line
    assert "--encoding" in line
    assert any(f'"{word}"' in line for word in words)
    assert set(words) <= set(table(book, "a")["Town"])


def test_a_lone_accented_letter_is_western(tmp_path):
    assert (
        "Prix à payer"
        in open_book(saved(tmp_path / "a.csv", ["a"], "cp1252", "Prix à payer").path).read("a").texts
    )


def test_encoding_option(tmp_path):
    book = saved(tmp_path / "a.csv", ["Rīga", "Cēsis"], "cp1257")
    assert "no encoding" in str(refusal(book, "setup", target="Y", encoding="rot13"))
    assert "Line 2 of a.csv" in str(refusal(book, "setup", target="Y", encoding="utf-8"))
    finished = neuralyst("setup", book.path, "--target", "Y", "--encoding", "windows-1257")
    assert 'Windows-1257, which gives "Rīga"' in finished.stdout
    assert "--encoding" not in finished.stdout


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    book = saved(tmp_path_factory.mktemp("towns") / "a.csv", ["Łeba", "Hel"], "utf-8")
    book.setup(target="Town", ignore="Y")
    book.train(epochs=2)
    return book


@pytest.mark.parametrize(
    ("encoding", "mark"), [("cp1250", ""), ("utf-16-be", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-8", "")]
)
def test_a_csv_is_written_back_with_its_bytes(network, tmp_path, encoding, mark):
    lines = [f"{mark}Size,Name,Code", '30, Wałęsa Śląski,"007"', '40,"Żółć ""Łąka""",+1E5']
    (tmp_path / "new.csv").write_bytes("\n".join(lines).encode(encoding))
    network.predict(table=tmp_path / "new.csv", output=tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_bytes().decode(encoding).splitlines()
    assert [after[: len(before) + 1] for before, after in zip(lines, written, strict=True)] == [
        f"{line}," for line in lines
    ]


def test_a_letter_that_the_code_page_lacks_is_refused(tmp_path):
    book = saved(tmp_path / "a.csv", ["a", "b"], "utf-8", header="Miejscowość")
    book.setup(target="Miejscowość", ignore="Y")
    book.train(epochs=2)
    (tmp_path / "new.csv").write_bytes("Size,Name\n30,Zoé Müller\n31,Hélène\n".encode("cp1252"))
    with pytest.raises(NeuralystError, match="Windows-1252"):
        book.predict(table=tmp_path / "new.csv", output=tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("separator", "cells", "option", "value", "expected"),
    [
        (",", ["750", "2.310", "980", "1.205"], "decimal", "comma", 2310),
        ("\t", ["4.125", "2.310", "7.001", "1.205"], "decimal", "point", 2.31),
        (",", ["01/02/2022", "03/04/2022", "05/02/2022"], "date_order", "dmy", datetime.datetime(2022, 4, 3)),
        (",", ["01/02/2022", "03/04/2022", "05/02/2022"], "date_order", "mdy", datetime.datetime(2022, 3, 4)),
    ],
)
def test_the_message_names_the_option_that_settles_it(tmp_path, separator, cells, option, value, expected):
    rows = [("X", "Y"), *((cells[n % len(cells)], str(n % 5)) for n in range(20))]
    (tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)), encoding="utf-8")
    book = Workbook(tmp_path / "a.csv")
    assert f"--{option.replace('_', '-')}" in str(refusal(book, "setup", target="Y"))
    book.setup(target="Y", **{option: value})
    assert table(book, "a")["X"][4] == expected


def test_a_workbook_keeps_what_it_was_told_and_another_reading_needs_a_reset(tmp_path):
    book = write_table(
        tmp_path / "a.xlsx", [["X", "Y"], *([f"{n % 9 + 1},{100 + n}", n % 5] for n in range(30))]
    )
    assert "point or comma" in str(refusal(book, "setup", target="Y", decimal="dot"))
    book.setup(target="Y", decimal="comma")
    book.train(epochs=2)
    assert book.show()["settings"]["decimal-mark"] == "Comma"
    assert "the weights are for a decimal comma" in str(refusal(book, "run", decimal="point"))
