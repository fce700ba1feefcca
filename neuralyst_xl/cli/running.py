"""Carrying a command out on the workbooks that the command line names."""

from __future__ import annotations

import atexit
import gc
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from neuralyst_xl.api.batch import Batch, describe_failure, find_workbooks
from neuralyst_xl.api.files import perform_on_file
from neuralyst_xl.cli.printing import format_summary, is_debugging, print_result
from neuralyst_xl.cli.progress import on_first_interrupt, show_progress_bar, watch_training
from neuralyst_xl.commands.job import Result
from neuralyst_xl.commands.registry import Command
from neuralyst_xl.engine.training import never_stop


def run_command(
    command: Command,
    books: Any,
    sheet: str | None,
    as_json: bool,
    save_as: Path | None = None,
    overwrite: bool = False,
    dialog: bool = False,
    **given: Any,
) -> None:
    atexit.register(gc.freeze)  # Collecting numba's objects on the way out takes a sixth of a second.
    jobs, scheduler = (given.pop("jobs"), given.pop("scheduler")) if command.batch else (None, None)
    options = {name: value for name, value in given.items() if value is not None}
    paths = find_workbooks(books) if command.batch else [Path(books)]
    if save_as and (len(paths) > 1 or scheduler):
        raise click.UsageError("-o takes the results of one workbook, on this machine.")
    if dialog:
        if save_as or options["settings"]:
            raise click.UsageError("--dialog takes neither settings nor -o.")
        _open_dialog(paths[0], sheet)
        return
    if len(paths) > 1 or scheduler:
        results = _run_on_many(Batch(command.name, options, sheet), paths, jobs, scheduler, as_json)
    else:
        results = [run_on_one(command, paths[0], options, sheet, save_as, overwrite)]
        print_result(results[0], as_json)
    if not all(result["ok"] for result in results):
        raise click.exceptions.Exit(1)


def run_on_one(
    command: Command,
    path: Path,
    options: Mapping[str, Any],
    sheet: str | None,
    save_as: Path | None,
    overwrite: bool,
) -> Result:
    try:
        with watch_training() if command.trains else nullcontext(never_stop) as watcher:
            result = perform_on_file(
                command.name,
                path,
                options,
                sheet=sheet,
                save_as=save_as,
                overwrite=overwrite,
                watcher=watcher,
            )
    except Exception as error:
        if is_debugging(click.get_current_context()):
            raise
        return describe_failure(path, error)
    return result + Result([f"Saved {result['file']}"]) if command.changes_book else result


def _run_on_many(
    batch: Batch, paths: Sequence[Path], jobs: int | None, scheduler: str | None, as_json: bool
) -> list[Result]:
    results: list[Result] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        show_progress_bar("Workbooks") if not as_json else nullcontext() as draw,
    ):
        stop_file = Path(folder, "stop")
        with nullcontext() if scheduler else on_first_interrupt(stop_file.touch):
            for result in (
                batch.on_cluster(paths, scheduler) if scheduler else batch.here(paths, jobs, stop_file)
            ):
                results.append(result)
                if draw:
                    draw(len(results), len(paths), f"{len(results)} of {len(paths)}")
                if as_json or not result["ok"]:
                    print_result(result, as_json)
    if not as_json:
        click.echo(format_summary(results))
    return results


def _open_dialog(path: Path, sheet: str | None) -> None:
    from neuralyst_xl.hosts.file_host import FileHost
    from neuralyst_xl.ui.entry import open_settings

    open_settings(FileHost(path), sheet)
