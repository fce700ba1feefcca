"""The guided Set Up: which columns to use, and which rows to hold out."""

from __future__ import annotations

from dataclasses import replace
from tkinter import ttk
from typing import Any

from neuralyst_xl.commands.steps.preview import SetupPreview
from neuralyst_xl.engine.setting_types import NumberRange
from neuralyst_xl.engine.settings import find_setting
from neuralyst_xl.sheet.cells.conventions import LocaleHints
from neuralyst_xl.ui.dialogs.column_list import CHOICES, ColumnList
from neuralyst_xl.ui.dialogs.fields import Field, Form
from neuralyst_xl.ui.dialogs.settings import ALGORITHM
from neuralyst_xl.ui.message_boxes import confirm
from neuralyst_xl.ui.screen import px

_SPLITTING = (find_setting("Split"), find_setting("Group By"))
_READING = (find_setting("Decimal Mark"), find_setting("Date Order"))
_SHARES = {
    "test_share": (
        "Test Share",
        "20%",
        "Rows held back for scoring. With 0%, Fit cross-validates.",
    ),
    "validate_share": ("Validate Share", "0%", "Rows that choose when training stops."),
}


class SetUpDialog(Form):
    def __init__(self, title: str, preview: SetupPreview, algorithm: str) -> None:
        super().__init__(title, ok_label=title.removesuffix(" Network"))
        self.has_flags = preview.has_flags
        where = f"{preview.rows:,} rows in {preview.sheet}!{preview.area}."
        advice = "Select a column to change its role or kind. Shift selects several."
        self.add_heading("Which column should the network predict?", f"{where} {advice}")
        self.columns = ColumnList(self.body, preview.columns, self.refresh)
        self.columns.pack(fill="x")
        self.first_focus = self.columns.tree
        ttk.Separator(self.body).pack(fill="x", pady=px(12))
        grid = ttk.Frame(self.body)
        grid.pack(fill="x")
        self.settings = {ALGORITHM: self.add(Field.of_setting(grid, ALGORITHM, algorithm))}
        self.shares = {name: self._add_share(grid, *row) for name, row in _SHARES.items()}
        for setting in (*_SPLITTING, *_READING):
            self.settings[setting] = self.add(Field.of_setting(grid, setting, setting.text(preview.settings)))

    def options(self) -> dict[str, Any]:
        """For `setup` or `fit`. A share that was left alone is left to the command."""
        return {
            **{each.lower(): self.columns.told(facet, each) for facet in CHOICES for each in CHOICES[facet]},
            "target": self.columns.headers("Target"),
            "resplit": self.replaces_flags,
            **{name: field.value if field.changed else None for name, field in self.shares.items()},
            "settings": {
                setting.key: field.text.get()
                for setting, field in self.settings.items()
                if field.changed or setting is ALGORITHM
            },
        }

    def locale_hints(self) -> LocaleHints:
        return LocaleHints.named(*(self.settings[setting].value for setting in _READING))

    @property
    def replaces_flags(self) -> bool:
        fields = [*self.shares.values(), *(self.settings[setting] for setting in _SPLITTING)]
        return self.has_flags and any(field.changed for field in fields)

    def enter(self) -> None:
        question = "This deals the rows again, and replaces their TRAIN, VALIDATE and TEST flags. Go on?"
        if not (self.refresh() and self.replaces_flags) or confirm(self.title(), question):
            super().enter()

    def find_form_problem(self) -> str:
        if not self.columns.headers("Target"):
            return "Make one column the Target."
        if sum(field.value or 0 for field in self.shares.values()) >= 1:
            return "The two shares leave no rows to train on."
        split, groups = (self.settings[setting].value for setting in _SPLITTING)
        return "Name a column in Group By." if split == "Group" and not groups else ""

    def _add_share(self, grid: ttk.Frame, label: str, default: str, hint: str) -> Field:
        domain = NumberRange(0, 1, below_high=True, word="keep" if self.has_flags else None)
        parse = replace(ALGORITHM, label=label, domain=domain).parse
        if self.has_flags:
            default, hint = "keep", f"The rows have flags. A share, such as {default}, replaces them."
        return self.add(Field(grid, label, hint, default, parse))
