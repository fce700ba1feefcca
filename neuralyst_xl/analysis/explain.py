"""The reasons for each row's output: Shapley values against a background of TRAIN rows."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from neuralyst_xl.analysis.levels import choose_symbol, read_level
from neuralyst_xl.analysis.shapley import ShapleyGame
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.graph import InferenceGraph, Prediction, group_by_column
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.pipeline import PredictedRows
from neuralyst_xl.errors import NeuralystError

BACKGROUND_ROWS = 64
_TOLERANCE = 0.003  # The standard error that sampling aims at, as a share of the outputs' standard deviation.
_PILOT_ROWS = 16
_MOST_ROUNDS = 256
_MOST_EXACT_COLUMNS = 12
# In multiplications. Past the first, sampling stops at one round; past the second, the job is refused.
_USUAL_WORK = 2e11
_MOST_WORK = 1e13
_SMALL_WORK = 2e10


@dataclass(frozen=True)
class Explanation:
    """`base` plus the sum of `values` over the columns is `outputs`. A row with no output has NaN."""

    columns: list[str]
    base: Floats  # By row and target.
    values: Floats  # By row, column and target.
    outputs: Floats  # By row and target: a number, or the chance of a symbol.
    symbols: Indexes  # By row and target: the symbol whose chance is explained.
    spreads: Floats  # By target: the standard deviation of the background's outputs.
    error: float  # The standard error of the least certain column, as a share of the spread. 0 if exact.


def choose_background(predicted: PredictedRows) -> Indexes:
    """TRAIN rows at even steps in the order of the first target's output, so that their mean is typical."""
    rows, model = predicted.find_training_rows(), predicted.model
    if len(rows) <= BACKGROUND_ROWS:
        return rows
    prediction = predicted.predictions[0]
    levels = read_level(prediction, choose_symbol(model, model.targets[0]))
    ranked = rows[np.lexsort((levels[rows], prediction.values[rows]))]
    return np.sort(ranked[((np.arange(BACKGROUND_ROWS) + 0.5) * len(rows) / BACKGROUND_ROWS).astype(int)])


def explain_rows(model: Model, graph: InferenceGraph, inputs: Floats, background: Floats) -> Explanation:
    """Explain encoded rows. A column's lags, or the parts of a date or a text, count as one."""
    groups = group_by_column(model.inputs)
    game = ShapleyGame(graph, list(groups.values()), background)
    predictions, usual = graph.predict(inputs), graph.predict(background)
    known = np.flatnonzero(~np.isnan(predictions[0].values))
    _check_work(game, len(known))
    symbols, usual_symbols = _choose_symbols(model, predictions), _choose_symbols(model, usual)
    base, outputs = np.full((2, *symbols.shape), np.nan)
    spreads = np.zeros(len(model.targets))
    for target, prediction in enumerate(predictions):
        for symbol in np.unique(symbols[known, target]).tolist():
            rows = known[symbols[known, target] == symbol]
            base[rows, target] = read_level(usual[target], symbol).mean()
            outputs[rows, target] = read_level(prediction[rows], symbol)
        spreads[target] = max(read_level(usual[target], s).std() for s in set(usual_symbols[:, target]))
    values = np.full((len(inputs), len(groups), len(model.targets)), np.nan)
    with threadpool_limits(1):  # At this size, threads only wait for each other.
        rounds, error = _plan_rounds(game, len(known), background, usual_symbols, spreads)
        if rounds:
            values[known] = game.solve_by_sampling(inputs[known], symbols[known], rounds)
        else:
            values[known] = game.solve_exactly(inputs[known], symbols[known])
    return Explanation(
        list(groups), base, _share_out_rounding(values, outputs - base), outputs, symbols, spreads, error
    )


def _choose_symbols(model: Model, predictions: list[Prediction]) -> Indexes:
    """Of two symbols, the same one in every row, so that a sign has one meaning. Of more, the answer."""
    chosen = [
        np.nan_to_num(prediction.values)
        if len(target.symbols) > 2
        else np.full(len(prediction.values), choose_symbol(model, target))
        for target, prediction in zip(model.targets, predictions, strict=True)
    ]
    return np.column_stack(chosen).astype(np.intp)


def _check_work(game: ShapleyGame, rows: int) -> None:
    if rows > (most := max(1, int(_MOST_WORK / min(game.round_cost, game.exact_cost)))):
        raise NeuralystError(
            f"There are {rows:,} rows to explain, and the limit for this network is {most:,}.",
            "Explain one row (--row), or give the rows that matter a table of their own (predict --explain).",
        )


def _plan_rounds(
    game: ShapleyGame, rows: int, background: Floats, symbols: Indexes, spreads: Floats
) -> tuple[int, float]:
    """The rounds of sampling, or 0 to be exact, and the error. Two trial rounds show how many it takes."""
    can_be_exact = game.players <= _MOST_EXACT_COLUMNS
    if can_be_exact and game.exact_cost <= max(2 * game.round_cost, _SMALL_WORK / max(rows, 1)):
        return 0, 0.0
    pilot = slice(None, None, max(1, len(background) // _PILOT_ROWS))
    one, other = (game.solve_by_sampling(background[pilot], symbols[pilot], 1, seed) for seed in (1, 2))
    errors = np.sqrt(((one - other) ** 2).mean(axis=0) / 2)
    error = float((errors / np.where(spreads > 0, spreads, np.inf)).max())
    affordable = _USUAL_WORK / (game.round_cost * max(rows, 1))
    rounds = max(1, int(min(math.ceil((error / _TOLERANCE) ** 2), affordable, _MOST_ROUNDS)))
    if can_be_exact and game.exact_cost <= 1.5 * rounds * game.round_cost:
        return 0, 0.0
    return rounds, error / math.sqrt(rounds)


def _share_out_rounding(values: Floats, totals: Floats) -> Floats:
    """Share out what 32-bit rounding has left over, in proportion to size."""
    sizes = np.abs(values)
    sums = sizes.sum(axis=1, keepdims=True)
    return values + sizes / np.where(sums > 0, sums, 1.0) * (totals - values.sum(axis=1))[:, None]
