import random

from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.grid import Grid
from neuralyst_xl.sheet.cells.snapshot import snapshot_cells

PIECES = ["A#", "$B$#", "1.#", "#.50", "#E+20", "#" * 6, '"# \u0660"', "'Sheet #'!C#", " ", "+", ",", "#"]


def test_a_formula_has_one_key_whether_or_not_it_mentions_its_own_row():
    dice, area = random.Random(1), Area(1, 1, 9999, 1)
    for _ in range(2000):
        row = dice.choice([1, 5, 11, 20, 150])
        text = "=" + "".join(dice.choices(PIECES, k=5)).replace("#", str(row))
        keys = snapshot_cells(Grid(), {(row, 1): text, (9876, 1): text}, area)
        assert keys[row, 1] == keys[9876, 1]
