"""The record of what we wrote holds across the two hosts."""

import pytest

from neuralyst_xl.api import perform
from tests.support.excel.engines import start
from tests.support.excel.faults import open_with_charts
from tests.support.workbooks import editing, flats, set_up


def test_only_the_sheet_that_was_typed_on_is_kept(tmp_path, request):
    book = set_up(tmp_path / "b.xlsx", flats(30, flags=True), settings={"hidden-layers": 2})
    book.train(epochs=1)
    book.unpack()
    book.formulas()
    with editing(book) as opened:
        opened["Unpacked weights"]["K2"] = "mine"
    host = open_with_charts(start("calc", request), book.path)
    assert perform("train", host.open(), {"epochs": 1})["kept"] == ["Unpacked weights"]
    assert "kept" not in perform("train", host.open(), {"epochs": 1}).data


@pytest.mark.parametrize("system", ["windows", "mac"])
@pytest.mark.parametrize("axis", [None, 1, 2])
def test_a_chart_title_that_was_typed_in_excel_is_kept(tmp_path, request, system, axis):
    book = set_up(tmp_path / "b.xlsx", flats(30, flags=True), settings={"hidden-layers": 2})
    book.train(epochs=3)
    excel = start(system, request)
    host = open_with_charts(excel, book.path)
    sheets = [perform("report", host.open(), {"only": "error"})["sheet"] for _ in range(2)]
    chart = excel.spreadsheet.charts["Training error"].Item(1).Chart
    (chart.Axes(axis, 1).AxisTitle if axis else chart.ChartTitle).Text = "Figure 1"
    sheets.append(perform("report", host.open(), {"only": "error"})["sheet"])
    assert sheets == ["Training error", "Training error", "Training error 2"]
