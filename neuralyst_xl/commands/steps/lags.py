"""What a network's lags follow, and where its series have gaps, in words and as data."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.commands.job import Result
from neuralyst_xl.engine.serials import format_dates
from neuralyst_xl.engine.series.timeline import Timeline
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.wording import format_count, join_first, join_quoted

_NAMED_AT_MOST, _LISTED_AT_MOST = 5, 1_000


def describe_lags(timeline: Timeline) -> Result:
    date, frequency = timeline.date, timeline.frequency
    if not date:
        return Result()
    names = [column.name for column in timeline.names]
    within = f", within each {join_quoted(names)}" if names else ""
    lines = [f'Lags follow "{date.name}"{within}.']
    rows, sizes = timeline.find_gaps()
    listed, spans, gaps = rows[:_LISTED_AT_MOST], [], []
    firsts, lasts = (
        timeline.date_after(listed, after[: len(listed)]) for after in (np.ones_like(sizes), sizes)
    )
    for row, size, *ends in zip(listed.tolist(), sizes.tolist(), firsts, lasts, strict=False):
        series = [symbol_text(column.values.item(row)) for column in timeline.names]
        first, last = (_show(timeline, end) for end in ends)
        gaps.append({"series": series, "from": first, "to": last, "periods": size})
        spans.append(" ".join([*series, first if size == 1 else f"{first} to {last}"]))
    if gaps and frequency:
        lines.append(
            f"Missing from the dates: {format_count(int(sizes.sum()), frequency.name)} "
            f"({join_first(spans, _NAMED_AT_MOST)}). "
            "A lag that falls in a gap is filled from the rows around it."
        )
    return Result(lines, {"lags": {"date": date.name, "series": names, "gaps": gaps}})


def _show(timeline: Timeline, serial: float) -> str:
    date, frequency = timeline.date, timeline.frequency
    if not (date and date.is_date and frequency):
        return f"{serial:.0f}"
    return format_dates([serial], date.from_1904, "M" if frequency.months else "m" if serial % 1 else "D")[0]
