"""Whether stored weights still fit their workbook. Everything that uses them asks here."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.algorithms import build_graph
from neuralyst_xl.engine.data import SCORED_MODES, Mode
from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.settings import SETTINGS as ALL_SETTINGS
from neuralyst_xl.engine.settings import Affects, Settings
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import COLUMNS, RECORD, SETTINGS, WEIGHTS, as_text
from neuralyst_xl.sheet.area.record import read_record
from neuralyst_xl.sheet.area.roles import INPUT, SYMBOL, TARGET, ColumnRole, is_left_out, read_roles
from neuralyst_xl.sheet.area.settings import cell_of, locate_setting_errors, read_settings
from neuralyst_xl.sheet.area.working_area import WorkingArea, read_area
from neuralyst_xl.sheet.cells.address import cell_name
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.column_guesses import settle_kinds
from neuralyst_xl.sheet.network.network import (
    NO_WEIGHTS,
    RESET,
    SheetNetwork,
    choose_area,
    find_table,
    read_network,
)
from neuralyst_xl.sheet.network.own_numbers import describe_notation_change
from neuralyst_xl.sheet.network.scaling_rows import ScalingOverrides, find_scaling_rows
from neuralyst_xl.sheet.network.table_summary import read_summary
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.modes import read_modes


def current_model(network: SheetNetwork) -> Model:
    """The stored model under today's settings, unless something that its weights depend on has changed."""
    if not network.record:
        raise NO_WEIGHTS
    model = network.record.model
    return _apply_settings(network.area, model, network.settings, list(find_changes(network, model)))


def read_stored_model(book: Book, sheet: str | None = None) -> Model:
    """Like `current_model`, for a workbook that may have been shared without its table."""
    book = Draft(book)  # So that no sheet is fetched twice.
    area = read_area(book, choose_area(book, sheet, None))
    if read_summary(book, area):
        return current_model(read_network(book, area.sheet))
    if table := find_table(book, area):
        return current_model(SheetNetwork(book, area, table))
    record, settings = read_record(area[RECORD], area[WEIGHTS]), read_settings(area[SETTINGS])
    if not record:
        raise NO_WEIGHTS
    errors = list(_find_area_changes(area, record.model, settings))
    errors += filter(
        None, (_find_kind_change(area, role, encoding) for role, encoding in _find_kept(area, record.model))
    )
    return _apply_settings(area, record.model, settings, errors)


def is_stale(network: SheetNetwork) -> bool:
    """Whether there are weights, and they are damaged or no longer fit."""
    try:
        return bool(network.record and any(find_changes(network, network.record.model)))
    except NeuralystError:
        return True


def find_changes(network: SheetNetwork, model: Model) -> Iterator[NeuralystError]:
    """`model` is the stored one."""
    yield from _find_area_changes(network.area, model, network.settings)
    if not network.summary:
        yield from find_table_changes(network, model)


def find_table_changes(network: SheetNetwork, model: Model) -> Iterator[NeuralystError]:
    table = network.table
    modes = read_modes(network.grid, table)[0]
    rows = find_scaling_rows(table, modes)
    examples = table.rows[np.isin(modes, SCORED_MODES)]
    kinds: dict[int, str] = {}
    for role, encoding in _find_kept(network.area, model):
        typed = ScalingOverrides.of(network, role, rows)
        if Mode.SYMBOL in typed.rows:
            role = replace(role, kind=SYMBOL)
        elif not role.kind:
            kinds = kinds or settle_kinds(network, table.rows[modes == Mode.TRAIN])
            role = replace(role, kind=kinds[typed.column])
        if error := _find_kind_change(network.area, role, encoding):
            yield typed.error(Mode.SYMBOL, error.cause, RESET) if Mode.SYMBOL in typed.rows else error
            continue
        if cause := describe_notation_change(network, typed.column, examples, encoding):
            yield NeuralystError(cause, RESET, table.sheet, cell_name(table.header_row, typed.column))
        for mode, stored in typed.disagreements(encoding):
            cause = f'{mode.name} of "{role.header}" has changed: the weights are for {as_text(stored)}.'
            yield typed.error(mode, cause, RESET)


def _apply_settings(
    area: WorkingArea, model: Model, settings: Settings, errors: list[NeuralystError]
) -> Model:
    if errors:
        raise NeuralystError.gathered(errors)
    model = replace(model, settings=settings)
    with locate_setting_errors(area[SETTINGS]):
        build_graph(model)  # A setting that chooses among the symbols may not suit the targets.
    return model


def _find_area_changes(area: WorkingArea, model: Model, now: Settings) -> Iterator[NeuralystError]:
    yield from _find_setting_changes(area, model, now)
    block, then = area[COLUMNS], _trained_roles(model)
    for role in read_roles(block):
        was, _ = then.pop(header_key(role.header), (None, None))
        is_read = role.role in (INPUT, TARGET) and not is_left_out(role, model.settings.algorithm)
        if was != role.role and (was or is_read):
            made = f"with it as {was}" if was else "without it"
            cause = f'"{role.header}" is now {role.role}, but the weights were made {made}.'
            yield block.error(role.index, 1, cause, RESET)
    for _, encoding in then.values():
        cause = f'The weights were made with a column "{encoding.name}", no longer listed.'
        yield block.error(-1, 0, cause, RESET)


def _find_setting_changes(area: WorkingArea, model: Model, now: Settings) -> Iterator[NeuralystError]:
    then = model.settings
    if now.hidden_layers == model.hidden:  # The size that `auto` chose, now typed out.
        then = replace(then, hidden_layers=model.hidden)
    for setting in ALL_SETTINGS:
        if (
            Affects.WEIGHTS in setting.affects
            and setting.applies_to(then)
            and setting.text(now) != setting.text(then)
        ):
            cause = f"{setting.label} is {setting.text(now)}, but the weights are for {setting.text(then)}."
            yield NeuralystError(cause, RESET, area.sheet, cell_of(area[SETTINGS], setting))


def _trained_roles(model: Model) -> dict[str, tuple[str, ColumnEncoding]]:
    inputs = {header_key(encoding.name): (INPUT, encoding) for encoding in model.inputs}
    return inputs | {header_key(encoding.name): (TARGET, encoding) for encoding in model.targets}


def _find_kept(area: WorkingArea, model: Model) -> Iterator[tuple[ColumnRole, ColumnEncoding]]:
    """The columns that have the role that they were trained in."""
    then = _trained_roles(model)
    for role in read_roles(area[COLUMNS]):
        was, encoding = then.get(header_key(role.header), (None, None))
        if encoding and was == role.role:
            yield role, encoding


def _find_kind_change(area: WorkingArea, role: ColumnRole, encoding: ColumnEncoding) -> NeuralystError | None:
    was = encoding.kind
    if role.kind in ("", was):
        return None
    cause = f'"{role.header}" is now of kind {role.kind}, but the weights are for {was}.'
    return area[COLUMNS].error(role.index, 2, cause, RESET)
