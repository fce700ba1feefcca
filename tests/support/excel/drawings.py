"""Charts and page set-up, which neither test spreadsheet has: what is asked for is only recorded."""

import re

import openpyxl
from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.worksheet.pagebreak import Break

from tests.support.excel.com import Served

_KINDS = {
    -4169: ScatterChart,
    75: ScatterChart,
    51: BarChart,
    57: BarChart,
    52: BarChart,
    58: BarChart,
    4: LineChart,
}
_CELLS = r"'(?:[^']|'')+'!([$A-Z0-9:]+)"
_SERIES = re.compile(rf'=SERIES\("((?:[^"]|"")*)",{_CELLS},{_CELLS},\d+\)')
_PARTS = {
    "Format": "ChartFormat", "Line": "LineFormat", "Fill": "FillFormat", "ForeColor": "ColorFormat",
    "ChartTitle": "ChartTitle", "AxisTitle": "AxisTitle", "Legend": "Legend", "DataLabel": "DataLabel",
}  # fmt: skip


def add_recorded(path, charts, pages):
    """Put the kind of each recorded chart, and the page set-up, into a saved copy."""
    book = openpyxl.load_workbook(path)
    for sheet in book:
        for frame in charts[sheet.title].items:
            sheet.add_chart(_KINDS[frame.Chart.ChartType]())
        page = vars(pages[sheet.title])
        for row in page["breaks"]:
            sheet.row_breaks.append(Break(id=row - 1))
        sheet.print_area = page.get("PrintArea")
        sheet.page_setup.orientation = {1: "portrait", 2: "landscape"}.get(page.get("Orientation"))
    book.save(path)


class Recorded(Served):
    def __init__(self, kind, **members):
        vars(self).update(members, kind=kind)

    def __getattr__(self, name):
        if name not in _PARTS:
            raise AttributeError(name)
        return vars(self).setdefault(name, Recorded(_PARTS[name]))

    def Solid(self):
        pass


class Listed(Served):
    def __init__(self, kind, items=()):
        self.kind, self.items = kind, list(items)

    @property
    def Count(self):
        return len(self.items)

    def Item(self, key):
        if isinstance(key, int):
            return self.items[key - 1]
        return next(item for item in self.items if item.get("Name") == key)


class ChartObjects(Listed):
    def __init__(self):
        super().__init__("ChartObjects")

    def Add(self, left, top, width, height):
        name = f"Chart {len(self.items) + 1}"
        frame = _Frame("ChartObject", Name=name, Left=left, Top=top, Width=width, Height=height)
        frame.Chart, frame.siblings = _Chart("Chart", series=_Series("SeriesCollection"), axes={}), self.items
        self.items.append(frame)
        return frame

    def Delete(self):
        self.items.clear()


class _Frame(Recorded):
    def Delete(self):
        self.siblings.remove(self)


class _Series(Listed):
    def NewSeries(self):
        self.items.append(_OneSeries("Series"))
        return self.items[-1]


class _Points(Listed):
    def Item(self, key):
        self.items += [Recorded("Point") for _ in range(key - len(self.items))]
        return self.items[key - 1]


class _OneSeries(Recorded):
    def Points(self, index=None):
        points = vars(self).setdefault("points", _Points("Points"))
        return points.Item(index) if index else points

    def put(self, name, value):
        super().put(name, value)
        if name == "Formula":
            text, x, y = _SERIES.fullmatch(value).groups()
            self.Name = text.replace('""', '"')
            self.XValues, self.Values = Recorded("Range", Address=x), Recorded("Range", Address=y)


class _Titled(Recorded):
    @property
    def HasTitle(self):
        return bool(vars(getattr(self, f"{self.kind}Title")).get("Text"))

    @HasTitle.setter
    def HasTitle(self, value):
        """A title is had once it has a text."""


class _Chart(_Titled):
    def SetSourceData(self, source, plot_by):
        self.series.items = [_OneSeries("Series", Values=source)]

    def ChartWizard(self, Source, PlotBy, CategoryLabels, SeriesLabels, HasLegend, **titles):
        self.SetSourceData(Source, PlotBy)
        self.HasLegend, self.ChartTitle.Text = HasLegend, titles.pop("Title", "")
        for argument, text in titles.items():
            self.Axes({"CategoryTitle": 1, "ValueTitle": 2}[argument], 1).AxisTitle.Text = text

    def SeriesCollection(self, index=None):
        return self.series.Item(index) if index else self.series

    def Axes(self, axis, group):
        return self.axes.setdefault(axis, _Titled("Axis"))
