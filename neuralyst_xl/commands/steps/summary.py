"""What a run of the network came to, in words and as data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from neuralyst_xl.analysis.baselines import score_earlier
from neuralyst_xl.commands.job import Result
from neuralyst_xl.commands.steps.lags import describe_lags
from neuralyst_xl.engine.data import SCORED_MODES, Mode
from neuralyst_xl.engine.metrics import Score, TargetScore, beats
from neuralyst_xl.sheet.area.statistics import Scores
from neuralyst_xl.sheet.network.evaluation import WITHHELD, Evaluation
from neuralyst_xl.sheet.network.notes import (
    DISAGREES,
    GAPS,
    NEW_SYMBOL,
    OUT_OF_RANGE,
    UNSEEN_SYMBOL,
    find_doubts,
)
from neuralyst_xl.wording import format_count, format_figure

UNTRAINED = "The network has not been trained yet."
_PREVIOUS = "repeating the previous value"


def summarise(evaluation: Evaluation, scores: Scores) -> Result:
    modes, dataset, masks = evaluation.encoded.modes, evaluation.dataset, find_doubts(evaluation)
    data: dict[str, Any] = {mode.name.lower(): convert_to_data(pair) for mode, pair in scores.items()}
    lines = [
        line
        for mode, pair in scores.items()
        if pair
        for line in describe_scores(mode.name, *pair, _score_previous(evaluation, mode))
    ]
    if evaluation.withheld:
        data["test"] |= {
            "rows": int((modes == Mode.TEST).sum()),
            "right": None,
            "wrong": None,
            "withheld": True,
        }
        lines.append(f"The TEST score is withheld: {WITHHELD}")
    warnings = tuple(warn_of_no_skill(evaluation, scores))
    lines += warnings
    counts = {
        "predicted": (int((modes == Mode.PREDICT).sum()), "Predicted {}.", "row"),
        "unflagged": (dataset.unflagged, "Took {} with no flag as PREDICT.", "row"),
        "left_alone": (
            len(dataset.left_alone),
            "Left alone {} with no flag and no full set of inputs.",
            "row",
        ),
        "gaps_filled": (int(masks[GAPS].sum()), "Filled {} among the inputs.", "gap"),
        "out_of_range": (
            int(masks[OUT_OF_RANGE].any(axis=1).sum()),
            "Marked {} outside the training range.",
            "row",
        ),
        "new_symbols": (
            int(masks[NEW_SYMBOL].any(axis=1).sum()),
            "Counted a new or rare symbol as another in {}.",
            "row",
        ),
        "disagreeing": (
            int(masks[DISAGREES].any(axis=1).sum()),
            "No output for {} written otherwise than in training: see the notes.",
            "row",
        ),
        "unseen": (
            int(masks[UNSEEN_SYMBOL].any(axis=1).sum()),
            "No output for {} with an unseen symbol.",
            "row",
        ),
    }
    if said := [words.format(format_count(count, noun)) for count, words, noun in counts.values() if count]:
        lines.append(" ".join(said))
    data |= {key: count for key, (count, _, _) in counts.items()}
    result = Result(lines, data, dataset.table.sheet, verdict=warnings, headlines=warnings)
    return describe_lags(evaluation.encoded.timeline) + result


def convert_to_data(pair: tuple[Score, Score] | None) -> dict[str, Any]:
    if not pair:
        return {"rows": 0, "rms": None, "right": 0, "wrong": 0}
    return asdict(pair[0]) | {"guess": asdict(pair[1])}


def describe_scores(label: str, ours: Score, guess: Score, previous: Score | None = None) -> Iterator[str]:
    for target, (baseline, is_previous) in zip(ours.targets, _choose_baselines(guess, previous), strict=True):
        said = _describe_target(target, baseline, is_previous)
        yield f"{label}, {format_count(ours.rows, 'row')}: {target.name} {said}"


def warn_of_no_skill(evaluation: Evaluation, scores: Scores | None = None) -> list[str]:
    """For the rows that had least to do with training, of those on which a baseline does as well."""
    if not evaluation.model.epochs:
        return [UNTRAINED]
    scores = scores or {mode: evaluation.scores(mode) for mode in SCORED_MODES}
    for mode, pair in reversed(list(scores.items())):
        if not pair:
            continue
        failed: dict[str, list[str]] = {}
        baselines = _choose_baselines(pair[1], _score_previous(evaluation, mode))
        for ours, (baseline, is_previous) in zip(pair[0].targets, baselines, strict=True):
            if not beats(ours, baseline):
                failed.setdefault(f"{_PREVIOUS} of" if is_previous else "guessing", []).append(ours.name)
        if failed:
            return [
                f"On {mode.name} rows the network does no better than {how} {', '.join(names)}."
                for how, names in failed.items()
            ]
    return []


def _score_previous(evaluation: Evaluation, mode: Mode) -> Score | None:
    """In time order, the value before is to be beaten, since any series that wanders beats its own mean."""
    earlier = evaluation.previous_rows
    if earlier is None:
        return None
    return score_earlier(
        evaluation.graph, evaluation.encoded.targets, evaluation.find_scorable(mode), earlier
    )


def _choose_baselines(guess: Score, previous: Score | None) -> list[tuple[TargetScore, bool]]:
    """For each target, the harder one to beat, and whether that is the previous value."""
    pairs = zip(guess.targets, (previous or guess).targets, strict=True)
    return [
        (before, True) if previous and beats(before, fixed) else (fixed, False) for fixed, before in pairs
    ]


def _describe_target(ours: TargetScore, baseline: TargetScore, is_previous: bool) -> str:
    def name(guess: str) -> str:
        return _PREVIOUS if is_previous else f"guessing the {guess}"

    if ours.cost is not None:
        costs = f"{ours.cost:.3g} a row ({name('cheapest fixed answer')}: {baseline.cost:.3g})"
        return f"is right in {ours.accuracy:.1%}. Weighted as you asked, its mistakes cost {costs}."
    if ours.accuracy is not None:
        ranking = "" if ours.auc is None else f"; ROC AUC {ours.auc:.2f}"
        return f"is right in {ours.accuracy:.1%} ({name('commonest')}: {baseline.accuracy:.1%}){ranking}."
    fit = "" if ours.r2 is None or is_previous else f"; R² {ours.r2:.3f}"
    error, theirs = format_figure(ours.rmse or 0), format_figure(baseline.rmse or 0)
    return f"has an RMS error of {error} ({name('mean')}: {theirs}){fit}."
