"""A response surface, as a grid of coloured cells."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuralyst_xl.analysis.interaction import Surface, SurfaceAxis
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.serials import format_dates
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Change, Content, PrintArea, Style
from neuralyst_xl.views.page import Page
from neuralyst_xl.wording import shorten

_KEY = "Blue is low and orange is high. A grey figure on white is a guess: no TRAIN row is near it."


def draw_surface(sheet: str, surface: Surface) -> list[Change]:
    page, width = Page(sheet, landscape=True), max(len(surface.across.values) + 1, 11)
    page.widths = {1: 18, **dict.fromkeys(range(2, width + 1), 11)}
    note = "The mean output as these two inputs are set, and the others stay as they are in the TRAIN rows."
    page.add_title(word_title(surface), note, _KEY)
    page.advance()
    _add_grid(page, surface, styles.SHADES, points=24)
    page.extras.append(PrintArea(sheet, Area(1, 1, page.row - 1, width)))
    return page.list_changes()


def add_interaction(page: Page, surface: Surface) -> None:
    """A section of the report."""
    note = f"{word_title(surface)}: what one does depends on the other. {_KEY}"
    page.add_heading("The strongest interaction", note)
    _add_grid(page, surface, styles.FEWER_SHADES)


def word_title(surface: Surface) -> str:
    name, across, down = (
        shorten(c.label, 24) for c in (surface.target, surface.across.encoding, surface.down.encoding)
    )
    if surface.target.is_symbol:
        name = f"Chance that {name} is {shorten(surface.target.symbols[surface.symbol], 18)},"
    return f"{name} by {across} and {down}"


def _add_grid(page: Page, surface: Surface, shades: tuple[str, ...], points: float | None = None) -> None:
    """Numbers rise up the page, as on a chart. Each shade costs calls into Excel."""
    across, down, target = surface.across, surface.down, surface.target
    is_date = bool(target.notation and target.notation.holds_dates)
    shown = "0%" if target.is_symbol else styles.number_format_for(10 * (target.high - target.low))
    plain = Style(size=10, align="right", number_format=styles.DAY_FORMAT if is_date else shown)
    header = replace(plain, bold=True, number_format="General")
    page.put(2, [f"{shorten(across.encoding.label)} →"], Style(bold=True, size=10))
    page.advance()
    page.put(1, [shorten(down.encoding.label, int(page.widths[1])), *_label(across)], header)
    page.advance()
    known = surface.outputs[surface.has_data] if surface.has_data.any() else surface.outputs
    places = (surface.outputs - known.min()) / np.ptp(known) if np.ptp(known) else surface.outputs * 0 + 0.5
    bands = (places * len(shades)).astype(int).clip(0, len(shades) - 1)
    looks, guess = [replace(plain, fill=shade) for shade in shades], replace(plain, colour="A6ABB5")
    for row, label in list(enumerate(_label(down)))[:: 1 if down.encoding.is_symbol else -1]:
        page.put(1, [label], header)
        for column, output in enumerate(surface.outputs[row].tolist()):
            page.put(
                2 + column, [output], looks[bands[row, column]] if surface.has_data[row, column] else guess
            )
        page.advance(points=points)


def _label(axis: SurfaceAxis) -> list[Content]:
    return [_label_value(axis.encoding, value) for value in axis.values.tolist()]


def _label_value(encoding: ColumnEncoding, value: float) -> Content:
    if encoding.is_symbol:
        return shorten(encoding.symbols[int(value)], 11)
    if encoding.notation and encoding.notation.holds_dates and 1 <= value < 3e6:
        return format_dates([value], encoding.notation.from_1904, "D")[0]
    return value
