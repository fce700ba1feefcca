"""Asking which code page a CSV is in, with a word of it to judge by."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from tkinter import ttk

from neuralyst_xl.errors import Cancelled, NeuralystError
from neuralyst_xl.hosts.imported.book import TEXT_SUFFIXES
from neuralyst_xl.hosts.imported.csv_encoding import find_example_word, is_unicode, to_utf8
from neuralyst_xl.hosts.imported.csv_text import read_content
from neuralyst_xl.sheet.cells.conventions import CODE_PAGES
from neuralyst_xl.ui.dialogs.fields import Field, Form
from neuralyst_xl.ui.screen import px

_CHOICES = (*CODE_PAGES, "windows-1257", "windows-1258", "cp437", "cp850", "mac-roman", "utf-8", "utf-16")


def ask_encoding(title: str, path: Path) -> str | None:
    """None, with no question, for a workbook or a Unicode file."""
    if path.suffix.lower() not in TEXT_SUFFIXES or not path.is_file():
        return None
    content, guess = read_content(path), CODE_PAGES[0]
    with suppress(NeuralystError):  # The user may know what it is.
        guess = to_utf8(content, path.name, None)[1].replace("cp125", "windows-125")
    if is_unicode(guess):
        return None
    dialog = EncodingDialog(title, path.name, content, guess)
    if not dialog.ask():
        raise Cancelled
    return dialog.field.text.get()


class EncodingDialog(Form):
    def __init__(self, title: str, name: str, content: bytes, guess: str) -> None:
        super().__init__(title)
        self.file_name, self.content = name, content
        ttk.Label(self.body, text="Are these letters right?", style="Heading.TLabel").pack(anchor="w")
        self.word = ttk.Label(self.body)
        self.word.pack(anchor="w", pady=px(12))
        grid = ttk.Frame(self.body)
        grid.pack(fill="x")
        hint = f"{name} does not say which code page it is in."
        self.field = self.add(Field(grid, "Encoding", hint, guess, self._preview, _CHOICES))

    def _preview(self, encoding: str) -> str:
        try:
            self.word.configure(text=find_example_word(to_utf8(self.content, self.file_name, encoding)[0]))
        except NeuralystError as error:
            self.word.configure(text="")
            raise NeuralystError("", error.cause) from None
        return encoding
