"""The report's tables. Each draws from the page's current row down, and says how many rows it took."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neuralyst_xl.analysis.comparison import NETWORK
from neuralyst_xl.analysis.importance import Ranking
from neuralyst_xl.analysis.key_scores import BIAS, LIFT, MEAN_PERCENT, MEDIAN_PERCENT
from neuralyst_xl.analysis.ranges import Estimate
from neuralyst_xl.engine import metrics
from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.engine.metrics import ScoredPredictions
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.changes import Style
from neuralyst_xl.sheet.cells.styles import BODY, NOTE
from neuralyst_xl.views.page import COLUMNS, Page
from neuralyst_xl.wording import shorten

_MOST_SYMBOLS = COLUMNS - 2
HEADER = replace(styles.HEADER, size=10)
HEADER_RIGHT = replace(styles.HEADER_RIGHT, size=10)
_HEADER_CENTRED = replace(HEADER, align="center")
_CENTRED_SHARE = replace(BODY, number_format="0%", align="center")
_RATIO, SHARE, COUNT = "0.000", "0.0%", "#,##0"
_FORMATS = {
    metrics.R2: _RATIO,
    metrics.COST: _RATIO,
    metrics.COVERAGE: SHARE,
    metrics.ACCURACY: SHARE,
    metrics.BALANCED: SHARE,
    metrics.AUC: _RATIO,
    metrics.LOG_LOSS: _RATIO,
    MEDIAN_PERCENT: SHARE,
    MEAN_PERCENT: SHARE,
    LIFT: "0.0",
}
_MEANINGS = {
    metrics.R2: "The share of the variation that is explained.",
    metrics.MAE: "The average miss.",
    metrics.RMSE: "The same, with more weight on large misses.",
    MEDIAN_PERCENT: "Half the rows are nearer than this.",
    MEAN_PERCENT: "The average miss, as a share of the actual value.",
    BIAS: "Above 0, the outputs are too high on average.",
    metrics.COST: "The mean cost of a row's mistake.",
    metrics.ACCURACY: "The share of answers that are right.",
    metrics.AUC: "How well it ranks the rows: 0.5 by chance, 1 at best.",
    LIFT: "How many times more it finds there than chance would.",
}
_CONFUSION_NOTES = (
    "Each column is what the network answered.",
    "Found: the share of a symbol's rows that it caught.",
    "Right: the share of its answers of a symbol that were true.",
)


def as_figure(number_format: str, style: Style = BODY) -> Style:
    return replace(style, number_format=number_format, align="right")


def put_key_scores(page: Page, estimates: Mapping[str, Estimate]) -> int:
    in_units = styles.number_format_for(10 * estimates[metrics.MAE].value if metrics.MAE in estimates else 1)
    page.put(1, ["Measure", None], HEADER)
    page.put(3, ["Score", "Likely from", "to"], HEADER_RIGHT)
    page.put(6, [None] * (COLUMNS - 5), HEADER)
    for down, (name, estimate) in enumerate(estimates.items(), 1):
        page.put(1, [name], BODY, down)
        page.put(3, list(estimate), as_figure(_FORMATS.get(name, in_units)), down)
        page.put(6, [f"   {_MEANINGS[name]}"], NOTE, down)
    return 1 + len(estimates)


def put_scores(page: Page, by_rows: Mapping[str, Mapping[str, ScoredPredictions]]) -> int:
    """For each named set of rows, each method's scores."""
    figures = {
        (mode, method): scored.measures()
        for mode, scored_by_method in by_rows.items()
        for method, scored in scored_by_method.items()
    }
    names = list(
        dict.fromkeys(name for (_, method), row in figures.items() if method == NETWORK for name in row)
    )
    in_units = styles.number_format_for(figures[next(iter(figures))].get(metrics.RMSE, 1.0))
    # The measures stand in the last columns, and a long name has an empty cell to its left to spill over.
    columns, column = {}, COLUMNS
    for name in reversed(names):
        columns[name], column = column, column - (2 if len(name) > 10 else 1)
    header = ["Mode", "Rows", "Method", *[None] * (COLUMNS - 3)]
    page.put(1, header, HEADER)
    for name, column in columns.items():
        page.put(column, [name], HEADER_RIGHT)
    for down, ((mode, method), row) in enumerate(figures.items(), 1):
        is_last = method == list(by_rows[mode])[-1]
        style = replace(
            BODY, bold=down == 1, rule_below=is_last, colour=None if method == NETWORK else styles.GREY
        )
        page.put(1, [mode, None, method, *[None] * (COLUMNS - 3)], style, down)
        page.put(
            2,
            [len(by_rows[mode][method].actual)],
            replace(style, number_format=COUNT, align="left"),
            down,
        )
        for name in row.keys() & columns.keys():
            page.put(columns[name], [row[name]], as_figure(_FORMATS.get(name, in_units), style), down)
    return 1 + len(figures)


def put_confusion(page: Page, scored: ScoredPredictions, width: int) -> int:
    """Actual symbols down and outputs across, in `width` columns."""
    names, counts, is_pooled = _count_confusions(scored)
    own = len(counts) - 1  # The symbols that have a row and a column to themselves.
    outputs = own + 1 if is_pooled else own
    first = width - outputs
    quiet = replace(_CENTRED_SHARE, italic=True, colour=styles.GREY)
    page.put(1, ["Confusion matrix", *[None] * (width - 1)], replace(HEADER, rule_below=False))
    page.put(1, ["Actual", *[None] * (width - 1)], replace(HEADER, bold=False, italic=True), 1)
    page.put(first, [*(shorten(name, 10) for name in names[:outputs]), "Found"], _HEADER_CENTRED, 1)
    for index, name in enumerate(names):
        page.put(
            1, [shorten(name, 10 * (first - 1))], replace(BODY, bold=True, colour=styles.NAVY), 2 + index
        )
        for output, count in enumerate(counts[index, :outputs].tolist()):
            fill = styles.WRONG_FILL if index != output else styles.RIGHT_FILL if index < own else None
            style = replace(_CENTRED_SHARE, number_format=COUNT, fill=fill if count else None)
            page.put(first + output, [count], style, 2 + index)
    down = 2 + len(names)
    page.put(1, ["Right"], replace(quiet, align="left"), down)
    for index, (hits, actual, said) in enumerate(
        zip(counts.diagonal()[:own], counts.sum(1), counts.sum(0), strict=False)
    ):
        page.put(width, [float(hits / actual) if actual else None], quiet, 2 + index)
        page.put(first + index, [float(hits / said) if said else None], quiet, down)
    for line, note in enumerate(_CONFUSION_NOTES, down + 2):
        page.put(1, [note], NOTE, line)
    return down + 2 + len(_CONFUSION_NOTES)


def _count_confusions(scored: ScoredPredictions) -> tuple[list[str], Indexes, bool]:
    """The last row and column hold the rarest symbols if there are too many, and any that TRAIN lacks."""
    symbols = scored.target.symbols
    kept = list(range(len(symbols)))
    if len(symbols) > _MOST_SYMBOLS:
        kept = sorted(sorted(kept, key=lambda index: -scored.target.shares[index])[: _MOST_SYMBOLS - 1])
    actual, output = (
        np.where(np.isin(values, kept), np.searchsorted(kept, values), len(kept))
        for values in (scored.actual, scored.prediction.values)
    )
    counts = np.zeros((len(kept) + 1, len(kept) + 1), int)
    np.add.at(counts, (actual, output), 1)
    is_pooled = len(kept) < len(symbols)
    others = ["(others)"] if is_pooled or counts[-1].any() else []
    return [*(symbols[index] for index in kept), *others], counts, is_pooled


def put_importance(page: Page, ranking: Ranking, total: float, doubt: str) -> int:
    """`doubt` stands for the share of an input that is not clearly important."""
    page.put(1, ["Input", None, None], HEADER)
    page.put(4, ["Error rise"], HEADER_RIGHT)
    page.put(5, ["Share"], _HEADER_CENTRED)
    rise_format = styles.number_format_for(10 * ranking[0].increase)
    for down, (name, increase, is_clear) in enumerate(ranking, 1):
        style = BODY if is_clear else replace(BODY, colour=styles.GREY, italic=True)
        page.put(1, [shorten(name)], style, down)
        page.put(4, [increase], as_figure(rise_format, style), down)
        share = increase / total if is_clear else doubt
        page.put(5, [share], replace(style, number_format="0%", align="center"), down)
    return 1 + len(ranking)
