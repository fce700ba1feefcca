"""Everything that the report has to say, before it is laid out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from neuralyst_xl.analysis import diagnostics
from neuralyst_xl.analysis.baselines import LinearModel
from neuralyst_xl.analysis.comparison import NETWORK, Comparison, compare_with_baselines
from neuralyst_xl.analysis.cut_offs import CutOff, find_positive, list_cut_offs
from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.analysis.dependence import PartialDependence, compute_dependence
from neuralyst_xl.analysis.evidence import Evidence, gather_evidence
from neuralyst_xl.analysis.grading import judge
from neuralyst_xl.analysis.importance import Ranking, rank_inputs
from neuralyst_xl.analysis.interaction import (
    Interaction,
    Surface,
    describe_interaction,
    find_strongest_interaction,
    list_top_axes,
)
from neuralyst_xl.analysis.key_scores import estimate_scores
from neuralyst_xl.analysis.leaks import find_leaks
from neuralyst_xl.analysis.levels import choose_symbol
from neuralyst_xl.analysis.new_values import score_new_values
from neuralyst_xl.analysis.segments import Segment, SegmentMeasure, find_segments
from neuralyst_xl.analysis.telling_words import TellingWords, find_telling_words
from neuralyst_xl.analysis.verdict import Assessment, Verdict, reach_verdict
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.graph import group_by_column, group_by_label
from neuralyst_xl.engine.metrics import ACCURACY, AUC

_CURVES = 4
_TARGETS_WITH_CURVES = 3
_LAGS_RANKED = 100


@dataclass(frozen=True)
class TargetFindings:
    comparison: Comparison
    assessment: Assessment  # In its ranking, a column's lags count as one.
    lags: Ranking  # Each lag by itself. Empty without a window, or with a very long one.
    curves: list[PartialDependence]
    words: list[TellingWords]
    cut_offs: list[CutOff]
    segment_measure: SegmentMeasure
    segments: list[Segment]

    def as_data(self) -> dict[str, Any]:
        assessment = self.assessment
        new_values = assessment.new_values
        return {
            "name": self.comparison.target.name,
            "grade": assessment.judgement.grade.name.lower(),
            "baseline": assessment.judgement.baseline,
            "ranges": {name: estimate._asdict() for name, estimate in assessment.estimates.items()},
            "judged": {method: scored.measures() for method, scored in assessment.scored.items()},
            "scores": {
                mode.name.lower(): {method: scored.measures() for method, scored in by_method.items()}
                for mode, by_method in self.comparison.modes.items()
            },
            "new_values": new_values
            and {
                "column": new_values.column,
                "known": new_values.known.measures(),
                "new": new_values.new and new_values.new.measures(),
            },
            "cut_offs": [each._asdict() for each in self.cut_offs],
            "segments": [each._asdict() for each in self.segments],
            "importance": {rank.name: rank.increase for rank in assessment.ranking},
            "could_be_luck": [rank.name for rank in assessment.ranking if not rank.is_clear],
            "copies": assessment.leaks,
            "telling_words": [asdict(words) for words in self.words],
        }


@dataclass(frozen=True)
class Findings:
    report_data: ReportData
    evidence: Evidence
    verdict: Verdict
    cautions: list[str]
    targets: list[TargetFindings]
    linear_rows: int
    interaction: tuple[Interaction, Surface] | None
    shuffled: Mode | None  # The rows that importance goes by. None for a cross-validation.

    def as_data(self) -> dict[str, Any]:
        """For `--json` and the Python API."""
        return {
            "verdict": " ".join([*self.verdict.headlines, *self.verdict.reasons]),
            "judged_on": _name_rows(self.evidence.mode),
            "importance_on": _name_rows(self.shuffled),
            "judged_rows": len(self.evidence),
            "warnings": self.cautions,
            "duplicates": self.report_data.duplicates,
            "interaction": self.interaction and describe_interaction(*self.interaction),
            "targets": [found.as_data() for found in self.targets],
        }


def _name_rows(mode: Mode | None) -> str:
    return mode.name.lower() if mode else "cross_validation"


def examine(report_data: ReportData) -> Findings:
    model, graph = report_data.model, report_data.graph
    linear = LinearModel(model.inputs, model.targets, report_data.modes[Mode.TRAIN])
    comparisons = compare_with_baselines(report_data, linear)
    evidence = gather_evidence(report_data, linear)
    columns, lags = group_by_column(model.inputs), group_by_label(model.inputs)
    shuffled, by_column, by_lag = _rank_inputs(report_data, evidence)
    targets, learned = [], {}
    for index, comparison in enumerate(comparisons):
        sources = list_top_axes(graph, by_lag[index] or by_column[index], lags if by_lag[index] else columns)
        shown = sources[:_CURVES] if len(comparisons) <= _TARGETS_WITH_CURVES else []
        curves = [compute_dependence(graph, report_data.modes[Mode.TRAIN], source, index) for source in shown]
        assessment = _assess(report_data, evidence, index, by_column[index])
        clear = [rank.name for rank in by_column[index] if rank.is_clear]
        if shown and assessment.judgement.grade.is_real:  # An input that may be noise has no interaction.
            learned[index] = [source for source in sources if model.inputs[source].name in clear]
        network, positive = assessment.network, assessment.positive
        has_chances = network.is_binary and network.prediction.probabilities is not None
        cut_offs = list_cut_offs(evidence.answered(index), positive) if has_chances else []
        segments = find_segments(report_data, evidence, index, assessment.judgement, positive)
        words = list(find_telling_words(report_data, comparison.target, clear))
        targets.append(
            TargetFindings(comparison, assessment, by_lag[index], curves, words, cut_offs, *segments)
        )
    assessments = [found.assessment for found in targets]
    cautions = [
        *diagnostics.warn_of_leaks(comparisons, [each.leaks for each in assessments]),
        *diagnostics.warn_of_rows(report_data, evidence),
        *diagnostics.warn_of_fit(
            report_data, evidence, comparisons, [each.judgement for each in assessments]
        ),
    ]
    verdict = reach_verdict(report_data, evidence, assessments)
    symbols = [choose_symbol(model, target) for target in model.targets]
    interaction = find_strongest_interaction(graph, report_data.modes[Mode.TRAIN].inputs, learned, symbols)
    return Findings(
        report_data, evidence, verdict, cautions, targets, linear.rows_fitted, interaction, shuffled
    )


def _rank_inputs(
    report_data: ReportData, evidence: Evidence
) -> tuple[Mode | None, Sequence[Ranking], Sequence[Ranking]]:
    """The rows that were shuffled, and each target's ranking of the columns and of the lags."""
    model, mode, folded = report_data.model, report_data.judged, report_data.cross_validation
    unranked: list[Ranking] = [[] for _ in model.targets]
    if mode == Mode.TRAIN and evidence.mode is None and folded and folded.rankings:
        return None, folded.rankings, unranked

    def rank(groups: Mapping[str, Sequence[int]]) -> list[Ranking]:
        rankings = rank_inputs(report_data.graph, report_data.modes[mode], groups)
        if mode != Mode.TRAIN:
            return rankings
        # On the rows that taught it, a network needs the noise that it has memorised too.
        return [[each._replace(is_clear=False) for each in ranking] for ranking in rankings]

    columns, lags = group_by_column(model.inputs), group_by_label(model.inputs)
    return mode, rank(columns), rank(lags) if len(columns) < len(lags) <= _LAGS_RANKED else unranked


def _assess(report_data: ReportData, evidence: Evidence, target: int, ranking: Ranking) -> Assessment:
    scored, judgement = evidence.targets[target], judge(report_data, evidence, target)
    positive = find_positive(report_data.model.settings, scored[NETWORK].target)
    has_ranges = evidence.is_fair and evidence.mode != Mode.TRAIN and evidence.sampling.count > 2
    estimates = estimate_scores(scored[NETWORK], evidence.sampling, positive) if has_ranges else {}
    if judgement.by_ranking and AUC in estimates:
        del estimates[ACCURACY]  # It is high for any network, and says nothing of the ranking.
    return Assessment(
        scored,
        judgement,
        positive,
        estimates,
        score_new_values(report_data, evidence, target, ranking) if judgement.grade.is_real else None,
        ranking,
        find_leaks(report_data, target),
    )
