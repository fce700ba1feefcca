"""What a forecast found in its table, and what it did about each thing, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.engine.forecasting.blend import METHODS
from neuralyst_xl.engine.forecasting.calendar import DAY, Frequency
from neuralyst_xl.engine.forecasting.panel import SUM, Panel, Tidying, has_many_zeros
from neuralyst_xl.engine.forecasting.plans import NO_PLAN, PlanUse
from neuralyst_xl.engine.forecasting.rolling import Run
from neuralyst_xl.engine.serials import format_dates
from neuralyst_xl.sheet.network.forecast_table import ForecastTable
from neuralyst_xl.wording import format_count, join_first, join_names, join_quoted


def name_periods(frequency: Frequency, periods: Sequence[int] | Indexes) -> list[str]:
    if not frequency.is_dated:
        return [str(period) for period in periods]
    dates = frequency.dates(np.array(periods))
    return format_dates(dates, False, "M" if frequency.months else "D" if frequency.minutes >= DAY else "m")


def describe_table(
    read: ForecastTable, panel: Panel, tidying: Tidying, names: Sequence[str]
) -> Iterator[str]:
    """`names` has every series of the rows, with those that have stopped."""
    frequency, unit = panel.frequency, panel.frequency.name
    first, last = name_periods(frequency, [panel.periods[:, 0].max(), panel.ends.max()])
    if read.date_headers:
        yield f"Dates: {join_quoted(read.date_headers)}, by the {unit}, from {first} to {last}."
    else:
        yield "Dates: none, so the order of the rows is taken as time, oldest first."
    if read.series:
        yield f"Series: {len(panel.values):,}, by {join_quoted([column.name for column in read.series])}."
    if tidying.merged:
        how, other = ("added up", "mean") if tidying.combine == SUM else ("averaged", "sum")
        apart = "" if read.series else ", and --series would forecast them apart"
        yield (
            f"{format_count(tidying.merged, unit)} had several rows, which are {how}. "
            f"--combine {other} would change that{apart}."
        )
    if tidying.partial:
        named = join_names(name_periods(frequency, tidying.partial))
        yield f"Left out of the history, since the rows cover only a part: {named}."
    if tidying.zeroed:
        yield f"{format_count(tidying.zeroed, unit)} with no value count as 0. --gaps unknown skips them."
    if (gaps := panel.gaps).any():
        named = join_first(name_periods(frequency, np.unique(panel.periods[:, : panel.length][gaps])), 8)
        yield (
            f"Missing, and taken as unknown: {format_count(int(gaps.sum()), 'value')}, in {named}. "
            "--gaps zero would count them as zero."
        )
    if tidying.stopped:
        yield f"Not forecast, for want of recent values: {join_names([names[i] for i in tidying.stopped])}."
    if np.ptp(panel.ends):
        yield "The series end at different times, and each is forecast from its own end."


def describe_series(panel: Panel, season: int, names: Sequence[str]) -> Iterator[str]:
    def name(marked: Mask) -> str:
        return join_names([names[index] for index in panel.series[marked]])

    if not panel.frequency.is_dated and season > 1:
        yield f"A season of {season} steps was found in the values."
    is_short = panel.length - panel.starts < max(2 * season, 8)
    if (is_late := (panel.starts > 0) & ~is_short).any() and not np.ptp(panel.ends):
        yield f"Started late, and learned from their own first values: {name(is_late)}."
    if is_short.any():
        lent = " It borrows any season that the others share." if not is_short.all() and season > 1 else ""
        yield f"Too short to show a pattern for certain: {name(is_short)}.{lent}"
    if (is_sparse := has_many_zeros(panel.values)).any():
        yield f"Many zeros, so the forecast is the mean, and not the likeliest value: {name(is_sparse)}."


def describe_method(run: Run, use: PlanUse, country: str) -> Iterator[str]:
    if use.used:
        yield f"Planned inputs: {join_quoted(use.used)}. The backtest knew their true values."
    if unplanned := [name for name, why in use.unused.items() if why == NO_PLAN]:
        named = join_first([f'"{name}"' for name in unplanned])
        yield f"Not used, for want of a plan: {named}. A plan goes in dated rows that have no target."
    if country:
        yield f"Holidays: those of {country.upper()}."
    named_shares = zip(METHODS, run.final.shares, strict=True)
    shares = [f"{share:.0%} {name}" for name, share in named_shares if share >= 0.005]
    yield f"The forecast blends {join_names(shares)}, and has learned from all the history."


def list_cautions(run: Run, use: PlanUse) -> Iterator[str]:
    if run.was_stopped:
        yield "Training was stopped early, so this forecast is of the statistical methods alone."
    if use.incomplete:
        yield f"The plan has gaps in {join_quoted(use.incomplete)}. Each takes its series' recent mean."
    if use.outside:
        yield f"The plan for {join_quoted(use.outside)} goes far beyond its history, so it is capped."
