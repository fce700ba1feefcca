"""Seeded samples, hold-outs and k-fold splits of rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import Examples
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.errors import NeuralystError

_Rows = TypeVar("_Rows", bound=NDArray[Any] | Examples)

_FIRST_WINDOW = 0.4  # In time order, the share of the rows that no fold holds out.


@dataclass(frozen=True)
class Fold:
    train: Indexes
    held_out: Indexes


def sample(rows: _Rows, at_most: int, random: np.random.Generator | None = None) -> _Rows:
    """A sample without replacement, in the rows' order. With no `random`, it depends only on their count."""
    if len(rows) <= at_most:
        return rows
    chosen = (random or np.random.default_rng(0)).choice(len(rows), at_most, replace=False)
    return cast(_Rows, rows[np.sort(chosen)])


def hold_out_last(count: int, share: float) -> Mask:
    return np.arange(count) >= count - _count_held_out(count, share)


def hold_out_latest(times: Floats, share: float) -> Mask:
    """About a share of the rows. Rows of one time stay together, unless there is no other time."""
    distinct, sizes = np.unique(times, return_counts=True)
    wanted = _count_held_out(len(times), share)
    if len(distinct) < 2 or not wanted:
        return hold_out_last(len(times), share)
    later = len(times) - np.cumsum(sizes)[:-1]
    return times > distinct[np.abs(later - wanted).argmin()]


def hold_out_stratified(strata: Indexes, share: float, random: np.random.Generator) -> Mask:
    """The same share of each stratum, as nearly as can be. Each keeps at least one row."""
    order = random.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    _, firsts, sizes = np.unique(strata[order], return_index=True, return_counts=True)
    rank = np.arange(len(order)) - np.repeat(firsts, sizes)
    # Rows are taken by how far through their stratum they stand, so any first part of them is stratified.
    progress = np.where(rank == np.repeat(sizes - 1, sizes), np.inf, (rank + 0.5) / np.repeat(sizes, sizes))
    chosen = np.lexsort((random.random(len(order)), progress))[: _count_held_out(len(order), share)]
    held_out = np.zeros(len(order), bool)
    held_out[order[chosen[np.isfinite(progress[chosen])]]] = True
    return held_out


def hold_out_groups(groups: Indexes, share: float, random: np.random.Generator) -> Mask:
    """Groups in a random order, each taken if that comes nearer to the share. One always stays."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    wanted, held_out = _count_held_out(len(groups), share), np.zeros(len(sizes), bool)
    missing = wanted
    for group in random.permutation(len(sizes)).tolist():
        if sizes[group] < 2 * missing and wanted - missing + sizes[group] < len(groups):
            held_out[group] = True
            missing -= sizes[group]
    if wanted and not held_out.any() and len(sizes) > 1:
        held_out[sizes.argmin()] = True
    return held_out[codes]


def hold_out_among(
    strata: Indexes, groups: Indexes | None, share: float, among: Mask, random: np.random.Generator
) -> Mask:
    """A share of the rows `among`: whole groups if there are groups, and otherwise stratified."""
    held_out = np.zeros(len(among), bool)
    if groups is None:
        held_out[among] = hold_out_stratified(strata[among], share, random)
    else:
        held_out[among] = hold_out_groups(groups[among], share, random)
    return held_out


def hold_out_in_turn(
    strata: Indexes, groups: Indexes | None, parts: int, random: np.random.Generator
) -> Iterator[Mask]:
    """Disjoint hold-outs, each drawn from the rows that are left. With few groups, some are empty."""
    unused = np.ones(len(strata), bool)
    for parts_left in range(parts, 0, -1):
        held_out = hold_out_among(strata, groups, 1 / parts_left, unused, random)
        yield held_out
        unused &= ~held_out


def split_k_fold(
    count: int,
    folds: int,
    random: np.random.Generator,
    *,
    strata: Indexes | None = None,
    groups: Indexes | None = None,
    in_time_order: bool = False,
) -> Iterator[Fold]:
    """K-fold splits of `count` rows: shuffled, stratified, by group, or with an expanding window.

    A group is never divided, unless it is the only one, and is in the stratum of its first row. In time
    order a fold trains on earlier rows only, and the latest fold comes first. A fold with an empty side is
    left out.
    """
    rows = np.arange(count)
    if groups is None or not np.ptp(groups):
        groups = rows
    _, firsts, units = np.unique(groups, return_index=True, return_inverse=True)
    if in_time_order:
        lateness = firsts.argsort().argsort() / max(len(firsts) - 1, 1)
        blocks = np.ceil((lateness - _FIRST_WINDOW) / (1 - _FIRST_WINDOW) * folds).clip(0, folds)[units]
        choices = ((blocks < block, blocks == block) for block in range(folds, 0, -1))
    else:
        unit_strata = np.zeros_like(firsts) if strata is None else strata[firsts]
        assigned = np.lexsort((random.random(len(firsts)), unit_strata)).argsort()[units] % folds
        choices = ((assigned != fold, assigned == fold) for fold in range(folds))
    return (
        Fold(rows[train], rows[held_out]) for train, held_out in choices if train.any() and held_out.any()
    )


def make_strata(target: NDArray[Any], is_symbol: bool) -> Indexes:
    """A stratum for each symbol's code, or for each decile of a number."""
    if is_symbol:
        return target.astype(np.intp)
    return target.argsort(kind="stable").argsort() * 10 // len(target)


def check_shares(test: float, validate: float) -> None:
    if not (test >= 0 and validate >= 0 and test + validate < 1):
        raise NeuralystError(
            f"A TEST share of {test:g} and a VALIDATE share of {validate:g} cannot be held out.",
            "Give shares from 0 up, such as 0.2, that add up to less than 1.",
        )


def choose_split(settings: Settings, has_symbols: bool) -> str:
    if settings.in_time_order:
        if settings.split not in ("Auto", "Time"):
            cause = f"With a window or lags the split must be in time order, but Split is {settings.split}."
            raise NeuralystError(cause, "Set Split to Auto or Time.")
        return "Time"
    if settings.split == "Group" and not settings.group_by:
        raise NeuralystError(
            "Split is Group, but Group By names no column.",
            "Name one in Group By (neuralyst setup BOOK --group COLUMN).",
        )
    if settings.group_by:
        return "Group"
    return settings.split if settings.split != "Auto" else "Stratified" if has_symbols else "Random"


def _count_held_out(count: int, share: float) -> int:
    return min(max(round(count * share), 1), count - 1) if share and count else 0
