"""The Settings block: a label, a value and a line of help for each setting."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import Any

from neuralyst_xl.engine.settings import SETTINGS, Setting, Settings, find_setting
from neuralyst_xl.errors import NeuralystError, SettingError
from neuralyst_xl.sheet.area.blocks import Block, as_text
from neuralyst_xl.sheet.cells.grid import ErrorValue, Uncalculated


def setting_rows(current: Settings) -> list[list[Any]]:
    rows: list[list[Any]] = []
    for dialog, settings in groupby(SETTINGS, lambda setting: setting.dialog):
        rows.append([dialog.removeprefix("Set ")])
        rows += [_row(setting, setting.shown(current)) for setting in settings]
    return rows


def _row(setting: Setting, shown: str | float) -> list[Any]:
    only = f" ({setting.algorithms[0]})" if len(setting.algorithms) == 1 else ""
    return [setting.label, shown, setting.help + only]


def read_settings(block: Block) -> Settings:
    """A setting that has no row takes its default."""
    values, errors = {}, []
    for index, setting in _places(block):
        try:
            if setting.attribute in values:
                raise NeuralystError(f"{setting.label} is given twice.", "Delete one of its rows.")
            values[setting.attribute] = _parse(setting, block.rows[index][1])
        except NeuralystError as error:
            errors.append(error.at(block.sheet, block.cell(index, 1)))
    if errors:
        raise NeuralystError.gathered(errors)
    return replace(Settings(), **values)


def _parse(setting: Setting, value: Any) -> Any:
    if isinstance(value, (ErrorValue, Uncalculated)):
        raise NeuralystError(f"{setting.label} is {as_text(value)}.", f"It must be {setting.domain.wanted}.")
    return None if value is None and setting.default is None else setting.parse(as_text(value))


def _places(block: Block) -> Iterator[tuple[int, Setting]]:
    for index, row in enumerate(block.rows):
        try:
            yield index, find_setting(as_text(row[0]))
        except NeuralystError as error:
            if row[1] is not None:  # Else it is a heading, or a note.
                raise error.at(block.sheet, block.cell(index)) from None


def with_values(block: Block, values: Mapping[Setting, Any]) -> list[list[Any]]:
    """The block's rows with some settings changed. The others are not read, so a bad one can be mended."""
    rows = [list(row) for row in block.rows]
    indexes = {setting: index for index, setting in _places(block)}
    for setting, value in values.items():
        if setting in indexes:
            rows[indexes[setting]][1] = setting.domain.show(value)
        else:
            rows.append(_row(setting, setting.domain.show(value)))
    return rows


def parse_typed(typed: Mapping[str, object]) -> dict[Setting, Any]:
    """Settings by label or key, with values as a user types them."""
    return {find_setting(name): find_setting(name).parse(value) for name, value in typed.items()}


def texts_of(block: Block) -> dict[str, str]:
    """Each setting by its key, as text. A bad value is given as it stands, so that a dialog can show it."""
    texts = {setting.key: setting.text(Settings()) for setting in SETTINGS}
    for index, setting in _places(block):
        value = block.rows[index][1]
        try:
            texts[setting.key] = as_text(setting.domain.show(_parse(setting, value)))
        except NeuralystError:
            texts[setting.key] = as_text(value)
    return texts


def cell_of(block: Block, setting: Setting) -> str:
    index = block.index_of(setting.label)
    return block.cell(-1) if index is None else block.cell(index, 1)


def setting_error(block: Block, label: str, cause: str, cure: str) -> NeuralystError:
    return NeuralystError(cause, cure, block.sheet, cell_of(block, find_setting(label)))


@contextmanager
def locate_setting_errors(block: Block) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise setting_error(block, error.label, error.cause, error.cure) from None
