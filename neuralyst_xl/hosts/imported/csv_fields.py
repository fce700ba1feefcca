"""Where a CSV file's fields start and end, found with NumPy, since a string for each field is too slow.

The fields are those that `csv.reader` gives with `skipinitialspace`, which the tests check.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.imported.csv_text import CsvText
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, LAST_ROW, LONGEST_TEXT
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.parsing.joined_texts import Codes, JoinedTexts

_PIECE = 2**19
_LF, _CR, _SPACE, _QUOTE = b'\n\r "'
_LINE_END = re.compile(rb"\r\n|\r|\n|\Z")
_QUOTED = re.compile(rb'"([^"]*(?:""[^"]*)*)("?)(.*)', re.DOTALL)

# A row as it was typed, its number of fields, and whether a quote is left open.
CsvLine = tuple[str, int, bool]
NO_LINE: CsvLine = "", 0, False


class CsvColumns:
    """A file's filled fields by column. They can be gone through once."""

    def __init__(self, source: CsvText) -> None:
        self._parts: dict[int, list[tuple[Rows, Indexes, Indexes]]] = defaultdict(list)
        pieces, size = [source.content], len(source.content)
        widths: list[Indexes] = [np.zeros(1, np.intp)]
        for block in _split_blocks(source):
            starts, lengths = block.starts + block.offset, block.ends - block.starts
            for field, text in block.unescaped.items():  # These are not in the file, and so follow it.
                starts[field], lengths[field], size = size, len(text), size + len(text)
                pieces.append(text)
            self._add(block, _narrow(starts), _narrow(lengths))
            widths.append(block.widths[: max(LAST_ROW + 1 - block.top, 0)])
        self._content = b"".join(pieces)
        self.widths = np.concatenate(widths)  # The number of fields in each row, from row 0.

    def _add(self, block: _Block, starts: Indexes, lengths: Indexes) -> None:
        for width in np.flatnonzero(np.bincount(block.widths)).tolist():
            lines = np.flatnonzero(block.widths == width)
            fields = block.firsts[lines] + np.arange(width)[:, None]  # A row for each column.
            used = np.flatnonzero(lengths.take(fields).any(axis=1))
            rows, fields = (block.top + lines).astype(np.int32), fields[used]
            for index, start, length in zip(
                used.tolist(), starts.take(fields), lengths.take(fields), strict=True
            ):
                self._parts[index + 1].append((rows, start, length))

    def __iter__(self) -> Iterator[tuple[int, Rows, JoinedTexts]]:
        for column in sorted(self._parts):
            rows, starts, lengths = map(np.concatenate, zip(*self._parts.pop(column), strict=True))
            if not lengths.all() or (rows[1:] < rows[:-1]).any():
                filled = np.flatnonzero(lengths)
                order = filled[np.argsort(rows[filled], kind="stable")]
                rows, starts, lengths = rows[order], starts[order], lengths[order]
            yield column, rows, JoinedTexts(self._content, starts, lengths)


def _narrow(sizes: Indexes) -> Indexes:
    """In the fewest bytes that hold them."""
    return sizes.astype(np.min_scalar_type(-1 - int(sizes.max())))


def split_lines(source: CsvText) -> Iterator[CsvLine]:
    """So that rows can be written back as they were typed."""
    for block in _split_blocks(source):
        lengths = block.line_ends - block.line_starts
        lines = list(JoinedTexts(source.content, block.line_starts + block.offset, lengths))
        is_open = [False] * len(lines)
        for line, is_closed in block.malformed.items():
            is_open[line] = not is_closed or lines[line].count('"') % 2 == 1
        yield from zip(lines, block.widths.tolist(), is_open, strict=True)


@dataclass(frozen=True)
class _Block:
    """Whole rows. Positions count from `offset` in the file, and lines from the row `top`."""

    offset: int
    size: int
    top: int
    starts: Indexes  # Of each field's text, without its leading spaces and its quotes.
    ends: Indexes
    firsts: Indexes  # Each line's first field.
    widths: Indexes
    line_starts: Indexes
    line_ends: Indexes
    unescaped: dict[int, bytes]  # The text of each field that is more than a span of the file.
    malformed: dict[int, bool]  # For each line with text after a quote or none to close it: whether one does.


def _split_blocks(source: CsvText) -> Iterator[_Block]:
    content, separator = source.content, source.separator.encode()
    offset, top, size = 0, 1, _PIECE
    while offset < len(content):
        line_end = _LINE_END.search(content, offset + size)
        assert line_end, "the end of the file matches"
        piece, is_last = content[offset : line_end.end()], line_end.end() == len(content)
        if block := _split_piece(piece, separator, is_last):
            _check_block(block := replace(block, offset=offset, top=top), piece, source.name)
            yield block
            offset, top, size = offset + block.size, top + len(block.widths), _PIECE
        else:
            size *= 2


def _split_piece(piece: bytes, separator: bytes, is_last: bool) -> _Block | None:
    """As far as the last whole row; None if there is none."""
    codes = np.frombuffer(piece + (b"\0" if piece.endswith((b"\r", b"\n")) else b"\n\0"), np.uint8)
    ends = np.flatnonzero(_find_delimiters(codes, separator))
    is_break = codes[ends] != separator[0]
    breaks, bounds = np.flatnonzero(is_break), np.append(0, ends + len(separator))
    bounds[breaks + 1] = ends[breaks] + 1 + ((codes[ends[breaks]] == _CR) & (codes[ends[breaks] + 1] == _LF))
    starts = _skip_spaces(codes, bounds[:-1])
    quotes = _find_quotes(codes, starts) if b'"' in piece else ends[:0]
    if len(quotes):
        quotes_before = np.bincount(np.searchsorted(ends, quotes), minlength=len(ends)).cumsum()
        is_outside = quotes_before & 1 == 0
        # A quote that is open for longer than any cell will not be mended by the rest of the file.
        if not is_outside[-1] and (is_last or len(piece) - quotes[-1] > 4 * LONGEST_TEXT):
            is_outside[-1], ends[-1] = True, len(piece)
        if not len(whole := np.flatnonzero(is_outside & is_break)):
            return None
        kept = np.flatnonzero(is_outside[: whole[-1] + 1])
        following = np.append(0, kept + 1)
        bounds, starts, ends = bounds[following], starts[following[:-1]], ends[kept]
        breaks = np.flatnonzero(is_break[kept])
    firsts = np.append(0, breaks[:-1] + 1)
    line_starts, line_ends = bounds[firsts], ends[breaks]
    widths = np.where(line_ends > line_starts, breaks + 1 - firsts, 0)
    block = _Block(0, int(bounds[-1]), 1, starts, ends, firsts, widths, line_starts, line_ends, {}, {})
    if len(quotes):
        _unquote(block, piece, codes, quotes)
    return block


def _find_delimiters(codes: Codes, separator: bytes) -> Mask:
    """The first byte of each separator and line end, within quotes too."""
    is_cr, is_lf, found = codes == _CR, codes == _LF, codes == separator[0]
    for place, code in enumerate(separator[1:], 1):
        found[:-place] &= codes[place:] == code
    if separator == b" ":  # The rest of a run of spaces is padding.
        found &= np.append(False, ~(found | is_cr | is_lf)[:-1])
    is_lf[1:] &= ~is_cr[:-1]
    return found | is_cr | is_lf


def _skip_spaces(codes: Codes, starts: Indexes) -> Indexes:
    if not len(padded := np.flatnonzero(codes[starts] == _SPACE)):
        return starts
    after_spaces = np.flatnonzero((codes[:-1] == _SPACE) & (codes[1:] != _SPACE)) + 1
    skipped = starts.copy()
    skipped[padded] = after_spaces[np.searchsorted(after_spaces, starts[padded], "right")]
    return skipped


def _find_quotes(codes: Codes, starts: Indexes) -> Indexes:
    """The quotes that open and close in turn. A doubled one does both, and that in `5" pipe` neither."""
    quotes, is_start = np.flatnonzero(codes == _QUOTE), np.zeros(len(codes), bool)
    is_start[starts] = True
    if (is_start[quotes[::2]] | (codes[quotes[::2] - 1] == _QUOTE)).all():
        return quotes
    found: list[int] = []
    for quote, starts_field in zip(quotes.tolist(), is_start[quotes].tolist(), strict=True):
        if len(found) % 2 or starts_field or found[-1:] == [quote - 1]:
            found.append(quote)
    return np.array(found, np.intp)


def _unquote(block: _Block, piece: bytes, codes: Codes, quotes: Indexes) -> None:
    """A quoted field's span loses its quotes, or else its text is noted."""
    quoted = np.flatnonzero(codes[block.starts] == _QUOTE)
    closing = np.append(quotes, -1)[np.searchsorted(quotes, block.starts[quoted]) + 1]
    is_plain = closing == block.ends[quoted] - 1
    others, quoted = quoted[~is_plain], quoted[is_plain]
    block.starts[quoted] += 1
    block.ends[quoted] -= 1
    lines = np.searchsorted(block.firsts, others, "right") - 1
    spans = np.column_stack([others, lines, block.starts[others], block.ends[others]])
    for field, line, start, end in spans.tolist():
        found = _QUOTED.match(piece, start, end)
        assert found, "it starts with a quote"
        inner, closed, after = found.groups()
        block.unescaped[field] = inner.replace(b'""', b'"') + after
        if not closed or after.strip(b" "):
            block.malformed[line] = bool(closed)


def _check_block(block: _Block, piece: bytes, name: str) -> None:
    if block.top + len(block.widths) > LAST_ROW + 1 or block.widths.max() > LAST_COLUMN:
        filled = np.flatnonzero(block.ends > block.starts)
        lines = np.searchsorted(block.firsts, filled, "right") - 1
        if (block.top + lines > LAST_ROW).any():
            raise _too_many_error(name, f"{LAST_ROW:,} rows")
        if (filled - block.firsts[lines] >= LAST_COLUMN).any():
            raise _too_many_error(name, f"{LAST_COLUMN:,} columns")
    # A stray quote swallows rows until the next quote, or the end of the file, and says nothing.
    faulty = [
        line
        for line in block.malformed
        if len(piece[block.line_starts[line] : block.line_ends[line]].splitlines()) > 1
    ]
    for field in np.flatnonzero(block.ends - block.starts > LONGEST_TEXT).tolist():
        text = block.unescaped.get(field, piece[block.starts[field] : block.ends[field]])
        if len(text.decode(errors="surrogatepass")) > LONGEST_TEXT:
            faulty.append(int(np.searchsorted(block.firsts, field, "right")) - 1)
    if faulty:
        raise NeuralystError(
            f"Row {block.top + min(faulty)} of {name} has an unclosed quote, "
            f"or a cell of over {LONGEST_TEXT:,} characters.",
            "Remove the stray quote, or shorten the cell.",
        )


def _too_many_error(name: str, limit: str) -> NeuralystError:
    return NeuralystError(f"{name} has more than {limit}, the most that a sheet holds.", "Use a part of it.")
