"""What Set Up has made of a table, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from neuralyst_xl.commands.steps.role_guesses import GuessedRoles
from neuralyst_xl.engine.settings import AUTOMATIC
from neuralyst_xl.sheet.area.roles import DATE, SYMBOL, TEXT, ColumnRole
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.wording import join_first, join_quoted

_KIND_WORDS = {SYMBOL: " (symbols)", DATE: " (dates)", TEXT: " (text)"}


def describe_setup(network: SheetNetwork, guessed: GuessedRoles) -> list[str]:
    table, span = network.table, network.table.area
    inputs = _name_all(network.inputs) or "only its own lags"
    lines = [
        f'The network for the table at {table.sheet}!{span} is on the sheet "{network.area.sheet}".',
        f"Target: {_name_all(network.targets)}. Inputs: {inputs}.",
        *(f'Ignored "{guessed.roles[column].header}": {why}.' for column, why in guessed.why_ignored.items()),
        *(_describe_codes(guessed.roles[column].header, why) for column, why in guessed.why_codes.items()),
        *(_describe_doubt(guessed.roles[column].header) for column in guessed.may_be_codes),
        *describe_plain_dates(network),
    ]
    # Excel's Sort stops at an empty column, and would part rows from their flags.
    beside = (network.grid.column(c).between(span.top, span.bottom) for c in range(span.left, span.right))
    if not table.holder and not all(map(len, beside)):
        lines.append(f"The table has a break among its columns: to sort it, select all of {span} first.")
    return lines


def describe_plain_dates(network: SheetNetwork) -> Iterator[str]:
    """What the papers' coding leaves out of a date. The account of the table names the text left out."""
    dates, algorithm = [r.header for r in network.inputs if r.kind == DATE], network.settings.algorithm
    if dates and algorithm != AUTOMATIC:
        yield (
            f"{algorithm} takes {join_quoted(dates)} as a count of days. "
            "Only Automatic adds the season, weekday and hour."
        )


def _describe_codes(header: str, why: str) -> str:
    return (
        f'Took the numbers in "{header}" as symbols: {why}. '
        f'If they are amounts, make its kind Number in Set Up Network, or give --number "{header}".'
    )


def _describe_doubt(header: str) -> str:
    return (
        f'Took the numbers in "{header}" as amounts, though they look like codes. '
        f'If they are, use Automatic, and make its kind Symbol or give --symbol "{header}".'
    )


def _name_all(roles: Sequence[ColumnRole]) -> str:
    return join_first([role.header + _KIND_WORDS.get(role.kind, "") for role in roles])
