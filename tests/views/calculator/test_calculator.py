"""The Calculator as a sheet: its names, its refreshing, and its life without the rest of the workbook."""

import math
import re
import shutil
from contextlib import suppress

import numpy as np
import openpyxl
import pytest

from neuralyst_xl import Workbook
from neuralyst_xl.resources import find_bundled
from tests.support.exported import INPUTS, SYMBOLS, recalculated
from tests.support.libreoffice import convert
from tests.support.workbooks import block, editing, flats, refusal, set_up, table, values, write_table


def named(book, name, sheet=None):
    opened = openpyxl.load_workbook(book.path, data_only=True)
    [(home, cells)] = (opened[sheet] if sheet else opened).defined_names[name].destinations
    found = opened[home][cells]
    return home, [row[0].value for row in found] if isinstance(found, tuple) else [found.value]


@pytest.fixture
def book(trained_flats):
    trained_flats.formulas()
    return trained_flats


def test_it_starts_with_typical_inputs_and_says_where_it_came_from(book):
    area, rooms, garden = named(book, "Calculator_Inputs")[1]
    assert 60 < area < 110 and 1 < rooms < 5 and garden in ("None", "Shared", "Private")
    assert 1000 < named(book, "Calculator_Outputs")[1][0] < 1800
    assert values(book)["Calculator"][2][0].startswith('From "Neuralyst": Backpropagation, 60 epochs')


def test_training_refreshes_it_and_keeps_what_the_user_put_there(book):
    source, row = (
        values(book)["Calculator"][2][0],
        [table(book)[name][0] for name in ("Area", "Rooms", "Garden")],
    )
    with editing(book) as opened:
        sheet = opened["Calculator"]
        sheet["B12"], sheet["B13"], sheet["B14"] = row
        sheet["H7"], sheet["H20"] = "=B7*12", "my note"
        sheet["H20"].font = openpyxl.styles.Font(bold=True)
    book.train(epochs=20)
    assert named(book, "Calculator_Inputs")[1] == row
    assert named(book, "Calculator_Outputs")[1] == pytest.approx(table(book)["Rent (output)"][:1], abs=1e-9)
    opened = openpyxl.load_workbook(book.path)
    sheet = opened["Calculator"]
    assert (sheet["H7"].value, sheet["H20"].value, sheet["H20"].font.b) == ("=B7*12", "my note", True)
    assert sheet["A3"].value != source
    assert opened.sheetnames == ["Data", "Neuralyst", "Calculator"]
    assert len(sheet.data_validations.dataValidation) == 1


def test_a_linked_input_stays_linked_and_no_value_is_made_up_for_it(book):
    with editing(book) as opened:
        opened["Calculator"]["B12"], opened["Calculator"]["B13"] = "=Data!A2", None
    book.formulas()
    sheet = openpyxl.load_workbook(book.path)["Calculator"]
    assert (sheet["B12"].value, sheet["B13"].value) == ("=Data!A2", None)
    assert values(book)["Calculator"][7][1] is None


def test_it_never_grows_over_a_cell_of_the_users(book):
    with editing(book) as opened:
        opened["Calculator"]["P50"] = "mine"
    book.set(settings={"hidden-layers": 20})
    book.reset()
    assert "Calculator!P50" in str(book.train(epochs=1))
    sheet = openpyxl.load_workbook(book.path)["Calculator"]
    assert sheet["P50"].value == "mine" and sheet["A4"].value.startswith("Out of date")
    assert refusal(book, "formulas").cell == "P50"


def test_reset_marks_it_out_of_date_until_the_next_training(book):
    before = named(book, "Calculator_Outputs")
    book.reset()
    assert values(book)["Calculator"][3][0].startswith("Out of date")
    assert named(book, "Calculator_Outputs") == before
    book.train(epochs=1)
    assert values(book)["Calculator"][3][0] is None


def test_it_works_alone(book, office):
    before = named(book, "Calculator_Outputs")[1]
    with editing(book) as opened:
        del opened["Data"], opened["Neuralyst"]
    with recalculated(office, book) as opened:
        assert opened.named("Calculator_Outputs").getDataArray()[0] == pytest.approx(before, abs=1e-9)


def test_each_network_has_its_own_and_a_users_sheet_is_left_alone(trained_flats):
    with editing(trained_flats) as opened:
        opened.create_sheet("Calculator")["A1"] = "mine"
        other = opened.create_sheet("Other")
        for row in flats(seed=1):
            other.append(row)
    first, second = Workbook(trained_flats.path, "Data"), Workbook(trained_flats.path, "Other")
    second.setup(target="Garden")
    second.train(epochs=5)
    for each in (first, second, first, second):
        each.formulas()
    assert values(first)["Calculator"] == [("mine",)]
    assert named(first, "Calculator_Outputs")[0] == "Calculator 2"
    assert named(first, "Calculator_Outputs", "Calculator 3")[1][0] in ("None", "Shared", "Private")


def test_headers_and_symbols_are_stored_as_text(live_book):
    sheet = openpyxl.load_workbook(live_book("Sigmoid").path)["Calculator"]
    texts = {cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == "s"}
    assert texts >= {*INPUTS, *(" ".join(symbol.split()) for symbol in SYMBOLS)}


def test_text_is_read_as_the_number_that_it_plainly_is_or_gives_a_note(book, office):
    random = np.random.default_rng(1)
    texts = ["".join(random.choice(list("1122500..,e-+/: "), random.integers(1, 7))) for _ in range(150)]
    texts += ["three", "1-2", "3 May", "June 5", "1/2", "5e", "1,234", "12:30", "2024-01-31", "n*", True]
    with recalculated(office, book) as opened:
        inputs, sheet = opened.named("Calculator_Inputs"), opened.sheet("Calculator")
        read_answer = sheet.getCellRangeByName("B7:B8").getDataArray
        read_number = sheet.getCellRangeByName("C20").getDataArray
        for text in texts:
            opened.type_down(inputs, [text, 2, "Shared"])
            if text is not True and text.strip() in ("", "-", "--", "."):
                assert read_answer()[1] == ("gaps filled: Area",)
            elif (number := plain_number(text)) is None:
                assert read_answer() == (("",), ("no output: not a number in Area",)), text
            else:
                assert read_number() == ((pytest.approx(number),),), text


def plain_number(text):
    if text is True or re.search(",...$", text.strip()):
        return None
    with suppress(ValueError):
        number = float(re.sub("^([-+]) +", r"\1", text.strip()).replace(",", "."))
        return number if math.isfinite(number) else None
    return None


def test_a_step_does_not_flip_on_a_sum_that_is_zero_but_for_rounding(tmp_path, office):
    rows = [["a", "b", "y", "MODE"], [0, 0, 0, "TRAIN"], [1, 1, 1, "TRAIN"], [1, 0, 0.4, "TRAIN"]]
    settings = {"activation": "Step", "hidden-layers": "none", "scale-margin": 0}
    book = set_up(tmp_path / "step.xlsx", rows, "y", settings=settings)
    book.reset()
    with editing(book) as opened:
        for cell, weight in zip(block(opened["Neuralyst"], "Weights")[0], [0.1, 0.2, -0.3], strict=False):
            cell.value = weight
    book.run()
    book.formulas(rows=True)
    with recalculated(office, book) as opened:
        assert opened.table("Data")["y (live)"][:3] == table(book)["y (output)"][:3] == [0, 0.5, 0]


def test_goal_seek_finds_the_input_for_a_chosen_output(tmp_path, office):
    book = Workbook(shutil.copy(find_bundled("sample_workbooks") / "diabetes.xlsx", tmp_path))
    book.train(epochs=20)
    book.formulas()
    with recalculated(office, book) as opened:
        output = opened.named("Calculator_Outputs").getCellByPosition(0, 0)
        body_mass = opened.named("Calculator_Inputs").getCellByPosition(0, 2)
        goal = round(output.Value) + 30
        body_mass.Value = opened.document.seekGoal(
            output.CellAddress, body_mass.CellAddress, str(goal)
        ).Result
        assert output.Value == pytest.approx(goal, abs=1e-4)
        assert 18 < body_mass.Value < 43


def test_a_network_with_no_weights_is_refused(tmp_path):
    book = write_table(tmp_path / "new.xlsx", flats())
    book.setup(target="Rent", settings={"algorithm": "Automatic"})
    assert "no weights" in refusal(book, "formulas").cause


def test_an_input_shows_the_unit_that_it_was_trained_in(tmp_path):
    rows = [["Weight", "Fee", "Dose"], *([f"{50 + n} kg", f"${n % 7 + 1}", n * 2.5] for n in range(40))]
    book = set_up(tmp_path / "doses.xlsx", rows, "Dose", split="random")
    book.train(epochs=2)
    book.export(output=tmp_path / "sent.xlsx")
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true"
    [shown] = convert([tmp_path / "sent.xlsx"], tmp_path, as_shown)
    assert re.search(r"Weight,[\d.]+ kg,[\d.]+ kg,.*\nFee,[\d.]+ \$,", shown.read_text(encoding="utf-8"))
