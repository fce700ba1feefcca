"""Rows of totals and averages. A label is not enough: "Average" may be a grade, and "Total" a brand."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes, Mask, as_index
from neuralyst_xl.sheet.cells.grid import Kind
from neuralyst_xl.sheet.parsing.parse import parse_texts
from neuralyst_xl.sheet.parsing.values import LARGEST
from neuralyst_xl.sheet.tables.body import Body
from neuralyst_xl.sheet.tables.cell_types import CellType
from neuralyst_xl.sheet.tables.headers import SAMPLE, count_recurring
from neuralyst_xl.sheet.tables.statistic_rows import NO_SIGN, ODD_LABEL, OWN_NAME, CandidateRows

_CHECKED = 9  # So many subtotals, and so many numbers of each, are added up.


def find_totals(body: Body, keep: Mask) -> Mask:
    """Which of a body's lines, among those to `keep`, sum the others up."""
    labels = body.block >= CellType.SUM_PHRASE
    labelled = keep & labels.any(axis=1) & ~body.is_flagged
    labelled &= ~_are_trained_on(body, labels, labelled)
    plain = np.flatnonzero(keep & ~labelled & ~body.is_scaling)
    if not body.numeric.any() or len(plain) < 2:
        return np.zeros(len(keep), bool)
    usual = body.block[plain[:SAMPLE]]
    always_worded = ~body.numeric & (usual >= CellType.WORD).all(axis=0)
    lacks_words = (body.block[:, always_worded] == CellType.EMPTY).any(axis=1)
    is_margin = body.types.marks[body.header, body.indexes] == CellType.EMPTY
    is_only_word = (body.block >= CellType.WORD).sum(axis=1, dtype=np.int16) == 1
    is_apart = lacks_words & (2 * lacks_words[labelled].sum() > labelled.sum())
    is_apart &= labelled & is_only_word
    is_apart[_find_data_lines(body, np.flatnonzero(is_apart), plain)] = False
    totals = is_apart | (labelled & is_only_word & labels[:, body.numeric | is_margin].any(axis=1))
    totals[_closing_totals(body, labelled, plain, is_only_word)] = True
    doubtful = labelled & ~totals
    doubtful[doubtful] = np.isin(body.block[doubtful], [CellType.SUM_PHRASE, CellType.SUM]).any(axis=1)
    data = np.flatnonzero(keep & ~totals & ~doubtful & ~body.is_scaling)
    if _are_subtotals(body, np.flatnonzero(doubtful), data):
        totals |= doubtful
    rest = np.flatnonzero(keep & ~totals & ~body.is_scaling)
    if len(rest) > 3 and not body.is_flagged[rest].all():
        indexes = body.indexes[body.numeric][:_CHECKED].tolist()
        numbers = np.empty((len(rest), len(indexes)), order="F")
        for place, index in enumerate(indexes):
            numbers[:, place] = _numbers(body, rest, index)
        totals[rest] = CandidateRows(numbers, _limits(body, rest, lacks_words)).statistic_rows()
    last = plain[-1]
    if not body.is_flagged[last]:
        totals[last] |= _fitting_share(body, last, plain[:-1], _is_unlabelled_sum) == 1
    return totals


def _limits(body: Body, rest: Indexes, lacks_words: Mask) -> Floats:
    """How strongly each line's words, or the want of them, suggest that it is not data."""
    limits = np.where(body.strays[rest] | lacks_words[rest], ODD_LABEL, NO_SIGN)
    for index in np.flatnonzero(~body.numeric)[:_CHECKED].tolist():
        cells = body.types.cells(body.lines[rest], body.indexes[index])
        is_text = cells.kinds == Kind.TEXT
        texts = cells.numbers[is_text].astype(np.intp)
        alone = np.flatnonzero(is_text)[np.bincount(texts)[texts] == 1]
        if 10 * len(texts) > 9 * len(rest):
            limits[cells.kinds == Kind.EMPTY] = ODD_LABEL
        holds_categories = 4 * len(alone) < len(texts)
        limits[alone] = np.maximum(limits[alone], ODD_LABEL if holds_categories else OWN_NAME)
    limits[body.follows_blank[rest]] = np.maximum(limits[body.follows_blank[rest]], OWN_NAME)
    limits[body.is_flagged[rest]] = 0
    return limits


def _find_data_lines(body: Body, apart: Indexes, plain: Indexes) -> list[int]:
    """Of the labelled lines that lack a word, those that their numbers show to be data, as a Max may be."""

    def fits(number: float, numbers: Floats) -> bool:
        return len(numbers) > 1 and (_is_sum(number, numbers) or _is_statistic(number, numbers))

    names, start = [], 0
    for at in apart[:SAMPLE].tolist():
        if (body.block[at] == CellType.SUM).any():
            start = int(np.searchsorted(plain, at))
            continue
        end = int(np.searchsorted(plain, at))
        is_set_off = end == len(plain) and body.follows_blank[plain[-1] + 1 : at + 1].any()
        if is_set_off or any(
            _fitting_share(body, at, rows, fits) > 0.5 for rows in (plain[start:end], plain[:end])
        ):
            start = end
        else:
            names.append(at)
    return names


def _numbers(body: Body, among: Indexes, position: int) -> Floats:
    cells = body.types.cells(body.lines[as_index(among)], position)
    is_number = (cells.kinds == Kind.NUMBER) & (cells.numbers <= LARGEST) & (cells.numbers >= -LARGEST)
    if is_number.all():
        return cells.numbers
    numbers, is_text = np.where(is_number, cells.numbers, np.nan), cells.kinds == Kind.TEXT
    if is_text.any():
        numbers[is_text] = parse_texts(body.types.grid.list_texts(cells.numbers[is_text])).values
    return np.where(np.abs(numbers) <= LARGEST, numbers, np.nan)


def _closing_totals(body: Body, labelled: Mask, plain: Indexes, is_only_word: Mask) -> Indexes:
    """The labelled lines under the last plain one, unless they are just the end of a sorted category."""
    tail = (plain[-1] + 1 + np.flatnonzero(labelled[plain[-1] + 1 :]))[-SAMPLE:]
    is_bare = is_only_word[tail] & (body.block[tail] >= CellType.SUM).any(axis=1)
    lines = body.lines[labelled]
    is_once = [
        not count_recurring(body.types, line, lines, body.indexes) for line in body.lines[tail[is_bare]]
    ]
    found = tail[is_bare][np.array(is_once, bool)]
    is_sure = body.follows_blank[found].any() or (body.block[found] == CellType.SUM).any()
    is_sure = is_sure or any(_fitting_share(body, at, plain, _is_statistic) > 0.5 for at in found[:_CHECKED])
    return found if is_sure and len(plain) > 2 else found[:0]


def _are_trained_on(body: Body, labels: Mask, labelled: Mask) -> Mask:
    """The labelled lines whose label is a symbol, since flagged rows have it too."""
    known = np.zeros(len(labelled), bool)
    for index in np.flatnonzero(labels[labelled].any(axis=0) & ~body.numeric).tolist():
        position, asked = body.indexes[index], labelled & labels[:, index]
        flagged = body.lines[body.is_flagged & labels[:, index]][:SAMPLE]
        if symbols := set(map(str.casefold, body.types.texts(flagged, position))):
            known[asked] |= [
                text.casefold() in symbols for text in body.types.texts(body.lines[asked], position)
            ]
    return known


def _are_subtotals(body: Body, doubtful: Indexes, data: Indexes) -> bool:
    """Whether most of these lines add up the data above them, since the last of them or since the top."""
    ends = np.searchsorted(data, doubtful[:_CHECKED]).tolist()
    sums = [
        max(_fitting_share(body, at, data[start:end], _is_sum), _fitting_share(body, at, data[:end], _is_sum))
        >= 0.5
        for at, start, end in zip(doubtful.tolist(), [0, *ends], ends, strict=False)
    ]
    return 2 * sum(sums) > len(sums)


def _fitting_share(body: Body, at: int, above: Indexes, fits: Callable[[float, Floats], bool]) -> float:
    """The share of a line's numbers that fit the numbers above them."""
    fitting = []
    for index in body.indexes[body.numeric & (body.block[at] == CellType.NUMBER)][:_CHECKED].tolist():
        numbers = _numbers(body, np.append(above, at), index)
        known = numbers[:-1][~np.isnan(numbers[:-1])]
        fitting.append(len(known) > 0 and fits(numbers[-1], known))
        if fits is _is_unlabelled_sum and not fitting[-1]:
            break
    return sum(fitting) / max(len(fitting), 1)


def _is_sum(total: float, numbers: Floats) -> bool:
    """Close enough, since a CSV holds what the cells showed, rounded."""
    return bool(total and len(numbers) > 1 and abs(numbers.sum() - total) <= 1e-3 * abs(total))


def _is_unlabelled_sum(total: float, numbers: Floats) -> bool:
    """Whole numbers of both signs too often add up by chance."""
    is_telling = np.count_nonzero(numbers) >= 4 and (abs(total) > np.abs(numbers).max() or total % 1)
    return bool(is_telling and abs(numbers.sum() - total) <= 1e-7 * abs(total))


def _is_statistic(number: float, numbers: Floats) -> bool:
    with np.errstate(over="ignore"):
        rounded = [numbers.mean(), np.median(numbers), numbers.std(), numbers.std(ddof=len(numbers) > 1)]
    exact = (numbers.min(), numbers.max(), len(numbers))
    return number in exact or bool(np.isclose(rounded, number, 5e-3, 0).any())
