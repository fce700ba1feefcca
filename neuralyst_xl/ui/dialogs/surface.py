"""Response Surface: which two inputs, and which output."""

from __future__ import annotations

from tkinter import ttk

from neuralyst_xl.commands.surface import list_axes
from neuralyst_xl.engine.model import Model
from neuralyst_xl.ui.dialogs.fields import Field, Form
from neuralyst_xl.ui.screen import px

_OURS = "(choose for me)"


class SurfaceDialog(Form):
    def __init__(self, title: str, model: Model) -> None:
        super().__init__(title)
        tip = "Left to choose, it takes the two inputs that interact most, or else the two that matter most."
        ttk.Label(self.body, text=tip, wraplength=px(680)).pack(anchor="w", pady=(0, px(12)))
        grid = ttk.Frame(self.body)
        grid.pack(fill="x")
        axes = [_OURS, *list_axes(model)]
        targets = [
            text for c in model.targets for text in [f"{c.name}={symbol}" for symbol in c.symbols] or [c.name]
        ]
        self.by_option = {
            option: self.add(Field(grid, option.title(), hint, choices[0], str, choices))
            for option, hint, choices in (
                ("across", "The input along the top.", axes),
                ("down", "The input down the side.", axes),
                ("target", "What the cells show. For a symbol, its chance.", targets),
            )
        }

    def options(self) -> dict[str, str]:
        return {option: field.value for option, field in self.by_option.items() if field.value != _OURS}

    def find_form_problem(self) -> str:
        across, down = (self.by_option[way].value for way in ("across", "down"))
        return "Choose two different inputs." if across == down != _OURS else ""
