"""Rows that the table lacks, for the student to learn from: synthetic rows, and rows with gaps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.matrix import compute_squared_distances
from neuralyst_xl.engine.algorithms.automatic.task import FoldData
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.encoding.columns import BLANK, ColumnEncoding, DatePart
from neuralyst_xl.engine.encoding.dates import YEAR
from neuralyst_xl.engine.splits import sample

_NEIGHBOURS = 12
_FUTURE_SHARE = 0.2


def augment(fold_data: FoldData, count: int, random: np.random.Generator) -> Floats:
    """Data augmentation: a third each by swap noise, swaps with a neighbour, and mixup with one."""
    sources = sample(np.arange(fold_data.size), min(count // 2, 4_000))
    rows = fold_data.rows[sources]
    picks = random.integers(len(rows), size=count)
    neighbours = _find_neighbours(fold_data, sources)
    synthetic, near = rows[picks], rows[random.permuted(neighbours[picks], axis=1)[:, 0]]
    (swapped, traded, moved), (_, partners, ends) = (
        [each[turn::3] for turn in range(3)] for each in (synthetic, near)
    )

    anywhere = np.take_along_axis(rows, random.integers(len(rows), size=swapped.shape), axis=0)
    np.copyto(swapped, anywhere, where=random.random(swapped.shape) < 0.2)
    np.copyto(traded, partners, where=random.random(traded.shape) < 0.35)

    mix = 0.6 * random.random((len(moved), 1))
    between = moved * (1 - mix) + ends * mix
    is_smooth = [
        not c.is_symbol and not c.date_parts and len(np.unique(column)) > 2
        for c, column in zip(fold_data.inputs, rows.T, strict=True)
    ]
    np.copyto(moved, ends, where=random.random(moved.shape) < mix)
    np.copyto(moved, between, where=np.array(is_smooth) & ~np.isnan(between))
    for encoding, column, real in zip(fold_data.inputs, synthetic.T, rows.T, strict=True):
        if encoding.date_parts:
            column[::2] = _move_dates(encoding, column[::2], real, random)
    return synthetic


def _move_dates(encoding: ColumnEncoding, dates: Floats, real: Floats, random: np.random.Generator) -> Floats:
    """To days that no row has, and some to the cycle after the last, so that the student learns those too."""
    last = np.max(real, where=~np.isnan(real), initial=encoding.low)
    cycle = YEAR if DatePart.SEASON in encoding.date_parts else 7.0
    ahead = (np.floor((last - dates) / cycle) + 1) * cycle
    days = np.where(random.random(len(dates)) < _FUTURE_SHARE, np.round(ahead), 0.0)
    if DatePart.WEEKDAY in encoding.date_parts:
        days += random.integers(-3, 4, len(dates))
    return dates + days


def make_gaps(inputs: Sequence[ColumnEncoding], rows: Floats, random: np.random.Generator) -> Floats:
    """Each row loses its own share of its cells, and a fifth of them lose all."""
    gapped = np.where(random.random(rows.shape) < 1.25 * random.random((len(rows), 1)), np.nan, rows)
    is_lost = np.isnan(gapped) & ~np.isnan(rows) & ~np.isnan(gapped).all(axis=1, keepdims=True)
    for encoding, column, lost in zip(inputs, gapped.T, is_lost.T, strict=True):
        if encoding.another and BLANK in encoding.symbols:  # A gap is then a symbol, and no lack of one.
            column[lost] = encoding.another
    return gapped


def _find_neighbours(fold_data: FoldData, sources: Indexes) -> Indexes:
    coded, count = fold_data.coded[sources], min(_NEIGHBOURS, len(sources))
    parts = np.array_split(coded, len(coded) // 256 + 1)
    return np.concatenate(
        [np.argpartition(compute_squared_distances(part, coded), count - 1)[:, :count] for part in parts]
    )
