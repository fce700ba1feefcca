"""Bands, stacks, dates and number formats, as each host draws them."""

import re
import zipfile

import numpy as np
import openpyxl
import pytest

from neuralyst_xl.hosts.open import open_book, save_as
from neuralyst_xl.views.charts import Axis, Plot, Points, band_between, fit_axis, fit_date_axis
from neuralyst_xl.views.page import Page
from tests.support.excel.engines import start

DAYS = [45292.0 + 7 * week for week in range(6)]
LOW, HIGH = np.array([np.nan] * 3 + [900, 800, 700]), np.array([np.nan] * 3 + [1300, 1500, 1700])


def draw():
    past = Points("Past", DAYS, [1000, 1200, 1100, np.nan, np.nan, np.nan], width=1)
    lines = [*band_between("Range", DAYS, LOW, HIGH), past]
    steps = [Points("Base", ["a", "b"], [0, 5], None), Points("Up", ["a", "b"], [5, 2])]
    page = Page("Charts", is_document=True)
    page.add_plots(
        [
            Plot("lines", "Sales", lines, fit_date_axis("", DAYS), fit_axis("", [700, 1700])),
            Plot("bars", "Steps", steps, Axis(), Axis(), stacked=True),
        ]
    )
    return page.list_changes()


@pytest.fixture
def path(tmp_path):
    openpyxl.Workbook().save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_file_has_the_band_the_dates_and_the_stack(path):
    book = open_book(path)
    book.apply(draw())
    path = path.with_name("drawn.xlsx")
    save_as(book, "Charts", path)
    sheet = openpyxl.load_workbook(path)["Charts"]
    band, steps = sheet._charts
    floor, width = ([point.v for point in one.val.numRef.numCache.pt] for one in band.series)
    assert np.array([floor, width], float).sum(0)[3:].tolist() == HIGH[3:].tolist()
    assert np.array(width, float)[:3].tolist() == [0, 0, 0]
    assert (band.tagname, band.grouping, band._charts[-1].tagname) == ("areaChart", "stacked", "lineChart")
    (past,) = band._charts[-1].series
    assert (past.spPr.ln.w, len(past.val.numRef.numCache.pt)) == (12_700, 3)
    with zipfile.ZipFile(path) as package:
        xml = "".join(package.read(name).decode() for name in package.namelist() if "/charts/" in name)
    formats = re.findall(r'<c:(\w+Ax)><c:axId.*?<c:numFmt formatCode="(.*?)"', xml)
    assert formats[:2] == [("dateAx", "d mmm yyyy"), ("valAx", "#,##0")]
    assert (steps.grouping, steps.overlap, steps.series[0].spPr.noFill) == ("stacked", 100, True)


@pytest.mark.parametrize("system", ["windows", "mac"])
def test_excel_is_asked_for_the_same(path, system, request):
    excel = start(system, request)
    excel.open(path).open().apply(draw())
    band, steps = (frame.Chart for frame in excel.spreadsheet.charts["Charts"].items)
    floor, width, past = band.series.items
    assert (band.ChartType, floor.ChartType, width.ChartType, band.axes[1].CategoryType) == (4, 76, 76, 3)
    assert (floor.Format.Fill.Visible, floor.Name, past.Format.Line.Weight) == (False, " ", 1)
    assert (steps.ChartType, steps.series.items[0].Format.Fill.Visible) == (58, False)
    dates = excel.sheet("Charts").Range(floor.XValues.get("Address"))
    assert dates.NumberFormat == "d mmm yyyy"  # Which the axis follows.


@pytest.mark.parametrize(
    ("values", "shown"), [([1995, 2024], "General"), ([9800, 10100], "#,##0"), ([0.1, 0.4], "General")]
)
def test_amounts_have_thousands_separators_and_years_do_not(values, shown):
    assert fit_axis("", values).number_format == shown


def test_an_axis_through_zero_shows_no_rounding_error():
    assert fit_axis("", [-0.27, 0.27]) == Axis("", (-0.3, 0.3), "0.00")
