"""The Set Up dialog's list of columns, in which roles and kinds are changed."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from tkinter import ttk

from neuralyst_xl.commands.steps.preview import ColumnPreview
from neuralyst_xl.ui import screen
from neuralyst_xl.ui.screen import px
from neuralyst_xl.ui.window import add_scroll_bar

# Each choice with the key that makes it.
CHOICES = {
    "Role": {"Input": "i", "Target": "t", "Ignore": "g"},
    "Kind": {"Number": "n", "Symbol": "s", "Date": "d", "Text": "x"},
}
_WIDTHS = {"Column": 180, "Role": 70, "Kind": 75, "Distinct": 80, "Values": 320}


class ColumnList(ttk.Frame):
    """A list, and not a row of boxes for each column, since a table may have thousands."""

    def __init__(
        self, parent: tk.Misc, columns: Sequence[ColumnPreview], changed: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.columns, self.changed = columns, changed
        self.chosen = [{"Role": column.role, "Kind": column.kind} for column in columns]
        self.touched: dict[str, set[int]] = {facet: set() for facet in CHOICES}
        self.tree = self._add_tree()
        self.current = {facet: tk.StringVar(self) for facet in CHOICES}
        self._add_choices()
        for index in range(len(columns)):
            self.tree.insert("", "end", iid=index)
            self._fill(index)
        first = next(iter(self._with_role("Target")), 0)
        if columns:
            self.tree.selection_set(first)
            self.tree.focus(first)
            self.after_idle(self.tree.see, first)

    def headers(self, role: str) -> list[str]:
        return [self.columns[index].header for index in self._with_role(role)]

    def told(self, facet: str, choice: str) -> list[str]:
        """The columns that the user gave this choice. The command guesses the rest, from TRAIN rows alone."""
        return [
            self.columns[i].header for i in sorted(self.touched[facet]) if self.chosen[i][facet] == choice
        ]

    def choose(self, facet: str, choice: str, event: object = None) -> None:
        if choice == "Target":
            # Whoever names a target means "instead". Several are named by selecting them together.
            self._set(self._with_role("Target"), "Role", "Input")
        self._set([int(index) for index in self.tree.selection()], facet, choice)
        self._show_current()
        self.changed()

    def _with_role(self, role: str) -> list[int]:
        return [index for index, chosen in enumerate(self.chosen) if chosen["Role"] == role]

    def _set(self, indexes: list[int], facet: str, choice: str) -> None:
        self.touched[facet].update(indexes)
        for index in indexes:
            column, chosen = self.columns[index], self.chosen[index]
            chosen[facet] = choice
            if index not in self.touched["Kind"]:
                chosen["Kind"] = _kind_as(chosen["Role"], column)
            self._fill(index)

    def _add_tree(self) -> ttk.Treeview:
        frame = ttk.Frame(self)
        frame.pack(fill="x")
        room = max(3, (self.winfo_screenheight() - px(520)) // px(27))
        height = min(max(len(self.columns), 3), room, 12)
        tree = ttk.Treeview(frame, columns=list(_WIDTHS), show="headings", height=height)
        for name, width in _WIDTHS.items():
            tree.heading(name, text=name, anchor="w")
            tree.column(name, width=px(width))
        tree.tag_configure("Target", font=screen.STRONG, foreground=screen.BLUE)
        tree.tag_configure("Ignore", foreground=screen.GREY)
        tree.bind("<<TreeviewSelect>>", lambda event: self._show_current())
        tree.bind("<Control-a>", lambda event: tree.selection_set(tree.get_children()))
        tree.bind("<Shift-Up>", lambda event: self._extend_selection(tree.prev(tree.focus())))
        tree.bind("<Shift-Down>", lambda event: self._extend_selection(tree.next(tree.focus())))
        add_scroll_bar(frame, tree)
        return tree

    def _extend_selection(self, row: str) -> str:
        """Tk's own list selects several rows only with the mouse."""
        if row:
            self.tree.selection_add(row)
            self.tree.focus(row)
            self.tree.see(row)
        return "break"

    def _add_choices(self) -> None:
        row = ttk.Frame(self)
        row.pack(fill="x", pady=(px(8), 0))
        ttk.Label(row, text="Selected columns").grid(row=0, column=0, sticky="w")
        row.columnconfigure(0, minsize=px(162))
        for facet, choices in CHOICES.items():
            group = ttk.Frame(row)
            group.grid(row=0, column=row.grid_size()[0], padx=(0, px(16)))
            for choice, key in choices.items():
                action = partial(self.choose, facet, choice)
                button = ttk.Radiobutton(group, text=choice, value=choice, variable=self.current[facet])
                button.configure(command=action, style="Toggle.TButton", width=7, takefocus=False)
                button.configure(underline=choice.lower().index(key))
                button.pack(side="left", padx=(0, px(4)))
                for typed in (key, key.upper()):
                    self.tree.bind(typed, action)

    def _fill(self, index: int) -> None:
        column, chosen = self.columns[index], self.chosen[index]
        values = column.why if column.why and chosen["Role"] == "Ignore" else column.examples
        self.tree.item(index, tags=chosen["Role"])
        cells = {"Column": column.header, **chosen, "Distinct": f"{column.count:,}", "Values": values}
        for name, text in cells.items():
            self.tree.set(index, name, " ".join(text.split()))

    def _show_current(self) -> None:
        for facet, variable in self.current.items():
            among = {self.chosen[int(index)][facet] for index in self.tree.selection()}
            variable.set(among.pop() if len(among) == 1 else "mixed")


def _kind_as(role: str, column: ColumnPreview) -> str:
    """A column of 0 and 1 is a Number as an input but a Symbol as a target, so a new role may unsettle it."""
    unsettled = ("Number", "Date", "Text") if role == "Target" else ("Symbol",)
    has_moved = (role == "Target") != (column.role == "Target")
    return "Auto" if has_moved and column.kind in unsettled else column.kind
