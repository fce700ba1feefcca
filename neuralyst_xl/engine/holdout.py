"""Holding rows out as a table's structure calls for: the latest, whole groups, or some at random."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import ColumnKind, Frame, Mode, Modes
from neuralyst_xl.engine.encoding.codes import code_column, count_codes
from neuralyst_xl.engine.grouping import min_by_group
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.engine.splits import choose_split, hold_out_among, hold_out_latest, make_strata
from neuralyst_xl.engine.structure import Structure, find_structure
from neuralyst_xl.wording import join_names, shorten

TEST_SHARE = 0.2
TIME, GROUP = "Time", "Group"


@dataclass(frozen=True)
class SplitPlan:
    """How a Frame's rows are divided, and why."""

    kind: str  # A choice of the Split setting, but never Auto.
    reason: str  # To follow "because".
    strata: Floats | Indexes  # The first target of symbols or, with none, the first target.
    has_symbols: bool
    date: str | None = None
    series: tuple[str, ...] = ()
    group_by: tuple[str, ...] = ()
    times: Floats | None = None
    groups: Indexes | None = None

    @property
    def how(self) -> str:
        if self.kind == TIME:
            return f'in time order, by "{shorten(self.date)}"' if self.date else "in time order"
        if self.kind == GROUP:
            return "by group"
        return "at random, stratified" if self.kind == "Stratified" else "at random"

    def as_data(self) -> dict[str, Any]:
        found = {"date": self.date, "series": list(self.series), "group_by": list(self.group_by)}
        return {"kind": self.kind.lower(), "why": self.reason, **found}

    def draw(self, seed: int, test: float, validate: float) -> Modes:
        """A TRAIN, VALIDATE or TEST mode for each row."""
        random = np.random.default_rng([seed, 0x5B117])
        modes = np.full(len(self.strata), Mode.TRAIN, np.uint8)
        strata: Indexes = np.zeros(len(modes), np.intp)
        if self.kind == "Stratified":
            strata = make_strata(self.strata, self.has_symbols)
        for mode, share in ((Mode.TEST, test), (Mode.VALIDATE, validate / (1 - test))):
            is_free = modes == Mode.TRAIN
            if self.kind == TIME:
                free = np.flatnonzero(is_free)
                times = free.astype(np.float64) if self.times is None else self.times[free]
                modes[free[hold_out_latest(times, share)]] = mode
            else:
                modes[hold_out_among(strata, self.groups, share, is_free, random)] = mode
        return modes


def plan_split(frame: Frame, settings: Settings, structure: Structure | None = None) -> SplitPlan:
    """The settings decide, and the structure where they leave it open. `frame.groups` are Group By's."""
    symbolic = [target for target in frame.targets if target.kind is ColumnKind.SYMBOL]
    strata = code_column(symbolic[0]) if symbolic else frame.targets[0].values
    kind = choose_split(settings, bool(symbolic))
    plan = SplitPlan(kind, f"Split is {settings.split}", strata, bool(symbolic))
    if kind == GROUP:
        reason = f"Group By names {join_names(settings.group_by)}"
        return replace(plan, reason=reason, group_by=settings.group_by, groups=frame.groups)
    if settings.split not in ("Auto", TIME):
        return plan
    structure = structure or find_structure(frame, has_lags=bool(settings.lookback))
    if kind == TIME or structure.in_time_order:
        reason = structure.reason if kind != TIME else plan.reason
        reason = "earlier rows are inputs of later ones" if settings.lookback else reason
        times = structure.times
        if structure.in_time_order and structure.groups is not None and not settings.lookback:
            # Each row takes the time of its group's first, so that no cut in time divides a group.
            times = min_by_group(structure.groups, times, count_codes(structure.groups))[structure.groups]
        return replace(
            plan, kind=TIME, reason=reason, date=structure.date, series=structure.series, times=times
        )
    if structure.groups is not None:
        return replace(
            plan, kind=GROUP, reason=structure.reason, group_by=structure.group_by, groups=structure.groups
        )
    return replace(plan, reason="the rows show no order in time, and no repeats that would flatter the score")


def with_structure(frame: Frame, settings: Settings) -> Frame:
    """With the times or groups that training's own hold-outs follow. No TEST row has a say in them."""
    is_learned = frame.is_train | (frame.modes == Mode.VALIDATE)
    if not is_learned.any() or (settings.lookback and settings.split not in ("Auto", TIME)):
        return frame
    plan = plan_split(frame[is_learned], settings)
    if plan.times is not None:
        times = np.full(len(frame), np.inf)
        times[is_learned] = plan.times
        return replace(frame, times=times)
    if plan.groups is not None:
        groups = np.full(len(frame), -1)
        groups[is_learned] = plan.groups
        return replace(frame, groups=groups)
    return frame
