"""Leaving a summary of a large table, so that the commands which use only the weights need not read it."""

from __future__ import annotations

from contextlib import suppress

from neuralyst_xl.commands.steps.accounting import report_account
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells.book import LARGE_SHEET
from neuralyst_xl.sheet.network.accounting import account_of_network
from neuralyst_xl.sheet.network.column_guesses import read_number_formats
from neuralyst_xl.sheet.network.network import SheetNetwork, read_network
from neuralyst_xl.sheet.network.staleness import find_table_changes
from neuralyst_xl.sheet.network.table_summary import TableSummary, write_summary


def summarise_table(network: SheetNetwork) -> None:
    """The last step of a command that has read the table."""
    if network.book.cache is None or network.summary:
        return
    if len(network.table.rows) * len(network.table.headers) < LARGE_SHEET:
        return
    with suppress(NeuralystError):
        network = read_network(network.book, network.area.sheet)  # As the next command would find it.
        if network.record and any(find_table_changes(network, network.record.model)):
            return
        account = report_account(account_of_network(network, None))
        formats = read_number_formats(network, [role.header for role in (*network.inputs, *network.targets)])
        summary = TableSummary(account.lines, account.data, formats)
        write_summary(network.book, network.area, network.table.sheet, summary)
