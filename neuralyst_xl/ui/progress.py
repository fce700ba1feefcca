"""What shows while a command runs: the training window, or a plain sign of life."""

from __future__ import annotations

import time
from dataclasses import replace
from tkinter import ttk

from neuralyst_xl.commands.job import Result
from neuralyst_xl.engine.training import Progress
from neuralyst_xl.ui import screen
from neuralyst_xl.ui.curve import ErrorCurves
from neuralyst_xl.ui.message_boxes import make_result_text
from neuralyst_xl.ui.screen import px
from neuralyst_xl.ui.window import Window

_WIDTH = 680
_SECONDS_BETWEEN_DRAWINGS = 0.1


class WorkingWindow(Window):
    """Appears only if the command takes long enough for a person to wonder."""

    stays_on_top = False

    def __init__(self, title: str, text: str = "Working…") -> None:
        super().__init__(title)
        self.due = time.monotonic() + 0.7
        ttk.Label(self.body, text=text).pack(anchor="w", pady=(0, px(10)))
        self.bar = ttk.Progressbar(self.body, mode="indeterminate", length=px(360))
        self.bar.pack()

    def tick(self) -> None:
        if time.monotonic() > self.due and self.state() == "withdrawn":
            self.show()
        self.bar.step()

    def escape(self) -> None:
        """Such a command has no point at which it could stop."""

    enter = escape


class TrainingWindow(Window):
    """It opens with the first progress, so after any question. Until then a WorkingWindow stands in."""

    stays_on_top = False

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.history: list[Progress] = []
        self.drawn: Progress | None = None
        self.next_drawing = 0.0
        self.stopping = self.finished = self.has_only_symbols = False
        self.status = ttk.Label(self.body, text="Training…", style="Heading.TLabel")
        self.status.pack(anchor="w")
        self.figures = self._add_figures()
        self.curves = ErrorCurves(self.body, px(_WIDTH), px(230))
        self.curves.pack()
        self.bar = ttk.Progressbar(self.body, mode="indeterminate")
        self.bar.pack(fill="x", pady=(px(12), 0))
        self.close = self.add_button("Close", self.destroy, accent=True)
        self.close.state(["disabled"])
        self.stop = self.add_button("Stop", self.escape)
        self.first_focus = self.stop
        self.hint = ttk.Label(self.footer, text="Stop keeps what has been learned.", style="Hint.TLabel")
        self.hint.pack(side="left")
        self.waiting = WorkingWindow(title, "Getting ready…")

    def destroy(self) -> None:
        self.waiting.destroy()
        super().destroy()

    def watch(self, progress: Progress) -> bool:
        """The command's watcher. It runs on the worker thread, so it touches no widget."""
        self.has_only_symbols |= progress.has_only_symbols
        if self.history and (
            progress.epoch < self.history[-1].epoch or progress.unit != self.history[-1].unit
        ):
            self.history = [progress]
        else:
            self.history.append(progress)
        return self.stopping

    def tick(self) -> None:
        if not self.history:
            if self.waiting.winfo_exists():
                self.waiting.tick()
        elif self.history[-1] is not self.drawn and time.monotonic() >= self.next_drawing:
            self._draw()
            self._open()
            self.next_drawing = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS

    def freeze(self, why: str) -> None:
        """Say why the window will not answer: the main thread is about to wait for Excel."""
        self.drawn = next(iter(self.history[-1:]), None)
        self.status.configure(text=why)
        self.stop.state(["disabled"])
        self._open()
        self.update()

    def finish(self, result: Result) -> None:
        """Put the result above the curves, and wait until it has been read."""
        self._open()
        if result.history:  # It is finer than what the watcher heard, but may be thinned short of the end.
            last = result.history[-1]
            end = result.data.get("epochs", 0) if last.unit == "epoch" else 0
            self.history = [*result.history, replace(last, epoch=max(last.epoch, end))]
        if result.history or (self.history and self.history[-1].unit != "step"):
            self._draw()
        else:  # A backtest trains several networks in turn, so its curve was only a sign of life.
            self.figures[0][0].master.destroy()
            self.curves.destroy()
        self.finished = True
        self.status.configure(text="Stopped" if self.stopping else "Finished")
        self.bar.destroy()
        self.hint.destroy()
        room = (self.winfo_screenheight() - self.winfo_reqheight() - px(100)) // px(25)
        pane = make_result_text(self.body, result, px(_WIDTH), most_lines=max(3, min(room, 14)))
        pane.pack(after=self.status, pady=(px(8), 0))
        self.stop.state(["disabled"])
        self.close.state(["!disabled"])
        self.keep_on_screen()
        self.stays_on_top = not self.owner
        self.come_to_front()
        self.close.focus_force()
        self.wait_window()

    def escape(self) -> None:
        if self.finished:
            self.destroy()
            return
        self.stopping = True
        self.status.configure(text="Stopping…")
        self.stop.state(["disabled"])

    def enter(self) -> None:
        self.close.invoke()

    def _open(self) -> None:
        if self.waiting.winfo_exists():
            self.waiting.destroy()
            self.show()

    def _add_figures(self) -> list[tuple[ttk.Label, ttk.Label]]:
        row = ttk.Frame(self.body)
        row.pack(fill="x", pady=px(10))
        names = ("Epoch", "TRAIN error", "VALIDATE error", "Rows right", "Rows wrong")
        colours = (screen.INK, screen.BLUE, screen.ORANGE, screen.INK, screen.INK)
        figures = []
        for column, (name, colour) in enumerate(zip(names, colours, strict=True)):
            caption = ttk.Label(row, text=name, style="Hint.TLabel")
            figure = ttk.Label(row, text="–", style="Strong.TLabel", foreground=colour)
            caption.grid(row=0, column=column, sticky="w")
            figure.grid(row=1, column=column, sticky="w")
            row.columnconfigure(column, minsize=px((220, 120, 140, 100, 100)[column]))
            figures.append((caption, figure))
        return figures

    def _draw(self) -> None:
        history = self.history[:]
        now = self.drawn = history[-1]
        if not self.stopping:
            self.status.configure(text="Training…")
        self.bar.configure(mode="determinate", maximum=max(now.epoch_limit, 1), value=now.epoch)
        self.figures[0][0].configure(text=now.unit.capitalize())
        texts = [f"{now.epoch:,} of {now.epoch_limit:,}"]
        texts += ["" if error is None else f"{error:.4f}" for error in (now.train_error, now.validate_error)]
        counts = (now.right, now.wrong) if self.has_only_symbols else (None, None)
        texts += ["" if count is None else f"{count:,}" for count in counts]
        for (caption, figure), text in zip(self.figures, texts, strict=True):
            figure.configure(text=text)
            caption.grid() if text else caption.grid_remove()
        self.curves.draw(history)
