"""The command line: the registry's commands, and the few that take no workbook."""

from __future__ import annotations

import importlib
import io
import sys

import click

from neuralyst_xl.cli.options import build_click_command
from neuralyst_xl.cli.printing import DEBUG_OPTION, is_debugging
from neuralyst_xl.commands.registry import AMERICAN, commands
from neuralyst_xl.errors import NeuralystError

_OWN_MODULES = ("demo", "samples", "addin", "panel")
_FIRST = ("demo", "fit", "forecast", "predict", "explain", "optimise", "formulas", "panel")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_FIRST, *commands(), *_OWN_MODULES]))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in _OWN_MODULES:
            return getattr(importlib.import_module(f"{__name__}.{name}"), name)
        name = AMERICAN.get(name, name)
        return build_click_command(commands()[name]) if name in commands() else None

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if is_debugging(ctx):
                raise
            unexpected = f"Unexpected {error!r}. Run the command with --debug to see where it failed."
            raise click.ClickException(
                str(error) if isinstance(error, NeuralystError) else unexpected
            ) from None


@click.group(cls=_Commands, params=[DEBUG_OPTION], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="neuralyst-xl")
def neuralyst() -> None:
    """Neural networks in your workbook.

    \b
    To see it work:      neuralyst demo
    On your own table:   neuralyst fit TABLE --target COLUMN
    For a forecast:      neuralyst forecast TABLE --target COLUMN --steps 12
    With buttons:        neuralyst panel TABLE
    For Excel's ribbon:  neuralyst addin install
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A header may hold letters that the console has not.
    neuralyst(prog_name="neuralyst", windows_expand_args=False)
