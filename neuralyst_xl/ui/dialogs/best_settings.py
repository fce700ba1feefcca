"""Find Best Settings: a goal, limits or a fixed value for each column, with no syntax to learn."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable, Iterator
from tkinter import ttk

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.network.goals import NetworkColumns, parse_problem
from neuralyst_xl.ui.dialogs.fields import Form
from neuralyst_xl.ui.screen import px
from neuralyst_xl.wording import join_first, shorten

ANY, FIXED = "Anything", "Fixed at"
_OPTIONS = {
    "Highest": "maximise",
    "Lowest": "minimise",
    "Near to": "aim",
    "Likely to be": "maximise",
    "Unlikely to be": "minimise",
    "Must be": "limit",
    "Must not be": "limit",
    FIXED: "fix",
}
_WITHOUT_VALUE = (ANY, "Highest", "Lowest")
_HEADINGS = ("Column", "Should be", "Value", "At least", "At most", "In the TRAIN rows")
_ROWS_IN_VIEW = 14


class ColumnWish:
    """One row of the dialog."""

    def __init__(
        self, grid: ttk.Frame, columns: NetworkColumns, name: str, changed: Callable[[], object]
    ) -> None:
        self.name, self._changed = name, changed
        self.wish, self.value = tk.StringVar(grid, ANY), tk.StringVar(grid)
        self.low, self.high = tk.StringVar(grid), tk.StringVar(grid)
        is_number, is_target = not columns.columns[name].kind.holds_strings, name in columns.targets
        if is_number:
            wishes = ["Highest", "Lowest", "Near to" if is_target else FIXED]
        else:
            wishes = ["Likely to be", "Unlikely to be", "Must be"] if is_target else [FIXED]
            wishes.append("Must not be")
        symbols = columns.list_symbols(name)
        self._value_box = (
            ttk.Combobox(grid, textvariable=self.value, values=symbols, width=12, state="readonly")
            if symbols
            else ttk.Entry(grid, textvariable=self.value, width=14)
        )
        wish_box = ttk.Combobox(
            grid, textvariable=self.wish, values=[ANY, *wishes], width=13, state="readonly"
        )
        self._value_box.lift()  # Tab follows the stacking order.
        seen = columns.word_range(name) if is_number else shorten(join_first(symbols), 28)
        widgets: list[tk.Widget | None] = [
            ttk.Label(grid, text=shorten(name, 26) + (" (target)" if is_target else "")),
            wish_box,
            self._value_box,
            *(
                ttk.Entry(grid, textvariable=end, width=10) if is_number else None
                for end in (self.low, self.high)
            ),
            ttk.Label(grid, text=seen, style="Hint.TLabel"),
        ]
        row = grid.grid_size()[1]
        for column, widget in enumerate(widgets):
            if widget:
                widget.grid(row=row, column=column, sticky="ew", padx=(0, px(10)), pady=px(2))
        self._value_box.state(["disabled"])
        for text in (self.wish, self.value, self.low, self.high):
            text.trace_add("write", self._follow)

    @property
    def lacks_value(self) -> bool:
        return self.wish.get() not in _WITHOUT_VALUE and not self.value.get().strip()

    def list_options(self) -> Iterator[tuple[str, str]]:
        """As the command line would give them."""
        if (wish := self.wish.get()) != ANY:
            sign = "<>" if wish == "Must not be" else "="
            yield (
                _OPTIONS[wish],
                self.name + ("" if wish in _WITHOUT_VALUE else sign + self.value.get().strip()),
            )
        for sign, end in ((">=", self.low), ("<=", self.high)):
            if end.get().strip():
                yield "limit", self.name + sign + end.get().strip()

    def _follow(self, *details: object) -> None:
        self._value_box.state(["disabled" if self.wish.get() in _WITHOUT_VALUE else "!disabled"])
        self._changed()


class BestSettingsDialog(Form):
    def __init__(self, title: str, columns: NetworkColumns) -> None:
        super().__init__(title, ok_label="Find")
        self._columns = columns
        advice = (
            "Give at least one column a goal. Any column may also have limits, and an input may be fixed.\n"
            "Inputs are taken as settings. If one is a measured result, Fit again with it as a target."
        )
        self.add_heading("What should the settings achieve?", advice)
        canvas = tk.Canvas(self.body, highlightthickness=0, background=self["background"])
        grid = ttk.Frame(canvas)
        for column, heading in enumerate(_HEADINGS):
            ttk.Label(grid, text=heading, style="Hint.TLabel").grid(row=0, column=column, sticky="w")
        self.wishes = {name: ColumnWish(grid, columns, name, self.refresh) for name in columns.columns}
        self.first_focus = grid.grid_slaves(1, 1)[0]
        self._show_in(canvas, grid)

    def options(self) -> dict[str, list[str]]:
        options: dict[str, list[str]] = {}
        for wish in self.wishes.values():
            for option, text in wish.list_options():
                options.setdefault(option, []).append(text)
        return options

    def find_form_problem(self) -> str:
        for wish in self.wishes.values():
            if wish.lacks_value:
                return f"Give {wish.name} a value."
        if not self.options().keys() & {"maximise", "minimise", "aim"}:
            return "Choose a goal for one column, such as Highest."
        try:
            parse_problem(self._columns, self.options())
        except NeuralystError as error:
            return str(error)
        return ""

    def _show_in(self, canvas: tk.Canvas, grid: ttk.Frame) -> None:
        """A long list scrolls."""
        canvas.create_window(0, 0, window=grid, anchor="nw")
        grid.update_idletasks()
        width, height = grid.winfo_reqwidth(), grid.winfo_reqheight()
        in_view = min(1.0, _ROWS_IN_VIEW / len(self.wishes))
        canvas.configure(width=width, height=round(height * in_view), scrollregion=(0, 0, width, height))
        canvas.pack(side="left")
        if in_view < 1:
            bar = ttk.Scrollbar(self.body, command=canvas.yview)
            bar.pack(side="left", fill="y")
            canvas.configure(yscrollcommand=bar.set)
