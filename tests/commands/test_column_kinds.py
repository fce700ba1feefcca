import datetime
import shutil

import numpy as np
import pandas as pd
import pytest

from neuralyst_xl import Workbook, load
from neuralyst_xl.api.estimators import NeuralystRegressor
from neuralyst_xl.commands.steps.preview import preview_setup
from neuralyst_xl.hosts.open import open_book
from sample_workbooks.rebuild import write_csv
from tests.support.workbooks import block, editing, refusal, table, values, write_table

HEADERS = ["AccountNo", "Day", "Zip", "Comment", "Spend"]
FILLER = ["the", "parcel", "came", "today", "box", "was", "as", "usual", "driver", "called"]
KINDS = {"Day": "Date", "Zip": "Symbol", "Comment": "Text", "Spend": "Number"}
AUTOMATIC = {"algorithm": "Automatic"}


def orders(count=240):
    random = np.random.default_rng(0)
    zips, effects = random.choice(90_000, 24, replace=False) + 10_000, random.normal(0, 10, 24)
    rows = []
    for account in random.choice(9_000_000, count, replace=False) + 1_000_000:
        day, place = (
            datetime.datetime(2023, 1, 1) + datetime.timedelta(int(random.integers(700))),
            random.integers(24),
        )
        mood = random.choice(["Superb!", "awful,", "ok"])
        spend = (
            100 + effects[place] + 20 * (day.weekday() == 5) + {"Superb!": 30, "awful,": -30, "ok": 0}[mood]
        )
        comment = " ".join([mood, *random.choice(FILLER, 4)])
        rows.append([int(account), day, int(zips[place]), comment, round(spend + random.normal(), 1)])
    return [HEADERS, *rows]


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    book = write_table(tmp_path_factory.mktemp("kinds") / "b.xlsx", orders())
    return book, book.fit(target="Spend", settings=AUTOMATIC)


def test_fit_guesses_each_kind_and_says_how_to_overrule_it(fitted):
    result = fitted[1]
    assert (result["kinds"], result["ignored"], result["codes"]) == (KINDS, ["AccountNo"], ["Zip"])
    assert '--number "Zip"' in str(result)
    assert result["test"]["targets"][0]["r2"] > 0.8


def test_the_report_speaks_of_columns_and_names_the_telling_words(fitted):
    book, result = fitted
    found = result["report"]["targets"][0]
    assert set(found["importance"]) == {"Day", "Zip", "Comment"}
    assert [(w["column"], w["raising"][0], w["lowering"][0]) for w in found["telling_words"]] == [
        ("Comment", "superb", "awful")
    ]
    assert (found["copies"], result["report"]["duplicates"]) == ([], 0)
    assert 'Words in Comment that raise Spend, all else being equal: "superb"' in str(values(book)["Report"])


def test_a_new_symbol_gets_an_output_and_a_note_in_predict_and_load(fitted, tmp_path):
    book, known = fitted[0], orders()[1][2]
    rows = [["2025-02-01", known, "SUPERB, really"], ["2025-02-03", 1, "awful"], ["2025-02-04", known, ""]]
    write_csv(tmp_path / "new.csv", [HEADERS[1:4], *rows])
    result = book.predict(table=tmp_path / "new.csv", output=tmp_path / "out.xlsx")
    cells = table(Workbook(tmp_path / "out.xlsx"), "new")
    assert ["counted as another: Zip" in str(note) for note in cells["Spend (note)"]] == [False, True, False]
    assert (result["new_symbols"], result["unseen"], result["gaps_filled"]) == (1, 0, 0)
    predictor, frame = load(book.path), pd.DataFrame(rows, columns=HEADERS[1:4])
    assert predictor.inputs == HEADERS[1:4]
    with pytest.warns(UserWarning, match="count as another in 1 of"):
        outputs = predictor.predict(frame.assign(Day=pd.to_datetime(frame["Day"])))
    assert outputs == pytest.approx(cells["Spend (output)"])
    assert outputs[0] > outputs[1] + 30


def test_a_changed_kind_makes_the_weights_stale(fitted, tmp_path):
    book = Workbook(shutil.copyfile(fitted[0].path, tmp_path / "b.xlsx"))
    book.columns(number="Day")
    assert '"Day" is now of kind Number, but the weights are for Date' in refusal(book, "run").cause
    book.columns(date="Day")
    assert book.run()["test"] == fitted[1]["test"]


def test_weights_for_a_date_as_a_number_stay_good_when_its_kind_is_emptied(tmp_path):
    book = write_table(tmp_path / "b.xlsx", orders(60))
    book.setup(target="Spend", number="Day")
    before = book.train(epochs=1)["test"]
    with editing(book) as opened:
        next(row for row in block(opened["Neuralyst"], "Columns") if row[0].value == "Day")[2].value = None
    assert book.run()["test"] == before


def test_backpropagation_says_what_it_leaves_out_and_fit_takes_it_in(tmp_path):
    book = write_table(tmp_path / "b.xlsx", orders())
    result = book.setup(target="Spend")
    assert '--symbol "Zip"' in str(result)
    assert result["kinds"] == {"Day": "Date", "Zip": "Number", "Spend": "Number"}
    said = str(book.train(epochs=1))
    assert '"Comment" (text, which Backpropagation cannot read' in said
    assert 'takes "Day" as a count of days' in said
    assert load(book.path).inputs == ["Day", "Zip"]
    assert book.setup(settings=AUTOMATIC)["inputs"] == ["Day", "Zip", "Comment"]


def test_only_train_rows_decide(tmp_path):
    header, *rows = orders(120)
    flagged = [[*row, "TRAIN"] if n < 40 else [*row, "TEST"] for n, row in enumerate(rows)]
    for row in flagged[:40]:
        row[3] = row[3].split()[0]
    book = write_table(tmp_path / "b.xlsx", [[*header, "MODE"], *flagged])
    assert book.setup(target="Spend", settings=AUTOMATIC)["kinds"]["Comment"] == "Symbol"


def test_leading_zeros_mark_codes(tmp_path):
    rows = [[f"{n % 12 * 95:04}", n % 7, n % 5] for n in range(120)]
    write_csv(tmp_path / "b.csv", [["a", "b", "y"], *rows])
    result = Workbook(tmp_path / "b.csv").setup(target="y", settings=AUTOMATIC, save_as=tmp_path / "b.xlsx")
    assert result["kinds"] == {"a": "Symbol", "b": "Number", "y": "Number"}


def test_a_kind_that_cannot_hold_is_refused_by_its_cell(tmp_path):
    book = write_table(tmp_path / "b.xlsx", [["Day", "Spend"], *([20241301 + n, n % 7] for n in range(20))])
    assert "in a column of kind Date" in str(refusal(book, "setup", target="Spend", date="Day"))
    assert "only an input can be" in refusal(book, "setup", target="Spend", text="Spend").cause


def test_the_preview_counts_values_and_takes_no_text_for_the_target(tmp_path):
    rows = [[*row[:3], row[4], row[3]] for row in orders()]
    book = write_table(tmp_path / "b.xlsx", rows)
    columns = {c.header: c for c in preview_setup(open_book(book.path), algorithm="Automatic").columns}
    assert {header: columns[header].kind for header in KINDS} == KINDS
    assert (columns["Zip"].count, columns["Spend"].role) == (24, "Target")


def test_an_estimator_guesses_as_set_up_does():
    header, *rows = orders()
    X = pd.DataFrame(rows, columns=header)
    y = X.pop("Spend")
    with pytest.warns(UserWarning, match="kinds") as warned:
        model = NeuralystRegressor(settings=AUTOMATIC).fit(X[:200], y[:200])
    assert model.kinds_ | {"Spend": "Number"} == KINDS
    assert any('Ignored "AccountNo"' in str(each.message) for each in warned)
    assert model.score(X[200:], y[200:]) > 0.8
    given = NeuralystRegressor("Backpropagation", epoch_limit=1, kinds={"Day": "number", 1: "Symbol"})
    assert given.fit(X[["Day", "Zip"]], y).kinds_ == {"Day": "Number", "Zip": "Symbol"}
