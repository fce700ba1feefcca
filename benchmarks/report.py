"""Whether the report's verdicts and warnings are true on the public tables, and what a report costs.

python -m benchmarks.report [verdicts] [workbooks] [size]
"""

import re
import runpy
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import tables
from neuralyst_xl.api.workbook import Workbook
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.changes import FreshSheet, Write
from tests.support.packages import read_parts, write_parts
from tests.support.reports import made_up, trained


def fitted(table, folder, **columns):
    source = replace(table, texts=table.texts | columns).write_csv(Path(folder, "table.csv"))
    source.with_suffix(".xlsx").unlink(missing_ok=True)
    return Workbook(source).fit(target=table.target)["report"]["targets"][0]


def verdicts(folder):
    """Each table with a noise column, with its targets shuffled, and with a copy of its target."""
    grades = Counter()
    for table in tables.tables():
        random, targets = np.random.default_rng(0), table.texts[table.target]
        plain = fitted(table, folder, planted=random.normal(size=len(targets)).round(3))
        shuffled = fitted(table, folder, **{table.target: random.permutation(targets)})
        leaky = fitted(table, folder, planted=targets)
        rises = plain["importance"]
        mark = "could be luck" if "planted" in plain["could_be_luck"] else "NOT marked"
        grades[shuffled["grade"]] += 1
        print(
            f"{table.name:<11} {plain['grade']:<8} leaks {plain['copies']}",
            f"noise ranks {list(rises).index('planted') + 1} of {len(rises)}, {mark}",
            f"shuffled: {shuffled['grade']}",
            f"with a copy: leaks {leaky['copies']}",
            sep=" | ",
            flush=True,
        )
    print("Shuffled targets:", dict(grades))


def copy_unselected(source, target):
    """Report is meant to select its own tab, so which tab is selected is left out of the comparison."""
    parts = read_parts(source)
    write_parts(target, {name: re.sub(rb' tabSelected="\w+"', b"", part) for name, part in parts.items()})
    return target


def workbooks(folder):
    """Workbooks saved by real programs get a table, a network and two reports."""
    checker = runpy.run_path(str(tables.FOLDER.parent / "tools" / "losscheck.py"))
    columns = {header: cells.tolist() for header, cells in made_up(60).items()}
    rows, outcomes = [list(columns), *zip(*columns.values(), strict=True)], Counter()
    for source in sorted((tables.FOLDER.parent / "workbooks").glob("*.xls[xm]")):
        book = Workbook(Path(folder, source.name), "Trial")
        try:
            opened = open_book(source)
        except NeuralystError as refusal:
            print(refusal)
            continue
        opened.apply([FreshSheet("Trial"), Write("Trial", 1, 1, rows)])
        opened.save(book.path)
        book.setup(target="y")
        book.train(epochs=5)
        book.report()
        parts = len(read_parts(book.path))
        book.report()
        before, after = (
            checker["Book"](copy_unselected(path, Path(folder, name)))
            for path, name in ((source, "before.zip"), (book.path, "after.zip"))
        )
        losses = list(checker["losses"](before, after, []))
        outcomes["lost something" if losses else "lost nothing"] += 1
        outcomes["grew with a second report"] += len(read_parts(book.path)) != parts
    print(dict(outcomes))


def size(folder):
    for symbols in (0, 3):
        book = trained(Path(folder), made_up(200_000, symbols), epochs=3, name=f"large{symbols}")
        seconds = {}
        for command in ("run", "report"):
            start = time.process_time()
            getattr(book, command)()
            seconds[command] = time.process_time() - start
        ratio = seconds["report"] / seconds["run"]
        print(f"200,000 rows, {symbols} symbols: report {seconds['report']:.1f} s, {ratio:.2f} times Run")


if __name__ == "__main__":
    parts = {"verdicts": verdicts, "workbooks": workbooks, "size": size}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](scratch)
