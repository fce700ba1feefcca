"""Similarity and distance between rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.codes import code_column, count_codes, measure_chance_of_match, rank_codes

Pairs = tuple[Indexes, Indexes]


@dataclass(frozen=True, eq=False)
class CodedColumn:
    column: FrameColumn

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return not self.column.kind.holds_strings

    @cached_property
    def codes(self) -> Indexes:
        return code_column(self.column)

    @cached_property
    def ranks(self) -> Floats:
        return rank_codes(self.codes)

    @cached_property
    def count(self) -> int:
        return count_codes(self.codes)

    @cached_property
    def chance(self) -> float:
        return measure_chance_of_match(self.codes)

    def measure_distances(self, some: Indexes, others: Indexes) -> Floats:
        """Squared, from each of some rows to each of others. Unlike symbols are half the ranks apart."""
        if self.is_number:
            return np.square(self.ranks[some, None] - self.ranks[others])
        return np.where(self.codes[some, None] == self.codes[others], 0.0, 0.25)

    def measure_agreement(self, pairs: Pairs) -> float:
        """Cohen's kappa: 1 if the rows of every pair have one value, and 0 if as many do as by chance."""
        if not len(pairs[0]) or self.chance == 1:
            return 0.0
        agreed = float(np.mean(self.codes[pairs[0]] == self.codes[pairs[1]]))
        return (agreed - self.chance) / (1 - self.chance)

    def measure_similarity(self, pairs: Pairs) -> float:
        """The same for symbols. For numbers, the correlation of their ranks."""
        return correlate_pairs(self.ranks, pairs) if self.is_number else self.measure_agreement(pairs)


def correlate_pairs(values: Floats, pairs: Pairs) -> float:
    """The intraclass correlation: 1 less the variance within the pairs, as a share of all the variance."""
    if not len(pairs[0]) or (variance := float(values.var())) < 1e-12:
        return 0.0
    return 1 - float(np.mean((values[pairs[0]] - values[pairs[1]]) ** 2)) / (2 * variance)


def pair_within(groups: Indexes, order: Indexes | None = None, lag: int = 1) -> Pairs:
    """Each row with the one `lag` after it in its group. `order` lists the rows group by group."""
    order = np.argsort(groups, kind="stable") if order is None else order
    is_pair = groups[order[:-lag]] == groups[order[lag:]]
    return order[:-lag][is_pair], order[lag:][is_pair]


def measure_square_distances(points: Floats, others: Floats) -> Floats:
    """From each point to each of the others. Rounding may leave one a little below 0."""
    squares = points @ (-2 * others.T)
    squares += (others**2).sum(axis=1)
    squares += (points**2).sum(axis=1, keepdims=True)
    return squares
