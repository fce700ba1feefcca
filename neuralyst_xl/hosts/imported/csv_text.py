"""A CSV file as text, with its separator, its line ends and its encoding."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_encoding import decode, find_example_word, is_unicode

LARGEST_FILE = 2 * 2**30

_SAMPLE_LINES = 300
_SAMPLE_LETTERS = 2**22
_LINE_END = re.compile(r"\r\n|\r|\n")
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


def read_content(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise NeuralystError(
            f"{path.name} is larger than the limit of 2 GiB.", "Split it into smaller files."
        )
    return path.read_bytes()


def read_csv_text(path: Path, encoding: str | None = None) -> CsvText:
    text, encoding = decode(read_content(path), path.name, encoding)
    has_mark = text.startswith("\ufeff")
    text = text.removeprefix("\ufeff").replace("\0", "").removesuffix("\x1a")
    told = _SEPARATOR_LINE.match(text)
    text = text[told.end() :] if told else text
    line_end = _LINE_END.search(text)
    return CsvText(
        path.name,
        text.encode(errors="surrogatepass"),
        told[1] if told else _separator(text),
        told[0] if told else "",
        line_end[0] if line_end else "\r\n",
        encoding,
        has_mark,
        "" if is_unicode(encoding) else find_example_word(text),
    )


def split_fields(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """Commas are also decimal marks and punctuation, so they win only by fitting the lines better."""
    lines = list(islice(io.StringIO(text[:_SAMPLE_LETTERS], newline=""), _SAMPLE_LINES))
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
