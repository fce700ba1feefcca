import numpy as np
import pytest

from neuralyst_xl.engine.data import FrameColumn
from neuralyst_xl.engine.encoding.guesses import IDENTIFIER, guess_input, guess_target, rank_target

ROWS = 600
FIRST = ["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kai", "Lia"]
WORDS = [
    "late",
    "broken",
    "fine",
    "parcel",
    "again",
    "thanks",
    "refund",
    "quick",
    "box",
    "call",
    "the",
    "was",
]


def column(name, values):
    return FrameColumn.of(name, np.array(values))


def guess(name, values, target, algorithm="Automatic"):
    found = guess_input(column(name, values), rank_target(column("y", target)), algorithm)
    return "ignored" if found.why_useless else found.kind.value


def jumps(values, random):
    """A target with an effect of its own for each value."""
    codes = np.unique(values, return_inverse=True)[1]
    return random.normal(size=codes.max() + 1)[codes] + random.normal(0, 0.5, len(codes))


def drawn_from(low, high, count, random):
    return random.choice(random.choice(np.arange(low, high), count, replace=False), ROWS)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("name", "low", "high", "count", "if_smooth", "if_it_jumps"),
    [
        ("Zip", 10_000, 99_999, 60, "Symbol", "Symbol"),
        ("ProductID", 1, 500, 40, "Symbol", "Symbol"),
        ("Sales region", 1, 13, 12, "Number", "Symbol"),
        ("Kostenstelle", 4000, 9999, 40, "Number", "Symbol"),
        ("x", 1990, 2025, 30, "Number", "Number"),
        ("x", 0, 40, 30, "Number", "Number"),
        ("Age", 18, 90, 60, "Number", "Number"),
        ("Rating", 1, 6, 5, "Number", "Number"),
        ("No. of items", 100, 999, 40, "Number", "Number"),
        ("Lines of code", 0, 90, 40, "Number", "Number"),
        ("Week No", 1, 53, 52, "Number", "Number"),
        ("Store size", 1000, 9999, 40, "Number", "Number"),
    ],
)
def test_codes_are_told_from_amounts(seed, name, low, high, count, if_smooth, if_it_jumps):
    random = np.random.default_rng(seed)
    values = drawn_from(low, high, count, random)
    smooth = np.sin(3 * (values - low) / (high - low)) + random.normal(0, 0.1, ROWS)
    assert guess(name, values, smooth) == if_smooth
    assert guess(name, values, jumps(values, random)) == if_it_jumps
    assert guess(name, values, jumps(values, random), "Backpropagation") == "Number"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("AccountNo", "ignored"),
        ("Sales Order No", "ignored"),
        ("Invoice", "ignored"),
        ("Revenue", "Number"),
        ("Reynolds number", "Number"),
        ("x", "Number"),
    ],
)
def test_whole_numbers_that_never_repeat(name, expected):
    random = np.random.default_rng(0)
    values = 1_000_000 + random.choice(9_000_000, ROWS, replace=False)
    assert guess(name, values, random.normal(size=ROWS)) == expected


def test_texts_are_symbols_text_or_identifiers():
    random = np.random.default_rng(0)
    y = random.normal(size=ROWS)
    surnames = ["".join(random.choice(list("abcdefgh"), 5)).title() for _ in y]
    names = [f"{random.choice(FIRST)} {surname}" for surname in surnames]
    notes = [" ".join(random.choice(WORDS, 6)) for _ in y]
    postcodes = [f"LS{n}" for n in random.integers(0, 300, ROWS)]
    for values in (names, [f"{n.lower()}@example.com" for n in surnames], [f"INV {n}" for n in range(ROWS)]):
        assert guess_input(column("x", values), None, "Automatic").why_useless == IDENTIFIER
        assert guess("x", values, y) == "ignored"
    assert (guess("x", notes, y), guess("x", postcodes, y)) == ("Text", "Symbol")
    assert guess("x", postcodes, y, "Frustrated Synapse") == "ignored"
    assert guess("x", names, y + 2 * np.char.startswith(names, "Ada")) == "Text"


@pytest.mark.parametrize(
    ("name", "levels", "in_order", "expected"),
    [
        ("Class", [1, 3, 7], True, "Symbol"),
        ("FaultCode", [101, 102, 103], True, "Symbol"),
        ("y", [1, 3, 7], False, "Symbol"),
        ("y", [1, 3, 7], True, "Number"),
        ("y", [1, 2, 3], False, "Number"),
        ("y", [10, 20, 50], False, "Number"),
        ("Class size", [21, 23, 27], False, "Number"),
        ("quality", [3, 4, 5], True, "Number"),
    ],
)
def test_a_target_of_codes_is_symbols(name, levels, in_order, expected):
    random = np.random.default_rng(0)
    places = random.integers(0, 3, ROWS)
    x = np.array([0, 1, 2] if in_order else [0, 2, 1])[places] + random.normal(0, 0.3, ROWS)
    assert guess_target(column(name, np.array(levels)[places]), [column("x", x)]).kind == expected


@pytest.mark.parametrize(("words_matter", "kind"), [(True, "Text"), (False, "Symbol")])
def test_job_titles_are_text_where_their_words_tell_of_new_ones(words_matter, kind):
    random = np.random.default_rng(0)
    grades, trades = random.integers(4, size=1_000), random.zipf(1.3, 1_000) % 300
    titles = [
        f"{('junior', 'acting', 'senior', 'chief')[g]} trade{t}" for g, t in zip(grades, trades, strict=True)
    ]
    assert (
        guess("Job", titles, grades + random.normal(size=1_000) if words_matter else jumps(titles, random))
        == kind
    )
