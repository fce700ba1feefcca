"""The part that keeps what is known of a file's large sheets, so that the next command need not read them.

No relationship points at it, so by ECMA-376 other programs ignore it. It is trusted only while every other
part has the size and checksum that it was saved with.
"""

from __future__ import annotations

import hashlib
import json
import zlib
from contextlib import suppress

from lxml import etree

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.xlsx.parts.archive import DamagedFileError, Part, fingerprint_parts
from neuralyst_xl.hosts.xlsx.parts.markup import serialise
from neuralyst_xl.hosts.xlsx.parts.package import Package
from neuralyst_xl.sheet.cells.book import Cache

CACHE_PART = "neuralyst/cache.xml"
LARGE_PART = 2**20  # A smaller sheet is read in a few hundredths of a second.


def split_off_cache(parts: list[Part]) -> tuple[list[Part], Cache]:
    """The workbook's own parts, and the cache. That is empty if they have changed, or if it is damaged."""
    others = [part for part in parts if part.name != CACHE_PART]
    with suppress(DamagedFileError, NeuralystError, etree.XMLSyntaxError, zlib.error, ValueError, TypeError):
        root = Package(parts).xml(CACHE_PART)
        if root.get("digest") == _digest(others, root.text or ""):
            return others, {(sheet, key): text for sheet, key, text in json.loads(root.text or "")}
    return others, {}


def with_cache(package: Package, cache: Cache) -> list[Part]:
    parts = package.parts()
    if not cache or package.default_content_type("xml") != "application/xml":
        return parts
    text = json.dumps([[*where, text] for where, text in sorted(cache.items())])
    root = etree.Element("cache", digest=_digest(parts, text))
    root.text = text
    return [*parts, Part.pack(CACHE_PART, [serialise(root)])]


def _digest(parts: list[Part], text: str) -> str:
    """Another release may read the same cells otherwise."""
    from importlib import metadata

    return hashlib.sha256(
        ascii((metadata.version("neuralyst-xl"), fingerprint_parts(parts), text)).encode()
    ).hexdigest()
