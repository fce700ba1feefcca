"""Target leakage: inputs that give a target away by themselves."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import Examples, Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.graph import Prediction
from neuralyst_xl.engine.grouping import mean_by_group
from neuralyst_xl.engine.metrics import ScoredPredictions
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.splits import sample

_LEAK_SKILL = 0.97  # The share of guessing's error that a copy of the target takes away by itself.
_FEWEST_ROWS = 20
_CELLS_SEARCHED = 1_000_000


def find_leaks(report_data: ReportData, target: int) -> list[str]:
    """The inputs that give a target away, found from TRAIN rows.

    Word scores were fitted to those rows' targets, so text is judged on rows that were held out.
    """
    model = report_data.model
    leaks = _find_leaks_among(model, report_data.modes[Mode.TRAIN], target, in_text=False)
    if report_data.judged != Mode.TRAIN and any(source.score for source in model.inputs):
        leaks += _find_leaks_among(model, report_data.modes[report_data.judged], target, in_text=True)
    return list(dict.fromkeys(leaks))


def _find_leaks_among(model: Model, examples: Examples, target: int, *, in_text: bool) -> list[str]:
    inputs, encoding = model.inputs, model.targets[target]
    examples = sample(examples, max(200, _CELLS_SEARCHED // (len(inputs) * len(model.targets))))
    examples = examples[np.isfinite(examples.targets[:, target])]
    actual = examples.targets[:, target]
    # A lone input is meant to settle the target, so only an exact linear copy of it is suspect.
    is_lone = len({source.name for source in inputs}) == 1

    def gives_away(source: ColumnEncoding, column: Floats) -> bool:
        filled = ~np.isnan(column)
        if source.name == encoding.name or np.count_nonzero(filled) < _FEWEST_ROWS:
            return False
        linearity = 0.0 if source.is_symbol else _measure_linearity(column[filled], actual[filled])
        if is_lone:
            return linearity > 1 - 1e-9
        # Either the values that are there, or the very gaps, may give it away.
        views = [(np.where(filled, column, -1e200), actual)]
        if not filled.all():
            views.append((column[filled], actual[filled]))
        return (linearity >= _LEAK_SKILL and not encoding.is_symbol) or any(
            _measure_lookup_skill(encoding, *v) >= _LEAK_SKILL for v in views
        )

    return [
        source.label
        for source, column in zip(inputs, examples.inputs.T, strict=True)
        if bool(source.score) == in_text and gives_away(source, column)
    ]


def _measure_linearity(column: Floats, actual: Floats) -> float:
    """The squared Pearson correlation."""
    if not (np.ptp(column) and np.ptp(actual)):
        return 0.0
    return float(np.corrcoef(column / np.ptp(column), actual / np.ptp(actual))[0, 1] ** 2)


def _measure_lookup_skill(target: ColumnEncoding, column: Floats, actual: Floats) -> float:
    """The skill of a nearest-neighbour look-up in one column, by two-fold cross-validation."""
    halves = np.array_split(np.random.default_rng(0).permutation(len(column)), 2)
    predicted = np.empty(len(column))
    for asked, known in (halves, halves[::-1]):
        values, indexes = np.unique(column[known], return_inverse=True)
        if target.is_symbol:
            pairs, counts = np.unique(
                indexes * len(target.symbols) + actual[known].astype(int), return_counts=True
            )
            pairs = pairs[np.argsort(counts, kind="stable")]
            commonest = dict(
                zip(*(part.tolist() for part in divmod(pairs, len(target.symbols))), strict=True)
            )
            usual = np.array([commonest[index] for index in range(len(values))], np.float64)
        else:
            usual = mean_by_group(indexes, actual[known])
        predicted[asked] = usual[np.searchsorted((values[1:] + values[:-1]) / 2, column[asked])]
    if not target.is_symbol:
        return ScoredPredictions(target, actual, Prediction(predicted)).r2 or 0.0
    missed_by_guessing = len(actual) - np.bincount(actual.astype(int)).max()
    return 1 - np.count_nonzero(predicted != actual) / missed_by_guessing if missed_by_guessing >= 5 else 0.0
