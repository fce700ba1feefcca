"""Recursive multi-step forecasting: each step's prediction is an input of the next."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.encoding.columns import UNSEEN
from neuralyst_xl.engine.encoding.rows import EncodedRows
from neuralyst_xl.engine.graph import InferenceGraph


def feed_forecasts(encoded: EncodedRows, graph: InferenceGraph) -> EncodedRows:
    """Past the last known target, each row's predictions stand in for its targets in the rows after it."""
    steps = encoded.steps_ahead
    if steps.max(initial=0) < 2:
        return encoded
    inputs, names = encoded.inputs.copy(), [target.name for target in encoded.model.targets]
    future = np.flatnonzero(steps)
    lagged = [
        (index, names.index(c.name), encoded.timeline.find_earlier(c.lag)[future])
        for index, c in enumerate(graph.inputs)
        if c.name in names
    ]
    forecasts = np.full((len(inputs), len(names)), np.nan)
    for step in np.unique(steps[future]).tolist():
        is_now = steps[future] == step
        rows = future[is_now]
        for index, target, earlier in lagged:
            sources = earlier[is_now]
            is_fed = (sources >= 0) & (steps[sources.clip(0)] > 0)
            inputs[rows[is_fed], index] = forecasts[sources[is_fed], target]
        for target, prediction in enumerate(graph.predict(inputs[rows])):
            forecasts[rows, target] = np.nan_to_num(prediction.values, nan=UNSEEN)
    return replace(encoded, inputs=inputs)
