"""The order of a series' rows: oldest first, TEST rows last, and the same as in training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import LEARNED_MODES, DataError, Frame, Mode
from neuralyst_xl.engine.digests import Hashes, digest_hash, digest_sequence, digest_set
from neuralyst_xl.engine.series.timeline import Timeline

_LANDMARKS = 14
_FALLING = 0.25  # Several series, one below another, step back now and then.


def share_falling(dates: Floats) -> float:
    """The share of the steps from one date to the next that go back in time."""
    steps = np.diff(dates[np.isfinite(dates)])
    return float((steps < 0).sum() / max(len(steps), 1))


def check_oldest_first(frame: Frame) -> None:
    """Where a frame has dates, they must not run backwards, or its lags would be the future."""
    dates = [column for column in frame.columns if column.is_date and np.isfinite(column.values).sum() > 3]
    if dates and all(share_falling(column.values) >= _FALLING for column in dates):
        raise DataError(
            "These dates do not run from oldest to newest, so a window or a lag would see the future.",
            "Sort the table by date, and use Set Up Network to split it again.",
            dates[0].name,
        )


def check_test_rows_last(frame: Frame, timeline: Timeline) -> None:
    """A TEST row before a TRAIN row would be in its window, and the future would teach the past."""
    is_learned = np.isin(frame.modes, LEARNED_MODES)
    latest = timeline.find_latest(is_learned)
    early = np.flatnonzero((frame.modes == Mode.TEST) & (timeline.periods < latest))
    if len(early):
        is_last = (timeline.series == timeline.series[early[0]]) & (timeline.periods == latest[early[0]])
        where = "dated before" if timeline.date else "above"
        sort = (
            "Split the rows" if timeline.date else "Put the rows in time order, oldest first, and split them"
        )
        raise DataError(
            "With a window or lags the TEST rows must come last, "
            f"but this one is {where} row {frame.rows[is_last][0]}.",
            f"{sort} again in Set Up Network (neuralyst setup BOOK --resplit).",
            row=int(frame.rows[early[0]]),
        )


@dataclass(frozen=True)
class OrderDigests:
    """The order of a series' rows. Editing and appending rows does not count as a change of it."""

    rows: int
    members: str
    sequence: str
    landmarks: tuple[str, ...]  # A few rows that have no duplicate, top down.

    @staticmethod
    def of(hashes: Hashes) -> OrderDigests:
        unique = _find_unique(hashes)
        chosen = (
            unique[np.unique(np.linspace(0, len(unique) - 1, _LANDMARKS).astype(int))]
            if len(unique)
            else unique
        )
        return OrderDigests(
            len(hashes), digest_set(hashes), digest_sequence(hashes), tuple(map(digest_hash, hashes[chosen]))
        )

    def is_broken(self, hashes: Hashes) -> bool:
        first = hashes[: self.rows]
        if digest_set(first) == self.members:
            return digest_sequence(first) != self.sequence
        unique = hashes[_find_unique(hashes)] >> np.uint64(16)
        indexes = [np.flatnonzero(unique == np.uint64(int(mark[1:], 16))) for mark in self.landmarks]
        # One edited row may take another's old value, and so be out of place by itself.
        return int((np.diff(np.concatenate([[-1], *indexes])) < 0).sum()) > 1


def _find_unique(hashes: Hashes) -> Indexes:
    _, indexes, counts = np.unique(hashes, return_index=True, return_counts=True)
    return np.sort(indexes[counts == 1])
