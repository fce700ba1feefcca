"""Rows that sum the others up, known by their numbers, whatever their label says.

Their numbers are statistics of other rows, which a row of data would hardly match by chance.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask, as_index

# The greatest chance of a coincidence that is accepted, by what a row's words suggest.
ODD_LABEL, OWN_NAME, NO_SIGN = 2e-2, 1e-3, 1e-4

_CLOSING_ROWS = 8
_LONG_TABLE = 50_000
_SUBTOTALS = 200
_FEW_VALUES = 7  # In such a column, every row is likely to hold an extreme or the median.
_MISMATCH = 10.0  # A total may hold a ratio or a weighted mean, which is none of the statistics tried.


@dataclass(frozen=True)
class CandidateRows:
    """`numbers` has a line for each row, with NaN for a gap. A row that must be data has the limit 0."""

    numbers: Floats
    limits: Floats

    def statistic_rows(self) -> Mask:
        found = np.zeros(len(self.numbers), bool)
        found[self._subtotals()] = True
        found[self._closing(np.flatnonzero(~found))] = True
        rest = np.flatnonzero(~found)
        if len(rest) > 3 and self.limits[rest[0]]:
            found[rest[0]] = self._chance(rest[0], rest[1:]) < self.limits[rest[0]] / 10
        return found

    def _subtotals(self) -> list[int]:
        """Rows that add up the rows since the last of them, or since the top."""
        found: list[int] = []
        start = 0
        for _ in range(_SUBTOTALS):
            window = np.nan_to_num(self.numbers[start : start + _LONG_TABLE])
            above = np.cumsum(window, axis=0) - window
            adds_up = ((np.abs(above - window) <= 1e-3 * np.abs(window)) & (window != 0)).any(axis=1)
            tried = (
                start + 3 + np.flatnonzero(adds_up[3:] & (self.limits[start + 3 :][: len(window) - 3] > 0))
            )
            sums = (
                at
                for at in tried[:_CLOSING_ROWS].tolist()
                if self._chance(at, np.arange(start, at)) < self.limits[at] / 10
            )
            if (at := next(sums, None)) is None:
                break
            found.append(at)
            start = at + 1
        return found

    def _closing(self, rows: Indexes) -> Indexes:
        """The longest run of last rows that are all statistics of the rows above the run."""
        longest = min(_CLOSING_ROWS if len(rows) < _LONG_TABLE else 2, len(rows) - 3)
        for count in range(longest, 0, -1):
            tail, ratios = rows[-count:], []
            for at in tail.tolist():
                chance = self._chance(at, rows[:-count], in_run=count > 1) if self.limits[at] else 1.0
                if chance >= min(50 * self.limits[at], 0.5):
                    break
                ratios.append(chance / self.limits[at])
            if len(ratios) == count and min(ratios) < 1:
                return tail
        return rows[:0]

    def _chance(self, at: int, others: Indexes, *, in_run: bool = False) -> float:
        """Roughly how likely a row of data is to match the statistics of `others` as this row does."""
        # The end of a sorted table repeats its extremes, so those count only beside another sign.
        trusts_ranks = self.limits[at] == ODD_LABEL or (in_run and self.limits[at] == OWN_NAME)
        filled = np.flatnonzero(~np.isnan(self.numbers[at])).tolist()

        span = as_index(others)

        def compared() -> Iterator[tuple[float, Floats]]:
            for index in filled:
                column = self.numbers[span, index]
                if (is_gap := np.isnan(column)).any():
                    column = column[~is_gap]
                if len(column) >= 3:
                    yield float(self.numbers[at, index]), column

        as_sums = list(starmap(_chance_as_sum, compared()))
        chance, misses, has_sum = 1.0, 0, any(as_sum is not None for as_sum in as_sums)
        for as_sum, (number, column) in zip(as_sums, compared(), strict=True):
            if as_sum is not None:
                chance *= as_sum
            elif (as_other := _chance_as_statistic(number, column, trusts_ranks)) is not None:
                chance *= as_other
            elif has_sum:
                misses += 1
            else:
                return 1.0
        if not has_sum and len(filled) == 1:
            chance *= 5  # One number has no other to bear it out.
        return chance * _MISMATCH**misses


def _rounding(number: float) -> float:
    """Half a unit of the last digit, since a CSV holds what the cell showed."""
    decimals = next((count for count in range(9) if round(number, count) == number), 9)
    return max(0.5001 * 10.0**-decimals, 1e-12 * abs(number))


def _chance_as_sum(number: float, column: Floats) -> float | None:
    error = abs(float(column.sum()) - number)
    largest, allowed = float(np.abs(column).max()), _rounding(number)
    # Rounded figures add up only roughly. But so does any number that is near one large figure.
    if (column[:1000] % 1).any() and abs(number) > 2 * largest:
        allowed = max(allowed, 1e-3 * abs(number))
    if not number or error > allowed:
        return None
    nearness = 2 * max(error, _rounding(number)) / abs(number)
    return min(nearness * min(largest / abs(number), 1.0) ** 2, 1.0)


def _chance_as_statistic(number: float, column: Floats, trusts_ranks: bool) -> float | None:
    rounding, spread = _rounding(number), float(column.std())
    moments = np.array([column.mean(), spread, spread * np.sqrt(len(column) / (len(column) - 1))])
    alike = float((np.abs(column - number) <= rounding).mean())
    if (np.abs(np.append(moments, moments[1:] ** 2) - number) <= rounding).any():
        return min(3 * max(alike, rounding / spread), 1.0) if spread else 1.0
    is_median = abs(float(np.median(column)) - number) <= rounding
    if is_median or number in (column.min(), column.max(), len(column)):
        is_telling = trusts_ranks and len(np.unique(column[:1000])) > _FEW_VALUES
        return min(3 * max(alike, 1 / len(column)), 1.0) if is_telling else 1.0
    return None
