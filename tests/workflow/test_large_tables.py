"""Commands that use only the weights do not read a large table, and yet say what they would if they did."""

import zipfile
import zlib

import openpyxl
import pytest

from neuralyst_xl import NeuralystError, Workbook, load
from neuralyst_xl.commands.steps import table_summary
from neuralyst_xl.hosts.xlsx import active_sheet, contents
from neuralyst_xl.hosts.xlsx.cache import CACHE_PART
from neuralyst_xl.hosts.xlsx.parts.archive import Part
from tests.support.packages import read_parts, write_parts
from tests.support.reports import edit, made_up, set_up, trained

TABLE_PART = "xl/worksheets/sheet1.xml"
USES = {
    "show": lambda book: book.show(),
    "set": lambda book: book.set(settings={"learning-rate": 0.5}),
    "unpack": lambda book: book.unpack(),
    "formulas": lambda book: book.formulas(),
    "export": lambda book: book.export(output=book.path.with_name("out.onnx"), overwrite=True),
    "calculator": lambda book: book.export(output=book.path.with_name("alone.xlsx"), overwrite=True),
    "predict": lambda book: book.predict(
        table=book.path.with_name("table.csv"), output=book.path.with_name("out.csv"), overwrite=True
    ),
    "load": lambda book: load(book.path).inputs,
}
CHANGES = [
    lambda book: book.set(settings={"hidden-layers": 5}),
    lambda book: book.set(settings={"algorithm": "Automatic"}),
    lambda book: book.set(settings={"decimal-mark": "Comma"}),
    lambda book: book.columns(ignore="noise"),
    lambda book: book.columns(symbol="weak"),
    lambda book: book.mode_rows(rows="7:9", mode="PREDICT"),
    lambda book: book.formulas(rows=True),
    lambda book: book.reset(),
]


@pytest.fixture(autouse=True)
def every_sheet_is_large(monkeypatch):
    monkeypatch.setattr(table_summary, "LARGE_SHEET", 0)
    monkeypatch.setattr(contents, "LARGE_PART", 0)
    monkeypatch.setattr(active_sheet, "_SLOW_TO_PACK", 0)


@pytest.fixture
def book(tmp_path):
    """Its account has a row with no target, an ignored column and merged spellings."""
    columns = made_up(40)
    columns["colour"] = ["RED", *columns["colour"][1:]]
    columns["weak"] = [f"{number:.1%}" for number in columns["weak"]]
    book = trained(tmp_path, columns | {"id": [f"c{n}" for n in range(40)]}, epochs=2)
    edit(book.path, lambda opened: opened["table"].cell(8, 5).__setattr__("value", None))
    book.run()
    return book


def without_cache(path):
    parts = read_parts(path)
    parts.pop(CACHE_PART, None)
    return parts


def outcome(use, path):
    try:
        said = use(Workbook(path))
    except NeuralystError as error:
        said = str(error)
    return said, without_cache(path)


def assert_same_as_by_reading(use, path):
    saved = path.read_bytes()
    write_parts(path, without_cache(path))
    expected = outcome(use, path)
    path.write_bytes(saved)
    assert outcome(use, path) == expected
    return expected[0]


def test_the_table_is_neither_read_nor_packed_again(book, monkeypatch):
    blocks, checksum = Part.blocks, zlib.crc32(read_parts(book.path)[TABLE_PART])

    def refuse_rows(part):
        """The top of each sheet is read, for whether its tab is selected."""
        yield from blocks(part)
        assert part.checksum != checksum

    monkeypatch.setattr(Part, "blocks", refuse_rows)
    for use in USES.values():
        use(book)
    with pytest.raises(AssertionError):
        book.run()


def test_a_huge_table_stays_the_active_sheet_only_while_it_is_unchanged(book):
    def list_selected():
        opened = openpyxl.load_workbook(book.path)
        return opened.active.title, [sheet.title for sheet in opened if sheet.sheet_view.tabSelected]

    book.unpack()
    assert list_selected() == ("table", ["table"])
    book.fit(epochs=2)
    assert list_selected() in [("Report", ["Report"]), ("Report", [])]


def test_a_table_that_is_just_imported_is_not_read_either(tmp_path, monkeypatch):
    book = set_up(tmp_path, made_up(40))
    monkeypatch.setattr("neuralyst_xl.sheet.network.network.find_table", None)
    assert book.set(settings={"momentum": 0.5})["settings"]["momentum"] == "0.5"


def test_each_use_says_and_saves_what_reading_the_table_would(book):
    said = {name: assert_same_as_by_reading(use, book.path) for name, use in USES.items()}
    assert all(words in str(said["show"]) for words in ("(no target)", '"id" (ignored)', '"RED" as "red"'))


@pytest.mark.parametrize("change", CHANGES)
def test_so_it_does_after_another_command(book, change):
    assert_same_as_by_reading(change, book.path)
    for name in ("show", "formulas"):
        assert_same_as_by_reading(USES[name], book.path)


def test_an_edit_of_one_cell_is_noticed_though_the_cache_is_left_in_the_file(book):
    cache = read_parts(book.path)[CACHE_PART]
    edit(book.path, lambda opened: opened["table"].cell(3, 1).__setattr__("value", -50))  # Its MIN.
    write_parts(book.path, read_parts(book.path) | {CACHE_PART: cache})
    assert book.show()["stale"]
    with pytest.raises(NeuralystError, match='MIN of "strong" has changed'):
        USES["predict"](book)


@pytest.mark.parametrize("part", [TABLE_PART, "xl/styles.xml", "xl/workbook.xml", CACHE_PART])
def test_a_change_to_any_part_has_the_table_read(book, monkeypatch, part):
    parts = read_parts(book.path)
    parts[part] = parts[part].replace(b"ignored", b"omitted") + b" "
    write_parts(book.path, parts)
    monkeypatch.setattr("neuralyst_xl.sheet.network.network.find_table", lambda *given: None)
    with pytest.raises(NeuralystError, match="mode column"):
        book.show()


@pytest.mark.parametrize("damage", [b"", b"<cache", b"<cache>[1]</cache>"])
def test_a_damaged_cache_is_ignored_and_replaced(book, damage):
    expected, parts = book.show(), read_parts(book.path)
    write_parts(book.path, parts | {CACHE_PART: damage})
    assert book.show() == expected
    book.set()
    assert b"ignored" in read_parts(book.path)[CACHE_PART]


def test_a_formula_on_the_table_still_loses_a_value_that_a_setting_changes(book):
    edit(book.path, lambda opened: opened["table"].cell(1, 20, "=SUM(Neuralyst!B:B)"))
    parts = read_parts(book.path)
    for empty in (b"<v></v>", b"<v />", b"<v/>"):
        parts[TABLE_PART] = parts[TABLE_PART].replace(b"</f>" + empty, b"</f><v>123456</v>")
    write_parts(book.path, parts)
    book.set()
    assert b"<v>123456" in read_parts(book.path)[TABLE_PART]
    assert_same_as_by_reading(USES["set"], book.path)
    assert b"<v>123456" not in read_parts(book.path)[TABLE_PART]
    assert_same_as_by_reading(USES["show"], book.path)


def test_a_small_workbook_has_no_cache(tmp_path, monkeypatch):
    monkeypatch.undo()
    with zipfile.ZipFile(trained(tmp_path, made_up(40), epochs=1).path) as archive:
        assert CACHE_PART not in archive.namelist()
