"""A network's nodes and weights, few enough to draw."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.graph import InferenceGraph, group_by_column

_MOST_NAMED, _MOST_HIDDEN = 14, 10


@dataclass(frozen=True)
class Wiring:
    """The strongest nodes of each layer, from the inputs to the outputs."""

    inputs: list[str]
    outputs: list[str]
    weights: list[Floats]  # Between two layers, with a row for each node of the later.
    sizes: list[int]  # Of each layer, with the nodes that are left out.
    is_merged: bool  # An input stands for several coded inputs.
    has_direct_path: bool


def summarise_wiring(graph: InferenceGraph) -> Wiring:
    first = graph.layers[0]
    weights = [first.weights + (0.0 if first.direct is None else first.direct)]
    weights += [layer.weights for layer in graph.layers[1:]]
    is_merged = len(graph.features) > max(_MOST_NAMED, len(group_by_column(graph.inputs)))
    if is_merged:
        inputs, weights[0] = _merge_columns(graph, weights[0])
    else:
        inputs = [feature.label for feature in graph.features]
    outputs = [name for head in graph.heads for name in head.neuron_names]
    weights[-1] = weights[-1][: len(outputs)]  # Any further neurons make the intervals.
    into, out_of = ([np.linalg.norm(each, axis=axis) for each in weights] for axis in (1, 0))
    strengths = [out_of[0], *(a * b for a, b in zip(into, out_of[1:], strict=False)), into[-1]]
    limits = [_MOST_NAMED, *[_MOST_HIDDEN] * (len(weights) - 1), _MOST_NAMED]
    kept = [np.sort(np.argsort(-s, kind="stable")[:most]) for s, most in zip(strengths, limits, strict=True)]
    return Wiring(
        [inputs[node] for node in kept[0]],
        [outputs[node] for node in kept[-1]],
        [
            each[np.ix_(later, earlier)]
            for each, (earlier, later) in zip(weights, pairwise(kept), strict=True)
        ],
        list(map(len, strengths)),
        is_merged,
        any(layer.direct is not None and layer.direct[: len(outputs)].any() for layer in graph.layers[1:]),
    )


def _merge_columns(graph: InferenceGraph, weights: Floats) -> tuple[list[str], Floats]:
    """What a number adds to a neuron from its MIN to its MAX; of symbols or lags, the one that adds most."""
    ends = graph.compute_features(np.array([[c.low for c in graph.inputs], [c.high for c in graph.inputs]]))
    sources, rises = np.array([feature.source for feature in graph.features]), ends[1] - ends[0]
    columns, merged = group_by_column(graph.inputs), []
    for group in columns.values():
        parts = [np.zeros((len(weights), 1))]
        for source in group:
            own = sources == source
            is_one_hot = graph.inputs[source].is_symbol and own.sum() > 1
            parts.append(weights[:, own] if is_one_hot else (weights[:, own] @ rises[own])[:, None])
        joined = np.hstack(parts)
        merged.append(joined[np.arange(len(joined)), np.abs(joined).argmax(axis=1)])
    return list(columns), np.column_stack(merged)
