"""The manual's commands are run as it gives them, from a built wheel, away from the checkout."""

import csv
import os
import re
import shlex
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from neuralyst_xl import Workbook, load
from sample_workbooks.tables import bond
from tests.support.machine import ROOT
from tests.support.workbooks import editing, table, values

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def tutorial(word):
    """The tutorial whose heading has this word, after the steps that all of them begin with."""
    opening, *sections = page("tutorials.md").split("\n## ")
    [section] = [text for text in sections if word in text.splitlines()[0]]
    return opening + section


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def python(installed, tmp_path):
    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed), "PYTHONUTF8": "1"}
        finished = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    return run


@pytest.fixture
def follow(python):
    def run(text):
        lines = re.findall(r"^\$ neuralyst (.*)", text, re.MULTILINE)
        return [python("-m", "neuralyst_xl", *shlex.split(line)) for line in lines]

    return run


def test_the_demo_runs_from_the_wheel_and_replaces_nothing(python, installed, tmp_path):
    assert str(installed) in python(
        "-c", "from neuralyst_xl.resources import find_bundled; print(find_bundled('addin'))"
    )
    (tmp_path / "neuralyst-demo.xlsx").write_bytes(b"mine")
    [path] = re.findall(r"^Open (.*)", python("-m", "neuralyst_xl", "demo"), re.MULTILINE)
    assert "Report" in values(Workbook(path))
    assert (tmp_path / "neuralyst-demo.xlsx").read_bytes() == b"mine"


def test_the_churn_tutorial(follow, tmp_path):
    _, fitted, *_ = follow(tutorial("customers"))
    assert "The network learned" in fitted and "lift" in fitted
    assert ("Which rows to pick first",) in [
        row[:1] for row in values(Workbook(tmp_path / "customers.xlsx"))["Report"]
    ]
    listed = table(Workbook(tmp_path / "call-list.xlsx"), "current-customers")
    assert listed["Customer"] == [f"C{number}" for number in range(3001, 3201)]
    chances = np.array(listed["Churn (probability of yes)"])
    assert listed["Churn (output)"] == np.where(chances > 1 / 6, "yes", "no").tolist()
    top = np.argsort(-chances)[:20]
    assert np.mean([listed["Contract"][row] == "monthly" for row in top]) > 0.8
    assert all(re.match(r"[^;]*: \+", listed["Churn (reasons)"][row]) for row in top[:10])


def test_the_experiments_tutorial(follow, tmp_path):
    _, fitted, found, _ = follow(tutorial("experiments"))
    assert "learned to predict Strength and Voids" in fitted and "cross-validation of 54 rows" in fitted
    *numbers, primer = re.search(
        r"1\. Heat (.*?), Minutes (.*?), Hardener (.*?), Primer (\w+)", found
    ).groups()
    strength, voids = bond(*map(float, numbers), primer)
    assert strength > bond(118, 60, 11, "silane")[0] - 1 and voids < 1.7
    assert "may break" in found
    assert {"Best settings", "Surface"} <= set(values(Workbook(tmp_path / "experiments.xlsx")))


def test_the_calculator_tutorial(follow, tmp_path):
    assert "better than a linear model" in follow(tutorial("calculator"))[1]
    [(name, rows)] = values(Workbook(tmp_path / "calculator.xlsx")).items()
    shown = {row[0]: row[1:4] for row in reversed(rows[:20])}
    network = load(tmp_path / "houses.xlsx")
    price, low, high = shown["Price"]
    assert name == "Calculator" and low < price < high
    assert [price] == pytest.approx(network.predict({header: shown[header][0] for header in network.inputs}))


def test_the_stock_tutorial(follow, tmp_path):
    *_, trained, reported, _ = follow(tutorial("stock"))
    assert "no better than repeating the previous value" in trained
    assert "learned nothing useful" in reported
    cells = table(Workbook(tmp_path / "stock.xlsx"))
    assert cells["MODE"] == ["TRAIN"] * 400 + ["TEST"] * 100 + ["PREDICT"]
    assert cells["Close (output)"][-1] == pytest.approx(cells["Close"][-2], rel=0.02)


def test_the_xor_tutorial(follow, tmp_path):
    opening, _, *steps = re.split(r"\n\*\*(?=\d)", tutorial("XOR"))
    follow(opening)
    book = Workbook(tmp_path / "blank.xlsx")
    with editing(book) as opened:
        for row, line in enumerate(re.findall(r"^\| (.*) \|$", tutorial("XOR"), re.MULTILINE), 1):
            for column, text in enumerate(line.split(" | "), 1):
                opened["Data"].cell(row, column, text)
    for step in steps:
        follow(step)
        assert step.startswith("2.") or table(book)["XOR (output)"][3:7] == ["F", "T", "T", "F"], step


def test_the_forecasting_tutorial(follow, tmp_path):
    follow(tutorial("Forecast"))
    book = Workbook(tmp_path / "stores.xlsx")
    said = " ".join(str(row[0]) for row in values(book)["Forecast"])
    assert "learned the pattern of Sales" in said
    assert "Airport" in said.split("deserve a look")[1].split("Each series")[0]
    with (tmp_path / "next-quarter.csv").open(encoding="utf-8-sig") as file:
        saved = [float(row["Sales (forecast)"]) for row in csv.DictReader(file)]
    assert len(saved) == 5 * 13
    assert saved == pytest.approx(table(book, "Forecast values")["Sales (forecast)"])


def test_the_scripts_page(follow, python):
    assert follow(page("scripts.md"))[-1].endswith("2 done, 0 failed.\n")
    [program] = re.findall(r"```python\n(.*?)```", page("scripts.md"), re.DOTALL)
    *_, r2, refusal = python("-c", program).splitlines()
    assert float(r2) > 0.9
    assert refusal.startswith("Momentum cannot be")


def test_the_page_on_reasons(python, follow):
    follow(page("explain.md"))
    [program] = re.findall(r"```python\n(.*?)```", page("explain.md"), re.DOTALL)
    assert "'Cement'" in python("-c", program)


def test_the_export_page(follow, python, tmp_path):
    follow(page("export.md"))
    assert (tmp_path / "penguins.onnx").exists()
    loading, estimating = re.findall(r"```python\n(.*?)```", page("export.md"), re.DOTALL)
    assert python("-c", loading).endswith("['Gentoo']\n")
    assert float(python("-c", estimating)) > 0.9


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []
