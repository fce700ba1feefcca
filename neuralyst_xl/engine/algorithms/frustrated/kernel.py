"""The four-state neuron, and the two ways to train a box of them. Compiled.

Only `step` writes a weight. For one box, `hidden` has a row of weights for each hidden neuron (it may
have no rows), `output` is the output neuron's weights, and `lines` lists the active lines.
"""

from __future__ import annotations

import numpy as np

from neuralyst_xl.engine.algorithms.frustrated.boxes import INHIBITION
from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.engine.jit import cached_njit

# The numbers are our reading of the paper, which gives none.
READY, PRIMED, FIRING, TIRED = range(4)
OUTPUT_STEP = 10
HIDDEN_STEP = 1
BEATS = 3  # The output neuron's steps in one repetition.
BEAT_TICKS = 3  # With a hidden layer; without one, a beat is one tick.
PACES = (3, 2, 1, 2)  # Ticks from pulse to pulse at pain 1-3, 4-6, 7-9 and 10-12; and round again.
PAINS_PER_PACE = 3


@cached_njit()
def compute_net(weights: Indexes, lines: Indexes) -> int:
    net = 0
    for line in lines:
        net += weights[line] - INHIBITION
    return net


@cached_njit()
def step(state: int, weights: Indexes, lines: Indexes, size: int) -> int:
    """One tick of one neuron: it learns on its active lines, and gives its next state."""
    net = compute_net(weights, lines)
    if state in (PRIMED, TIRED):
        change = size if state == PRIMED else -size
        for line in lines:
            weights[line] = min(max(weights[line] + change, 0), 2 * INHIBITION)
    if state == FIRING:
        return TIRED
    if state == TIRED or len(lines) == 0:
        return READY
    return FIRING if net >= 1 else PRIMED


@cached_njit()
def output_lines(hidden: Indexes, lines: Indexes) -> Indexes:
    """The lines that reach the output neuron when one pulse enters a rested box."""
    if len(hidden) == 0:
        return lines.astype(np.int32)
    fired = np.ones(len(hidden) + 1, np.bool_)
    for neuron in range(len(hidden)):
        fired[neuron] = compute_net(hidden[neuron], lines) >= 1
    return np.flatnonzero(fired).astype(np.int32)


@cached_njit()
def probe(hidden: Indexes, output: Indexes, lines: Indexes) -> tuple[int, int]:
    """One pulse into a rested box, which cannot learn: the output neuron's net, and the neurons fired."""
    if len(hidden) == 0:
        net = compute_net(output, lines)
        return net, int(net >= 1)
    net, fired = output[-1] - INHIBITION, 0
    for neuron in range(len(hidden)):
        if compute_net(hidden[neuron], lines) >= 1:
            net += output[neuron] - INHIBITION
            fired += 1
    return net, fired + int(net >= 1)


@cached_njit()
def tick(hidden: Indexes, output: Indexes, pulse: Indexes, now: int, states: Indexes, heard: Mask) -> None:
    """Tick `now` of a box, from 0. `pulse` is the active lines, or is empty.

    `states` has the output neuron's last. `heard` gathers its active lines over a beat.
    """
    if len(hidden) == 0:
        states[-1] = step(states[-1], output, pulse, OUTPUT_STEP)
        return
    for neuron in range(len(hidden)):
        states[neuron] = step(states[neuron], hidden[neuron], pulse, HIDDEN_STEP)
        heard[neuron] |= states[neuron] == FIRING
    heard[-1] |= len(pulse) > 0
    if now % BEAT_TICKS == BEAT_TICKS - 1:
        states[-1] = step(states[-1], output, np.flatnonzero(heard), OUTPUT_STEP)
        heard[:] = False


@cached_njit()
def timing(neurons: int, pain: int) -> tuple[int, int]:
    """The ticks of one repetition, and the ticks from pulse to pulse, with this many hidden neurons."""
    if neurons == 0:
        return BEATS, 1
    return BEATS * BEAT_TICKS, PACES[(pain - 1) // PAINS_PER_PACE % len(PACES)]


@cached_njit()
def repeat(hidden: Indexes, output: Indexes, lines: Indexes, pain: int) -> None:
    """Training for unknown states: from rest, repeat the input. It is not told the right answer."""
    ticks, pace = timing(len(hidden), pain)
    states = np.full(len(hidden) + 1, READY)
    heard = np.zeros(len(hidden) + 1, np.bool_)
    for now in range(ticks):
        tick(hidden, output, lines if now % pace == 0 else lines[:0], now, states, heard)


@cached_njit()
def correct(hidden: Indexes, output: Indexes, lines: Indexes, should_fire: bool) -> int:
    """Training for known states: set the output neuron's state, and give one pulse. Its next state."""
    return step(PRIMED if should_fire else TIRED, output, output_lines(hidden, lines), OUTPUT_STEP)


@cached_njit(nogil=True)
def train_rows(
    hidden: Indexes,
    output: Indexes,
    lines: Indexes,
    should_fire: Mask,
    pains: Indexes,
    rows: Indexes,
    known: bool,
) -> None:
    """Give each of `rows` its turn in every box. `should_fire` and `pains` are by row and box."""
    for row in rows:
        for box in range(len(output)):
            if (probe(hidden[box], output[box], lines[row])[0] >= 1) == should_fire[row, box]:
                pains[row, box] = 0
                continue
            pains[row, box] += 1
            if known:
                correct(hidden[box], output[box], lines[row], should_fire[row, box])
            else:
                repeat(hidden[box], output[box], lines[row], pains[row, box])


@cached_njit(nogil=True)
def probe_rows(hidden: Indexes, output: Indexes, lines: Indexes, nets: Indexes) -> int:
    """Fill `nets`, by row and box, and count the neurons that fired."""
    firings = 0
    for row in range(len(lines)):
        for box in range(len(output)):
            nets[row, box], fired = probe(hidden[box], output[box], lines[row])
            firings += fired
    return firings
