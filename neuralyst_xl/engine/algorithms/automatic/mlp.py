"""A multilayer perceptron that is trained with AdamW in 32 bits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from neuralyst_xl.engine.algorithms.automatic import mlp_kernels
from neuralyst_xl.engine.algorithms.automatic.mlp_kernels import LANES, pad
from neuralyst_xl.engine.algorithms.dense import count_weights
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles

_WARM_UP = 0.05
_ROWS_AT_ONCE = 240


def _no_numbers() -> Singles:
    return np.empty(0, np.float32)


@dataclass(frozen=True)
class Objective:
    """The rows that a network learns, and what regularises it."""

    coded: Singles
    targets: Singles
    softmaxes: Sequence[slice]  # The outputs that are the probabilities of one target's symbols.
    decay: float
    noise: Singles = field(default_factory=_no_numbers)  # A pool of numbers to add to the inputs.
    kept: Singles = field(default_factory=_no_numbers)  # A pool of dropout's factors.
    noisy_rows: int = 0  # So many at the end of each batch have their errors clipped, and count for less.
    noisy_weight: float = 1.0


class MLP:
    """A layer is (source, neuron), with the thresholds as the last source. It has SiLU or ReLU."""

    def __init__(self, sizes: Sequence[int], is_relu: bool) -> None:
        self._sizes, self._is_relu, self._steps = np.array(sizes, np.int64), is_relu, 0
        shapes = [(sources + 1, pad(neurons)) for sources, neurons in pairwise(sizes)]
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        largest = max((pad(sources) * neurons for sources, neurons in pairwise(sizes[1:])), default=0)
        self._state = _allocate_aligned((6, max(ends[-1], largest)))
        self.weights = self._state[0]  # With padding.
        self.layers, self.gradients, decays = (
            [
                part.reshape(shape)[:, :neurons]
                for part, shape, neurons in zip(np.split(flat, ends), shapes, sizes[1:], strict=False)
            ]
            for flat in (self._state[0], self._state[1], self._state[4])
        )
        for layer in decays:
            layer[:-1] = 1
        self._signals, self._slopes = self._allocate_signals(0)

    def forward(self, coded: Singles) -> Singles:
        """The last layer's sums for one batch, whose signals are kept for `learn`."""
        self._fit_batch(len(coded))
        return self._forward(coded, self._signals, self._slopes)[-1, :, : self._sizes[-1]].copy()

    def learn(self, errors: Singles, rate: float, decay: float) -> None:
        """One step. `errors` is the gradient of each row's loss in the sums that `forward` gave."""
        self._slopes[-1, :, : self._sizes[-1]] = errors
        self._steps += 1
        mlp_kernels.backpropagate(self._state, self._sizes, self._signals, self._slopes, len(errors))
        mlp_kernels.step_adamw(self._state, self._steps, len(errors), rate, decay)

    def train(
        self, objective: Objective, batches: Indexes, rates: Floats, random: np.random.Generator
    ) -> None:
        """A step for each rate, on that row of `batches`."""
        self._fit_batch(batches.shape[1])
        mlp_kernels.train(
            *(self._state, self._sizes, self._is_relu, self._signals, self._slopes, self._steps),
            objective.coded,
            objective.targets,
            np.array([(span.start, span.stop) for span in objective.softmaxes], np.int64).reshape(-1, 2),
            *(objective.noise, objective.kept, objective.decay, objective.noisy_rows, objective.noisy_weight),
            *(np.ascontiguousarray(batches, np.int64), rates, int(random.integers(2**31))),
        )
        self._steps += len(rates)

    def predict(self, coded: Singles, layer: int = -1) -> Singles:
        """A layer's outputs; by default, the last one's sums. Several threads may ask at once."""
        signals, slopes = self._allocate_signals(min(len(coded), _ROWS_AT_ONCE))
        outputs = np.empty((len(coded), self._sizes[layer]), np.float32)
        for start in range(0, len(coded), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            outputs[part] = self._forward(coded[part], signals, slopes)[layer, :, : outputs.shape[1]]
        return outputs

    def _forward(self, coded: Singles, signals: Singles, slopes: Singles) -> Singles:
        signals[0, : len(coded), : coded.shape[1]] = coded
        mlp_kernels.forward(
            self.weights, self._sizes, self._is_relu, signals, slopes, len(coded), _no_numbers()
        )
        return signals[:, : len(coded)]

    def _fit_batch(self, rows: int) -> None:
        if self._signals.shape[1] != rows:
            self._signals, self._slopes = self._allocate_signals(rows)

    def _allocate_signals(self, rows: int) -> tuple[Singles, Singles]:
        # Rows that are an odd number of cache lines long do not evict each other.
        shape = (len(self._sizes), rows, pad(self._sizes.max() + 1) | LANES)
        return _allocate_aligned(shape), _allocate_aligned(shape)


def _allocate_aligned(shape: tuple[int, ...]) -> Singles:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(math.prod(shape) + LANES, np.float32)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + math.prod(shape)].reshape(shape)


def create_networks(
    count: int, sizes: Sequence[int], random: np.random.Generator, *, is_relu: bool = False
) -> list[MLP]:
    """Networks of one shape, with random weights."""
    networks = [MLP(sizes, is_relu) for _ in range(count)]
    for depth, (sources, neurons) in enumerate(pairwise(sizes)):
        drawn = random.standard_normal((count, sources + 1, neurons)) / math.sqrt(sources)
        drawn[:, -1] = random.uniform(-0.5, 0.5, (count, neurons))
        for network, layer in zip(networks, drawn, strict=True):
            network.layers[depth][:] = layer
    for network in networks:
        network.layers[-1][:-1] *= 0.1
        network.layers[-1][-1] = 0
    return networks


def schedule_rates(steps: int) -> Floats:
    """Cosine decay with a linear warm-up: the share of the learning rate at each step."""
    each = np.arange(steps)
    return np.minimum(1.0, (each + 1) / (_WARM_UP * steps)) * (1 + np.cos(np.pi * each / steps)) / 2


def estimate_step_seconds(sizes: Sequence[int], batch: int) -> float:
    """Roughly, the seconds that one network takes over one step. Budgets use it in place of a clock."""
    return 20e-6 + count_weights(sizes) * (batch * 0.06e-9 + 2e-9) + sum(sizes) * batch * 1.5e-9
