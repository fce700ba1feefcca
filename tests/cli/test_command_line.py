import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from neuralyst_xl import Workbook
from tests.support.machine import with_dask
from tests.support.sampling import IS_FULL
from tests.support.workbooks import editing, flats, json_lines, neuralyst, set_up, values, weights


def test_json_has_one_line_with_the_fixed_keys(trained_flats):
    [line] = json_lines(
        neuralyst("train", trained_flats.path, "--epochs", 3, "--set", "learning-rate=0.5", "--json")
    )
    assert (line["file"], line["ok"], line["epochs"]) == (str(trained_flats.path), True, 3)
    assert line["seconds"] >= 0
    assert [line[mode]["rows"] for mode in ("train", "validate", "test")] == [48, 0, 12]
    assert line["test"]["right"] + line["test"]["wrong"] == 12


def test_exit_codes_and_tracebacks(trained_flats):
    assert neuralyst("train", trained_flats.path, "--set", "momentum").returncode == 2
    with editing(trained_flats) as opened:
        opened["Data"]["B4"] = "two"
    failed = neuralyst("run", trained_flats.path, "--json")
    assert failed.returncode == 1
    assert json_lines(failed)[0]["error"].startswith("Data!B4: ")
    assert "Traceback" not in failed.stderr
    assert "Traceback" in neuralyst("run", trained_flats.path, "--debug").stderr


def test_out_leaves_the_first_workbook_alone(trained_flats, tmp_path):
    before = trained_flats.path.read_bytes()
    assert neuralyst("reset", trained_flats.path, "-o", tmp_path / "other.xlsx").returncode == 0
    assert trained_flats.path.read_bytes() == before
    assert weights(Workbook(tmp_path / "other.xlsx")) != weights(trained_flats)


@pytest.mark.parametrize("arguments", [["--help"], ["run", "flats.xlsx"]])
def test_only_training_imports_the_compiler(trained_flats, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "neuralyst_xl", *arguments]
    finished = subprocess.run(
        command, capture_output=True, text=True, cwd=trained_flats.path.parent, check=True
    )
    imported = set(re.findall(r"\| +(\w+)", finished.stderr))
    assert "click" in imported
    assert not imported & {"numba", "xlwings", "tkinter", "openpyxl", "sklearn"}


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_shows_the_error_and_ctrl_c_keeps_what_was_learned(trained_flats):
    before, (ours, theirs) = weights(trained_flats), os.openpty()
    command = [sys.executable, "-m", "neuralyst_xl", "train", trained_flats.path, "--epochs", str(10**9)]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.PIPE, env=environment) as training:
        os.close(theirs)
        try:
            shown = b""
            while not re.search(rb"epoch [1-9][\d,]*, error 0\.\d+", shown):
                shown += os.read(ours, 4096)
            training.send_signal(signal.SIGINT)
            assert training.wait(120) == 0
        finally:
            training.kill()
    os.close(ours)
    assert weights(trained_flats) != before
    assert trained_flats.run()["total_epochs"] > 60


def test_a_folder_with_three_bad_files(tmp_path):
    count = 50 if IS_FULL else 10
    bad = ["03", "07", f"{count - 1:02}"]
    first = tmp_path / "one job"
    first.mkdir()
    for number in range(count):
        book = set_up(first / f"{number:02}.xlsx", flats(12, seed=number))
    with editing(book) as opened:
        opened["Data"]["A2"] = "#N/A"
    (first / "07.xlsx").write_bytes(b"not a workbook")
    (first / "03.xlsx").write_bytes((first / "03.xlsx").read_bytes()[:900])
    (first / "~$gone.xlsx").write_bytes(b"lock")
    second = shutil.copytree(first, tmp_path / "two jobs")
    lines = json_lines(neuralyst("train", first, first / "00.xlsx", "--epochs", 5, "--jobs", 1, "--json"))
    assert [line["file"][-7:] for line in lines if not line["ok"]] == [f"{name}.xlsx" for name in bad]
    assert len(lines) == count
    finished = neuralyst("train", second / "*.xlsx", "--epochs", 5, "--jobs", 2)
    assert finished.returncode == 1
    assert finished.stdout.endswith(f"{count - 3} done, 3 failed.\n")
    assert re.findall(r"(\d\d)\.xlsx +FAILED", finished.stdout) == bad
    for name in (line["file"][-7:] for line in lines if line["ok"]):
        assert values(Workbook(first / name)) == values(Workbook(second / name))


def test_a_batch_on_a_cluster_gives_the_same_values(trained_flats, tmp_path):
    distributed = with_dask()
    sent = [Workbook(shutil.copy(trained_flats.path, tmp_path / f"{n}.xlsx")) for n in range(2)]
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        arguments = ["--epochs", 5, "--scheduler", cluster.scheduler_address, "--json"]
        lines = json_lines(neuralyst("train", "0.xlsx", "missing.xlsx", "1.xlsx", *arguments, cwd=tmp_path))
    assert [line["ok"] for line in lines] == [True, False, True]
    trained_flats.train(epochs=5)
    assert values(sent[0]) == values(sent[1]) == values(trained_flats)
