"""Putting a Calculator in a workbook, over an earlier one, with nothing of the user's lost."""

from __future__ import annotations

from collections.abc import Mapping

from neuralyst_xl.engine.encoding.notation import DAYS, MOMENTS, Notation
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import as_text
from neuralyst_xl.sheet.area.working_area import name_on
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area, cell_name
from neuralyst_xl.sheet.cells.book import Book
from neuralyst_xl.sheet.cells.changes import Change, Clear, Content, DefineName, Formula
from neuralyst_xl.sheet.cells.draft import original_book
from neuralyst_xl.sheet.cells.formulas.tokens import find_mentions
from neuralyst_xl.sheet.cells.snapshot import Cell, digest_of, snapshot_cells
from neuralyst_xl.sheet.network.column_guesses import read_number_formats
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.views.calculator.calculator import Calculator
from neuralyst_xl.views.calculator.input_blocks import choose_starting_value
from neuralyst_xl.views.page import BLOCK_WIDTH

INPUTS_NAME, OUTPUTS_NAME = "Calculator_Inputs", "Calculator_Outputs"
WARNING_ROW = 4
_OUR_CELLS = ("Calculator_Blocks", "Calculator_Layers")  # The rest of the sheet is the user's.
_HELP = "Type in the yellow cells. Training keeps them, and whatever you put right of these blocks."
_HELP_ALONE = "Type in the yellow cells, and the prediction follows."
_DATE_FORMATS = {DAYS: styles.DAY_FORMAT, MOMENTS: styles.MOMENT_FORMAT}


def plan_calculator(
    network: SheetNetwork, sheet: str, graph: InferenceGraph, typed_on: str | None = None
) -> Calculator:
    """`typed_on` is the earlier Calculator, whose typed inputs are taken over."""
    book = network.book
    typed = _read_typed(book, typed_on) if typed_on else {}
    if typed_on != sheet:
        typed = {label: _drop_local_link(content) for label, content in typed.items()}
    calculator = Calculator(sheet, graph, typed, _read_formats(network, graph), book.dates_from_1904)
    users = book.read(sheet)
    for area in _find_old_areas(book, sheet):
        users = users.without(area)
    for area in _list_areas(calculator):
        if taken := users.first_filled(area):
            cause = "The Calculator has grown, and would cover this cell."
            raise NeuralystError(
                cause, "Move it, and use Make Live Formulas again.", sheet, cell_name(*taken)
            )
    return calculator


def write_calculator_alone(book: Book, network: SheetNetwork, graph: InferenceGraph, source: str) -> None:
    """Into a new workbook's one sheet. What was typed in the network's own Calculator stays behind."""
    calculator = Calculator(book.sheets()[0], graph, {}, _read_formats(network, graph), book.dates_from_1904)
    write_calculator(book, calculator, source, None, _HELP_ALONE)


def write_calculator(
    book: Book, calculator: Calculator, source: str, earlier: str | None, help_line: str = _HELP
) -> None:
    """It takes over the names of the `earlier` Calculator, so that formulas which use them stay current."""
    page, sheet = calculator.page, calculator.page.sheet
    page.add_title("Calculator", help_line, source)
    starts = calculator.inputs.column(BLOCK_WIDTH)  # By these, a typed input is known.
    page.fill_down(starts, map(choose_starting_value, calculator.columns), styles.HIDDEN)
    changes: list[Change] = [Clear(sheet, area) for area in _find_old_areas(book, sheet)]
    changes += page.list_changes(is_fresh=not changes and not book.read(sheet).columns)
    changes += [
        DefineName(name, sheet, area, sheet)
        for name, area in zip(_OUR_CELLS, _list_areas(calculator), strict=True)
    ]
    scope = _choose_scope(book, sheet, earlier)
    changes += [
        DefineName(INPUTS_NAME, sheet, calculator.inputs, scope),
        DefineName(OUTPUTS_NAME, sheet, calculator.outputs, scope),
    ]
    book.apply(changes)


def digest_calculator(book: Book, sheet: str, formulas: Mapping[Cell, str]) -> str:
    """Of our blocks alone, without the input cells: a redraw leaves all else as it is."""
    grid, inputs = book.read(sheet), _find_inputs(book, sheet)
    ours = {
        cell: held
        for area in _find_old_areas(book, sheet)
        for cell, held in snapshot_cells(grid, formulas, area).items()
        if not (inputs and inputs.contains(*cell))
    }
    return digest_of(ours, sheet)


def loses_typed_input(book: Book, sheet: str, graph: InferenceGraph) -> bool:
    """Whether something is typed for an input that the network no longer has."""
    typed = {label for label, content in _read_typed(book, sheet).items() if content is not None}
    return bool(typed - {encoding.label for encoding in graph.inputs})


def _list_areas(calculator: Calculator) -> tuple[Area, Area]:
    page, layers = calculator.page, [block.area for block in calculator.layers]
    widest = max(area.right for area in layers)
    return Area(1, 1, page.blocks[-1].bottom, BLOCK_WIDTH), Area(
        layers[0].top - 2, 1, layers[-1].bottom, widest
    )


def _find_old_areas(book: Book, sheet: str) -> list[Area]:
    names = (name_on(book, sheet, name) for name in _OUR_CELLS)
    return [name.area for name in names if name and name.area]


def _choose_scope(book: Book, sheet: str, earlier: str | None) -> str | None:
    """The first Calculator's names belong to the workbook, and a later one's to its own sheet."""
    if name_on(book, sheet, INPUTS_NAME):
        return sheet
    wanted, others = (INPUTS_NAME.casefold(), OUTPUTS_NAME.casefold()), set(book.sheets()) - {sheet, earlier}
    shared = (name for name in book.names() if name.name.casefold() in wanted and name.scope is None)
    return sheet if any(name.sheet in others for name in shared) else None


def _find_inputs(book: Book, sheet: str) -> Area | None:
    named = (name for name in book.names() if name.name.casefold() == INPUTS_NAME.casefold())
    return next((name.area for name in named if name.sheet == sheet), None)


def _read_typed(book: Book, sheet: str) -> dict[str, Content]:
    """What the user has put in the input cells, by their labels. A link to another cell stays a link."""
    book = original_book(book)
    area = _find_inputs(book, sheet)
    if not area:
        return {}
    links = book.formulas(sheet, area)
    left = min(ours.left for ours in (*_find_old_areas(book, sheet), area))
    rows = book.read(sheet).block(area._replace(left=left, right=max(area.left, left + BLOCK_WIDTH - 1)))
    typed: dict[str, Content] = {}
    for row, cells in enumerate(rows, area.top):
        label, value, started_as = as_text(cells[0]), cells[area.left - left], cells[BLOCK_WIDTH - 1]
        if (row, area.left) in links:
            typed[label] = Formula(links[row, area.left], value)
        elif value is None or as_text(value) != as_text(started_as):
            typed[label] = value
    return typed


def _drop_local_link(content: Content) -> Content:
    """A link within the earlier sheet would point at other cells on this one."""
    if isinstance(content, Formula) and any(
        each.sheet is None for each in find_mentions(content.text).ranges
    ):
        return content.value
    return content


def _show_unit(notation: Notation) -> str:
    return "General" + "".join(f"\\{letter}" for letter in f" {notation.unit or notation.currency}")


def _read_formats(network: SheetNetwork, graph: InferenceGraph) -> dict[str, str]:
    """Dates, percentages and money look as they do in the table."""
    names = {encoding.name for encoding in graph.encodings if not encoding.kind.holds_strings}
    by_key = read_number_formats(network, names)
    formats = {name: by_key.get(header_key(name), "General") for name in names}
    dates = {  # The table may hold them as text.
        each.name: _DATE_FORMATS[each.notation.kind]
        for each in graph.encodings
        if each.name in names and each.notation and each.notation.kind in _DATE_FORMATS
    }
    units = {  # Or as "62 kg" and "$40". A colleague must see which unit to type in.
        each.name: _show_unit(each.notation)
        for each in graph.inputs
        if each.name in names and each.notation and (each.notation.unit or each.notation.currency)
    }
    return (
        units | dates | {name: shown for name, shown in formats.items() if shown not in styles.PLAIN_FORMATS}
    )
