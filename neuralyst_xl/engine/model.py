"""A network and all that its weights depend on: what the workbook stores."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.encoding.columns import ColumnEncoding, Extras
from neuralyst_xl.engine.series.keys import SeriesKey
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.errors import NeuralystError

MOST_CODED_INPUTS = 2_000
MOST_WEIGHTS = 1_000_000
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # Those that are exact.


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings  # Only those marked `recorded` come back from the workbook.
    inputs: tuple[ColumnEncoding, ...]
    targets: tuple[ColumnEncoding, ...]
    hidden: tuple[int, ...]  # With `auto` settled.
    weights: Floats  # One flat vector; empty when there are none yet.
    epochs: int = 0  # All training since the first weights.
    extras: Extras = field(default_factory=dict)
    timeline: SeriesKey | None = None  # The columns that its lags follow. With none, they count rows.

    @property
    def encodings(self) -> tuple[ColumnEncoding, ...]:
        return (*self.inputs, *self.targets)

    def rounded(self) -> Model:
        """The model as a workbook gives it back: Excel keeps 15 significant digits."""
        return replace(
            self,
            inputs=tuple(map(round_encoding, self.inputs)),
            targets=tuple(map(round_encoding, self.targets)),
            weights=np.array(_round(self.weights.tolist())),
            extras=_round_extras(self.extras),
        )


@dataclass(frozen=True)
class WeightTable:
    """A layer's stored weights, laid out for Unpack Weights."""

    title: str
    neurons: tuple[str, ...]
    sources: tuple[str, ...]  # The threshold, or the bias line, is last.
    weights: Floats  # A row for each neuron.


def check_size(coded_inputs: int, weights: int) -> None:
    """Refuse a network past the limits, before any of it is built."""
    if coded_inputs > MOST_CODED_INPUTS:
        raise NeuralystError(
            f"The network would have {coded_inputs:,} coded inputs; the limit is {MOST_CODED_INPUTS:,}.",
            "Set some columns to Ignore, above all those with many symbols, or shorten the window.",
        )
    if weights > MOST_WEIGHTS:
        raise NeuralystError(
            f"The network would have {weights:,} weights; the limit is {MOST_WEIGHTS:,}.",
            "Choose smaller Hidden Layers, or fewer inputs.",
        )


def round_encoding(encoding: ColumnEncoding) -> ColumnEncoding:
    low, high, fill, mean = _round([encoding.low, encoding.high, encoding.fill, encoding.mean])
    extras = _round_extras(encoding.extras)
    return replace(
        encoding, low=low, high=high, fill=fill, mean=mean, shares=_round(encoding.shares), extras=extras
    )


def to_15_digits(numbers: Floats) -> Floats:
    """Finite numbers as Excel keeps them."""
    decimals = 14 - np.floor(np.log10(np.where(numbers == 0, 1.0, np.abs(numbers)))).astype(int)
    scale = _POWERS_OF_TEN[decimals.clip(0, len(_POWERS_OF_TEN) - 1)]
    rounded = np.round(numbers * scale) / scale
    extreme = (decimals < 0) | (decimals >= len(_POWERS_OF_TEN))
    rounded[extreme] = _round(numbers[extreme].tolist())
    return rounded


def _round(numbers: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(f"{number:.15g}") for number in numbers)


def _round_extras(extras: Extras) -> Extras:
    return {label: _round(numbers) for label, numbers in extras.items()}
