"""Goals, limits and fixed values as people type them, such as `Impurity<=1.2`. Nothing is evaluated."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from neuralyst_xl.analysis.levels import choose_symbol
from neuralyst_xl.analysis.optimise import Goal, Limit, Problem
from neuralyst_xl.engine.data import ColumnKind, FrameColumn
from neuralyst_xl.engine.encoding.columns import key_among
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.grid import Grid
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.reasons import word_value
from neuralyst_xl.sheet.parsing.keys import header_key, symbol_text
from neuralyst_xl.sheet.parsing.notation import NumberColumn, read_as_trained
from neuralyst_xl.wording import join_first

_SIGN = re.compile("<=|>=|=<|=>|<>|!=|==|[<>=≤≥≠]")
_SAME = {"=<": "<=", "≤": "<=", "=>": ">=", "≥": ">=", "!=": "<>", "≠": "<>", "==": "="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}


class NetworkColumns:
    """A network's targets, and the inputs that can be set, with their TRAIN values."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.model, rows = evaluation.model, evaluation.find_training_rows()
        frame = evaluation.dataset.frame_for(self.model)
        self.targets = {target.name: target for target in self.model.targets}
        names = [*self.targets, *(encoding.name for encoding in self.model.inputs if not encoding.lag)]
        found = {column.name: column for column in (*frame.inputs, *frame.targets)}
        self.columns = {name: found[name][rows] for name in dict.fromkeys(names)}
        self.inputs = [name for name in self.columns if name not in self.targets]
        self._names = {header_key(name): name for name in self.columns}

    def look_up(self, text: str) -> str | None:
        return self._names.get(header_key(text)) or self._names.get(header_key(text.strip().strip("\"'")))

    def find(self, text: str) -> str:
        if name := self.look_up(text):
            return name
        raise NeuralystError(
            f'The network has no input or target "{text.strip()}".',
            f"It has {join_first([*self.columns], 30)}.",
        )

    def list_symbols(self, name: str) -> list[str]:
        """Empty for a column of numbers or of free text."""
        column = self.columns[name]
        if name in self.targets or column.kind is not ColumnKind.SYMBOL:
            return list(self.targets[name].symbols) if name in self.targets else []
        return sorted(set(column.values[~column.gaps].tolist()))

    def measure_range(self, name: str) -> tuple[float, float]:
        known = self.columns[name].values[~self.columns[name].gaps]
        return (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)

    def word_range(self, name: str) -> str:
        return " to ".join(word_value(self.columns[name], end) for end in self.measure_range(name))

    def read_value(self, name: str, text: str) -> float | str:
        column, text = self.columns[name], symbol_text(text)
        if not column.kind.holds_strings:
            return _read_number(column, text)
        if not (symbols := self.list_symbols(name)):
            return text
        by_key = {key_among(symbols)(symbol): symbol for symbol in symbols}
        for spelling in (text, text.strip("\"'")):
            if symbol := by_key.get(key_among(symbols)(spelling)):
                return symbol
        raise NeuralystError(f'No TRAIN row has "{text}" for "{name}".', f"They have {join_first(symbols)}.")


def parse_problem(columns: NetworkColumns, request: Mapping[str, Sequence[str]]) -> Problem:
    if not columns.inputs:
        raise NeuralystError(
            "The network has no input that could be set.", "Use Forecast to carry a series on."
        )
    goals = [
        _parse_goal(columns, text, direction)
        for option, direction in (("maximise", 1), ("minimise", -1), ("aim", 0))
        for text in request.get(option, ())
    ]
    if not goals:
        example = next(iter(columns.targets))
        raise NeuralystError(
            "There is no goal.", f'Say what to maximise, minimise or aim at, as in --maximise "{example}".'
        )
    limits, fixed = [], dict[str, float | str]()
    for option in ("fix", "limit"):
        for text in request.get(option, ()):
            for name, sign, typed in _split(columns, text):
                value = columns.read_value(name, typed)
                if sign == "=" and name in columns.inputs:
                    fixed[name] = _check_fixed(columns, name, value, fixed)
                elif option == "fix":
                    raise NeuralystError(
                        f'"{text}" does not set an input to one value.', "Give it as a limit."
                    )
                else:
                    limits.append(_make_limit(text, name, sign, value))
    aimed = [(goal.name, goal.symbol) for goal in goals]
    for goal in goals:
        if aimed.count((goal.name, goal.symbol)) > 1 or goal.name in fixed:
            raise NeuralystError(
                f'"{goal.name}" is asked for twice.', "Give it one goal, or one fixed value."
            )
    return Problem(goals, limits, fixed)


def _parse_goal(columns: NetworkColumns, text: str, direction: int) -> Goal:
    name, typed = columns.look_up(text), None
    if not name:
        (name, sign, typed), *more = (
            _split(columns, text) if _SIGN.search(text) else [(columns.find(text), "", "")]
        )
        if sign != "=" or more:
            raise NeuralystError(f'"{text}" is a limit, and not a goal.', "Give it as a limit.")
    value = None if typed is None else columns.read_value(name, typed)
    if name in columns.inputs and columns.columns[name].kind.holds_strings:
        raise NeuralystError(f'The input "{name}" is not a number, so it can be no goal.', "Fix it instead.")
    if symbols := columns.list_symbols(name):
        if value is None and (len(symbols) > 2 or not direction):
            raise NeuralystError(
                f'"{name}" has symbols.', f'Say which is meant, as in "{name}={symbols[0]}".'
            )
        usual = choose_symbol(columns.model, columns.targets[name])
        return Goal(name, direction or 1, symbol=symbols.index(value) if isinstance(value, str) else usual)
    if direction and value is not None:
        raise NeuralystError(
            f'"{text}" has a value, so it is an aim.', "Aim at it, or give the header alone."
        )
    if not direction and value is None:
        example = word_value(columns.columns[name], columns.measure_range(name)[1])
        raise NeuralystError(f'The aim "{text}" has no value.', f'Write it as in "{name}={example}".')
    return Goal(name, direction, math.nan if value is None else float(value))


def _split(columns: NetworkColumns, text: str) -> Iterator[tuple[str, str, str]]:
    """Header, sign and value. A header or a symbol may itself hold a sign, so each place is tried."""
    signs = [(found.start(), _SAME.get(found[0], found[0]), found.end()) for found in _SIGN.finditer(text)]
    for start, sign, end in reversed(signs):
        if name := columns.look_up(text[:start]):
            yield name, sign, text[end:]
            return
    if not signs:
        raise NeuralystError(
            f'"{text}" has no sign such as <=, >= or =.', "Write a header, a sign and a value."
        )
    (start, sign, end), (last_start, last_sign, last_end) = signs[0], signs[-1]
    if name := columns.look_up(text[end:]):
        yield name, _MIRRORED[sign], text[:start]
    elif len(signs) > 1 and (name := columns.look_up(text[end:last_start])):
        yield name, _MIRRORED[sign], text[:start]
        yield name, last_sign, text[last_end:]
    else:
        columns.find(text[:start])


def _read_number(column: FrameColumn, text: str) -> float:
    """As the column's own cells are read, with their unit, decimal mark or date order; or else plainly."""
    rows = np.array([1])
    source = NumberColumn(Grid().with_columns([(1, rows, [text])]), "", 1, column.from_1904)
    parsed = read_as_trained(source, rows, column.name, column.notation)
    if not parsed.bad[0] and np.isfinite(parsed.values[0]):
        return float(parsed.values[0])
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    wanted = "a date, such as 2024-03-31" if column.is_date else "a number, such as 1.5"
    raise NeuralystError(f'"{text}" is not a value of "{column.name}".', f"Give {wanted}.")


def _check_fixed(
    columns: NetworkColumns, name: str, value: float | str, fixed: Mapping[str, float | str]
) -> float | str:
    if fixed.get(name, value) != value:
        raise NeuralystError(f'"{name}" is fixed at two values.', "Keep one of them.")
    if isinstance(value, float) and not columns.columns[name].is_date:
        low, high = columns.measure_range(name)
        if not low <= value <= high:
            raise NeuralystError(
                f'"{name}" cannot be fixed at {value:.15g}: the TRAIN rows run from '
                f"{columns.word_range(name)}, and beyond them the network only guesses.",
                "Choose a value in that range.",
            )
    return value


def _make_limit(text: str, name: str, sign: str, value: float | str) -> Limit:
    if isinstance(value, str):
        if sign not in ("=", "<>"):
            raise NeuralystError(f'"{name}" is not a number, so it has no "{sign}".', "Use = or <>.")
        return Limit(text, name, symbol=value, is_excluded=sign == "<>")
    if sign in ("=", "<>"):
        raise NeuralystError(f'The limit "{text}" needs <= or >=.', "To come near one value, aim at it.")
    if sign.startswith("<"):
        return Limit(text, name, high=value if sign == "<=" else math.nextafter(value, -math.inf))
    return Limit(text, name, low=value if sign == ">=" else math.nextafter(value, math.inf))
