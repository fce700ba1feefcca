"""A column is read as a table of bytes, whatever its texts' lengths and padding."""

import random

import numpy as np
import pytest

from neuralyst_xl.sheet.parsing import joined_texts
from neuralyst_xl.sheet.parsing.joined_texts import JoinedTexts
from neuralyst_xl.sheet.parsing.parse import parse_texts

PATTERNS = (
    *("#", "-##.###", "#.###", "#,###", "##,#", "0##", "#.#e-#", "##%", "$#,###.##", "(##)", "# kg", "$ -"),
    *("2024-0#-1#", "1#/0#/2024", "2024-03-0# 1#:0#:00", "#.################", "NA", "", "id#", "two words"),
)


def make_texts(seed):
    chance = random.Random(seed)
    patterns = chance.sample(PATTERNS, chance.choice([1, 2, 3, 8]))
    return [
        "".join(str(chance.randrange(10)) if letter == "#" else letter for letter in chance.choice(patterns))
        for _ in range(600)
    ]


@pytest.mark.parametrize("seed", range(60))
def test_padding_changes_no_reading(seed):
    texts = make_texts(seed)
    padded = parse_texts([f" {text}\t" for text in texts])
    for form in (
        texts,
        JoinedTexts.of(texts),
        [*texts[:-1], f"{texts[-1]}\u00a0"],
        [f"{t:70}" for t in texts],
    ):
        found = parse_texts(form)
        np.testing.assert_array_equal(found.values, padded.values)
        np.testing.assert_array_equal(found.statuses, padded.statuses)
        assert (found.locale, found.number_format) == (padded.locale, padded.number_format)
        assert [(s, at.tolist()) for s, at in found.shapes] == [(s, at.tolist()) for s, at in padded.shapes]


def test_a_text_with_a_nul_keeps_its_place():
    assert parse_texts(["a\0b", *map(str, range(600))]).values[1:].tolist() == list(range(600))


def test_joined_texts_are_the_list():
    texts = ["é", "", "12", "\ud800", "a b"] * 50
    joined = JoinedTexts.of(texts)
    assert (list(joined), list(joined[3:999]), joined[-1]) == (texts, texts[3:], "a b")
    for step in (2, 7):
        assert list(joined[np.arange(250) % step == 0]) == texts[::step]
    assert list(JoinedTexts.of([*texts, "é" * 99])) == [*texts, "é" * 99]
    distinct, places = joined.factorize()
    assert (list(distinct), list(distinct[places])) == (texts[:5], texts)


@pytest.mark.parametrize(
    "multiplier", [joined_texts._MULTIPLIER, np.uint64(0)], ids=["usual", "all hashes clash"]
)
def test_numbers_are_read_as_python_reads_them(monkeypatch, multiplier):
    monkeypatch.setattr(joined_texts, "_MULTIPLIER", multiplier)
    chance = random.Random(1)
    forms = ["{:.0f}", "{:.2f}", "{:.9f}", "{!r}", "{:.3e}"]
    count = joined_texts.BLOCK + 99 if multiplier else 999
    texts = [
        chance.choice(forms).format(chance.gauss(0, 1) * 10 ** chance.randrange(7)) for _ in range(count)
    ]
    assert parse_texts(texts).values.tolist() == list(map(float, texts))
