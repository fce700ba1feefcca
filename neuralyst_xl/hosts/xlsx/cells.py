"""The XML of the cells and rows that we write or alter."""

from __future__ import annotations

import math
import re
from functools import lru_cache

import numpy as np

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.parts.markup import escape
from neuralyst_xl.sheet.cells.address import LONGEST_TEXT
from neuralyst_xl.sheet.cells.changes import Content, Formula
from neuralyst_xl.sheet.cells.grid import ErrorValue, Uncalculated, Value

LONGEST_FORMULA = 8_192
EMPTY = "/>"

_STYLE = re.compile(rb'\ss="[^"]*"')
_VALUE_ATTRIBUTES = re.compile(rb'\s(?:t|vm)="[^"]*"')
_VALUE = re.compile(rb"<(v|is)(?:\s[^>]*?)?(?:/>|>.*?</\1\s*>)", re.S)
_SPANS = re.compile(rb'\sspans="[^"]*"')
_HEIGHT = re.compile(rb'\s(?:ht|customHeight)="[^"]*"')


def cell_xml_tail(content: Content) -> str:
    """What follows a cell's address and style."""
    if type(content) is float and content - content == 0:
        return f"><v>{repr(content).removesuffix('.0')}</v></c>"
    if isinstance(content, str):
        return _text_xml_tail(content)
    if isinstance(content, Formula):
        _check_length(content.text, LONGEST_FORMULA, "formula")
        cell_type, value = _stored(content.value)
        return f"{cell_type}><f>{escape(content.text.removeprefix('='))}</f>{value}</c>"
    cell_type, value = _stored(content)
    return f"{cell_type}>{value}</c>" if value else EMPTY


@lru_cache(maxsize=1024)
def _text_xml_tail(text: str) -> str:
    _check_length(text, LONGEST_TEXT, "text")
    return f' t="inlineStr"><is><t{_spacing(text)}>{escape(text)}</t></is></c>' if text else EMPTY


def _stored(value: Value) -> tuple[str, str]:
    """A value's type attribute and its <v>."""
    if value is None or isinstance(value, Uncalculated):
        return "", ""
    if isinstance(value, str):
        return ' t="str"', f"<v{_spacing(value)}>{escape(value)}</v>"
    if isinstance(value, bool | np.bool_):
        return ' t="b"', f"<v>{int(value)}</v>"
    if isinstance(value, ErrorValue):
        return ' t="e"', f"<v>{escape(value.text)}</v>"
    if not math.isfinite(value):
        return _stored(ErrorValue("#NUM!"))
    return "", f"<v>{repr(float(value)).removesuffix('.0')}</v>"


def _spacing(text: str) -> str:
    return ' xml:space="preserve"' if text != text.strip() or "\n" in text else ""


def _check_length(text: str, limit: int, what: str) -> None:
    if len(text) * 2 > limit and (length := len(text.encode("utf-16-le", "surrogatepass")) // 2) > limit:
        raise NeuralystError(f"This {what} has {length:,} characters, and Excel's limit is {limit:,}.")


def restyle(cell: bytes, style: int) -> bytes:
    tag, close, rest = cell.partition(b">")
    tag = _STYLE.sub(b"", tag)
    after_address = tag.index(b'"', tag.index(b'r="') + 3) + 1
    return tag[:after_address] + (b' s="%d"' % style if style else b"") + tag[after_address:] + close + rest


def without_value(cell: bytes) -> bytes:
    tag, close, rest = cell.partition(b">")
    return _VALUE_ATTRIBUTES.sub(b"", tag) + close + _VALUE.sub(b"", rest)


def row_opening(old: bytes, row: int, height: float | None) -> bytes:
    """A row's opening tag, without its list of columns, which would now be wrong."""
    tag = _SPANS.sub(b"", old).rstrip(b"/> \t\r\n") if old else b'<row r="%d"' % row
    if height is not None:
        tag = _HEIGHT.sub(b"", tag) + b' ht="%g" customHeight="1"' % height
    return tag + b">"
