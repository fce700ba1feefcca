"""Compiled loops that grow an extremely randomised tree and walk it: the best of some random cuts wins."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Singles
from neuralyst_xl.engine.jit import cached_njit

# For each node: its feature; its cut; its first child, or 0 in a leaf; its outputs; and what its cut gained.
Tree = tuple[NDArray[np.int32], Singles, NDArray[np.int32], Singles, Singles]

_TREE = "Tuple((int32[::1], float32[::1], int32[::1], float32[:, ::1], float32[::1]))"
# Compiled on import, so that a time limit is not spent on it.
_compiled = partial(cached_njit, nogil=True, fastmath=True)


@_compiled("(float32[::1], int64[::1], float32[:, ::1], float32[::1], float32[::1], float64, int64, float64)")
def _try_cut(
    column: Singles,
    rows: NDArray[np.integer[Any]],
    node_gradients: Singles,
    totals: Singles,
    values: Singles,
    position: float,
    min_leaf: int,
    l2: float,
) -> tuple[float, float]:
    """The gain of a cut at `position` of the way up the rows' values, and the cut."""
    low = high = column[rows[0]]
    for i in range(len(rows)):
        values[i] = column[rows[i]]
        low, high = min(low, values[i]), max(high, values[i])
    cut, below = np.float32(low + (high - low) * position), 0
    for i in range(len(rows)):
        below += values[i] <= cut  # Branch-free, here and below, so that the loop is vectorised.
    if min(below, len(rows) - below) < min_leaf:
        return -1.0, float(cut)
    gain = left_weight = 0.0
    for output in range(len(totals) - 1, -1, -1):
        left = np.float32(0)
        for i in range(len(rows)):
            left += node_gradients[output, i] * np.float32(values[i] <= cut)
        if output == len(totals) - 1:
            left_weight = float(left)
        else:
            right, right_weight = totals[output] - left, max(totals[-1] - left_weight, 0.0)
            gain += left**2 / (left_weight + l2) + right**2 / (right_weight + l2)
    return gain, float(cut)


@_compiled("(float32[:, ::1], float32[:, ::1], int64[::1], int64, int64, float64, int64, int64)")
def grow_tree(
    columns: Singles,
    gradients: Singles,
    rows: NDArray[np.integer[Any]],
    depth: int,
    min_leaf: int,
    l2: float,
    tries: int,
    seed: int,
) -> Tree:
    """A tree for `rows`, which it reorders. `gradients` has a column for each output, then the Hessian."""
    np.random.seed(seed)
    width, most = gradients.shape[1] - 1, min(2 * len(rows), 2 ** (depth + 1))
    features, children = np.zeros(most, np.int32), np.zeros(most, np.int32)
    cuts, gains = np.zeros(most, np.float32), np.zeros(most, np.float32)
    outputs = np.zeros((most, width), np.float32)
    starts, ends, depths = np.zeros(most, np.int64), np.zeros(most, np.int64), np.zeros(most, np.int64)
    node_gradients, totals = np.empty((width + 1, len(rows)), np.float32), np.empty(width + 1, np.float32)
    values, order = np.empty(len(rows), np.float32), np.arange(len(columns))
    ends[0], node, count = len(rows), 0, 1
    while node < count:
        node_rows, best = rows[starts[node] : ends[node]], 0.0
        for output in range(width, -1, -1):
            total = np.float32(0)
            for i in range(len(node_rows)):
                node_gradients[output, i] = gradients[node_rows[i], output]
                total += node_gradients[output, i]
            totals[output] = total
            if output < width:
                outputs[node, output] = total / (totals[width] + l2)
                best += total * outputs[node, output] * (1 + 1e-5)
        can_split = depths[node] < depth and len(node_rows) >= 2 * min_leaf
        for attempt in range(min(tries, 4 * len(node_rows)) if can_split else 0):
            index = attempt % len(order)
            other = index + int(np.random.random() * (len(order) - index))
            order[index], order[other] = order[other], order[index]
            position = np.random.random()
            gain, cut = _try_cut(
                columns[order[index]], node_rows, node_gradients, totals, values, position, min_leaf, l2
            )
            if gain > best:
                gains[node] += gain - best
                best, features[node], cuts[node], children[node] = gain, order[index], cut, count
        if children[node]:
            middle = 0
            for i in range(len(node_rows)):
                node_rows[i], node_rows[middle] = node_rows[middle], node_rows[i]
                middle += columns[features[node], node_rows[middle]] <= cuts[node]  # Branch-free.
            starts[count], ends[count + 1] = starts[node], ends[node]
            ends[count] = starts[count + 1] = starts[node] + middle
            depths[count] = depths[count + 1] = depths[node] + 1
            count += 2
        node += 1
    return features[:count], cuts[:count], children[:count], outputs[:count], gains[:count]


@_compiled(f"({_TREE}, float32[:, ::1], float32, float32[:, ::1])")
def add_tree(tree: Tree, coded: Singles, share: float, sums: Singles) -> None:
    """Add a share of the tree's outputs for each row to `sums`."""
    features, cuts, children, outputs, _ = tree
    for row in range(len(coded)):
        node = 0
        while children[node]:
            node = children[node] + (coded[row, features[node]] > cuts[node])  # Branch-free.
        for output in range(outputs.shape[1]):
            sums[row, output] += share * outputs[node, output]
