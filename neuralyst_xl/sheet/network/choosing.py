"""Which table of a workbook is meant."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.forecast_record import forecast_sheets
from neuralyst_xl.sheet.area.working_area import WorkingArea, area_sheets, read_area, sheets_of
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.network.network import Near, data_grid, find_table, is_table_of
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.detect import can_join, find_tables, join_tables, table_around
from neuralyst_xl.sheet.tables.table import Table


@dataclass(frozen=True)
class FoundTable:
    table: Table
    area: WorkingArea | None = None  # Of the network that it already has.


def choose_table(book: Book, sheet: str | None, near: Near, headers: Sequence[str] = ()) -> FoundTable:
    """The one table that has `headers`; among several, the one at the active cell, or the one with flags."""
    wanted = set(map(header_key, headers))
    found = _list_tables(book, sheet, near, wanted)
    if not found:
        where = f'The sheet "{sheet}"' if sheet else "This file"
        raise NeuralystError(f"{where} has no table.", "Put the data in columns, with a header above each.")
    if all(_headers_among(each.table, wanted) != wanted for each in found):
        widened = [_with_neighbours(book, each, found, wanted) for each in found]
        found = [
            each
            for index, each in enumerate(widened)
            if each.area or not any(_is_same(each.table, other.table) for other in widened[:index])
        ]
    matches = [len(_headers_among(each.table, wanted)) for each in found]
    found = [each for each, count in zip(found, matches, strict=True) if count == max(matches)]
    if near:
        found = [each for each in found if near[0] in _sheets(book, each)] or found
        found = [each for each in found if _is_at(each.table, near)] or found
    found = (
        [each for each in found if each.area] or [each for each in found if each.table.mode_column] or found
    )
    found = [each for each in found if len(each.table.headers) > 1] or found  # Not a sheet of notes.
    if len(found) > 1 and wanted and not max(matches):
        found[0].table.column_named(headers[0])  # A misspelt header is likelier than a letter.
    if len(found) > 1:
        listed = ", ".join(f"{each.table.sheet}!{each.table.area}" for each in found[:10])
        example = f"{found[0].table.sheet}!{str(found[0].table.area).split(':')[0]}"
        raise NeuralystError(
            f"There are several tables: {listed}.",
            f'Select a cell in the one that you mean (neuralyst setup BOOK --sheet "{example}").',
        )
    if not found[0].table.headers:
        found[0].table.column_named("")
    return found[0]


def _headers_among(table: Table, wanted: set[str]) -> set[str]:
    return wanted & set(table.columns_by_key)


def _is_same(one: Table, other: Table) -> bool:
    return (one.sheet, one.area) == (other.sheet, other.area)


def _with_neighbours(
    book: Book, one: FoundTable, found: Sequence[FoundTable], wanted: set[str]
) -> FoundTable:
    """Columns that are named together are one table's, though an empty column parts them."""
    table = one.table
    if one.area and table.mode_column and _headers_among(table, wanted):
        free = wanted.difference(*(_headers_among(other.table, wanted) for other in found if other.area))
        grid, known = data_grid(book, table.sheet), [*table.headers.values(), *free]
        return FoundTable(
            table_around(grid, table.sheet, table.header_row, table.mode_column, known), one.area
        )
    for other in found:
        adds_columns = _headers_among(table, wanted) and _headers_among(other.table, wanted) - _headers_among(
            table, wanted
        )
        if adds_columns and not other.area and can_join(table, other.table):
            table = join_tables(data_grid(book, table.sheet), table, other.table)
    return FoundTable(table, one.area)


def _is_at(table: Table, near: tuple[str, int, int]) -> bool:
    sheet, row, column = near
    return sheet == table.sheet and table.area.contains(row, column)


def _sheets(book: Book, candidate: FoundTable) -> set[str]:
    return {candidate.table.sheet} | (sheets_of(book, candidate.area.sheet) if candidate.area else set())


def _list_tables(book: Book, only_on: str | None, near: Near, wanted: set[str]) -> list[FoundTable]:
    areas = [read_area(book, sheet) for sheet in area_sheets(book)]
    tables = [find_table(book, area) for area in areas]
    networks = [FoundTable(table, area) for table, area in zip(tables, areas, strict=True) if table]
    orphans = [area for table, area in zip(tables, areas, strict=True) if not table]
    derived = {sheet for area in areas for sheet in sheets_of(book, area.sheet) - {area.sheet}}
    derived |= forecast_sheets(book) - {only_on}
    derived -= {each.table.sheet for each in networks}
    found = [each for each in networks if not only_on or only_on in _sheets(book, each)]
    fitting = (each.table for each in found if _headers_among(each.table, wanted) == wanted)
    if not orphans and any(len(table.headers) > 1 and (not near or _is_at(table, near)) for table in fitting):
        return found  # No table without a network would be preferred.
    for sheet in [only_on] if only_on else book.sheets():
        if sheet in derived and not orphans:
            continue
        for table in find_tables(data_grid(book, sheet), sheet):
            adopted = next((area for area in orphans if is_table_of(area, table)), None)
            is_known = any(n.table.sheet == sheet and n.table.area.overlaps(table.area) for n in networks)
            if not is_known and (adopted or sheet not in derived):
                found.append(FoundTable(table, adopted))
    return [each for each in found if each.table.headers] or found
