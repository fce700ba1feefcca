"""How long LibreOffice takes to recalculate live rows, for a column of text and for columns of numbers."""

import tempfile
import time
from pathlib import Path

import numpy as np

from neuralyst_xl import load
from neuralyst_xl.views.calculator.live_rows import SPARE_ROWS
from tests.support.excel.calc import office
from tests.support.exported import recalculated, stored
from tests.support.workbooks import write_table

ROWS, WORDS, WORDS_A_ROW = 400, 600, 25


def make_tables():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghijklmnopqrstuvwxyz"), 6)) for _ in range(WORDS)]
    shares = 1 / np.arange(1, WORDS + 1)
    chosen = random.choice(WORDS, (ROWS, WORDS_A_ROW), p=shares / shares.sum())
    scores = random.normal(size=WORDS)[chosen].sum(axis=1).tolist()
    texts = (" ".join(words[place] for place in row) for row in chosen)
    numbers = random.normal(size=(ROWS, 10))
    return {
        "text": [["Review", "Y"], *zip(texts, scores, strict=True)],
        "numbers": [[*"ABCDEFGHIJ", "Y"], *np.c_[numbers, numbers.sum(axis=1)].tolist()],
    }


def main():
    print(f"{'':10}{'rows':>8}{'formulas':>12}{'searches':>12}{'seconds':>10}")
    with tempfile.TemporaryDirectory() as folder, office(Path(folder) / "profile") as calc:
        for name, rows in make_tables().items():
            book = write_table(Path(folder) / f"{name}.xlsx", rows)
            book.fit(target="Y", epochs=10)
            book.formulas(rows=True)
            formulas = (ROWS + SPARE_ROWS) * len(stored(book, "Live rows", 9)[-1])
            searches = ROWS * sum(
                len(each.score.words) for each in load(book.path).model.inputs if each.score
            )
            with recalculated(calc, book) as opened:
                seconds = min(measure(opened.document.calculateAll) for _ in range(2))
            print(f"{name:10}{ROWS:8,}{formulas:12,}{searches:12,}{seconds:10.1f}", flush=True)


def measure(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
