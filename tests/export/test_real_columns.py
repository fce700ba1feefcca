"""Dates, text and many symbols: formulas and ONNX against Run/Predict, and what they give away."""

import datetime as dt
import json
import re
import shutil
from contextlib import closing

import numpy as np
import onnx
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, to_excel

import neuralyst_xl
from neuralyst_xl.views.calculator import live_rows
from tests.support.exported import agrees, check_formulas, check_stored_values, ran, recalculated
from tests.support.real_columns import (
    EXAMPLES,
    INPUTS,
    ONE_ROW,
    SHOPS,
    WORDS,
    as_onnx_inputs,
    list_rows,
    train_on_real_columns,
)
from tests.support.workbooks import refusal

CLOSE = 1e-9  # Prices range over some hundreds.
CASES = {"1900": (["Price", "Band"], CALENDAR_WINDOWS_1900), "1904": (["Price"], CALENDAR_MAC_1904)}


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    targets, epoch = CASES[request.param]
    path = tmp_path_factory.mktemp("real") / "shops.xlsx"
    book = train_on_real_columns(path, targets, from_1904=epoch == CALENDAR_MAC_1904)
    book.formulas(rows=True)
    book.export(output=path.with_suffix(".onnx"))
    return book, targets, epoch


def as_typed(value, epoch):
    return to_excel(value, epoch) if isinstance(value, dt.datetime | dt.time) else value


def test_the_network_uses_every_word_and_column(case):
    """Otherwise a word that was read wrongly would change no prediction."""
    model = neuralyst_xl.load(case[0].path)
    row = {"Sold": 44_000.25, "Opens": 0.5, "Review*": "none", "Shop": "Shop 1", "Postcode": 1010}
    changes = [("Sold", 44_001.25), ("Opens", 0.75), ("Shop", "Shop 5"), ("Postcode", 1020)]
    changes += [("Review*", word) for word in WORDS]
    rows = [row, *(row | {name: value} for name, value in changes)]
    prices = model.predict(rows).reshape(len(rows), -1)[:, 0].astype(float)
    assert np.abs(prices[1:] - prices[0]).min() > 1000 * CLOSE


def test_libreoffice_agrees_with_run(office, case):
    book, targets, _ = case
    run, rows = ran(book), list_rows(book)
    assert None not in run["Price (output)"][: len(rows)]
    with recalculated(office, book) as opened:
        check_stored_values(opened, book, ["Calculator"])
        live = opened.table("Bob's data")
        for target in targets:
            assert live[f"{target} (live)"] == [agrees(x, CLOSE) for x in run[f"{target} (output)"]]
        notes = [(note or "").partition(":")[0] for note in run["Price (note)"][EXAMPLES:]]
        assert [note.partition(":")[0] for note in live["Price (live note)"][EXAMPLES:]] == notes
        assert "new or rare symbol, counted as another" in notes
        inputs, outputs = opened.named("Calculator_Inputs"), opened.named("Calculator_Outputs")
        for index, row in list(enumerate(rows))[EXAMPLES:]:
            opened.type_down(inputs, row)
            expected = [agrees(run[f"{target} (output)"][index], CLOSE) for target in targets]
            assert [cell for (cell,) in outputs.getDataArray()] == expected, str(row)[:200]


def test_a_calculator_reads_dates_in_a_workbook_of_the_other_system(office, case):
    book, _, epoch = case
    [other] = {CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900} - {epoch}
    row = [ran(book)[name][1] for name in INPUTS]
    with recalculated(office, book) as opened:
        opened.document.NullDate = office.struct(
            "util.Date", Year=other.year, Month=other.month, Day=other.day
        )
        opened.type_down(opened.named("Calculator_Inputs"), [as_typed(cell, other) for cell in row])
        opened.document.calculateAll()
        [price], *_ = opened.named("Calculator_Outputs").getDataArray()
    assert price == agrees(ran(book)["Price (output)"][1], 1e-6)


def test_onnxruntime_agrees_with_run(case):
    book, targets, epoch = case
    onnxruntime = pytest.importorskip("onnxruntime", reason="onnxruntime has no build for this Python")
    path, run, rows = book.path.with_suffix(".onnx"), ran(book), list_rows(book)
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    assert [each.name for each in session.get_inputs()] == INPUTS
    assert json.loads(session.get_modelmeta().custom_metadata_map["day_zero"])["Sold"] == f"{epoch:%Y-%m-%d}"
    *outputs, is_far, is_another = session.run(
        [*targets, "out of range", "another symbol"], as_onnx_inputs(rows)
    )
    for target, output in zip(targets, outputs, strict=True):
        assert output.tolist() == [agrees(x, CLOSE) for x in run[f"{target} (output)"][: len(rows)]]
    notes = [note or "" for note in run["Price (note)"][EXAMPLES : len(rows)]]
    assert is_far[EXAMPLES:].tolist() == ["outside" in note for note in notes]
    assert is_another[EXAMPLES:].tolist() == ["another" in note for note in notes]


def test_formulas_keep_to_common_functions_and_within_limits(case):
    check_formulas(case[0])


def test_each_column_has_one_cell_that_suits_it(case):
    opened = openpyxl.load_workbook(case[0].path)
    sheet = opened["Calculator"]
    [(_, area)] = opened.defined_names["Calculator_Inputs"].destinations
    cells = {cell.offset(0, -1).value: cell for (cell,) in sheet[area]}
    assert list(cells) == INPUTS
    assert isinstance(cells["Sold"].value, dt.datetime) and isinstance(cells["Opens"].value, dt.time)
    assert (cells["Review*"].value, cells["Review*"].number_format) == (None, "@")
    offered = [str(each.sqref) for each in sheet.data_validations.dataValidation]
    assert offered == [cells["Postcode"].coordinate]  # There are too many shops.
    texts = {cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == "s"}
    assert texts >= {*SHOPS, "|007|", "|1e3|", "|true|"}


def test_no_word_or_symbol_of_a_single_row_is_named(case):
    path = case[0].path
    cells = [
        str(cell)
        for data_only in (False, True)
        for row in openpyxl.load_workbook(path, data_only=data_only)["Calculator"].values
        for cell in row
    ]
    model = onnx.load(path.with_suffix(".onnx"))
    numbers = [str(x) for each in model.graph.initializer for x in onnx.numpy_helper.to_array(each).flat]
    patterns = [each.s.decode() for node in model.graph.node for each in node.attribute]
    words = [re.sub(r"\[(.)[^]]*]", r"\1", pattern) for pattern in patterns]  # [gG][rR] is gr.
    for texts in (cells, [*numbers, *words, *(each.value for each in model.metadata_props)]):
        named = set(re.findall(r"[a-z]+|(?<![\d.])\d+", " ".join(texts).lower()))
        assert named >= {"awful", "neil", "1020"}
        assert not named & {str(secret).lower() for secret in ONE_ROW.values()}


@pytest.mark.parametrize("case", ["1900"], indirect=True)
def test_a_live_score_searches_its_terms_once(case):
    with closing(openpyxl.load_workbook(case[0].path, read_only=True)) as opened:
        scores = [cell.value for cell in opened["Live rows"][9] if "ISNUMBER(FIND(" in str(cell.value)]
    length, *others = (formula.count("SUMPRODUCT") for formula in scores)
    assert (length, set(others)) == (4, {2})  # For a short text, and for a long one.


@pytest.mark.parametrize("case", ["1900"], indirect=True)
@pytest.mark.parametrize(
    ("limit", "what"), [("MOST_SEARCHES", "searches"), ("MOST_CHARACTERS", "characters")]
)
def test_too_much_text_for_live_rows_is_refused(case, tmp_path, monkeypatch, limit, what):
    monkeypatch.setattr(live_rows, limit, 20_000)
    book = neuralyst_xl.Workbook(shutil.copy(case[0].path, tmp_path))
    assert what in refusal(book, "formulas", rows=True).cause
