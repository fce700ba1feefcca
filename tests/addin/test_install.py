import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from click.testing import CliRunner

import neuralyst_xl
from neuralyst_xl.addin import doctor
from neuralyst_xl.addin.install import MAC, WINDOWS, add_in_paths, install, remove
from neuralyst_xl.addin.package import build_add_in
from neuralyst_xl.cli import neuralyst
from neuralyst_xl.errors import NeuralystError

needs_a_shell = pytest.mark.skipif(sys.platform == WINDOWS, reason="the stand-in program needs /bin/sh")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def errors(system):
    found = []
    for title, check in doctor.installation_checks(system):
        try:
            if "starts" not in title:
                check()
        except NeuralystError as error:
            found.append(str(error))
    return found


@pytest.mark.parametrize(
    ("system", "files"),
    [
        (WINDOWS, ["Microsoft/Excel/XLSTART/neuralyst.xlam"]),
        (
            MAC,
            [
                "Library/Application Scripts/com.microsoft.Excel/neuralyst.applescript",
                "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel/"
                "neuralyst.xlam",
            ],
        ),
    ],
)
def test_install_satisfies_the_doctor_and_remove_leaves_nothing(home, system, files):
    assert all("addin install" in error for error in errors(system))
    assert len(errors(system)) == len(files)
    install(add_in_paths(system))
    assert sorted(path.relative_to(home).as_posix() for path in home.rglob("neuralyst.*")) == files
    assert errors(system) == []
    assert remove(add_in_paths(system)) == add_in_paths(system)
    assert (remove(add_in_paths(system)), list(home.rglob("neuralyst.*"))) == ([], [])


def test_the_doctor_finds_an_add_in_for_another_python_and_a_mark_of_the_web():
    (path,) = add_in_paths(WINDOWS)
    path.parent.mkdir(parents=True)
    path.write_bytes(build_add_in("C:\\Old\\pythonw.exe"))
    with open(f"{path}:Zone.Identifier", "wb") as stream:  # noqa: PTH123
        stream.write(b"[ZoneTransfer]")
    stale, marked = errors(WINDOWS)
    assert "another Python" in stale
    assert "from the internet" in marked


def test_the_doctor_starts_python_as_excel_would(tmp_path):
    doctor.check_starts(sys.executable)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    bare = tmp_path / "bare" / ("Scripts" if os.name == "nt" else "bin") / "python"
    with pytest.raises(NeuralystError, match="No module named 'neuralyst_xl'"):
        doctor.check_starts(str(bare))


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="ascii")
    path.chmod(0o700)
    return path


@needs_a_shell
def test_the_doctor_finds_a_python_that_needs_the_terminals_path(tmp_path, monkeypatch):
    python = script(
        tmp_path / "python", 'case $PATH in *conda*) ;; *) echo "DLL load failed" >&2; exit 1;; esac'
    )
    monkeypatch.setenv("PATH", f"{tmp_path}/conda/bin:{os.environ['PATH']}")
    with pytest.raises(NeuralystError, match=r"DLL load failed.*terminal's settings"):
        doctor.check_starts(str(python))


@needs_a_shell
@pytest.mark.parametrize(("action", "found"), [(0, None), (1, "is on"), (2, None), (6, "Warn")])
def test_the_doctor_reads_defenders_action_for_the_rule_on_child_processes(tmp_path, action, found):
    rules = "56a863a9-875e-4185-98a7-b882c64b5ce5 D4F940AB-401B-4EFC-AADC-AD5F3C50688A"
    powershell = script(tmp_path / "powershell", f"printf '%s\\r\\n' {rules} ';' 1 {action}")
    with pytest.raises(NeuralystError, match=found) if found else nullcontext():
        doctor.check_defender(powershell)


def test_the_doctor_names_a_location_that_cannot_work():
    doctor.check_location("C:\\Users\\Zoë O'Neil\\a=b 100%\\pythonw.exe", "C:\\Python")
    with pytest.raises(NeuralystError, match="variable"):
        doctor.check_location("C:\\%TEMP%\\pythonw.exe", "C:\\Python")
    with pytest.raises(NeuralystError, match="Microsoft Store"):
        doctor.check_location("pythonw.exe", "C:\\Program Files\\WindowsApps\\Python.3.12")


def test_a_folder_that_cannot_be_written_gets_a_message(tmp_path):
    (tmp_path / "neuralyst.xlam").mkdir()
    result = CliRunner().invoke(neuralyst, ["addin", "install", "--to", str(tmp_path)])
    assert result.exit_code == 1
    assert "Close Excel" in result.output


@pytest.mark.skipif(sys.platform in (WINDOWS, MAC), reason="Excel may run here")
@pytest.mark.parametrize("command", ["install", "remove", "doctor", "selftest"])
def test_without_excel_each_command_says_what_to_do(command):
    result = CliRunner().invoke(neuralyst, ["addin", command])
    assert result.exit_code == 1
    assert "Windows" in result.output
    assert "neuralyst " in result.output


def test_warming_up_loads_every_kernel():
    code = "import sys, neuralyst_xl.addin.sample_book as p; p.warm_up(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True).stdout
    root = Path(neuralyst_xl.__file__).parents[1]
    kernels = {
        ".".join(path.relative_to(root).with_suffix("").parts)
        for path in root.glob("neuralyst_xl/**/*.py")
        if b"import cached_njit" in path.read_bytes()
    }
    assert kernels
    assert kernels <= set(loaded.split())
