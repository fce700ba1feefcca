"""Gains, calibration, cut-offs, percentage errors and segments, against scikit-learn on the sheet's cells."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tests.support.reports import charts, made_up, printed_rows, printed_text, trained


def printed_table(path, first_header):
    """The rows under a header, as far as the next empty row or heading."""
    lines = [[cell for cell in row if cell is not None] for row in printed_rows(path)]
    top = [line[:1] for line in lines].index([first_header]) + 1
    return lines[top : next(at for at in range(top, len(lines)) if len(lines[at]) < 2)]


def held_out(book):
    table = pd.read_excel(book.path, engine="openpyxl")
    return table[table.MODE == "TEST"].infer_objects()


@pytest.fixture(scope="module")
def yes_or_no(tmp_path_factory):
    columns = made_up(1000)
    columns["y"] = np.where(columns["y"] + np.random.default_rng(1).normal(0, 3, 1000) > 6, "gone", "kept")
    settings = {"class-weights": "gone:4"}
    book = trained(tmp_path_factory.mktemp("binary"), columns, "Automatic", epochs=5, settings=settings)
    book.report()
    test = held_out(book)
    return book, (test.y == "gone").to_numpy(), test.filter(like="gone").squeeze().to_numpy()


def test_gains_and_lift(yes_or_no):
    book, is_gone, chances = yes_or_no
    ranks = np.argsort(np.argsort(-chances))

    def caught(share):
        return metrics.recall_score(is_gone, ranks < round(share * len(ranks)))

    rows = printed_table(book.path, "Top rows")
    assert [row[0] for row in rows] == [0.05, 0.1, 0.2, 0.3, 0.5]
    for share, *figures in rows:
        precision = metrics.precision_score(is_gone, ranks < round(share * len(ranks)))
        assert figures == pytest.approx([caught(share), precision, precision / is_gone.mean()])
    shares, gains = charts(book.path)["Gains"][0]
    assert gains == pytest.approx(list(map(caught, shares)))
    key = {row[0]: row[1] for row in printed_table(book.path, "Measure")}
    assert key["Lift in top tenth"] == pytest.approx(10 * caught(0.1))
    assert key["ROC AUC"] == pytest.approx(metrics.roc_auc_score(is_gone, chances))


def test_calibration(yes_or_no):
    book, is_gone, chances = yes_or_no
    came_true, given = calibration_curve(is_gone, chances, n_bins=10, strategy="quantile")
    assert np.allclose(charts(book.path)["Calibration"][0], [given, came_true])


def test_cut_offs(yes_or_no):
    book, is_gone, chances = yes_or_no
    rows = printed_table(book.path, "Cut-off")
    assert len(rows) >= 5
    for cut_off, *figures in rows:
        _, false_alarms, missed, caught = metrics.confusion_matrix(is_gone, chances > cut_off).ravel()
        assert figures == [false_alarms + caught, caught, missed, 4 * missed + false_alarms]
    in_use = next(row for row in rows if row[0] == 0.2)
    assert in_use[1] == (held_out(book)["y (output)"] == "gone").sum()


def test_percentage_error_bias_and_the_worst_segment(tmp_path):
    columns = made_up(800)
    scatter = np.where(columns["colour"] == "blue", 3, 0) * np.random.default_rng(1).normal(size=800)
    columns["y"] = (columns["y"] + 50 + scatter).round(2)
    book = trained(tmp_path, columns, "Automatic", epochs=10)
    book.report()
    test = held_out(book)
    actual, output = test.y, test["y (output)"]
    key = {row[0]: row[1:4] for row in printed_table(book.path, "Measure")}
    assert {name: row[0] for name, row in key.items()} == pytest.approx(
        {
            "R²": metrics.r2_score(actual, output),
            "MAE": metrics.mean_absolute_error(actual, output),
            "RMSE": metrics.root_mean_squared_error(actual, output),
            "Median % error": metrics.median_absolute_error(actual / actual, output / actual),
            "Mean % error": metrics.mean_absolute_percentage_error(actual, output),
            "Bias": (output - actual).mean(),
        }
    )
    assert all(low < score < high for score, low, high in key.values())
    is_blue = test.colour == "blue"
    errors = [metrics.mean_absolute_error(actual[rows], output[rows]) for rows in (is_blue, ~is_blue)]
    ((name, *figures),) = printed_table(book.path, "Segment")
    assert (name, figures) == ("colour is blue", pytest.approx([is_blue.sum(), *errors]))


def test_even_errors_accuse_no_segment_and_two_values_get_bars(tmp_path):
    columns = made_up(600)
    columns["flag"] = (columns.pop("colour") == "red") * 1
    book = trained(tmp_path, columns, epochs=60)
    assert book.report()["report"]["targets"][0]["segments"] == []
    assert "does worse than luck would explain" in printed_text(book.path)
    assert charts(book.path)["flag"][0][0] == ["0", "1"]


def test_scores_for_known_and_new_values(tmp_path):
    random = np.random.default_rng(1)
    districts = random.integers(150, size=500)
    y = 5 * random.normal(size=150)[districts] + (x := random.normal(size=500)) + 50
    columns = {"x": x.round(3), "district": np.array([f"D{n}" for n in districts]), "y": y.round(3)}
    book = trained(tmp_path, columns, "Automatic", epochs=20, settings={"split": "Random"})
    found = book.report()["report"]["targets"][0]["new_values"]
    table, test = pd.read_excel(book.path, engine="openpyxl"), held_out(book)
    counts = table.district[table.MODE == "TRAIN"].value_counts()
    is_known = test.district.isin(counts.index[counts > 1])  # The network keeps no symbol of a single row.
    for side, rows in (("known", test[is_known]), ("new", test[~is_known])):
        assert found[side]["MAE"] == pytest.approx(metrics.mean_absolute_error(rows.y, rows["y (output)"]))


def test_the_rates_in_a_segment_of_a_rare_event(tmp_path):
    random, rows = np.random.default_rng(2), np.arange(3000)
    x, shop, is_test = random.random(3000).round(3), random.choice(list("ABCD"), 3000), rows % 3 == 0
    is_late = random.random(3000) < np.where(is_test & (shop == "C"), 0.4, 0.25 * x**2)  # C has changed.
    modes = np.where(is_test, "TEST", "TRAIN")
    columns = {"x": x, "shop": shop, "y": np.where(is_late, "late", "on time"), "MODE": modes}
    book = trained(tmp_path, columns, "Automatic", epochs=10)
    book.report()
    test = held_out(book)
    in_c = test[test.shop == "C"]
    actual, predicted = calibration_curve(in_c.y == "late", in_c.filter(like="of late").squeeze(), n_bins=1)
    name, *figures = printed_table(book.path, "Segment")[0]
    assert (name, figures) == ("shop is C", pytest.approx([len(in_c), *actual, *predicted]))
