"""Filling our columns, without writing over what the user has put in them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neuralyst_xl.engine.arrays import Mask
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.roles import roles_as_trained
from neuralyst_xl.sheet.area.working_area import area_sheets
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Format, Style, WriteColumn
from neuralyst_xl.sheet.cells.draft import original_book
from neuralyst_xl.sheet.cells.grid import Cells, Kind, Rows, Value, unite_rows
from neuralyst_xl.sheet.network.column_guesses import number_format_of
from neuralyst_xl.sheet.network.dataset import read_dataset
from neuralyst_xl.sheet.network.evaluation import Evaluation, predict_rows
from neuralyst_xl.sheet.network.network import SheetNetwork, read_network
from neuralyst_xl.sheet.network.new_columns import add_columns
from neuralyst_xl.sheet.network.output_columns import OutputColumn, list_output_columns, list_reason_columns
from neuralyst_xl.sheet.network.own_columns import (
    NOTE,
    PREDICTION,
    PROBABILITY,
    REASONS,
    OwnColumn,
    claim_columns,
    headers_for,
    own_columns,
    with_outputs,
)
from neuralyst_xl.sheet.network.rows_to_predict import write_row_notes
from neuralyst_xl.sheet.network.typed_cells import (
    NOTHING,
    are_equal,
    are_on_record,
    formula_rows,
    left_in_place,
    make_record,
    move_aside,
)
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.sheet.tables.table import Table


def _list_kept_reasons(network: SheetNetwork, evaluation: Evaluation) -> tuple[list[OutputColumn], list[str]]:
    """Those that Explain has added; or none, and a line, if they cannot be worked out any more."""
    held = {own.holds for own in own_columns(network.book, network.table, network.roles)}
    kept = [output for output in list_reason_columns(evaluation) if output.holds in held]
    try:
        return kept if kept and evaluation.explanation else [], []
    except NeuralystError as error:
        return [], [f"The reasons are left empty. {error.cause}"]


@dataclass(frozen=True)
class _Contents:
    """What one of our columns holds in the data rows."""

    ours: Rows
    typed: Cells
    formulas: Rows  # Always the user's, and always left where they are.


class _Recogniser:
    """A cell is ours if the column's record has its value, or if the stored weights give it for its row."""

    def __init__(self, network: SheetNetwork, rows: Rows) -> None:
        self._network, self._rows = network, rows
        self._grid = network.book.read(network.table.sheet)

    @cached_property
    def _earlier(self) -> Evaluation | None:
        return _evaluate_as_found(self._network.book, self._network.area.sheet)

    def contents(self, own: OwnColumn) -> _Contents:
        network = self._network
        formulas = formula_rows(network.book, network.table.sheet, own.column, self._rows)
        cells = self._grid.column(own.column).at(self._rows)
        cells = cells[(cells.kinds != Kind.EMPTY) & ~np.isin(cells.rows, formulas)]
        is_ours = np.zeros(len(cells), bool)
        if len(cells) and own.record != NOTHING:
            is_ours = are_on_record(network, self._grid, own, cells)
            if not is_ours.all():
                is_ours[~is_ours] = self._are_recomputed(own, cells[~is_ours])
        return _Contents(cells.rows[is_ours], cells[~is_ours], formulas)

    def _are_recomputed(self, own: OwnColumn, cells: Cells) -> Mask:
        if earlier := self._earlier:
            for output in (*list_output_columns(earlier), *list_reason_columns(earlier)):
                if output.holds == own.holds:
                    with suppress(NeuralystError):  # Too many rows for reasons.
                        return are_equal(self._grid, cells, earlier.dataset.rows, output.values())
        return np.zeros(len(cells), bool)


def _evaluate_as_found(book: Book, area_sheet: str) -> Evaluation | None:
    """By the weights that the workbook had when the command began; None if there were none that run."""
    book = original_book(book)
    if area_sheet not in area_sheets(book):
        return None
    try:
        network = read_network(book, area_sheet)
        if not network.record:
            return None
        network.set_roles(roles_as_trained(network.roles, network.record.model))
        model, dataset = network.record.model, read_dataset(network)
        model = replace(model, settings=network.settings.as_trained(model.settings))
        return predict_rows(network, dataset, model)
    except NeuralystError:
        return None


def write_outputs(network: SheetNetwork, evaluation: Evaluation) -> list[str]:
    """Fill our columns, adding those that are missing and emptying those that are no longer used.

    Gives lines that say where the user's own cells are.
    """
    book, dataset = network.book, evaluation.dataset
    reasons, lines = _list_kept_reasons(network, evaluation)
    wanted = {output.holds: output for output in (*list_output_columns(evaluation), *reasons)}
    cell_styles = {holds: _choose_style(book, network.table, output) for holds, output in wanted.items()}
    pairs = [(output.target.name, output.suffix) for output in wanted.values()]
    recogniser = _Recogniser(network, unite_rows(dataset.rows, dataset.left_alone))
    owned = claim_columns(network, network.roles, pairs)
    table, recorded = network.table, []
    filled = {own.holds: own for own in owned}
    for own in (own for own in owned if not own.is_live):
        held = recogniser.contents(own)
        if own.holds not in wanted or filled[own.holds] is not own:
            lines += _empty(book, table, own, held)
            recorded.append(replace(own, record=NOTHING))
            continue
        if len(held.typed):
            lines.append(move_aside(network, own, held.typed))
        lines += left_in_place(own.header, own.column, held.formulas)
        output, old = wanted[own.holds], unite_rows(held.ours, held.typed.rows)
        rows, values = _without(dataset.rows, output.values(), held.formulas)
        _erase(book, table, own.column, np.setdiff1d(old, rows, assume_unique=True))
        is_empty = not len(old) and not len(held.formulas)
        _fill(book, table, own.column, rows, values, cell_styles[own.holds], is_empty=is_empty)
        are_symbols = own.suffix == PREDICTION and output.target.is_symbol
        recorded.append(replace(own, record=make_record(network, own, rows, values, are_symbols)))
    network.set_roles(with_outputs(network.roles, recorded))
    return lines


def empty_outputs(network: SheetNetwork, rows: Rows) -> list[str]:
    """Remove our values from these rows, and no others. Gives lines, as `write_outputs` does."""
    recogniser, lines = _Recogniser(network, rows), []
    owned = own_columns(network.book, network.table, network.roles)
    owned = [own for own in owned if not own.is_live]
    for own in owned:
        lines += _empty(network.book, network.table, own, recogniser.contents(own))
    network.set_roles(with_outputs(network.roles, [replace(own, record=NOTHING) for own in owned]))
    return lines


def write_predictions(book: Book, evaluation: Evaluation, with_reasons: bool = False) -> list[str]:
    """Fill columns of another table, of which we keep no record.

    So columns that have our headers are used only if none of their cells would change.
    """
    table, rows = evaluation.dataset.table, evaluation.dataset.rows
    wanted = [*list_output_columns(evaluation), *(list_reason_columns(evaluation) if with_reasons else ())]
    grid, columns = book.read(table.sheet), table.columns_by_key
    data_rows = unite_rows(rows, evaluation.dataset.left_alone)
    cell_styles = [_choose_style(book, table, output) for output in wanted]

    def is_free(header: str, output: OutputColumn) -> bool:
        if not (column := columns.get(header_key(header))):
            return True
        cells = grid.column(column).at(data_rows)
        is_same = are_equal(grid, cells[cells.kinds != Kind.EMPTY], rows, output.values()).all()
        return bool(is_same) and not len(formula_rows(book, table.sheet, column, data_rows))

    choices = zip(*(headers_for(output.target.name, output.suffix) for output in wanted), strict=True)
    headers = next(choice for choice in choices if all(map(is_free, choice, wanted)))
    missing = [header for header in headers if header_key(header) not in columns]
    columns |= dict(zip(map(header_key, missing), add_columns(book, table, missing), strict=True))
    for header, output, style in zip(headers, wanted, cell_styles, strict=True):
        column = columns[header_key(header)]
        is_empty = not grid.column(column).at(rows).kinds.any()
        _fill(book, table, column, rows, output.values(), style, is_empty=is_empty)
        if output.suffix == NOTE:
            write_row_notes(book, table.sheet, column, table.passed_over)
    if header_key(headers[0]) == wanted[0].holds:
        return []
    return [
        "The table has columns that are headed like ours and hold other values. They are as they were, "
        f'and this network\'s outputs are in "{headers[0]}".'
    ]


def _without(rows: Rows, values: Sequence[Value], skipped: Rows) -> tuple[Rows, Sequence[Value]]:
    if not len(skipped):
        return rows, values
    indexes = np.flatnonzero(~np.isin(rows, skipped))
    return rows[indexes], [values[index] for index in indexes.tolist()]


def _fill(
    book: Book,
    table: Table,
    column: int,
    rows: Rows,
    values: Sequence[Value],
    style: Style | None,
    *,
    is_empty: bool,
) -> None:
    if is_empty and style:  # Once: after that the look is the user's.
        book.apply([Format(table.sheet, Area(int(rows[0]), column, int(rows[-1]), column), style)])
    if len(rows) and (not is_empty or any(value is not None for value in values)):
        book.apply([WriteColumn(table.sheet, column, rows, values)])


def _empty(book: Book, table: Table, own: OwnColumn, held: _Contents) -> list[str]:
    _erase(book, table, own.column, held.ours)
    return left_in_place(own.header, own.column, unite_rows(held.typed.rows, held.formulas))


def _erase(book: Book, table: Table, column: int, rows: Rows) -> None:
    if len(rows):
        book.apply([WriteColumn(table.sheet, column, rows, [None] * len(rows))])


def _choose_style(book: Book, table: Table, output: OutputColumn) -> Style | None:
    """Numbers are shown as their target's are, unless that would show too many digits or too few."""
    target = output.target
    if output.suffix in (NOTE, REASONS):
        return None
    if output.suffix.startswith(PROBABILITY):
        return Style(number_format="0.0%", fill=styles.PALE_BLUE)
    own_format = "General"
    for column, header in table.headers.items():
        if header_key(header) == header_key(target.name):
            own_format = number_format_of(book, table, column)
    if own_format in ("General", "@") and target.notation:
        own_format = target.notation.number_format
    if own_format in styles.PLAIN_FORMATS:
        own_format = "General" if target.is_symbol else styles.number_format_for(target.high - target.low)
    return Style(
        number_format=own_format, fill=styles.PALE_BLUE, align="center" if target.is_symbol else None
    )
