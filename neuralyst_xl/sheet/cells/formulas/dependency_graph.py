"""Which formulas a change reaches, in time near to linear however long the chains or wide the ranges.

With the formulas' cells sorted by sheet, column and row, a range covers one run of them in each of its
columns. A segment tree over that order turns each run into a few nodes, and the question into plain
reachability: cell -> its ancestors in the tree -> the ranges that hold them -> the formulas that read those.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Integers

_ROW_BITS = 21
_COLUMN_BITS = 15


def cell_keys(sheet: Integers | int, column: Integers | int, row: NDArray[np.integer]) -> Integers:
    return (sheet << _COLUMN_BITS | column) << _ROW_BITS | row.astype(np.int64)


def find_dependents(
    changed: Integers, filled: Integers, read: Integers, readers: Integers
) -> NDArray[np.bool_]:
    """For each formula, whether it depends on a cell in `changed`, which holds cell keys.

    `filled` has a line for each formula, with the cells that it fills. `read` has a line for each range
    that the formula numbered in `readers` reads. A line is: sheet, top, left, bottom, right.
    """
    ranges, range_of_read = _distinct(read)
    cells, formula_of_cell = _cells(filled)
    first_range = 2 * len(cells)
    first_formula = first_range + len(ranges)
    tree_nodes, covering = _tree_cover(*_runs(ranges, cells), len(cells))
    below_root = np.arange(2, first_range)
    sources = [below_root, tree_nodes, first_range + range_of_read, first_formula + formula_of_cell]
    targets = [
        below_root // 2,
        first_range + covering,
        first_formula + readers,
        np.arange(len(cells), first_range),
    ]
    seeds = first_range + np.unique(_runs(ranges, np.sort(changed))[0])
    seen = _spread(seeds, np.concatenate(sources), np.concatenate(targets), first_formula + len(filled))
    return seen[first_formula:]


def _distinct(areas: Integers) -> tuple[Integers, Integers]:
    sheet, top, left, bottom, right = areas.T
    order = np.lexsort([cell_keys(sheet, left, top), cell_keys(sheet, right, bottom)])
    ordered = areas[order]
    is_new = np.diff(ordered, axis=0, prepend=-1).any(axis=1)
    indexes = np.empty(len(areas), np.int64)
    indexes[order] = np.cumsum(is_new) - 1
    return ordered[is_new], indexes


def expand_counts(counts: Integers) -> tuple[Integers, Integers]:
    """For counts 2 and 3: the owners 0 0 1 1 1, and the steps 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _cells(areas: Integers) -> tuple[Integers, Integers]:
    """The sorted keys of the cells in `areas`, and the area of each."""
    sheet, top, left, bottom, right = areas.T
    height = bottom - top + 1
    owners, steps = expand_counts(height * (right - left + 1))
    across, down = np.divmod(steps, height[owners])
    keys = cell_keys(sheet[owners], left[owners] + across, top[owners] + down)
    order = np.argsort(keys)
    return keys[order], owners[order]


def _runs(areas: Integers, keys: Integers) -> tuple[Integers, Integers, Integers]:
    """Each run of the sorted `keys` that an area covers: the area's number, and the run's start and stop."""
    sheet, top, left, bottom, right = areas.T
    columns = np.unique(keys >> _ROW_BITS)
    first = np.searchsorted(columns, sheet << _COLUMN_BITS | left)
    owners, steps = expand_counts(np.searchsorted(columns, sheet << _COLUMN_BITS | right, "right") - first)
    column_keys = columns[first[owners] + steps] << _ROW_BITS
    starts = np.searchsorted(keys, column_keys | top[owners])
    stops = np.searchsorted(keys, column_keys | bottom[owners], "right")
    return owners[stops > starts], starts[stops > starts], stops[stops > starts]


def _tree_cover(
    owners: Integers, starts: Integers, stops: Integers, leaves: int
) -> tuple[Integers, Integers]:
    """The tree nodes that make up each run, and their owners. Node n has the children 2n and 2n + 1."""
    nodes, node_owners = [starts[:0]], [owners[:0]]
    starts, stops = starts + leaves, stops + leaves
    while len(owners):
        odd_start, odd_stop = starts % 2 == 1, stops % 2 == 1
        nodes += [starts[odd_start], stops[odd_stop] - 1]
        node_owners += [owners[odd_start], owners[odd_stop]]
        starts, stops = (starts + 1) // 2, stops // 2
        going = starts < stops
        owners, starts, stops = owners[going], starts[going], stops[going]
    return np.concatenate(nodes), np.concatenate(node_owners)


def _spread(seeds: Integers, sources: Integers, targets: Integers, nodes: int) -> NDArray[np.bool_]:
    following = targets[np.argsort(sources)].data
    firsts = np.append(0, np.cumsum(np.bincount(sources, minlength=nodes))).data
    seen, pending = bytearray(nodes), seeds.tolist()
    while pending:
        node = pending.pop()
        if not seen[node]:
            seen[node] = True
            pending += following[firsts[node] : firsts[node + 1]]
    return np.frombuffer(seen, bool)
