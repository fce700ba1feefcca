"""Everything that a command can ask of a workbook, as plain data. A host applies a list of them in order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.grid import Rows, Value


@dataclass(frozen=True)
class Formula:
    """A formula in English A1 form, with its `=`, and the value that it has now."""

    text: str
    value: Value


Content = Value | Formula


@dataclass(frozen=True)
class Style:
    """A cell's whole look. Colours are RRGGBB."""

    bold: bool = False
    italic: bool = False
    size: float | None = None
    colour: str | None = None
    fill: str | None = None
    number_format: str = "General"
    align: Literal["left", "center", "right"] | None = None
    wrap: bool = False
    rule_below: bool = False


@dataclass(frozen=True)
class FreshSheet:
    """Add the sheet last or, if it exists, strip it of cells, looks, drop-downs and charts. Names stay."""

    sheet: str
    gridlines: bool = True
    landscape: bool = False  # Either way it prints one page wide.


@dataclass(frozen=True)
class Write:
    """Write rows of cells, which may differ in length. Text stays text; None empties a cell. Looks stay."""

    sheet: str
    top: int
    left: int
    rows: Sequence[Sequence[Content]]


@dataclass(frozen=True)
class WriteColumn:
    """Like Write, for the ascending `rows` of one column. The rows between them are not touched."""

    sheet: str
    column: int
    rows: Rows
    values: Sequence[Content]


@dataclass(frozen=True)
class Clear:
    """Remove an area's cells, looks and drop-downs."""

    sheet: str
    area: Area


@dataclass(frozen=True)
class InsertRows:
    """Open empty rows. Only for a book that `is_new`, and before any other change to the sheet."""

    sheet: str
    above: int
    count: int


@dataclass(frozen=True)
class Format:
    sheet: str
    area: Area
    style: Style


@dataclass(frozen=True)
class FormatLike:
    """Give an area the look that another cell of the sheet had before this list of changes."""

    sheet: str
    area: Area
    row: int
    column: int


@dataclass(frozen=True)
class Widths:
    sheet: str
    characters: Mapping[int, float]


@dataclass(frozen=True)
class Heights:
    sheet: str
    points: Mapping[int, float]


@dataclass(frozen=True)
class Freeze:
    sheet: str
    rows: int
    columns: int = 0


@dataclass(frozen=True)
class DropDown:
    """Offer choices, without enforcing them: a few words with no comma, or a range of the same sheet."""

    sheet: str
    area: Area
    choices: tuple[str, ...] | Area


@dataclass(frozen=True)
class DefineName:
    """Point a name at an area of `sheet`. `scope` is the sheet that owns the name; None is the workbook."""

    name: str
    sheet: str
    area: Area
    scope: str | None = None


@dataclass(frozen=True)
class CacheEntry:
    """For a book that has a cache. It is true of the sheet as all the changes in its list leave it."""

    sheet: str
    key: str
    text: str


@dataclass(frozen=True)
class GrowTable:
    """Stretch the Excel table or the filter range that now covers `old` over `new`, to the right or down."""

    sheet: str
    old: Area
    new: Area


ChartKind = Literal["scatter", "lines", "columns", "bars"]
Mark = Literal["points", "line", "dashes", "area"]


@dataclass(frozen=True)
class PointLabels:
    texts: tuple[str, ...]  # One for each point.
    side: Literal["left", "right", "above"]


@dataclass(frozen=True)
class Series:
    """Points from two ranges of the chart's sheet. Columns and bars ignore `mark` and `width`.

    "points" belong in a scatter chart, and "area" in a chart of lines, where areas are stacked in order.
    An area or bar with no colour is invisible, and is not named in the legend.
    """

    name: str
    x: Area
    y: Area
    colour: str | None
    mark: Mark = "line"
    width: float | None = None  # Of a line or a marker, in points.
    labels: PointLabels | None = None  # In a scatter chart.


@dataclass(frozen=True)
class Chart:
    """A native chart that covers `area` of a sheet made by FreshSheet in the same list of changes.

    Bars run top down in the order of their cells. A legend shows only when there are several series.
    `x` is always the axis of the series' x cells, so in a bar chart it is the upright one.
    The first series' cells must have the axes' number formats too, since Excel's axes follow them.
    """

    sheet: str
    area: Area
    kind: ChartKind
    title: str
    series: tuple[Series, ...]
    x_title: str = ""
    y_title: str = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_format: str = "General"
    y_format: str = "General"
    by_date: bool = False  # Lines are spaced by the days in their x cells, and not evenly.
    stacked: bool = False  # Of columns and bars.
    is_drawing: bool = False  # It has no scales or gridlines. An axis title is its caption.
    has_legend: bool = True


@dataclass(frozen=True)
class PrintArea:
    sheet: str
    area: Area
    breaks: tuple[int, ...] = ()  # The rows that start a new page.


Change = (
    FreshSheet
    | Write
    | WriteColumn
    | Clear
    | InsertRows
    | Format
    | FormatLike
    | Widths
    | Heights
    | Freeze
    | DropDown
    | DefineName
    | CacheEntry
    | GrowTable
    | Chart
    | PrintArea
)
