"""Inputs whose future is planned, such as a price or a promotion, as numbers for each period."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.codes import code_column
from neuralyst_xl.engine.forecasting.panel import MOST_CELLS, Panel, Placement
from neuralyst_xl.engine.grouping import mean_of_known

NO_PLAN = "its future is not known"
_MOST_SYMBOLS = 12
_MOST_FEATURES = 40


@dataclass
class PlanUse:
    used: list[str] = field(default_factory=list)
    unused: dict[str, str] = field(default_factory=dict)  # Each with the reason.
    incomplete: list[str] = field(default_factory=list)  # Used, with gaps in the plan.
    outside: list[str] = field(default_factory=list)  # Used, and planned far beyond its history.


def add_plans(panel: Panel, placement: Placement, columns: Sequence[FrameColumn]) -> tuple[Panel, PlanUse]:
    use, length, features = PlanUse(), panel.length, list[Floats]()
    room = min(_MOST_FEATURES, 2 * MOST_CELLS // (placement.shape[0] * placement.shape[1]))
    for column in columns:
        if np.isnan(placement.average(np.where(column.gaps, np.nan, 0))[:, length:]).all():
            use.unused[column.name] = NO_PLAN
            continue
        parts = [placement.average(part) for part in _encode(column)]
        parts = [part for part in parts if _varies(part[:, :length])]
        if not parts or len(features) + len(parts) > room:
            use.unused[column.name] = "there are too many inputs" if parts else "it does not vary in a series"
            continue
        use.used.append(column.name)
        if np.isnan(parts[0][:, length:]).any():
            use.incomplete.append(column.name)
        low, high = np.nanmin(parts[0][:, :length]), np.nanmax(parts[0][:, :length])
        if (np.abs(parts[0][:, length:] - (low + high) / 2) > high - low).any():
            use.outside.append(column.name)
        features += parts
    if not features:
        return panel, use
    return replace(panel, inputs=np.stack(features, axis=-1)), use


def _encode(column: FrameColumn) -> list[Floats]:
    """A blank is a value of its own in text, and in a column that has only one number, such as 1."""
    if not column.kind.holds_strings and len(np.unique(column.values[~column.gaps])) > 1:
        return [column.values]
    codes = code_column(column)
    commonest = [code for code, count in Counter(codes.tolist()).most_common(_MOST_SYMBOLS + 1) if count > 1]
    return [(codes == code).astype(np.float64) for code in commonest[1:]]


def _varies(history: Floats) -> bool:
    return bool((np.fmax.reduce(history, axis=1) > np.fmin.reduce(history, axis=1)).any())


def standardise_inputs(panel: Panel) -> Floats:
    """Each input less its series' mean, over its spread. A gap takes its series' recent mean."""
    inputs, length = panel.inputs.copy(), panel.length
    for index in range(inputs.shape[2]):
        values = inputs[:, :, index]
        past = values[:, :length][~np.isnan(values[:, :length])]
        if not len(past) or not np.ptp(past):
            values[:] = 0
            continue
        low, high = past.min(), past.max()
        floor = low - (high - low) / 2
        np.clip(values, max(floor, low / 2) if low > 0 else floor, high + (high - low) / 2, out=values)
        if low > 0:  # A price acts in proportion, whatever the product costs.
            np.log(values, out=values)
        recent = values[:, max(length - max(panel.frequency.season, 28), 0) : length]
        usual = mean_of_known(values[:, :length], 1, mean_of_known(values, 1, 0.0))
        np.copyto(
            values[:, length:], mean_of_known(recent, 1, usual)[:, None], where=np.isnan(values[:, length:])
        )
        values -= usual[:, None]
        values /= np.sqrt(np.nanmean(values[:, :length] ** 2)) + 1e-9 * np.abs(usual).max() or 1.0
        np.clip(values, -30, 30, out=values)
    return np.nan_to_num(inputs)
