"""The ribbon's buttons in a window of their own, for a file or for Excel's active workbook."""

from __future__ import annotations

import sys
import tkinter as tk
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from tkinter import ttk

from neuralyst_xl.commands.registry import Button
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.file_host import FileHost, users_folder
from neuralyst_xl.hosts.host import Host
from neuralyst_xl.hosts.open import IMPORTED_SUFFIXES, WORKBOOK_SUFFIXES
from neuralyst_xl.ui.availability import WHY_NOT, Need, find_needs_met, get_need
from neuralyst_xl.ui.clicks import click, show_help
from neuralyst_xl.ui.dialogs.prompts import browse_to_read
from neuralyst_xl.ui.dialogs.starters import copy_starter
from neuralyst_xl.ui.message_boxes import report_errors
from neuralyst_xl.ui.ribbon import HELP, MAIN, STARTERS, ribbon
from neuralyst_xl.ui.screen import px
from neuralyst_xl.ui.window import Window

_MAY_HAVE_EXCEL = sys.platform in ("win32", "darwin")
_ANY_SHEET = "Any sheet"
_VIEW_TIP = "Open the file in your spreadsheet. Close it there before you press another button."
_COLUMNS = 3
_LINES_IN_A_COLUMN = 13
_COLUMN_WIDTH = 232


class ButtonPanel(Window):
    stays_on_top = False

    def __init__(self, path: Path | None) -> None:
        super().__init__("Neuralyst")
        self.file = FileHost(path) if path else None
        self.is_working = False
        self.controls: list[ttk.Widget] = []
        self.needs: dict[ttk.Widget, Need] = {}
        self.needs_met = set(Need)
        self.heading = ttk.Label(self.body, style="Heading.TLabel", width=1)
        self.heading.pack(fill="x")
        self.detail = ttk.Label(self.body, style="Hint.TLabel", width=1)
        self.detail.pack(fill="x", pady=(px(2), px(10)))
        self._add_top_row()
        ttk.Separator(self.body).pack(fill="x", pady=(px(12), 0))
        self.footer.configure(height=px(48))
        self.footer.pack_propagate(False)
        self.tip = ttk.Label(self.footer, style="Hint.TLabel", wraplength=px(_COLUMNS * _COLUMN_WIDTH))
        self.tip.pack(anchor="w")
        self._add_main_buttons()
        self._add_groups()
        self._describe()
        self.bind("<FocusIn>", self._notice_changes)
        self.unbind("<Escape>")  # One Escape too many in a dialog must not close the panel.

    def enter(self) -> None:
        """Only a button that has the focus answers Enter."""

    def escape(self) -> None:
        if not self.is_working:
            self.destroy()

    def _add_top_row(self) -> None:
        row = ttk.Frame(self.body)
        row.pack(fill="x")
        self.first_focus = self._control(
            row, "Choose File…", "Work on a workbook or a CSV.", self._choose_file
        )
        self.view = self._control(row, "View File", _VIEW_TIP, self._view_file)
        if _MAY_HAVE_EXCEL:
            tip = "Work on the workbook that is in front in Excel."
            self._control(row, "Work in Excel", tip, partial(self._work_on, None))
        self.sheet = ttk.Combobox(row, state="readonly", width=16, postcommand=self._list_sheets)
        self.sheet.set(_ANY_SHEET)
        self._enlist(self.sheet, "The sheet to work on, if the file has several tables or networks.")
        for control in self.controls:
            control.pack(side="left", padx=(0, px(8)))
        self._control(row, HELP.label, HELP.tip, show_help).pack(side="right")

    def _add_main_buttons(self) -> None:
        rows = ttk.Frame(self.body)
        rows.pack(fill="x", pady=(px(14), 0))
        rows.columnconfigure(tuple(range(_COLUMNS)), weight=1, uniform="main")
        for place, button in enumerate(button for group, button in ribbon() if group == MAIN):
            row, column = divmod(place, _COLUMNS)
            control = self._add_button(rows, button, "Main.Accent.TButton")
            control.grid(row=row, column=column, sticky="ew", padx=(px(8) if column else 0, 0), pady=px(4))

    def _add_groups(self) -> None:
        columns, room = ttk.Frame(self.body), 0
        columns.pack()
        for group, members in groupby(ribbon(), key=lambda pair: pair[0]):
            if group in (MAIN, HELP.group):
                continue
            buttons = [button for _, button in members]
            if len(buttons) + 1 > room:
                column, room = ttk.Frame(columns), _LINES_IN_A_COLUMN
                column.pack(side="left", anchor="n", padx=(px(8) if columns.pack_slaves() else 0, 0))
                column.columnconfigure(0, minsize=px(_COLUMN_WIDTH))
            room -= len(buttons) + 1
            heading = ttk.Label(column, text=group, style="Strong.TLabel")
            heading.grid(sticky="w", pady=(px(12), px(2)))
            for button in buttons:
                self._add_button(column, button, "Minor.TButton").grid(sticky="ew", pady=px(1))

    def _add_button(self, parent: ttk.Frame, button: Button, style: str) -> ttk.Button:
        control = self._control(parent, button.label, button.tip, partial(self._press, button))
        control.configure(style=style)
        self.needs[control] = get_need(button)
        return control

    def _control(self, parent: ttk.Frame, label: str, tip: str, action: Callable[[], None]) -> ttk.Button:
        button = ttk.Button(parent, text=label, command=partial(self._do, label.rstrip("…"), action))
        self._enlist(button, tip)
        return button

    def _enlist(self, control: ttk.Widget, tip: str) -> None:
        self.controls.append(control)
        for event in ("<Enter>", "<FocusIn>"):
            control.bind(event, lambda event: self._show_tip(control, tip))
        control.bind("<Leave>", lambda event: self.tip.configure(text=""))

    def _show_tip(self, control: ttk.Widget, tip: str) -> None:
        need = self.needs.get(control, Need.NOTHING)
        self.tip.configure(text=tip if need in self.needs_met else f"{WHY_NOT[need]} {tip}")

    def _notice_changes(self, event: tk.Event[tk.Misc]) -> None:
        """Another program may have given the file a network while the panel was behind it."""
        if event.widget is self and not self.is_working:
            self._describe()

    def _do(self, title: str, action: Callable[[], None]) -> None:
        self.is_working, focus = True, self.focus_lastfor()
        self._describe()
        with report_errors(title):
            action()
        self.is_working = False
        self._describe()
        (focus or self).focus_force()

    def _press(self, button: Button) -> None:
        if button.id not in STARTERS:
            click(button.id, self._host(), None if self.sheet.get() == _ANY_SHEET else self.sheet.get())
        elif copy := copy_starter(button.label, STARTERS[button.id]):
            if self.file or not _MAY_HAVE_EXCEL:
                self._work_on(copy)  # Opening it in a spreadsheet would lock it against the next button.
            else:
                FileHost(copy).show_file(copy)

    def _host(self) -> Host:
        if self.file:
            return self.file
        from neuralyst_xl.hosts.excel import ExcelHost

        return ExcelHost.active()

    def _choose_file(self) -> None:
        folder = self.file.path.parent if self.file else users_folder()
        if chosen := browse_to_read(self, folder, (*WORKBOOK_SUFFIXES, *IMPORTED_SUFFIXES)):
            self._work_on(Path(chosen))

    def _view_file(self) -> None:
        if self.file:
            self.file.show_file(self.file.path)

    def _work_on(self, path: Path | None) -> None:
        self.file = FileHost(path) if path else None
        self.sheet.set(_ANY_SHEET)

    def _list_sheets(self) -> None:
        try:
            sheets = self._host().open().sheets()
        except NeuralystError:  # The next button will say why.
            sheets = []
        self.sheet.configure(values=[_ANY_SHEET, *sheets])

    def _describe(self) -> None:
        if self.file:
            heading, detail = (
                self.file.path.name,
                f"Each button saves this file, in the folder {self.file.path.parent.name}.",
            )
        elif _MAY_HAVE_EXCEL:
            heading, detail = "Excel", "The buttons work on the workbook that is in front in Excel."
        else:
            heading, detail = "No file yet", "Choose a workbook or a CSV, or press Open Sample."
        self.heading.configure(text=heading)
        self.detail.configure(text=detail)
        if not self.is_working:
            self.needs_met = self._find_needs_met()
        for control in self.controls:
            is_usable = not self.is_working and (self.file or control not in (self.view, self.sheet))
            is_ready = self.needs.get(control, Need.NOTHING) in self.needs_met
            control.state(["!disabled" if is_usable and is_ready else "disabled"])

    def _find_needs_met(self) -> set[Need]:
        """Excel is not asked: the workbook in front may change at any time, and a busy Excel would block."""
        if self.file:
            return find_needs_met(self.file.path)
        return set(Need) if _MAY_HAVE_EXCEL else {Need.NOTHING}
