"""`neuralyst addin`."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import click

from neuralyst_xl.cli.printing import DEBUG_OPTION
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.ui.log import log_failure, log_path


@click.group()
def addin() -> None:
    """Install, check or remove the Neuralyst tab in Excel."""


@addin.command(params=[DEBUG_OPTION])
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Only build the add-in, into this folder. This works on any system.",
)
def install(folder: Path | None) -> None:
    """Add the Neuralyst tab to Excel. It will start this Python."""
    from neuralyst_xl.addin import install as installer

    paths = installer.add_in_paths(folder=folder)
    installer.install(paths)
    click.echo("\n".join(f"Wrote {path}" for path in paths))
    if folder is None:
        from neuralyst_xl.addin import doctor as checkup
        from neuralyst_xl.addin.sample_book import warm_up

        click.echo("Compiling the training code, so that the first click is quick...")
        warm_up()
        _run_checks(checkup.installation_checks())
        click.echo("Restart Excel, open the Neuralyst tab, and click Open Sample.")


@addin.command(params=[DEBUG_OPTION])
def remove() -> None:
    """Take the Neuralyst tab out of Excel. Your workbooks keep their networks."""
    from neuralyst_xl.addin import install as installer

    removed = installer.remove(installer.add_in_paths())
    click.echo("\n".join(f"Removed {path}" for path in removed) or "The add-in is not installed.")


@addin.command(params=[DEBUG_OPTION])
def doctor() -> None:
    """Find out why the tab is missing or its buttons fail. Have a workbook open in Excel."""
    from neuralyst_xl.addin import doctor as checkup

    if log_path().exists():
        click.echo(f"Earlier failures are in {log_path()}")
    _run_checks([*checkup.installation_checks(), ("Excel answers", checkup.check_excel_answers)])


@addin.command(params=[DEBUG_OPTION])
def selftest() -> None:
    """Take a sample through your Excel, and end with a text that you can paste into a report."""
    from neuralyst_xl.addin import selftest as trial
    from neuralyst_xl.addin.selftest_text import format_report

    # Excel cannot open two workbooks of one name, and an earlier one may still be open.
    path = Path(tempfile.gettempdir(), f"neuralyst-selftest-{time.time_ns() // 1_000_000}.xlsx")
    version, lines = "(not reached)", []

    def steps() -> Iterator[tuple[str, Callable[[], None]]]:
        hosts = []

        def open_sample() -> None:
            nonlocal version
            hosts.append(trial.open_sample_in_excel(path))
            version = hosts[0].excel_version()

        yield "Excel opens the sample", open_sample
        if hosts:
            yield from trial.list_checks(hosts[0], path)
            click.echo(
                "The sample is still open. Look at its sheets and charts, and close it without saving."
            )

    for title, check in steps():
        click.echo(f"Trying: {title}", err=True)
        lines.append(_run_check(title, check))
    click.echo(f"\nTo report the result, paste all that follows.\n\n{format_report(version, lines)}")
    _exit_if_failed(lines)


def _run_checks(checks: Iterable[tuple[str, Callable[[], None]]]) -> None:
    lines = []
    for title, check in checks:
        lines.append(_run_check(title, check))
        click.echo(lines[-1])
    _exit_if_failed(lines)


def _run_check(title: str, check: Callable[[], None]) -> str:
    try:
        check()
    except NeuralystError as error:
        return f"FAILED  {title}\n        {error}"
    except Exception as error:
        return f"FAILED  {title}\n        {error!r} (see {log_failure(error)})"
    return f"ok      {title}"


def _exit_if_failed(lines: Iterable[str]) -> None:
    if any(line.startswith("FAILED") for line in lines):
        raise click.exceptions.Exit(1)
