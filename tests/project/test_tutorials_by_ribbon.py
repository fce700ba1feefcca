"""Whole jobs on the samples, by the ribbon's buttons and real dialogs, on a workbook that is open in Calc."""

import shutil
from contextlib import contextmanager

import pytest

from neuralyst_xl import Workbook
from tests.support.desktop import desktop as start_desktop
from tests.support.machine import ROOT, program
from tests.support.workbooks import table, values

XOR = [["A", "B", "XOR", "MODE"], ["F,T"] * 3 + ["SYMBOL"], [*"FFF", "MIN"], [*"TTT", "MAX"]]
XOR += [[*row, "TRAIN"] for row in ("FFF", "FTT", "TFT", "TTF")]

_PROGRAM = """
import pathlib, sys
from neuralyst_xl.ui.entry import press
from tests.support.excel.calc import office
from tests.support.excel.calc_workbook import CalcExcel
from tests.support.excel.simulated import running

path = pathlib.Path(sys.argv[1])
with office(path.with_name("profile")) as calc, running(CalcExcel(calc)) as excel:
    host = excel.open(path)
    for step in sys.argv[2:]:
        button, _, cells = step.partition("@")
        if cells:
            host.reveal("Data")
            excel.sheet("Data").Range(cells).Select()
        if button == "type":
            excel.sheet("Data").Range(cells).Value2 = XOR
        else:
            press(button, host)
    excel.save(path.with_name("saved.xlsx"))
""".replace("XOR", repr(tuple(tuple(f"'{text}" for text in row) for row in XOR)))


@pytest.fixture
def ribbon(tmp_path):
    """Opens a copy of a workbook, and presses buttons, each perhaps `@` some selected cells."""
    program("soffice")

    @contextmanager
    def pressing(source, *steps):
        book = shutil.copy(source, tmp_path)
        with start_desktop(tmp_path) as desktop, desktop.python(_PROGRAM, book, *steps) as user:
            yield user
            user.ends()
        assert not desktop.log.exists()

    return pressing


def read(user, text):
    said = user.see(text)
    user.keys("Return")
    return said


def enter(user, title, **fields):
    user.window(title)
    for label, text in fields.items():
        user.fill(label.replace("_", " "), str(text))
    user.keys("Return")


def test_the_engineer(ribbon, tmp_path):
    with ribbon(ROOT / "sample_workbooks/mixes.xlsx", "Fit@B2", "PredictNewData", "MakeLiveFormulas") as user:
        enter(user, "Fit", Group_By="Mix")
        assert "96 TEST (by group, because" in read(user, "The network learned to predict Strength")
        enter(user, "Predict New Data", Table=ROOT / "sample_workbooks/new-mixes.csv", Output="new.xlsx")
        assert "outside the training range" in read(user, "Predicted 20 rows")
        read(user, '"Calculator"')
    assert {"Report", "Calculator"} <= set(values(Workbook(tmp_path / "saved.xlsx")))
    assert None not in table(Workbook(tmp_path / "new.xlsx"), "new-mixes")["Strength (90% low)"]


def test_the_analyst(ribbon, tmp_path):
    steps = "Fit@B2", "SetNetworkParameters", "PredictNewData"
    with ribbon(ROOT / "sample_workbooks/loans.xlsx", *steps) as user:
        enter(user, "Fit")
        read(user, "The network learned")
        enter(user, "Set Network Parameters", Class_Weights="yes:5")
        read(user, "its mistakes cost")
        enter(user, "Predict New Data", Table=ROOT / "sample_workbooks/next-month.csv", Output="new.xlsx")
        read(user, "Predicted 40 rows")
    for cells in (
        table(Workbook(tmp_path / "saved.xlsx")),
        table(Workbook(tmp_path / "new.xlsx"), "next-month"),
    ):
        assert cells["Default (output)"] == [
            "yes" if p > 1 / 6 else "no" for p in cells["Default (probability of yes)"]
        ]


def test_the_student(ribbon, tmp_path):
    steps = ["type@A1:D8", "InitWorkingArea", "AddInputColumns@A:B", "AddTargetColumns@C:C", "SetNetworkSize"]
    steps += ["SetNetworkParameters", "TrainNetwork", "UnpackWeights", "RunGeneticSupervisor"]
    steps += ["SetNetworkParameters", "SetNetworkSize", "ResetWeights", "TrainNetwork", "Trace@A6"]
    with ribbon(ROOT / "templates/blank.xlsx", *steps) as user:
        for text in ("The working area is on", "Input: A, B", "Target: XOR"):
            read(user, text)
        enter(user, "Set Network Size", Hidden_Layers=4)
        enter(user, "Set Network Parameters", Epoch_Limit=10000)
        read(user, "XOR is right in 100.0%")
        read(user, '"Unpacked weights"')
        user.click("Yes")
        assert "XOR is right in 100.0%" in read(user, "The best candidates")
        user.window("Set Network Parameters")
        user.choose("Algorithm", "Frustrated Synapse", "Down")
        user.see("States")
        user.keys("Return")
        read(user, "Use Reset Weights")
        enter(user, "Set Network Size", Hidden_Layers="auto")
        read(user, "Hidden Layers is now auto")
        user.click("Yes")
        read(user, "The weights are reset")
        assert "XOR is right in 100.0%" in read(user, "Frustrated Synapse trained")
        read(user, "The trace of row 6")
    assert table(Workbook(tmp_path / "saved.xlsx"))["XOR (output)"][3:7] == [*"FTTF"]
