"""The baselines' scores in a cross-validation, against scikit-learn. Each group is a fold of its own."""

from itertools import product

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.support.reports import trained

ROWS, FOLDS = 120, 6
GROUPS = np.arange(ROWS) % FOLDS
X = np.random.default_rng(0).normal(size=(ROWS, 2)).round(3)
SIGNAL = 3 * X[:, 0] - X[:, 1] + np.random.default_rng(1).normal(size=ROWS)


def score_by_folds(folder, y, algorithm="Backpropagation", **texts):
    columns = {"a": X[:, 0], "b": X[:, 1], **texts, "site": np.char.add("S", GROUPS.astype(str)), "y": y}
    book = trained(folder, columns, algorithm, epochs=30, settings={"group-by": "site"}, text=list(texts))
    book.crossvalidate(folds=FOLDS)
    report = book.report()["report"]
    assert (report["judged_on"], report["judged_rows"]) == ("cross_validation", ROWS)
    return report["targets"][0]["judged"]


def predict_by_folds(estimator, y, method="predict"):
    return cross_val_predict(estimator, X, y, groups=GROUPS, cv=LeaveOneGroupOut(), method=method)


def test_numbers(tmp_path):
    y = SIGNAL.round(3)
    scores = score_by_folds(tmp_path, y)
    for method, estimator in (("Linear model", LinearRegression()), ("Guessing", DummyRegressor())):
        predicted = predict_by_folds(estimator, y)
        assert scores[method] == pytest.approx(
            {
                "R²": metrics.r2_score(y, predicted),
                "RMSE": metrics.root_mean_squared_error(y, predicted),
                "MAE": metrics.mean_absolute_error(y, predicted),
            }
        )


def test_symbols(tmp_path):
    y = np.where(SIGNAL > 1.5, "yes", "no")
    scores = score_by_folds(tmp_path, y)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    answers, chances = (predict_by_folds(logistic, y, method) for method in ("predict", "predict_proba"))
    assert scores["Linear model"] == pytest.approx(
        {
            "Accuracy": metrics.accuracy_score(y, answers),
            "Balanced accuracy": metrics.balanced_accuracy_score(y, answers),
            "ROC AUC": metrics.roc_auc_score(y, chances[:, 1]),
            "Log loss": metrics.log_loss(y, chances),
        },
        rel=1e-4,
    )
    guessed = predict_by_folds(DummyClassifier(), y)
    assert scores["Guessing"]["Accuracy"] == pytest.approx(metrics.accuracy_score(y, guessed))


def test_the_words_of_a_held_out_row_do_not_give_its_target_to_the_linear_model(tmp_path):
    """One word is right in four rows of five, and the others are noise, so no model can do much better."""
    random = np.random.default_rng(2)
    noise = ["".join(word) for word in product("bcdfghk", "aeiou", "lmnprst", "ao")]
    is_good = random.random(ROWS) < 0.5
    texts = [" ".join(["good" if good else "bad", *random.choice(noise, 15)]) for good in is_good]
    y = np.where(is_good ^ (np.arange(ROWS) % 5 == 0), "yes", "no")
    assert 0.55 < score_by_folds(tmp_path, y, "Automatic", comment=texts)["Linear model"]["Accuracy"] < 0.85
