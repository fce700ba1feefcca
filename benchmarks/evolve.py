"""The Genetic Supervisor beside a random search of as many candidates, on rows that neither has seen.

Usage: python -m benchmarks.evolve [--only public|wide]
"""

import argparse
import time
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import KFold

from benchmarks.tables import tables
from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.algorithms.backpropagation.genetic import trials
from neuralyst_xl.engine.algorithms.backpropagation.genetic.candidates import (
    Breeder,
    Candidate,
    optional_inputs,
)
from neuralyst_xl.engine.algorithms.backpropagation.genetic.supervisor import supervise
from neuralyst_xl.engine.data import Frame, FrameColumn
from neuralyst_xl.engine.settings import BACKPROPAGATION, Settings
from neuralyst_xl.engine.training import never_stop

FOLDS, MOST_ROWS = 5, 1000
WIDE_SEEDS, WIDE_TRAIN_ROWS, WIDE_TEST_ROWS = range(1, 13), 300, 2000
DEFAULT, SUPERVISOR, RANDOM, NO_PRUNING, NO_CHILDREN = (
    "Default", "Supervisor", "Random", "No pruning", "No children")  # fmt: skip
# A first generation is all random, so one as large as a whole search is a random search.
AT_RANDOM = {"generations": 1, "population_size": Settings().generations * Settings().population_size}
PARTS_LEFT_OUT = {
    NO_PRUNING: patch.object(trials, "_PRUNED_IN_A_PACK", 0),
    NO_CHILDREN: patch.object(Breeder, "breed_child", lambda breeder, _: breeder.draw_immigrant()),
}


def friedman(x, noise):
    return (
        10 * np.sin(np.pi * x[:, 0] * x[:, 1])
        + 20 * (x[:, 2] - 0.5) ** 2
        + 10 * x[:, 3]
        + 5 * x[:, 4]
        + noise
    )


def curves(x, noise):
    x = 2 * x - 1
    return np.sin(2 * x[:, 0]) + x[:, 1] ** 2 + 0.7 * x[:, 2] + 0.1 * noise


def ball(x, noise):
    return np.where(((x[:, :4] - 0.5) ** 2).sum(axis=1) + 0.02 * noise < 0.32, "in", "out")


# The target, how many of the first inputs decide it, and how many inputs there are.
WIDE = [(curves, 3, 15), (friedman, 5, 50), (ball, 4, 30)]


def train_by(method, frame, seed):
    settings = Settings(algorithm=BACKPROPAGATION, seed=seed, **(AT_RANDOM if method == RANDOM else {}))
    if method == DEFAULT:
        return pipeline.fit(frame, settings).model
    model = pipeline.design(frame, settings)
    data, _ = pipeline.select_training_data(model, frame)
    with PARTS_LEFT_OUT.get(method, nullcontext()):
        _, result = supervise(model, data, Candidate.of(model, optional_inputs(model)), never_stop, jobs=1)
    return result.model


def score(model, frame):
    """A row with an unseen symbol has no output. It counts as a wrong symbol, or as the mean."""
    (target,), (actual,) = model.targets, frame.targets
    predicted = pipeline.predict(model, frame).predictions[0].values
    if target.is_symbol:
        return accuracy_score(target.encode(actual.values), np.nan_to_num(predicted, nan=-1))
    return r2_score(actual.values, np.nan_to_num(predicted, nan=target.mean))


def show(label, scores):
    """`scores` has a row for each paired trial: the default, the supervisor, and then its rivals."""
    leads = scores[:, [1]] - scores[:, 2:]
    errors = leads.std(axis=0, ddof=1) / len(leads) ** 0.5
    means = "".join(f"{mean:12.3f}" for mean in scores.mean(axis=0))
    told = "".join(f"  {lead:+.3f} ± {error:.3f}" for lead, error in zip(leads.mean(0), errors, strict=True))
    print(f"{label:12}{means}{told}", flush=True)


def show_headers(methods):
    print(f"{'Table':12}{''.join(f'{name:>12}' for name in methods)}  Supervisor's lead over each rival")


def cross_validate_public_tables():
    methods, means = (DEFAULT, SUPERVISOR, RANDOM), []
    show_headers(methods)
    for table in tables():
        *inputs, target = (FrameColumn.of(name, table.column(name)) for name in (*table.inputs, table.target))
        frame = Frame.of(inputs, [target])
        frame = frame[np.random.default_rng(0).permutation(len(frame))[:MOST_ROWS]]
        scores = [
            [score(train_by(method, frame[train], seed), frame[test]) for method in methods]
            for seed, (train, test) in enumerate(KFold(FOLDS).split(frame.rows), 1)
        ]
        show(table.name, np.array(scores))
        means.append(np.mean(scores, axis=0))
    show("Mean", np.array(means))  # A table's folds share rows, so this error is taken across the tables.


def compare_on_wide_tables():
    methods, every = (DEFAULT, SUPERVISOR, RANDOM, NO_PRUNING, NO_CHILDREN), []
    show_headers(methods)
    for function, useful, width in WIDE:
        scores, kept = [], []
        for seed in WIDE_SEEDS:
            random = np.random.default_rng(seed)
            x = random.random((WIDE_TRAIN_ROWS + WIDE_TEST_ROWS, width))
            target = FrameColumn.of("y", function(x, random.normal(size=len(x))))
            frame = Frame.of([FrameColumn.of(str(index), x[:, index]) for index in range(width)], [target])
            is_train = frame.rows < WIDE_TRAIN_ROWS
            models = [train_by(method, frame[is_train], seed) for method in methods]
            scores.append([score(model, frame[~is_train]) for model in models])
            used = [np.array([int(each.name) for each in model.inputs]) for model in models]
            kept.append([[(indexes < useful).sum(), (indexes >= useful).sum()] for indexes in used])
        show(function.__name__, np.array(scores))
        for label, counts in zip(("useful", "idle"), np.mean(kept, axis=0).T, strict=True):
            print(f"{f'  {label}':12}{''.join(f'{count:12.1f}' for count in counts)}")
        every += scores
    show("Mean", np.array(every))


def main():
    parts = {"wide": compare_on_wide_tables, "public": cross_validate_public_tables}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name in [only] if only else parts:
        started = time.process_time()
        parts[name]()
        print(f"{time.process_time() - started:.0f} CPU seconds\n")


if __name__ == "__main__":
    main()
