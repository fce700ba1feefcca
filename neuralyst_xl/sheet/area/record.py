"""The `Trained with` and `Weights` blocks: a model, and the digests of the rows that made it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neuralyst_xl.engine.algorithms import get_algorithm
from neuralyst_xl.engine.digests import HoldoutDigests
from neuralyst_xl.engine.encoding.columns import Extras, match_key
from neuralyst_xl.engine.model import Model, check_size
from neuralyst_xl.engine.series.keys import SeriesKey
from neuralyst_xl.engine.series.order import OrderDigests
from neuralyst_xl.engine.settings import SETTINGS, Settings
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import MEND_OR_RESET, WIDTH, Block, as_text, is_label
from neuralyst_xl.sheet.area.record_lines import Line, read_lines
from neuralyst_xl.sheet.area.roles import INPUT, TARGET
from neuralyst_xl.sheet.area.stored_encodings import list_encodings, read_encoding

ENCODING_HEADER = ("Role", "Header", "Rows earlier", "MIN", "MAX", "Fill", "Mean", "Read as")
_TIMELINE, _OUT_OF_FOLD = "Lags follow", "Out of fold: "


@dataclass(frozen=True)
class Record:
    model: Model
    holdout: HoldoutDigests | None = None  # None until it is trained.
    order: OrderDigests | None = None  # Only with a window.
    out_of_fold: Extras = field(default_factory=dict)  # The predictions of a cross-validation.


def record_rows(record: Record) -> list[Sequence[Any]]:
    model = record.model
    lines: list[Sequence[Any]] = [
        *(
            [s.label, s.shown(model.settings)]
            for s in SETTINGS
            if s.recorded and s.applies_to(model.settings)
        ),
        ["Shape", len(model.inputs), *model.hidden, len(model.targets)],
        ["Epochs trained", model.epochs],
    ]
    if holdout := record.holdout:
        flags = holdout.rows_left, holdout.withheld
        state = [holdout.train_rows, holdout.train, holdout.test, *map(int, flags)]
        lines.append(["Row digests", *state])
    if order := record.order:
        lines.append(["Order digests", order.rows, order.members, order.sequence, *order.landmarks])
    lines += [[label, *numbers] for label, numbers in model.extras.items()]
    if model.timeline:
        lines.append([_TIMELINE, model.timeline.date, *model.timeline.series])
    lines += [[_OUT_OF_FOLD + label, *numbers] for label, numbers in record.out_of_fold.items()]
    lines.append(ENCODING_HEADER)
    lines += [*list_encodings(INPUT, model.inputs), *list_encodings(TARGET, model.targets)]
    # A long list goes on in rows with no label.
    return [
        [line[0] if start == 1 else None, *line[start : start + WIDTH - 1]]
        for line in lines
        for start in range(1, max(len(line), 2), WIDTH - 1)
    ]


def weight_rows(model: Model) -> list[list[float]]:
    weights = model.weights.tolist()
    return [weights[start : start + WIDTH] for start in range(0, len(weights), WIDTH)]


def read_record(block: Block, weights: Block) -> Record | None:
    """None where the network has no weights yet. Whatever is damaged is an error that names its cell."""
    if not block.rows and not weights.rows:
        return None
    groups: list[list[Line]] = [[]]
    for line in read_lines(block):
        if is_label(line.label, INPUT) or is_label(line.label, TARGET):
            groups.append([])
        if not is_label(line.label, ENCODING_HEADER[0]):
            groups[-1].append(line)
    general = {match_key(line.label): line for line in groups[0]}

    def take(label: str) -> Line:
        if match_key(label) not in general:
            raise block.error(-1, 0, f'"Trained with" has lost its "{label}" row.')
        return general.pop(match_key(label))

    settings = Settings()
    for setting in SETTINGS:
        if setting.recorded and setting.applies_to(settings):
            line = take(setting.label)
            try:
                settings = settings.with_typed({setting.label: as_text(line.value(0))})
            except NeuralystError as error:
                raise line.error(0, error.cause) from None
    shape, epochs = take("Shape"), take("Epochs trained").whole(0)
    holdout = _holdout(take("Row digests")) if epochs else None
    order = _order(take("Order digests")) if epochs and settings.lookback else None
    words: dict[str, tuple[str, ...]] = {}
    inputs = tuple(
        read_encoding(group, settings, words) for group in groups[1:] if is_label(group[0].label, INPUT)
    )
    targets = tuple(
        read_encoding(group, settings, {}) for group in groups[1:] if is_label(group[0].label, TARGET)
    )
    sizes = [shape.whole(index, least=1) for index in range(max(shape.length, 2))]
    if (sizes[0], sizes[-1]) != (len(inputs), len(targets)):
        raise shape.error(
            0, f"The shape does not fit the {len(inputs)} inputs and {len(targets)} targets below."
        )
    timeline = _timeline(take(_TIMELINE)) if match_key(_TIMELINE) in general else None
    extras = {line.label: line.numbers() for line in general.values()}
    held_out = [label for label in extras if label.startswith(_OUT_OF_FOLD)]
    out_of_fold = {label.removeprefix(_OUT_OF_FOLD): extras.pop(label) for label in held_out}
    model = Model(settings, inputs, targets, tuple(sizes[1:-1]), np.zeros(0), epochs, extras, timeline)
    with _pinned(block, weights):
        count = get_algorithm(settings).weight_count(model)
        check_size(0, count)
        model = replace(model, weights=_weights(weights, count))
        get_algorithm(settings).build_graph(model)
    return Record(model, holdout, order, out_of_fold)


@contextmanager
def _pinned(record: Block, weights: Block) -> Iterator[None]:
    """An algorithm knows what is wrong with its model, but not the cell."""
    try:
        yield
    except NeuralystError as error:
        if error.cell:
            raise
        index = getattr(error, "index", None)
        cell = record.cell(-1) if index is None else weights.cell(*divmod(index, WIDTH))
        raise error.at(record.sheet, cell) from None


def _holdout(line: Line) -> HoldoutDigests:
    return HoldoutDigests(
        line.whole(0), line.digest(1), line.digest(2), bool(line.value(3)), bool(line.value(4))
    )


def _timeline(line: Line) -> SeriesKey:
    date, *series = (as_text(line.value(index)) for index in range(max(line.length, 1)))
    if not all((date, *series)):
        raise line.error(0, "A column's header is missing here.")
    return SeriesKey(date, tuple(series))


def _order(line: Line) -> OrderDigests:
    return OrderDigests(
        line.whole(0), line.digest(1), line.digest(2), tuple(map(line.digest, range(3, line.length)))
    )


def _weights(block: Block, count: int) -> Any:
    cells = [cell for row in block.rows for cell in row]
    for index in range(count):
        if index >= len(cells) or not isinstance(cells[index], float):
            block.number(*divmod(index, WIDTH), f"Weight {index + 1:,} of {count:,}")
    for index in range(count, len(cells)):
        if cells[index] is not None:
            cause = f"The network has {count:,} weights, and this cell is past the last of them."
            raise block.error(*divmod(index, WIDTH), cause, "Clear it, or move it out of the working area.")
    weights = np.array(cells[:count], np.float64)
    if (huge := np.flatnonzero(np.abs(weights) > 1e100)).size:
        raise block.error(
            *divmod(int(huge[0]), WIDTH), "This weight is too large to compute with.", MEND_OR_RESET
        )
    return weights
