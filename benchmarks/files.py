"""Long chains of formulas, oversized files and interrupted saves. Needs Linux or macOS.

python -m benchmarks.files [formulas] [limits] [kills]
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from itertools import chain, pairwise, repeat
from pathlib import Path

from benchmarks.process_cost import NEURALYST, cost
from tests.support.packages import MAIN, raw_book, read_parts, sheet_xml

SHEET = "xl/worksheets/sheet1.xml"
LETTERS = "ABCDEFGHIJKLMNOPQRST"
STRINGS = [*(f"x{number}" for number in range(1, 20)), "y", "red", "green", "blue"]
CHANGE_ONE_CELL = """
import pathlib, sys
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.changes import Write
from neuralyst_xl.sheet.cells.grid import Kind
book = open_book(pathlib.Path(sys.argv[1]))
book.apply([Write("Data", 2, 1, [[2.0]])])
assert (book.read("Data").column(2).kinds == Kind.UNCALCULATED).all()
"""


def write_book(path, pieces, texts=STRINGS):
    """A workbook whose sheet's rows are streamed from `pieces`."""
    strings = f'<sst xmlns="{MAIN}">{"".join(f"<si><t>{text}</t></si>" for text in texts)}</sst>'
    parts = read_parts(raw_book(path, {"Data": ""}, strings))
    head, tail = sheet_xml("|").split("|")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in parts.keys() - {SHEET}:
            archive.writestr(name, parts[name])
        with archive.open(SHEET, "w", force_zip64=True) as sheet:
            for piece in chain([head], pieces, [tail]):
                sheet.write(piece.encode())
    return path


def table_rows(count):
    """20 columns as Excel spells them: nine of short numbers, ten of 17 digits, and one of words."""
    generator = random.Random(1)
    headers = "".join(f'<c r="{letter}1" t="s"><v>{place}</v></c>' for place, letter in enumerate(LETTERS))
    yield f'<row r="1" spans="1:20">{headers}</row>'
    for row in range(2, count + 2):
        numbers = [generator.gauss(50, 20) for _ in range(18)]
        numbers = [*(round(number, 3) for number in numbers[:9]), *numbers[9:], numbers[0] + numbers[9]]
        cells = "".join(
            f'<c r="{at}{row}"><v>{x}</v></c>' for at, x in zip(LETTERS[1:], numbers, strict=True)
        )
        yield f'<row r="{row}" spans="1:20"><c r="A{row}" t="s"><v>{20 + row % 3}</v></c>{cells}</row>'


def trained(folder, count):
    path = folder / f"{count}.xlsx"
    if not path.exists():
        size = "--set", "hidden-layers=8"  # The same network, however many rows there are.
        cost(*NEURALYST, "setup", write_book(path, table_rows(count)), "--target", "y", *size)
        cost(*NEURALYST, "train", path, "--epochs", "1")
    return path


def grows_linearly(costs):
    """Each job is ten times the one before. A tenth more is allowed for noise."""
    return all(b.cpu < 11 * a.cpu and b.megabytes < 11 * a.megabytes for a, b in pairwise(costs))


def formulas(folder):
    """Change the cell at the head of a chain, in which each formula reads the one above it."""
    costs = []
    for count in 10_000, 100_000, 1_000_000:
        rows = (
            f'<row r="{n}"><c r="A{n}"><v>1</v></c><c r="B{n}"><f>SUM(B{n - 1},A{n})</f><v>{n}</v></c></row>'
            for n in range(2, count + 2)
        )
        costs.append(cost(sys.executable, "-c", CHANGE_ONE_CELL, write_book(folder / "chain.xlsx", rows)))
        print(f"a chain of {count:>9,} formulas  {costs[-1]}")
    return grows_linearly(costs)


def limits(folder):
    def table(header, rows):
        lines = chain([header], rows)
        cells = ("".join(f'<c t="str"><v>{value}</v></c>' for value in line) for line in lines)
        return (f"<row>{line}</row>" for line in cells)

    def wide(count):
        header = [*(f"x{number}" for number in range(count)), "y"]
        return table(header, ([random.random() for _ in header] for _ in range(40)))

    long = (f'<row r="{row}"><c r="A{row}"><v>{row}</v></c></row>' for row in range(1, 1_048_578))
    cases = {
        "1,048,577 rows": (long, []),
        "over 2 GiB unpacked": (repeat(" " * 2**20, 2049), []),
        "a row of over 64 MiB": (repeat(" " * 2**20, 1500), []),
        "2,001 coded inputs": (wide(2001), []),
        "over 1,000,000 weights": (wide(3), ["--set", "hidden-layers=1000,1000"]),
    }
    slowest = 0
    for name, (rows, options) in cases.items():
        path = write_book(folder / "past.xlsx", rows)
        refusal = cost(*NEURALYST, "setup", path, "--target", "y", *options, status=1, memory=10**9)
        print(f"{name:24}{refusal}  {' '.join(refusal.output.split())}")
        slowest = max(slowest, refusal.cpu)
    return slowest < 10


def kills(folder):
    """Kill `reset` between the start of its save and a while after the rename."""
    source = shutil.copy(trained(folder, 100), folder / "source.xlsx")
    with zipfile.ZipFile(source, "a") as archive:
        archive.writestr("customXml/ballast.xml", random.randbytes(20 * 2**20))  # Makes the save last.
    path = folder / "kills" / "book.xlsx"

    def saving():
        shutil.rmtree(path.parent, ignore_errors=True)
        path.parent.mkdir()
        shutil.copy(source, path)
        process = subprocess.Popen([*NEURALYST, "reset", path], stdout=subprocess.DEVNULL)
        while process.poll() is None and len(list(path.parent.iterdir())) == 1:
            time.sleep(0.0005)
        return process

    with saving():
        started = time.perf_counter()
        while len(list(path.parent.iterdir())) > 1:
            time.sleep(0.0005)
        duration = time.perf_counter() - started
    known, outcomes = {source.read_bytes(): "old", path.read_bytes(): "new"}, Counter()
    for _ in range(100):
        with saving() as process:
            time.sleep(random.uniform(0, 1.3 * duration))
            process.kill()
        outcomes[known.get(path.read_bytes(), "broken")] += 1
    print(f"100 kills in a save of {duration * 1000:.0f} ms: {dict(outcomes)}")
    return set(outcomes) == {"old", "new"}


def main():
    parts = {part.__name__: part for part in (formulas, limits, kills)}
    with tempfile.TemporaryDirectory() as folder:
        missed = [name for name in sys.argv[1:] or parts if not parts[name](Path(folder))]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
