"""Excel tables and filter ranges: reading them, and stretching them over our columns."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError
from neuralyst_xl.hosts.xlsx.parts.frame import parse_ref
from neuralyst_xl.hosts.xlsx.parts.markup import Element, add, decode_text, encode_text, recount, required
from neuralyst_xl.hosts.xlsx.parts.package import Package
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.changes import Content
from neuralyst_xl.sheet.cells.formulas.references import SheetTable
from neuralyst_xl.sheet.cells.grid import ExcelTable

_LONGEST_HEADER = 255


def tables_of(package: Package, sheet: str, sheet_part: str) -> dict[str, SheetTable]:
    """The sheet's tables, by their parts."""
    return {part: _read(package.xml(part), sheet) for part in package.linked(sheet_part, "table")}


def _read(root: Element, sheet: str) -> SheetTable:
    name = decode_text(root.get("displayName") or required(root, "name"))
    has_header, has_totals = root.get("headerRowCount") != "0", root.get("totalsRowCount", "0") != "0"
    headers = [decode_text(required(column, "name")) for column in root.iterfind("{*}tableColumns/*")]
    return SheetTable(sheet, ExcelTable(name, parse_ref(root), has_header, has_totals), headers)


def stretch_area(area: Area, over: Area) -> Area:
    return area._replace(bottom=max(area.bottom, over.bottom), right=max(area.right, over.right))


def grow(package: Package, part: str, old: SheetTable, area: Area, headers: Sequence[Content]) -> list[str]:
    """Stretch a table to `area`, and return its new columns' names, which its header cells must match."""
    table, root = old.table, package.edit(part)
    if table.has_totals and area.bottom > table.area.bottom:
        raise NeuralystError(
            f"The table {table.name} cannot grow past its totals row.",
            "In Excel, turn off Table Design > Total Row, and save.",
            old.sheet,
            cell_name(table.area.bottom, area.left),
        )
    root.set("ref", str(area))
    for buttons in root.iterfind("{*}autoFilter"):
        buttons.set("ref", str(area._replace(bottom=area.bottom - table.has_totals)))
    stretch_sorting(root, area._replace(bottom=area.bottom - table.has_totals))
    columns = root.find("{*}tableColumns")
    if columns is None:
        raise DamagedFileError(f"the table {table.name} has no columns")
    names = list(old.headers)
    for header in headers:
        names.append(_unique_header(header if table.has_header else None, names))
        name = encode_text(names[-1]).replace("\n", "_x000a_").replace("\t", "_x0009_")
        entry = add(columns, "tableColumn", id=_next_id(columns), name=name)
        if root.get("tableType") in ("xml", "queryTable") or package.linked(part, "queryTable"):
            entry.set("uniqueName", _free_unique_name(columns, required(entry, "id")))
        for query in package.linked(part, "queryTable"):
            _add_unbound_field(package.edit(query), entry)
    recount(columns)
    return names[len(old.headers) :]


def stretch_sorting(owner: Element, area: Area) -> None:
    """A remembered sort must take in the new columns, or Reapply would part them from their rows."""
    for sorting in owner.iter("{*}sortState"):
        sorting.set("ref", str(stretch_area(parse_ref(sorting), area)))


def _unique_header(value: Content, taken: list[str]) -> str:
    """As Excel does it: Column1 for a blank, and a number after a name that is taken."""
    text = f"{value:.15g}" if isinstance(value, float) else value if isinstance(value, str) else ""
    stem = text[: _LONGEST_HEADER - 5] or "Column"
    if text and len(text) <= _LONGEST_HEADER and text.lower() not in map(str.lower, taken):
        return text
    numbered = (f"{stem}{number}" for number in count(2 if text else 1))
    return next(name for name in numbered if name.lower() not in map(str.lower, taken))


def _free_unique_name(columns: Element, wanted: str) -> str:
    """Every column of a table that is mapped to XML or filled by a query has one. Excel uses the id."""
    taken = {column.get("uniqueName") for column in columns}
    return next(str(number) for number in count(int(wanted)) if str(number) not in taken)


def _next_id(entries: Element) -> int:
    return max((int(required(entry, "id")) for entry in entries), default=0) + 1


def _add_unbound_field(query: Element, column: Element) -> None:
    """A table that a query fills lists every column again, with those that the query leaves alone."""
    for refresh in query.iterfind("{*}queryTableRefresh"):
        for fields in refresh.iterfind("{*}queryTableFields"):
            number = max(int(refresh.get("nextId", "1")), _next_id(fields))
            add(fields, "queryTableField", id=number, dataBound=0, tableColumnId=column.get("id"))
            recount(fields)
            refresh.set("nextId", str(number + 1))
            refresh.set("unboundColumnsRight", str(int(refresh.get("unboundColumnsRight", "0")) + 1))
            column.set("queryTableFieldId", str(number))
