"""The sheet that stores a forecast: what was asked, the network's weights, and the record of its sheets."""

from __future__ import annotations

from dataclasses import astuple, dataclass, fields
from typing import Any

import numpy as np

from neuralyst_xl.engine.forecasting.network import ForecastNetwork, Shape
from neuralyst_xl.engine.setting_types import join_list, split_list
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import WIDTH, Block, as_text
from neuralyst_xl.sheet.area.working_area import FORMAT_VERSION, VERSION, name_on, sheets_with_name
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import LAST_ROW, Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Change, Content, Format, FreshSheet, Style, Widths, Write

RECORD_NAME = "Neuralyst_ForecastNetwork"  # Scoped to the record's sheet, as the next is.
TABLE_NAME = "Neuralyst_ForecastTable"
TAG_NAME = "Neuralyst_ForecastSheet"  # Scoped to each sheet of a forecast, which is then no table of data.
DIGESTS_CELL = (1, WIDTH)

_TITLE, _TRAINED, _WEIGHTS = "Neuralyst forecast network", "Trained with", "Weights"
_SIZES = ("Season", "Window", "Horizon", "Planned inputs", "Hidden", "Windows", "Roughness")
_AGAIN = "Forecast again without --keep-weights."
_LABELS = {
    "target": ("Target", "The column to forecast. Change any yellow cell, and use Update Forecast."),
    "steps": ("Steps", "How many periods to forecast."),
    "date": ("Date", "The column of dates. Empty: it is found."),
    "series": ("Series", "The columns that name a series, or none. Empty: they are found."),
    "input": ("Inputs", "The planned inputs. Empty: every column that has a plan."),
    "ignore": ("Ignore", "Columns to leave out."),
    "country": ("Country", "Whose holidays count, such as US or DE-BY."),
    "frequency": ("Frequency", "hour, day, working day, week, month, quarter or year. Empty: it is found."),
    "combine": ("Combine", "For several rows in a period: sum or mean."),
    "gaps": ("Gaps", "What a period with no value is: zero or unknown."),
    "seed": ("Seed", "The same seed gives the same forecast."),
    "decimal": ("Decimal Mark", "Of text such as 1.234: point or comma."),
    "date_order": ("Date Order", "Of text such as 01/02/2024: dmy or mdy."),
}
_FIRST_SETTING = 3
SETTING_CELLS = [(_FIRST_SETTING + index, 2) for index in range(len(_LABELS))]


@dataclass(frozen=True)
class ForecastRequest:
    """What the user has said. Whatever is empty is found again at each forecast."""

    target: str = ""
    steps: int = 0
    date: str = ""
    series: tuple[str, ...] = ()
    input: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    country: str = ""
    frequency: str = ""
    combine: str = ""
    gaps: str = ""
    seed: int = 1
    decimal: str = ""
    date_order: str = ""


def live_records(book: Book) -> list[str]:
    """A record that has been replaced points at the one that took its place."""
    names = {sheet: name_on(book, sheet, RECORD_NAME) for sheet in sheets_with_name(book, RECORD_NAME)}
    return [sheet for sheet, name in names.items() if name and name.sheet == sheet]


def forecast_sheets(book: Book) -> set[str]:
    return set(sheets_with_name(book, TAG_NAME))


def _read_head(book: Book, sheet: str) -> Block:
    head = Block(_TITLE, sheet, 1, 1, book.read(sheet).block(Area(2, 1, 60, 2)))
    if (version := head.value_of(VERSION)) != FORMAT_VERSION:
        is_newer = isinstance(version, float) and version > FORMAT_VERSION
        cure = "Install the newest neuralyst-xl." if is_newer else "Delete this sheet, and forecast again."
        cause = f"This forecast is not in format version {FORMAT_VERSION}."
        raise head.error(head.index_of(VERSION) or 0, 1, cause, cure)
    return head


def read_request(book: Book, sheet: str) -> ForecastRequest:
    head, found = _read_head(book, sheet), dict[str, Any]()
    for each in fields(ForecastRequest):
        label = _LABELS[each.name][0]
        if (index := head.index_of(label)) is None or not (text := as_text(head.rows[index][1])):
            continue
        try:
            if isinstance(each.default, tuple):
                found[each.name] = split_list(text)
            else:
                found[each.name] = int(text) if isinstance(each.default, int) else text
        except ValueError:
            raise head.error(index, 1, f'"{text}" will not do for {label}.', _LABELS[each.name][1]) from None
    return ForecastRequest(**found)


def read_stored_network(book: Book, sheet: str) -> ForecastNetwork:
    head, grid = _read_head(book, sheet), book.read(sheet)
    places = [head.index_of(label) for label in (*_SIZES, _WEIGHTS)]
    if None in places:
        raise NeuralystError(f'The sheet "{sheet}" holds no network.', _AGAIN)
    *sizes, windows, roughness = (
        head.number(place or 0, 1, label, _AGAIN) for place, label in zip(places, _SIZES, strict=False)
    )
    top = head.top + 1 + (places[-1] or 0)
    bottom = int(grid.column(1).between(top, LAST_ROW).rows[-1])
    block = Block(_WEIGHTS, sheet, top, 1, grid.block(Area(top + 1, 1, max(bottom, top + 1), WIDTH)))
    season, window, steps, plans, hidden = map(int, sizes)
    # The cells bound the size, so that a mistyped one cannot ask for all the memory.
    least = (window + hidden) * (steps + hidden) + plans
    if min(season, window, steps, plans + 1, hidden) < 1 or least > WIDTH * len(block.rows):
        raise block.error(-1, 0, "The weights do not fit the sizes above them.", _AGAIN)
    network = ForecastNetwork(Shape(season, window, steps, plans, hidden), 0)
    count = len(network.weights)
    cells = [block.number(*divmod(index, WIDTH), f"Weight {index + 1:,}", _AGAIN) for index in range(count)]
    if max(map(abs, cells)) > 1e6 or roughness <= 0:
        raise block.error(-1, 0, "These weights cannot be a trained network's.", _AGAIN)
    network.set_weights(np.array(cells))
    network.windows, network.roughness = max(int(windows), 1), roughness
    return network


def draw_record(sheet: str, request: ForecastRequest, network: ForecastNetwork | None) -> list[Change]:
    rows: list[list[Content]] = [[_TITLE], [VERSION, float(FORMAT_VERSION)]]
    for (label, about), value in zip(_LABELS.values(), astuple(request), strict=True):
        text = join_list(value) if isinstance(value, tuple) else value
        rows.append([label, float(text) if isinstance(text, int) else text or None, about])
    settings = Area(_FIRST_SETTING, 2, len(rows), 2)
    looks = {Area.cell(1, 1): styles.TITLE, Area.cell(2, 2): Style(align="left"), settings: styles.TYPE_HERE}
    looks[settings._replace(left=3, right=3)] = styles.HELP
    if network:
        sizes = (*astuple(network.shape), network.windows, network.roughness)
        for title, block in (
            (_TRAINED, [[label, float(size)] for label, size in zip(_SIZES, sizes, strict=True)]),
            (_WEIGHTS, _weight_rows(network)),
        ):
            looks[Area(len(rows) + 2, 1, len(rows) + 2, WIDTH)] = styles.BAND
            rows += [[], [title], *block]
    return [
        FreshSheet(sheet, gridlines=False),
        Widths(sheet, {1: 18.0, 2: 24.0, **dict.fromkeys(range(3, WIDTH + 1), 13.0)}),
        Write(sheet, 1, 1, [[*row, *[None] * (WIDTH - len(row))] for row in rows]),
        *(Format(sheet, area, style) for area, style in looks.items()),
    ]


def _weight_rows(network: ForecastNetwork) -> list[Any]:
    """Nine digits keep all of a 32-bit number."""
    weights = [float(f"{weight:.9g}") for weight in network.weights.tolist()]
    return [weights[start : start + WIDTH] for start in range(0, len(weights), WIDTH)]
