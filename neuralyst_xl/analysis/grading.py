"""The grade that a target's evidence earns, by the measure that suits the job."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

import numpy as np

from neuralyst_xl.analysis.baselines import GUESSING, LAST_TAUGHT, PREVIOUS
from neuralyst_xl.analysis.comparison import NETWORK
from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.analysis.evidence import Evidence, select_rows
from neuralyst_xl.analysis.ranges import Sampling
from neuralyst_xl.analysis.significance import measure_significance, measure_spearman
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.metrics import ScoredPredictions, measure_skill

# In standard deviations. Shuffled targets pass the first 3 times in 1,000.
_CRITICAL_Z = 2.75
_CRITICAL_Z_OF_CHANGES = 3.3  # Neighbouring changes share a row, so they vary more by chance.
_CRITICAL_Z_OF_LEAD = 2.33  # With nothing to learn, a network trails the previous value, so less will do.
# As shares of a baseline's squared error, or of its mistakes.
_HIGH_SKILL, _FAIR_SKILL, _LEAST_SKILL = 0.5, 0.25, 0.03
_GOOD_AUC = 0.8
_RARE_SHARE = 0.25
_SKEWNESS = 1.0
_FEWEST_CASES, _PLENTY_OF_CASES = 8, 100
_MOST_WITHOUT_OUTPUT = 0.2


class Grade(Enum):
    """Each with its headline, which takes the targets' names."""

    LEARNED = "The network learned to predict {}."
    LITTLE = "The network learned a little about {}."
    UNPROVEN = "Too few rows were held out to tell whether the network can predict {}."
    UNTESTED = "The network has not been tested on new rows for {}."
    NOTHING = "The network learned nothing useful about {}."

    @property
    def is_real(self) -> bool:
        return self in (Grade.LEARNED, Grade.LITTLE)


@dataclass(frozen=True)
class Judgement:
    grade: Grade
    baseline: str  # The harder to beat of guessing and the previous value.
    by_ranking: bool  # By how it ranks the rows, and not by its answers.
    is_skewed: bool  # By the typical error, since a few large amounts would decide the squared one.


def judge(report_data: ReportData, evidence: Evidence, target: int) -> Judgement:
    scored = evidence.targets[target]
    network = scored[NETWORK]
    baseline = min(
        (name for name in (GUESSING, PREVIOUS) if name in scored), key=lambda name: scored[name].loss
    )
    skill = measure_skill(network, scored[baseline])
    is_skewed = not network.target.is_symbol and _is_skewed(report_data.modes[Mode.TRAIN].targets[:, target])
    can_rank = network.target.is_symbol and network.auc is not None
    is_rare = can_rank and baseline == GUESSING and find_rare_symbol(network.target) is not None
    if evidence.mode == Mode.TRAIN:
        grade = Grade.UNTESTED if skill > 0 or not network.loss or (network.auc or 0) > 0.6 else Grade.NOTHING
    elif evidence.sampling.count < _FEWEST_CASES:
        grade = Grade.UNPROVEN
    else:
        if network.target.is_symbol:
            grade = _grade_symbols(scored, baseline, evidence.sampling, is_rare)
        elif baseline == PREVIOUS:
            grade = _grade_series(report_data, evidence, target)
        else:
            grade = _grade_numbers(scored, evidence.sampling, is_skewed)
        if grade is Grade.NOTHING and _is_promising(network, skill, evidence.sampling, is_rare):
            grade = Grade.UNPROVEN
    if grade is Grade.LEARNED and np.mean(~evidence.has_output) > _MOST_WITHOUT_OUTPUT:
        grade = Grade.LITTLE
    if not evidence.is_fair and grade is not Grade.NOTHING:
        grade = Grade.UNTESTED
    only_ranks = can_rank and grade.is_real and skill < _LEAST_SKILL
    return Judgement(grade, baseline, only_ranks or (is_rare and not network.costs), is_skewed)


def find_rare_symbol(target: ColumnEncoding) -> int | None:
    """Of two symbols, the one so rare that always answering the other looks accurate."""
    is_rare = len(target.symbols) == 2 and min(target.shares) < _RARE_SHARE
    return int(np.argmin(target.shares)) if is_rare else None


def measure_misses(scored: ScoredPredictions) -> Floats:
    """For each row: its absolute error, or what its wrong symbol costs."""
    return scored.losses if scored.target.is_symbol else np.abs(scored.actual - scored.prediction.values)


def _is_skewed(values: Floats) -> bool:
    if values.min() < 0 or not np.ptp(values):
        return False
    centred = (values - values.mean()) / np.ptp(values)
    return bool(np.mean(centred**3) > _SKEWNESS * np.mean(centred**2) ** 1.5)


def _is_promising(network: ScoredPredictions, skill: float, sampling: Sampling, is_rare: bool) -> bool:
    """A good score, on too few cases to rule out luck."""
    if is_rare and np.count_nonzero(network.actual == find_rare_symbol(network.target)) < 2 * _FEWEST_CASES:
        return (network.auc or 0) >= 0.7 or not network.loss
    return (skill >= _HIGH_SKILL and sampling.count < _PLENTY_OF_CASES) or not network.loss


def _grade_symbols(
    scored: dict[str, ScoredPredictions], baseline: str, sampling: Sampling, is_rare: bool
) -> Grade:
    network = scored[NETWORK]
    skill = measure_skill(network, scored[baseline])
    if baseline == PREVIOUS:
        is_real = _leads(network, scored[PREVIOUS], sampling) or _ranks_switches(scored, sampling)
    else:
        is_real = measure_significance(network, sampling) >= _CRITICAL_Z
    if not is_real:
        return Grade.NOTHING
    ranks_well = is_rare and (network.auc or 0) >= _GOOD_AUC and (skill > 0 or not network.costs)
    return Grade.LEARNED if skill >= _FAIR_SKILL or ranks_well else Grade.LITTLE


def _ranks_switches(scored: dict[str, ScoredPredictions], sampling: Sampling) -> bool:
    """Whether it tells rows apart that have the same previous symbol, and is no worse than guessing."""
    previous = scored[PREVIOUS].prediction.values
    strata = [previous == symbol for symbol in np.unique(previous)]
    z_scores = [measure_significance(select_rows(scored[NETWORK], rows), sampling[rows]) for rows in strata]
    is_significant = sum(z_scores) / len(z_scores) ** 0.5 >= _CRITICAL_Z_OF_CHANGES
    return is_significant and measure_skill(scored[NETWORK], scored[GUESSING]) > 0


def _grade_numbers(scored: dict[str, ScoredPredictions], sampling: Sampling, is_skewed: bool) -> Grade:
    network, guess = scored[NETWORK], scored[GUESSING]
    # Rows that have drifted from the TRAIN mean make guessing too easy to beat, so R² must agree.
    skill = min(measure_skill(network, guess), network.r2 or 0.0)
    beats_guessing = measure_skill(network, guess) > 0
    if is_skewed:
        typical_spread = float(np.mean(np.abs(network.actual - np.median(network.actual))))
        skill = max(skill, 1 - min(network.mae / (typical_spread or np.inf), 1) ** 2 if typical_spread else 0)
        beats_guessing = network.mae < guess.mae or skill >= _FAIR_SKILL
    # Ranks miss a rise in a few rows, such as one day of the week, while the rest are noise.
    is_real = (beats_guessing and measure_significance(network, sampling) >= _CRITICAL_Z) or (
        skill >= _FAIR_SKILL and _leads(network, guess, sampling)
    )
    return Grade.NOTHING if not is_real else Grade.LEARNED if skill >= _FAIR_SKILL else Grade.LITTLE


def _grade_series(report_data: ReportData, evidence: Evidence, target: int) -> Grade:
    """Where the level persists, following it is easy, so the network must predict the changes."""
    scored = evidence.targets[target]
    network, skill = scored[NETWORK], measure_skill(scored[NETWORK], scored[PREVIOUS])
    follows = _measure_changes(report_data, evidence, target) >= _CRITICAL_Z_OF_CHANGES
    leads = _leads(network, scored[PREVIOUS], evidence.sampling) or (follows and skill >= _FAIR_SKILL)
    if leads and skill >= _FAIR_SKILL and (network.r2 or 0.0) >= _FAIR_SKILL:
        return Grade.LEARNED
    # Without Target Lags it is not told the previous value, so it may be of use and still trail it.
    if follows and LAST_TAUGHT in scored:
        multi_step_skill = min(measure_skill(network, scored[name]) for name in (LAST_TAUGHT, GUESSING))
        if multi_step_skill >= _LEAST_SKILL:
            is_good = skill > 0 and min(multi_step_skill, network.r2 or 0.0) >= _HIGH_SKILL
            return Grade.LEARNED if is_good else Grade.LITTLE
    return Grade.LITTLE if leads else Grade.NOTHING


def _measure_changes(report_data: ReportData, evidence: Evidence, target: int) -> float:
    """The z-score of the rank correlation between the predicted and the actual changes."""
    scored, indexes = evidence.targets[target], evidence.indexes
    output, actual = scored[NETWORK].prediction.values, scored[NETWORK].actual
    if report_data.model.settings.target_lags:
        previous = scored[PREVIOUS].prediction.values
        return measure_spearman(output - previous, actual - previous, evidence.sampling)
    before = report_data.structure.previous[indexes]
    rows = np.isin(before, indexes)
    if not rows.any():
        return 0.0
    earlier = np.searchsorted(indexes, before[rows])
    return measure_spearman(
        output[rows] - output[earlier], actual[rows] - actual[earlier], evidence.sampling[rows]
    )


def _leads(network: ScoredPredictions, baseline: ScoredPredictions, sampling: Sampling) -> bool:
    lead = max(
        sampling.measure_clustered_lead(network.losses, baseline.losses),
        sampling.measure_clustered_lead(measure_misses(network), measure_misses(baseline)),
    )
    return lead >= _CRITICAL_Z_OF_LEAD and measure_skill(network, baseline) >= _LEAST_SKILL
