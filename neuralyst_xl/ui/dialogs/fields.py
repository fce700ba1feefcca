"""A dialog of labelled values, each checked as it is typed."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable, Sequence
from tkinter import ttk
from typing import Any

from neuralyst_xl.engine.setting_types import Choice
from neuralyst_xl.engine.settings import Setting
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.ui.screen import px
from neuralyst_xl.ui.window import Window

HINT_WIDTH = 330


class Field:
    """One row of a grid: a label, a box, and a line of help that gives way to what is wrong.

    `parse` raises a NeuralystError for text that cannot be used.
    """

    def __init__(
        self,
        grid: ttk.Frame,
        label: str,
        hint: str,
        text: str,
        parse: Callable[[str], Any],
        choices: Sequence[str] = (),
    ) -> None:
        self.hint, self.parse, self.first_text = hint, parse, text
        self.text = tk.StringVar(grid, text)
        self.shown = True
        self.label = ttk.Label(grid, text=label)
        self.box = (
            ttk.Combobox(grid, textvariable=self.text, values=list(choices), state="readonly", width=1)
            if choices
            else ttk.Entry(grid, textvariable=self.text, width=1)
        )
        self.note = ttk.Label(grid, wraplength=px(HINT_WIDTH))
        self.row = grid.grid_size()[1]
        for column, width in enumerate((150, 228, HINT_WIDTH + 4)):
            grid.columnconfigure(column, minsize=px(width))
        self.label.grid(row=self.row, column=0, sticky="w")
        self.box.grid(row=self.row, column=1, sticky="ew", padx=px(12), pady=px(3))
        self.note.grid(row=self.row, column=2, sticky="w")
        if choices:
            self.box.bind("<Key>", lambda event: self._choose_by_letter(event.char, choices))
            self.box.bind("<<ComboboxSelected>>", lambda event: self.box.selection_clear())

    @staticmethod
    def of_setting(grid: ttk.Frame, setting: Setting, text: str) -> Field:
        choices = setting.domain.choices if isinstance(setting.domain, Choice) else ()
        return Field(grid, setting.label, setting.help, text, setting.parse, choices)

    @property
    def value(self) -> Any:
        return self.parse(self.text.get())

    @property
    def changed(self) -> bool:
        return self.text.get() != self.first_text

    def check(self) -> bool:
        try:
            self.parse(self.text.get())
        except NeuralystError as error:
            if not self.text.get() and not self.changed:  # It waits for an answer, and is not yet wrong.
                self._explain()
                return False
            self.note.configure(text=error.cure, style="Wrong.TLabel")
            self.box.state(["invalid"])
            return False
        self._explain()
        return True

    def set_shown(self, shown: bool) -> None:
        self.shown = shown
        for widget in (self.label, self.box, self.note):
            widget.grid() if shown else widget.grid_remove()

    def _explain(self) -> None:
        self.note.configure(text=self.hint, style="Hint.TLabel")
        self.box.state(["!invalid"])

    def _choose_by_letter(self, letter: str, choices: Sequence[str]) -> None:
        after = choices.index(self.text.get()) + 1 if self.text.get() in choices else 0
        for choice in (*choices[after:], *choices[:after]):
            if letter and choice.lower().startswith(letter.lower()):
                self.text.set(choice)
                return


class Form(Window):
    """OK works only while every field that shows is right."""

    def __init__(self, title: str, ok_label: str = "OK") -> None:
        super().__init__(title)
        self.fields: list[Field] = []
        self.accepted = False
        self.add_button("Cancel", self.escape)
        self.ok = self.add_button(ok_label, self.enter, accent=True)
        self.problem = ttk.Label(self.footer, style="Wrong.TLabel", wraplength=px(380))

    def add(self, field: Field) -> Field:
        self.fields.append(field)
        field.text.trace_add("write", lambda *details: self.refresh())
        return field

    def refresh(self) -> bool:
        """Check everything, and say whether OK may be pressed."""
        wrong = self.wrong_fields()
        problem = "" if wrong else self.find_form_problem()
        self.problem.configure(text=problem)
        self.ok.state(["disabled" if wrong or problem else "!disabled"])
        return not (wrong or problem)

    def wrong_fields(self) -> list[Field]:
        return [field for field in self.fields if field.shown and not field.check()]

    def add_heading(self, question: str, advice: str) -> None:
        ttk.Label(self.body, text=question, style="Heading.TLabel").pack(anchor="w")
        hint = ttk.Label(self.body, text=advice, style="Hint.TLabel", wraplength=px(700))
        hint.pack(anchor="w", pady=(px(2), px(10)))

    def find_form_problem(self) -> str:
        """What is wrong that is no one field's fault."""
        return ""

    def go_to(self, field: Field) -> None:
        field.box.focus_set()
        field.box.selection_range(0, "end")

    def enter(self) -> None:
        if self.refresh():
            self.accepted = True
            self.destroy()
            return
        self.bell()
        for field in self.wrong_fields()[:1]:
            self.go_to(field)

    def ask(self) -> bool:
        """Show the form, and say whether it was closed with OK."""
        self.problem.pack(side="left")
        self.refresh()
        first = next((field.box for field in self.fields if field.shown), None)
        if first and self.first_focus is self:
            self.first_focus = first
            if not isinstance(first, ttk.Combobox):
                first.selection_range(0, "end")
        self.wait()
        return self.accepted
