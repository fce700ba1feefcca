"""The ways into the windows. Tk is imported only when one must open."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.host import Host, Selection
from neuralyst_xl.ui.ribbon import ribbon

__all__ = ["flash_window", "open_panel", "open_settings", "press", "ribbon", "show_startup_error"]

_FLASH_MILLISECONDS = 1000


def press(button_id: str, host: Host, selection: Selection | None = None) -> None:
    """Everything for one click of a button. What goes wrong is shown in a box, and not raised."""
    run = _event_loop()
    from neuralyst_xl.ui.clicks import click

    run(lambda: click(button_id, host, selection=selection))


def open_settings(host: Host, sheet: str | None = None) -> None:
    """All the settings dialogs, as tabs. This is for the command line, so what goes wrong is raised."""
    run = _event_loop()
    from neuralyst_xl.ui.clicks import Click
    from neuralyst_xl.ui.dialogs.settings import DIALOGS

    run(lambda: Click("Neuralyst Settings", host, sheet).change_settings(DIALOGS))


def open_panel(path: Path | None) -> None:
    """The panel, on a file or else on Excel's active workbook, until it is closed."""
    run = _event_loop()
    from neuralyst_xl.ui.panel import ButtonPanel

    run(lambda: ButtonPanel(path).wait())


def show_startup_error(error: Exception) -> None:
    """Show a failure that came before any button could be pressed."""
    run = _event_loop()
    from neuralyst_xl.ui.message_boxes import show_error

    run(lambda: show_error("Neuralyst", error))


def flash_window() -> None:
    """For the self-test: open a window, and close it again."""
    run = _event_loop()
    from neuralyst_xl.ui.progress import WorkingWindow

    def flash() -> None:
        seen = []
        window = WorkingWindow("Neuralyst Self-Test")
        window.show()
        window.after(_FLASH_MILLISECONDS, lambda: seen.append(window.winfo_viewable()))
        window.after(_FLASH_MILLISECONDS, window.destroy)
        window.wait_window()
        if not any(seen):
            raise NeuralystError("The window did not appear.", "Run: neuralyst addin doctor")

    run(flash)


def _event_loop() -> Callable[[Callable[[], None]], None]:
    if not (find_spec("_tkinter") and find_spec("tkinter")):
        raise NeuralystError(
            "Windows need Tk, and this Python does not have it.",
            "Use a Python from python.org, or add Tk: python-tk in Homebrew, python3-tk in Debian.",
        )
    from neuralyst_xl.ui.screen import run

    return run
