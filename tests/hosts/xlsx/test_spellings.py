"""Every legal way to write the same sheet reads the same, and takes the same edits."""

import codecs
import datetime
import re

import numpy as np
import openpyxl
import pytest
from lxml import etree
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Format, Style, Write, WriteColumn
from neuralyst_xl.sheet.cells.grid import ErrorValue, Uncalculated
from tests.support.packages import MAIN, raw_book, read_parts, sheet_xml

STRINGS = (
    f'<sst xmlns="{MAIN}"><si><t>plain</t></si><si/><si><r><rPr><b/></rPr><t>ri</t></r>'
    '<r><t xml:space="preserve">ch </t></r><rPh sb="0" eb="1"><t>sound</t></rPh></si></sst>'
)
ROWS = (
    '<row r="1" spans="1:4"><c r="A1"><v>1.5</v></c><c r="B1" s="0" t="s"><v>0</v></c>'
    '<c r="C1" t="s"><v>1</v></c><c r="D1" t="s"><v>2</v></c></row>'
    '<row r="2"><c r="A2" t="b"><v>1</v></c><c r="B2" t="e"><v>#N/A</v></c><c r="C2"><f>A1</f></c>'
    '<c r="D2" t="inlineStr"><is><r><t>a &amp; t=</t></r><r><t>b_x000D_</t></r></is></c></row>'
    '<row r="3"/>'
    '<row r="4"><c r="A4" t="str"><f>B1</f><v>plain</v></c><c r="B4" t="str"><f>C1</f><v/></c><c r="C4"/>'
    '<c r="D4" t="d"><v>2024-01-02T12:00:00Z</v></c></row>'
)
VALUES = [
    [1.5, "plain", None, "rich "],
    [True, ErrorValue("#N/A"), Uncalculated(), "a & t=b\r"],
    [None] * 4,
    ["plain", None, None, 45293.5],
]


def prefixed(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


SPELLINGS = {
    "usual": lambda xml: xml,
    "prefixed": prefixed,
    "prefix declared on each row": lambda xml: re.sub(r"<(/?)(?=(row|c|v)\b)", r"<\1y:", xml).replace(
        "<y:row", f'<y:row xmlns:y="{MAIN}"'
    ),
    "namespace declared on each row": lambda xml: xml.replace("<row", f'<row xmlns="{MAIN}"'),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "spaces in tags": lambda xml: re.sub(r"(?<![/\s])(/?>)", r" \1", xml.replace('="', ' = "')),
    "line breaks in tags": lambda xml: re.sub(r' (\w+=")', r"\r\n\1", xml),
    "indented": lambda xml: etree.tostring(etree.fromstring(xml), pretty_print=True).decode(),
    "no addresses": lambda xml: re.sub(r' r="\w+"', "", xml),
    "no row numbers": lambda xml: re.sub(r' r="\d+"', "", xml),
    "lower-case addresses": lambda xml: re.sub(r'r="[A-D]', lambda found: found[0].lower(), xml),
    "address last": lambda xml: re.sub(r'<c (r="\w+") ([^>]*)>', r"<c \2 \1>", xml),
    "no self-closing": lambda xml: re.sub(r"<(\w+)([^>]*)/>", r"<\1\2></\1>", xml),
    "comments": lambda xml: xml.replace("><", '><!-- </row><row r="9"></sheetData> --><?x <c?><'),
    "cdata": lambda xml: xml.replace("a &amp; t=", "<![CDATA[a & t=]]>").replace("1.5", "1<![CDATA[.5]]>"),
    "character references": lambda xml: (
        xml.replace("1.5", "&#49;.5").replace('t="s"', 't="&#x73;"').replace("plain", "pl&#97;in")
    ),
    "long numbers": lambda xml: xml.replace("1.5", " +15" + "0" * 80 + "E-81 "),
    "utf-16": lambda xml: ('<?xml version="1.0" encoding="UTF-16"?>' + xml).encode("utf-16"),
    "byte-order mark": lambda xml: codecs.BOM_UTF8 + xml.encode(),
    "wrong dimension": lambda xml: xml.replace("<sheetData", '<dimension ref="B2"/><sheetData'),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_spelling_is_read_and_patched(spelling, tmp_path):
    spell = SPELLINGS[spelling]
    path = raw_book(tmp_path / "a.xlsx", {"S": spell(sheet_xml(ROWS))}, spell(STRINGS))
    book = open_book(path)
    assert book.read("S").block(Area.parse("A1:D4")) == VALUES
    assert book.formulas("S", Area.parse("A:D")) == {(2, 3): "=A1", (4, 1): "=B1", (4, 2): "=C1"}

    written = WriteColumn("S", 5, np.array([1, 3, 6]), [7.0, "x", 8.0])
    book.apply([written, Write("S", 1, 2, [["new"]]), Format("S", Area.parse("A2:D2"), Style(bold=True))])
    book.save(path)
    assert open_book(path).read("S").block(Area.parse("A1:E4")) == [
        [1.5, "new", None, "rich ", 7.0],
        [*VALUES[1], None],
        [*VALUES[2], "x"],
        [Uncalculated(), None, None, 45293.5, None],
    ]
    sheet = etree.fromstring(read_parts(path)["xl/worksheets/sheet1.xml"])
    assert {etree.QName(element).namespace for element in sheet.iter()} == {MAIN}
    assert [row.get("r") for row in sheet.iter("{*}row")] == ["1", "2", "3", "4", "6"]
    assert sheet.find("{*}dimension").get("ref") == "A1:E6"
    assert not sheet.xpath("//@spans")


@pytest.mark.parametrize("spelling", ["usual", "prefixed", "no addresses", "comments", "utf-16"])
def test_a_sheet_of_many_blocks_is_cut_only_between_rows(spelling, tmp_path):
    count = 20_000
    cells = '<row r="{0}"><c r="A{0}"><v>{0}.25</v></c><c r="B{0}" t="s"><v>{1}</v></c></row>'
    rows = "".join(cells.format(row, row - 1) for row in range(1, count + 1))
    texts = [f"日本語 {row} {'é' * (row % 30)}." for row in range(count)]
    strings = f'<sst xmlns="{MAIN}">{"".join(f"<si><t>{text}</t></si>" for text in texts)}</sst>'
    spell = SPELLINGS[spelling]
    book = open_book(raw_book(tmp_path / "a.xlsx", {"S": spell(sheet_xml(rows))}, spell(strings)))
    odd = np.arange(1, count + 500, 2)
    book.apply([WriteColumn("S", 3, odd, (-odd).tolist())])
    grid = book.read("S")
    assert grid.values(grid.column(1)) == [row + 0.25 for row in range(1, count + 1)]
    assert grid.values(grid.column(2)) == texts
    assert (grid.column(3).rows.tolist(), grid.column(3).numbers.tolist()) == (odd.tolist(), (-odd).tolist())


@pytest.mark.parametrize("empty", ["<sheetData/>", "<sheetData />", "<sheetData>\n</sheetData>"])
def test_an_empty_sheet_takes_cells(empty, tmp_path):
    book = open_book(raw_book(tmp_path / "a.xlsx", {"S": f'<worksheet xmlns="{MAIN}">{empty}</worksheet>'}))
    assert not book.read("S").columns
    book.apply([Write("S", 1_048_576, 16_384, [["corner"]])])
    assert book.read("S").value(1_048_576, 16_384) == "corner"


def test_a_stored_infinity_is_an_error_value(tmp_path):
    rows = '<row r="1"><c r="A1"><v>NaN</v></c><c r="B1"><v>-INF</v></c><c r="C1"><v>2</v></c></row>'
    grid = open_book(raw_book(tmp_path / "a.xlsx", {"S": sheet_xml(rows)})).read("S")
    assert grid.block(Area.parse("A1:C1")) == [[ErrorValue("#NUM!"), ErrorValue("#NUM!"), 2]]


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_dates_in_iso_form_are_read_as_their_serials(epoch, tmp_path):
    moments = [datetime.datetime(2024, 2, 29, 18), datetime.date(1904, 1, 2), datetime.time(6, 45)]
    if epoch == WINDOWS_EPOCH:
        moments += [datetime.date(1900, 1, 1), datetime.date(1900, 2, 28), datetime.date(1900, 3, 1)]
    book = openpyxl.Workbook(iso_dates=True)
    book.epoch = epoch
    book.active.append(moments)
    book.save(tmp_path / "a.xlsx")
    (read,) = open_book(tmp_path / "a.xlsx").read("Sheet").block(Area(1, 1, 1, len(moments)))
    assert read == [to_excel(moment, epoch) for moment in moments]
