"""Before a button writes to Excel: the workbook's format, one writer at a time, and questions first."""

from unittest import mock

import pytest

from neuralyst_xl.api.workbook import Workbook
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.excel import ExcelHost
from tests.support.excel.engines import start
from tests.support.labelled_cells import rows_of
from tests.support.machine import not_on_windows
from tests.support.save_as import opened_as, saving_as
from tests.ui.test_in_excel import in_excel


@pytest.mark.parametrize("engine", ["windows", "mac"])
@pytest.mark.parametrize("name", ["t.csv", "t.TXT", "t.xls", "t.ods", "t.htm", "t.xml", "t"])
def test_a_format_that_loses_sheets_becomes_a_new_xlsx_beside_it(engine, name, table, request):
    excel = start(engine, request)
    excel.open(table)
    original, taken = table.with_name(name), table.with_name("t.xlsx")
    taken.write_bytes(b"the user's")
    host = opened_as(excel, original)
    copy = host.needed_copy()
    assert copy == table.with_name("t 2.xlsx")
    with saving_as(excel) as formats:
        host.save_as_xlsx(copy)
    assert formats == [{"windows": 51, "mac": "Excel_XML_file_format"}[engine]]
    assert (host.path, host.needed_copy(), host.open().sheets()) == (copy, None, ["Data"])
    assert taken.read_bytes() == b"the user's"


def test_a_safe_or_unsaved_workbook_needs_no_copy_and_one_on_the_web_gets_a_local_one(table, request):
    excel = start("windows", request)
    excel.open(table)
    for name in ("t.xlsx", "t.XLSM", "t.xlsb"):
        assert opened_as(excel, table.with_name(name)).needed_copy() is None
    book = excel.spreadsheet.model.workbook
    book.name, book.path = "Book1", ""
    assert ExcelHost.active().needed_copy() is None
    book.name, book.path = "t.csv", "https://example.invalid/Documents"
    with mock.patch("pathlib.Path.home", lambda: table.parent):
        assert ExcelHost.active().needed_copy() == table.with_name("t.xlsx")


@pytest.mark.parametrize("engine", ["windows", "mac"])
def test_a_failed_save_or_a_file_that_came_meanwhile_stops_the_command(engine, table, request):
    excel = start(engine, request)
    excel.open(table)
    host = opened_as(excel, table.with_name("t.csv"))
    copy = host.needed_copy()
    with saving_as(excel, fails=True), pytest.raises(NeuralystError, match="Save As"):
        host.save_as_xlsx(copy)
    copy.write_bytes(b"the user's")
    with saving_as(excel), pytest.raises(NeuralystError, match="already exists"):
        host.save_as_xlsx(copy)
    assert copy.read_bytes() == b"the user's"


@not_on_windows
def test_a_csv_is_changed_only_after_it_is_saved_as_xlsx(desktop, table):
    steps = """
    from tests.support.save_as import opened_as, saving_as

    host = opened_as(excel, host.path.with_name("t.csv"))
    with saving_as(excel):
        press("InitWorkingArea", host)
        assert (host.path.name, host.open().sheets()) == ("t.csv", ["Data"])
        assert not host.path.with_suffix(".xlsx").exists()
        press("InitWorkingArea", host)
    assert (host.path.name, host.open().sheets()) == ("t.xlsx", ["Data", "Neuralyst"])
    """
    with in_excel(desktop, table, steps) as user:
        user.see("cannot keep a network")
        user.keys("Escape")
        user.see("Save the workbook as t.xlsx")
        user.click("Save as .xlsx")
        user.see("The working area is on")
        user.keys("Return")
        user.ends()


def test_a_second_writer_is_refused_and_the_selection_is_the_clicks(desktop, network):
    steps = """
    from neuralyst_xl.hosts.host import Selection
    from neuralyst_xl.sheet.cells.address import Area
    from neuralyst_xl.ui.guards import lock_excel

    with lock_excel(host):
        press("AddTargetColumns", host, Selection("Data", (Area.parse("D2"),)))
    data.Range("C2").Select()
    press("AddTargetColumns", host, Selection("Data", (Area.parse("E2"),)))
    """
    with in_excel(desktop, network, steps) as user:
        for text in ("still at work", "Length"):
            user.see(text)
            user.keys("Return")
        user.ends()
    assert {row[0] for row in rows_of(network, "Neuralyst") if row[1] == "Target"} == {"Size", "Length"}


def test_train_asks_about_the_weights_before_its_window_opens(desktop, network):
    Workbook(network).train(epochs=2, settings={"algorithm": "Automatic"})
    before = network.read_bytes()
    code = """
import sys
from pathlib import Path
from neuralyst_xl.hosts.file_host import FileHost
from neuralyst_xl.ui import progress
from neuralyst_xl.ui.entry import press

opened = []
progress.TrainingWindow.show = opened.append
press("TrainNetwork", FileHost(Path(sys.argv[1])))
assert not opened
"""
    with desktop.python(code, network) as user:
        user.see("discards the trained weights")
        user.keys("Escape")
        user.ends()
    assert network.read_bytes() == before
