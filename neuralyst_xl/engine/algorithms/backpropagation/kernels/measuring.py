"""Measures the error with the weights at rest. One network takes eight rows at a time."""

from __future__ import annotations

from neuralyst_xl.engine.algorithms.backpropagation.kernels.compiling import inlined
from neuralyst_xl.engine.algorithms.backpropagation.kernels.passes import load_setting
from neuralyst_xl.engine.algorithms.backpropagation.kernels.state import (
    GAIN,
    NOISE,
    SIGNAL_SHARE,
    TALLY_COUNT,
    TRAIN,
    UNSETTLED,
    VALIDATE,
    WRONG,
    KernelData,
    KernelWeights,
    Log,
)
from neuralyst_xl.engine.algorithms.vectors import (
    accumulate,
    activate,
    exceeds,
    load,
    load_rows,
    networks,
    per_vector,
    repeat,
    store,
    width,
    zeros,
)


@inlined
def _weigh(net: KernelWeights, depth: int) -> None:
    """A layer's sums, four neurons at a time so that no addition waits for the one before."""
    weights, outputs, lanes, spread = net.weights, net.outputs, networks(net.weights), per_vector(net.weights)
    first, last, layer = net.layers[depth - 1].start, net.layers[depth - 1].end, net.layers[depth]
    start, final, stride = layer.start, layer.end - lanes, (layer.start - first) // lanes
    origin, a = layer.weights - start * stride - first, start
    while a <= final:
        b, c, d = min(a + lanes, final), min(a + 2 * lanes, final), min(a + 3 * lanes, final)
        sum_a, sum_b, source = repeat(weights, a), repeat(weights, b), first
        sum_c, sum_d = repeat(weights, c), repeat(weights, d)
        while source < last:
            signal = load(outputs, source * spread)
            sum_a += signal * repeat(weights, origin + a * stride + source)
            sum_b += signal * repeat(weights, origin + b * stride + source)
            sum_c += signal * repeat(weights, origin + c * stride + source)
            sum_d += signal * repeat(weights, origin + d * stride + source)
            source += lanes
        store(outputs, a * spread, sum_a)
        store(outputs, b * spread, sum_b)
        store(outputs, c * spread, sum_c)
        store(outputs, d * spread, sum_d)
        a += 4 * lanes


@inlined
def _run(activation: str, net: KernelWeights, data: KernelData, row: int) -> None:
    outputs, lanes, size = net.outputs, networks(net.outputs), width(net.outputs)
    signal_share, shift = load_setting(net, SIGNAL_SHARE), load_setting(net, NOISE) * load(data.limits, size)
    for column in range(net.layers[0].end // lanes):
        value = load_rows(data.rows, row * data.row_length + column, data.row_length) * signal_share + shift
        store(outputs, column * size, value * repeat(net.present, column * lanes))
    for depth in range(1, len(net.layers)):
        _weigh(net, depth)
        for neuron in range(net.layers[depth].start // lanes, net.layers[depth].end // lanes):
            output, _ = activate(activation, load_setting(net, GAIN) * load(outputs, neuron * size))
            store(outputs, neuron * size, output * repeat(net.present, neuron * lanes))


@inlined
def measure(activation: str, net: KernelWeights, data: KernelData, log: Log, row: int) -> None:
    """Add the rows from `row` on that fit in a vector to this epoch's tallies."""
    _run(activation, net, data, row)
    rows, length, layer = data.rows, data.row_length, net.layers[len(net.layers) - 1]
    lanes, size, is_train = networks(rows), width(rows), row < data.first_validate
    count, column = (layer.end - layer.start) // lanes, row * length + net.layers[0].end // lanes
    squares = wrong = loose = nothing = zeros(rows)
    for index in range(count):
        output, at = load(net.outputs, (layer.start // lanes + index) * size), column + index
        error = load_rows(rows, at, length) - output
        squares += error * error
        if lanes == 1:
            wrong += exceeds(load_rows(rows, at + count, length), output)
            wrong += exceeds(output, load_rows(rows, at + 2 * count, length))
            loose += exceeds(error * error, load(data.limits, 0))
    real, tally = load_rows(rows, (row + 1) * length - 1, length), log.clock[0].logged * TALLY_COUNT
    accumulate(log.tallies, (tally + (TRAIN if is_train else VALIDATE)) * size, squares * real)
    if lanes == 1 and is_train:
        accumulate(log.tallies, (tally + WRONG) * size, exceeds(wrong, nothing) * real)
        accumulate(log.tallies, (tally + UNSETTLED) * size, exceeds(wrong + loose, nothing) * real)
