"""What a newcomer is told, and shown, on the jobs that most people come with."""

import csv
from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900
from sklearn.metrics import roc_auc_score

from neuralyst_xl import Workbook
from neuralyst_xl.sheet.cells import styles
from tests.support.libreoffice import convert
from tests.support.workbooks import flats, set_up, table, write_table


def save_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return Workbook(path)


def list_days(levels):
    days = (date(2022, 1, 3) + timedelta(day) for day in range(len(levels)))
    return [["Date", "Close"], *([day, round(level, 2)] for day, level in zip(days, levels, strict=True))]


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    """So few leave that none is likelier to leave than to stay."""
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("customers")
    calls, fees = random.integers(0, 6, 1200), random.uniform(20, 90, 1200).round(2)
    has_left = random.uniform(size=1200) < 0.01 + 0.012 * calls**2
    rows = [
        ["Calls", "Monthly fee in pounds", "Churn"],
        *zip(calls, fees, np.where(has_left, "yes", "no"), strict=True),
    ]
    return Workbook(save_csv(folder / "customers.csv", rows).fit(target="Churn", epochs=20)["file"])


def test_a_random_walk_set_up_by_hand_is_set_beside_its_previous_value(tmp_path):
    levels = 100 + np.random.default_rng(1).normal(size=300).cumsum()
    book = Workbook(save_csv(tmp_path / "stock.csv", list_days(levels)).init()["file"])
    book.columns(target="Close")
    book.set(settings={"target-lags": 3})
    book.mode_rows(rows="2:241", mode="TRAIN")
    book.mode_rows(rows="242:301", mode="TEST")
    result = book.train()
    naive = np.sqrt(np.mean(np.diff(levels.round(2))[-60:] ** 2))
    [line] = [line for line in result.lines if line.startswith("TEST")]
    assert float(line.split("previous value: ")[1].rstrip(").")) == pytest.approx(naive, rel=1e-3)
    assert result.headlines == (
        "On TEST rows the network does no better than repeating the previous value of Close.",
    )
    assert 'Lags follow "Date".' in result.lines and not result["not_used"]["columns"]
    assert '"stock", from row 302' in str(book.forecast(steps=3))
    headers = openpyxl.load_workbook(book.path)["stock"][1]
    assert {cell.fill.fgColor.rgb[-6:] for cell in headers} == {styles.NAVY}


@pytest.mark.parametrize("layout", ["dated", "shuffled", "undated", "two shares"])
def test_a_random_walk_without_lags_is_set_beside_its_previous_value(tmp_path, layout):
    random, shares = np.random.default_rng(1), "AB" if layout == "two shares" else "A"
    levels = (100 + random.normal(size=(len(shares), 300)).cumsum(axis=1)).round(2)
    rows = [
        [day, share, random.uniform(), level, "TRAIN" if place < 240 else "TEST"]
        for share, own in zip(shares, levels, strict=True)
        for place, (day, level) in enumerate(list_days(own)[1:])
    ]
    if layout in ("shuffled", "two shares"):
        random.shuffle(rows)
    rows = [row[layout == "undated" :] for row in [["Date", "Share", "Volume", "Close", "MODE"], *rows]]
    book = set_up(tmp_path / "stock.xlsx", rows, "Close")
    naive = np.sqrt(np.mean(np.diff(levels)[:, -60:] ** 2))
    for result in (book.train(epochs=20), book.run()):
        [line] = [line for line in result.lines if line.startswith("TEST")]
        assert float(line.split("previous value: ")[1].rstrip(").")) == pytest.approx(naive, rel=1e-3)
        assert "no better than repeating the previous value of Close" in result.headlines[0]
    assert "previous value" in str(book.crossvalidate(folds=2))


def test_a_table_that_is_only_sorted_has_no_previous_value(tmp_path):
    header, *rows = flats(120)
    book = set_up(tmp_path / "flats.xlsx", [header, *sorted(rows, key=lambda row: row[-1])])
    assert "previous value" not in str(book.train(epochs=20))


def list_noisy_rows():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(80, 6)).round(3)
    outcomes = 2 * inputs[:, 5] + random.normal(size=80)
    return [[*(f"Noise {letter}" for letter in "ABCDE"), "Signal", "Y"], *np.c_[inputs, outcomes].tolist()]


def test_with_no_test_rows_memorised_noise_is_not_called_important(tmp_path):
    book = write_table(tmp_path / "t.xlsx", list_noisy_rows())
    for result in (book.fit(target="Y", all_rows=True, epochs=30), book.report()):
        [found] = result["report"]["targets"]
        assert result["report"]["importance_on"] == "cross_validation"
        assert set(found["importance"]) - set(found["could_be_luck"]) == {"Signal"}


def test_rows_that_taught_the_network_vouch_for_no_input(tmp_path):
    book = set_up(tmp_path / "t.xlsx", list_noisy_rows(), "Y", test_share=0)
    book.train(epochs=300)
    report = book.report()["report"]
    assert (report["importance_on"], len(report["targets"][0]["could_be_luck"])) == ("train", 6)
    assert sum("untested" in row for row in openpyxl.load_workbook(book.path)["Report"].values) == 6
    book.crossvalidate()
    assert "Signal" not in book.report()["report"]["targets"][0]["could_be_luck"]


def test_a_series_that_can_be_foreseen_gets_no_warning(tmp_path):
    rows = list_days(50 + 20 * np.sin(np.arange(80) / 2))
    result = set_up(tmp_path / "wave.xlsx", rows, "Close", settings={"target-lags": 3}).train(epochs=1500)
    assert "previous value" in str(result)
    assert not result.headlines


def test_a_rare_event_that_is_ranked_well_is_not_called_a_guess(customers):
    result, cells = customers.run(), table(customers, "customers")
    is_test = np.equal(cells["MODE"], "TEST")
    assert set(np.array(cells["Churn (output)"])[is_test]) == {"no"}
    area = roc_auc_score(
        np.equal(cells["Churn"], "yes")[is_test],
        np.array(cells["Churn (probability of yes)"])[is_test].tolist(),
    )
    assert result["test"]["targets"][0]["auc"] == pytest.approx(area)
    assert f"ROC AUC {area:.2f}" in str(result)
    assert "no better" not in str(result)


def test_a_small_gain_in_accuracy_does_not_hide_a_good_ranking(tmp_path):
    random = np.random.default_rng(0)
    calls = random.integers(0, 6, 900)
    has_left = random.uniform(size=900) < np.array([0.02, 0.05, 0.2, 0.4, 0.55, 0.6])[calls]
    rows = [["Calls", "Churn"], *zip(calls.tolist(), np.where(has_left, "yes", "no").tolist(), strict=True)]
    result = write_table(tmp_path / "t.xlsx", rows).fit(target="Churn", test_share=0.5, epochs=20)
    assert result["report"]["targets"][0]["grade"] == "little"
    assert f"For ranking rows, its ROC AUC is {result['test']['targets'][0]['auc']:.2f}" in str(result)


def test_a_list_made_from_a_csv_can_be_read(customers, tmp_path):
    new = save_csv(tmp_path / "new.csv", [["Calls", "Monthly fee in pounds"], [5, 30.5], [0, 41.0]])
    customers.predict(table=new.path, output=tmp_path / "list.xlsx", explain=True)
    sheet = openpyxl.load_workbook(tmp_path / "list.xlsx").active
    assert sheet.freeze_panes == "A2"
    for header, first in zip(sheet[1], sheet[2], strict=True):
        needed = max(len(header.value), len(first.value) if isinstance(first.value, str) else 0)
        assert sheet.column_dimensions[header.column_letter].width >= needed, header.value


def test_with_no_test_rows_fit_cross_validates(tmp_path):
    result = write_table(tmp_path / "runs.xlsx", flats(54)).fit(target="Rent", test_share=0, epochs=20)
    assert (result["train"]["rows"], result["report"]["judged_on"]) == (54, "cross_validation")


def test_best_settings_say_when_a_limit_or_the_network_is_doubtful(tmp_path):
    book = write_table(tmp_path / "flats.xlsx", flats(flags=True))
    book.fit(target="Rent", epochs=20)
    [warning] = book.optimise(maximise="Area", limit="Rent<=1400")["warnings"]
    assert 'may break "Rent<=1400"' in warning
    assert book.optimise(maximise="Area", limit="Rent<=9000")["warnings"] == []
    reversed_on_test = [
        [*row[:3], 2800 - row[3], "TEST"] if row[4] == "TEST" else row for row in flats(flags=True)
    ]
    useless = set_up(tmp_path / "useless.xlsx", reversed_on_test)
    useless.train(epochs=50)
    assert "no better than guessing" in useless.optimise(maximise="Rent")["warnings"][0]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_a_calculator_is_exported_without_the_rows(tmp_path, epoch):
    days, opened = list_days(np.arange(60) * 1.37 + 1000.01), openpyxl.Workbook()
    opened.epoch = epoch
    for row in days:
        opened.active.append(row)
    opened.save(tmp_path / "t.xlsx")
    book, sent = Workbook(tmp_path / "t.xlsx"), tmp_path / "sent.xlsx"
    book.setup(target="Close", split="random")
    book.train(epochs=200)
    book.export(output=sent)
    book.export(output=sent, overwrite=True)
    alone = openpyxl.load_workbook(sent)
    assert alone.sheetnames == ["Calculator"]
    assert not {cell for row in alone.active.values for cell in row} & {level for _, level in days[1:]}
    typed, answer = (
        next(alone.defined_names[f"Calculator_{name}"].destinations)[1] for name in ("Inputs", "Outputs")
    )
    assert days[1][0] < alone.active[typed].value.date() < days[-1][0]
    alone.active[typed] = days[9][0]
    alone.save(sent)
    [calculated] = convert([sent], tmp_path / "calc")
    expected = table(book, "Sheet")["Close (output)"][8]
    assert openpyxl.load_workbook(calculated, data_only=True).active[answer].value == pytest.approx(expected)


def test_the_report_shows_no_interaction_with_an_input_that_it_calls_luck(tmp_path):
    """Overtrained on few rows, a network makes much of a useless input."""
    random = np.random.default_rng(3)
    signal, noise = random.uniform(size=(2, 400)).round(3)
    modes = ["TRAIN"] * 25 + ["TEST"] * 375
    rows = zip(signal, noise, signal + random.normal(0, 0.12, 400), modes, strict=True)
    book = write_table(tmp_path / "t.xlsx", [["Signal", "Noise", "Y", "MODE"], *rows])
    report = book.fit(
        target="Y", settings={"algorithm": "Backpropagation", "hidden-layers": "12", "gain": 4}, epochs=4000
    )["report"]
    assert (report["targets"][0]["grade"], report["targets"][0]["could_be_luck"]) == ("learned", ["Noise"])
    assert report["interaction"] is None
