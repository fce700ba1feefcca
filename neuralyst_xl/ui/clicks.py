"""What one click of a button does: ask, run, keep, and tell."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from neuralyst_xl.api import StoredBook, perform
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import (
    BEST_SETTINGS_DIALOG,
    FORECAST_DIALOG,
    SET_UP_DIALOG,
    SURFACE_DIALOG,
    Button,
    Command,
    Takes,
    buttons,
    commands,
)
from neuralyst_xl.commands.steps.forecast_choosing import preview_forecast
from neuralyst_xl.commands.steps.preview import preview_setup
from neuralyst_xl.engine.settings import AUTOMATIC
from neuralyst_xl.engine.training import Watcher, never_stop
from neuralyst_xl.errors import Cancelled, NeuralystError
from neuralyst_xl.hosts.file_host import FileHost
from neuralyst_xl.hosts.host import Host, Selection, WriteFailed
from neuralyst_xl.hosts.open import WORKBOOK_SUFFIXES
from neuralyst_xl.sheet.cells.address import cell_name, column_letters
from neuralyst_xl.sheet.cells.conventions import Conventions
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.goals import NetworkColumns
from neuralyst_xl.sheet.network.network import open_network
from neuralyst_xl.ui.dialogs.best_settings import BestSettingsDialog
from neuralyst_xl.ui.dialogs.encoding import ask_encoding
from neuralyst_xl.ui.dialogs.forecast import ForecastDialog
from neuralyst_xl.ui.dialogs.prompts import Prompt
from neuralyst_xl.ui.dialogs.set_up import SetUpDialog
from neuralyst_xl.ui.dialogs.settings import SettingsDialog
from neuralyst_xl.ui.dialogs.starters import copy_starter
from neuralyst_xl.ui.dialogs.surface import SurfaceDialog
from neuralyst_xl.ui.guards import ensure_safe_format, lock_excel
from neuralyst_xl.ui.help import HelpWindow, topics
from neuralyst_xl.ui.log import log_failure
from neuralyst_xl.ui.main_thread import MainThreadDispatcher, MainThreadHost
from neuralyst_xl.ui.message_boxes import MessageBox, confirm, report_errors
from neuralyst_xl.ui.progress import TrainingWindow, WorkingWindow
from neuralyst_xl.ui.ribbon import HELP, STARTERS, UNDO, ribbon
from neuralyst_xl.ui.undo import ask_and_undo

if TYPE_CHECKING:
    from neuralyst_xl.hosts.excel import ExcelHost

_Answer = TypeVar("_Answer")


def click(button_id: str, host: Host, sheet: str | None = None, selection: Selection | None = None) -> None:
    """`selection` is as it was at the click, if the add-in has told us."""
    title = next((button.label for _, button in ribbon() if button.id == button_id), "Neuralyst")
    with report_errors(title, host):
        if button_id == HELP.id:
            show_help()
        elif button_id == UNDO.id:
            ask_and_undo(title, host)
        elif button_id in STARTERS:
            if copy := copy_starter(title, STARTERS[button_id]):
                host.show_file(copy)
        else:
            Click(title, host, sheet, selection).run_command(*_find_command(button_id))


def show_help() -> None:
    HelpWindow(topics(ribbon())).wait()


def _find_command(button_id: str) -> tuple[Button, Command]:
    for button, command in buttons():
        if button.id == button_id:
            return button, command
    raise NeuralystError("The ribbon is from another version.", "Run: neuralyst addin install")


class Click:
    def __init__(self, title: str, host: Host, sheet: str | None, selection: Selection | None = None) -> None:
        self.title, self.host, self.sheet = title, host, sheet
        self.dispatcher = MainThreadDispatcher()
        self.file = host if isinstance(host, FileHost) else None
        self.excel = None if self.file else cast("ExcelHost", host)
        self.worker_host = self.file or MainThreadHost(
            host, self.dispatcher, self._before_write, self._on_refusal
        )
        self.selection = selection or host.selection()
        self.training: TrainingWindow | None = None
        self.overwrite = False
        self.near = None
        if self.selection:
            self.near = self.selection.sheet, self.selection.areas[0].top, self.selection.areas[0].left

    def run_command(self, button: Button, command: Command) -> None:
        if command.name == "set" and button.dialog:
            self.change_settings([button.dialog])
            return
        with self._right_to_write() if command.changes_book else nullcontext():
            options = {
                **button.preset,
                **self._from_dialog(button, command),
                **self._ask_options(button, command),
            }
            if self.excel and command.changes_book:
                ensure_safe_format(self.title, self.excel)
            work = partial(self._perform, command.name, options)
            result = self._train(work) if command.trains else self._quietly(work)
        if self.training:
            with self.training:
                self.training.finish(result)
        else:
            written = [
                options.get(each.name) for each in command.options if each.takes is Takes.FILE_TO_WRITE
            ]
            self._tell(result, *written[:1])

    def change_settings(self, dialogs: Sequence[str]) -> None:
        with self._right_to_write():
            if not (changes := self._ask_for_settings(dialogs)):
                return
            if self.excel:
                ensure_safe_format(self.title, self.excel)
            result = self._quietly(partial(self._perform, "set", {"settings": changes}))
        # OK has said each change already, and what was left out of the table before is no news.
        if len(set(result.lines) - set(self._as_shown.lines)) > len(changes):
            self._tell(result)

    def _right_to_write(self) -> AbstractContextManager[None]:
        """It ends before the result is shown, so that a result left open holds up no other button."""
        if self.file:
            self.file.check_writable()
        return lock_excel(self.excel) if self.excel else nullcontext()

    def _train(self, work: Callable[[Watcher], Result]) -> Result:
        window = self.training = TrainingWindow(self.title)
        try:
            return self.dispatcher.run(partial(work, window.watch), window.tick)
        except BaseException:
            window.destroy()
            raise

    def _from_dialog(self, button: Button, command: Command) -> dict[str, Any]:
        if button.dialog is None:
            return {}
        if button.dialog in (BEST_SETTINGS_DIALOG, SURFACE_DIALOG):
            return self._ask_about_network(button.dialog)
        if button.dialog == FORECAST_DIALOG:
            return self._ask_about_forecast(button, command)
        if button.dialog != SET_UP_DIALOG:
            if (changes := self._ask_for_settings([button.dialog])) is None:
                raise Cancelled
            return {"settings": changes}
        if self.file:
            self.file.conventions = Conventions(ask_encoding(self.title, self.file.path))
        algorithm = AUTOMATIC if command.trains else None
        found = self._quietly(
            lambda: preview_setup(self.worker_host.open(), self.sheet, self.near, algorithm)
        )
        dialog = SetUpDialog(self.title, found, found.settings.algorithm)
        if not dialog.ask():
            raise Cancelled
        if self.file and self.file.path.suffix.lower() not in WORKBOOK_SUFFIXES:
            self.file.conventions = Conventions(self.file.conventions.encoding, dialog.locale_hints())
        return dialog.options()

    def _ask_about_forecast(self, button: Button, command: Command) -> dict[str, Any]:
        if self.file:
            self.file.conventions = Conventions(ask_encoding(self.title, self.file.path))
        preview = self._quietly(
            lambda: preview_forecast(Job(Draft(self.worker_host.open()), self.sheet, near=self.near))
        )
        if not preview:
            return self._ask_options(replace(button, ask=("steps",)), command)
        dialog = ForecastDialog(self.title, preview)
        if not dialog.ask():
            raise Cancelled
        return dialog.options()

    def _ask_about_network(self, name: str) -> dict[str, Any]:
        def read() -> Evaluation:
            return evaluate(open_network(Draft(self.worker_host.open()), self.sheet, self.near))

        evaluation = self._quietly(read)
        dialog = (
            SurfaceDialog(self.title, evaluation.model)
            if name == SURFACE_DIALOG
            else BestSettingsDialog(self.title, NetworkColumns(evaluation))
        )
        if not dialog.ask():
            raise Cancelled
        return dialog.options()

    @cached_property
    def _as_shown(self) -> Result:
        """The network before the command."""
        return self._quietly(partial(self._perform, "show", {}))

    def _ask_for_settings(self, dialogs: Sequence[str]) -> dict[str, str] | None:
        dialog = SettingsDialog(dialogs, self._as_shown["settings"])
        return dialog.changes() if dialog.ask() else None

    def _ask_options(self, button: Button, command: Command) -> dict[str, Any]:
        names, options = list(button.ask), {}
        if button.selection and self.selection:
            options[button.selection[0]] = _selected(self.selection, button.selection[1])
        elif button.selection:
            names.insert(0, button.selection[0])
        if not names:
            return options
        prompt = Prompt(button, command, names, self.host.path)
        if not prompt.ask():
            raise Cancelled
        self.overwrite = prompt.overwrite
        return options | prompt.options()

    def _tell(self, result: Result, written: Path | None = None) -> None:
        is_table = written and written.suffix.lower() in (*WORKBOOK_SUFFIXES, ".csv")
        offer = ("Open the File",) if is_table else ()
        if result.lines and MessageBox(self.title, "i", result, (*offer, "OK")).ask() in offer and written:
            self.host.show_file(written)

    def _quietly(self, work: Callable[[], _Answer]) -> _Answer:
        with WorkingWindow(self.title) as window:
            return self.dispatcher.run(work, window.tick)

    def _before_write(self) -> None:
        if self.training:
            self.training.freeze("Writing to the workbook…")

    def _on_refusal(self, error: NeuralystError) -> None:
        """A cell that was left in edit mode must not cost an hour's training."""
        if isinstance(error, WriteFailed):
            log_failure(error)
        elif not (self.training and self.training.history):
            raise error
        text = f"The results could not be written yet.\n{error}"
        if MessageBox(self.title, "!", text, ("Discard the Results", "Try Again")).ask() != "Try Again":
            raise Cancelled

    def _perform(self, name: str, options: Mapping[str, Any], watcher: Watcher = never_stop) -> Result:
        """Runs on the worker thread."""
        host, ask = self.worker_host, partial(self.dispatcher.call, confirm, self.title)
        book = host.open()
        result = perform(
            name,
            book,
            options,
            sheet=self.sheet,
            near=self.near,
            watcher=watcher,
            confirm=ask,
            overwrite=self.overwrite,
        )
        if commands()[name].changes_book:
            was_imported = book.is_new
            if self.file and result.show:
                cast(StoredBook, book).activate(result.show)
            host.keep(book)
            if self.file and was_imported:
                result += Result([f"Your table is unchanged. The work goes on in {self.file.path.name}."])
        if result.show:
            host.reveal(result.show)
        return result


def _selected(selection: Selection, part: str) -> object:
    first = selection.areas[0]
    if part == "columns":
        columns = (column for area in selection.areas for column in range(area.left, area.right + 1))
        return [column_letters(column) for column in dict.fromkeys(columns)]
    if part == "rows":
        return ",".join(f"{area.top}:{area.bottom}" for area in selection.areas)
    return first.top if part == "row" else cell_name(first.top, first.left)
