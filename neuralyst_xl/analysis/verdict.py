"""Whether to believe the network, in plain words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.analysis.baselines import LAST_TAUGHT, LINEAR, PREVIOUS
from neuralyst_xl.analysis.comparison import NETWORK
from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.analysis.evidence import Evidence
from neuralyst_xl.analysis.grading import Grade, Judgement, measure_misses
from neuralyst_xl.analysis.importance import Ranking
from neuralyst_xl.analysis.key_scores import LIFT, MEDIAN_PERCENT, TOP_SHARE
from neuralyst_xl.analysis.new_values import NewValues
from neuralyst_xl.analysis.ranges import Estimate, Sampling
from neuralyst_xl.engine.data import LEARNED_MODES, Mode
from neuralyst_xl.engine.metrics import ACCURACY, AUC, COST, MAE, R2, ScoredPredictions, measure_skill
from neuralyst_xl.wording import format_amount, format_count, format_percent, join_names, shorten

_CRITICAL_Z = 2.0  # Standard errors.
_NOTABLE_RATIO = 1.15
_TARGETS_WORDED = 8


@dataclass(frozen=True)
class Assessment:
    """All that the verdict says of one target."""

    scored: dict[str, ScoredPredictions]  # The evidence, by method.
    judgement: Judgement
    positive: int
    estimates: dict[str, Estimate]  # Empty where the rows were not new, so that no range would hold.
    new_values: NewValues | None
    ranking: Ranking
    leaks: list[str]

    @property
    def network(self) -> ScoredPredictions:
        return self.scored[NETWORK]


@dataclass(frozen=True)
class Verdict:
    grades: tuple[Grade, ...]  # One for each target.
    headlines: tuple[str, ...]
    reasons: tuple[str, ...]


def reach_verdict(report_data: ReportData, evidence: Evidence, assessments: Sequence[Assessment]) -> Verdict:
    grades = tuple(each.judgement.grade for each in assessments)
    names = {
        grade: [each.network.target.name for each in assessments if each.judgement.grade is grade]
        for grade in Grade
    }
    headlines = [grade.value.format(join_names(named)) for grade, named in names.items() if named]
    if leaks := [name for each in assessments if each.judgement.grade.is_real for name in each.leaks]:
        headlines.append(f"But {join_names(list(dict.fromkeys(leaks)))} may give the answer away.")
    where = _describe_rows(evidence)
    if not evidence.is_fair and Grade.UNTESTED in grades:
        reasons = []
    elif len(assessments) == 1:
        (only,) = assessments
        reasons = [f"{where}, {_describe_result(only)}", *_advise(only, evidence)]
    else:
        each = (
            f"{shorten(each.network.target.name)}: {_describe_result(each)}"
            for each in assessments[:_TARGETS_WORDED]
        )
        reasons = [f"{where}:", *each]
    for assessment in assessments[:_TARGETS_WORDED]:
        reasons += [*_describe_new_values(assessment), *_describe_costs(assessment.network)]
    return Verdict(grades, tuple(headlines), (*reasons, *_list_caveats(report_data, evidence)))


def _describe_rows(evidence: Evidence) -> str:
    cases, sampling = "", evidence.sampling
    if not sampling.in_time_order and sampling.count < 0.9 * len(evidence):
        cases = f" ({format_count(sampling.count, 'separate case')})"
    if evidence.mode is None:
        return f"In a cross-validation of {format_count(len(evidence), 'row')}{cases}, each held out in turn"
    role = {Mode.TEST: " that it never saw", Mode.VALIDATE: "", Mode.TRAIN: " that taught it"}[evidence.mode]
    return f"On the {format_count(len(evidence), f'{evidence.mode.name} row')}{cases}{role}"


def _describe_result(assessment: Assessment) -> str:
    network, judgement = assessment.network, assessment.judgement
    baseline, estimates = assessment.scored[judgement.baseline], assessment.estimates

    def span(name: str, write: Callable[[float], str]) -> str:
        found = estimates.get(name)
        return f" (likely {write(found.low)} to {write(found.high)})" if found else ""

    if judgement.baseline == PREVIOUS:
        rule = "for repeating the previous value"
    elif network.target.is_symbol:
        rule = f'for always answering "{shorten(network.target.symbols[int(baseline.prediction.values[0])])}"'
    else:
        rule = "for always guessing the mean"
    if judgement.by_ranking and AUC in estimates:
        area = f"ROC AUC is {estimates[AUC].value:.2f}{span(AUC, '{:.2f}'.format)}, where guessing has 0.50."
        if LIFT not in estimates:
            return f"its {area}"
        symbol, lift = shorten(network.target.symbols[assessment.positive]), estimates[LIFT].value
        return (
            f'the tenth that it ranks likeliest holds {format_percent(lift * TOP_SHARE)} of the "{symbol}" '
            f"rows: a lift of {lift:.1f}{span(LIFT, '{:.1f}'.format)} over picking at random. Its {area}"
        )
    if network.costs:
        ours, theirs = format_amount(network.loss), format_amount(baseline.loss)
        return f"its mistakes cost {ours} a row{span(COST, format_amount)}, against {theirs} {rule}."
    if network.target.is_symbol:
        ours, theirs = format_percent(network.accuracy), format_percent(baseline.accuracy)
        return f"it is right {ours} of the time{span(ACCURACY, format_percent)}, against {theirs} {rule}."
    off = f"{format_amount(network.mae)} on average{span(MAE, format_amount)}"
    against = f"against {format_amount(baseline.mae)} {rule}."
    if judgement.is_skewed and MEDIAN_PERCENT in estimates:
        typical = format_percent(estimates[MEDIAN_PERCENT].value) + span(MEDIAN_PERCENT, format_percent)
        return f"it is typically off by {typical}, and by {off}, {against}"
    if R2 in estimates and judgement.grade.is_real:
        share = span(R2, lambda r2: format_percent(max(r2, 0.0)))
        explained = format_percent(estimates[R2].value)
        return f"it explains {explained} of the variation{share}, and is off by {off}, {against}"
    return f"it is off by {off}, {against}"


def _advise(assessment: Assessment, evidence: Evidence) -> list[str]:
    network, judgement, scored = assessment.network, assessment.judgement, assessment.scored
    baseline = scored[judgement.baseline]
    if judgement.grade is Grade.NOTHING:
        return [
            f"{_explain_nothing(assessment)} Do not rely on its outputs. More rows, or inputs that bear on "
            "the target, may help."
        ]
    if judgement.grade is Grade.UNPROVEN:
        cure = (
            f"Add more {evidence.mode.name} rows, or use Cross-validate."
            if evidence.mode
            else "Add more rows."
        )
        return [f"On so few rows, that could be luck. {cure}"]
    if judgement.grade is Grade.UNTESTED:
        return []
    lines = [f"It does {_compare(assessment, LINEAR, 'a linear model', evidence.sampling)}."]
    if len(assessment.ranking) > 1:
        lines[0] += _name_top_inputs(assessment.ranking)
    if network.target.is_symbol and judgement.by_ranking and measure_skill(network, baseline) <= 0:
        cure = "choose a Cut-off" if network.is_binary else "set Class Weights"
        lines.append(
            "Use it to rank rows: its plain answers are no better than "
            f"{'repeating the previous one' if judgement.baseline == PREVIOUS else 'guessing'}. "
            f"Under Automatic, {cure} to catch more."
        )
    elif network.is_binary and judgement.grade is Grade.LITTLE and not judgement.by_ranking and network.auc:
        lines.append(f"For ranking rows, its ROC AUC is {network.auc:.2f}, where guessing has 0.50.")
    elif (
        not network.target.is_symbol
        and LAST_TAUGHT in scored
        and scored[LAST_TAUGHT].mae > network.mae >= scored[PREVIOUS].mae
    ):
        lines.append(
            "It is not told the previous value; Target Lags would give it that. It does beat holding the "
            f"last value that it was taught, which is off by {format_amount(scored[LAST_TAUGHT].mae)}."
        )
    return lines


def _explain_nothing(assessment: Assessment) -> str:
    network, judgement = assessment.network, assessment.judgement
    baseline = assessment.scored[judgement.baseline]
    if judgement.by_ranking:
        is_ahead = (network.auc or 0.0) > 0.5
    else:
        is_ahead = bool(measure_misses(network).mean() < measure_misses(baseline).mean())
    if is_ahead:
        return "Luck alone could give such a lead."
    return (
        f"That is no better than {'the last known value' if judgement.baseline == PREVIOUS else 'guessing'}."
    )


def _name_top_inputs(ranking: Ranking) -> str:
    names = [rank.name for rank in ranking[:3] if rank.is_clear and rank.increase > ranking[0].increase / 4]
    return f" It relies most on {join_names(names)}." if 0 < len(names) < len(ranking) else ""


def _compare(assessment: Assessment, method: str, name: str, sampling: Sampling) -> str:
    """By the measure that the verdict quotes, and with the baseline's own figure."""
    network, baseline = assessment.network, assessment.scored[method]
    if assessment.judgement.by_ranking and AUC in assessment.estimates:
        ours, theirs = network.auc or 0.0, baseline.auc or 0.0
        low, high = assessment.estimates[AUC][1:]
        ahead = 0.0 if low <= theirs <= high else _CRITICAL_Z * np.sign(ours - theirs)
        is_close = abs(ours - theirs) < 0.03
    else:
        misses = measure_misses(network), measure_misses(baseline)
        ahead, (ours, theirs) = (
            sampling.measure_clustered_lead(*misses),
            (-float(each.mean()) for each in misses),
        )
        is_close = min(ours, theirs) >= _NOTABLE_RATIO * max(ours, theirs)
    side = "better" if ours > theirs else "worse"
    if abs(ahead) >= _CRITICAL_Z:
        standing = f"{side} than"
    else:
        standing = "about as well as" if is_close else f"{side}, though perhaps by luck, than"
    return f"{standing} {name}, which {_state_score(baseline, assessment.judgement)}"


def _state_score(scored: ScoredPredictions, judgement: Judgement) -> str:
    if judgement.by_ranking and scored.auc is not None:
        return f"has a ROC AUC of {scored.auc:.2f}"
    if scored.costs:
        return f"costs {format_amount(scored.loss)} a row"
    if scored.target.is_symbol:
        return f"is right {format_percent(scored.accuracy)} of the time"
    return f"is off by {format_amount(scored.mae)}"


def _describe_new_values(assessment: Assessment) -> Iterator[str]:
    if assessment.new_values:
        column, known, new = assessment.new_values
        if_new = f"it {_state_score(new, assessment.judgement)}" if new else "it gives no output"
        yield (
            f"The score rests on having seen the same {shorten(column)}: for a known one it "
            f"{_state_score(known, assessment.judgement)}, and for a new one {if_new}."
        )


def _describe_costs(network: ScoredPredictions) -> Iterator[str]:
    costs, symbols = network.costs, network.target.symbols
    costly = [
        f'"{shorten(symbol, 16)}" costs {cost:.3g}'
        for symbol, cost in zip(symbols, costs, strict=False)
        if cost > 1
    ]
    if costly:
        said = f"As you set it, missing {join_names(costly)}; any other mistake costs 1."
        if len(symbols) == 2:
            costliest = shorten(symbols[costs.index(max(costs))])
            said += f' So the cut-off is a {100 / sum(costs):.3g}% chance of "{costliest}".'
        yield said


def _list_caveats(report_data: ReportData, evidence: Evidence) -> Iterator[str]:
    if evidence.leaked:
        yield _describe_leaked(report_data, evidence)
    if missing := int(np.sum(~evidence.has_output)):
        yield f"{missing:,} of these rows got no output. Each counts as a wrong symbol, or a mere guess."
    if report_data.withheld:
        yield (
            "The TEST score is withheld: rows may have moved from TRAIN to TEST since training. "
            "Use Reset Weights and train again."
        )
    elif evidence.mode in LEARNED_MODES:
        yield "There are no TEST rows. Unless the table lists every possible case, mark some as TEST."
    if evidence.mode == Mode.VALIDATE:
        yield "VALIDATE rows helped to choose the weights, so their score is a little flattering."


def _describe_leaked(report_data: ReportData, evidence: Evidence) -> str:
    structure = report_data.structure
    if structure.in_time_order:
        tie = "lie between rows that taught it, and neighbours are alike"
    elif structure.group_by:
        tie = f"have the same {join_names(structure.group_by)} as rows that taught it"
    else:
        tie = "repeat a case that taught it"
    if evidence.is_fair:
        return f"Left out: {evidence.leaked:,} more {evidence.name} rows, which {tie}."
    return (
        f"{evidence.leaked:,} of the {len(evidence):,} {evidence.name} rows {tie}, so a good score below may "
        "be only memory. Use Cross-validate for a fair one."
    )
