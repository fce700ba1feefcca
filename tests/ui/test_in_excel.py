"""Buttons on the Excel host. Each program also checks that only its main thread called Excel."""

from textwrap import dedent, indent

from neuralyst_xl.api.workbook import Workbook
from tests.support.desktop import until
from tests.support.labelled_cells import beside, rows_of, under
from tests.support.machine import not_on_windows

_START = """
import sys
from neuralyst_xl.ui.entry import press
from tests.support.ribbon_user import workbook_in_excel

with workbook_in_excel(sys.argv[1]) as (excel, host):
    data = excel.sheet("Data")
"""


def in_excel(desktop, book, steps):
    return desktop.python(_START + indent(dedent(steps), "    "), book)


def test_the_selection_sets_a_network_up_and_an_error_selects_its_cell(desktop, table):
    steps = """
    press("InitWorkingArea", host)
    clicks = {"C:C,E7": "AddInputColumns", "B3": "AddTargetColumns", "2:51,60:60": "SetModeRows"}
    for cells, button in clicks.items():
        data.Range(cells).Select()
        press(button, host)
    data.Range("E9").Value2 = "tall"
    press("ResetWeights", host)
    assert (host.selection().sheet, str(host.selection().areas[0])) == ("Data", "E9")
    """
    with in_excel(desktop, table, steps) as user:
        for text in (
            "The working area is on",
            "Input: Width, Length",
            "Target: Size",
            "Flag rows as",
            "51 rows",
        ):
            user.see(text)
            user.keys("Return")
        assert "tall" in user.see("Data!E9")
        user.keys("Return")
        user.ends()
    flagged = [row for row, flag in enumerate(under(table, "MODE"), 2) if flag == "TRAIN"]
    assert flagged == [*range(2, 52), 60]
    assert ("Size", "Target") in [row[:2] for row in rows_of(table, "Neuralyst")]


@not_on_windows
def test_training_is_not_lost_to_a_write_that_excel_refuses(desktop, network):
    Workbook(network).set(settings={"epoch-limit": 10**9, "training-tolerance": 0})
    Workbook(network).mode_rows(rows="2:90", mode="TRAIN")
    steps = """
    mark = host.path.with_name("editing")
    type(excel.traffic).busy = property(lambda traffic: mark.exists())
    press("TrainNetwork", host)
    """
    editing = network.with_name("editing")
    with in_excel(desktop, network, steps) as user:
        user.see("Training…")
        # Once an epoch is done, the reading is over, and there is something to lose.
        until(lambda: user.figure("Epoch")[0] in "123456789", "the first epoch")
        editing.touch()
        user.click("Stop")
        assert "being edited" in user.see("could not be written yet")
        editing.unlink()
        user.click("Try Again")
        user.click("Close")
        user.ends()
    assert beside(network, "Epochs") > 0
    assert set(under(network, "Size (output)")) == {"small", "large"}


def test_the_panel_works_on_the_workbook_in_front(desktop, network):
    steps = """
    from neuralyst_xl.ui import panel
    from neuralyst_xl.ui.entry import open_panel

    panel._MAY_HAVE_EXCEL = True  # As on Windows and macOS.
    open_panel(None)
    """
    with in_excel(desktop, network, steps) as user:
        user.see("in front in Excel")
        user.click("Set Network Size")
        user.fill("Hidden Layers", "5, 3")
        user.keys("Return")
        user.click("Help")
        user.click("Close")
        user.window("Neuralyst")
        user.keys("alt+F4")
        user.ends()
    assert beside(network, "Hidden Layers") == "5,3"


def test_undo_last_command_asks_and_takes_the_command_back(desktop, table):
    before = rows_of(table, "Data")
    steps = """
    from neuralyst_xl.hosts.excel import ExcelHost

    press("InitWorkingArea", host)
    assert excel.application.ActiveWorkbook.Worksheets.Count == 2
    for _ in range(2):
        press("UndoLastCommand", ExcelHost.active())
    assert excel.application.ActiveWorkbook.Worksheets.Count == 1
    """
    with in_excel(desktop, table, steps) as user:
        user.see("The working area is on")
        user.keys("Return")
        user.see("Take back the command")
        user.click("Yes")
        for text in ("has been taken back", "nothing to undo"):
            user.see(text)
            user.keys("Return")
        user.ends()
    assert rows_of(table, "Data") == before
