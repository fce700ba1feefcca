"""For a yes or no: gains, calibration, and what each cut-off would flag."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from neuralyst_xl.analysis.grading import find_rare_symbol
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.encoding.columns import ColumnEncoding, find_symbols
from neuralyst_xl.engine.grouping import mean_by_group
from neuralyst_xl.engine.metrics import ScoredPredictions
from neuralyst_xl.engine.settings import Settings

_CUT_OFFS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_MOST_CUT_OFFS = 7
_MOST_BINS, _ROWS_A_BIN = 10, 20


class CutOff(NamedTuple):
    chance: float  # A row is flagged above it.
    flagged: int
    caught: int
    missed: int
    cost: float  # Of all the misses and false alarms.
    is_current: bool


def find_positive(settings: Settings, target: ColumnEncoding) -> int:
    """Of two symbols, the one that is looked for: the Cut-off Symbol, a rare one, or else the second."""
    if named := find_symbols(settings.cut_off_symbol, target):
        return next(iter(named))
    rare = find_rare_symbol(target)
    return 1 if rare is None or settings.cut_off != Settings().cut_off else rare


def compute_gains(scored: ScoredPredictions, positive: int, shares: Floats) -> Floats:
    """The share of the positive rows that is in each top share of all rows. Tied rows count in part."""
    false_alarms, hits = scored.roc(positive)
    rate = np.mean(scored.actual == positive)
    return np.interp(shares, hits * rate + false_alarms * (1 - rate), hits)


def compute_calibration(scored: ScoredPredictions, positive: int) -> tuple[Floats, Floats]:
    """In bins with equal numbers of rows: the mean chance that was given, and the share that came true."""
    assert scored.prediction.probabilities is not None
    chances = scored.prediction.probabilities[:, positive]
    count = min(max(len(chances) // _ROWS_A_BIN, 2), _MOST_BINS)
    bins = np.searchsorted(np.quantile(chances, np.linspace(0, 1, count + 1))[1:-1], chances)
    filled = np.unique(bins)
    return mean_by_group(bins, chances)[filled], mean_by_group(bins, scored.actual == positive)[filled]


def list_cut_offs(scored: ScoredPredictions, positive: int) -> list[CutOff]:
    """The present cut-off, and round ones that flag different numbers of rows."""
    assert scored.prediction.probabilities is not None
    chances, is_positive = scored.prediction.probabilities[:, positive], scored.actual == positive
    costs = scored.costs or (1.0, 1.0)
    current = round(costs[1 - positive] / sum(costs), 12)

    def count(chance: float) -> CutOff:
        flagged, caught = int(np.sum(chances > chance)), int(np.sum(is_positive & (chances > chance)))
        missed = int(is_positive.sum()) - caught
        cost = missed * costs[positive] + (flagged - caught) * costs[1 - positive]
        return CutOff(chance, flagged, caught, missed, cost, chance == current)

    present = count(current)
    by_flagged = {each.flagged: each for each in map(count, _CUT_OFFS)}
    others = [each for each in by_flagged.values() if each.flagged not in (0, len(chances), present.flagged)]
    places = np.linspace(0, len(others) - 1, min(len(others), _MOST_CUT_OFFS - 1)).round().astype(int)
    return sorted([present, *(others[place] for place in places)])
