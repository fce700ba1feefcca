"""The baselines that a network should beat: a linear model, the previous value and the guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.analysis.lbfgs import minimise
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import Examples
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import InferenceGraph, Prediction
from neuralyst_xl.engine.maths import softmax
from neuralyst_xl.engine.metrics import Score, predict_guess, score
from neuralyst_xl.engine.splits import sample

# Past these, the model is fitted to a sample of the TRAIN rows.
_CELLS_AT_ONCE = 4_000_000
_PRODUCTS_PER_STEP = 20_000_000
_FEW_SYMBOLS, _MOST_SYMBOLS = 21, 200  # Of one input. Past the second, the rarest share the intercept.

LINEAR, PREVIOUS, LAST_TAUGHT, GUESSING = "Linear model", "Previous value", "Last taught value", "Guessing"


def choose_cheapest(fitted: Prediction, costs: tuple[float, ...]) -> Prediction:
    """A baseline chooses among symbols by the network's costs."""
    if not costs or fitted.probabilities is None:
        return fitted
    return replace(fitted, values=(fitted.probabilities * costs).argmax(axis=1).astype(np.float64))


def predict_earlier(targets: Floats, earlier: Indexes, guess: Prediction) -> Prediction:
    """The naive forecast: the target of an earlier row, or the guess where that is -1 or never seen."""
    values = targets[earlier]
    return Prediction(np.where((earlier >= 0) & np.isfinite(values), values, guess.values))


def score_earlier(graph: InferenceGraph, targets: Floats, rows: Indexes, earlier: Indexes) -> Score | None:
    """The naive forecast's score on some rows. `targets` and `earlier` cover all the rows."""
    repeated = [
        predict_earlier(values, earlier[rows], predict_guess(head.target, len(rows), head.costs))
        for head, values in zip(graph.heads, targets.T, strict=True)
    ]
    return score(graph, repeated, targets[rows], tolerance=0)


class LinearModel:
    """Least squares for numbers, and logistic regression for symbols.

    Numbers, dates and word scores are standardised, symbols are one-hot, and gaps are filled as for the
    network. Where an input has many symbols, some have few rows, so their weights are shrunk.
    """

    def __init__(
        self, inputs: Sequence[ColumnEncoding], targets: Sequence[ColumnEncoding], train: Examples
    ) -> None:
        self._inputs, self._targets = inputs, targets
        self._symbols = list(map(_choose_symbols, inputs, train.inputs.T))
        widths = [len(symbols) or 1 for symbols in self._symbols]
        self._width = 1 + sum(widths)
        has_many = [len(encoding.symbols) > _FEW_SYMBOLS for encoding in inputs]
        penalties = np.repeat([*has_many, False], [*widths, 1]).astype(np.float64)
        outputs = sum(len(target.symbols) for target in targets) or 1
        self._chunk = max(1, _CELLS_AT_ONCE // self._width)
        train = sample(train, max(500, min(self._chunk, _PRODUCTS_PER_STEP // (self._width * outputs))))
        self.rows_fitted = len(train)
        filled = self._fill_gaps(train.inputs)
        self._means, spreads = filled.mean(axis=0), filled.std(axis=0)
        self._spreads = np.where((np.ptp(filled, axis=0) > 0) & (spreads > 0), spreads, 1)
        design = self._build_design(train.inputs)
        self._weights = [
            _fit_logistic(design, column, len(target.symbols))
            if target.is_symbol
            else _fit_least_squares(design, column, penalties)
            for target, column in zip(targets, train.targets.T, strict=True)
        ]

    def predict(self, inputs: Floats) -> Iterator[Prediction]:
        joined = np.column_stack(self._weights)
        starts = range(0, len(inputs), self._chunk)
        sums = np.vstack(
            [self._build_design(inputs[start : start + self._chunk]) @ joined for start in starts]
        )
        ends = np.cumsum([len(target.symbols) or 1 for target in self._targets])
        for target, own in zip(self._targets, np.hsplit(sums, ends[:-1]), strict=True):
            if target.is_symbol:
                yield Prediction(own.argmax(axis=1).astype(np.float64), probabilities=softmax(own))
            else:
                yield Prediction(own[:, 0])

    def _fill_gaps(self, inputs: Floats) -> Floats:
        return np.where(np.isnan(inputs), [encoding.fill for encoding in self._inputs], inputs)

    def _build_design(self, inputs: Floats) -> Floats:
        """The last column is all ones."""
        filled = self._fill_gaps(inputs)
        scaled = np.clip((filled - self._means) / self._spreads, -1e30, 1e30)
        columns = [
            filled[:, [index]] == self._symbols[index] if encoding.is_symbol else scaled[:, [index]]
            for index, encoding in enumerate(self._inputs)
        ]
        return np.hstack([*columns, np.ones((len(inputs), 1))])


def _choose_symbols(encoding: ColumnEncoding, codes: Floats) -> Indexes:
    if not encoding.is_symbol:
        return np.arange(0)
    counts = np.bincount(codes[np.isfinite(codes)].astype(np.intp), minlength=len(encoding.symbols))
    return np.sort(np.argsort(-counts, kind="stable")[:_MOST_SYMBOLS])


def _fit_least_squares(design: Floats, actual: Floats, penalties: Floats) -> Floats:
    means = design.mean(axis=0)
    centred = design - means
    products = centred.T @ centred
    # A trace of ridge settles columns that repeat one another.
    products[np.diag_indices_from(products)] += 1e-10 * len(design) + penalties
    weights = np.linalg.solve(products, centred.T @ (actual - actual.mean()))
    weights[-1] = actual.mean() - means[:-1] @ weights[:-1]
    return weights.astype(np.float64)


def _fit_logistic(design: Floats, actual: Floats, symbols: int) -> Floats:
    """Logistic regression with an L2 penalty (C = 1). Two symbols share one set of weights, half to each."""
    known = np.isfinite(actual)
    # Each symbol's column lies together in memory, since NumPy is slow along a short row.
    design, truth = np.asfortranarray(design[known]), (np.arange(symbols)[:, None] == actual[known]).T
    penalty = np.append(np.full(design.shape[1] - 1, 2.0 if symbols == 2 else 1.0), 0.0)[:, None]

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        probabilities = softmax((weights.T @ design.T).T)
        loss = (penalty * weights**2).sum() / 2 - np.log(
            (probabilities * truth).sum(axis=1).clip(1e-300)
        ).sum()
        return loss / len(actual), (design.T @ (probabilities - truth) + penalty * weights) / len(actual)

    return minimise(loss_and_gradient, np.zeros((design.shape[1], symbols)))
