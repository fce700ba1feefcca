"""Message boxes: a result, a mistake, a question."""

from __future__ import annotations

import re
import tkinter as tk
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tkinter import font, ttk
from typing import Literal

from neuralyst_xl.commands.job import Result
from neuralyst_xl.errors import Cancelled, NeuralystError
from neuralyst_xl.hosts.host import Host
from neuralyst_xl.ui import screen
from neuralyst_xl.ui.log import log_failure
from neuralyst_xl.ui.screen import px
from neuralyst_xl.ui.window import Window, add_scroll_bar

TextMark = Literal["i", "!", "?"]
# A message names a button or a field, and then the same command or option for those who type it.
_FOR_THE_COMMAND_LINE = re.compile(r" \((neuralyst [a-z-]+ (BOOK|TABLE)[^()]*|--[a-z-]+ [A-Z]+)\)")
_COLOURS = {"i": screen.BLUE, "!": screen.RED, "?": screen.ORANGE}


class SelectableText(ttk.Frame):
    """Text that can be copied, as tall as it needs up to `most_lines`, and then scrolled."""

    def __init__(
        self, parent: tk.Misc, text: str, width: int, most_lines: int, bold: Sequence[str] = ()
    ) -> None:
        super().__init__(parent)
        text = _FOR_THE_COMMAND_LINE.sub("", text)
        measure = font.nametofont(screen.BODY).measure
        self.text = make_text_pane(self, screen.BACKGROUND)
        self.text.configure(width=width // measure("0"), spacing3=px(7), spacing2=px(2), takefocus=False)
        self.text.tag_configure("all", rmargin=px(14))
        self.text.insert("1.0", text, "all")
        self.text.tag_configure("bold", font=screen.STRONG, foreground=screen.NAVY)
        for number, line in enumerate(text.split("\n"), 1):
            if line in bold:
                self.text.tag_add("bold", f"{number}.0", f"{number}.end")
        lines = _wrapped_lines(text, width - measure("0") - px(18), most_lines, bold)
        self.text.configure(state="disabled", height=lines)


def make_result_text(parent: tk.Misc, result: Result, width: int, most_lines: int) -> SelectableText:
    """The verdict, if there is one, with its headlines in bold; then the log, in grey."""
    if not result.verdict:
        return SelectableText(parent, str(result), width, most_lines)
    log = [line for line in result.lines if line and line not in result.verdict]
    pane = SelectableText(parent, "\n".join([*result.verdict, *log]), width, most_lines, result.headlines)
    pane.text.tag_configure("log", foreground=screen.GREY)
    pane.text.tag_add("log", f"{len(result.verdict) + 1}.0", "end")
    return pane


def make_text_pane(frame: ttk.Frame, background: str) -> tk.Text:
    text = tk.Text(frame, wrap="word", font=screen.BODY, borderwidth=0, highlightthickness=0)
    text.configure(background=background, foreground=screen.INK, padx=0, pady=0)
    text.bind("<Button-1>", lambda event: text.focus_set())  # A Mac copies only from the focus.
    add_scroll_bar(frame, text)
    return text


def _wrapped_lines(text: str, width: int, most: int, bold: Sequence[str]) -> int:
    """Tk counts a text's lines only once it is on the screen, which is too late to size the window."""
    lines = 0
    for paragraph in text.split("\n")[:most]:
        used, measure = 0, font.nametofont(screen.STRONG if paragraph in bold else screen.BODY).measure
        for word in paragraph.split(" ")[:400]:
            length = measure(f"{word} ")
            if used and used + length > width:
                lines, used = lines + 1, 0
            lines, used = lines + (used + length) // width, (used + length) % width
        lines += 1
    return min(lines, most)


class MessageBox(Window):
    """`buttons` run left to right. The last is the safe one: it has the focus, and Escape means it."""

    def __init__(self, title: str, mark: TextMark, text: str | Result, buttons: tuple[str, ...]) -> None:
        super().__init__(title)
        self.answer = buttons[-1]
        size = px(32)
        badge = tk.Canvas(self.body, width=size, height=size, highlightthickness=0, bg=screen.BACKGROUND)
        badge.create_rectangle(0, 0, size, size, fill=_COLOURS[mark], width=0)
        badge.create_text(size // 2, size // 2, text=mark, fill=screen.PAPER, font=screen.HEADING)
        badge.pack(side="left", anchor="n", padx=(0, px(16)))
        result = Result([text]) if isinstance(text, str) else text
        width = px(640 if len(str(result)) > 240 else 440)
        make_result_text(self.body, result, width, most_lines=20).pack(
            side="left", anchor="n", pady=(px(5), 0)
        )
        self.first_focus = self.add_button(buttons[-1], self.destroy, accent=True)
        for label in reversed(buttons[:-1]):
            self.add_button(label, lambda label=label: self._choose(label))  # type: ignore[misc]

    def ask(self) -> str:
        self.wait()
        return self.answer

    def _choose(self, label: str) -> None:
        self.answer = label
        self.destroy()


def confirm(title: str, question: str) -> bool:
    return MessageBox(title, "?", question, ("Yes", "No")).ask() == "Yes"


def show_error(title: str, error: Exception, host: Host | None = None) -> None:
    if isinstance(error, NeuralystError):
        text = str(error)
        if host and error.sheet:
            with suppress(Exception):  # The message matters more than the selection.
                host.reveal(error.sheet, error.cell)
    elif isinstance(error, MemoryError):
        text = "There is not enough memory. Close other programs, or use fewer rows or a smaller network."
    else:
        log = log_failure(error)
        details = f"The details are in {log}" if log else repr(error)
        text = f"{title} stopped because of a fault in Neuralyst.\n{details}"
    MessageBox(title, "!", text, ("OK",)).ask()


@contextmanager
def report_errors(title: str, host: Host | None = None) -> Iterator[None]:
    """Turn whatever goes wrong into a box."""
    try:
        yield
    except Cancelled:
        pass
    except Exception as error:
        show_error(title, error, host)
