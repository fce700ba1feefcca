"""Whole commands through the real pywin32, with the model of Excel in another process."""

from importlib import import_module

import pytest

from neuralyst_xl.addin import selftest
from neuralyst_xl.addin.sample_book import TARGET, write_sample_book
from neuralyst_xl.api import perform
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.excel import ExcelHost
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Format, Formula, Style, Write
from neuralyst_xl.sheet.cells.grid import ErrorValue
from tests.support.excel.com import CALL_REJECTED
from tests.support.excel.engines import start
from tests.support.excel.faults import COMMANDS, IN_EDIT_MODE, RETRY_LATER, differences, settings, state

US_ENGLISH = 1033
REFUSED = -2146827284  # Excel's error 1004.


@pytest.fixture
def excel(request):
    return start("com", request)


@pytest.fixture
def practice(tmp_path):
    """Its table is filtered."""
    write_sample_book(path := tmp_path / "Zoë's 日本 book.xlsx", rows=20)
    return path


def test_set_up_and_train_give_the_cells_that_a_file_gets(excel, practice):
    host, headless = excel.open(practice), open_book(practice)
    for name, options in ("setup", {"target": TARGET}), ("train", {"epochs": 3}):
        for book in (headless, host.open()):
            perform(name, book, options, sheet="Data")
        selftest.compare(host.open(), headless)
    assert excel.sheet("Data").FilterMode
    assert host.path == practice


def test_fit_gives_the_cells_that_a_file_gets_and_undo_takes_it_back(excel, practice):
    host, headless = excel.open(practice), open_book(practice)
    before, switches = state(excel), settings(excel)
    for book in (headless, host.open()):
        perform("fit", book, COMMANDS["fit"], sheet="Data")
    selftest.compare(host.open(), headless)
    assert len(host.chart_series("Report")) == headless.count_charts_and_comments("Report") > 0
    ExcelHost.active().undo(lambda question: True)
    assert not differences(state(excel), before)
    assert settings(excel) == switches


def test_each_error_value_arrives_as_itself(excel, practice):
    book = excel.open(practice).open()
    errors = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"]
    book.apply([Write("Notes", 9, 1, [[Formula(f"={error}", None) for error in errors]])])
    assert book.read("Notes").block(Area.parse("A9:G9")) == [[*map(ErrorValue, errors)]]
    # The model's numbers are those that xlwings has from a real Excel.
    [sent] = excel.sheet("Notes").Range("A9:G9").Value2
    assert [import_module("xlwings._xlwindows").cell_errors[number] for number in sent] == errors


def test_formats_are_sent_in_english(excel, practice):
    book = excel.open(practice).open()
    book.apply([Format("Notes", Area.parse("A9"), Style(number_format="0.00"))])
    assert book.number_format("Notes", 9, 1) == "0.00"
    assert excel.ask("list_locales", "NumberFormat") == (US_ENGLISH,)


@pytest.mark.parametrize("code", [CALL_REJECTED, RETRY_LATER, IN_EDIT_MODE])
def test_a_busy_excel_is_waited_for(excel, practice, code):
    book = excel.open(practice).open()
    for member in ("Value2", "ScreenUpdating"):  # The first is sent in English, and the second by xlwings.
        excel.ask("refuse", member, code, 5)
    book.apply([Write("Notes", 9, 1, [[1.5]])])
    assert (book.read("Notes").value(9, 1), excel.ask("count_refusals_left")) == (1.5, 0)


def test_a_refused_write_is_rolled_back(excel, practice):
    book = excel.open(practice).open()
    before, switches = state(excel), settings(excel)
    excel.ask("refuse", "Value2", REFUSED, 1)
    with pytest.raises(NeuralystError, match="as it was"):
        perform("setup", book, {"target": TARGET}, sheet="Data")
    assert (differences(state(excel), before), settings(excel)) == ({}, switches)


def test_a_workbook_that_was_closed_is_named(excel, practice):
    host = excel.open(practice)
    excel.application.ActiveWorkbook.Close(False)
    with pytest.raises(NeuralystError, match="has been closed"):
        host.open().read("Data")
