"""How the working area's blocks are drawn. The look follows from the cells, so a copy looks the same."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from neuralyst_xl.engine.setting_types import Choice, NumberRange
from neuralyst_xl.engine.settings import SETTINGS as ALL_SETTINGS
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import (
    COLUMNS,
    HEAD,
    HISTORY,
    RECORD,
    SETTINGS,
    STATISTICS,
    WEIGHTS,
    WIDTH,
    Block,
    Row,
    as_text,
)
from neuralyst_xl.sheet.area.record import ENCODING_HEADER
from neuralyst_xl.sheet.area.roles import KINDS, OUTPUT, ROLES
from neuralyst_xl.sheet.area.statistics import MODE_HEADER, UNITS_HEADER
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Change, DropDown, Format, Style, Widths, Write

_HELP = {
    HEAD: "",
    SETTINGS: "Type in the yellow cells, or use the Parameters buttons.",
    COLUMNS: "What each column of the table is for.",
    STATISTICS: "Errors are RMS on the 0 to 1 scale. Guessing is the mean or the commonest symbol.",
    HISTORY: "The RMS error as training went on.",
    RECORD: "What the weights depend on. Leave these cells as they are.",
    WEIGHTS: "Layer by layer, neuron by neuron. Unpack Weights labels them.",
}
_BAND_HELP = replace(styles.BAND, bold=False, italic=True)
_RECORDED = replace(styles.HELP, align="left", number_format=';;;"on record"')  # In place of a long code.
_LEFT, _RIGHT = Style(align="left"), Style(align="right")
_COUNT = Style(number_format="#,##0", align="right")
_ERROR = Style(number_format="0.0000", align="right")

# A row's looks: (first offset, last offset, style).
Looks = tuple[tuple[int, int, Style], ...]
_HEADER: Looks = ((0, 0, styles.HEADER), (1, WIDTH - 1, styles.HEADER_RIGHT))
_SETTING_BY_LABEL = {setting.label: setting for setting in ALL_SETTINGS}


def widths(sheet: str, left: int) -> Change:
    return Widths(sheet, {left: 31, left + 1: 20, **dict.fromkeys(range(left + 2, left + WIDTH), 15)})


def draw_block(block: Block) -> Iterator[Change]:
    """A block's cells, looks and drop-downs, for a place that is empty."""
    sheet, left = block.sheet, block.left
    yield Write(sheet, block.top, left, [[block.title, None, _HELP[block.title] or None], *block.rows])
    band = Area(block.top, left, block.top, left + WIDTH - 1)
    yield Format(sheet, band, styles.TITLE if block.title == HEAD else styles.BAND)
    if block.title != HEAD:
        yield Format(sheet, Area.cell(block.top, left + 2), _BAND_HELP)
    yield from _style_rows(block)
    yield from _drop_downs(block)


def follow_algorithm(book: Book, settings: Block) -> Iterator[Change]:
    """Style the settings again, if they were styled for another algorithm."""
    algorithm = _read_algorithm(settings)
    unused = (each for each in ALL_SETTINGS if algorithm and algorithm not in each.algorithms)
    index = next((index for each in unused if (index := settings.index_of(each.label)) is not None), None)
    if index is None:
        return
    if algorithm not in book.number_format(settings.sheet, settings.top + 1 + index, settings.left + 2):
        yield from _style_rows(settings)


def _read_algorithm(settings: Block) -> str:
    """Empty if its cell names none."""
    try:
        return str(_SETTING_BY_LABEL["Algorithm"].parse(as_text(settings.value_of("Algorithm"))))
    except NeuralystError:
        return ""


def _style_rows(block: Block) -> Iterator[Change]:
    if block.title == SETTINGS:
        algorithm = _read_algorithm(block)
        each_row = [_setting_looks(row, algorithm) for row in block.rows]
    else:
        each_row = [_looks(block.title, index, row) for index, row in enumerate(block.rows)]
    top = block.top + 1
    for looks, run in groupby(each_row):
        bottom = top + sum(1 for _ in run) - 1
        for first, last, style in looks:
            yield Format(block.sheet, Area(top, block.left + first, bottom, block.left + last), style)
        top = bottom + 1


def _looks(title: str, index: int, row: Row) -> Looks:
    if title == WEIGHTS:
        whole = all(cell.is_integer() for cell in row if isinstance(cell, float))
        return ((0, WIDTH - 1, Style(number_format="0" if whole else "0.000000")),)
    if title == HEAD:
        return ((1, 1, _LEFT), (2, 2, styles.HELP))
    if title == COLUMNS:
        typed: Looks = ((1, 2, styles.TYPE_HERE), (3, WIDTH - 1, replace(styles.HELP, align="left")))
        if row[1] == OUTPUT:
            typed += ((WIDTH - 1, WIDTH - 1, _RECORDED),)
        return typed if index else ((0, WIDTH - 1, styles.HEADER),)
    if title == HISTORY:
        return ((0, 0, replace(_COUNT, align="left")), (1, 2, _ERROR)) if index else _HEADER
    if tuple(row[:2]) in (MODE_HEADER[:2], UNITS_HEADER[:2], ENCODING_HEADER[:2]):
        return _HEADER
    return _statistic_looks(row) if title == STATISTICS else ((1, WIDTH - 1, _RIGHT),)


def _setting_looks(row: Row, algorithm: str) -> Looks:
    setting = _SETTING_BY_LABEL.get(str(row[0]))
    if not setting:
        return ((0, WIDTH - 1, styles.HEADER),) if row[1] is None else ()
    # As text, 16,8 is two layers in every locale.
    typed = "General" if isinstance(setting.domain, (NumberRange, Choice)) else "@"
    if algorithm and algorithm not in setting.algorithms:
        prefixed = replace(styles.HELP, number_format=f'"Not used by {algorithm}. "@')
        return (
            (0, 0, styles.HELP),
            (1, 1, replace(styles.HELP, align="left", number_format=typed)),
            (2, 2, prefixed),
        )
    return ((0, 0, Style()), (1, 1, replace(styles.TYPE_HERE, number_format=typed)), (2, 2, styles.HELP))


def _statistic_looks(row: Row) -> Looks:
    if row[1] == "Accuracy":
        return ((1, 1, _RIGHT), (2, WIDTH - 1, Style(number_format="0.0%", align="right")))
    if isinstance(row[1], str) and any(cell is not None for cell in row[2:]):
        largest = max((abs(cell) for cell in row if isinstance(cell, float)), default=1.0)
        number_format = "0.000" if row[1] == "R²" else styles.number_format_for(largest)
        return ((1, 1, _RIGHT), (2, WIDTH - 1, Style(number_format=number_format, align="right")))
    if any(cell is not None for cell in row[2:]):
        return ((1, WIDTH - 1, _COUNT), (2, 2, _ERROR), (5, 5, _ERROR))
    return ((1, 1, _LEFT if isinstance(row[1], str) else _RIGHT),)


def _drop_downs(block: Block) -> Iterator[Change]:
    if block.title == SETTINGS:
        for row_number, row in enumerate(block.rows, block.top + 1):
            setting = _SETTING_BY_LABEL.get(str(row[0]))
            if setting and isinstance(setting.domain, Choice):
                yield DropDown(block.sheet, Area.cell(row_number, block.left + 1), setting.domain.choices)
    if block.title == COLUMNS and len(block.rows) > 1:
        for column, choices in enumerate((ROLES, KINDS), block.left + 1):
            yield DropDown(block.sheet, Area(block.top + 2, column, block.area.bottom, column), choices)
