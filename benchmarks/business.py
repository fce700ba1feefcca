"""Automatic beside CatBoost and skrub on 12 tables with dates, codes and text. Every fifth row is TEST.

python -m benchmarks.business [--seeds 3] [--peer-seeds 3] [--no-peers] [--only TABLE ...]
"""

import argparse
import csv
import os
import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
from sklearn import metrics
from threadpoolctl import threadpool_limits

from benchmarks import tables
from neuralyst_xl import Workbook
from neuralyst_xl.engine import pipeline

FOLDER = tables.FOLDER.with_name("business")
OURS, CATBOOST, SKRUB = "Automatic", "CatBoost", "skrub"


def load():
    with (FOLDER / "SOURCES.tsv").open(newline="", encoding="utf-8") as file:
        sources = list(csv.DictReader(file, delimiter="\t"))
    for source in sources:
        cells = pd.read_csv(FOLDER / f"{source['table']}.csv", dtype=str, keep_default_na=False)
        yield tables.Table(source["table"], source["kind"], source["target"], cells.to_dict("list"))


def score(table, outputs):
    """R², or the mean ROC AUC of each symbol against the rest. Symbols' columns are in sorted order."""
    actual = table.column(table.target)[table.is_test]
    if table.kind == tables.REGRESSION:
        return metrics.r2_score(actual, outputs)
    symbols = sorted(set(table.texts[table.target]))
    return np.mean(
        [metrics.roc_auc_score(actual == symbol, outputs[:, k]) for k, symbol in enumerate(symbols)]
    )


class Run(NamedTuple):
    outputs: np.ndarray  # For the TEST rows.
    training: float  # Seconds on the clock: to fit the encoders and the model,
    whole: float  # and for all of the command, or of CatBoost's own `fit`.
    weights: list | None = None


@contextmanager
def use_cores(count):
    """The threads that are started meanwhile stay on these cores too."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        os.sched_setaffinity(0, allowed)


@contextmanager
def record_calls(name):
    """The seconds and the result of each call of one of the pipeline's functions."""
    calls, function = [], getattr(pipeline, name)

    def timed(*arguments, **options):
        started = time.perf_counter()
        result = function(*arguments, **options)
        calls.append((time.perf_counter() - started, result))
        return result

    with mock.patch.object(pipeline, name, timed):
        yield calls


def run_automatic(table, seed):
    """All of Fit, from the CSV file to the report. Any later training is a cross-validation's."""
    with tempfile.TemporaryDirectory() as folder:
        path = table.write_csv(Path(folder) / "table.csv")
        with record_calls("design") as designs, record_calls("fit") as fits:
            started = time.perf_counter()
            book = Workbook(path)
            book.fit(target=table.target, settings={"seed": seed})
            seconds = time.perf_counter() - started
        rows = pd.read_excel(book.path, engine="calamine", dtype=str, keep_default_na=False)
    rows = rows[rows["MODE"] == "TEST"]
    if table.kind == tables.REGRESSION:
        columns = f"{table.target} (output)"
    else:
        columns = [f"{table.target} (probability of {s})" for s in sorted(set(table.texts[table.target]))]
    training, fit = fits[0]
    return Run(rows[columns].to_numpy(float), designs[0][0] + training, seconds, fit.model.weights.tolist())


def split_frame(table):
    inputs = pd.read_csv(FOLDER / f"{table.name}.csv").drop(columns=table.target)
    return inputs[~table.is_test], table.column(table.target)[~table.is_test], inputs[table.is_test]


def run_catboost(table, seed):
    """Its defaults, behind skrub's TableVectorizer with weekdays. It also gets repeating categories raw."""
    import catboost
    import skrub

    train, y, test = split_frame(table)
    started = time.perf_counter()
    vectorizer = skrub.TableVectorizer(
        datetime=skrub.DatetimeEncoder(add_weekday=True, add_day_of_year=True),
        high_cardinality=skrub.StringEncoder(random_state=seed),
    ).fit(train)
    raw = [
        name
        for name in train.select_dtypes(exclude="number")
        if vectorizer.column_to_kind_[name] != "datetime" and train[name].nunique() < len(train) / 2
    ]
    train, test = (
        vectorizer.transform(part).join(part[raw].fillna("").astype(object).add_prefix("raw "))
        for part in (train, test)
    )
    is_number = table.kind == tables.REGRESSION
    model = (catboost.CatBoostRegressor if is_number else catboost.CatBoostClassifier)(
        random_seed=seed, thread_count=1, verbose=False, allow_writing_files=False
    )
    encoded = time.perf_counter()
    model.fit(train, y, cat_features=[f"raw {name}" for name in raw])
    ended = time.perf_counter()
    return Run(
        model.predict(test) if is_number else model.predict_proba(test), ended - started, ended - encoded
    )


def run_skrub(table, seed):
    import skrub

    train, y, test = split_frame(table)
    started, is_number = time.perf_counter(), table.kind == tables.REGRESSION
    np.random.seed(seed)
    model = skrub.tabular_pipeline("regressor" if is_number else "classifier").fit(train, y)
    seconds = time.perf_counter() - started
    return Run(model.predict(test) if is_number else model.predict_proba(test), seconds, seconds)


def measure(table, run, seeds):
    """On one core: the mean score, the seconds of training, and the other seconds that a Run has."""
    with use_cores(1):
        runs = [run(table, seed) for seed in range(1, seeds + 1)]
    return np.mean([(score(table, each.outputs), each.training, each.whole) for each in runs], axis=0)


@cache
def run_each(run, cores):
    """One run on every table, after one to load what it needs."""
    every = list(load())
    with use_cores(cores):
        run(min(every, key=lambda table: len(table.is_test)), 1)
        return [run(table, 1) for table in every]


def speed_beside_catboost():
    """Our seconds of training on one core, encoders and all; and those of CatBoost's `fit` alone."""
    return sum(run.training for run in run_each(run_automatic, 1)), sum(
        run.whole for run in run_each(run_catboost, 1)
    )


def speed_on_two_cores():
    """The seconds of training on two cores, and on one."""
    two, one = (run_each(run_automatic, cores) for cores in (2, 1))
    if [run.weights for run in two] != [run.weights for run in one]:
        raise SystemExit("Two cores gave other weights than one.")
    return sum(run.training for run in two), sum(run.training for run in one)


def show(title, results):
    scores = (f"{each:.3f}" for each in results[:, 0])
    seconds = (f"{each:.1f}" for each in (*results[:2, 1:].ravel(), *results[2:, 1]))
    print("", title, *scores, *seconds, "", sep=" | ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", metavar="TABLE")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-seeds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    methods = {OURS: (run_automatic, arguments.seeds)}
    times = ["Training, s", "All of Fit, s"]
    if not arguments.no_peers:
        methods |= {CATBOOST: (run_catboost, arguments.peer_seeds), SKRUB: (run_skrub, arguments.peer_seeds)}
        times += ["CatBoost with encoders, s", "Without, s", "skrub, s"]
    print("", "Table", *methods, *times, "", sep=" | ")
    results = []
    for table in load():
        if not arguments.only or table.name in arguments.only:
            results.append(np.array([measure(table, *method) for method in methods.values()]))
            show(table.name, results[-1])
    show("Mean", np.mean(results, axis=0))


if __name__ == "__main__":
    main()
