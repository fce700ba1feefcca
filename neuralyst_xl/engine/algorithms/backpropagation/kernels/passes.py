"""Online backpropagation with momentum: one row's way through the network and back.

A row's correction is applied while the next row goes forward, so that each weight is fetched once for both.
"""

from __future__ import annotations

from typing import Any

from neuralyst_xl.engine.algorithms.backpropagation.kernels.compiling import inlined
from neuralyst_xl.engine.algorithms.backpropagation.kernels.state import (
    GAIN,
    MOMENTUM,
    NOISE,
    RATE,
    SIGNAL_SHARE,
    KernelData,
    KernelWeights,
)
from neuralyst_xl.engine.algorithms.vectors import (
    activate,
    load,
    load_columns,
    networks,
    per_vector,
    reduce_sums,
    repeat,
    store,
    width,
    zeros,
)


@inlined
def load_setting(net: KernelWeights, which: int) -> Any:
    return load(net.settings, which * width(net.settings))


@inlined
def load_inputs(net: KernelWeights, data: KernelData, row: int, side: int) -> None:
    """Put a row's inputs, with their noise, into the first layer."""
    noise, signal_share, end = load_setting(net, NOISE), load_setting(net, SIGNAL_SHARE), net.layers[0].end
    at = column = 0
    while at < end:
        value = load_columns(data.rows, row * data.row_length + column)
        value = value * signal_share + load_columns(data.jitter, column) * noise
        store(net.signals, side + at, value * load(net.present, at))
        at += width(net.signals)
        column += per_vector(net.signals)


@inlined
def _update_weight(net: KernelWeights, at: int, step: Any, momentum: Any) -> Any:
    change = momentum * load(net.changes, at) + step
    weight = load(net.weights, at) + change
    store(net.changes, at, change)
    store(net.weights, at, weight)
    return weight


@inlined
def _weigh(net: KernelWeights, depth: int, side: int) -> None:
    """Each neuron's partial sums."""
    signals, size, layer = net.signals, width(net.signals), net.layers[depth]
    first, start, end = net.layers[depth - 1].start, layer.start, layer.end
    neuron, at = start, layer.weights
    while neuron < end:
        total, source = zeros(signals), first
        while source < start:
            total += load(net.weights, at) * load(signals, side + source)
            at, source = at + size, source + size
        store(net.sums, neuron * per_vector(signals), total)
        neuron += networks(signals)


@inlined
def _update_and_weigh(net: KernelWeights, depth: int, side: int) -> None:
    """The same, after the last row's correction. That row's signals are on the other side."""
    signals, size, layer = net.signals, width(net.signals), net.layers[depth]
    first, start, end = net.layers[depth - 1].start, layer.start, layer.end
    neuron, at = start, layer.weights
    momentum, other_side = load_setting(net, MOMENTUM), len(net.errors) - side
    while neuron < end:
        total, source, step = zeros(signals), first, repeat(net.errors, neuron)
        while True:
            weight = _update_weight(net, at, step * load(signals, other_side + source), momentum)
            total += weight * load(signals, side + source)
            at, source = at + size, source + size
            if source == start:
                break
        store(net.sums, neuron * per_vector(signals), total)
        neuron += networks(signals)
    while start < end:
        _update_weight(net, start, load(net.errors, start), momentum)
        start += size


@inlined
def forward(
    activation: str, net: KernelWeights, data: KernelData, row: int, side: int, has_update: bool
) -> None:
    """Set the signals, the hidden factors and the output errors. `has_update` applies the last correction."""
    column = row * data.row_length + net.layers[0].end // networks(net.sums)
    for depth in range(1, len(net.layers)):
        if has_update:
            _update_and_weigh(net, depth, side)
        else:
            _weigh(net, depth, side)
        neuron, end, gain = net.layers[depth].start, net.layers[depth].end, load_setting(net, GAIN)
        while neuron < end:
            total = gain * reduce_sums(net.sums, neuron * per_vector(net.sums))
            output, factor = activate(activation, total + gain * load(net.weights, neuron))
            scale = load(net.present, neuron)
            store(net.signals, side + neuron, output * scale)
            if depth == len(net.layers) - 1:
                # The learning rate enters here, and so reaches every error.
                scale = scale * load_setting(net, RATE) * (load_columns(data.rows, column) - output)
                column += per_vector(net.sums)
            store(net.errors, neuron, factor * scale)
            neuron += width(net.sums)


@inlined
def backward(net: KernelWeights) -> None:
    """Turn each hidden neuron's factor into its error."""
    errors, size, depth = net.errors, width(net.errors), len(net.layers) - 1
    while depth > 1:
        first, layer = net.layers[depth - 1].start, net.layers[depth]
        start, end, weights = layer.start, layer.end, layer.weights - first
        source = first
        while source < start:
            total, neuron, at = zeros(errors), start, weights + source
            while neuron < end:
                total += load(net.weights, at) * repeat(errors, neuron)
                at += start - first
                neuron += networks(errors)
            store(errors, source, load(errors, source) * total)
            source += size
        depth -= 1
