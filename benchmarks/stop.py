"""How long Stop takes: from a real click to the window that says Stopped, with the workbook saved.

It needs Xvfb, openbox and xdotool, and fails if a median is over a second.
"""

import csv
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from neuralyst_xl import Workbook
from neuralyst_xl.engine.settings import AUTOMATIC, BACKPROPAGATION, FRUSTRATED
from tests.support.desktop import desktop
from tests.support.labelled_cells import beside

CASES = [
    (BACKPROPAGATION, 500),
    (BACKPROPAGATION, 10_000),
    (AUTOMATIC, 500),
    (AUTOMATIC, 10_000),
    (FRUSTRATED, 500),
]
REPEATS = 3


def endless_network(folder, algorithm, rows):
    """A noisy target: a perfect fit ends training early, and so does pure noise under Automatic."""
    table = folder / f"{algorithm} {rows}.csv"
    dice = np.random.default_rng(1)
    inputs = dice.random((rows, 8)).round(3)
    answers = np.where(inputs[:, 0] > dice.random(rows), "yes", "no")
    with table.open("w", newline="", encoding="utf-8") as file:
        lines = ([*line, answer] for line, answer in zip(inputs, answers, strict=True))
        csv.writer(file).writerows([[*"abcdefgh", "answer"], *lines])
    book = Workbook(table)
    book.setup(target="answer", settings={"algorithm": algorithm, "epoch-limit": 10**6})
    return book.path


def cpu_seconds(process):
    figures = Path(f"/proc/{process.pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return (int(figures[11]) + int(figures[12])) / os.sysconf("SC_CLK_TCK")


def seconds_to_stop(screen, book):
    fresh = book.read_bytes()
    with screen.press(book, "TrainNetwork") as user:
        user.see("Training…")
        time.sleep(0.5)  # Automatic needs little more than a second for 500 rows.
        stop = user.part("Stop")
        clicked, used = time.perf_counter(), cpu_seconds(user.process)
        user.click(stop)
        user.see("Stopped")
        seconds = time.perf_counter() - clicked, cpu_seconds(user.process) - used
    assert beside(book, "Epochs trained") > 0
    book.write_bytes(fresh)
    return seconds


def main():
    medians = []
    with tempfile.TemporaryDirectory() as folder, desktop(Path(folder)) as screen:
        for algorithm, rows in CASES:
            book = endless_network(Path(folder), algorithm, rows)
            times, cpu = zip(*(seconds_to_stop(screen, book) for _ in range(REPEATS)), strict=True)
            medians.append(statistics.median(times))
            took = (
                f"median {medians[-1]:.2f} s, slowest {max(times):.2f} s, CPU {statistics.median(cpu):.2f} s"
            )
            print(f"{algorithm:20}{rows:7,} rows  {took}", flush=True)
    return max(medians) > 1


if __name__ == "__main__":
    sys.exit(main())
