"""Cross-validate, and the cross-validation that Fit does."""

import numpy as np
import pytest

from neuralyst_xl.commands.steps.folds import OUT_OF_DATE
from neuralyst_xl.engine.settings import ALGORITHMS, BACKPROPAGATION
from tests.support.workbooks import block_values, editing, flats, refusal, set_up, table, weights, write_table

QUICK = {"epochs": 30, "settings": {"algorithm": BACKPROPAGATION}}


def dear_flats():
    header, *rows = flats(40)
    return [header, *([*row[:3], "yes" if row[3] > 1400 else "no"] for row in rows)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_it_scores_every_row_like_test_and_changes_no_weight(tmp_path, algorithm):
    book = set_up(tmp_path / "b.xlsx", dear_flats(), settings={"algorithm": algorithm})
    book.train(epochs=2)
    before = weights(book), table(book)
    result = book.crossvalidate(folds=2)
    assert (weights(book), table(book)) == before
    assert result["cross_validation"].keys() >= result["test"].keys()
    assert (result["cross_validation"]["rows"], result["cross_validation"]["folds"]) == (40, 2)
    assert OUT_OF_DATE not in book.run().lines


def test_the_score_is_that_of_the_kept_predictions_until_a_row_changes(tmp_path):
    book = write_table(tmp_path / "b.xlsx", flats(40))
    score = book.fit(target="Rent", **QUICK)["cross_validation"]["targets"][0]
    record = block_values(book, "Trained with")
    start = [row[0] for row in record].index("Out of fold: values 1")
    kept = [cell for row in record[start : start + 6] for cell in row[1:] if cell is not None]
    assert score["mae"] == pytest.approx(np.abs(np.subtract(kept, table(book)["Rent"])).mean())
    with editing(book) as opened:
        opened["Data"].append([70, 2, "None"])
    assert OUT_OF_DATE not in book.run().lines
    with editing(book) as opened:
        opened["Data"]["D5"].value += 100
    assert OUT_OF_DATE in book.run().lines


def test_all_rows_trains_on_every_row_and_a_large_table_is_otherwise_not_cross_validated(tmp_path):
    book = write_table(tmp_path / "b.xlsx", flats(160))
    assert "cross_validation" not in book.fit(target="Rent", **QUICK).data
    result = book.fit(target="Rent", all_rows=True, **QUICK)
    assert (result["train"]["rows"], result["test"]["rows"], result["cross_validation"]["rows"]) == (
        160,
        0,
        160,
    )


def test_stop_keeps_the_folds_that_are_done_and_bad_counts_are_refused(tmp_path):
    book = set_up(tmp_path / "b.xlsx", flats(40), settings={"epoch-limit": 20})
    scores = book.crossvalidate(folds=4, watcher=lambda now: now.epoch == 3)["cross_validation"]
    assert (scores["folds"], scores["rows"], scores["stopped"]) == (2, 20, True)
    assert "from 2 to" in refusal(book, "crossvalidate", folds=1).cure
    assert "need 60 rows" in refusal(book, "crossvalidate", folds=30).cause


def test_set_up_says_which_split_it_chose_and_why(tmp_path):
    header, *rows = flats(40)
    rows = [[f"C{number}", *row] for number, row in enumerate(rows) for _ in range(6)]
    book = write_table(tmp_path / "b.xlsx", [["Customer", *header], *rows])
    result = book.setup(target="Rent")
    assert (result["split"]["kind"], result["split"]["group_by"]) == ("group", ["Customer"])
    assert f"by group, because {result['split']['why']}" in str(result)
    cells = table(book)
    assert len(set(zip(cells["Customer"], cells["MODE"], strict=True))) == 40
    assert book.setup()["split"]["kind"] == "kept"


def test_a_split_by_group_takes_a_column_of_text(tmp_path):
    header, *rows = flats(40)
    rows = [[f"C{number % 10}", f"a flat with view {number}", *row] for number, row in enumerate(rows)]
    book = write_table(tmp_path / "b.xlsx", [["Owner", "Notes", *header], *rows])
    result = book.setup(target="Rent", text="Notes", group="Owner", settings={"algorithm": "Automatic"})
    assert (result["split"]["kind"], result["kinds"]["Notes"]) == ("group", "Text")
