"""The compiled loop. An epoch learns the TRAIN rows, then measures rows with the weights that it left."""

from __future__ import annotations

from typing import Any

import numpy as np

from neuralyst_xl.engine.algorithms.backpropagation.kernels import state
from neuralyst_xl.engine.algorithms.backpropagation.kernels.compiling import inlined
from neuralyst_xl.engine.algorithms.backpropagation.kernels.measuring import measure
from neuralyst_xl.engine.algorithms.backpropagation.kernels.passes import backward, forward, load_inputs
from neuralyst_xl.engine.algorithms.backpropagation.kernels.state import KernelData, KernelWeights, Log
from neuralyst_xl.engine.algorithms.vectors import (
    FLUSHING,
    load,
    networks,
    per_vector,
    prefetch,
    store,
    swap_flushing,
    width,
    zeros,
)

_ROWS_AHEAD = 4
# One network's TRAIN error is logged for each of the first epochs, then for every tenth and the last.
_FIRST_EPOCHS, _THEN_EVERY = 20, 10


@inlined
def _splitmix64(key: Any, count: Any) -> Any:
    """SplitMix64: the random number at place `count` of the stream `key`."""
    bits = np.uint64(key) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _shuffle(order: Any, key: Any) -> None:
    for row in range(len(order)):
        other = ((_splitmix64(key, row) >> np.uint64(32)) * np.uint64(row + 1)) >> np.uint64(32)
        order[row] = order[other]
        order[other] = row


@inlined
def _draw_noise(data: KernelData, key: Any) -> None:
    for column in range(len(data.noise_keys)):
        data.jitter[column] = np.int64(_splitmix64(key, data.noise_keys[column]) >> np.uint64(40)) / 2**24


@inlined
def _learn(activation: str, net: KernelWeights, data: KernelData, epoch: int, start: int, stop: int) -> None:
    """Steps `start` to `stop` of an epoch. One step more than there are rows applies the last correction."""
    key, last = _splitmix64(_splitmix64(data.seed, 0), epoch), len(data.order) - 1
    if start == 0 and data.shuffled:
        _shuffle(data.order, key)
    for step in range(start, stop):
        row, side = data.order[np.uint64(min(step, last))], (step & 1) * len(net.errors)
        prefetch(data.rows, data.order[np.uint64(min(step + _ROWS_AHEAD, last))] * data.row_length)
        _draw_noise(data, _splitmix64(key, -2 - row))
        load_inputs(net, data, row, side)
        forward(activation, net, data, row, side, step > 0)
        backward(net)


@inlined
def _sum_tally(log: Log, tally: int) -> float:
    total = 0.0
    for index in range(log.tallies.shape[2]):
        total += log.tallies[log.clock[0].logged, tally, index]
    return total


@inlined
def _check_epoch(net: KernelWeights, data: KernelData, log: Log) -> int:
    """At an epoch's end, keep one network's weights if they are the best, and say whether to go on."""
    clock, train, validate = log.clock[0], _sum_tally(log, state.TRAIN), _sum_tally(log, state.VALIDATE)
    if train != train:
        return state.BLOWN_UP
    if len(net.best) and clock.epoch and validate < clock.best_squares:
        clock.best_epoch, clock.best_squares = clock.epoch, validate
        for at in range(0, len(net.best), width(net.best)):
            store(net.best, at, load(net.weights, at))
    if clock.epoch == data.done or not data.may_stop:
        return state.RUNNING
    if not _sum_tally(log, state.UNSETTLED):
        return state.ALL_RIGHT
    return state.ERROR_LIMIT if train <= data.enough_squares else state.RUNNING


@inlined
def _measure(
    activation: str, net: KernelWeights, data: KernelData, log: Log, steps: int, is_logged: bool
) -> int:
    """Go on measuring, and return the steps left. Unlogged TRAIN rows matter only while training may stop."""
    clock = log.clock[0]
    while steps and clock.measured < data.row_count:
        if clock.measured < data.first_validate and not is_logged:
            goes_on = (
                _sum_tally(log, state.UNSETTLED) > 0 and _sum_tally(log, state.TRAIN) > data.enough_squares
            )
            if goes_on or not data.may_stop:
                clock.measured = data.first_validate
                continue
        measure(activation, net, data, log, clock.measured)
        steps, clock.measured = steps - 1, clock.measured + per_vector(net.weights)
    return steps


@inlined
def _finish_epoch(data: KernelData, log: Log, is_logged: bool) -> None:
    clock, size = log.clock[0], width(log.tallies)
    if is_logged:
        log.epochs[clock.logged] = clock.epoch
        clock.logged += 1
    slot = log.tallies.shape[1] * log.tallies.shape[2]
    for at in range(clock.logged * slot, (clock.logged + 1) * slot, size):
        store(log.tallies, at, zeros(log.tallies))
    clock.epoch, clock.learned, clock.measured = clock.epoch + 1, 0, data.first_measured


def advance(
    activation: str, net: KernelWeights, data: KernelData, log: Log, steps: int, last_epoch: int
) -> None:
    """Go on for `steps` steps, or until the log is full, `last_epoch` is done, or training must stop."""
    flags, clock, alone = swap_flushing(FLUSHING), log.clock[0], networks(net.weights) == 1
    while steps and clock.epoch <= last_epoch and not clock.stop_reason and clock.logged < len(log.epochs):
        stop, count = min(clock.learned + steps, len(data.order) + 1), clock.epoch - data.done
        is_logged = (
            not alone or count <= _FIRST_EPOCHS or count % _THEN_EVERY == 0 or clock.epoch == last_epoch
        )
        _learn(activation, net, data, clock.epoch, clock.learned, stop)
        steps = _measure(activation, net, data, log, steps - stop + clock.learned, is_logged)
        clock.learned = stop
        if clock.learned > len(data.order) and clock.measured == data.row_count:
            if alone:
                clock.stop_reason = _check_epoch(net, data, log)
            _finish_epoch(data, log, is_logged or clock.stop_reason != state.RUNNING)
    swap_flushing(flags)
