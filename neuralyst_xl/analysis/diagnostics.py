"""Reasons why a good score may not hold for new rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from neuralyst_xl.analysis.baselines import GUESSING
from neuralyst_xl.analysis.comparison import NETWORK, Comparison
from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.analysis.evidence import Evidence
from neuralyst_xl.analysis.grading import Judgement
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.metrics import measure_skill
from neuralyst_xl.engine.settings import AUTOMATIC, BACKPROPAGATION
from neuralyst_xl.wording import format_amount, format_count, format_percent, join_names, shorten

_NOTABLE_SHARE = 0.05
_OVERFITTING_GAP = 0.15


def warn_of_leaks(comparisons: Sequence[Comparison], leaks: Sequence[Sequence[str]]) -> Iterator[str]:
    for comparison, names in zip(comparisons, leaks, strict=True):
        if names:
            yield (
                f"Possible leak: {join_names(names)} alone gives {shorten(comparison.target.name)} almost "
                "exactly. If it copies the target, or is known only afterwards, set it to Ignore and train "
                "again."
            )


def warn_of_rows(report_data: ReportData, evidence: Evidence) -> Iterator[str]:
    if Mode.TEST not in report_data.modes:
        return
    test = report_data.modes[Mode.TEST]
    is_handled = evidence.leaked or report_data.structure.groups is not None
    if not is_handled and (count := report_data.duplicates) >= _NOTABLE_SHARE * len(test):
        yield (
            f"Duplicates: {count:,} of the {format_count(len(test), 'TEST row')} repeat the inputs of a "
            "TRAIN row, which can flatter the score. If they are the same case, remove them or split by "
            "group."
        )
    # A later date is no surprise.
    counted = [not (each.notation and each.notation.holds_dates) for each in report_data.model.inputs]
    outside = int(report_data.graph.out_of_range(test.inputs)[:, counted].any(axis=1).sum())
    if outside > len(test) / 2:
        yield (
            f"New ground: {outside:,} of the {format_count(len(test), 'TEST row')} have an input outside the "
            "range of the TRAIN rows, where a network is less sure."
        )


def warn_of_fit(
    report_data: ReportData,
    evidence: Evidence,
    comparisons: Sequence[Comparison],
    judgements: Sequence[Judgement],
) -> Iterator[str]:
    algorithm = report_data.model.settings.algorithm
    if not report_data.model.epochs:
        yield "Not trained: these are the first weights. Use Train Network."
        return
    # One that ranks the rows is of use, though a rare symbol is never its answer.
    answering = [
        c for c, j in zip(comparisons, judgements, strict=True) if not (j.by_ranking and j.grade.is_real)
    ]
    if flat := [comparison.target.name for comparison in answering if _is_flat(comparison)]:
        cure = {
            BACKPROPAGATION: "Try a lower Learning Rate and Reset Weights, or use Fit.",
            AUTOMATIC: "The inputs say too little to move it off the safest answer.",
        }.get(algorithm, "Train for longer, or use Fit.")
        yield f"One answer: the output for {join_names(flat)} is about the same in every row. {cure}"
    # A series strays from the period that taught it, however well the network was sized.
    is_comparable = evidence.is_fair and not evidence.sampling.in_time_order
    if is_comparable and (overfitted := [each for each in answering if _is_overfitted(each)]):
        first = overfitted[0]
        measure = "cost" if first.judged[NETWORK].costs else "error"
        on_train, held_out = (_format_error(first, mode) for mode in (Mode.TRAIN, report_data.judged))
        cure = (
            "More rows would help most." if algorithm == AUTOMATIC else "Try fewer epochs or neurons, or Fit."
        )
        yield (
            f"Overfitting: the {measure} for {shorten(first.target.name)} is {on_train} on TRAIN rows but "
            f"{held_out} on {report_data.judged.name} rows, so trust only the second. {cure}"
        )


def _format_error(comparison: Comparison, mode: Mode) -> str:
    network = comparison.modes[mode][NETWORK]
    if network.costs:
        return format_amount(network.loss)
    return format_percent(network.loss) if comparison.target.is_symbol else format_amount(network.rmse)


def _is_flat(comparison: Comparison) -> bool:
    network = comparison.modes[Mode.TRAIN][NETWORK]
    if comparison.target.is_symbol:
        return len(np.unique(network.prediction.values)) == 1 < len(np.unique(network.actual))
    return bool(network.prediction.values.std() < 0.01 * network.actual.std())


def _is_overfitted(comparison: Comparison) -> bool:
    train, judged = comparison.modes[Mode.TRAIN], comparison.judged
    gap = measure_skill(train[NETWORK], train[GUESSING]) - measure_skill(judged[NETWORK], judged[GUESSING])
    losses = judged[NETWORK].losses / (judged[NETWORK].loss or 1)
    surely_above = judged[NETWORK].loss * (1 - 2 * losses.std() / len(losses) ** 0.5)
    return bool(gap > _OVERFITTING_GAP and surely_above > 1.1 * train[NETWORK].loss)
