"""Two inputs at once: the pair that interacts most, and the response surface over a pair."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from neuralyst_xl.analysis.importance import Ranking
from neuralyst_xl.analysis.levels import NO_SYMBOL, read_level
from neuralyst_xl.analysis.trials import count_affordable_rows, predict_trials
from neuralyst_xl.engine.arrays import Floats, Mask
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import InferenceGraph, Prediction
from neuralyst_xl.engine.grouping import find_commonest
from neuralyst_xl.engine.splits import sample

NOTABLE_SHARE = 0.02  # Of the output's variance.
_MOST_AXES = 6
_PAIRED_ROWS = 300
_SURFACE_ROWS = 50
_SMALL_SIZE = 9
_COUNTED_ROWS = 100_000
_ROUND_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


@dataclass(frozen=True)
class Interaction:
    sources: tuple[int, int]
    share: float  # Of the output's variance, that the two explain only together.


@dataclass(frozen=True)
class SurfaceAxis:
    encoding: ColumnEncoding
    values: Floats


@dataclass(frozen=True)
class Surface:
    """The mean output as two inputs are set, in rows that are otherwise as they were."""

    target: ColumnEncoding
    symbol: int
    across: SurfaceAxis
    down: SurfaceAxis
    outputs: Floats  # A row for each value down.
    has_data: Mask


def list_top_axes(graph: InferenceGraph, ranking: Ranking, groups: Mapping[str, Sequence[int]]) -> list[int]:
    """The inputs that matter most and can be an axis: of a ranked group's lags the latest, and no text."""
    latest = (min(groups[rank.name], key=lambda source: graph.inputs[source].lag) for rank in ranking)
    return [source for source in latest if not graph.inputs[source].score][:_MOST_AXES]


def find_interaction(
    graph: InferenceGraph, inputs: Floats, sources: Sequence[int], target: int, symbol: int
) -> Interaction | None:
    """The pair with the largest total interaction index (Liu and Owen), from swaps between rows."""
    if not (pairs := list(combinations(sources, 2))):
        return None
    swaps = [(), *((source,) for source in sources), *pairs]
    count = count_affordable_rows(graph, 10 * len(swaps), _PAIRED_ROWS)
    rows, donors = inputs[np.random.default_rng(0).integers(len(inputs), size=(2, count))]
    trials = (np.where(np.isin(np.arange(rows.shape[1]), swap), donors, rows) for swap in swaps)
    levels = (_read_additive(predictions[target], symbol) for predictions in predict_trials(graph, trials))
    level = dict(zip(swaps, levels, strict=True))
    variance = float(level[()].var()) or math.inf
    joint = [np.mean((level[()] - level[(a,)] - level[(b,)] + level[a, b]) ** 2) / 4 for a, b in pairs]
    return Interaction(pairs[int(np.argmax(joint))], float(max(joint)) / variance)


def find_strongest_interaction(
    graph: InferenceGraph, inputs: Floats, candidates: Mapping[int, Sequence[int]], symbols: Sequence[int]
) -> tuple[Interaction, Surface] | None:
    """For the report: among these targets and their inputs, the strongest interaction that is notable."""
    found = [
        (interaction, target)
        for target, sources in candidates.items()
        if (interaction := find_interaction(graph, inputs, sources, target, symbols[target]))
        and interaction.share >= NOTABLE_SHARE
    ]
    if not found:
        return None
    interaction, target = max(found, key=lambda pair: pair[0].share)
    return interaction, compute_surface(
        graph, inputs, interaction.sources, target, symbols[target], _SMALL_SIZE
    )


def compute_surface(
    graph: InferenceGraph, inputs: Floats, sources: tuple[int, int], target: int, symbol: int, size: int
) -> Surface:
    """`inputs` are the TRAIN rows. `sources` go across and down, each with at most `size` values."""
    counted = sample(inputs, _COUNTED_ROWS)
    points = len(np.unique(np.nan_to_num(counted[:, sources]), axis=0))
    (across, near_across), (down, near_down) = (
        _choose_axis(graph.inputs[source], counted[:, source], size, points) for source in sources
    )
    rows = sample(inputs, count_affordable_rows(graph, 4 * size * size, _SURFACE_ROWS))

    def set_pair(*values: float) -> Floats:
        changed = rows.copy()
        changed[:, sources] = values
        return changed

    trials = predict_trials(graph, (set_pair(x, y) for y in down.values for x in across.values))
    outputs = np.reshape([read_level(each[target], symbol).mean() for each in trials], (len(down.values), -1))
    has_data = near_down.astype(np.float32) @ near_across.T.astype(np.float32) > 0
    return Surface(graph.heads[target].target, symbol, across, down, outputs, has_data)


def describe_interaction(interaction: Interaction, surface: Surface) -> dict[str, object]:
    """For `--json`."""
    inputs = [surface.across.encoding.label, surface.down.encoding.label]
    return {"target": surface.target.name, "inputs": inputs, "share": interaction.share}


def _read_additive(prediction: Prediction, symbol: int) -> Floats:
    """A chance levels off at 0 and 1, and an answer jumps, and either would pass for an interaction."""
    if symbol == NO_SYMBOL or prediction.probabilities is None:
        return read_level(prediction, symbol) if prediction.positions is None else prediction.positions
    chance = read_level(prediction, symbol).clip(1e-9, 1 - 1e-9)
    return np.log(chance / (1 - chance))


def _choose_axis(
    encoding: ColumnEncoding, column: Floats, size: int, points: int
) -> tuple[SurfaceAxis, Mask]:
    """And for each value, the rows that are near it. Among few distinct points, near reaches further."""
    column = np.where(np.isnan(column), encoding.fill, column) if encoding.is_symbol else column
    known = column[~np.isnan(column)]
    known = known if len(known) else np.array([encoding.fill])
    distinct = np.unique(known)
    if encoding.is_symbol or len(distinct) <= size:
        values = find_commonest(known, size)
        return SurfaceAxis(encoding, values), values[:, None] == column
    low, high = np.quantile(known, [0.01, 0.99], method="nearest")
    low, high = (low, high) if low < high else distinct[[0, -1]]
    least = max((high - low) / (size - 0.5), 0.0 if (distinct % 1).any() else 1.0)
    power = 10.0 ** math.floor(math.log10(least))
    steps = (power * times for times in _ROUND_STEPS if power * times >= least * (1 - 1e-9))
    step = next(step for step in steps if (distinct % 1).any() or not step % 1)
    values = (np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step)[:size]
    values = np.array([float(f"{value:.14g}") for value in values])
    reach = max(step / 2, (high - low) / math.sqrt(points))
    return SurfaceAxis(encoding, values), np.abs(values[:, None] - column) <= reach
