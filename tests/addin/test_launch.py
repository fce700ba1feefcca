"""From a ribbon callback, through the command line that RunPython starts, into a command."""

import json
import os
import subprocess
import sys

import pytest

from neuralyst_xl.addin.launcher import SCRIPT_NAME, build_apple_script, interpreter
from neuralyst_xl.addin.package import build_add_in
from neuralyst_xl.addin.request import CAN_UNDO
from neuralyst_xl.commands.registry import buttons
from tests.support.desktop import desktop, until
from tests.support.machine import ROOT, not_on_windows
from tests.support.vba import Macros, ribbon_buttons, shell_command, windows_arguments

TRAIN = {"id": "TrainNetwork", "onAction": "NeuralystButton"}
SWITCHES = ["-E", "-P", "-m", "neuralyst_xl.addin"]
AT_A1 = f".{'Sheet1'.encode('utf-16-be').hex().upper()}.A1"
AWKWARD = "a b=c 'd' & é 日本😀 $HOME"
needs_a_shell = pytest.mark.skipif(sys.platform == "win32", reason="the Mac's launcher needs /bin/sh")


def with_workbook(add_in, mac=False, name="Book1.xlsx"):
    macros = Macros(add_in, mac)
    macros.excel.add_workbook().name = name
    return macros


@not_on_windows
def test_every_button_reaches_its_own_command(add_in, tmp_path):
    macros, requests = with_workbook(add_in), []
    for button in ribbon_buttons(add_in):
        command_line, _, waits = macros.click(button)
        *start, request = windows_arguments(command_line)
        assert (start, waits) == ([interpreter(), *SWITCHES], True)
        requests.append(request)
    with desktop(tmp_path) as screen:
        command = [sys.executable, "-m", "tests.addin.clicker", *requests]
        ended = subprocess.run(command, env=screen.environment, cwd=ROOT, capture_output=True, timeout=500)
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert not list(tmp_path.rglob("errors.log"))
    seen = dict(zip((b["label"] for b in ribbon_buttons(add_in)), json.loads(ended.stdout), strict=True))
    for button, command in buttons():
        performed, windows = seen[button.label]["performed"], seen[button.label]["windows"]
        assert set(performed) <= {command.name, "show"}
        # A form that was left as it opened may have nothing to do.
        assert command.name in performed or ((button.dialog or button.ask) and windows == [button.label])
    assert seen["Train Network"]["wrote"]
    assert [seen[label]["code"] for label in ("Train Network", "Help", "Undo Last Command")] == [
        CAN_UNDO,
        0,
        0,
    ]
    assert all(seen[label]["windows"] for label in ("Help", "Open Sample", "New from Template"))


def test_with_no_workbook_excel_does_not_wait(add_in):
    command_line, _, waits = Macros(add_in).click(TRAIN)
    assert (windows_arguments(command_line)[-1], waits) == ("TrainNetwork/", False)
    assert Macros(add_in, mac=True).click(TRAIN)[2] == "TrainNetwork/"


def test_a_python_that_fails_is_reported_with_the_cure(add_in):
    macros = with_workbook(add_in)
    macros.shell.exit_code = 1
    macros.click(TRAIN)
    ((_, message, _, _),) = macros.excel.dialogs
    assert "neuralyst addin doctor" in message


def test_an_awkward_path_reaches_windows_whole_and_the_workbooks_name_does_not(tmp_path):
    python = "C:\\" + f"{AWKWARD}\\" * 12 + "é" * 200 + "\\pythonw.exe"
    (tmp_path / "built.xlam").write_bytes(build_add_in(python))
    command_line = with_workbook(tmp_path / "built.xlam", name=f"{AWKWARD}.xlsx").click(TRAIN)[0]
    whole = command_line.encode("utf-16", "surrogatepass").decode("utf-16")
    assert windows_arguments(whole) == [python, *SWITCHES, f"TrainNetwork{AT_A1}/4660"]


@needs_a_shell
def test_an_awkward_path_and_name_reach_a_mac_whole(add_in, tmp_path):
    python = tmp_path / f'{AWKWARD} "q" \\'
    python.write_text(
        '#!/bin/sh\nprintf "%s\\n" "$@" > told.part && /bin/mv told.part told\n', encoding="ascii"
    )
    python.chmod(0o700)
    name = f'{AWKWARD} | "$(echo x)" `echo y`.xlsx'
    file, handler, argument = with_workbook(add_in, mac=True, name=name).click(TRAIN)
    command = shell_command(build_apple_script(str(python)), handler, argument)
    subprocess.run(["/bin/sh", "-c", command], env=os.environ | {"HOME": str(tmp_path)}, check=True)
    until((tmp_path / "told").exists, "the background process")
    assert file == SCRIPT_NAME
    assert (tmp_path / "told").read_text(encoding="utf-8").splitlines() == [
        *SWITCHES,
        f"TrainNetwork{AT_A1}/{name}",
    ]


def test_what_is_planted_in_a_workbook_or_beside_it_changes_nothing(add_in, tmp_path):
    clean = with_workbook(add_in).click(TRAIN)
    macros = with_workbook(add_in)
    book = macros.excel.workbook
    book.path = str(tmp_path)
    for name in ("xlwings.conf", "neuralyst.conf", "myaddin.conf", "main.py"):
        book.vba_get("Worksheets").vba_get("Add").vba_set("Name", name)
        macros.excel.sheet(name).set_value("A1", "INTERPRETER_WIN")
        macros.excel.sheet(name).set_value("B1", "planted.exe")
        (tmp_path / name).write_text('"INTERPRETER_WIN","planted.exe"\n', encoding="ascii")
    book.vba_get("Worksheets", ["Sheet1"]).vba_get("Activate")
    assert macros.click(TRAIN) == clean

    mark = tmp_path / "ran"
    for module in ("numpy", "neuralyst_xl", "xlwings", "sitecustomize"):
        (tmp_path / f"{module}.py").write_text(f"open({str(mark)!r}, 'w').close()", encoding="utf-8")
    home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "PYTHONPATH": ".", "DISPLAY": ""}
    start = {"cwd": tmp_path, "env": os.environ | home, "capture_output": True}
    if sys.platform != "linux":
        pytest.skip("the rest would open a window on the desktop")
    python, *arguments = windows_arguments(clean[0])
    assert subprocess.run([python, *arguments], **start).stderr == b""
    assert "ExcelHost.of_caller" in next(tmp_path.rglob("errors.log")).read_text(encoding="utf-8")
    assert not mark.exists()
    subprocess.run([python, *arguments[2:]], **start)
    assert mark.exists(), "without the switches, the planted files do run"


def test_worker_processes_import_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('planted')", encoding="ascii")
    code = (
        "import subprocess, sys; from neuralyst_xl.addin.entry import main; main('Ping/'); "
        "sys.exit(subprocess.run([sys.executable, '-c', 'import numpy']).returncode)"
    )
    home = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "PYTHONPATH"), str(tmp_path))
    home["DISPLAY"] = ""
    subprocess.run([sys.executable, "-E", "-P", "-c", code], cwd=tmp_path, env=os.environ | home, check=True)
