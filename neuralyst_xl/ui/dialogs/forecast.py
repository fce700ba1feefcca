"""The Forecast dialog: the target and the steps, and the rest only where it is not to be found."""

from __future__ import annotations

from tkinter import ttk
from typing import Any

from neuralyst_xl.commands.forecast import MOST_STEPS
from neuralyst_xl.commands.steps.forecast_choosing import ForecastPreview
from neuralyst_xl.engine.forecasting.calendar import FREQUENCIES
from neuralyst_xl.engine.setting_types import NumberRange, join_list, split_list
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.ui.dialogs.fields import Field, Form

_FIND = "(find it)"
_STEPS = NumberRange(1, MOST_STEPS, whole=True)


class ForecastDialog(Form):
    def __init__(self, title: str, preview: ForecastPreview) -> None:
        super().__init__(title, ok_label=title)
        self.preview, asked = preview, preview.request
        advice = f"{preview.where} Rows with a date and inputs, but no target, are the plan."
        self.add_heading("What should be forecast, and how far?", advice)
        grid = ttk.Frame(self.body)
        grid.pack(fill="x")
        rows: dict[str, tuple[Any, ...]] = {
            "target": ("The column to forecast.", asked.target, str, preview.amounts),
            "steps": ("How many periods past the last known target.", str(asked.steps or 12), _parse_steps),
            "date": ("The column of dates.", asked.date or _FIND, _parse_choice, (_FIND, *preview.headers)),
            "series": (
                "Columns such as Store, with commas between. Empty finds them.",
                join_list(asked.series),
                self._parse_columns,
            ),
            "frequency": (
                "A longer period adds the rows up.",
                asked.frequency or _FIND,
                _parse_choice,
                (_FIND, *FREQUENCIES),
            ),
            "country": ("For its holidays: US, GB, DE-BY and so on.", asked.country, str.strip),
        }
        self.by_option = {name: self.add(Field(grid, name.title(), *row)) for name, row in rows.items()}

    def options(self) -> dict[str, Any]:
        """What was left alone is left to the command, which has it on record."""
        needed = ("target", "steps")
        return {name: f.value for name, f in self.by_option.items() if f.changed or name in needed}

    def _parse_columns(self, text: str) -> list[str]:
        known = {*map(header_key, self.preview.headers), "none"}
        try:
            names = list(split_list(text)) if text.strip() else []
        except ValueError:
            raise NeuralystError("", "It must be a list with commas between.") from None
        if stranger := next((name for name in names if header_key(name) not in known), None):
            raise NeuralystError("", f'The table has no column "{stranger}".')
        return names or [""]


def _parse_steps(text: str) -> int:
    try:
        return int(_STEPS.parse(text.strip()) or 0)
    except ValueError:
        raise NeuralystError("", f"It must be {_STEPS.wanted}.") from None


def _parse_choice(text: str) -> str:
    return "" if text == _FIND else text
