"""The workbook's main part: its list of sheets, its defined names and its calculation settings."""

from __future__ import annotations

import re

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError, Part
from neuralyst_xl.hosts.xlsx.parts.markup import (
    Element,
    add,
    child,
    decode_text,
    encode_text,
    is_true,
    local_name,
    namespace,
    remove,
    required,
)
from neuralyst_xl.hosts.xlsx.parts.package import CONTENT_TYPES, NO_LINKS, OFFICE_TYPE, Package
from neuralyst_xl.sheet.cells.book import Name
from neuralyst_xl.sheet.cells.formulas.tokens import single_range

MAIN_TYPES = {
    ".xlsx": OFFICE_TYPE + "spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
    ".xltx": OFFICE_TYPE + "spreadsheetml.template.main+xml",
    ".xltm": "application/vnd.ms-excel.template.macroEnabled.main+xml",
}
PRINT_AREA = "_xlnm.Print_Area"
FILTER_RANGE = "_xlnm._FilterDatabase"

_ORDER = [
    "fileVersion", "fileSharing", "workbookPr", "absPath", "revisionPtr", "workbookProtection", "bookViews",
    "sheets", "functionGroups", "externalReferences", "definedNames", "calcPr",
]  # fmt: skip
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")
_SCHEMAS = "http://schemas.openxmlformats.org"


class WorkbookPart:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.part = next(iter(package.linked("", "officeDocument")), "")
        if not self.part or self.part.endswith(".bin") or local_name(self.root) != "workbook":
            raise DamagedFileError("it has no workbook inside")
        self.schema = namespace(self.root)

    @staticmethod
    def blank(sheet: str, dates_from_1904: bool = False) -> WorkbookPart:
        parts = {
            CONTENT_TYPES: f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="xml" ContentType="application/xml"/></Types>',
            "_rels/.rels": NO_LINKS,
        }
        package = Package(Part.pack(name, [xml.encode()]) for name, xml in parts.items())
        package.edit("_rels/.rels")
        date_system = ' date1904="1"' if dates_from_1904 else ""
        xml = (
            f'<workbook xmlns="{_SCHEMAS}/spreadsheetml/2006/main" '
            f'xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships">'
            f"<workbookPr{date_system}/><bookViews>"
            '<workbookView windowWidth="24000" windowHeight="14000" activeTab="0"/>'
            '</bookViews><sheets/><calcPr calcId="191029"/></workbook>'
        )
        package.add("", "officeDocument", "xl/workbook.xml", "spreadsheetml.sheet.main+xml", xml)
        workbook = WorkbookPart(package)
        workbook.add_sheet(sheet, selected=True)
        return workbook

    def copy(self) -> WorkbookPart:
        return WorkbookPart(Package(self.package.parts()))

    @property
    def root(self) -> Element:
        return self.package.xml(self.part)

    @property
    def dates_from_1904(self) -> bool:
        return is_true(self.root.find("{*}workbookPr"), "date1904")

    def tabs(self) -> list[str]:
        """Every sheet, charts and macro sheets too."""
        return [decode_text(required(tab, "name")) for tab in self.root.iterfind("{*}sheets/{*}sheet")]

    def hidden_tabs(self) -> list[str]:
        states = (tab.get("state", "visible") for tab in self.root.iterfind("{*}sheets/{*}sheet"))
        return [name for name, state in zip(self.tabs(), states, strict=True) if state != "visible"]

    def set_active_tab(self, name: str) -> None:
        view = child(self._section("bookViews"), "workbookView", ["workbookView"])
        view.set("activeTab", str(self.tabs().index(name)))

    def worksheets(self) -> dict[str, str]:
        """Each worksheet's part, by the sheet's name."""
        parts = {link.id: link.target for link in self.package.links(self.part, "worksheet")}
        ids = (
            next((value for name, value in tab.items() if str(name).endswith("}id")), "")
            for tab in self.root.iterfind("{*}sheets/{*}sheet")
        )
        return {name: parts[link] for name, link in zip(self.tabs(), ids, strict=True) if link in parts}

    def worksheet_called(self, name: str) -> str | None:
        """The sheet's own spelling. Excel ignores letter case in a sheet's name."""
        return next((sheet for sheet in self.worksheets() if sheet.lower() == name.lower()), None)

    def add_sheet(self, name: str, selected: bool = False) -> None:
        self._check_new_sheet(name)
        view = '<sheetViews><sheetView tabSelected="1" workbookViewId="0"/></sheetViews>' * selected
        xml = f'<worksheet xmlns="{self.schema}">{view}<sheetData/></worksheet>'
        link = self.package.add(
            self.part, "worksheet", "xl/worksheets/sheet{}.xml", "spreadsheetml.worksheet+xml", xml
        )
        tabs = self._section("sheets")
        number = max((int(required(tab, "sheetId")) for tab in tabs), default=0) + 1
        self.package.point(add(tabs, "sheet", name=encode_text(name), sheetId=number), link)
        if self.root.find("{*}bookViews/{*}workbookView") is None:
            add(self._section("bookViews"), "workbookView")

    def _check_new_sheet(self, name: str) -> None:
        if not _SHEET_NAME.fullmatch(name):
            cure = "A sheet's name has 1 to 31 characters, and none of [ ] : * ? / \\."
            raise NeuralystError(f"Excel does not allow a sheet called '{name}'.", cure)
        if name.lower() in map(str.lower, self.tabs()):
            raise NeuralystError(f"A chart or macro sheet is already called '{name}'.", "Rename it.")
        if is_true(self.root.find("{*}workbookProtection"), "lockStructure"):
            raise NeuralystError(
                f"The workbook's structure is protected, so the sheet '{name}' cannot be added.",
                "In Excel, turn off Review > Protect Workbook, and save.",
            )

    def names(self) -> list[Name]:
        tabs, names = self.tabs(), []
        for entry in self.root.iterfind("{*}definedNames/{*}definedName"):
            formula, owner = decode_text(entry.text or ""), int(entry.get("localSheetId", "-1"))
            cells = single_range(formula)
            sheet = self.worksheet_called(cells.sheet) if cells and cells.sheet else None
            area = cells.area if cells and sheet else None
            scope = tabs[owner] if 0 <= owner < len(tabs) else None
            names.append(Name(decode_text(required(entry, "name")), scope, formula, sheet, area))
        return names

    def define(self, name: str, scope: str | None, formula: str) -> None:
        entry = self.definition(name, scope)
        if entry is None:
            entry = add(
                self._section("definedNames"), "definedName", name=name, localSheetId=self._owner(scope)
            )
        self.package.edit(self.part)
        entry.text = encode_text(formula)

    def undefine(self, name: str, scope: str | None) -> None:
        if (entry := self.definition(name, scope)) is not None:
            definitions = self._section("definedNames")
            remove([entry if len(definitions) > 1 else definitions])

    def definition(self, name: str, scope: str | None) -> Element | None:
        wanted = name.lower(), self._owner(scope)
        entries = self.root.iterfind("{*}definedNames/{*}definedName")
        return next(
            (e for e in entries if (e.get("name", "").lower(), e.get("localSheetId")) == wanted), None
        )

    def _owner(self, scope: str | None) -> str | None:
        return None if scope is None else str(self.tabs().index(scope))

    def recalculate_on_opening(self) -> None:
        self._section("calcPr").set("fullCalcOnLoad", "1")

    def forget_calculation_order(self) -> None:
        """Excel rebuilds the list, but calls the file corrupt if it names a cell with no formula."""
        self.package.unlink(self.part, self.package.links(self.part, "calcChain"))

    @property
    def has_macros(self) -> bool:
        kinds = ("vbaProject", "xlMacrosheet", "xlIntlMacrosheet")
        return any(link.kind in kinds for link in self.package.links(self.part))

    def check_fits(self, suffix: str) -> None:
        if suffix not in MAIN_TYPES:
            raise NeuralystError(
                f"A workbook cannot be saved as '{suffix}'.", "End its name in .xlsx or .xlsm."
            )
        if self.has_macros and not suffix.endswith("m"):
            raise NeuralystError(
                f"This workbook has macros, which {suffix} cannot hold.", "End its name in .xlsm."
            )

    def check_changeable(self, name: str) -> None:
        """Excel would open it read-only without the password, and any change breaks a signature."""
        copy = "Or write a copy with -o."
        sharing = self.root.find("{*}fileSharing")
        if sharing is not None and (sharing.get("reservationPassword") or sharing.get("hashValue")):
            cure = f"In Excel, remove it under Save As > Tools > General Options. {copy}"
            raise NeuralystError(f"{name} has a password to modify.", cure)
        if any(self.package.links(origin, "signature") for origin in self.package.linked("", "origin")):
            cure = f"In Excel, remove the signature under File > Info. {copy}"
            raise NeuralystError(f"{name} is digitally signed, and a change would void the signature.", cure)

    def become(self, suffix: str) -> None:
        """Excel opens a file only if the type inside matches its suffix."""
        if self.package.content_type(self.part) != MAIN_TYPES[suffix]:
            self.package.set_content_type(self.part, MAIN_TYPES[suffix])

    def _section(self, tag: str) -> Element:
        return child(self.package.edit(self.part), tag, _ORDER)
