"""What a chart shows, apart from where it and its data stand on a sheet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.changes import ChartKind, Mark, PointLabels
from neuralyst_xl.sheet.cells.grid import Value

_BAND_COLOUR = "C9DAF0"
_DAYS_A_YEAR = 365


@dataclass(frozen=True)
class Points:
    """A `y` of NaN leaves a gap. A `colour` of None is invisible, and holds up what is stacked on it."""

    name: str
    x: Sequence[Value]
    y: Sequence[float]
    colour: str | None = styles.BLUE
    mark: Mark = "line"
    width: float | None = None
    labels: PointLabels | None = None


@dataclass(frozen=True)
class Axis:
    title: str = ""
    range: tuple[float, float] | None = None
    number_format: str = "General"
    by_date: bool = False


@dataclass(frozen=True)
class Plot:
    """All the points of "lines", "columns" and "bars" have the same `x`."""

    kind: ChartKind
    title: str
    points: Sequence[Points]
    x: Axis
    y: Axis
    stacked: bool = False
    is_drawing: bool = False
    has_legend: bool = True


def band_between(name: str, x: Sequence[Value], low: Floats, high: Floats) -> list[Points]:
    """A filled band, to go first in a plot of "lines". It closes to nothing where its ends are NaN."""
    known = np.flatnonzero(~np.isnan(low + high))
    if not len(known):
        return []
    # An area draws an empty cell as zero, which would pull the band's corner down to the axis.
    floor = np.interp(np.arange(len(low)), known, ((low + high) / 2)[known])
    floor[known] = low[known]
    return [
        Points(f"{name}: lower end", x, floor.tolist(), None, "area"),
        Points(name, x, np.nan_to_num(high - low).tolist(), _BAND_COLOUR, "area"),
    ]


def fit_axis(title: str, values: Sequence[float] | Floats) -> Axis:
    """Round ends that hug the values, where a spreadsheet would often start from zero."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    step = round_step((high - low) / 8 if high - low > 1e-9 * abs(high) else abs(high) / 10)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    ends = float(f"{first * step:.12g}"), float(f"{last * step:.12g}")
    are_years = ends[0] >= 1800 and ends[1] <= 2200
    has_thousands = step >= 5 and 1000 <= max(map(abs, ends)) < 1e13 and not are_years
    if first < 0 < last and 1e-7 < step < 1:  # Under General, the tick at 0 may show as 5.55E-17.
        return Axis(title, ends, "0." + "0" * (1 - math.floor(math.log10(step))))
    return Axis(title, ends, "#,##0" if has_thousands else "General")


def fit_date_axis(title: str, days: Sequence[float] | Floats) -> Axis:
    """For serial dates. A date axis knows only whole days, so times of day are evenly spaced labels."""
    span = float(np.ptp(days))
    if np.any(np.mod(days, 1)) and len(np.unique(np.floor(days))) < len(np.unique(days)):
        return Axis(title, None, "d mmm hh:mm")
    return Axis(title, None, "mmm yyyy" if span > _DAYS_A_YEAR else "d mmm yyyy", by_date=True)


def round_step(at_least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    if at_least < 1e-300:
        return 1.0
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= at_least * (1 - 1e-9))
