"""Training speed beside FANN 2.2 (incremental, sigmoid, momentum, float) on one core.

Needs Debian's libfann-dev. Each contender runs in turn, several times, and its best CPU time counts.
Alone is all of the engine's training: scaling, shuffling, and measuring the error as it goes.
Lanes is the same for sixteen networks, without measuring TRAIN rows, as in the supervisor.
"""

import ctypes
import ctypes.util
import time
from dataclasses import replace
from itertools import pairwise

import numba
import numpy as np

from neuralyst_xl.engine.algorithms import backpropagation
from neuralyst_xl.engine.algorithms.backpropagation.kernels.packing import LANES, Pack
from neuralyst_xl.engine.algorithms.backpropagation.kernels.session import Session
from neuralyst_xl.engine.algorithms.backpropagation.training import make_learner, scale_rows
from neuralyst_xl.engine.algorithms.vectors import load, store
from neuralyst_xl.engine.data import Examples, TrainingData
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.engine.training import never_stop

ROWS, REPEATS = 1000, 9
# Each shape's epochs, and the least speed-ups that we accept: alone, and in lanes.
SHAPES = {
    (2, 3, 1): (500, 1.2, 15),
    (8, 16, 1): (500, 3, 12),
    (30, 32, 16, 2): (50, 3, 8),
    (64, 128, 64, 10): (5, 3, 0),
}
FANN_INCREMENTAL, FANN_SIGMOID = 0, 3


def fann_trainer(shape, examples, epochs):
    path = ctypes.util.find_library("floatfann")
    if not path:
        raise ModuleNotFoundError("FANN is not installed: apt-get install libfann-dev")
    fann = ctypes.CDLL(path)
    fann.fann_create_standard_array.restype = fann.fann_create_train.restype = ctypes.c_void_p
    network = ctypes.c_void_p(
        fann.fann_create_standard_array(len(shape), (ctypes.c_uint * len(shape))(*shape))
    )
    fann.fann_set_training_algorithm(network, FANN_INCREMENTAL)
    fann.fann_set_activation_function_hidden(network, FANN_SIGMOID)
    fann.fann_set_activation_function_output(network, FANN_SIGMOID)
    fann.fann_set_learning_rate(network, ctypes.c_float(0.1))  # Ours times (1 - momentum).
    fann.fann_set_learning_momentum(network, ctypes.c_float(0.9))

    class TrainData(ctypes.Structure):
        _fields_ = (
            ("error", ctypes.c_int),
            ("log", ctypes.c_void_p),
            ("message", ctypes.c_void_p),
            ("counts", ctypes.c_uint * 3),
            ("inputs", ctypes.POINTER(ctypes.c_void_p)),
            ("targets", ctypes.POINTER(ctypes.c_void_p)),
        )

    data = ctypes.c_void_p(fann.fann_create_train(ROWS, shape[0], shape[-1]))
    fields = TrainData.from_address(data.value)
    for pointers, values in ((fields.inputs, examples.inputs), (fields.targets, examples.targets)):
        ctypes.memmove(pointers[0], values.astype(np.float32).tobytes(), 4 * values.size)

    def train():
        fann.fann_randomize_weights(network, ctypes.c_float(-0.5), ctypes.c_float(0.5))
        for _ in range(epochs):
            fann.fann_train_epoch(network, data)

    return train


def contenders(shape, epochs):
    random = np.random.default_rng(1)
    inputs = random.random((ROWS, shape[0]))
    examples = Examples(inputs, 0.5 + 0.4 * np.sin(inputs @ random.normal(size=(shape[0], shape[-1]))))
    settings = Settings(hidden_layers=shape[1:-1])
    encodings = [
        [ColumnEncoding(str(place), 0, 1, 0.5) for place in range(size)] for size in (shape[0], shape[-1])
    ]
    model, training_data = (
        backpropagation.design(*encodings, settings),
        TrainingData(examples, examples[:0], settings),
    )

    def in_lanes():
        models = [backpropagation.design(*encodings, replace(settings, seed=seed)) for seed in range(LANES)]
        learners = [make_learner(each, settings, range(shape[0])) for each in models]
        pack = Pack(learners, shape[0], in_lanes=True, keeps_best=False)
        rows = scale_rows(model, replace(training_data, validate=examples[:1]))
        for _ in Session(pack, rows, settings, measures_train=False).run_turns(epochs):
            pass

    return (
        fann_trainer(shape, examples, epochs),
        lambda: backpropagation.train(model, replace(training_data, exact_epochs=epochs), never_stop),
        in_lanes,
    )


def best_seconds(*functions):
    best = np.full(len(functions), np.inf)
    for _ in range(REPEATS):
        for place, function in enumerate(functions):
            started = time.process_time()
            function()
            best[place] = min(best[place], time.process_time() - started)
    return best


@numba.njit
def _multiply_and_add(memory, rounds):
    a, b, c, d = load(memory, 0), load(memory, 16), load(memory, 32), load(memory, 48)
    e, f, g, h, k = load(memory, 64), load(memory, 80), load(memory, 96), load(memory, 112), load(memory, 128)
    for _ in range(rounds):
        a, b, c, d = a * k + k, b * k + k, c * k + k, d * k + k
        e, f, g, h = e * k + k, f * k + k, g * k + k, h * k + k
    store(memory, 0, a + b + c + d + e + f + g + h)


def peak_operations():
    """Float32 operations a second, from eight independent chains of vector multiply-adds."""
    rounds = 10_000_000
    (seconds,) = best_seconds(lambda: _multiply_and_add(np.full(144, 0.5, np.float32), rounds))
    return rounds * 8 * 16 * 2 / seconds


def operations(shape):
    """For one row: two forward and four to update each weight, and two backward past the first layer."""
    weights = [(sources + 1) * neurons for sources, neurons in pairwise(shape)]
    return 6 * sum(weights) + 2 * sum(weights[1:])


def main():
    peak, met = peak_operations(), True
    print(
        f"Peak: {peak / 1e9:.0f} GFLOPS in float32, half in float64. Times are ns for each row and network."
    )
    print(f"{'Shape':14}{'FANN':>8}{'Alone':>8}{'Ratio':>7}{'Peak':>6}{'Lanes':>9}{'Ratio':>7}{'Peak':>6}")
    for shape, (epochs, least_alone, least_lanes) in SHAPES.items():
        fann, alone, lanes = best_seconds(*contenders(shape, epochs)) / (ROWS * epochs) / (1, 1, LANES)
        met &= fann / alone >= least_alone and fann / lanes >= least_lanes
        print(
            f"{'-'.join(map(str, shape)):14}{fann * 1e9:8.0f}"
            f"{alone * 1e9:8.0f}{fann / alone:6.1f}x{operations(shape) / alone / (peak / 2):6.0%}"
            f"{lanes * 1e9:9.1f}{fann / lanes:6.1f}x{operations(shape) / lanes / peak:6.0%}"
        )
    raise SystemExit(0 if met else "A ratio is below its target.")


if __name__ == "__main__":
    main()
