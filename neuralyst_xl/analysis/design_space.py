"""The settings that resemble the TRAIN rows, and how far a setting is from them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import Frame, FrameColumn
from neuralyst_xl.engine.encoding.columns import Column
from neuralyst_xl.engine.encoding.rows import encode_rows
from neuralyst_xl.engine.pipeline import PredictedRows
from neuralyst_xl.engine.splits import sample
from neuralyst_xl.errors import NeuralystError

_MOST_SYMBOL_AXES = 24
_RIDGE = 1e-4  # So that columns with a fixed total may miss it by a rounding.
_COVARIANCE_ROWS = 20_000
_FEWEST_COMPLETE_ROWS = 20


@dataclass(frozen=True)
class Designs:
    """Settings, one in each row: the columns of numbers, and each other column's choice by its place."""

    numbers: Floats
    choices: Indexes

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, which: Indexes | slice) -> Designs:
        return Designs(self.numbers[which], self.choices[which])


@dataclass(frozen=True)
class _Choices:
    """The distinct values of a column of symbols or text."""

    values: list[str]
    sources: list[int]  # Among the model's inputs.
    encoded: Floats
    coordinates: Floats  # Coordinates that put any two about 2 apart, like a column of two numbers.


class DesignSpace:
    """`rows` are the TRAIN rows as designs. In a series, a design is the row after the last known one."""

    def __init__(self, predicted: PredictedRows, frame: Frame, fixed: Mapping[str, float | str]) -> None:
        self._template, implied = _encode_next_row(predicted, frame, fixed)
        self.model, self.fixed = predicted.model, {**implied, **fixed}
        names = dict.fromkeys(encoding.name for encoding in self.model.inputs if not encoding.lag)
        by_name = {column.name: column for column in frame.inputs}
        self.indexes = _prefer_complete(predicted.find_training_rows(), [by_name[name] for name in names])
        self.columns = {name: by_name[name][self.indexes] for name in names}
        self.number_names = [name for name in names if not by_name[name].kind.holds_strings]
        self.choice_names = [name for name in names if by_name[name].kind.holds_strings]
        numbers = np.zeros((len(self.indexes), len(self.number_names)))
        for place, name in enumerate(self.number_names):
            column, fill = self.columns[name], self.model.inputs[self._find_sources(name)[0]].fill
            numbers[:, place] = np.where(column.gaps, fill, column.values)
        choices, self._choices = np.zeros((len(numbers), len(self.choice_names)), np.intp), list[_Choices]()
        for place, name in enumerate(self.choice_names):
            listed, choices[:, place] = self._list_choices(self.columns[name])
            self._choices.append(listed)
        self.rows = Designs(numbers, choices)
        self._low, self._high, self._centre = numbers.min(axis=0), numbers.max(axis=0), numbers.mean(axis=0)
        self._spreads = np.where(self._high > self._low, numbers.std(axis=0), 1.0)
        self._decimals = [_count_decimals(column) for column in numbers.T]
        scores = sample((numbers - self._centre) / self._spreads, _COVARIANCE_ROWS)
        variances, axes = np.linalg.eigh(scores.T @ scores / len(scores))
        self._whitening = axes / np.sqrt(variances.clip(0) + _RIDGE)
        self._farthest = float(np.linalg.norm(scores @ self._whitening, axis=1).max()) or 1.0

    def settle(self, designs: Designs) -> Designs:
        """With the numbers rounded as one would set them, and the fixed values in their places."""
        numbers, choices = designs.numbers.copy(), designs.choices.copy()
        for place, decimals in enumerate(self._decimals):
            numbers[:, place] = numbers[:, place].round(decimals).clip(self._low[place], self._high[place])
        for name, value in self.fixed.items():
            if isinstance(value, str):
                choices[:, self.choice_names.index(name)] = self.find_choice(name, value)
            else:
                numbers[:, self.number_names.index(name)] = value
        return Designs(numbers, choices)

    def find_choice(self, name: str, value: str) -> int:
        listed = self._choices[self.choice_names.index(name)]
        encoded = self._encode_column(listed.sources, np.array([value], object))
        return int(np.abs(np.nan_to_num(listed.encoded - encoded, nan=1.0)).sum(axis=1).argmin())

    def encode(self, designs: Designs) -> Floats:
        inputs = np.tile(self._template, (len(designs), 1))
        for name, values in zip(self.number_names, designs.numbers.T, strict=True):
            sources = self._find_sources(name)
            inputs[:, sources] = self._encode_column(sources, values)
        for listed, chosen in zip(self._choices, designs.choices.T, strict=True):
            inputs[:, listed.sources] = listed.encoded[chosen]
        return inputs

    def describe(self, design: Designs) -> dict[str, float | str]:
        """The first design's values, by header."""
        values: dict[str, float | str] = dict(zip(self.number_names, design.numbers[0].tolist(), strict=True))
        for name, listed, chosen in zip(self.choice_names, self._choices, design.choices[0], strict=True):
            values[name] = self.fixed.get(name, listed.values[chosen])
        return {name: values[name] for name in self.columns}

    def locate(self, designs: Designs) -> Floats:
        """Coordinates in which distance means unlikeness: standard scores, and a corner for each symbol."""
        coordinates = (
            listed.coordinates[c] for listed, c in zip(self._choices, designs.choices.T, strict=True)
        )
        return np.hstack([self._standardise(designs), *coordinates], dtype=np.float32)

    def list_axes(self) -> list[str]:
        """The column to which each coordinate belongs."""
        pairs = zip(self.choice_names, self._choices, strict=True)
        return [*self.number_names, *(name for name, listed in pairs for _ in listed.coordinates.T)]

    def measure_mahalanobis(self, designs: Designs) -> Floats:
        """The Mahalanobis distance, which sees columns that move together. The farthest row has 1."""
        return np.linalg.norm(self._standardise(designs) @ self._whitening, axis=1) / self._farthest

    def _standardise(self, designs: Designs) -> Floats:
        # Only a fixed date can be out of range, and a later day is no stranger than the last.
        return (designs.numbers.clip(self._low, self._high) - self._centre) / self._spreads

    def _find_sources(self, name: str) -> list[int]:
        return [index for index, c in enumerate(self.model.inputs) if c.name == name and not c.lag]

    def _encode_column(self, sources: list[int], values: Column) -> Floats:
        return np.column_stack([self.model.inputs[source].encode(values) for source in sources])

    def _list_choices(self, column: FrameColumn) -> tuple[_Choices, Indexes]:
        """And each row's choice. Values that the network cannot tell apart are one, and a gap is none."""
        sources, values = self._find_sources(column.name), column.values.copy()
        values[column.gaps] = next(iter(values[~column.gaps]), "")
        if column.name in self.fixed:
            values = np.append(values, np.array([self.fixed[column.name]], object))
        encoded = self._encode_column(sources, values)
        _, firsts, chosen = np.unique(np.nan_to_num(encoded), axis=0, return_index=True, return_inverse=True)
        coordinates = np.eye(min(len(firsts), _MOST_SYMBOL_AXES))
        if len(firsts) > _MOST_SYMBOL_AXES:
            signs = np.random.default_rng(0).choice((-1.0, 1.0), (len(firsts), _MOST_SYMBOL_AXES))
            coordinates = signs / math.sqrt(_MOST_SYMBOL_AXES)
        listed = _Choices(values[firsts].tolist(), sources, encoded[firsts], coordinates * math.sqrt(2))
        return listed, chosen.ravel()[: len(column.values)]


def _prefer_complete(rows: Indexes, columns: list[FrameColumn]) -> Indexes:
    """A filled gap makes a row that nobody ran, so such rows count only where they are needed."""
    complete = rows[~np.logical_or.reduce([column.gaps[rows] for column in columns])]
    return complete if len(complete) >= max(_FEWEST_COMPLETE_ROWS, len(rows) / 2) else rows


def _count_decimals(values: Floats) -> int:
    """None for whole numbers, and otherwise enough for a few hundred steps across the range."""
    if not (values % 1).any():
        return 0
    span = float(np.ptp(values))
    return int(np.clip(2 - math.floor(math.log10(span / 2)), 1, 300)) if span else 15


def _encode_next_row(
    predicted: PredictedRows, frame: Frame, fixed: Mapping[str, float | str]
) -> tuple[Floats, dict[str, float | str]]:
    """The lags of the row after the last known one, and the values that say which series and date it is."""
    if not predicted.model.settings.lookback:
        return np.zeros(len(predicted.model.inputs)), {}
    timeline, is_known = predicted.encoded.timeline, predicted.encoded.has_targets
    for column in (column for column in timeline.names if column.name in fixed):
        is_known = is_known & (column.values == fixed[column.name])
    if not len(known := np.flatnonzero(is_known)):
        raise NeuralystError("No series has the fixed values.", "Fix them as a row of the table has them.")
    last = known[timeline.periods[known].argmax()]
    earlier = (timeline.series == timeline.series[last]) & (timeline.periods <= timeline.periods[last])
    extended = frame[np.r_[np.flatnonzero(earlier), last]]
    place = {column.name: column.values[[last]].tolist()[0] for column in timeline.names}
    for column in extended.columns:
        if timeline.date and column.name == timeline.date.name:
            column.values[-1] = np.nan  # An undated row at the end carries its series on.
            (date,) = timeline.date_after(np.array([last]), np.array([1])).tolist()
            place |= {} if math.isnan(date) else {column.name: date}
    settable = {encoding.name for encoding in predicted.model.inputs if not encoding.lag}
    inputs = encode_rows(predicted.model, extended).inputs[-1]
    return inputs, {name: value for name, value in place.items() if name in settable}
