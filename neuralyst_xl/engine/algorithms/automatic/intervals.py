"""Each number's 90% interval, fitted after the student so that it changes no output.

The reach on each side is learned from the blend's out-of-fold errors, and two more neurons of the last
layer are fitted to its logarithm by ridge regression.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from neuralyst_xl.engine.algorithms.automatic import stored
from neuralyst_xl.engine.algorithms.automatic.reach import (
    compute_pinball_losses,
    find_conformal_quantile,
    fit_reach,
)
from neuralyst_xl.engine.algorithms.automatic.student import Student
from neuralyst_xl.engine.algorithms.automatic.targets import compute_trend
from neuralyst_xl.engine.algorithms.automatic.task import Target, Teacher
from neuralyst_xl.engine.arrays import Floats, Singles
from neuralyst_xl.engine.encoding import extras
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.rounding import round_up
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.engine.model import MOST_WEIGHTS, Model
from neuralyst_xl.engine.splits import sample

_FEWEST_FOR_NEURONS = 50  # Fewer errors cannot show where they are larger.
_TREES = 64
_MOST_ERRORS = 4_000
_MOST_PRODUCTS = 1.5e9  # In the ridge regression, whose rows are between these two:
_FEWEST_ROWS, _MOST_ROWS = 1_500, 6_000
_MOST_MASKED_ROWS = 2_000
_USUAL_GAPS = 20  # An input with this many gaps in held-out rows has had its say in their errors.
_LEAST_REACH = 1e-6  # Of the target's spread.


def add_intervals(
    model: Model, targets: Sequence[Target], blends: Sequence[Teacher], student: Student
) -> Model:
    """The trained model, with each number's centre, spread, floor and interval."""
    numbers = [index for index, target in enumerate(targets) if not target.encoding.is_symbol]
    if not numbers:
        return model
    starts = [neurons.start for neurons in stored.slice_outputs(model.targets)]
    width = stored.count_interval_sources(model)
    rows, student_coded, soft_targets = student.sample_rows(
        int(np.clip(_MOST_PRODUCTS / width**2, _FEWEST_ROWS, _MOST_ROWS))
    )
    sources, outputs = student.compute_last_layer(student_coded)
    has_neurons = (
        len(targets[0].task.held_out_y) >= _FEWEST_FOR_NEURONS
        and len(model.weights) + 2 * len(numbers) * (width + 1) <= MOST_WEIGHTS
    )
    gap_weights = _weigh_gaps([targets[index] for index in numbers], [starts[i] for i in numbers], student)
    coded = targets[0].task.fold_data.feature_matrix(rows)
    encodings, logarithms = list(model.targets), []
    for index, weights in zip(numbers, gap_weights, strict=True):
        target, blend, output = targets[index], blends[index], outputs[:, starts[index]]
        errors = (target.task.held_out_y - blend.held_out)[:, 0].astype(float)
        residuals = np.abs(output - soft_targets[:, starts[index]])
        usual = math.hypot(*map(find_conformal_quantile, (np.abs(errors), residuals)), _LEAST_REACH)
        limits: tuple[float, ...] = ()
        if has_neurons:
            reach = np.full((len(rows), 2), usual)
            if errors.any():
                reach = _predict_reach(target, errors, coded, output + compute_trend(target, rows))
                reach *= math.hypot(1, find_conformal_quantile(residuals / reach.mean(axis=1)))
            logarithms.append(np.log(reach / usual))
            limits = tuple(np.quantile(logarithms[-1], (0.005, 1), axis=0).T.ravel().round(3).tolist())
        encodings[index] = _record_interval(target, usual, weights, limits)
    model = replace(model, targets=tuple(encodings))
    if not has_neurons:
        return model
    weights = np.concatenate([model.weights, _fit_ridge(sources, np.hstack(logarithms)).ravel()])
    return replace(model, weights=weights)


def _predict_reach(target: Target, errors: Floats, coded: Singles, outputs: Floats) -> Floats:
    fold_data = target.task.fold_data
    picks = sample(np.arange(len(errors)), _MOST_ERRORS)
    held_out, errors = np.concatenate([fold.held_out for fold in fold_data.folds])[picks], errors[picks]
    actual = (target.column[held_out] - target.centre) / target.spread
    predicted, task = actual - errors, target.task
    grow = _fit_growth(target, predicted, errors)
    trees = task.scale_by_effort(_TREES, least=_TREES // 2)
    groups = np.arange(len(errors)) if fold_data.groups is None else fold_data.groups[held_out]
    reach = fit_reach(
        fold_data.coded[held_out], predicted, errors / grow(predicted), groups, trees, task.random
    )
    stretch = _stretch_to_zero(target, reach.held_out[:, 0] * grow(predicted), predicted, errors)
    return reach.predict(coded, outputs) * grow(outputs)[:, None] * (stretch, 1)


def _fit_growth(target: Target, predicted: Floats, errors: Floats) -> Callable[[Floats], Floats]:
    """The likeliest power of an amount for its error to grow with. A forest alone is flat at the ends."""
    if not target.is_never_negative:
        return np.ones_like
    mean = target.centre / target.spread
    least = max(float(np.quantile(predicted, 0.02)) + mean, 0.05 * mean)

    def grow(outputs: Floats, power: float) -> Floats:
        return ((outputs + mean).clip(least) / mean) ** power

    def loss(power: float) -> float:
        scales = grow(predicted, power)
        return float(np.log(np.mean(np.abs(errors) / scales)) + np.log(scales).mean())

    return partial(grow, power=min((0, 0.25, 0.5, 0.75, 1), key=loss))


def _stretch_to_zero(target: Target, below: Floats, predicted: Floats, errors: Floats) -> float:
    """Where many values are exactly 0, a low end just above 0 would miss them all, so it is taken lower."""
    if not target.is_never_negative or np.mean(target.column == 0) < 0.05:
        return 1.0
    room = (predicted + target.centre / target.spread).clip(0)

    def loss(factor: float) -> float:
        return float(compute_pinball_losses(-errors, np.minimum(factor * below, room)).mean())

    return min((4.0, 2.8, 2.0, 1.4, 1.2, 1.0), key=loss)


def _weigh_gaps(targets: Sequence[Target], neurons: Sequence[int], student: Student) -> list[Floats]:
    """For each target and input, how far a gap moves the outputs, as a share of all inputs' together."""
    fold_data = targets[0].task.fold_data
    count = fold_data.rows.shape[1]
    rows = sample(fold_data.train_rows, int(np.clip(_MOST_MASKED_ROWS // count, 4, 200)))
    masked = np.concatenate(np.where(np.eye(count + 1, count, -1, bool)[:, None], np.nan, rows))
    outputs = student.predict(student.feature_matrix(masked))
    held_out = np.concatenate([fold_data.rows[fold.held_out] for fold in fold_data.folds])
    unknowns = InferenceGraph(fold_data.inputs, (), (), ()).compute_unknowns(held_out)
    is_usual = unknowns.sum(axis=0) >= _USUAL_GAPS
    weights = []
    for target, neuron in zip(targets, neurons, strict=True):
        whole, *gapped = (outputs[:, neuron] + compute_trend(target, masked)).reshape(count + 1, -1)
        moves = np.square(np.clip(gapped - whole, -1e6, 1e6)).mean(axis=1) + 1e-12
        weights.append(np.where(is_usual, 0, moves / moves.sum()).round(4))
    return weights


def _record_interval(
    target: Target, usual: float, gap_weights: Floats, limits: tuple[float, ...]
) -> ColumnEncoding:
    # Rounded up, to hide the row that a quantile is.
    blind = [
        round_up(max(find_conformal_quantile(side * (target.column - target.centre), 0.95), 0.0))
        for side in (-1, 1)
    ]
    rows = {
        extras.CENTRE: (target.centre,),
        extras.SPREAD: (target.spread,),
        extras.REACH: (usual * target.spread, *blind),
        extras.GAP_WEIGHTS: tuple(gap_weights.tolist()),
        **({extras.REACH_LIMITS: limits} if limits else {}),
        **({extras.NEVER_NEGATIVE: (1.0,)} if target.is_never_negative else {}),
    }
    return replace(target.encoding, extras=rows)


def _fit_ridge(sources: Singles, wanted: Floats) -> Floats:
    """A row of weights for each column of `wanted`, with the threshold last."""
    means, middle = sources.mean(axis=0), wanted.mean(axis=0)
    centred = sources - means
    products = (centred.T @ centred).astype(float)
    products[np.diag_indices_from(products)] += 1 + 1e-5 * products.diagonal()  # More than 32 bits' error.
    slopes = np.linalg.solve(products, centred.T @ (wanted - middle).astype(np.float32))
    return np.column_stack([slopes.T, middle - means @ slopes])
