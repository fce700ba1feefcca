"""Generated tables and workbooks. Each is made once, and kept in the folder."""

import numpy as np
import pandas as pd
from openpyxl.utils import get_column_letter

from benchmarks.files import write_book
from benchmarks.process_cost import NEURALYST, cost

_SHOPS = [f"shop {letter}" for letter in "ABCDEFGH"]
_WEEKS = 100


def make_numbers(rows, seed):
    numbers = np.random.default_rng(seed).normal(50, 20, (rows, 20)).round(3)
    return pd.DataFrame(numbers, columns=[f"x{number}" for number in range(20)])


def with_target(table, seed):
    noise = np.random.default_rng(seed).normal(0, 3, len(table))
    return table.assign(y=(table.x0 + table.x1 * table.x2 / 50 + 10 * np.sin(table.x3 / 10) + noise).round(3))


def make_table(rows, seed=1):
    """Twenty columns: 18 of numbers, one of symbols, and the target."""
    table = with_target(make_numbers(rows, seed).iloc[:, :18], seed + 1)
    shops = np.random.default_rng(seed + 2).integers(len(_SHOPS), size=rows)
    table.insert(0, "shop", np.array(_SHOPS)[shops])
    return table.assign(y=(table.y + 2 * shops).round(3))


def make_series(rows):
    """A hundred weeks of sales for each store, with a season and a trend."""
    random, stores, weeks = np.random.default_rng(1), max(rows // _WEEKS, 1), np.arange(_WEEKS)
    levels, phases = random.uniform(50, 500, (stores, 1)), random.uniform(0, 1, (stores, 1))
    shape = 1 + 0.002 * weeks + 0.2 * np.sin(2 * np.pi * weeks / 52 + phases)
    return pd.DataFrame(
        {
            "week": np.tile(pd.date_range("2022-01-03", periods=_WEEKS, freq="7D"), stores),
            "store": np.repeat([f"store {number}" for number in range(stores)], _WEEKS),
            "y": (levels * shape * random.normal(1, 0.05, shape.shape)).round(1).ravel(),
        }
    )


def table_csv(folder, rows):
    return _keep(folder / f"table {rows}.csv", lambda path: make_table(rows).to_csv(path, index=False))


def new_csv(folder, rows):
    def write(path):
        make_table(rows, seed=9).drop(columns="y").to_csv(path, index=False)

    return _keep(folder / f"new {rows}.csv", write)


def table_book(folder, rows):
    def write(path):
        table = make_table(rows)
        texts = [*table.columns, *_SHOPS]
        write_book(path, _spell_rows([table.columns, *table.to_numpy().tolist()], texts), texts)

    return _keep(folder / f"table {rows}.xlsx", write)


def series_book(folder, rows):
    return _keep(folder / f"series {rows}.xlsx", lambda path: make_series(rows).to_excel(path, index=False))


def untrained_book(folder, rows):
    """It is set up for Backpropagation."""
    return keep_result(folder / f"untrained {rows}.xlsx", "setup", table_book(folder, rows))


def fitted_book(folder, rows):
    """Its network has one size, so that only the rows grow. Fit would choose a larger one for more rows."""
    path = folder / f"fitted {rows}.xlsx"
    return keep_result(path, "fit", table_book(folder, rows), "--set", "hidden-layers=48,32")


def keep_result(path, command, table, *options):
    return _keep(path, lambda path: cost(*NEURALYST, command, table, "--target", "y", "-o", path, *options))


def _keep(path, make):
    if not path.exists():
        make(path)
    return path


def _spell_rows(lines, texts):
    """As Excel spells them. openpyxl would take longer than most of the jobs."""
    places = {text: place for place, text in enumerate(texts)}
    for row, line in enumerate(lines, 1):
        cells = (
            f'<c r="{get_column_letter(column)}{row}"'
            + (f' t="s"><v>{places[value]}</v></c>' if value in places else f"><v>{value}</v></c>")
            for column, value in enumerate(line, 1)
        )
        yield f'<row r="{row}">{"".join(cells)}</row>'
