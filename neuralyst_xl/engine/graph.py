"""A trained network as plain arithmetic: coded inputs, layers, and how the last layer is read.

Every algorithm lays its model out as an InferenceGraph. Run/Predict, the live formulas and the ONNX export
then need to know no algorithm.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask
from neuralyst_xl.engine.data import ColumnKind
from neuralyst_xl.engine.encoding.columns import UNSEEN, ColumnEncoding
from neuralyst_xl.engine.encoding.notation import DAYS
from neuralyst_xl.engine.intervals import Doubts, FittedInterval, FixedInterval
from neuralyst_xl.engine.maths import NUMPY, SCALAR, Maths, Term, softmax

# An output on the boundary between two symbols goes up, even when rounding left it a hair below.
BOUNDARY_NUDGE = 1e-9
LARGEST_INPUT = 1e100  # Its square is still a number.
_ROUNDING = 1e-13  # MIN and MAX are kept to 15 digits, where a formula's result has 17.
_NEAR_FUTURE = 0.5  # The share of a history's length by which a later date is still in range.
_CELLS_AT_ONCE = 1 << 20
_CELLS_IN_CACHE = 1 << 15
_TILE_ROWS = 48


@dataclass(frozen=True)
class Feature:
    """One coded input. `compute(m, value, gap)` gets input `source` with gaps filled, and 1 where one was."""

    label: str
    source: int
    compute: Callable[[Maths, Term, Term], Term]


@dataclass(frozen=True)
class Layer:
    """y = activation(gain * (weights @ previous + thresholds + direct @ features)). None is the identity."""

    weights: Floats  # A row for each neuron.
    thresholds: Floats
    activation: Callable[[Maths, Term], Term] | None = None
    gain: float = 1.0
    direct: Floats | None = None


class OutputRule(Enum):
    NUMBER = auto()  # y * scale + offset.
    POSITION = auto()  # The same, rounded down to a symbol's index.
    SOFTMAX = auto()  # A neuron for each symbol; the largest probability times preference wins.
    LARGEST = auto()  # A neuron for each symbol; the largest wins. Ties, here and above, go to the first.
    FIRES = auto()  # One neuron: the second symbol if y >= 1, else the first.


@dataclass(frozen=True)
class Head:
    """How a target is read from the last layer's neurons, starting at `first`."""

    target: ColumnEncoding
    rule: OutputRule
    first: int
    scale: float = 1.0
    offset: float = 0.0
    preferences: tuple[float, ...] = ()  # SOFTMAX: one for each symbol.
    # These two are for NUMBER.
    interval: FittedInterval | FixedInterval | None = None
    is_never_negative: bool = False

    def compute_number(self, m: Maths, y: Term) -> Term:
        """NUMBER: the output, from its neuron."""
        return self._limit(m, y * self.scale + self.offset)

    def compute_interval(self, m: Maths, last: Sequence[Term], doubts: Doubts) -> tuple[Term, Term]:
        """The low and the high end, from all the last layer's neurons."""
        assert self.interval
        y = last[self.first]
        level = self._raise_to_zero(m, y * self.scale + self.offset)
        if isinstance(self.interval, FixedInterval):
            below = above = self.interval.compute_reach(m, doubts)
        else:
            below, above = (
                self.scale * self.interval.compute_reach(m, side, y, last, doubts) for side in (0, 1)
            )
        return self._limit(m, level - below), self._limit(m, level + above)

    def _raise_to_zero(self, m: Maths, level: Term) -> Term:
        return m.clip(level, 0.0, math.inf) if self.is_never_negative else level

    def _limit(self, m: Maths, level: Term) -> Term:
        level = self._raise_to_zero(m, level)
        is_in_days = self.target.notation and self.target.notation.kind == DAYS
        return m.floor(level + 0.5) if is_in_days else level

    @property
    def gap_weights(self) -> tuple[float, ...]:
        return self.interval.gap_weights if isinstance(self.interval, FittedInterval) else ()

    @property
    def width(self) -> int:
        return len(self.target.symbols) if self.rule in (OutputRule.SOFTMAX, OutputRule.LARGEST) else 1

    @property
    def neurons(self) -> slice:
        """Its part of the last layer."""
        return slice(self.first, self.first + self.width)

    @property
    def neuron_names(self) -> list[str]:
        name = self.target.name
        return [name] if self.width == 1 else [f"{name} = {symbol}" for symbol in self.target.symbols]

    @property
    def costs(self) -> tuple[float, ...]:
        """Of missing each symbol, the cheapest counting 1. Empty without a cut-off or class weights."""
        return tuple(preference / min(self.preferences) for preference in self.preferences)


@dataclass(frozen=True)
class Prediction:
    """One target's outputs: numbers, or symbols' indexes. NaN in a row with an unseen symbol."""

    values: Floats
    positions: Floats | None = None  # POSITION: before rounding; symbol k spans k to k + 1.
    probabilities: Floats | None = None
    low: Floats | None = None  # The ends of the 90% interval. Both are there, or neither.
    high: Floats | None = None

    def __getitem__(self, rows: Mask | Indexes | slice) -> Prediction:
        parts = self.positions, self.probabilities, self.low, self.high
        return Prediction(self.values[rows], *(None if part is None else part[rows] for part in parts))


@dataclass(frozen=True)
class InferenceGraph:
    inputs: tuple[ColumnEncoding, ...]
    features: tuple[Feature, ...]
    layers: tuple[Layer, ...]
    heads: tuple[Head, ...]
    # An input is out of range when it is beyond MIN or MAX by more than this share of their distance.
    headroom: float = 0.0
    distances: tuple[Feature, ...] = ()  # How far inputs are outside their ranges, which widens an interval.
    interval_neurons: tuple[str, ...] = ()  # The names of the last layer's neurons after the heads' own.

    @property
    def encodings(self) -> tuple[ColumnEncoding, ...]:
        """Of the inputs, and then of the targets."""
        return (*self.inputs, *(head.target for head in self.heads))

    @cached_property
    def without_intervals(self) -> InferenceGraph:
        """It gives the same outputs, with less work."""
        return replace(self, heads=tuple(replace(head, interval=None) for head in self.heads))

    def compute_features(self, inputs: Floats) -> Floats:
        """The features of encoded rows."""
        return self._compute(self.features, inputs)

    def compute_distances(self, inputs: Floats) -> Floats:
        return self._compute(self.distances, inputs)

    @cached_property
    def unknowns(self) -> tuple[Feature, ...]:
        """For each input, 1 where it is a gap or a symbol that is not listed."""
        return tuple(_flag_unknown(source, encoding) for source, encoding in enumerate(self.inputs))

    def compute_unknowns(self, inputs: Floats) -> Floats:
        return self._compute(self.unknowns, inputs)

    @cached_property
    def _fills(self) -> Floats:
        return np.array([[encoding.fill] for encoding in self.inputs])

    def _compute(self, features: Sequence[Feature], inputs: Floats) -> Floats:
        return np.ascontiguousarray(self._compute_columns(features, inputs).T)

    def _compute_columns(self, features: Sequence[Feature], inputs: Floats) -> Floats:
        """A row for each feature."""
        columns = np.ascontiguousarray(inputs.T)
        is_gap = ~np.isfinite(columns)
        filled = np.where(is_gap, self._fills, columns).clip(-LARGEST_INPUT, LARGEST_INPUT)
        gaps, maths = is_gap.astype(np.float64), NUMPY
        coded = np.empty((len(features), len(inputs)))
        if len(inputs) == 1:  # Arithmetic on a number is far quicker than on an array of one.
            filled, gaps, maths = filled[:, 0], gaps[:, 0], SCALAR
        for index, feature in enumerate(features):
            coded[index] = feature.compute(maths, filled[feature.source], gaps[feature.source])
        return coded

    def compute_signals(self, inputs: Floats) -> list[Floats]:
        """The features, then each layer's outputs."""
        return self._pass_forward(self.compute_features(inputs))

    def _pass_forward(self, features: Floats) -> list[Floats]:
        signals = [features]
        for layer in self.layers:
            sums = _sum_weighted(signals[-1], layer.weights)
            sums += layer.thresholds
            if layer.direct is not None:
                sums += _sum_weighted(signals[0], layer.direct)
            signals.append(layer.activation(NUMPY, layer.gain * sums) if layer.activation else sums)
        return signals

    def predict(self, inputs: Floats) -> list[Prediction]:
        """A Prediction for each target, from encoded rows."""
        widest = max(len(self.features), *(len(layer.thresholds) for layer in self.layers))
        step, cached = max(64, _CELLS_AT_ONCE // widest), max(64, _CELLS_IN_CACHE // widest)
        cached -= cached % _TILE_ROWS
        last = np.empty((len(inputs), len(self.layers[-1].thresholds)))
        for start in range(0, len(inputs), step):
            features = self._compute_columns(self.features, inputs[start : start + step]).T
            parts = (features[at : at + cached].copy() for at in range(0, len(features), cached))
            last[start : start + step] = np.concatenate([self._pass_forward(part)[-1] for part in parts])
        if (is_unseen := inputs == UNSEEN).any():
            last[is_unseen.any(axis=1)] = np.nan
        predictions = self.read_heads(last)
        if not any(head.interval for head in self.heads):
            return predictions
        blocks = np.array_split(inputs, len(inputs) // step + 1)
        gap_share, outside, *lost = np.concatenate(list(map(self._measure_doubts, blocks))).T
        for index, head in enumerate(self.heads):
            if head.interval:
                low, high = head.compute_interval(
                    NUMPY, list(last.T), Doubts(gap_share, lost[index], outside)
                )
                predictions[index] = replace(predictions[index], low=low, high=high)
        return predictions

    def _measure_doubts(self, inputs: Floats) -> Floats:
        """Columns for the share of gaps, the distance outside the ranges, and each head's lost share."""
        unknowns = self.compute_unknowns(inputs)
        weights = np.array([head.gap_weights or np.zeros(len(self.inputs)) for head in self.heads])
        outside = self.compute_distances(inputs).max(axis=1, initial=0)
        return np.column_stack([unknowns.mean(axis=1), outside, _sum_weighted(unknowns, weights)])

    def read_heads(self, last: Floats) -> list[Prediction]:
        """From the last layer's outputs. They have no intervals."""
        return [_read_head(head, last[:, head.neurons]) for head in self.heads]

    def compute_ranges(self) -> list[tuple[float, float]]:
        """For each input, the lowest and highest value that is not out of range."""
        spare = [
            max(self.headroom * (c.high - c.low), _ROUNDING * max(abs(c.low), abs(c.high)))
            for c in self.inputs
        ]
        return [
            (c.low - room, c.high + max(room, _measure_near_future(c)))
            for c, room in zip(self.inputs, spare, strict=True)
        ]

    def out_of_range(self, inputs: Floats) -> Mask:
        low, high = np.array(self.compute_ranges()).T
        return ((inputs < low) | (inputs > high)) & (inputs != UNSEEN)


def _measure_near_future(encoding: ColumnEncoding) -> float:
    """Dates are meant to go on. Times of day, which end at 1, are not."""
    is_day = encoding.kind is ColumnKind.DATE and encoding.low > 1
    return _NEAR_FUTURE * (encoding.high - encoding.low) if is_day else 0.0


def _flag_unknown(source: int, encoding: ColumnEncoding) -> Feature:
    def flag(m: Maths, value: Term, gap: Term) -> Term:
        return (
            gap if encoding.another is None else m.clip(gap + m.equals(value, float(encoding.another)), 0, 1)
        )

    return Feature(f"{encoding.label} is unknown", source, flag)


def _sum_weighted(signals: Floats, weights: Floats) -> Floats:
    # A matrix product's last digit depends on its shape, and new rows must not shift old outputs. So every
    # product has the same number of rows, which fills BLAS's tiles exactly.
    count, width = signals.shape
    if missing := -count % _TILE_ROWS:
        signals = np.concatenate([signals, np.zeros((missing, width))])
    tiles = np.ascontiguousarray(signals).reshape(len(signals) // _TILE_ROWS, _TILE_ROWS, width)
    return (tiles @ np.ascontiguousarray(weights).T).reshape(len(signals), len(weights))[:count]


def _read_head(head: Head, y: Floats) -> Prediction:
    def unless_unseen(indexes: Term) -> Floats:
        return np.where(np.isnan(y[:, 0]), np.nan, indexes)

    match head.rule:
        case OutputRule.NUMBER:
            return Prediction(head.compute_number(NUMPY, y[:, 0]))
        case OutputRule.POSITION:
            level = y[:, 0] * head.scale + head.offset
            indexes = np.clip(np.floor(level + BOUNDARY_NUDGE), 0, len(head.target.symbols) - 1)
            return Prediction(indexes, positions=level)
        case OutputRule.SOFTMAX:
            probabilities = softmax(y)
            favoured = probabilities * (head.preferences or 1.0)
            return Prediction(unless_unseen(favoured.argmax(axis=1)), probabilities=probabilities)
        case OutputRule.LARGEST:
            return Prediction(unless_unseen(y.argmax(axis=1)))
        case OutputRule.FIRES:
            return Prediction(unless_unseen(y[:, 0] >= 1))


def group_by_column(inputs: Sequence[ColumnEncoding]) -> dict[str, list[int]]:
    """The indexes of each column's inputs: several, where it has lags or is text."""
    return _group_indexes([encoding.name for encoding in inputs])


def group_by_label(inputs: Sequence[ColumnEncoding]) -> dict[str, list[int]]:
    """The same, with each lag apart."""
    return _group_indexes([encoding.label for encoding in inputs])


def _group_indexes(keys: Sequence[str]) -> dict[str, list[int]]:
    indexes: dict[str, list[int]] = {}
    for index, key in enumerate(keys):
        indexes.setdefault(key, []).append(index)
    return indexes
