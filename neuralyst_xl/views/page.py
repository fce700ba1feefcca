"""A sheet that is drawn from the top down: titles, paragraphs, tables, grids of cells and charts."""

from __future__ import annotations

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.canvas import Canvas
from neuralyst_xl.sheet.cells.changes import (
    Change,
    Chart,
    Content,
    FreshSheet,
    Heights,
    PrintArea,
    Series,
    Style,
    Widths,
)
from neuralyst_xl.sheet.cells.grid import Grid
from neuralyst_xl.views.charts import Plot

COLUMNS = 10
CHART_ROWS = 15
WHOLE, LEFT, RIGHT = (1, COLUMNS), (1, COLUMNS // 2), (COLUMNS // 2 + 1, COLUMNS)
BLOCK_WIDTH = 6  # Of a block's heading, at the least.

_COLUMN_WIDTH = 10.0
_LINE_WIDTH = 124  # Characters of body text that fit across a document.
_ROW_POINTS = 15.0
_TITLE_POINTS = 28.0
_PAGE_POINTS = 750.0  # What fits on Letter or A4, once the page is shrunk to its width.
_FIRST_DATA_COLUMN = 27
_TITLE_LETTERS_COMPARED = 250  # Excel cuts a longer title short.

TITLE = replace(styles.TITLE, size=18)
_HEADING = Style(bold=True, size=12, colour=styles.NAVY, rule_below=True)
_DATA_HEADER = Style(colour=styles.GREY, rule_below=True, size=9)


class Page:
    """The `add_` methods draw at `row` and move it down. The `put` and `fill` methods leave it where it is.

    A document has COLUMNS even columns and rows of fixed height, and prints with page breaks only between
    its sections. `extras` takes any other change to the sheet, such as frozen panes or a drop-down.
    """

    def __init__(
        self, sheet: str, *, is_document: bool = False, landscape: bool = False, gridlines: bool = False
    ) -> None:
        self.sheet, self.row, self.columns = sheet, 1, COLUMNS
        self.canvas = Canvas(sheet)
        self.widths = dict.fromkeys(range(1, COLUMNS + 1), _COLUMN_WIDTH) if is_document else {}
        self.heights: dict[int, float] = {}
        self.extras: list[Change] = []
        self.blocks: list[Area] = []
        self._is_document, self._fresh = is_document, FreshSheet(sheet, gridlines, landscape)
        self._breaks: list[int] = []
        self._section_top = 1
        self._data_column = _FIRST_DATA_COLUMN

    def list_changes(self, is_fresh: bool = True) -> list[Change]:
        """A sheet that is not made fresh keeps the cells that lie beside and below what is drawn."""
        changes: list[Change] = [self._fresh] if is_fresh else []
        if self.widths:
            changes.append(Widths(self.sheet, self.widths))
        if self.heights:
            changes.append(Heights(self.sheet, self.heights))
        changes += [*self.canvas.list_changes(as_one_block=self._is_document), *self.extras]
        if self._is_document:
            self.begin_section()
            changes.append(PrintArea(self.sheet, Area(1, 1, self.row - 1, COLUMNS), tuple(self._breaks)))
        return changes

    def begin_section(self) -> None:
        """What was drawn since the last call stays on one printed page."""
        page_top = self._breaks[-1] if self._breaks else 1
        used = sum(self.heights.get(row, _ROW_POINTS) for row in range(page_top, self.row))
        if used > _PAGE_POINTS and self._section_top > page_top:
            self._breaks.append(self._section_top)
        self._section_top = self.row

    def advance(self, rows: int = 1, points: float | None = None) -> None:
        if points or self._is_document:
            self.heights |= dict.fromkeys(range(self.row, self.row + rows), points or _ROW_POINTS)
        self.row += rows

    def fill(self, area: Area, rows: Iterable[Sequence[Content]], style: Style | None = None) -> None:
        """Write rows from the area's corner, and give all of the area the style."""
        for row, cells in enumerate(rows, area.top):
            self.canvas.write(row, area.left, cells)
        if style:
            self.canvas.paint(area, style)

    def fill_down(self, area: Area, cells: Iterable[Content], style: Style | None = None) -> None:
        self.fill(area, ([cell] for cell in cells), style)

    def put(self, left: int, cells: Sequence[Content], style: Style | None = None, down: int = 0) -> None:
        """Write cells side by side, `down` rows below the current one."""
        self.fill(Area(self.row + down, left, self.row + down, left + len(cells) - 1), [cells], style)

    def add_title(self, title: str, *notes: str) -> None:
        """It goes in A1, whenever it is added, with a line under it for each note."""
        self.fill_down(Area.cell(1, 1), [title], TITLE)
        self.fill_down(Area(2, 1, 1 + len(notes), 1), notes, styles.NOTE)
        self.heights[1] = _TITLE_POINTS
        self.advance(max(2 + len(notes) - self.row, 0))

    def add_line(self, text: str, style: Style = styles.BODY, points: float | None = None) -> None:
        """A fill or a rule runs across the page's `columns`."""
        width = self.columns if style.fill or style.rule_below else 1
        self.fill_down(Area(self.row, 1, self.row, width), [text or None], style)
        self.advance(points=points)

    def add_paragraph(self, text: str, style: Style = styles.BODY, points: float | None = None) -> None:
        """Wrap text with a cell to a line, since a cell that wraps cannot spill over its neighbours."""
        stretch = 1 + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text) / len(text)
        width = _LINE_WIDTH * 10 / (style.size or 11) / stretch * (0.95 if style.bold else 1)
        for part in textwrap.wrap(text, int(width)):
            self.add_line(part, style, points)

    def add_heading(self, text: str, note: str = "") -> None:
        self.begin_section()
        self.add_line(text, _HEADING, 28)
        if note:
            self.add_paragraph(note, styles.NOTE, 13)
        self.advance(points=5)

    def add_verdict(self, headlines: Sequence[str], reasons: Sequence[str], tone: tuple[str, str]) -> None:
        """A tinted box. `tone` is the headlines' colour, and the fill."""
        colour, fill = tone
        self.advance(points=8)
        for headline in headlines:
            self.add_paragraph(headline, Style(bold=True, size=13, colour=colour, fill=fill), 23)
        for reason in reasons:
            self.add_paragraph(reason, replace(styles.BODY, fill=fill))
        self.add_line("", Style(fill=fill), 6)

    def add_cautions(self, cautions: Sequence[str], colour: str) -> None:
        for caution in cautions:
            self.advance(points=5)
            self.add_paragraph(caution, replace(styles.BODY, colour=colour))

    def add_table(
        self, headers: Sequence[str], rows: Sequence[Sequence[Content]], *column_styles: Style
    ) -> Area:
        """Draw a table from column A, and return its body. The last style serves all further columns."""
        body = Area(self.row + 1, 1, self.row + len(rows), len(headers))
        self.put(1, headers, styles.HEADER)
        self.fill(body, rows)
        for left, style in enumerate(column_styles[: body.right], 1):
            right = body.right if left == len(column_styles) else left
            align = style.align or (None if style.number_format == "General" else "right")
            header = replace(styles.HEADER, align=align, wrap=align == "right")
            self.canvas.paint(Area(self.row, left, self.row, right), header)
            self.canvas.paint(body._replace(left=left, right=right), style)
        self.advance(1 + len(rows))
        return body

    def add_block(self, title: str, headers: Sequence[str], height: int) -> Area:
        """Reserve a titled table, and return its body to be filled later, when formulas can refer ahead."""
        block = Area(self.row, 1, self.row + 1 + height, max(BLOCK_WIDTH, len(headers)))
        self.fill(block.row(0), [[title]], _HEADING)
        self.fill(block.row(1), [headers], replace(styles.HEADER_RIGHT, wrap=True))
        self.canvas.paint(block.row(1).column(1), styles.HEADER)
        self.blocks.append(block)
        self.advance(block.height + 1)
        return block._replace(top=block.top + 2)

    def put_plot(self, plot: Plot, span: tuple[int, int], rows: int = CHART_ROWS) -> None:
        """Place a chart between two columns, from the current row down."""
        x, y = plot.x, plot.y
        series: list[Series] = []
        for number, points in enumerate(plot.points):
            if number and list(points.x) == list(plot.points[number - 1].x):
                x_cells = series[-1].x
            else:
                x_cells = self.put_aside(f"{plot.title}: {x.title}", points.x, x.number_format)
            heights = [None if math.isnan(height) else height for height in points.y]
            is_named = number or y.title in ("", points.name)
            header = points.name if is_named else f"{points.name}: {y.title}"
            y_cells = self.put_aside(header, heights, y.number_format)
            look = points.colour, points.mark, points.width, points.labels
            series.append(Series(points.name, x_cells, y_cells, *look))
        area = Area(self.row, span[0], self.row + rows - 1, span[1])
        axes = x.title, y.title, x.range, y.range, x.number_format, y.number_format
        traits = x.by_date, plot.stacked, plot.is_drawing, plot.has_legend
        self.extras.append(Chart(self.sheet, area, plot.kind, plot.title, tuple(series), *axes, *traits))

    def add_plots(self, plots: Sequence[Plot], rows: int = CHART_ROWS) -> None:
        """Draw charts two abreast."""
        for start in range(0, len(plots), 2):
            for plot, span in zip(plots[start:], (LEFT, RIGHT) if len(plots) > 1 else (WHOLE,), strict=False):
                self.put_plot(plot, span, rows)
            self.advance(rows)

    def put_aside(self, header: str, cells: Sequence[Content], number_format: str = "General") -> Area:
        """Write a chart's data or a long list far to the right, where a document does not print."""
        column, self._data_column = self._data_column, self._data_column + 1
        area = Area(2, column, 1 + len(cells), column)
        self.widths[column] = 14.0
        self.fill_down(Area.cell(1, column), [header or None], _DATA_HEADER)
        self.fill_down(area, cells, Style(number_format=number_format))
        return area


def find_typed_titles(grid: Grid, titles: Iterable[str]) -> list[str]:
    """Those that `put_plot` did not give, since it heads a chart's data with its own and its axes' titles."""

    def squeeze(text: object) -> str:
        return "".join(str(text).split())  # Programs differ in how they keep spaces and line breaks.

    def is_given(title: str) -> bool:
        if len(title) > _TITLE_LETTERS_COMPARED:
            return any(squeeze(title[:_TITLE_LETTERS_COMPARED]) in header for header in headers)
        title = squeeze(title)
        return any(f"{header}:".startswith(f"{title}:") or header.endswith(f":{title}") for header in headers)

    headers = [squeeze(grid.value(1, column)) for column in grid.columns if column >= _FIRST_DATA_COLUMN]
    return sorted(title for title in titles if not is_given(title))
