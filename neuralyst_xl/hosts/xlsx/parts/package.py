"""A workbook's parts, the relationships between them, and their content types."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError, Part
from neuralyst_xl.hosts.xlsx.parts.markup import (
    Element,
    add,
    check_tree_size,
    parse,
    remove,
    required,
    serialise,
)

CONTENT_TYPES = "[Content_Types].xml"
OFFICE_TYPE = "application/vnd.openxmlformats-officedocument."
_LINKS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
NO_LINKS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'


class Relationship(NamedTuple):
    id: str
    kind: str  # The last word of the relationship's type.
    target: str


class Package:
    """Part names have no leading slash, and their letter case does not matter. "" is the package itself."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self._parts = {_key(part.name): part for part in parts}
        self._trees: dict[str, Element] = {}
        self._edited: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._parts

    def parts(self) -> list[Part]:
        for key, name in self._edited.items():
            self._parts[key] = Part.pack(name, [serialise(self._trees[key])])
        self._edited.clear()
        return list(self._parts.values())

    def part(self, name: str) -> Part:
        if name not in self:
            raise DamagedFileError(f"{name} is missing")
        return self._parts[_key(name)]

    def xml(self, name: str) -> Element:
        if _key(name) not in self._trees:
            check_tree_size(self.part(name).size, f"The workbook's part {name}")
            self._trees[_key(name)] = parse(self.part(name).blocks())
        return self._trees[_key(name)]

    def edit(self, name: str) -> Element:
        """The part's tree, which will be saved as the caller leaves it."""
        self._edited[_key(name)] = self.part(name).name
        return self.xml(name)

    def put(self, name: str, blocks: Iterable[bytes]) -> None:
        self._parts[_key(name)] = Part.pack(self.part(name).name if name in self else name, blocks)

    def links(self, source: str, kind: str | None = None) -> list[Relationship]:
        if _links_part(source) not in self:
            return []
        links = (
            Relationship(
                required(link, "Id"), required(link, "Type").rpartition("/")[2], self._target(source, link)
            )
            for link in self.xml(_links_part(source))
            if link.get("TargetMode") != "External"
        )
        return [link for link in links if kind in (None, link.kind)]

    def linked(self, source: str, kind: str) -> list[str]:
        """The parts of one kind that `source` points at, and that exist."""
        return [link.target for link in self.links(source, kind) if link.target in self]

    def schema(self, name: str) -> str:
        """A namespace such as `drawingml/chart`, in this package's dialect: transitional or strict."""
        if any(
            link.get("Type", "").startswith("http://purl.oclc.org/") for link in self.xml(_links_part(""))
        ):
            return f"http://purl.oclc.org/ooxml/{name}"
        return "http://schemas.openxmlformats.org/" + name.replace("/", "/2006/", 1)

    def point(self, element: Element, link: Relationship) -> None:
        schema = self.schema("officeDocument/relationships")
        etree.register_namespace("r", schema)  # Some readers look for `r:id` by its spelling.
        element.set(f"{{{schema}}}id", link.id)

    def add(self, source: str, kind: str, pattern: str, content_type: str, xml: str) -> Relationship:
        """A new part that `source` points at. The lowest free number fills the `{}` in `pattern`."""
        name = next(name for name in map(pattern.format, count(1)) if name not in self)
        self.put(name, [serialise(parse([xml.encode()]))])
        self.set_content_type(name, OFFICE_TYPE + content_type)
        if _links_part(source) not in self:
            self.put(_links_part(source), [NO_LINKS.encode()])
            if not self.default_content_type("rels"):
                self.set_content_type(_links_part(source), _LINKS_TYPE)  # Old LibreOffice lists each one.
        links = self.edit(_links_part(source))
        taken = {link.get("Id") for link in links}
        link_id = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        relation = f"{self.schema('officeDocument/relationships')}/{kind}"
        target = posixpath.relpath(f"/{name}", posixpath.dirname(f"/{source}"))
        add(links, "Relationship", Id=link_id, Type=relation, Target=target)
        return Relationship(link_id, kind, name)

    def unlink(self, source: str, gone: Iterable[Relationship]) -> None:
        """Drop relationships, and the parts that nothing else reaches."""
        if not (ids := {link.id for link in gone}):
            return
        before = self._reachable()
        links = self.edit(_links_part(source))
        remove(link for link in links if link.get("Id") in ids)
        if not len(links):
            self._delete(_links_part(source))
        for name in before - self._reachable():
            self._delete(name)
            self._delete(_links_part(name))

    def content_type(self, name: str) -> str | None:
        return next((entry.get("ContentType") for entry in self._overrides(name)), None)

    def default_content_type(self, extension: str) -> str | None:
        entries = (
            entry for entry in self.xml(CONTENT_TYPES) if entry.get("Extension", "").lower() == extension
        )
        return next((entry.get("ContentType") for entry in entries), None)

    def set_content_type(self, name: str, content_type: str) -> None:
        types = self.edit(CONTENT_TYPES)
        entry = next(self._overrides(name), None)
        (add(types, "Override", PartName=f"/{name}") if entry is None else entry).set(
            "ContentType", content_type
        )

    def _overrides(self, name: str) -> Iterator[Element]:
        return (entry for entry in self.xml(CONTENT_TYPES) if _key(entry.get("PartName", "")) == _key(name))

    def _delete(self, name: str) -> None:
        for store in (self._parts, self._trees, self._edited):
            store.pop(_key(name), None)
        if entries := list(self._overrides(name)):
            self.edit(CONTENT_TYPES)
            remove(entries)

    def _reachable(self) -> set[str]:
        reached, pending = {""}, [""]
        while pending:
            targets = {_key(link.target) for link in self.links(pending.pop())} - reached
            reached |= targets
            pending += targets
        return reached

    def _target(self, source: str, link: Element) -> str:
        target = required(link, "Target").replace("\\", "/")
        name = posixpath.normpath(posixpath.join(posixpath.dirname(f"/{source}"), target)).lstrip("/")
        return name if name in self else unquote(name)


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


def _links_part(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")
