"""The sheets of a forecast: one for a manager, one with a line for each series, and one of plain values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.analysis.backtest import (
    AVERAGE,
    FORECAST,
    LAST,
    SEASONAL,
    SMOOTHING,
    Backtest,
    add_up_series,
)
from neuralyst_xl.analysis.forecast_verdict import ForecastVerdict, name_method
from neuralyst_xl.analysis.grading import Grade
from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.forecasting.calendar import DAY
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Change, Content, Format, Freeze, FreshSheet, Style, Widths, Write
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.cells.styles import BODY, NOTE
from neuralyst_xl.views.charts import Axis, Plot, Points, band_between, fit_axis, fit_date_axis
from neuralyst_xl.views.page import COLUMNS, TITLE, Page
from neuralyst_xl.wording import format_count, shorten

_CHARTED, _LISTED, _STEPS_LISTED = 6, 10, 24
_MOST_HISTORY = 400
_WIDTHS = (10.0, 14.0, 6.0, 14.0, 6.0, 14.0, 4.0, 14.0, 4.0, 14.0)  # Numbers stand in the wide ones.
_COLOURS = {FORECAST: styles.BLUE, SMOOTHING: styles.ORANGE, SEASONAL: styles.GREEN, LAST: styles.GREY}
_TONES = {Grade.LEARNED: styles.GOOD, Grade.NOTHING: styles.BAD}


@dataclass(frozen=True)
class ForecastReport:
    target: str
    date_header: str
    series_headers: Sequence[str]
    keys: Sequence[Sequence[Value]]  # For each series, its cells in those columns.
    names: Sequence[str]
    backtest: Backtest
    verdict: ForecastVerdict
    flags: Sequence[Sequence[str]]
    notes: Sequence[str]  # What was found and done.
    cautions: Sequence[str]
    adds_up: bool  # Whether the sum of periods or of series means anything.
    source: str
    date_shift: int = 0

    def dates(self, periods: Indexes) -> Floats:
        frequency = self.backtest.panel.frequency
        return frequency.dates(periods) - (self.date_shift if frequency.is_dated else 0)

    @property
    def date_format(self) -> str:
        frequency = self.backtest.panel.frequency
        if not frequency.is_dated:
            return "0"
        return styles.MOMENT_FORMAT if 0 < frequency.minutes < DAY else styles.DAY_FORMAT

    @property
    def amount_format(self) -> str:
        return styles.number_format_for(float(np.median(np.abs(self.backtest.run.final.high))) * 3)

    @property
    def by_size(self) -> list[int]:
        return np.argsort(-np.abs(self.backtest.run.final.mean).mean(axis=1), kind="stable").tolist()


def draw_values(sheet: str, report: ForecastReport) -> list[Change]:
    panel, final = report.backtest.panel, report.backtest.run.final
    ends = [f"{report.target} ({end})" for end in ("forecast", "90% low", "90% high")]
    headers, count = [*report.series_headers, report.date_header, *ends], len(report.series_headers)
    numbers = np.stack([report.dates(panel.periods[:, panel.length :]), final.mean, final.low, final.high], 2)
    rows: list[Sequence[Content]] = [headers]
    rows += [[*key, *row] for key, steps in zip(report.keys, numbers.tolist(), strict=True) for row in steps]
    return [
        FreshSheet(sheet),
        Widths(sheet, {c: min(max(len(header) + 4.0, 17.0), 40.0) for c, header in enumerate(headers, 1)}),
        Write(sheet, 1, 1, rows),
        Format(sheet, Area(1, 1, 1, len(headers)), styles.COLUMN_HEADER),
        Format(sheet, Area(2, count + 1, len(rows), count + 1), Style(number_format=report.date_format)),
        Format(sheet, Area(2, count + 2, len(rows), count + 4), Style(number_format=report.amount_format)),
        Freeze(sheet, 1),
    ]


def draw_series(sheet: str, report: ForecastReport) -> list[Change]:
    backtest, page = report.backtest, Page(sheet, landscape=True)
    page.add_title("The backtest of each series", "Each method's mean absolute error, in the target's units.")
    page.advance()
    methods = list(backtest.forecasts)
    headers = ["Series", "Periods", *(name_method(method, backtest.panel) for method in methods)]
    lengths = backtest.panel.length - backtest.panel.starts
    table = np.column_stack([lengths, *(backtest.errors[method] for method in methods), backtest.coverage])
    rows = [
        [report.names[index], *_cells(row), "; ".join(report.flags[index]) or None]
        for index, row in enumerate(table)
    ]
    errors = [Style(number_format=_error_format(backtest))] * len(methods)
    looks = (Style(), Style(number_format="#,##0"), *errors, Style(number_format="0%"), Style())
    page.extras.append(Freeze(sheet, page.row, 1))
    page.add_table([*headers, "Inside the interval", "Worth a look"], rows, *looks)
    page.widths = {1: 26, **dict.fromkeys(range(2, len(headers) + 2), 24), len(headers) + 2: 50}
    return page.list_changes()


def draw_forecast(sheet: str, report: ForecastReport, values_sheet: str, series_sheet: str) -> list[Change]:
    page, panel = Page(sheet, is_document=True), report.backtest.panel
    page.widths = dict(enumerate(_WIDTHS, 1))
    _add_opening(page, report)
    if len(panel.values) == 1:
        _add_one(page, report, values_sheet)
    else:
        _add_many(page, report, values_sheet, series_sheet)
    if report.backtest.is_checked.any():
        _add_backtest(page, report)
    page.add_heading("What was found and done")
    for note in report.notes:
        page.add_paragraph(note)
    return page.list_changes()


def _add_opening(page: Page, report: ForecastReport) -> None:
    panel, verdict = report.backtest.panel, report.verdict
    page.add_line(shorten(f"Forecast: {report.target}", 60), TITLE, 28)
    series = f"{len(panel.values):,} series  ·  " if len(panel.values) > 1 else ""
    page.add_paragraph(
        f'Sheet "{report.source}"  ·  {series}{format_count(panel.steps, panel.frequency.name)} ahead', NOTE
    )
    page.add_verdict([verdict.headline], verdict.reasons, _TONES.get(verdict.grade, styles.MIXED))
    page.add_cautions(report.cautions, styles.MIXED[0])


def _add_one(page: Page, report: ForecastReport, values_sheet: str) -> None:
    panel, final = report.backtest.panel, report.backtest.run.final
    page.add_heading("History and forecast", "The band should hold nine values in ten.")
    page.add_plots([_plot_series(report, 0)], rows=18)
    shown = min(panel.steps, _STEPS_LISTED)
    page.add_heading(
        f"The next {format_count(shown, panel.frequency.name)}", f'The sheet "{values_sheet}" has every step.'
    )
    dates = report.dates(panel.periods[0, panel.length :])
    rows = np.column_stack([dates, final.mean[0], final.low[0], final.high[0]])[:shown].tolist()
    amounts = [(2, header, report.amount_format) for header in ("Forecast", "90% low", "90% high")]
    _add_table(page, [(2, shorten(report.date_header, 20), report.date_format), *amounts], rows)


def _add_many(page: Page, report: ForecastReport, values_sheet: str, series_sheet: str) -> None:
    backtest, panel, largest = report.backtest, report.backtest.panel, report.by_size
    page.add_heading(
        "History and forecast",
        f'A band should hold nine values in ten. The sheet "{values_sheet}" has every series and step.',
    )
    if report.adds_up and not np.ptp(panel.ends):
        total = np.where(panel.gaps.any(axis=0), np.nan, np.nansum(panel.values, axis=0))
        page.add_plots([_plot(report, f"All {len(largest):,} series", 0, total, *add_up_series(backtest))])
    for start in range(0, min(len(largest), _CHARTED), 2):
        page.begin_section()
        page.add_plots([_plot_series(report, index) for index in largest[start : start + 2]], rows=13)
    flagged = [index for index in largest if report.flags[index]]
    shown = f"The largest {_LISTED} of {len(flagged):,}." if len(flagged) > _LISTED else ""
    page.add_heading("Series that deserve a look", shown if flagged else "None stands out.")
    if flagged:
        rows = [[shorten(report.names[i], 22), shorten("; ".join(report.flags[i]), 98)] for i in flagged]
        _add_table(page, [(2, "Series", ""), (8, "Why", "")], rows[:_LISTED])
    page.add_heading(
        "The largest series" if len(largest) > _LISTED else "Each series",
        f'Errors are the backtest\'s, as shares of the values. The sheet "{series_sheet}" has every series.',
    )
    means = backtest.run.final.mean.mean(axis=1) * (panel.steps if report.adds_up else 1)
    baseline = SEASONAL if SEASONAL in backtest.errors else LAST
    sizes = np.where(backtest.sizes > 0, backtest.sizes, np.nan)
    table = np.column_stack(
        [means, *(backtest.errors[name] / sizes for name in (FORECAST, SMOOTHING, baseline))]
    )
    columns = [
        (2, "Series", ""),
        (2, "Total forecast" if report.adds_up else "Mean forecast", styles.number_format_for(means.max())),
        (2, "Its error", "0.0%"),
        (2, "Smoothing's error", "0.0%"),
        (
            2,
            f"Last {panel.frequency.season_name}'s error" if baseline == SEASONAL else "Last value's error",
            "0.0%",
        ),
    ]
    _add_table(page, columns, [[shorten(report.names[i], 22), *_cells(table[i])] for i in largest[:_LISTED]])


def _add_backtest(page: Page, report: ForecastReport) -> None:
    backtest, panel = report.backtest, report.backtest.panel
    page.add_heading(
        "Backtest",
        f"Each method forecast from {format_count(len(backtest.actual), 'earlier date')}, knowing only what "
        "came before. The scaled error is MASE.",
    )
    rows: list[Sequence[Content]] = [
        [
            name_method(method, panel),
            backtest.absolute_error(method),
            backtest.percent_error(method),
            backtest.scaled_error(method),
        ]
        for method in backtest.forecasts
    ]
    columns = [
        (4, "Method", ""),
        (2, "Mean error", _error_format(backtest)),
        (2, "Share of the values", "0.0%"),
    ]
    _add_table(page, [*columns, (2, "Scaled error", "0.000")], rows)
    if backtest.steps_checked > 1:
        steps = np.arange(1.0, backtest.steps_checked + 1).tolist()
        errors = {
            m: backtest.scaled_error_by_step(m)[: len(steps)] for m in backtest.forecasts if m != AVERAGE
        }
        points = [
            Points(
                name_method(m, panel), steps, each.tolist(), _COLOURS[m], width=2.25 if m == FORECAST else 1
            )
            for m, each in errors.items()
        ]
        axis = fit_axis("Scaled error", np.concatenate([[0], *errors.values()]))
        page.advance()
        page.add_plots([Plot("lines", "Error by steps ahead", points, Axis("Steps ahead"), axis)], rows=14)


def _error_format(backtest: Backtest) -> str:
    return styles.number_format_for(3 * float(np.nan_to_num(backtest.absolute_error(FORECAST))))


def _cells(numbers: Floats) -> list[Content]:
    return [None if np.isnan(number) else number for number in numbers.tolist()]


def _add_table(
    page: Page, columns: Sequence[tuple[int, str, str]], rows: Sequence[Sequence[Content]]
) -> None:
    """Each column has a span, a header and a number format. A number stands in the last cell of its span."""
    page.put(1, [None] * COLUMNS, styles.HEADER)
    left = 1
    for index, (span, header, number_format) in enumerate(columns):
        column = left + span - 1 if number_format else left
        look = replace(BODY, number_format=number_format or "General")
        page.put(column, [header], replace(styles.HEADER_RIGHT if number_format else styles.HEADER, size=10))
        page.fill_down(
            Area(page.row + 1, column, page.row + len(rows), column), (r[index] for r in rows), look
        )
        left += span
    page.advance(1 + len(rows))


def _plot_series(report: ForecastReport, index: int) -> Plot:
    final, history = report.backtest.run.final, report.backtest.panel.values[index]
    ends = (final.mean[index], final.low[index], final.high[index])
    return _plot(report, shorten(report.names[index], 40), index, history, *ends)


def _plot(
    report: ForecastReport, title: str, index: int, history: Floats, mean: Floats, low: Floats, high: Floats
) -> Plot:
    panel, season = report.backtest.panel, report.backtest.run.final.season
    shown = min(max(4 * panel.steps, 2 * season + panel.steps, 48), max(_MOST_HISTORY, panel.steps))
    start = max(panel.length - shown, int(np.isnan(history).argmin()))
    dates, history = report.dates(panel.periods[index, start:]), history[start:]
    # The forecast and its band start from the last value, so that a single step is a line too.
    mean, low, high = (
        np.r_[np.full(len(history) - 1, np.nan), history[-1], part] for part in (mean, low, high)
    )
    days, history = dates.tolist(), np.r_[history, np.full(panel.steps, np.nan)]
    points = [
        *band_between("90% interval", days, low, high),
        Points("History", days, history.tolist(), styles.NAVY, width=1.25),
        Points("Forecast", days, mean.tolist(), styles.ORANGE, width=2),
    ]
    across = fit_date_axis("", dates) if panel.frequency.is_dated else Axis(report.date_header)
    return Plot("lines", title, points, across, fit_axis("", np.r_[history, low, high]))
