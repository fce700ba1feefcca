"""Everything in a worksheet but its rows: widths, panes, drop-downs, the filter, merges and page setup."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy

import numpy as np

from neuralyst_xl.engine.arrays import Integers
from neuralyst_xl.hosts.xlsx.parts.markup import (
    Element,
    add,
    child,
    encode_text,
    is_true,
    namespace,
    parse,
    prefix_declarations,
    recount,
    remove,
    required,
    serialise,
)
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, Area, cell_name

_ORDER = [
    "sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr",
    "sheetProtection", "protectedRanges", "scenarios", "autoFilter", "sortState", "dataConsolidate",
    "customSheetViews", "mergeCells", "phoneticPr", "conditionalFormatting", "dataValidations", "hyperlinks",
    "printOptions", "pageMargins", "pageSetup", "headerFooter", "rowBreaks", "colBreaks", "customProperties",
    "cellWatches", "ignoredErrors", "smartTags", "drawing", "legacyDrawing", "legacyDrawingHF", "drawingHF",
    "picture", "oleObjects", "controls", "webPublishItems", "tableParts", "extLst",
]  # fmt: skip
_GO_WITH_THE_CELLS = [
    "cols", "autoFilter", "sortState", "mergeCells", "conditionalFormatting", "dataValidations", "hyperlinks",
    "rowBreaks", "colBreaks", "ignoredErrors", "tableParts", "sheetViews/{*}sheetView/*",
]  # fmt: skip
_LONGEST_LIST = 255  # Excel calls a file corrupt for a longer drop-down, so none is offered.
_MARGINS = {"left": 0.7, "right": 0.7, "top": 0.6, "bottom": 0.6, "header": 0.3, "footer": 0.3}
_CELL_PADDING = 5 / 7  # The file's widths count five pixels of margin, which Excel's own do not.


class SheetFrame:
    def __init__(self, root: Element) -> None:
        self.root = root

    @staticmethod
    def empty(schema: str) -> SheetFrame:
        return SheetFrame(parse([f'<worksheet xmlns="{schema}"><sheetData/></worksheet>'.encode()]))

    def copy(self) -> SheetFrame:
        return SheetFrame(deepcopy(self.root))

    def section(self, tag: str) -> Element:
        return child(self.root, tag, _ORDER)

    def around_rows(self) -> tuple[bytes, bytes]:
        """The XML before and after the rows. Rows are written with no prefix, so their holder has none."""
        holder = self.section("sheetData")
        holder.text = mark = "\t rows \t go \t here \t"
        head, tail = serialise(self.root).split(mark.encode())
        if holder.prefix:
            opening = f'<sheetData xmlns="{namespace(holder)}"{prefix_declarations(holder)}>'
            head = head[: head.rindex(b"<")] + opening.encode()
            tail = b"</sheetData" + tail[tail.index(b">") :]
        return head, tail

    @property
    def is_protected(self) -> bool:
        return is_true(self.root.find("{*}sheetProtection"), "sheet")

    def merged(self) -> list[Area]:
        return [parse_ref(merge) for merge in self.root.iterfind("{*}mergeCells/{*}mergeCell")]

    def filter(self) -> Area | None:
        found = self.root.find("{*}autoFilter[@ref]")
        return None if found is None else parse_ref(found)

    def column_styles(self) -> Integers:
        """The style that an empty cell shows, by column number."""
        styles = np.zeros(LAST_COLUMN + 1, np.int64)
        for group in self.root.iterfind("{*}cols/{*}col"):
            first, last = _span(group)
            styles[first : last + 1] = int(group.get("style", "0"))
        return styles

    def refresh(self, gridlines: bool, landscape: bool) -> None:
        for path in _GO_WITH_THE_CELLS:
            remove(self.root.iterfind("{*}" + path))
        for tag in ("dataValidations", "conditionalFormattings", "sparklineGroups"):
            remove(self.root.iterfind(f"{{*}}extLst/*/{{*}}{tag}/.."))
        remove(extensions for extensions in self.root.iterfind("{*}extLst") if not len(extensions))
        self._view().set("showGridLines", str(int(gridlines)))
        self._view().attrib.pop("topLeftCell", "")
        options = child(self.section("sheetPr"), "pageSetUpPr", ["tabColor", "outlinePr", "pageSetUpPr"])
        options.set("fitToPage", "1")
        for side, inches in _MARGINS.items():
            self.section("pageMargins").set(side, str(inches))
        setup = self.section("pageSetup")
        setup.set("orientation", "landscape" if landscape else "portrait")
        setup.set("fitToWidth", "1")
        setup.set("fitToHeight", "0")

    def set_widths(self, characters: Mapping[int, float]) -> None:
        for column, width in characters.items():
            group = self._own_group(column)
            group.set("width", f"{min(width + _CELL_PADDING, 255):.6g}" if width else "0")
            group.set("customWidth", "1")
            group.attrib.pop("bestFit", "")
            group.attrib.pop("hidden", "")  # As in Excel, a column that is given a width is shown.

    def _own_group(self, column: int) -> Element:
        """The <col> of this column alone, split from its neighbours if need be."""
        groups, place = self.section("cols"), 0
        for group in reversed(groups):
            first, last = _span(group)
            if last < column:
                place = groups.index(group) + 1
                break
            if first <= column:
                if first < column:
                    group.addprevious(_spanning(deepcopy(group), first, column - 1))
                if column < last:
                    group.addnext(_spanning(deepcopy(group), column + 1, last))
                return _spanning(group, column, column)
        groups.insert(place, group := add(groups, "col", min=column, max=column))
        return group

    def freeze(self, rows: int, columns: int) -> None:
        view = self._view()
        remove([*view.iterfind("{*}pane"), *view.iterfind("{*}selection")])
        view.attrib.pop("topLeftCell", "")
        if rows or columns:
            active = ("bottom" if rows else "top") + ("Right" if columns else "Left")
            corner = cell_name(rows + 1, columns + 1)
            splits = {"xSplit": columns or None, "ySplit": rows or None}
            view.insert(0, add(view, "pane", **splits, topLeftCell=corner, activePane=active, state="frozen"))
            view.insert(1, add(view, "selection", pane=active))

    def _view(self) -> Element:
        views = self.section("sheetViews")
        view = views.find("{*}sheetView")
        return add(views, "sheetView", workbookViewId=0) if view is None else view

    def offer(self, area: Area, choices: tuple[str, ...] | Area) -> None:
        self._withdraw(area)
        if isinstance(choices, Area):
            formula = choices.absolute()
        elif len(listed := ",".join(choices)) <= _LONGEST_LIST:
            formula = '"' + encode_text(listed).replace('"', '""') + '"'
        else:
            return
        rules = self.section("dataValidations")
        add(add(rules, "dataValidation", type="list", allowBlank=1, sqref=area), "formula1").text = formula
        recount(rules)

    def break_pages(self, rows: Sequence[int]) -> None:
        """Start a printed page at each of `rows`."""
        remove(self.root.iterfind("{*}rowBreaks"))
        breaks = self.section("rowBreaks")
        for row in sorted(set(rows) - {1}):
            add(breaks, "brk", id=row - 1, max=LAST_COLUMN - 1, man=1)
        breaks.set("manualBreakCount", str(len(breaks)))
        recount(breaks)

    def clear(self, area: Area) -> None:
        self._withdraw(area)
        for merges in self.root.findall("{*}mergeCells"):
            if inside := [merge for merge in merges if not _outside(parse_ref(merge), area)]:
                remove(inside)
                recount(merges)

    def _withdraw(self, area: Area) -> None:
        """Take `area` out of every validation rule: a cell may have only one."""
        for rules in self.root.findall("{*}dataValidations"):
            for rule in list(rules):
                covered = [Area.parse(text) for text in rule.get("sqref", "").split()]
                if any(piece.overlaps(area) for piece in covered):
                    left = [str(rest) for piece in covered for rest in _outside(piece, area)]
                    rule.set("sqref", " ".join(left))
                    if not left:
                        remove([rule])
                        recount(rules)


def parse_ref(element: Element) -> Area:
    return Area.parse(required(element, "ref"))


def _span(group: Element) -> tuple[int, int]:
    return int(required(group, "min")), int(required(group, "max"))


def _spanning(group: Element, first: int, last: int) -> Element:
    group.set("min", str(first))
    group.set("max", str(last))
    return group


def _outside(area: Area, hole: Area) -> list[Area]:
    if not area.overlaps(hole):
        return [area]
    top, bottom = max(area.top, hole.top), min(area.bottom, hole.bottom)
    pieces = [
        area._replace(bottom=top - 1),
        Area(top, area.left, bottom, hole.left - 1),
        Area(top, hole.right + 1, bottom, area.right),
        area._replace(top=bottom + 1),
    ]
    return [piece for piece in pieces if piece.height > 0 and piece.width > 0]
