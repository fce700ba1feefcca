"""How far the errors reach on each side, row by row: a quantile forest on the out-of-fold errors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.teachers.tree_kernels import add_tree, grow_tree
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles

COVERAGE = 0.9
_TAIL = (1 - COVERAGE) / 2
_DEPTH, _MIN_LEAF, _TRIES, _BAG = 12, 5, 12, 0.75
_LEVELS = (0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.975, 0.99, 1)
_LEVEL_WEIGHT = 0.05  # The shares below each level are carried along, and hardly steer the cuts.
# Powers of the local mean error and of the local quantile, and how many rows' worth favour a half of each.
_POWERS = [
    (total - own, own) for total, own in product((0.25, 0.5, 0.75, 1, 1.2, 1.4), (0, 0.25, 0.5, 0.75, 1))
]
_PRIOR_ROWS = 20
_CACHED_ROWS = 250  # So many stay in the processor's cache while every tree is walked.
_FEWEST_FOR_TWO_SIDES = 120  # With fewer errors, one tail has too few to be measured alone.


@dataclass(frozen=True)
class Reach:
    """Each has two columns: the distances below and above the output."""

    held_out: Floats  # Out of bag.
    predict: Callable[[Singles, Floats], Floats]  # From coded rows and their outputs.


def find_conformal_quantile(scores: Floats, share: float = COVERAGE) -> float:
    """The size that a new score stays within, in this share of cases."""
    return float(
        np.quantile(scores, min(1.0, share * (scores.size + 1) / scores.size), method="inverted_cdf")
    )


def fit_reach(
    coded: Singles, outputs: Floats, errors: Floats, groups: Indexes, trees: int, random: np.random.Generator
) -> Reach:
    """Normalised conformal prediction. An error is the actual value less the output; not all may be 0."""
    ordered, unit = np.sort(outputs), float(np.abs(errors).mean())
    errors = errors / unit
    levels = np.quantile(errors, _LEVELS)

    def describe(rows: Singles, predicted: Floats) -> Singles:
        # The output says most about the error, so it is offered to the cuts as often as a sixth of the rest.
        ranks = np.searchsorted(ordered, predicted)[:, None] / len(ordered)
        return np.hstack([rows, np.tile(ranks, max(1, rows.shape[1] // 6))], dtype=np.float32)

    sizes = np.minimum(np.abs(errors), np.quantile(np.abs(errors[errors != 0]), 0.99))
    moments = np.column_stack([sizes, *(np.where(side, sizes**2, 0) for side in (errors < 0, errors > 0))])
    moments /= np.maximum(moments.std(axis=0), 0.1) * (1, 1.5, 1.5)
    wanted = np.hstack([moments, _LEVEL_WEIGHT * (errors[:, None] <= levels)])
    out_of_bag, average = _fit_forest(describe(coded, outputs), wanted, groups, trees, random)

    def measure(means: Floats) -> Floats:
        """By row and side, the logarithms of the local mean error and of the local quantile."""
        size, below = means[:, :1] / moments[:, 0].mean() + 0.02, means[:, 3:] / _LEVEL_WEIGHT
        steps = np.diff(below) + 1e-6
        low, high = (
            levels[0] + ((share - below[:, :-1]) / steps).clip(0, 1) @ np.diff(levels)
            for share in (_TAIL, 1 - _TAIL)
        )
        tails = np.column_stack([-low, high]).clip(0) / max(-levels[3], levels[-4], 0.1)
        return np.log(np.stack(np.broadcast_arrays(size, tails + 0.3 * size), axis=2))

    measured, sides = measure(out_of_bag), np.column_stack([-errors, errors])
    powers = np.array([_choose_powers(measured[:, side], sides[:, side]) for side in range(2)])
    scales = np.exp((measured * powers).sum(axis=2))
    factors = unit * _find_factors(sides / scales)
    return Reach(
        factors * scales,
        lambda rows, predicted: (
            factors * np.exp((measure(average(describe(rows, predicted))) * powers).sum(axis=2))
        ),
    )


def compute_pinball_losses(errors: Floats, reach: Floats) -> Floats:
    """The loss that is least where one error in twenty is beyond the reach."""
    return np.maximum((1 - _TAIL) * (errors - reach), _TAIL * (reach - errors))


def _find_factors(scores: Floats) -> Floats:
    """For each side, the conformal quantile of the errors over their scales."""
    both = find_conformal_quantile(scores.max(axis=1))
    if len(scores) < _FEWEST_FOR_TWO_SIDES:
        return np.full(2, max(both, 1e-3))
    each = [find_conformal_quantile(side, 1 - _TAIL) for side in scores.T]
    return np.maximum(each, max(0.1 * both, 1e-3))  # The interval holds the output, however biased that is.


def _choose_powers(measured: Floats, errors: Floats) -> tuple[float, float]:
    def loss(powers: tuple[float, float]) -> float:
        scales = np.exp(measured @ powers)
        reach = scales * np.quantile(errors / scales, 1 - _TAIL)
        distance = (sum(powers) - 1) ** 2 + (powers[1] - 0.5) ** 2
        return float(
            compute_pinball_losses(errors, reach).mean() * (1 + _PRIOR_ROWS * distance / len(errors))
        )

    return min(_POWERS, key=loss)


def _fit_forest(
    coded: Singles, wanted: Floats, groups: Indexes, count: int, random: np.random.Generator
) -> tuple[Floats, Callable[[Singles], Floats]]:
    """Extremely randomised trees: each row's out-of-bag means, and a function that gives new rows' means."""
    columns = np.ascontiguousarray(coded.T)
    gradients = np.hstack([wanted, np.ones((len(coded), 1))], dtype=np.float32)
    trees, sums, counts = [], np.zeros(wanted.shape), np.zeros((len(coded), 1))
    distinct, groups = np.unique(groups, return_inverse=True)
    for _ in range(count):
        # A group is in or out as a whole, or its rows would give away each other's errors.
        is_in = np.isin(groups, random.permutation(len(distinct))[: max(1, int(_BAG * len(distinct)))])
        bag, rest = (np.flatnonzero(rows).astype(np.int64) for rows in (is_in, ~is_in))
        seed = int(random.integers(2**31))
        trees.append(grow_tree(columns, gradients, bag, _DEPTH, _MIN_LEAF, 1e-6, _TRIES, seed))
        own = np.zeros((len(rest), wanted.shape[1]), np.float32)
        add_tree(trees[-1], coded[rest], 1.0, own)
        sums[rest] += own
        counts[rest] += 1

    def average(rows: Singles) -> Floats:
        means = np.zeros((len(rows), wanted.shape[1]), np.float32)
        for start, tree in product(range(0, len(rows), _CACHED_ROWS), trees):
            part = slice(start, start + _CACHED_ROWS)
            add_tree(tree, rows[part], 1 / count, means[part])
        return means.astype(float)

    return sums / counts.clip(1), average
