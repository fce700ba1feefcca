"""The compiled multilayer perceptron, beside plain NumPy in 64 bits."""

import numpy as np
import pytest

from neuralyst_xl.engine.algorithms.automatic.mlp import Objective, create_networks

SHAPES = [(3, 1), (3, 4, 3, 1), (16, 16, 2), (17, 33, 5, 18), (2, 70, 1, 3)]


def compute_sums(layers, rows, is_relu):
    for layer in layers[:-1]:
        sums = rows @ layer[:-1] + layer[-1]
        rows = sums.clip(0) if is_relu else sums / (1 + np.exp(-sums))
    return rows @ layers[-1][:-1] + layers[-1][-1]


def differentiate(layers, loss):
    slopes = [np.zeros_like(layer) for layer in layers]
    for layer, slope in zip(layers, slopes, strict=True):
        for place in np.ndindex(layer.shape):
            layer[place] += 1e-6
            above = loss()
            layer[place] -= 2e-6
            slope[place] = (above - loss()) / 2e-6
            layer[place] += 1e-6
    return slopes


def draw(sizes, rows, is_relu=False):
    random = np.random.default_rng(1)
    (network,) = create_networks(1, sizes, random, is_relu=is_relu)
    coded = random.standard_normal((rows, sizes[0]), np.float32)
    return network, [layer.astype(float) for layer in network.layers], coded


@pytest.mark.parametrize("rows", [1, 7, 500])
@pytest.mark.parametrize("sizes", SHAPES)
@pytest.mark.parametrize("is_relu", [False, True])
def test_the_outputs(sizes, rows, is_relu):
    network, layers, coded = draw(sizes, rows, is_relu)
    assert network.predict(coded) == pytest.approx(compute_sums(layers, coded, is_relu), abs=1e-5)


@pytest.mark.parametrize("sizes", SHAPES)
@pytest.mark.parametrize("is_relu", [False, True])
def test_the_gradient_is_the_slope_of_the_loss(sizes, is_relu):
    network, layers, coded = draw(sizes, 13, is_relu)
    network.learn(network.forward(coded) - 1, rate=0.0, decay=0.0)
    expected = differentiate(layers, lambda: np.sum((compute_sums(layers, coded, is_relu) - 1) ** 2) / 2)
    for found, slopes in zip(network.gradients, expected, strict=True):
        assert found == pytest.approx(slopes, abs=1e-4)


def test_training_is_adamw_on_the_squared_error_and_the_log_loss():
    network, layers, coded = draw((3, 5, 4), 20)
    random = np.random.default_rng(2)
    targets = np.column_stack([coded[:, 0], np.eye(3)[random.integers(3, size=20)]]).astype(np.float32)
    batches, rates, decay = random.integers(20, size=(6, 8)), np.linspace(0.05, 0.01, 6), 0.3
    for part in (slice(0, 2), slice(2, 6)):
        network.train(Objective(coded, targets, [slice(1, 4)], decay), batches[part], rates[part], random)

    def loss(rows):
        sums = compute_sums(layers, coded[rows], False)
        logs = sums[:, 1:] - np.log(np.exp(sums[:, 1:]).sum(axis=1, keepdims=True))
        return np.mean((sums[:, 0] - targets[rows, 0]) ** 2 / 2 - (logs * targets[rows, 1:]).sum(axis=1))

    moments = [np.zeros((2, *layer.shape)) for layer in layers]
    for step, (rows, rate) in enumerate(zip(batches, rates, strict=True), 1):
        slopes = differentiate(layers, lambda rows=rows: loss(rows))
        for layer, slope, (first, second) in zip(layers, slopes, moments, strict=True):
            first[:], second[:] = 0.9 * first + 0.1 * slope, 0.95 * second + 0.05 * slope**2
            layer -= rate * first / (1 - 0.9**step) / np.sqrt(second / (1 - 0.95**step))
            layer[:-1] *= 1 - rate * decay
    for found, expected in zip(network.layers, layers, strict=True):
        assert found == pytest.approx(expected, abs=1e-4)
