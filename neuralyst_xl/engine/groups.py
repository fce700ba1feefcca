"""Finding the rows that repeat one customer, specimen or case, with or without a column that names it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.encoding.codes import count_codes, join_codes, measure_chance_of_match
from neuralyst_xl.engine.likeness import CodedColumn, measure_square_distances, pair_within
from neuralyst_xl.engine.splits import sample

_NAMES_A_CASE = re.compile(
    r"(?i)id|(customer|cust|client|patient|subject|specimen|sample|person|participant|respondent|user|account"
    r"|employee|member|student|animal|household|borrower|applicant)[\W_]*(id|no\.?|nr\.?|number|name|code|#)?"
)
_NAMES_A_PLACE = re.compile(r"(?i)district|zip|post ?code|postal|region|city|town|county|neighbou?rhood")
_FEWEST_GROUPS = 10
_LEAST_REPEATED, _LEAST_DUPLICATED = 0.2, 0.03  # The share of rows that repeat an earlier one.
_LARGEST_MEAN_SIZE = 12  # With more rows to a value, an input is a category that new rows will have too.
_CONSTANT = 0.9
_LEAK_ERROR_RATIO = 0.55  # The error of copying from a row's own group, as a share of that from another's.
_LEAST_GAIN = 0.2  # As a share of guessing's error.
_BEYOND_CHANCE = 5  # Times as many matching rows as independent columns would give.
_MOST_KEYS, _MOST_PAIRED, _MOST_COMPARED = 8, 5, 60
_MOST_ROWS_FOR_DISTANCES, _PROBES, _NEIGHBOURS, _JUMP = 20_000, 100, 30, 2.0


@dataclass(frozen=True)
class Groups:
    codes: Indexes
    columns: tuple[str, ...]  # Those in which a group's rows agree. None, if they only nearly do.


def find_groups(
    inputs: Sequence[CodedColumn], others: Sequence[CodedColumn], targets: Sequence[CodedColumn]
) -> Groups | None:
    """The repeats by which a model could recall a held-out row's target, in place of predicting it."""
    if named := _find_by_header(inputs, others):
        return named
    inputs = [column for column in inputs if column.count > 1]
    inputs = sorted(inputs, key=lambda column: column.chance)[:_MOST_COMPARED]
    found = [*_find_by_key(inputs, others, targets), *_find_by_agreement(inputs, targets)]
    for groups in sorted(found, key=lambda groups: count_codes(groups.codes)):
        if _leaks_target(groups, inputs, others, targets):
            return groups
    close = _find_by_distance(inputs)
    return close if close and _leaks_target(close, inputs, others, targets) else None


def _repeats(codes: Indexes, least: float = _LEAST_REPEATED) -> bool:
    """Whether many rows repeat an earlier one, in enough groups to hold some out."""
    sizes = np.bincount(codes)
    are_many = len(sizes) >= _FEWEST_GROUPS and sizes.max() <= len(codes) / 5
    return bool(are_many and np.count_nonzero(sizes > 1) >= 3 and len(sizes) <= (1 - least) * len(codes))


def _are_small(codes: Indexes) -> bool:
    return len(codes) <= _LARGEST_MEAN_SIZE * count_codes(codes)


def _leaks_target(
    groups: Groups,
    inputs: Sequence[CodedColumn],
    others: Sequence[CodedColumn],
    targets: Sequence[CodedColumn],
) -> bool:
    """Whether a row's group tells its target far better than the most similar rows of other groups do."""
    pairs = pair_within(groups.codes)
    queries, known = sample(pairs[0], 300), sample(np.arange(len(groups.codes)), 2_000)
    numbers = [column for column in (*inputs, *others) if column.is_number]
    distances = [sum((column.measure_distances(queries, known) for column in inputs), np.zeros(len(known)))]
    distances += [
        each.measure_distances(queries, known) for each in numbers if (each.name,) == groups.columns
    ]
    is_own = groups.codes[queries, None] == groups.codes[known]
    neighbours = [(queries, known[np.where(is_own, np.inf, each).argmin(axis=1)]) for each in distances]
    for target in targets:
        own_error = 1 - target.measure_similarity(pairs)
        neighbour_error = 1 - max(0.0, *map(target.measure_similarity, neighbours))
        if own_error < min(_LEAK_ERROR_RATIO * neighbour_error, neighbour_error - _LEAST_GAIN):
            return True
    return False


def _find_by_header(inputs: Sequence[CodedColumn], others: Sequence[CodedColumn]) -> Groups | None:
    """An input with a few customers, who each have very many rows, is a category like any other."""
    named = [
        Groups(codes, (key.name,))
        for key in (*others, *inputs)
        if _NAMES_A_CASE.fullmatch(key.name.strip())
        and _repeats(codes := _code_with_gaps_apart(key), _LEAST_DUPLICATED)
        and (key in others or len(codes) <= 2 * count_codes(codes) ** 2)
    ]
    return min(named, key=lambda groups: count_codes(groups.codes), default=None)


def _find_by_key(
    inputs: Sequence[CodedColumn], others: Sequence[CodedColumn], targets: Sequence[CodedColumn]
) -> Iterator[Groups]:
    """A column may name cases if the target, or most of the inputs, go with its value."""
    for key in (*others[:_MOST_KEYS], *inputs[:_MOST_KEYS]):
        if key.column.is_date or not _repeats(codes := _code_with_gaps_apart(key)):
            continue
        if key in inputs and _NAMES_A_PLACE.search(key.name):
            continue
        pairs = pair_within(codes)
        rest = [column for column in inputs if column is not key]
        alike = sum(column.is_number and column.measure_similarity(pairs) >= _CONSTANT for column in rest)
        determines_target = any(target.measure_agreement(pairs) >= _CONSTANT for target in targets)
        if key in others or (_are_small(codes) and 2 * alike >= max(len(rest), 3)):
            is_key = determines_target or alike > 0
        else:
            is_key = determines_target and len(codes) <= count_codes(codes) ** 2
        if is_key:
            yield Groups(codes, (key.name,))


def _code_with_gaps_apart(key: CodedColumn) -> Indexes:
    """Rows that name no case are not one case."""
    gaps = key.column.gaps
    if not gaps.any():
        return key.codes
    return np.unique(np.where(gaps, key.count + np.arange(len(gaps)), key.codes), return_inverse=True)[1]


def _find_by_agreement(inputs: Sequence[CodedColumn], targets: Sequence[CodedColumn]) -> Iterator[Groups]:
    """Rows that agree in several inputs far more often than chance allows, as on a grid they do not."""
    inputs = [column for column in inputs if column.chance]  # Copies may be numbered apart.
    if len(inputs) < 2:
        return
    copies = join_codes(column.codes for column in inputs)
    if _repeats(copies, _LEAST_DUPLICATED) and _is_beyond_chance(copies, inputs):
        pairs = pair_within(copies)
        if _repeats(copies) or any(target.measure_agreement(pairs) >= _CONSTANT for target in targets):
            yield Groups(copies, tuple(column.name for column in inputs))
    varied = inputs[:_MOST_PAIRED]
    tried = {tuple(inputs)}
    for columns in (*combinations(varied, 2), *combinations(varied, 3)):
        codes = join_codes(column.codes for column in columns)
        if not (_repeats(codes) and _is_beyond_chance(codes, columns)):
            continue
        pairs = pair_within(codes)
        constant = tuple(column for column in inputs if column.measure_agreement(pairs) >= _CONSTANT)
        # Categories that go together, such as a town and its postcodes, are no case.
        if constant in tried or sum(column.is_number for column in constant) < 2:
            continue
        tried.add(constant)
        codes = join_codes(column.codes for column in constant)
        determines_target = any(target.measure_agreement(pairs) >= _CONSTANT for target in targets)
        if _repeats(codes) and (
            determines_target or (_are_small(codes) and 2 * len(constant) >= len(inputs))
        ):
            yield Groups(codes, tuple(column.name for column in constant))


def _is_beyond_chance(codes: Indexes, columns: Sequence[CodedColumn]) -> bool:
    by_chance = math.prod(column.chance for column in columns)
    return measure_chance_of_match(codes) >= _BEYOND_CHANCE * by_chance


def _find_by_distance(inputs: Sequence[CodedColumn]) -> Groups | None:
    """Repeated measurements: tight clusters, with a jump in distance from each to the next row."""
    measured = [column.ranks for column in inputs if column.is_number and column.count > _NEIGHBOURS]
    if len(measured) < 3 or not 2 * _NEIGHBOURS < len(measured[0]) <= _MOST_ROWS_FOR_DISTANCES:
        return None
    points = np.column_stack(measured)
    nearest = np.sort(_measure_distances(sample(points, _PROBES), points), axis=1)[:, 1 : _NEIGHBOURS + 1]
    jumps = nearest[:, 1:] / np.maximum(nearest[:, :-1], 1e-6)
    probes, last = np.arange(len(jumps)), jumps.argmax(axis=1)
    is_clustered = jumps[probes, last] >= _JUMP
    if is_clustered.mean() < 0.4:
        return None
    within, beyond = (np.median(nearest[probes, last + step][is_clustered]) for step in (0, 1))
    radius = max(math.sqrt(within * beyond), beyond / _JUMP)
    if (_measure_distances(sample(points, _PROBES), points) <= radius).mean() > 0.05:
        return None  # They are a few large clusters, and no repeats.
    parts = np.array_split(points, 1 + len(points) // 200)
    # Single linkage: each row takes the lowest label of its close rows, until none changes.
    links = [np.flatnonzero(_measure_distances(part, points) <= radius) for part in parts]
    starts = np.cumsum([0, *map(len, parts)]) * len(points)
    rows, close = np.divmod(
        np.concatenate([each + at for each, at in zip(links, starts, strict=False)]), len(points)
    )
    labels = np.arange(len(points))
    while (labels[rows] != labels[close]).any():
        np.minimum.at(labels, rows, labels[close])
        np.minimum.at(labels, close, labels[rows])
        labels = labels[labels]
    codes = np.unique(labels, return_inverse=True)[1]
    return Groups(codes, ()) if _repeats(codes) else None


def _measure_distances(some: Floats, points: Floats) -> Floats:
    return np.sqrt(measure_square_distances(some, points).clip(0))
