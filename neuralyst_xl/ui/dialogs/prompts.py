"""A form for the options that a button must ask for."""

from __future__ import annotations

import inspect
import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tkinter import filedialog, ttk
from typing import Any

from neuralyst_xl.commands.registry import Button, Command, Option, Takes
from neuralyst_xl.engine.setting_types import NumberRange, split_list
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.file_host import unused_path, users_folder
from neuralyst_xl.ui.dialogs.fields import HINT_WIDTH, Field, Form
from neuralyst_xl.ui.message_boxes import confirm
from neuralyst_xl.ui.screen import px

_FILES = (Takes.FILE_TO_READ, Takes.FILE_TO_WRITE)
_NUMBERS = {Takes.NUMBER: NumberRange(0), Takes.WHOLE_NUMBER: NumberRange(0, whole=True)}


class Prompt(Form):
    """`beside` is the workbook's file: other files are looked for, and proposed, next to it."""

    def __init__(self, button: Button, command: Command, names: Sequence[str], beside: Path | None) -> None:
        super().__init__(button.label)
        self.folder = beside.parent if beside else users_folder()
        self.stem = f"{beside.stem if beside else 'Neuralyst'} {command.name}"
        self.overwrite = False  # Whether the user agreed to replace a file.
        self.signature = inspect.signature(command.function).parameters
        tip = ttk.Label(self.body, text=button.tip or command.summary, wraplength=px(680))
        tip.pack(anchor="w", pady=(0, px(12)))
        grid = ttk.Frame(self.body)
        grid.pack(fill="x")
        options = {option.name: option for option in command.options}
        self.by_option = {options[name]: self._add_option(grid, options[name]) for name in names}
        if any(option.takes in _FILES for option in self.by_option):
            self._make_room_to_browse(grid)

    def options(self) -> dict[str, Any]:
        values = {option.name: field.value for option, field in self.by_option.items()}
        return {name: value for name, value in values.items() if value is not None}

    def enter(self) -> None:
        written = [field for option, field in self.by_option.items() if option.takes is Takes.FILE_TO_WRITE]
        taken = [field.value for field in written if self.refresh() and field.value.exists()]
        if all(confirm(self.title(), f"{path} exists. Replace it?") for path in taken):
            self.overwrite = bool(taken)
            super().enter()

    def _add_option(self, grid: ttk.Frame, option: Option) -> Field:
        default = self.signature[option.name].default
        is_needed = option.takes in (*_FILES, Takes.COLUMNS)
        required = option.required or default is inspect.Parameter.empty or is_needed
        parse = partial(self._parse, option, required)
        choices = ("No", "Yes") if option.takes is Takes.FLAG else option.choices
        label = option.name.replace("_", " ").title()
        field = self.add(Field(grid, label, option.help, self._first_text(option, default), parse, choices))
        if option.takes in _FILES:
            browse = ttk.Button(grid, text="Browse…", command=partial(self._browse, option, field))
            browse.grid(row=field.row, column=2, padx=(0, px(12)))
        return field

    def _make_room_to_browse(self, grid: ttk.Frame) -> None:
        """The Browse buttons take the hints' column, and every hint moves to the next."""
        for field in self.fields:
            field.note.grid(column=3)
        for column, width in enumerate((0, 300, 0, HINT_WIDTH + 4)):
            grid.columnconfigure(column, minsize=px(width))

    def _first_text(self, option: Option, default: object) -> str:
        if option.takes is Takes.FILE_TO_WRITE and option.suffixes:
            return unused_path(self.folder / f"{self.stem}{option.suffixes[0]}").name
        if option.takes is Takes.FLAG:
            return "Yes" if default is True else "No"
        return str(default) if isinstance(default, (str, int, float)) else next(iter(option.choices), "")

    def _parse(self, option: Option, required: bool, text: str) -> Any:
        if not text.strip():
            if required:
                raise NeuralystError("", option.help)
            return None
        if option.takes in _FILES:
            return self._file(option, text)
        read: Callable[[str], Any] = str
        wanted = "a list with commas between"
        if option.takes in _NUMBERS:
            read, wanted = _NUMBERS[option.takes].parse, _NUMBERS[option.takes].wanted
        elif option.takes is Takes.COLUMNS:
            read = split_list
        try:
            return text == "Yes" if option.takes is Takes.FLAG else read(text.strip())
        except ValueError:
            raise NeuralystError("", f"It must be {wanted}.") from None

    def _file(self, option: Option, text: str) -> Path:
        path = self.folder / text.strip().strip('"')  # Windows' Copy as Path adds the quotes.
        try:
            found = path.is_file() if option.takes is Takes.FILE_TO_READ else path.parent.is_dir()
        except OSError:
            found = False
        if not found:
            what = "file" if option.takes is Takes.FILE_TO_READ else "folder"
            raise NeuralystError("", f"There is no such {what}. Type its whole path, or use Browse.")
        fits = not option.suffixes or path.suffix.lower() in option.suffixes
        if option.takes is Takes.FILE_TO_WRITE and not fits:
            raise NeuralystError("", f"The name must end in {' or '.join(option.suffixes)}.")
        return path

    def _browse(self, option: Option, field: Field) -> None:
        chosen: str | tuple[()]
        if option.takes is Takes.FILE_TO_READ:
            chosen = browse_to_read(self, self.folder, option.suffixes)
        else:
            chosen = filedialog.asksaveasfilename(
                parent=self,
                initialdir=self.folder,
                initialfile=Path(field.text.get()).name,
                filetypes=[(f"{suffix[1:].upper()} files", suffix) for suffix in option.suffixes],
                defaultextension=next(iter(option.suffixes), ""),
                confirmoverwrite=False,  # OK asks.
            )
        if chosen:
            field.text.set(str(Path(chosen)))
            field.box.xview_moveto(1)


def browse_to_read(parent: tk.Misc, folder: Path, suffixes: Sequence[str]) -> str:
    kinds = [("Tables", tuple(suffixes))] if suffixes else []
    chosen = filedialog.askopenfilename(
        parent=parent, initialdir=folder, filetypes=[*kinds, ("All files", "*")]
    )
    return chosen or ""
