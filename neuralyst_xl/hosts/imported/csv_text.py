"""A CSV file as text, with its separator, its line ends and its encoding."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_encoding import find_example_word, is_unicode, to_utf8

LARGEST_FILE = 2 * 2**30

_SAMPLE_LINES = 300
_SAMPLE_BYTES = 2**22
_LINE_END = re.compile(rb"\r\n|\r|\n")
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[ ,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
_SPACED_THOUSANDS = re.compile(r"-?[0-9]{1,3}(?: [0-9]{3})+(?:\.[0-9]+)?")
_NUMBER_WITH_COMMAS = re.compile(r"[^\w,]*[0-9][0-9. ]*(?:,[0-9]+|(?:,[0-9]{3})+\.[0-9]+)[^\w,]*")


@dataclass(frozen=True)
class CsvText:
    name: str
    content: bytes  # In UTF-8, without its `sep=` line, which Excel does not show as a row either.
    separator: str
    separator_line: str
    line_end: str
    encoding: str
    has_mark: bool  # A byte-order mark.
    example_word: str = ""  # One that shows whether the code page is right.
    is_encoding_guessed: bool = False


def read_content(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise NeuralystError(
            f"{path.name} is larger than the limit of 2 GiB.", "Split it into smaller files."
        )
    return path.read_bytes()


def read_csv_text(path: Path, encoding: str | None = None) -> CsvText:
    content, codec = to_utf8(read_content(path), path.name, encoding)
    has_mark = content.startswith(codecs.BOM_UTF8)
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").removesuffix(b"\x1a")
    first_lines = content[:_SAMPLE_BYTES].splitlines(keepends=True)[:_SAMPLE_LINES]
    lines = [line.decode(errors="replace") for line in first_lines]
    told = _SEPARATOR_LINE.match(lines[0]) if lines else None
    content = content[len(first_lines[0]) :] if told else content
    line_end = _LINE_END.search(content)
    return CsvText(
        path.name,
        content,
        told[1] if told else _separator(lines),
        told[0] if told else "",
        line_end[0].decode() if line_end else "\r\n",
        codec,
        has_mark,
        "" if is_unicode(codec) else find_example_word(content),
        is_encoding_guessed=not encoding,
    )


def split_fields(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """Commas are also decimal marks and punctuation, so they win only by fitting the lines better."""
    fits = {separator: _fit(lines, separator) for separator in "\t;|,"}
    rival = max("\t;|", key=fits.__getitem__)
    (split, even), (by_comma, even_by_comma) = fits[rival], fits[","]
    has_header = 2 * split > by_comma and any(rival in line and "," not in line for line in lines)
    if split and (split > by_comma or even >= even_by_comma or has_header):
        return rival
    if 2 * by_comma < len(lines) and _is_spaced(lines):
        return " "
    with_commas = [line.strip() for line in lines if "," in line]
    is_one_column = (
        with_commas and "," not in lines[0] and all(map(_NUMBER_WITH_COMMAS.fullmatch, with_commas))
    )
    return ";" if is_one_column and by_comma else ","


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces part columns of numbers, as instruments write them, and not the thousands of one."""
    rows = [line.split() for line in lines if line.strip() and not _SPACED_THOUSANDS.fullmatch(line.strip())]
    widths = Counter(len(row) for row in rows if sum(map(bool, map(_PLAIN_NUMBER.fullmatch, row))) >= 2)
    return 2 * max(widths.values(), default=0) > sum(map(bool, map(str.strip, lines)))


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How many rows a separator splits, and how many of them into the commonest number of fields."""
    widths = Counter[int]()
    with suppress(csv.Error):
        widths.update(len(row) for row in split_fields(lines, separator) if len(row) > 1)
    return widths.total(), max(widths.values(), default=0)
