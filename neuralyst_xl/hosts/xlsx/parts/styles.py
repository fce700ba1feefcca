"""The workbook's table of cell styles. A style that is already there is used again."""

from __future__ import annotations

from collections.abc import Set
from copy import deepcopy

from neuralyst_xl.hosts.xlsx.parts.markup import (
    Element,
    add,
    child,
    decode_text,
    encode_text,
    local_name,
    parse,
    required,
)
from neuralyst_xl.hosts.xlsx.parts.workbook import WorkbookPart
from neuralyst_xl.sheet.cells.changes import Style

_ORDER = ["numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles"]
_FIRST_ENTRIES = {
    "fonts": '<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>',
    "fills": '<fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill>',
    "borders": "<border/>",
    "cellStyleXfs": '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>',
    "cellXfs": '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>',
    "cellStyles": '<cellStyle name="Normal" xfId="0" builtinId="0"/>',
}
_RULE_COLOUR = "FF9CA3AF"
_FIRST_CUSTOM_FORMAT = 164
_BUILT_IN_FORMATS = {
    0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
    12: "# ?/?", 13: "# ??/??", 14: "m/d/yyyy", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "m/d/yyyy h:mm", 37: "#,##0 ;(#,##0)",
    38: "#,##0 ;[Red](#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;[Red](#,##0.00)", 45: "mm:ss",
    46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
}  # fmt: skip
# What these show depends on the reader's region, so each is given as its nearest plain format.
_REGIONAL_FORMATS = {
    **dict.fromkeys([5, 6, 41, 42], "#,##0"),
    **dict.fromkeys([7, 8, 43, 44], "#,##0.00"),
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
}


def number_format(workbook: WorkbookPart, style: int) -> str:
    for part in workbook.package.linked(workbook.part, "styles"):
        root = workbook.package.xml(part)
        entries = root.find("{*}cellXfs")
        if entries is not None and style < len(entries):
            known = _REGIONAL_FORMATS | _BUILT_IN_FORMATS | _custom_formats(root)
            return known.get(int(entries[style].get("numFmtId", "0")), "General")
    return "General"


def read_fill_colours(workbook: WorkbookPart, styles: Set[int]) -> set[str]:
    """The fills that some styles add to the plain one. A theme's colour, or a gradient, is "other"."""
    colours = set()
    for part in workbook.package.linked(workbook.part, "styles"):
        root = workbook.package.xml(part)
        numbers = [int(entry.get("fillId", "0")) for entry in root.iterfind("{*}cellXfs/{*}xf")]
        worn = {number for style, number in enumerate(numbers) if style in styles} - set(numbers[:1])
        for number, fill in enumerate(root.iterfind("{*}fills/{*}fill")):
            if number in worn and fill.find("{*}patternFill[@patternType='none']") is None:
                colour = fill.find("{*}patternFill/{*}fgColor[@rgb]")
                colours.add("other" if colour is None else required(colour, "rgb")[-6:].upper())
    return colours


def _custom_formats(root: Element) -> dict[int, str]:
    return {
        int(required(entry, "numFmtId")): decode_text(required(entry, "formatCode"))
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }


class Styles:
    def __init__(self, workbook: WorkbookPart) -> None:
        package = workbook.package
        if not package.linked(workbook.part, "styles"):
            package.unlink(workbook.part, package.links(workbook.part, "styles"))
            part = "xl/styles.xml" if "xl/styles.xml" not in package else "xl/styles{}.xml"
            xml = f'<styleSheet xmlns="{workbook.schema}"/>'
            package.add(workbook.part, "styles", part, "spreadsheetml.styles+xml", xml)
        self._root = package.edit(package.linked(workbook.part, "styles")[0])
        self._numbers: dict[Style, int] = {}
        self._places: dict[str, dict[object, int]] = {}
        for tag, xml in _FIRST_ENTRIES.items():
            if not len(entries := self._list(tag)):
                entries.extend(parse([f'<list xmlns="{workbook.schema}">{xml}</list>'.encode()]))
                entries.set("count", str(len(entries)))

    def number(self, style: Style) -> int:
        if style not in self._numbers:
            self._numbers[style] = 0 if style == Style() else self._entry(style)
        return self._numbers[style]

    def _entry(self, style: Style) -> int:
        parts = {
            "numFmtId": self._format(style.number_format),
            "fontId": self._font(style),
            "fillId": self._fill(style.fill) if style.fill else 0,
            "borderId": self._rule_below() if style.rule_below else 0,
        }
        applied = dict.fromkeys(["applyNumberFormat", "applyFont", "applyFill", "applyBorder"], 1)
        entry = add(self._list("cellXfs"), "xf", **parts, xfId=0, **applied)
        if style.align or style.wrap:
            entry.set("applyAlignment", "1")
            wrapping = {"vertical": "top", "wrapText": 1} if style.wrap else {}
            add(entry, "alignment", horizontal=style.align, **wrapping)
        return self._place("cellXfs")

    def _format(self, code: str) -> int:
        custom = _custom_formats(self._root)
        for number, known in (_BUILT_IN_FORMATS | custom).items():
            if known == code:
                return number
        number = max([_FIRST_CUSTOM_FORMAT - 1, *custom]) + 1
        formats = self._list("numFmts")
        add(formats, "numFmt", numFmtId=number, formatCode=encode_text(code))
        formats.set("count", str(len(formats)))
        return number

    def _font(self, style: Style) -> int:
        """The workbook's own typeface, so that our cells look at home in it."""
        fonts = self._list("fonts")
        usual = {local_name(trait): trait for trait in fonts[0]}
        font = add(fonts, "font")
        if style.bold:
            add(font, "b")
        if style.italic:
            add(font, "i")
        own = {
            "sz": style.size and {"val": f"{style.size:g}"},
            "color": style.colour and {"rgb": f"FF{style.colour}"},
        }
        for tag in ("sz", "color", "name", "family", "charset", "scheme"):
            if attributes := own.get(tag):
                add(font, tag, **attributes)
            elif tag in usual:
                font.append(deepcopy(usual[tag]))
                if len(rgb := font[-1].get("rgb", "")) == len("RRGGBB"):  # Some programs omit the opacity.
                    font[-1].set("rgb", f"FF{rgb}")
        return self._place("fonts")

    def _fill(self, colour: str) -> int:
        fills = self._list("fills")
        if len(fills) == 1:  # Excel draws the second fill as grey dots, whatever it says.
            add(add(fills, "fill"), "patternFill", patternType="gray125")
        pattern = add(add(fills, "fill"), "patternFill", patternType="solid")
        add(pattern, "fgColor", rgb=f"FF{colour}")
        add(pattern, "bgColor", indexed=64)
        return self._place("fills")

    def _rule_below(self) -> int:
        add(add(add(self._list("borders"), "border"), "bottom", style="thin"), "color", rgb=_RULE_COLOUR)
        return self._place("borders")

    def _place(self, tag: str) -> int:
        """The place of the list's last entry, which is taken off again if it has a twin."""
        entries = self._list(tag)
        *older, newest = entries
        if tag not in self._places:
            self._places[tag] = {_shape(entry): place for place, entry in reversed(list(enumerate(older)))}
        place = self._places[tag].setdefault(_shape(newest), len(older))
        if place < len(older):
            entries.remove(newest)
        entries.set("count", str(len(entries)))
        return place

    def _list(self, tag: str) -> Element:
        return child(self._root, tag, _ORDER)


def _shape(element: Element) -> object:
    """What an entry means, apart from the blank sides and the flags that Excel rewrites when it saves."""
    attributes = {name: value for name, value in element.items() if not str(name).startswith("apply")}
    inner = [part for part in element if len(part) or part.attrib or local_name(element) != "border"]
    return element.tag, frozenset(attributes.items()), frozenset(map(_shape, inner))
