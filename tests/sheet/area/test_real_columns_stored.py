"""Dates, words and many symbols in `Trained with`."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from neuralyst_xl import NeuralystError, Workbook, load
from tests.support.workbooks import editing, table, write_table


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    random = np.random.default_rng(0)
    effects, rows = random.normal(0, 50, 40), [["Day", "Shop", "Note", "Sales"]]
    for index in range(300):
        shop, word = int(random.integers(40)), str(random.choice(["007", "1e5", "TRUE", "sale"]))
        day = datetime(2023, 1, 1) + timedelta(int(random.integers(800)))
        sales = 500 + effects[shop] + 90 * (word == "007") + 60 * (day.weekday() == 5) + random.normal()
        rows.append([day, f"S{shop}", f"we had {word} at w{index % 30} r{index}", round(sales, 2)])
    book = write_table(tmp_path_factory.mktemp("stored") / "shops.xlsx", rows)
    book.fit(target="Sales", text="Note", settings={"Epoch Limit": 15})
    return book


def test_the_stored_network_gives_the_outputs_that_training_wrote(book):
    cells, network = table(book), load(book.path)
    titles = [c.title for c in network.model.inputs]
    assert titles[:5] == ["Day", "Shop", "Note: length", "Note: words for Sales", "Note: topic 1"]
    assert {"007", "1e5", "true"} <= set(network.model.inputs[-1].score.words)
    before = cells["Sales (output)"]
    book.run()
    assert table(book)["Sales (output)"] == before
    assert np.corrcoef(before, cells["Sales"])[0, 1] > 0.95


@pytest.mark.parametrize(
    ("label", "typed", "cause"),
    [
        ("Date parts", "fortnight", "is damaged"),
        ("Words", "we", "listed twice"),
        ("Word weights", "heavy", "Word weights"),
        ("Table: effect on Sales", "much", "effect on Sales"),
    ],
)
def test_a_damaged_row_is_named(book, tmp_path, label, typed, cause):
    (tmp_path / "copy.xlsx").write_bytes(book.path.read_bytes())
    copy = Workbook(tmp_path / "copy.xlsx")
    with editing(copy) as opened:
        cells = (cell for sheet in opened for row in sheet.iter_rows() for cell in row)
        damaged = next(cell for cell in cells if cell.value == f"    {label}").offset(0, 1)
        damaged.value = typed
    with pytest.raises(NeuralystError, match=cause) as caught:
        copy.run()
    assert caught.value.cell == damaged.coordinate
