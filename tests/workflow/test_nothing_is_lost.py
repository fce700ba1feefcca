"""Whatever a user types, anywhere, is still in the workbook after any commands.

NEURALYST_SEEDS sets how many sequences are tried under each algorithm.
"""

import math
import os
import random
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Color, PatternFill

from neuralyst_xl import NeuralystError, Workbook
from neuralyst_xl.hosts.open import open_book
from tests.support.libreoffice import convert
from tests.support.workbooks import editing, flats, refusal, set_up, table, write_table

SEEDS = range(int(os.environ.get("NEURALYST_SEEDS", "1")))
STEPS = 5
SHORT_SEARCH = {"generations": 1, "population-size": 4, "fitness-limit": 2, "epoch-limit": 2}
QUESTIONS = [("explain", {"row": 8}), ("optimise", {"maximise": "Area"}), ("surface", {})]
COMMANDS = [
    ("run", {}),
    ("train", {"epochs": 2}),
    ("reset", {}),
    ("undo", {}),
    ("report", {}),
    ("formulas", {}),
    ("formulas", {"rows": True}),
    ("unpack", {}),
    ("trace", {"row": 8}),
    ("crossvalidate", {"folds": 2}),
    *QUESTIONS,
    ("setup", {"test_share": 0.3}),
    ("setup", {"target": "Rooms"}),
    ("columns", {"ignore": "Area"}),
    ("columns", {"input": "Area"}),
    ("mode_rows", {"rows": "6:9", "mode": "PREDICT"}),
    ("set", {"settings": {"seed": 5}}),
    ("fit", {"epochs": 2}),
    ("evolve", {"settings": SHORT_SEARCH, "jobs": 1}),
]


class User:
    """Types values that no command would write, and remembers them."""

    def __init__(self, seed):
        self.random, self.planted, self.count = random.Random(seed), {}, 0

    def type_in(self, cell):
        if cell.value in self.planted or isinstance(cell, openpyxl.cell.MergedCell):
            return
        self.count += 1
        number = 7_000_000 + self.count
        cell.value = self.random.choice([f"mine {number}", number + 0.25, f"={number}+1"])
        self.planted[cell.value] = f"{cell.parent.title}!{cell.coordinate}"

    def type_in_our_columns(self, opened):
        sheet = opened["Data"]
        ours = [top.column for top in sheet[1] if str(top.value).endswith(")")]
        for column in self.random.sample(ours, min(len(ours), 3)):
            self.type_in(sheet.cell(self.random.randint(2, 30), column))

    def type_beside_the_table(self, opened):
        sheet = opened["Data"]
        self.type_in(sheet.cell(self.random.randint(2, 30), sheet.max_column + self.random.randint(1, 3)))

    def type_on_our_sheets(self, opened):
        sheets = [sheet for sheet in opened if sheet.title not in ("Data", "Neuralyst")]
        for sheet in self.random.sample(sheets, min(len(sheets), 2)):
            row, column = (self.random.randint(1, last + 1) for last in (sheet.max_row, sheet.max_column))
            self.type_in(sheet.cell(row, column))

    def type_in_the_working_area(self, opened):
        """In an empty cell: over a setting or a weight, it would only make every command refuse."""
        cells = [cell for row in opened["Neuralyst"].iter_rows(min_col=3, max_col=9) for cell in row]
        self.type_in(self.random.choice([cell for cell in cells if cell.value is None]))

    def swap_and_edit_rows(self, opened):
        sheet = opened["Data"]
        for upper, lower in zip(*(sheet[row] for row in self.random.sample(range(2, 31), 2)), strict=True):
            upper.value, lower.value = lower.value, upper.value
        sheet.cell(self.random.randint(2, 30), 1).value = self.random.randint(30, 140)

    def work_on(self, book):
        with editing(book) as opened:
            habits = [
                self.type_in_our_columns,
                self.type_beside_the_table,
                self.type_on_our_sheets,
                self.type_in_the_working_area,
                self.swap_and_edit_rows,
            ]
            for habit in self.random.sample(habits, 3):
                habit(opened)

    def lost_from(self, book):
        found = {
            value for sheet in openpyxl.load_workbook(book.path) for row in sheet.values for value in row
        }
        return {value: place for value, place in self.planted.items() if value not in found}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("algorithm", ["Automatic", "Backpropagation", "Frustrated Synapse"])
def test_every_planted_value_is_found_afterwards(tmp_path, algorithm, seed):
    user = User(f"{algorithm} {seed}")
    target = "Garden" if algorithm == "Frustrated Synapse" else user.random.choice(["Rent", "Garden"])
    header, *rows = flats(36, seed)
    like_ours = user.random.sample(
        [f"{target} (output)", f"{target} (note)", "Area (output)", "Area (live)"], 2
    )
    book = write_table(tmp_path / "a.xlsx", [[*header, *like_ours], *rows])
    with editing(book) as opened:
        user.type_in_our_columns(opened)
    book.setup(target=target, ignore=like_ours, settings={"algorithm": algorithm})
    book.train(epochs=2)
    book.report()
    done, refused = [], []
    while len(done) < STEPS:
        user.work_on(book)
        name, options = user.random.choice(COMMANDS)
        if name == "fit":
            options = {**options, "settings": {"algorithm": algorithm}}
        done.append((name, options))
        try:
            getattr(book, name)(**options)
        except NeuralystError as error:  # A refusal must lose nothing either.
            refused.append(f"{name}: {error}")
        assert not user.lost_from(book), done
    print(*refused, sep="\n")
    assert len(refused) < STEPS, refused


@pytest.mark.parametrize("seed", SEEDS)
def test_searches_keep_every_planted_value(trained_flats, seed):
    user, book = User(f"evolve {seed}"), trained_flats
    book.report()
    for _ in range(2):  # The second finds the first one's Leaderboard, edited.
        with editing(book) as opened:
            user.type_in_our_columns(opened)
            user.type_beside_the_table(opened)
            user.type_in_the_working_area(opened)
            for sheet in sorted({"Report", "Leaderboard"} & set(opened.sheetnames)):
                user.type_in(opened[sheet]["C9"])
        book.reset()  # So that the winner is installed, however short its training.
        assert book.evolve(settings=SHORT_SEARCH, jobs=1)["replaced"]
        assert not user.lost_from(book)


@pytest.mark.parametrize("seed", SEEDS)
def test_questions_to_the_network_keep_every_planted_value(trained_flats, seed):
    user, book = User(f"questions {seed}"), trained_flats
    for name, options in QUESTIONS:
        getattr(book, name)(**options)
    for commands in (QUESTIONS, [("crossvalidate", {"folds": 2}), ("train", {"epochs": 2})]):
        with editing(book) as opened:
            user.type_in_our_columns(opened)
            user.type_in_the_working_area(opened)
            for sheet in opened.worksheets[2:]:
                user.type_in(sheet.cell(user.random.randint(1, 12), user.random.randint(1, 6)))
        for name, options in commands:
            getattr(book, name)(**options)
        assert not user.lost_from(book)


def replace_in_parts(book, old, new):
    with zipfile.ZipFile(book.path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in parts.values())
    with zipfile.ZipFile(book.path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new))


@pytest.mark.parametrize(("old", "new"), [(b"Epoch", b"Pass"), (b"RMS error (0 to 1 scale)", b"RMS error")])
def test_a_typed_axis_title_is_kept(trained_flats, old, new):
    assert [trained_flats.report(only="error")["sheet"] for _ in range(2)] == ["Training error"] * 2
    replace_in_parts(trained_flats, b"<a:t>%s<" % old, b"<a:t>%s<" % new)
    assert trained_flats.run()["kept"] == ["Training error"]
    assert new.decode() in open_book(trained_flats.path).chart_titles("Training error")


@pytest.mark.parametrize(("cell", "colour"), [("B6", Color("FFFFFF00")), ("Z90", Color(theme=5))])
def test_a_painted_cell_is_kept(trained_flats, cell, colour):
    trained_flats.unpack()
    with editing(trained_flats):
        pass
    assert "kept" not in trained_flats.run().data
    with editing(trained_flats) as opened:
        opened["Unpacked weights"][cell].fill = PatternFill("solid", colour)
    assert trained_flats.run()["kept"] == ["Unpacked weights"]
    assert openpyxl.load_workbook(trained_flats.path)["Unpacked weights"][cell].fill.fgColor == colour


def test_a_typed_chart_title_is_kept_but_a_save_by_another_program_changes_none(trained_flats, tmp_path):
    trained_flats.report()
    book = Workbook(*convert([trained_flats.path], tmp_path / "calc"))
    assert book.report()["report"]["sheet"] == "Report"
    replace_in_parts(book, b"<a:t>Residuals<", b"<a:t>Residuals, spring<")
    assert book.report()["report"]["sheet"] == "Report 2"
    assert "Residuals, spring" in open_book(book.path).chart_titles("Report")


@pytest.mark.parametrize("seed", SEEDS)
def test_forecasts_keep_every_planted_value(tmp_path, seed):
    user, rows = User(f"forecast {seed}"), [["Level"], *([math.sin(step / 3)] for step in range(40))]
    book = set_up(tmp_path / "a.xlsx", rows, "Level", settings={"target-lags": 2})
    book.train(epochs=2)
    for steps in (2, 4):
        with editing(book) as opened:
            sheet = opened["Data"]
            user.type_in_our_columns(opened)
            user.type_beside_the_table(opened)
            output = next(top.column for top in sheet[1] if top.value == "Level (output)")
            if steps == 4:
                user.type_in(sheet.cell(sheet.max_row, output))  # Over the last forecast.
        book.forecast(steps=steps)
        assert table(book)["MODE"].count("PREDICT") == steps
        assert not user.lost_from(book)
    with editing(book) as opened:
        user.type_in(opened["Data"].cell(opened["Data"].max_row + 4, user.random.choice([1, output])))
    assert "no room" in str(refusal(book, "forecast", steps=10))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("output", ["scored.xlsx", "new.xlsx"])
def test_predictions_for_another_file_keep_every_planted_value(trained_flats, tmp_path, output, seed):
    user, (header, *rows) = User(f"predict {seed}"), flats(36, seed)
    new = write_table(tmp_path / "new.xlsx", [[*header, "Rent (output)", "Rent (note)"], *rows])
    network = trained_flats.path.read_bytes()
    for _ in range(2):  # The second time, the table has the first time's predictions.
        with editing(new) as opened:
            user.type_in_our_columns(opened)
            user.type_beside_the_table(opened)
            user.type_in(opened.create_sheet("Notes")["B2"])
        scored = Workbook(new.path.with_name(output))
        trained_flats.predict(table=new.path, output=scored.path, table_sheet="Data")
        assert not user.lost_from(new)
        assert not user.lost_from(scored)
        scored.path.replace(new.path)
    assert trained_flats.path.read_bytes() == network
