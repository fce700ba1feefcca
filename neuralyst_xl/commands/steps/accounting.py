"""A table's account, in words and as data. Every command that reads a table ends with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.address import column_letters
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.network.accounting import Account, account_of_network, first_text
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.sheet.parsing.values import quote
from neuralyst_xl.sheet.tables.body import NOTE, TOTAL, UNITS
from neuralyst_xl.wording import join_first

_NOT_USED = "not_used"


def with_account(job: Job, result: Result) -> Result:
    """The result, and the account of the table as the command has left it."""
    if _NOT_USED in result.data or not job.opened:
        return result
    if summary := job.opened.summary:
        return result + Result(summary.account_lines, summary.account_data)
    try:
        account = account_of_network(job.opened, job.dataset)
    except NeuralystError:  # The command needed only a part of the working area, and another part is damaged.
        return result
    return result + report_account(account)


def report_account(account: Account, *, takes_flags: bool = True) -> Result:
    rows = {why: _find_spans(rows) for why, rows in account.rows.items() if len(rows)}
    data = {
        _NOT_USED: {
            "rows": [{"why": why, "first": a, "last": b} for why, spans in rows.items() for a, b in spans],
            "columns": [
                {"why": why, "column": column_letters(column), "header": _header(account, column)}
                for column, why in account.columns.items()
            ],
        },
        "merged": [asdict(merge) for merge in account.merges],
        "case_sensitive": account.case_sensitive,
        "flags_from": account.flags_from,
    }
    lines = []
    if rows:
        may_be_data = takes_flags and rows.keys() & {UNITS, NOTE, TOTAL}
        cure = " To use such a row, type a flag in it." if may_be_data else ""
        named = (f"{_name_rows(account, spans)} ({why})" for why, spans in rows.items())
        lines.append(f"Left out: {'; '.join(named)}.{cure}")
    return Result([*lines, *_column_lines(account)], data)


def _column_lines(account: Account) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for column, why in account.columns.items():
        header = _header(account, column)
        by_reason.setdefault(why, []).append(quote(header) if header else column_letters(column))
    if by_reason:
        named = (f"{join_first(names)} ({why})" for why, names in by_reason.items())
        yield f"Columns not used: {'; '.join(named)}."
    for header in dict.fromkeys(merge.column for merge in account.merges):
        merges = [
            f"{' and '.join(map(_quote_exactly, merge.spellings[:4]))} as {quote(merge.symbol)}"
            for merge in account.merges
            if merge.column == header
        ]
        yield f'Merged in "{header}": {join_first(merges)}.'
    if account.case_sensitive:
        headers = join_first(list(map(quote, account.case_sensitive)))
        yield f"Letter case tells the symbols apart in {headers}."
    if header := account.flags_from or "":
        yield (
            f'The column "{header}" is taken as the flags that say which rows train and which test. '
            f'If it is data, name it: neuralyst setup BOOK --input "{header}".'
        )


def _quote_exactly(text: str) -> str:
    """With the spaces at its ends, which may be all that differs."""
    return f'"{text}"' if text.isprintable() and len(text) <= 40 else quote(text)


def _header(account: Account, column: int) -> str:
    table = account.table
    return table.headers.get(column) or symbol_text(account.grid.value(table.header_row, column))


def _find_spans(rows: Rows) -> list[tuple[int, int]]:
    breaks = np.flatnonzero(np.diff(rows) > 1)
    return list(
        zip(rows[np.append(0, breaks + 1)].tolist(), rows[np.append(breaks, -1)].tolist(), strict=True)
    )


def _name_rows(account: Account, spans: Sequence[tuple[int, int]]) -> str:
    first, last = spans[0][0], spans[-1][1]
    if first == last:
        text = first_text(account.grid, account.table, first)
        return f"row {first}, {quote(text)}" if any(map(str.isalpha, text)) else f"row {first}"
    return "rows " + join_first([str(a) if a == b else f"{a} to {b}" for a, b in spans])
