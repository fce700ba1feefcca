"""The layer of a sheet that holds its charts. Pictures and shapes on it are the user's, and stay."""

from __future__ import annotations

from neuralyst_xl.hosts.xlsx.parts.charts import Values, build_chart_xml
from neuralyst_xl.hosts.xlsx.parts.frame import SheetFrame
from neuralyst_xl.hosts.xlsx.parts.markup import encode_text, parse, remove
from neuralyst_xl.hosts.xlsx.parts.package import Package
from neuralyst_xl.sheet.cells.changes import Chart


def count_charts_and_comments(package: Package, sheet_part: str) -> int:
    drawn = (link for part in package.linked(sheet_part, "drawing") for link in package.links(part))
    comments = (package.xml(part).findall(".//{*}comment") for part in package.linked(sheet_part, "comments"))
    return sum(link.kind in ("chart", "chartEx") for link in drawn) + sum(map(len, comments))


def read_chart_titles(package: Package, sheet_part: str) -> list[str]:
    charts = (
        chart for part in package.linked(sheet_part, "drawing") for chart in package.linked(part, "chart")
    )
    found = (title for chart in charts for title in package.xml(chart).iterfind(".//{*}title"))
    titles = ("".join(run.text or "" for run in title.iterfind(".//{*}t")) for title in found)
    return [title for title in titles if title]


def remove_charts(package: Package, sheet_part: str, frame: SheetFrame) -> None:
    for link in package.links(sheet_part, "drawing"):
        if link.target not in package:
            continue
        if charts := [one for one in package.links(link.target) if one.kind in ("chart", "chartEx")]:
            drawing = package.edit(link.target)
            remove(anchor for anchor in drawing if anchor.find(".//{*}chart") is not None)
            package.unlink(link.target, charts)
            if not len(drawing):
                remove(frame.root.iterfind("{*}drawing"))
                package.unlink(sheet_part, [link])


def add_chart(package: Package, sheet_part: str, frame: SheetFrame, chart: Chart, values: Values) -> None:
    drawings, shapes = package.schema("drawingml/spreadsheetDrawing"), package.schema("drawingml/main")
    spaces = f'xmlns:xdr="{drawings}" xmlns:a="{shapes}"'
    if not package.linked(sheet_part, "drawing"):
        link = package.add(
            sheet_part, "drawing", "xl/drawings/drawing{}.xml", "drawing+xml", f"<xdr:wsDr {spaces}/>"
        )
        package.point(frame.section("drawing"), link)
    part = package.linked(sheet_part, "drawing")[0]
    drawing = package.edit(part)
    xml = build_chart_xml(package, chart, values)
    link = package.add(part, "chart", "xl/charts/chart{}.xml", "drawingml.chart+xml", xml)
    number = max((int(shape.get("id", "0")) for shape in drawing.iter("{*}cNvPr")), default=1) + 1
    charts, links = package.schema("drawingml/chart"), package.schema("officeDocument/relationships")
    top, left, bottom, right = chart.area
    anchor = (
        f"<xdr:twoCellAnchor {spaces}>{_corner('from', top - 1, left - 1)}{_corner('to', bottom, right)}"
        '<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr>'
        f'<xdr:cNvPr id="{number}" name="Chart {number - 1}"/>'
        "<xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>"
        '<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>'
        f'<a:graphic><a:graphicData uri="{charts}">'
        f'<c:chart xmlns:c="{charts}" xmlns:r="{links}" r:id="{link.id}"/>'
        "</a:graphicData></a:graphic></xdr:graphicFrame><xdr:clientData/></xdr:twoCellAnchor>"
    )
    drawing.append(parse([anchor.encode()]))
    next(drawing[-1].iter("{*}cNvPr")).set("descr", encode_text(chart.title))  # For screen readers.


def _corner(tag: str, row: int, column: int) -> str:
    return (
        f"<xdr:{tag}><xdr:col>{column}</xdr:col><xdr:colOff>0</xdr:colOff>"
        f"<xdr:row>{row}</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:{tag}>"
    )
