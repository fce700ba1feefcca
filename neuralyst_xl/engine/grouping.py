"""Reductions over the rows of each group, and over the values that are not gaps. Groups count from 0."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Floats, Indexes


def max_by_group(groups: Indexes, values: Floats | Indexes, count: int) -> Floats:
    """-inf for a group that has no rows."""
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, groups, values.astype(np.float64))
    return largest


def min_by_group(groups: Indexes, values: Floats | Indexes, count: int) -> Floats:
    """inf for a group that has no rows."""
    return -max_by_group(groups, -values, count)


def mean_by_group(groups: Indexes, values: NDArray[Any], count: int = 0, otherwise: float = np.nan) -> Floats:
    return _divide(np.bincount(groups, values, count), np.bincount(groups, minlength=count), otherwise)


def mean_of_known(
    values: Floats, axis: int | tuple[int, ...] | None = None, otherwise: Floats | float = np.nan
) -> Floats:
    """Like `np.nanmean`, but it gives `otherwise`, and no warning, where every value is NaN."""
    return _divide(np.nansum(values, axis), (~np.isnan(values)).sum(axis), otherwise)


def _divide(sums: Any, counts: Indexes, otherwise: Floats | float) -> Floats:
    return np.where(counts > 0, sums / np.maximum(counts, 1), otherwise)


def rank_within_groups(groups: Indexes, times: Floats | Indexes | None = None) -> Indexes:
    """Each row's index in its group, by its time or else top down."""
    order = np.argsort(groups, kind="stable") if times is None else np.lexsort((times, groups))
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def number_by_appearance(groups: Indexes) -> Indexes:
    """The same groups, numbered from 0 in the order of their first rows."""
    _, firsts, codes = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes]


def find_commonest(values: NDArray[Any], at_most: int) -> NDArray[Any]:
    """The most frequent values, in ascending order. A tie goes to the smaller."""
    distinct, counts = np.unique(values, return_counts=True)
    return np.sort(distinct[np.argsort(-counts, kind="stable")[:at_most]])
