"""Frustrated Synapse through the commands."""

import openpyxl
import pytest

from neuralyst_xl.api import perform
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.cells.address import Area
from tests.support.excel.engines import start
from tests.support.reports import edit, made_up, printed_text, set_up, trained

BOXES = "Frustrated Synapse"
AND = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0, 0, 0, 1]}
XOR = AND | {"y": [0, 1, 1, 0]}
FIRST_ROW = 5  # Below the header and the SYMBOL, MIN and MAX rows.


def weight_cells(workbook):
    rows = list(workbook["Neuralyst"].iter_rows(max_col=8))
    top = [row[0].value for row in rows].index("Weights") + 1
    return [cell for row in rows[top:] for cell in row if cell.value is not None]


def weights(book):
    return [cell.value for cell in weight_cells(openpyxl.load_workbook(book.path))]


def type_weights(book, values):
    def change(workbook):
        for cell, value in zip(weight_cells(workbook), values, strict=False):
            cell.value = value

    edit(book.path, change)


def and_box(folder, states="Unknown"):
    settings = {"algorithm": BOXES, "hidden-layers": "none", "row-order": "Sheet", "states": states}
    book = set_up(folder, AND, settings=settings)
    book.reset()
    type_weights(book, [1000] * 5)
    return book


def traced(book):
    """The filled cells of each of the Trace sheet's rows, by the first of them. The topmost wins."""
    rows = (
        [cell for cell in row if cell.value is not None] for row in openpyxl.load_workbook(book.path)["Trace"]
    )
    return {row[0].value: row[1:] for row in reversed(list(rows)) if row}


def values(cells):
    return [cell.value for cell in cells]


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ("Known", [[1000, 1010, 1000, 1010, 1010], [990, 1010, 990, 1010, 1000]]),
        ("Unknown", [[1000, 1020, 1000, 1020, 1020], [980, 1010, 980, 1010, 990]]),
    ],
)
def test_the_and_example_can_be_stepped_through_in_a_workbook(tmp_path, states, expected):
    book = and_box(tmp_path, states)
    for after_epoch in expected:
        result = book.train(epochs=1)
        assert weights(book) == after_epoch
    assert result["train"]["wrong"] == 0
    assert "Wrong rows 0 Pain 0 Firing count 1" in printed_text(book.path, "Neuralyst")
    book.unpack()
    assert "a off a on b off b on bias" in printed_text(book.path, "Unpacked weights")


def test_the_trace_of_a_box_that_should_have_fired(tmp_path):
    book = and_box(tmp_path)
    assert "does not fire (net +0), which is wrong" in str(book.trace(row=FIRST_ROW + 3))
    rows = traced(book)
    assert values(rows["Output neuron"]) == [0, 0, 0, 1, 20, 60, "(+ − 0)"]
    assert ["▲" in cell.number_format for cell in rows["Output neuron"][1:4]] == [False, True, True]
    assert (
        rows["Output neuron"][1].fill.fgColor
        == rows["Primed"][0].fill.fgColor
        != rows["Ready"][0].fill.fgColor
    )
    assert values(rows["Network state Z"]) == ["Z1", "Z1", "Z2"]
    assert [values(rows[line]) for line in ("a on", "b on", "bias")] == [[1000, 10, 10, 20, 1020]] * 3
    assert "set the output neuron to primed" in printed_text(book.path, "Trace")
    assert weights(book) == [1000] * 5


def test_the_trace_of_a_box_that_should_not_have_fired(tmp_path):
    book = and_box(tmp_path)
    book.train(epochs=1)
    book.trace(row=FIRST_ROW)
    assert values(traced(book)["Output neuron"]) == [20, 1, -1, 0, -10, -10, "(0)"]
    assert values(traced(book)["Output state O"]) == ["Z stands still."]
    book.train(epochs=1)
    assert "does not fire (net -50), which is right" in printed_text(book.path, "Trace")


def test_faster_pulses_reach_the_hidden_neurons(tmp_path):
    book = set_up(tmp_path, XOR, settings={"algorithm": BOXES, "hidden-layers": "2"})
    book.reset()
    type_weights(book, [1100] * 5 + [900] * 5 + [1000] * 3)
    book.trace(row=FIRST_ROW + 1)
    assert values(traced(book)["Hidden 1"]) == [
        300,
        *(1, -1, 0, 1, -1, 0, 1, -1, 0, 300, "(+ − 0)"),
        *(1, -1, 0, 0, 1, -1, 0, 0, 1, -2, 294, "(+ − 0 0)"),
        *(1, -1, 0, 1, -1, 0, 1, -1, 0, -3, 291, "(+ − 0)"),
    ]
    assert values(traced(book)["Hidden 2"])[-3:] == [8, -276, "(0)"]
    assert values(traced(book)["Output state O"])[0].startswith("Z repeats every 9 ticks")


def test_a_trace_before_any_training_stores_no_weights(tmp_path):
    book = set_up(tmp_path, XOR, settings={"algorithm": BOXES})
    assert book.trace()["row"] == FIRST_ROW
    assert "Hidden 32" in traced(book)
    assert weights(book) == []


def test_the_excel_host_draws_the_trace_that_a_file_gets(tmp_path, request):
    book = set_up(tmp_path, XOR, settings={"algorithm": BOXES})
    host = start("windows", request).open(book.path)
    perform("trace", host.open(), {"row": FIRST_ROW + 1})
    book.trace(row=FIRST_ROW + 1, save_as=tmp_path / "headless.xlsx")
    area = Area.parse("A1:AP80")
    assert host.open().read("Trace").block(area) == open_book(book.path).read("Trace").block(area)


def test_what_cannot_be_traced_is_refused(tmp_path):
    columns = made_up(60, 3) | {"MODE": ["TRAIN"] * 59 + ["PREDICT"]}
    columns["colour"][-1] = "pink"
    book = trained(tmp_path, columns, BOXES, settings={"rows-per-pattern": 2})
    for row, message in (
        (1, "Row 1 is not one of the table's examples"),
        (10**30, "is not one of the table's examples"),
        (FIRST_ROW, "too few rows above it"),
        (FIRST_ROW + 59, 'D64: Row 64 has a "colour" that training never saw'),
    ):
        with pytest.raises(NeuralystError, match=message):
            book.trace(row=row)
    with pytest.raises(NeuralystError, match="the Algorithm is Backpropagation"):
        set_up(tmp_path, XOR, name="other").trace()


def test_a_numeric_target_or_a_second_hidden_layer_is_refused(tmp_path):
    with pytest.raises(NeuralystError, match=r"E1: .*holds numbers.*Automatic or Backpropagation"):
        trained(tmp_path, made_up(60), BOXES)
    with pytest.raises(NeuralystError, match="one hidden layer or none"):
        trained(tmp_path, XOR, BOXES, settings={"hidden-layers": "8,8"})


def test_a_mistyped_weight_is_named_by_its_cell(tmp_path):
    book = and_box(tmp_path)
    type_weights(book, [1000, 1000, 999.5])
    cell = weight_cells(openpyxl.load_workbook(book.path))[2].coordinate
    with pytest.raises(NeuralystError, match=f"Neuralyst!{cell}: Weight 3 is 999.5"):
        book.run()


def test_trace_says_that_the_first_row_of_a_second_series_has_no_window(tmp_path):
    days = [f"2024-01-{day:02}" for day in range(1, 21)]
    columns = {"date": days * 2, "shop": ["A"] * 20 + ["B"] * 20, "y": ["up", "up", "down", "down"] * 10}
    book = set_up(tmp_path, columns, settings={"algorithm": BOXES, "target-lags": 1})
    with pytest.raises(NeuralystError, match="too few rows above it"):
        book.trace(row=FIRST_ROW + 20)
