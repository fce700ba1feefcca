"""The record of a Genetic Supervisor search: its best candidates, and its fitness by generation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from neuralyst_xl.engine.algorithms.backpropagation.genetic.fitness import BY_EPOCHS, Search, Trial
from neuralyst_xl.engine.setting_types import Sizes, join_list, split_list
from neuralyst_xl.sheet.area.blocks import as_text, is_label
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import LONGEST_TEXT, Area
from neuralyst_xl.sheet.cells.changes import Change, Content, Style
from neuralyst_xl.sheet.cells.grid import Grid
from neuralyst_xl.views.charts import Axis, Plot, Points
from neuralyst_xl.views.page import RIGHT, Page

LISTED = 10
DROPPED = "Dropped inputs"
_HEADER = (
    "Rank",
    "Fitness",
    "RMS error",
    "Generation",
    "Hidden Layers",
    "Learning Rate",
    "Momentum",
    "Input Noise",
    "Inputs",
    "Which inputs",
)
_TOP = 8
_RIGHT = Style(align="right")


def draw_leaderboard(sheet: str, found: Search, verdict: str, dropped: Sequence[str]) -> list[Change]:
    charge = "" if found.measure == BY_EPOCHS else ", plus a little for each input"
    about = (
        f"{len(found.ranked):,} candidates, each trained afresh. TEST rows had no part. "
        f"Fitness is {found.measure.lower()} on {found.judged_rows:,} rows{charge}."
    )
    hint = "The next search considers them again. To keep one out for good, delete it from the list."
    page = Page(sheet, landscape=True)
    page.widths = {1: 17, **dict.fromkeys(range(2, 9), 14), 9: 10, 10: 70}
    page.add_title("Genetic Supervisor", about)
    page.add_line(verdict, Style())
    page.advance()
    page.put(1, [DROPPED if dropped else "No input was dropped."], styles.LABEL)
    if dropped:
        page.put(2, [join_list(dropped)[:LONGEST_TEXT]])
        page.put(2, [hint], styles.HELP, down=1)
    page.advance(_TOP - page.row)
    error, rate = replace(_RIGHT, number_format="0.0000"), Style(number_format="0.000")
    fitness = replace(_RIGHT, number_format="0") if found.measure == BY_EPOCHS else error
    looks = [_RIGHT, fitness, error, _RIGHT, _RIGHT, rate, rate, rate, Style(align="center")]
    page.add_table(_HEADER, _list_standings(found), *looks, Style(wrap=True))
    page.advance()
    _add_generations(page, found, fitness)
    return page.list_changes()


def read_dropped_inputs(grid: Grid) -> tuple[str, ...]:
    rows = grid.block(Area(1, 1, 2 * _TOP, 2))
    return next((split_list(as_text(names)) for label, names in rows if is_label(label, DROPPED)), ())


def _list_standings(found: Search) -> list[list[Content]]:
    """The best, and the network's own settings wherever they came."""
    return [
        _describe_trial(f"{rank} (as it was)" if trial is found.stored else rank, trial)
        for rank, trial in enumerate(found.ranked, 1)
        if rank <= LISTED or trial is found.stored
    ]


def _describe_trial(rank: Content, trial: Trial) -> list[Content]:
    candidate = trial.candidate
    return [
        rank,
        trial.fitness if math.isfinite(trial.fitness) else "failed",
        _keep_finite(trial.error),
        trial.generation,
        Sizes().show(candidate.hidden),
        candidate.learning_rate,
        candidate.momentum,
        candidate.input_noise,
        len(candidate.inputs),
        ", ".join(candidate.inputs)[:LONGEST_TEXT],
    ]


def _add_generations(page: Page, found: Search, fitness: Style) -> None:
    rows: list[list[Content]] = []
    best = math.inf
    for number, trials in enumerate(found.generations, 1):
        scores = [trial.fitness for trial in trials] or [math.inf]
        best = min(best, *scores)
        rows.append(
            [number, _keep_finite(best), _keep_finite(median(scores)), _keep_finite(found.stored.fitness)]
        )
    header = "Generation", "Best so far", "Median of new", "As it was"
    numbers, bests, medians, stored = np.array(rows, np.float64).reshape(-1, 4).T.tolist()
    points = (
        Points(header[1], numbers, bests, styles.BLUE, "line" if len(rows) > 1 else "points"),
        Points(header[2], numbers, medians, styles.ORANGE, "points"),
        Points(header[3], numbers, stored, styles.GREY, "dashes"),
    )
    across = Axis(header[0], (0, max(len(rows), 5)))
    page.put_plot(Plot("scatter", "Fitness by generation", points, across, Axis("Fitness")), RIGHT, rows=18)
    page.add_table(header, rows, _RIGHT, fitness)


def _keep_finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
