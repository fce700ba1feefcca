"""Encoded rows as the matrices that models are trained on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Floats, Singles
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.extras import is_used
from neuralyst_xl.engine.encoding.standard import build_features, fit_scaling
from neuralyst_xl.engine.graph import Feature, InferenceGraph
from neuralyst_xl.engine.splits import sample

MOST_TOTAL_BINS = 200  # Of all inputs together: each is a cell in the live formulas.
_CELLS_AT_ONCE = 1 << 19
_MOST_MEASURED = 20_000  # Rows enough to find a quantile.
_FAR = 1e15


class FeatureMatrix:
    """Features less their means over some rows, in 32 bits."""

    def __init__(self, inputs: Sequence[ColumnEncoding], features: Sequence[Feature], rows: Floats) -> None:
        self._graph = InferenceGraph(tuple(inputs), tuple(features), (), ())
        self.width = len(features)
        self.sources = [feature.source for feature in features]
        self.means = np.zeros(self.width)
        self.means = self(sample(rows, 4 * _CELLS_AT_ONCE // self.width)).mean(axis=0, dtype=np.float64)

    def __call__(self, rows: Floats) -> Singles:
        coded = np.empty((len(rows), self.width), np.float32)
        step = max(1024, _CELLS_AT_ONCE // self.width)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            coded[part] = (self._graph.compute_features(rows[part]) - self.means).clip(-_FAR, _FAR)
        return coded


def fit_bins(
    inputs: Sequence[ColumnEncoding], rows: Floats, most_bins: int, most_total_bins: int
) -> tuple[ColumnEncoding, ...]:
    """The encodings, with scaling and quantile bins fitted to `rows`. A wide table gets fewer bins."""
    bins = min(most_bins, most_total_bins // max(1, sum(not c.is_symbol and is_used(c) for c in inputs)))
    columns = sample(rows, _MOST_MEASURED).T
    return tuple(
        fit_scaling(encoding, column, bins) for encoding, column in zip(inputs, columns, strict=True)
    )


def fit_feature_matrix(
    inputs: Sequence[ColumnEncoding], rows: Floats, most_bins: int = 0, most_total_bins: int = 0
) -> FeatureMatrix:
    """A matrix of the features that are not constant in these rows."""
    encodings = fit_bins(inputs, rows, most_bins, most_total_bins)
    features = build_features(encodings, gap_flags=True)
    graph = InferenceGraph(encodings, tuple(features), (), ())
    varies = np.ptp(graph.compute_features(sample(rows, 8 * _CELLS_AT_ONCE // len(features))), axis=0) > 0
    return FeatureMatrix(
        encodings, [features[index] for index in np.flatnonzero(varies)] or features[:1], rows
    )


def compute_squared_distances(left: NDArray[Any], right: NDArray[Any]) -> Floats:
    """From each row of `left` to each row of `right`."""
    distances = left @ (-2 * right.T)
    distances += np.square(left).sum(axis=1, keepdims=True)
    distances += np.square(right).sum(axis=1)
    return np.maximum(distances, 0, out=distances)
