"""Moves networks into the loop's layout and back."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from neuralyst_xl.engine.algorithms.backpropagation.kernels import state
from neuralyst_xl.engine.algorithms.vectors import VECTOR_BYTES
from neuralyst_xl.engine.arrays import Floats

LANES = VECTOR_BYTES // np.dtype(np.float32).itemsize


@dataclass(frozen=True)
class Learner:
    """One network, and how it learns."""

    columns: Sequence[int]  # The inputs that it uses.
    layers: Sequence[Floats]  # A row for each neuron, threshold last.
    learning_rate: float
    momentum: float
    noise_share: float
    gain: float


class Pack:
    """One network in float64, or up to sixteen of one depth in float32."""

    def __init__(self, learners: Sequence[Learner], inputs: int, *, in_lanes: bool, keeps_best: bool) -> None:
        self.learners = learners
        self.dtype = np.dtype(np.float32 if in_lanes else np.float64)
        self.width = VECTOR_BYTES // self.dtype.itemsize
        self.lanes = self.width if in_lanes else 1
        self.per_vector = self.width // self.lanes  # Neurons in a vector.
        depths = zip(*(learner.layers for learner in learners), strict=True)
        self.sizes = [inputs, *(max(map(len, layers)) for layers in depths)]
        self._padded_sizes = [math.ceil(size / self.per_vector) * self.width for size in self.sizes]
        self.network = self._allocate(keeps_best)
        for lane, learner in enumerate(learners):
            self._place(lane, learner)

    def extract_weights(self, lane: int, packed: Any) -> Floats:
        """One network's flat weights, from `network.weights` or `network.best`."""
        return np.concatenate(
            [packed[indexes].ravel() for indexes in self._index_weights(lane)], dtype=np.float64
        )

    def _allocate(self, keeps_best: bool) -> state.KernelWeights:
        layers = np.zeros(len(self.sizes), state.LAYER)
        neurons = sum(self._padded_sizes)
        counts = [
            neurons,
            *(room * size for room, size in zip(self._padded_sizes, self.sizes[1:], strict=False)),
        ]
        layers["start"] = np.cumsum(self._padded_sizes) - self._padded_sizes
        layers["end"] = layers["start"] + np.array(self.sizes) * self.lanes
        layers["weights"] = np.cumsum(counts) - counts
        weights, spread = sum(counts), neurons * self.per_vector
        best = weights if keeps_best else 0
        lengths = [weights, weights, best, 2 * neurons, neurons, neurons, spread, spread]
        lengths.append(state.SETTING_COUNT * self.width)
        # One block, so that every vector starts on a cache line.
        block = np.zeros(sum(lengths) + self.width, self.dtype)
        skipped = -block.ctypes.data % VECTOR_BYTES // self.dtype.itemsize
        return state.KernelWeights(layers, *np.split(block[skipped:], np.cumsum(lengths))[:-1])

    def _find_neurons(self, lane: int) -> list[Any]:
        """For each layer, where a network's neurons lie from the layer's start."""
        learner = self.learners[lane]
        neurons = [np.array(learner.columns), *(np.arange(len(layer)) for layer in learner.layers)]
        return [numbers * self.lanes + lane for numbers in neurons]

    def _index_weights(self, lane: int) -> Iterator[Any]:
        """For each layer, where a network's weights are kept."""
        for depth, (sources, neurons) in enumerate(pairwise(self._find_neurons(lane))):
            layer = self.network.layers[depth + 1]
            rows = layer["weights"] + np.arange(len(neurons)) * self._padded_sizes[depth]
            yield np.column_stack([rows[:, None] + sources, layer["start"] + neurons])

    def _place(self, lane: int, learner: Learner) -> None:
        network = self.network
        for indexes, layer in zip(self._index_weights(lane), learner.layers, strict=True):
            network.weights[indexes] = layer
        for start, offsets in zip(network.layers["start"], self._find_neurons(lane), strict=True):
            network.present[start + offsets] = 1
        settings = network.settings.reshape(-1, self.per_vector, self.lanes)[:, :, lane]
        settings[state.RATE] = (1 - learner.momentum) * learner.learning_rate
        settings[state.MOMENTUM] = learner.momentum
        settings[state.NOISE] = learner.noise_share
        settings[state.SIGNAL_SHARE] = 1 - learner.noise_share
        settings[state.GAIN] = learner.gain
