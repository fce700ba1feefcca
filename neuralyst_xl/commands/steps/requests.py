"""What a sheet was asked to show. It stands beside the drawing, so that new weights can answer it again."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from neuralyst_xl.commands.job import Job
from neuralyst_xl.commands.steps.derived import Derived
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import as_text
from neuralyst_xl.sheet.area.keeping import out_of_date
from neuralyst_xl.sheet.cells.changes import Change, FreshSheet, Write
from neuralyst_xl.sheet.cells.draft import original_book
from neuralyst_xl.sheet.network.evaluation import Evaluation
from neuralyst_xl.sheet.network.network import SheetNetwork

SheetRequest = Mapping[str, Sequence[str]]  # Each option's values, as they were typed.

_COLUMN = 24  # Clear of the drawing on its left, and of the charts' data on its right.
_HEADER = "Asked for"


def record_request(sheet: str, request: SheetRequest) -> list[Change]:
    pairs = [[option, value] for option, values in request.items() for value in values]
    return [Write(sheet, 1, _COLUMN, [[_HEADER], *pairs])]


def follow_request(
    name: str, title: str, button: str, draw: Callable[[SheetNetwork, Evaluation, str, SheetRequest], object]
) -> Derived:
    """A kind of sheet whose request outlasts Reset Weights. `draw` must record the request."""

    def refresh(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
        if not (request := _read_request(kind, network, sheet)):
            raise NeuralystError("It no longer says what it was asked to show.", f"Use {button} again.")
        draw(network, evaluation, sheet, request)

    def retire(job: Job, network: SheetNetwork, sheet: str, why: str) -> None:
        kept = record_request(sheet, _read_request(kind, network, sheet))
        job.book.apply([FreshSheet(sheet, gridlines=False), *out_of_date(sheet, why), *kept])

    kind = Derived(name, title, refresh, retire)
    return kind


def _read_request(kind: Derived, network: SheetNetwork, sheet: str) -> SheetRequest:
    before = original_book(network.book)  # The earlier drawing may be on a sheet that is now the user's.
    grid = before.read(kind.sheet_in(before, network.area.sheet) or sheet)
    request: dict[str, list[str]] = {}
    if grid.value(1, _COLUMN) == _HEADER:
        for row in count(2):
            if not (option := as_text(grid.value(row, _COLUMN))):
                break
            request.setdefault(option, []).append(as_text(grid.value(row, _COLUMN + 1)))
    return request
