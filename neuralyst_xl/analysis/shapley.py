"""Interventional Shapley values of a network's input columns: exact, or by antithetic permutation sampling.

The first layer is a sum with one term for each column. So a row that takes some columns from one row and
the rest from another is never encoded: its first layer is added up from the terms of the two.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from neuralyst_xl.analysis.levels import read_levels
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.engine.maths import NumpyMaths, Term

_CELLS_AT_ONCE = 1 << 16  # Stays in the processor's cache.
_LARGEST_TERM = 1e15  # Its square is still a 32-bit number.
_PRODUCTS_PER_ACTIVATION = 100  # What one neuron's activation costs, in multiplications.


class _SingleMaths(NumpyMaths):
    """Keeps to 32 bits. An exponential may overflow, since every activation divides by it."""

    def exp(self, x: Term) -> Term:
        return np.exp(x)

    def at_least(self, x: Term, level: float) -> Term:
        return (x >= level).astype(np.float32)


_SINGLE = _SingleMaths()


class ShapleyGame:
    """A coalition's payoff is the mean output with its columns from the row and the rest from the background.

    `groups` lists each column's inputs. A column that has no weight takes no part, and gets exactly 0.
    """

    def __init__(self, graph: InferenceGraph, groups: Sequence[Sequence[int]], background: Floats) -> None:
        self._graph, self._columns = graph, len(groups)
        first, later = graph.layers[0], graph.layers[1:]
        own = first.weights if first.direct is None else first.weights + first.direct
        # All that the features feed: the first layer, and then each direct path.
        self._weights = np.vstack([own, *(layer.direct for layer in later if layer.direct is not None)])
        sources, is_used = np.array([feature.source for feature in graph.features]), self._weights.any(axis=0)
        features = [np.flatnonzero(np.isin(sources, group) & is_used) for group in groups]
        self._players = [column for column, each in enumerate(features) if len(each)]
        self._features = [features[column] for column in self._players]
        self._later = [np.ascontiguousarray(layer.weights.T, np.float32) for layer in later]
        self._background = self._compute_terms(background)

    @property
    def players(self) -> int:
        return len(self._players)

    @property
    def exact_cost(self) -> float:
        """Of one row, in multiplications."""
        return 2.0 ** min(self.players, 64) * len(self._background) * estimate_pass_cost(self._graph)

    @property
    def round_cost(self) -> float:
        """Of one round of sampling for one row."""
        return 2.0 * max(self.players, 1) * len(self._background) * estimate_pass_cost(self._graph)

    def solve_exactly(self, inputs: Floats, symbols: Indexes) -> Floats:
        """By row, column and target, from every coalition. `symbols` has a row of them for each row."""
        count, players = len(self._background), self.players
        members = (np.arange(2**players)[:, None] >> np.arange(players)) & 1
        shares = np.array([1 / (players * math.comb(players - 1, size)) for size in range(players)] + [0.0])
        sizes = members.sum(axis=1, keepdims=True)
        weights = np.where(members, shares[sizes - 1], -shares[sizes]).T
        inside = members.astype(np.float32)
        outside = (1 - inside) @ self._background
        step = max(1, _CELLS_AT_ONCE // outside[0].size)
        values = np.zeros((len(inputs), self._columns, len(self._graph.heads)))
        for index, terms in enumerate(self._iterate_terms(inputs)):
            own = inside @ terms
            payoffs = sum(
                self._finish(own + outside[start : start + step], symbols[index]).sum(axis=0)
                for start in range(0, count, step)
            )
            values[index, self._players] = weights @ payoffs / count
        return values

    def solve_by_sampling(self, inputs: Floats, symbols: Indexes, rounds: int, seed: int = 0) -> Floats:
        """Likewise. In a round, each background row turns into the row in one random order and its reverse.

        Such a pair is exact for whatever involves no more than two columns at once.
        """
        count, players = len(self._background), self.players
        values = np.zeros((len(inputs), self._columns, len(self._graph.heads)))
        random, paths = np.random.default_rng(seed), np.arange(2 * count)
        step = max(1, _CELLS_AT_ONCE // (len(paths) * len(self._weights)))
        starts = np.tile(self._background.sum(axis=1), (2, 1))
        for _ in range(rounds):
            orders = random.permuted(np.tile(np.arange(players), (count, 1)), axis=1)
            orders = np.vstack([orders, orders[:, ::-1]]).T
            leaving = self._background[paths % count, orders]
            places = np.argsort(orders, axis=0)
            for index, terms in enumerate(self._iterate_terms(inputs)):
                sums = np.empty((players + 1, *starts.shape), np.float32)
                sums[0] = starts
                np.subtract(terms[orders], leaving, out=sums[1:])
                for place in range(players):
                    sums[place + 1] += sums[place]
                payoffs = [
                    self._finish(sums[at : at + step], symbols[index]) for at in range(0, len(sums), step)
                ]
                values[index, self._players] += np.diff(np.vstack(payoffs), axis=0)[places, paths].mean(
                    axis=1
                )
        return values / rounds

    def _compute_terms(self, inputs: Floats) -> Singles:
        """What each column adds to each sum that the features feed: by row, column and neuron."""
        features = self._graph.compute_features(inputs)
        terms = np.empty((len(inputs), self.players, len(self._weights)), np.float32)
        for player, own in enumerate(self._features):
            terms[:, player] = (features[:, own] @ self._weights[:, own].T).clip(
                -_LARGEST_TERM, _LARGEST_TERM
            )
        return terms

    def _iterate_terms(self, inputs: Floats) -> Iterator[Singles]:
        step = max(1, 64 * _CELLS_AT_ONCE // max(self._background[0].size, len(self._graph.features)))
        for start in range(0, len(inputs), step):
            yield from self._compute_terms(inputs[start : start + step])

    def _finish(self, sums: Singles, symbols: Indexes) -> Floats:
        """Run the rest of the network. The last axis goes from neurons to targets."""
        layers, flat = self._graph.layers, sums.reshape(-1, sums.shape[-1])
        taken = len(layers[0].thresholds)
        signal: Term = flat[:, :taken]
        with np.errstate(over="ignore"):
            for depth, layer in enumerate(layers):
                signal = signal @ self._later[depth - 1] if depth else signal
                signal = signal + layer.thresholds.astype(np.float32)
                if depth and layer.direct is not None:
                    signal += flat[:, taken : taken + len(layer.direct)]
                    taken += len(layer.direct)
                if layer.activation:
                    signal = layer.activation(_SINGLE, signal if layer.gain == 1 else layer.gain * signal)
        predictions = self._graph.read_heads(signal.astype(np.float64))
        return read_levels(predictions, symbols).reshape(*sums.shape[:-1], -1)


def estimate_pass_cost(graph: InferenceGraph) -> int:
    """Of running the network on from its first sums, in multiplications."""
    neurons = sum(len(layer.thresholds) for layer in graph.layers)
    return sum(layer.weights.size for layer in graph.layers[1:]) + _PRODUCTS_PER_ACTIVATION * (neurons + 8)
