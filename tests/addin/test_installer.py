"""The Windows installer under Wine, from a silent install to an uninstall. `.ci/installer` runs this."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from neuralyst_xl import Workbook
from tests.support.desktop import until
from tests.support.machine import ROOT
from tests.support.vba import Macros
from tests.support.wine import new_prefix
from tests.support.workbooks import values

INSTALLER = os.environ.get("NEURALYST_INSTALLER")
pytestmark = pytest.mark.skipif(not INSTALLER, reason="NEURALYST_INSTALLER names no built installer")

PROGRAM = "AppData/Local/Programs/neuralyst-xl"
ADD_IN = "AppData/Roaming/Microsoft/Excel/XLSTART/neuralyst.xlam"
MENU = "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/neuralyst-xl"
LONG_PATH = ";".join(rf"%USERPROFILE%\tool{number}" for number in range(100))  # Too long for NSIS.
AS_EXCEL = """
import time, win32gui
kind = win32gui.WNDCLASS()
kind.lpszClassName, kind.lpfnWndProc = "XLMAIN", {}
win32gui.CreateWindow(win32gui.RegisterClass(kind), "", 0, 0, 0, 1, 1, 0, 0, 0, None)
open("ready", "w").close()
import os
while os.path.exists("ready"):
    win32gui.PumpWaitingMessages(), time.sleep(0.1)
"""


def files_in(wine):
    found = (Path(folder, name) for folder, _, names in os.walk(wine.home) for name in names)
    return {path.relative_to(wine.home).as_posix() for path in found}


def users_path(wine):
    return wine.run("reg", "query", r"HKCU\Environment", "/v", "Path").split("REG_EXPAND_SZ")[1].strip()


def compiled_kernels(wine):
    return {path: path.stat().st_mtime_ns for path in (wine.home / PROGRAM).rglob("*.nbc")}


def window_titled(wine, title):
    try:
        return (
            wine.screen.input.tool("xdotool", "search", "--onlyvisible", "--name", title).split()[0].decode()
        )
    except subprocess.CalledProcessError:
        return None


def set_users_path(wine, path):
    wine.run("reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", path, "/f")


def install(wine, path):
    wine.run(INSTALLER, "/S")
    wine.server("-w")  # The next program starts a new session, with the new Path.
    program = wine.home / PROGRAM
    assert {path.name for path in (wine.home / MENU).iterdir()} == {
        "Neuralyst Panel.lnk",
        "Neuralyst Manual.lnk",
    }
    assert "<table>" in (program / "manual" / "README.html").read_text(encoding="utf-8")
    assert users_path(wine).startswith(path) and users_path(wine).count("neuralyst-xl") == 1
    assert list((program / "licences" / "numpy").iterdir())
    assert not [*program.glob("**/xlwings/pro"), *program.glob("**/xlwingslib*")]


def fit_the_demo(wine, folder):
    compiled = compiled_kernels(wine)
    wine.run("cmd", "/c", "neuralyst", "demo")
    assert "Report" in values(Workbook(folder / "neuralyst-demo.xlsx"))
    # The demo is one kind of work. A number, a symbol and a forecast may each have kernels of their own.
    for name in ("mixes.xlsx", "loans.xlsx", "stores.xlsx"):
        shutil.copy(ROOT / "sample_workbooks" / name, folder)
    for line in (
        "fit mixes.xlsx --target Strength",
        "fit loans.xlsx --target Default",
        "forecast stores.xlsx --target Sales --steps 2",
    ):
        wine.run("cmd", "/c", "neuralyst", *line.split())
    assert compiled and compiled_kernels(wine) == compiled, "the first Fit or Forecast had to compile"


def click_a_button(wine, folder):
    """The installed add-in's own command line goes through WScript.Shell, as its VBA sends it."""
    command_line, *_ = Macros(wine.home / ADD_IN).click({"id": "OpenSample", "onAction": "NeuralystButton"})
    assert wine.windows_path(wine.home / PROGRAM) in command_line
    no_workbook = command_line.partition("OpenSample")[0].replace('"', '""') + "OpenSample/"
    script = f'WScript.Quit CreateObject("WScript.Shell").Run("{no_workbook}", 1, True)'
    (folder / "click.vbs").write_text(script, encoding="cp1252")  # Wine reads no other.
    click = wine.start("cscript", "//nologo", "click.vbs")
    window = until(lambda: window_titled(wine, "^Open Sample$"), "the dialog")
    wine.screen.input.tool("xdotool", "windowactivate", "--sync", window, "key", "Escape")
    assert click.wait(60) == 0


def refuse_while_excel_is_open(wine, folder):
    excel = wine.start(wine.home / PROGRAM / "python" / "python.exe", "-c", AS_EXCEL)
    until((folder / "ready").exists, "a window of Excel's class")
    wine.run(INSTALLER, "/S", code=3)
    (folder / "ready").unlink()
    excel.wait(60)


def upgrade(wine):
    """Only now is the Path long, since Wine leaves a long one out of a program's environment."""
    set_users_path(wine, f"{LONG_PATH};{wine.windows_path(wine.home / PROGRAM / 'bin')}")
    outdated = wine.home / PROGRAM / "python/Lib/site-packages/neuralyst_xl/commands/outdated.py"
    outdated.write_bytes(b"")
    install(wine, LONG_PATH)
    assert not outdated.exists()


def uninstall(wine, before):
    workbooks = {f"{PROGRAM}/mine.xlsx", "AppData/Local/neuralyst-xl/recovered/mine.xlsx"}
    for name in workbooks:
        (wine.home / name).parent.mkdir(parents=True, exist_ok=True)
        (wine.home / name).write_bytes(b"mine")
    wine.run(wine.home / PROGRAM / "uninstall.exe", "/S")
    wine.server("-w")
    # NSIS runs an uninstaller from a copy in the temporary folder, which a program cannot delete.
    assert {name for name in files_in(wine) - before if "~nsu" not in name} == workbooks
    assert users_path(wine) == LONG_PATH
    wine.run("reg", "query", r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\neuralyst-xl", code=1)


def test_install_use_upgrade_and_uninstall(tmp_path):
    assert Path(INSTALLER).stat().st_size <= 120e6
    with new_prefix(tmp_path) as wine:
        set_users_path(wine, r"C:\tools")
        before = files_in(wine)
        install(wine, r"C:\tools")
        fit_the_demo(wine, tmp_path)
        click_a_button(wine, tmp_path)
        refuse_while_excel_is_open(wine, tmp_path)
        upgrade(wine)
        uninstall(wine, before)
