"""Compiled loops that train a multilayer perceptron on minibatches. They release the interpreter's lock.

`sizes` has the number of inputs, and then each layer's neurons. A layer's weights have a row for each source
and one for the thresholds, padded with zeros to whole vectors. `state` has a row each for the weights, their
gradient, its two moments, the flags of the weights that decay, and a transposed layer. `signals` and `slopes`
are by layer, row and neuron.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from neuralyst_xl.engine.algorithms.vectors import activate, broadcast, exceeds, load, prefetch, store, zeros
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles
from neuralyst_xl.engine.jit import cached_njit

LANES = 16
_BETA_1, _BETA_2 = 0.9, 0.95
_TINY = 1e-15  # Keeps an idle weight's averages from denormal numbers, which are very slow.
_ROWS_AHEAD = 4

_compiled = partial(cached_njit, nogil=True, fastmath=True, error_model="numpy", _nrt=False)
_FLAT, _TABLE, _LAYERS, _WHOLE = "float32[::1]", "float32[:, ::1]", "float32[:, :, ::1]", "int64[::1]"


@_compiled("(int64,)")
def pad(count: int) -> int:
    return -(-count // LANES) * LANES


@_compiled()
def _multiply(
    left: Singles,
    steps: tuple[int, int],
    right: Singles,
    right_step: int,
    out: Singles,
    out_step: int,
    shape: tuple[int, int, int],
) -> None:
    """A matrix product, six rows at a time. `steps` lead to the next row and the next column of `left`."""
    rows, inner, columns = shape
    for first in range(0, rows, 6):
        # Past the end, the last row is computed again.
        r0, r1, r2 = first, min(first + 1, rows - 1), min(first + 2, rows - 1)
        r3, r4, r5 = min(first + 3, rows - 1), min(first + 4, rows - 1), min(first + 5, rows - 1)
        for column in range(0, columns, LANES):
            s0 = s1 = s2 = s3 = s4 = s5 = zeros(out)
            for k in range(inner):
                vector, at = load(right, k * right_step + column), k * steps[1]
                s0 += broadcast(left, at + r0 * steps[0]) * vector
                s1 += broadcast(left, at + r1 * steps[0]) * vector
                s2 += broadcast(left, at + r2 * steps[0]) * vector
                s3 += broadcast(left, at + r3 * steps[0]) * vector
                s4 += broadcast(left, at + r4 * steps[0]) * vector
                s5 += broadcast(left, at + r5 * steps[0]) * vector
            store(out, r0 * out_step + column, s0)
            store(out, r1 * out_step + column, s1)
            store(out, r2 * out_step + column, s2)
            store(out, r3 * out_step + column, s3)
            store(out, r4 * out_step + column, s4)
            store(out, r5 * out_step + column, s5)


@_compiled()
def _draw_start(pool: Singles, length: int) -> int:
    """Of a stretch of a pool of random numbers: drawing each afresh would take longer than the training."""
    return int(np.random.random() * max(len(pool) - length, 0))


@_compiled(f"({_FLAT}, {_WHOLE}, boolean, {_LAYERS}, {_LAYERS}, int64, {_FLAT})")
def forward(
    weights: Singles,
    sizes: Indexes,
    is_relu: bool,
    signals: Singles,
    slopes: Singles,
    rows: int,
    kept: Singles,
) -> None:
    """Fill `signals` from their first layer on. `kept` is a pool of dropout's factors, or is empty."""
    start, step = 0, signals.shape[2]
    for layer in range(1, len(sizes)):
        sources, width, outputs = sizes[layer - 1] + 1, pad(sizes[layer]), signals[layer]
        for row in range(rows):
            signals[layer - 1, row, sources - 1] = 1
        _multiply(
            signals[layer - 1], (step, 1), weights[start:], width, outputs, step, (rows, sources, width)
        )
        start += sources * width
        if layer == len(sizes) - 1:
            return
        factors, derivatives = kept[_draw_start(kept, rows * width) :], slopes[layer]
        for row in range(rows):
            for column in range(0, width, LANES):
                sums = load(outputs, row * step + column)
                if is_relu:
                    gate = slope = exceeds(sums, zeros(outputs))
                else:
                    gate, slope = activate("Sigmoid", sums)
                    slope = gate + sums * slope
                if len(kept):
                    factor = load(factors, row * width + column)
                    gate, slope = gate * factor, slope * factor
                store(outputs, row * step + column, sums * gate)
                store(derivatives, row * step + column, slope)


@_compiled(f"({_TABLE}, {_WHOLE}, {_LAYERS}, {_LAYERS}, int64)")
def backpropagate(state: Singles, sizes: Indexes, signals: Singles, slopes: Singles, rows: int) -> None:
    """The gradient of the summed loss, whose slopes in the outputs are the last of `slopes`."""
    weights, gradient, transposed = state[0], state[1], state[5]
    end, step = 0, signals.shape[2]
    for layer in range(1, len(sizes)):
        end += (sizes[layer - 1] + 1) * pad(sizes[layer])
    for layer in range(len(sizes) - 1, 0, -1):
        sources, neurons, width = sizes[layer - 1], sizes[layer], pad(sizes[layer])
        end -= (sources + 1) * width
        own, errors = gradient[end:], slopes[layer]
        if layer > 1:
            below, spare, derivatives = pad(sources), slopes[0], slopes[layer - 1]
            for neuron in range(neurons):
                for source in range(below):
                    weight = weights[end + source * width + neuron] if source < sources else 0
                    transposed[neuron * below + source] = weight
            _multiply(errors, (step, 1), transposed, below, spare, step, (rows, neurons, below))
            for row in range(rows):
                for at in range(row * step, row * step + below, LANES):
                    store(derivatives, at, load(derivatives, at) * load(spare, at))
        _multiply(signals[layer - 1], (1, step), errors, step, own, width, (sources + 1, rows, width))


@_compiled(f"({_TABLE}, int64, int64, float64, float64)")
def step_adamw(state: Singles, steps: int, rows: int, rate: float, decay: float) -> None:
    """One step of AdamW, by the mean gradient of so many rows."""
    correction = math.sqrt((1 - _BETA_2**steps) / (1 - _BETA_2)) * (1 - _BETA_1) / (1 - _BETA_1**steps)
    size, shrink, share = np.float32(rate * correction), np.float32(rate * decay), np.float32(1 / rows)
    weights, gradient, first, second, decays = state[0], state[1], state[2], state[3], state[4]
    for i in range(len(weights)):
        slope = gradient[i] * share + np.float32(_TINY)
        first[i] = first[i] * np.float32(_BETA_1) + slope
        second[i] = second[i] * np.float32(_BETA_2) + slope * slope
        moved = weights[i] - size * first[i] / (np.sqrt(second[i]) + np.float32(1e-8))
        weights[i] = moved - moved * decays[i] * shrink


@_compiled()
def _copy_row(row: Singles, noise: Singles, out: Singles) -> None:
    for i in range(len(row)):
        out[i] = row[i] + noise[i] if len(noise) else row[i]


@_compiled()
def _gather(coded: Singles, rows: Indexes, noise: Singles, inputs: Singles) -> None:
    width = coded.shape[1]
    added = noise[_draw_start(noise, len(rows) * width) :]
    for index in range(len(rows)):
        ahead = rows[min(index + _ROWS_AHEAD, len(rows) - 1)] * width
        for at in range(ahead, ahead + width + LANES - 1, LANES):
            prefetch(coded, at)
        _copy_row(coded[rows[index]], added[index * width :], inputs[index])


@_compiled()
def _apply_softmax(sums: Singles) -> None:
    largest, total = sums[0], np.float32(0)
    for value in sums:
        largest = max(largest, value)
    for i in range(len(sums)):
        sums[i] = np.exp(max(sums[i] - largest, np.float32(-30)))
        total += sums[i]
    for i in range(len(sums)):
        sums[i] /= total


@_compiled(
    f"({_TABLE}, {_WHOLE}, boolean, {_LAYERS}, {_LAYERS}, int64, {_TABLE}, {_TABLE}, int64[:, ::1], {_FLAT}, "
    f"{_FLAT}, float64, int64, float64, int64[:, ::1], float64[::1], int64)"
)
def train(
    state: Singles,
    sizes: Indexes,
    is_relu: bool,
    signals: Singles,
    slopes: Singles,
    steps_done: int,
    coded: Singles,
    targets: Singles,
    softmaxes: Indexes,
    noise: Singles,
    kept: Singles,
    decay: float,
    noisy_rows: int,
    noisy_weight: float,
    batches: Indexes,
    rates: Floats,
    seed: int,
) -> None:
    """A step for each batch, by squared error or, for the outputs that `softmaxes` span, by log loss."""
    np.random.seed(seed)
    outputs, errors, size = signals[-1], slopes[-1], batches.shape[1]
    for step in range(len(batches)):
        rows = batches[step]
        _gather(coded, rows, noise, signals[0])
        forward(state[0], sizes, is_relu, signals, slopes, size, kept)
        for index in range(size):
            for span in range(len(softmaxes)):
                _apply_softmax(outputs[index, softmaxes[span, 0] : softmaxes[span, 1]])
            for output in range(targets.shape[1]):
                error = outputs[index, output] - targets[rows[index], output]
                is_noisy = index >= size - noisy_rows
                errors[index, output] = noisy_weight * min(max(error, -2), 2) if is_noisy else error
        backpropagate(state, sizes, signals, slopes, size)
        step_adamw(state, steps_done + step + 1, size, rates[step], decay)
