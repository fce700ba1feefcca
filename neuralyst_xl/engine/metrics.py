"""The one definition of each score, and of the guess that a score is set beside."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Mask
from neuralyst_xl.engine.encoding.columns import UNSEEN, ColumnEncoding
from neuralyst_xl.engine.graph import Head, InferenceGraph, Prediction

R2, RMSE, MAE, COVERAGE = "R²", "RMSE", "MAE", "In 90% interval"
ACCURACY, BALANCED, AUC, LOG_LOSS = "Accuracy", "Balanced accuracy", "ROC AUC", "Log loss"
COST = "Cost"

_MOST_SYMBOLS_WITH_ROC = 20
_USEFUL_AUC = 0.6
_WORST_RATIO = 1e150  # Its square is still a number.


@dataclass(frozen=True)
class ScoredPredictions:
    """One method's predictions of one target, beside the actual values."""

    target: ColumnEncoding
    actual: Floats
    prediction: Prediction
    decision_scores: Floats | None = None  # For each row and symbol: the larger, the likelier.
    costs: tuple[float, ...] = ()  # As in Head.

    @property
    def is_binary(self) -> bool:
        return len(self.target.symbols) == 2

    @property
    def losses(self) -> Floats:
        """For each row: its squared error, or what its wrong symbol costs. Missing an unseen one costs 1."""
        if not self.target.is_symbol:
            return (self.actual - self.prediction.values) ** 2
        cost_of_miss = np.append(self.costs, 1.0)[np.minimum(self.actual, len(self.costs)).astype(int)]
        return np.where(self.prediction.values == self.actual, 0.0, cost_of_miss)

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.prediction.values == self.actual))

    @property
    def rmse(self) -> float:
        return _root_mean_square(self.actual - self.prediction.values)

    @property
    def mae(self) -> float:
        return float(np.mean(np.abs(self.actual - self.prediction.values)))

    @property
    def r2(self) -> float | None:
        """The coefficient of determination. None where the rows all have one value."""
        spread = _root_mean_square(self.actual - np.mean(self.actual))
        return 1 - min(self.rmse / spread, _WORST_RATIO) ** 2 if np.ptp(self.actual) and spread else None

    @property
    def coverage(self) -> float | None:
        low, high = self.prediction.low, self.prediction.high
        if low is None or high is None:
            return None
        return float(np.mean((low <= self.actual) & (self.actual <= high)))

    @property
    def balanced_accuracy(self) -> float:
        _, symbols, counts = np.unique(self.actual, return_inverse=True, return_counts=True)
        return float(np.mean(np.bincount(symbols, self.prediction.values == self.actual) / counts))

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve. With more than two symbols, the mean of each against the rest."""
        symbols = self.separable_symbols()
        curves = map(self.roc, symbols[-1:] if self.is_binary else symbols)
        areas = [np.trapezoid(hits, false_alarms) for false_alarms, hits in curves]
        return float(np.mean(areas)) if areas else None

    @property
    def log_loss(self) -> float | None:
        if self.prediction.probabilities is None:
            return None
        known = np.flatnonzero(np.isfinite(self.actual))
        given = np.zeros(len(self.actual))
        given[known] = self.prediction.probabilities[known, self.actual[known].astype(int)]
        return float(-np.log(np.maximum(given, np.finfo(float).eps)).mean())

    def measures(self) -> dict[str, float]:
        """The scores that these rows and this method define, by their names in the report."""
        if self.target.is_symbol:
            found = {
                COST: self.loss if self.costs else None,
                ACCURACY: self.accuracy,
                BALANCED: self.balanced_accuracy,
                AUC: self.auc,
                LOG_LOSS: self.log_loss,
            }
        else:
            found = {R2: self.r2, RMSE: self.rmse, MAE: self.mae, COVERAGE: self.coverage}
        return {name: value for name, value in found.items() if value is not None}

    def separable_symbols(self) -> list[int]:
        """The symbols that have a ROC curve: some rows are that symbol, and some are not."""
        if self.decision_scores is None or len(self.target.symbols) > _MOST_SYMBOLS_WITH_ROC:
            return []
        indexes = range(len(self.target.symbols))
        return [index for index in indexes if 0 < np.count_nonzero(self.actual == index) < len(self.actual)]

    def roc(self, index: int) -> tuple[Floats, Floats]:
        """The ROC curve of one symbol: the false and the true positive rates, as its cut-off falls."""
        assert self.decision_scores is not None
        order = np.argsort(-self.decision_scores[:, index])
        is_symbol = self.actual[order] == index
        ends = np.append(np.diff(self.decision_scores[order, index]) != 0, True)
        return _accumulate_share(~is_symbol, ends), _accumulate_share(is_symbol, ends)


@dataclass(frozen=True)
class TargetScore:
    """One target in the user's units: `accuracy` for symbols; the rest for numbers."""

    name: str
    accuracy: float | None = None
    r2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    cost: float | None = None  # With a cut-off or class weights: the mean cost of a row's mistake.
    fixed_cost: float | None = None  # The same for the guess.
    auc: float | None = None  # For two symbols with probabilities.


@dataclass(frozen=True)
class Score:
    rows: int
    rms: float  # On the 0 to 1 scale, over all targets.
    right: int  # Rows with every target right.
    wrong: int
    targets: tuple[TargetScore, ...]


def predict_guess(target: ColumnEncoding, rows: int, costs: tuple[float, ...] = ()) -> Prediction:
    """The best constant for the TRAIN rows: their mean, or their commonest symbol, or the cheapest."""
    if not target.is_symbol:
        return Prediction(np.full(rows, target.mean))
    shares = np.array(target.shares)
    values = np.full(rows, float(np.argmax(shares * (costs or 1.0))))
    return Prediction(values, probabilities=np.broadcast_to(shares, (rows, len(shares))))


def score(
    graph: InferenceGraph, predictions: Sequence[Prediction], targets: Floats, tolerance: float
) -> Score | None:
    """Score the rows that have every target and an output. None if there are no such rows."""
    rows = _find_scorable(predictions, targets)
    if not rows.any():
        return None
    squares, right, each = [], np.ones(rows.sum(), bool), []
    for head, every_row, actual in zip(graph.heads, predictions, targets[rows].T, strict=True):
        prediction = every_row[rows]
        errors = scale_errors(head.target, prediction, actual, graph.headroom)
        squares.append(np.mean(errors**2))
        right &= prediction.values == actual if head.target.is_symbol else np.abs(errors) <= tolerance
        each.append(_score_target(head, prediction, actual))
    count = int(right.sum())
    return Score(len(right), float(np.sqrt(np.mean(squares))), count, len(right) - count, tuple(each))


def score_with_guess(
    graph: InferenceGraph, predictions: Sequence[Prediction], targets: Floats, tolerance: float
) -> tuple[Score, Score] | None:
    """The network's score, and the guess's on the same rows."""
    scorable = targets[_find_scorable(predictions, targets)]
    guesses = [
        _match_form(predict_guess(head.target, len(scorable), head.costs), prediction)
        for head, prediction in zip(graph.heads, predictions, strict=True)
    ]
    ours, guessed = score(graph, predictions, targets, tolerance), score(graph, guesses, scorable, tolerance)
    return (ours, guessed) if ours and guessed else None


def beats(network: TargetScore, guess: TargetScore) -> bool:
    if network.cost is not None:
        return network.cost < (guess.cost or 0.0)
    if network.accuracy is not None:  # A rare event may be ranked well, and yet never be the answer.
        return network.accuracy > (guess.accuracy or 0.0) or (network.auc or 0.0) > _USEFUL_AUC
    return (network.rmse or 0.0) < (guess.rmse or 0.0)


def measure_skill(scored: ScoredPredictions, guess: ScoredPredictions) -> float:
    """The skill score: the share of the guess's loss that is gone."""
    return 1 - scored.loss / guess.loss if guess.loss else 0.0


def measure_lead(losses: Floats, baseline_losses: Floats) -> float:
    """The paired z statistic: how far ahead of a baseline on the same rows, in standard errors."""
    gains = baseline_losses - losses
    gains /= np.abs(gains).max() or 1.0
    return float(gains.mean() / max(gains.std() / len(gains) ** 0.5, 1e-9))


def square_errors(target: ColumnEncoding, prediction: Prediction, actual: Floats) -> Floats:
    """Each row's squared error. For symbols, the Brier score per symbol, or else 1 for a wrong one."""
    if prediction.probabilities is None:
        return ScoredPredictions(target, actual, prediction).losses
    truth = actual[:, None] == np.arange(len(target.symbols))
    return np.mean((truth - prediction.probabilities) ** 2, axis=1)


def scale_errors(
    target: ColumnEncoding, prediction: Prediction, actual: Floats, headroom: float = 0.0
) -> Floats:
    """Each row's error on the 0 to 1 scale."""
    widened = 1 + 2 * headroom
    if not target.is_symbol:
        return (actual - prediction.values) / ((target.high - target.low) * widened)
    if prediction.positions is not None:
        errors = (actual + 0.5 - prediction.positions) / ((target.high + 1 - target.low) * widened)
        return np.where(actual == UNSEEN, 1.0, errors)
    return np.sqrt(square_errors(target, prediction, actual))


def _find_scorable(predictions: Sequence[Prediction], targets: Floats) -> Mask:
    return ~np.isnan(targets).any(axis=1) & ~np.isnan(predictions[0].values)


def _match_form(guess: Prediction, network: Prediction) -> Prediction:
    """Errors on the 0 to 1 scale compare only between predictions of one form."""
    if network.positions is not None:
        return Prediction(guess.values, positions=guess.values + 0.5)
    return Prediction(guess.values) if network.probabilities is None else guess


def _score_target(head: Head, prediction: Prediction, actual: Floats) -> TargetScore:
    target, costs = head.target, head.costs
    scored = ScoredPredictions(target, actual, prediction, prediction.probabilities, costs)
    if not target.is_symbol:
        return TargetScore(target.name, r2=scored.r2, rmse=scored.rmse, mae=scored.mae)
    auc = scored.auc if scored.is_binary else None
    if not costs:
        return TargetScore(target.name, scored.accuracy, auc=auc)
    guess = ScoredPredictions(target, actual, predict_guess(target, len(actual), costs), costs=costs)
    return TargetScore(target.name, scored.accuracy, cost=scored.loss, fixed_cost=guess.loss, auc=auc)


def _root_mean_square(values: Floats) -> float:
    """Scaled first, since the square of a tiny number is 0 and that of a huge one is infinite."""
    largest = float(np.max(np.abs(values)))
    return largest * float(np.sqrt(np.mean(np.square(values / largest)))) if largest else 0.0


def _accumulate_share(marks: Mask, ends: Mask) -> Floats:
    return np.append(0.0, np.cumsum(marks)[ends] / np.count_nonzero(marks))
