"""A CSV file's bytes as text."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from itertools import filterfalse, islice

import chardet
import numpy as np

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.conventions import CODE_PAGES

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A table has few words, so chardet's scores for it are close, and by them alone £ is often Ł.
_HEAD_START = {"cp1252": 0.06, "cp1254": 0.0475, "cp1250": 0.035, "cp932": 0.03}
_AS_SPACES = bytes.maketrans(bytes(range(ord("@"))), b" " * ord("@"))  # Digits and most punctuation.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_PIECE = 2**20
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_AROUND = 12
_ASCII_SAMPLE, _MOST_WORDS = 200_000, 50_000


def to_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, with any byte-order mark, and the codec that gives the same bytes back."""
    content = content.removesuffix(b"\n\x1a") + b"\n" if content.endswith(b"\n\x1a") else content  # From DOS.
    cure = "Name its encoding with --encoding, or open it in Excel and save it as CSV UTF-8."
    encoding = encoding or _guess_encoding(content)
    if not encoding:
        raise NeuralystError(f"{name} is not text in an encoding that Neuralyst can tell.", cure)
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
    if codec in ("ascii", "utf-8") and content.isascii():
        return content, codec
    try:
        text = content.decode(codec)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise NeuralystError(f"Line {line:,} of {name} is not text in {shown_name(codec)}.", cure) from None
    return content if codec == "utf-8" else text.encode(errors="surrogatepass"), codec


def _guess_encoding(content: bytes) -> str | None:
    weight = 1.0
    if content.isascii() and b"\0" not in content:
        content = content[:_ASCII_SAMPLE]  # The rest can say nothing more.
        if not _CONTROL.search(content):
            return "ascii"  # As chardet would say, but only after loading its models.
    elif not content.isascii() and np.frombuffer(content, np.uint8).min() >= ord("\t"):
        # Other words say nothing of the code page, yet sway the score: a header "Size" looks Hungarian.
        words = b" ".join(dict.fromkeys(islice(_find_words_beyond_ascii(content), _MOST_WORDS)))
        weight = min(max(len(words) - 2, 0) / 5, 1)  # None for a lone à or m³, which suit many alphabets.
        content = words + b" a "  # A code page that scores nothing would not be listed.
    ranked = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        include_encodings=_UNICODE + CODE_PAGES,
        prefer_superset=False,
        compat_names=False,
    )
    best = max(ranked, key=lambda one: weight * one["confidence"] + _HEAD_START.get(one["encoding"] or "", 0))
    return best["encoding"]


def _find_words_beyond_ascii(content: bytes) -> Iterator[bytes]:
    lines = io.BytesIO(content)
    while piece := lines.read(_PIECE) + lines.readline():
        yield from filterfalse(bytes.isascii, piece.translate(_AS_SPACES).split())


def is_unicode(codec: str) -> bool:
    return codec.startswith(("utf", "ascii"))


def shown_name(codec: str) -> str:
    return codec.replace("cp", "Windows-") if codec.startswith("cp125") else codec.upper()


def find_example_word(content: bytes) -> str:
    """The word, among the first with letters beyond ASCII, that a wrong code page would change most."""
    words, text = [], content.decode(errors="surrogatepass")
    for found, _ in zip(_BEYOND_ASCII.finditer(text), range(200), strict=False):
        before = re.split(r"[^\w\x80-\uffff]", text[max(found.start() - _AROUND, 0) : found.start()])[-1]
        after = re.split(r"[^\w\x80-\uffff]", text[found.start() : found.start() + _AROUND])[0]
        words.append(before + after)
    return max(words, key=lambda word: sum(not letter.isascii() for letter in word), default="")
