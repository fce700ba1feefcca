"""Each command by the command line, `Workbook` and the ribbon, and its growth with ten times the rows."""

import json
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from benchmarks.files import grows_linearly
from benchmarks.process_cost import NEURALYST, cost
from benchmarks.speed import inputs, peers
from benchmarks.speed.table import state_target
from neuralyst_xl import Workbook

SMALL_ROWS, USUAL_ROWS = 300, 5_000
_MOST_ROWS_IN_MODEL = 20_000  # The model of Excel takes minutes over more.
_TARGET = {"target": "y"}
_SHORT_SEARCH = {"generations": 2, "fitness-limit": 10, "epoch-limit": 20}


@dataclass(frozen=True)
class Job:
    command: str
    make_input: Callable = inputs.fitted_book
    options: dict = field(default_factory=dict)
    peer: peers.Peer | None = None

    def prepare(self, folder, rows):
        """A copy of the input to work on, and the options."""
        source, work = self.make_input(folder, rows), folder / "work"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        files = {}
        if self.command == "predict":
            files = {"table": inputs.new_csv(folder, rows), "output": work / "out.csv"}
        elif self.command == "export":
            files = {"output": work / "out.onnx"}
        path = shutil.copy(source, work / f"book{source.suffix}")
        return path, self.options | {name: str(file) for name, file in files.items()}


JOBS = {
    "import": Job("setup", inputs.table_csv, _TARGET, peers.CSV_TO_WORKBOOK),
    "setup": Job("setup", inputs.table_book, _TARGET, peers.OPENPYXL),
    "fit": Job("fit", inputs.table_book, _TARGET, peers.FIT),
    "train": Job("train", inputs.untrained_book, {"epochs": 20}, peers.TRAIN),
    "evolve": Job("evolve", inputs.untrained_book, {"settings": _SHORT_SEARCH}),
    "run": Job("run", peer=peers.OPENPYXL),
    "predict": Job("predict", peer=peers.CSV_TO_CSV),
    "report": Job("report"),
    "crossvalidate": Job("crossvalidate", options={"folds": 2}, peer=peers.CROSS_VALIDATE),
    "explain": Job("explain"),
    "optimise": Job("optimise", options={"maximise": "y"}),
    "surface": Job("surface"),
    "forecast": Job("forecast", inputs.series_book, _TARGET | {"steps": 8}),
    "formulas": Job("formulas"),
    "export": Job("export"),
    "show": Job("show"),
}


def spell_options(options):
    for name, value in options.items():
        if name == "settings":
            yield from (f"--set={key}={each}" for key, each in value.items())
        elif name == "table":
            yield value
        else:
            yield from ("-o" if name == "output" else f"--{name}", value)


@cache
def warm_up(folder, name):
    """So that no time has the compiling of kernels in it, nor a `Workbook`'s the imports."""
    by_workbook(folder, JOBS[name], SMALL_ROWS)


@cache
def by_command_line(folder, name, rows):
    job = JOBS[name]
    warm_up(folder, "fit" if name == "crossvalidate" else name)  # It trains as Fit does, and takes longer.
    path, options = job.prepare(folder, rows)
    return cost(*NEURALYST, job.command, path, *spell_options(options))


def by_workbook(folder, job, rows):
    path, options = job.prepare(folder, rows)
    started = time.process_time()
    getattr(Workbook(path), job.command)(**options)
    return time.process_time() - started


def by_ribbon(folder, job, rows):
    path, options = job.prepare(folder, rows)
    if path.suffix == ".csv" or rows > _MOST_ROWS_IN_MODEL:  # Excel itself would import a CSV.
        return None
    printed = cost(sys.executable, "-m", "benchmarks.speed.ribbon", path, job.command, json.dumps(options))
    return float(printed.output.split()[-1])


def by_peer(folder, job, rows):
    path, options = job.prepare(folder, rows)
    return job.peer.cost(path.parent / options["table"] if "table" in options else path).cpu


def measure(folder, names, usual):
    for name in names:
        job = JOBS[name]
        for rows in sorted({min(SMALL_ROWS, usual), usual}):
            ours = by_command_line(folder, name, rows)
            peer = by_peer(folder, job, rows) if job.peer else None
            yield {
                "Job": name,
                "Rows": rows,
                "Command line, s": ours.cpu,
                "`Workbook`, s": by_workbook(folder, job, rows),
                "Ribbon, s": by_ribbon(folder, job, rows),
                "Peer": job.peer and job.peer.name,
                "Peer's s": peer,
                "Ratio": peer and ours.cpu / peer,
            }


def measure_growth(folder, names, usual):
    for name in names:
        before, after = (by_command_line(folder, name, rows) for rows in (usual, 10 * usual))
        yield {
            "Job": name,
            f"{usual:,} rows, s": before.cpu,
            f"{10 * usual:,} rows, s": after.cpu,
            "Ratio of times": after.cpu / before.cpu,
            f"{usual:,} rows, MB": round(before.megabytes),
            f"{10 * usual:,} rows, MB": round(after.megabytes),
            "Ratio of memory": after.megabytes / before.megabytes,
            "Target": state_target(10, grows_linearly([before, after])),
        }
