"""Which sheet a saved workbook opens on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from neuralyst_xl.hosts.xlsx.contents import Contents
from neuralyst_xl.hosts.xlsx.parts.archive import Part
from neuralyst_xl.hosts.xlsx.parts.markup import is_true
from neuralyst_xl.hosts.xlsx.stream import PREFIX, SheetStream, plain_blocks

_SLOW_TO_PACK = 2**24  # Bytes.
_VIEWS = "{*}sheetViews/{*}sheetView"
_VIEW_TAG = re.compile(rb"(<" + PREFIX + rb"sheetView)((?:\s[^>]*?)?)/?>")
_SELECTED = re.compile(rb"""\stabSelected\s*=\s*["']\w*["']""")


def activate_sheet(before: Contents, sheet: str) -> Contents:
    """Every other tab is unselected: Excel would repeat what the user types on each selected sheet.

    The active tab is selected whether or not its sheet says so. A large one is not packed anew to say it.
    A huge one that the command did not change stays active, since unselecting it would take seconds.
    """
    if sheet in before.workbook.hidden_tabs():
        return before
    workbook = before.workbook.copy()
    package = workbook.package
    workbook.set_active_tab(sheet)
    for part in package.linked(workbook.part, "chartsheet"):
        if is_true(package.xml(part).find(_VIEWS), "tabSelected"):
            package.edit(part).findall(_VIEWS)[0].set("tabSelected", "0")
    rewritten = []
    for name, part in before.parts.items():
        view = SheetStream(package.part(part)).opening().find(_VIEWS)
        is_wrong = view is not None and is_true(view, "tabSelected") != (name == sheet)
        if is_wrong and not (name == sheet and before.is_large(name)):
            if name not in before.changed and package.part(part).size >= _SLOW_TO_PACK:
                return before
            package.put(part, _rewrite_selection(package.part(part), name == sheet))
            rewritten.append(name)
    after = before.after(workbook, rewritten)
    after.cache = dict(before.cache)  # No cell has changed.
    return after


def _rewrite_selection(part: Part, is_selected: bool) -> Iterator[bytes]:
    """Only the first view's tag changes, so the cells pass through unread."""
    blocks, head = plain_blocks(part), b""
    while not (view := _VIEW_TAG.search(head)):
        head += next(blocks)
    attributes = _SELECTED.sub(b"", view[2]) + (b' tabSelected="1"' if is_selected else b"")
    return chain([head[: view.end(1)], attributes, head[view.end(2) :]], blocks)
