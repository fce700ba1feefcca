"""The jobs that are held to a share of a peer's time, or that have no command."""

import shutil
import sys
import time
import zipfile

import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits

import neuralyst_xl
from benchmarks import business
from benchmarks.files import STRINGS, trained
from benchmarks.process_cost import NEURALYST, cost
from benchmarks.speed import inputs, peers
from benchmarks.speed.commands import SMALL_ROWS, USUAL_ROWS
from benchmarks.speed.table import MISSED, state_target

_HEADERS = "Job", "Rows", "Seconds", "Peer", "Peer's seconds", "Ratio", "Target"
IMPORT = """
import pathlib, sys
from neuralyst_xl.hosts.open import open_book
from neuralyst_xl.sheet.tables.detect import find_tables
from neuralyst_xl.sheet.parsing.values import looks_numeric, read_numbers, read_symbols
grid = open_book(pathlib.Path(sys.argv[1])).read("data")
(table,) = find_tables(grid, "data")
assert len(table.rows) == int(sys.argv[2])
for column in table.headers:
    asked = grid, "data", column, table.rows
    reading = read_numbers(*asked, False) if looks_numeric(grid, column, table.rows) else read_symbols(*asked)
    assert not reading.bad.any()
"""
PANDAS_READ = "import pandas, sys; pandas.read_csv(sys.argv[1], parse_dates=['day'])"


def compare(job, rows, ours, peer_name, peer, target=None):
    """`target` is the most that the ratio may be."""
    outcome = state_target(target, ours <= target * peer) if target else ""
    return dict(zip(_HEADERS, (job, rows, ours, peer_name, peer, ours / peer, outcome), strict=True))


def time_call(function, *arguments, calls=1, rounds=3):
    """The best of the rounds, on one thread."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(rounds):
            started = time.process_time()
            for _ in range(calls):
                function(*arguments)
            seconds.append((time.process_time() - started) / calls)
    return min(seconds)


def fitted(folder):
    """A workbook that Fit has trained with its defaults, on 20 inputs that are numbers."""
    path = folder / "fitted.csv"
    inputs.with_target(inputs.make_numbers(1000, 1), 2).to_csv(path, index=False)
    return inputs.keep_result(path.with_suffix(".xlsx"), "fit", path)


def load(folder, rows=200_000):
    exported, options = folder / "fitted.onnx", onnxruntime.SessionOptions()
    neuralyst_xl.Workbook(fitted(folder)).export(output=exported, overwrite=True)
    options.intra_op_num_threads = 1
    session, model = onnxruntime.InferenceSession(exported, options), neuralyst_xl.load(fitted(folder))
    for count, calls, target in ((rows, 1, 1), (1, 200, 3)):
        feed = {name: column.to_numpy().copy() for name, column in inputs.make_numbers(count, 3).items()}
        ours, peer = (
            time_call(model.predict, feed, calls=calls),
            time_call(session.run, ["y"], feed, calls=calls),
        )
        yield compare("`load(...).predict`", count, ours, "onnxruntime", peer, target)


def predict_csv(folder, rows=200_000):
    new = folder / "new.csv"
    inputs.make_numbers(rows, 3).to_csv(new, index=False)
    ours = cost(*NEURALYST, "predict", fitted(folder), new, "-o", folder / "out.csv", "--overwrite")
    peer = peers.CSV_TO_CSV
    yield compare("`predict`, CSV to CSV", rows, ours.cpu, peer.name, peer.cost(new).cpu, 1.2)


def cost_in_turn(programs, *arguments):
    """Each one's better of two runs. The first to run pays for memory that is not yet mapped."""
    rounds = [[cost(sys.executable, "-c", code, *arguments) for code in programs] for _ in range(2)]
    return [min(runs, key=lambda run: run.cpu) for runs in zip(*rounds, strict=True)]


def import_csv(folder, rows=1_000_000):
    path, numbers = folder / "data.csv", np.random.default_rng(1).normal(0, 50, (50_000, 17)).round(3)
    lines = [",".join(map(str, line)) for line in numbers.tolist()]
    with path.open("w", encoding="utf-8") as file:
        print(*(f"x{number}" for number in range(17)), "id,day,kind", sep=",", file=file)
        for row in range(rows):
            file.write(f"{lines[row % len(lines)]},c{row},2024-01-{row % 28 + 1:02},{'abc'[row % 3]}\n")
    ours, peer = cost_in_turn((IMPORT, PANDAS_READ), path, rows)
    job, name = f"Importing a CSV, in {ours.megabytes:,.0f} MB", f"pandas, in {peer.megabytes:,.0f} MB"
    yield compare(job, rows, ours.cpu, name, peer.cpu, 3)


def import_saved_csv(folder, rows=1_000_000):
    """Files as people save them: with gaps, dates, ids, accents, and quotes round commas and line breaks."""
    path, chance = folder / "data.csv", np.random.default_rng(1)
    table = inputs.make_numbers(rows, 1).iloc[:, :14].round(2).mask(chance.random((rows, 14)) < 0.03)
    table = table.assign(
        id=[f"C{row:07}" for row in range(rows)],
        day=np.datetime64("2015-01-01") + chance.integers(0, 3000, rows),
        town=chance.choice(["München", "Köln", "Berlin, Mitte", "Hamburg"], rows),
        plan=chance.choice(["basic", "plus", "pro", ""], rows),
        renewed=chance.random(rows) < 0.5,
        remark=chance.choice(["", "", "", 'wants a "better" offer', "ok", "moved\nin spring"], rows),
    )
    german = {"sep": ";", "decimal": ",", "encoding": "cp1252", "date_format": "%d.%m.%Y"}
    for name, options in (("with text", {}), ("from German Excel", german)):
        table.to_csv(path, index=False, **options)
        read = f"import pandas, sys; pandas.read_csv(sys.argv[1], parse_dates=['day'], **{options})"
        ours, peer = cost_in_turn((IMPORT, read), path, rows)
        yield compare(f"Importing a CSV {name}", rows, ours.cpu, "pandas", peer.cpu)


def large_sheet(folder, rows=200_000):
    """Commands that use the weights alone, on a workbook that also holds many rows."""
    five = inputs.make_numbers(5, 3).iloc[:, :19].set_axis(STRINGS[:19], axis=1).assign(x1="red")
    five.to_csv(folder / "five.csv", index=False)
    commands = {
        "predict": [folder / "five.csv", "-o", folder / "out.csv", "--overwrite"],
        "show": [],
        "set": ["learning-rate=0.5"],
        "unpack": [],
        "export": ["-o", folder / "out.onnx", "--overwrite"],
        "formulas": [],
    }

    def time_command(name, book):
        return cost(*NEURALYST, name, shutil.copy(book, folder / "copy.xlsx"), *commands[name]).cpu

    large, small = trained(folder, rows), trained(folder, 100)
    for name in commands:
        seconds = np.min([[time_command(name, book) for book in (large, small)] for _ in range(2)], axis=0)
        yield compare(f"`{name}`, large sheet", rows, seconds[0], "With 100 rows", seconds[1], 1.5)
    saved_elsewhere = shutil.copy(large, folder / "elsewhere.xlsx")
    with zipfile.ZipFile(saved_elsewhere, "a") as archive:
        archive.writestr("docProps/another.xml", "<another/>")
    for name in ("predict", "set"):
        ours, peer = time_command(name, saved_elsewhere), time_command(name, small)
        yield compare(f"`{name}`, changed by another program", rows, ours, "With 100 rows", peer)


def run_large(folder, rows=100_000):
    book = shutil.copy(trained(folder, rows), folder / "copy.xlsx")
    ours, peer = cost(*NEURALYST, "run", book), peers.OPENPYXL.cost(book)
    job, name = f"`run`, in {ours.megabytes:,.0f} MB", f"{peers.OPENPYXL.name}, in {peer.megabytes:,.0f} MB"
    yield compare(job, rows, ours.cpu, name, peer.cpu, 0.25)


def estimators(folder, rows=USUAL_ROWS):
    from sklearn.ensemble import HistGradientBoostingRegressor

    for count in sorted({min(SMALL_ROWS, rows), rows, 10 * rows}):
        table = inputs.make_table(count).astype({"shop": "category"})
        x, models = (
            table.drop(columns="y"),
            (neuralyst_xl.NeuralystRegressor(), HistGradientBoostingRegressor()),
        )
        ours, peer = (time_call(model.fit, x, table.y, rounds=1) for model in models)
        yield compare("An estimator's `fit`", count, ours, "Gradient boosting", peer)
        ours, peer = (time_call(model.predict, x) for model in models)
        yield compare("An estimator's `predict`", count, ours, "Gradient boosting", peer)


def beside_shap(folder, rows=None):
    """Explain has the whole table, with reading and saving. shap has a few rows, and calls `load`."""
    import shap

    table, model = inputs.make_numbers(1000, 1), neuralyst_xl.load(fitted(folder))
    book = neuralyst_xl.Workbook(shutil.copy(fitted(folder), folder / "copy.xlsx"))
    masker = shap.maskers.Independent(table[:64], max_samples=64)
    explainer = shap.explainers.Permutation(model.predict, masker, seed=0)
    peer = time_call(lambda: explainer(table[:10], max_evals=4 * 41, silent=True), rounds=2) / 10
    ours = time_call(book.explain, rounds=1) / len(table)
    yield compare("Explain, for each row", len(table), ours, "shap, 4 permutations", peer)


def beside_fann(folder, rows=None):
    from benchmarks import fann

    for shape, (epochs, *least_gains) in fann.SHAPES.items():
        peer, *seconds = fann.best_seconds(*fann.contenders(shape, epochs)) / (1, 1, fann.LANES)
        for way, ours, least in zip(("alone", "in lanes"), seconds, least_gains, strict=True):
            job = f"Backpropagation, {'-'.join(map(str, shape))}, {epochs} epochs, {way}"
            yield compare(job, fann.ROWS, ours, "FANN", peer, least and 1 / least)


def beside_catboost(folder, rows=None):
    ours, peer = business.speed_beside_catboost()
    yield compare("Fit's training on 12 business tables, by the clock", None, ours, "CatBoost", peer, 1 / 2)


def on_two_cores(folder, rows=None):
    two, one = business.speed_on_two_cores()
    yield compare("That training on two cores, by the clock", None, two, "On one core", one, 1 / 1.5)


JOBS = {
    "large-sheet": large_sheet,
    "run-large": run_large,
    "predict-csv": predict_csv,
    "import-csv": import_csv,
    "import-saved-csv": import_saved_csv,
    "load": load,
    "estimators": estimators,
    "shap": beside_shap,
    "fann": beside_fann,
    "catboost": beside_catboost,
    "two-cores": on_two_cores,
}


def measure(folder, names, rows):
    for name in names:
        try:
            yield from JOBS[name](folder, **({"rows": rows} if rows else {}))
        except (ModuleNotFoundError, FileNotFoundError) as error:  # A peer, or the public tables.
            yield dict.fromkeys(_HEADERS) | {
                "Job": name,
                "Peer": str(error),
                "Target": f"not run, so {MISSED}",
            }
