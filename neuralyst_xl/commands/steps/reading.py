"""The options that say how a table is written, and what a command tells of how it read one."""

from __future__ import annotations

from neuralyst_xl.commands.job import Result
from neuralyst_xl.commands.registry import Option, Takes
from neuralyst_xl.sheet.cells.conventions import CODE_PAGES
from neuralyst_xl.sheet.cells.grid import Grid

ENCODING_OPTION = Option(
    "encoding",
    Takes.TEXT,
    "The encoding of a CSV, such as utf-8 or windows-1250.",
    choices=("auto", "utf-8", *CODE_PAGES),
)
TEXT_OPTIONS = (
    Option(
        "decimal",
        Takes.TEXT,
        "The decimal mark of text such as 1.234: point or comma.",
        choices=("auto", "point", "comma"),
    ),
    Option(
        "date_order",
        Takes.TEXT,
        "The order of text such as 01/02/2024: dmy or mdy.",
        choices=("auto", "dmy", "mdy"),
    ),
)
READING_OPTIONS = (ENCODING_OPTION, *TEXT_OPTIONS)


def reading_settings(grid: Grid) -> dict[str, str]:
    """The settings that keep what the user said, or what a CSV showed before its text became cells."""
    locale = grid.hints.told.otherwise(grid.origin.locale) if grid.origin else grid.hints.told
    settings = {"decimal-mark": locale.decimal, "date-order": locale.date_order}
    return {key: value for key, value in settings.items() if value}


def describe_encoding(grid: Grid) -> Result:
    origin = grid.origin
    if not origin or not origin.word:
        return Result()
    line = f'The file was read as {origin.encoding}, which gives "{origin.word}".'
    if origin.is_encoding_guessed:
        line += " If those letters are wrong, choose another encoding (--encoding NAME)."
    return Result([line], {"encoding": origin.encoding})
