"""Words and many symbols: what is learned from them, what is stored, and what must not leak."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer

from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.data import ColumnKind, DataError, Frame, FrameColumn, Mode
from neuralyst_xl.engine.encoding import term_weights
from neuralyst_xl.engine.encoding.cross_fitting import cross_fit
from neuralyst_xl.engine.encoding.vocabulary import choose_terms
from neuralyst_xl.engine.encoding.words import WordMatrix, WordScore
from neuralyst_xl.engine.settings import AUTOMATIC, BACKPROPAGATION, Settings
from neuralyst_xl.sheet.area.record import Record, record_rows
from tests.support.automatic import r2

QUICK = Settings(algorithm=AUTOMATIC, epoch_limit=15)
ROWS = 900
IS_TEST = np.arange(ROWS) % 5 == 4
MODES = np.where(IS_TEST, Mode.TEST, Mode.TRAIN)


def make_columns(seed):
    """A price from an area, one of 100 districts, two words of a note, and the weekday."""
    random = np.random.default_rng(seed)
    area, district, day = (
        random.uniform(30, 130, ROWS),
        random.integers(100, size=ROWS),
        random.integers(700, size=ROWS),
    )
    is_new, is_damp = random.random((2, ROWS)) < 0.4
    notes = [
        f"Flat {'NEW,' * new} by the w{random.integers(40)} {'(damp)' * damp} ref{seed}x{row}"
        for row, (new, damp) in enumerate(zip(is_new.tolist(), is_damp.tolist(), strict=True))
    ]
    names = np.array([f"D{each}" for each in district], object)
    names[:2] = f"lonely{seed}", ""
    price = (
        5 * area + random.normal(0, 100, 100)[district] + 150 * is_new - 150 * is_damp + 80 * (day % 7 == 0)
    )
    return [
        FrameColumn.of("Area", area),
        FrameColumn.of("District", names),
        FrameColumn("Note", ColumnKind.TEXT, np.array(notes, object)),
        FrameColumn("Listed", ColumnKind.DATE, 45_000.0 + day),
        FrameColumn.of("Price", price + random.normal(0, 10, ROWS)),
    ]


*INPUTS, PRICE = make_columns(0)
FRAME = Frame.of(INPUTS, [PRICE], MODES)


@pytest.fixture(scope="module")
def model():
    return pipeline.fit(FRAME, QUICK).model


def test_districts_and_words_are_learned(model):
    assert r2(PRICE.values[IS_TEST], pipeline.predict(model, FRAME[IS_TEST]).predictions[0].values) > 0.93
    score = next(c.score for c in model.inputs if c.title == "Note: words for Price")
    assert (score.words[np.argmax(score.weights)], score.words[np.argmin(score.weights)]) == ("new", "damp")


@pytest.mark.parametrize("rows", [40, 203])
def test_a_form_letter_with_a_reference_gets_no_score_but_its_length(rows):
    letter = (
        "Thank you for your order which will be sent to you by the usual carrier "
        "as soon as our warehouse has packed it and checked every item twice"
    )
    note = FrameColumn("Note", ColumnKind.TEXT, np.array([f"{letter} {row}" for row in range(rows)], object))
    for seed in range(12):
        target = FrameColumn.of("Y", np.random.default_rng(seed).normal(size=rows))
        frame = Frame.of([note], [target], np.full(rows, Mode.TRAIN))
        model = pipeline.design(frame, QUICK)
        fitted = cross_fit(model, pipeline.select_training_data(model, frame)[0], frame)
        assert [encoding.score.title for encoding in fitted.model.inputs] == ["length"]


def test_changing_every_test_row_changes_nothing_that_is_stored(model):
    *inputs, price = (
        replace(column, values=np.where(IS_TEST, other.values, column.values))
        for column, other in zip([*INPUTS, PRICE], make_columns(1), strict=True)
    )
    other = pipeline.fit(Frame.of(inputs, [price], MODES), QUICK).model
    assert (other.inputs, other.targets, other.extras) == (model.inputs, model.targets, model.extras)
    assert np.array_equal(other.weights, model.weights)


def test_nothing_stored_names_what_stands_in_one_row(model):
    cells = {cell for row in record_rows(Record(model)) for cell in row if isinstance(cell, str)}
    assert {"damp", "D7"} <= cells
    assert not [cell for cell in cells if "lonely" in cell or "ref0x" in cell]


def test_a_new_symbol_and_new_words_get_an_ordinary_prediction(model):
    area, district, note, listed = (column[IS_TEST] for column in INPUTS)
    new = [replace(column, values=np.full(IS_TEST.sum(), "Atlantis", object)) for column in (district, note)]
    outputs = pipeline.predict(model, Frame.of([area, *new, listed])).predictions[0].values
    assert np.corrcoef(outputs, area.values)[0, 1] > 0.9
    assert abs(outputs.mean() - PRICE.values.mean()) < 60


def code_for_training(frame, settings=QUICK):
    """The effect and the word score that each TRAIN row trains with."""
    model = pipeline.design(frame, settings)
    fitted = cross_fit(model, pipeline.select_training_data(model, frame)[0], frame)
    titles, rows = [c.title for c in fitted.model.inputs], fitted.data.train.inputs
    table = fitted.model.inputs[1].tables.by_title["effect on Price"]
    return np.take(table, np.nan_to_num(rows[:, 1], nan=model.inputs[1].fill).astype(int)), rows[
        :, titles.index("Note: words for Price")
    ]


@pytest.mark.parametrize("kept_apart", ["row", "group", "future"])
def test_training_inputs_do_not_follow_their_own_targets(kept_apart, monkeypatch):
    monkeypatch.setattr(term_weights, "_PENALTIES", (1.0,))  # All the folds share this one choice.
    rows = np.arange(ROWS)
    changed, watched = {
        "row": (rows == 500, rows == 500),
        "group": (rows // 10 == 50, rows // 10 == 50),
        "future": (rows >= 800, rows < 800),
    }[kept_apart]
    frame = replace(Frame.of(INPUTS, [PRICE]), groups=rows // 10 if kept_apart == "group" else None)
    settings = replace(QUICK, split="Time") if kept_apart == "future" else QUICK
    moved = replace(PRICE, values=PRICE.values.copy())
    moved.values[changed] = (
        np.roll(PRICE.values[changed], 1) if changed.sum() > 1 else np.median(PRICE.values)
    )
    before, after = (
        code_for_training(frame, settings),
        code_for_training(replace(frame, targets=(moved,)), settings),
    )
    for old, new in zip(before, after, strict=True):
        # The tables are scaled by all the rows, so a change of unit is all that may reach the watched ones.
        unit = np.polyfit(old[watched], new[watched], 1)[0] if watched.sum() > 1 else 1.0
        assert np.abs(new[watched] - unit * old[watched]).max() < 0.05 < np.abs(new - unit * old).max()


def test_classes_are_told_apart_by_their_words():
    random = np.random.default_rng(0)
    teams = random.choice(["bills", "bugs", "sales"], 300)
    texts = np.array([f"About {team}{random.integers(4)}; w{random.integers(30)}!" for team in teams], object)
    frame = Frame.of(
        [FrameColumn("Ticket", ColumnKind.TEXT, texts)], [FrameColumn.of("Team", teams)], MODES[:300]
    )
    predicted = pipeline.predict(pipeline.fit(frame, QUICK).model, frame[IS_TEST[:300]])
    assert np.array_equal(predicted.predictions[0].values, predicted.encoded.targets[:, 0])


def test_a_word_counts_once_in_any_case_and_beside_any_mark():
    score = WordScore("test", ("good", "not", "été"), (2.0, -1.0, 4.0))
    values = score.compute(["GOOD, good!", "not-good", "goodness", "“Été”", ""])
    assert np.allclose(values, [2, 1 / np.sqrt(2), 0, 4, np.nan], equal_nan=True)


def test_pairs_and_affixes_are_found_by_their_separators():
    terms = ("not good", "chick*", "*wich")
    texts = {
        "NOT \t good": 1,
        "not-good": 1,
        "not, good": 0,
        "knot good": 0,
        "Chicken": 10,
        "(chick)": 10,
        "peachick": 0,
        "sandwich!": 100,
        "sandwiches": 0,
    }
    assert WordScore("test", terms, (1.0, 10.0, 100.0)).compute(list(texts)).tolist() == list(texts.values())


def fit_texts(texts, y):
    frame = Frame.of(
        [FrameColumn("Text", ColumnKind.TEXT, np.array(texts, object))], [FrameColumn.of("Y", y)], MODES
    )
    model = pipeline.fit(frame, QUICK).model
    return r2(y[IS_TEST], pipeline.predict(model, frame[IS_TEST]).predictions[0].values)


def test_the_ends_of_codes_that_never_repeat_are_learned():
    endings = np.random.default_rng(0).integers(3, size=ROWS)
    assert (
        fit_texts([f"Chip {1000 + row}{'KTU'[end]}" for row, end in enumerate(endings)], endings**2.0) > 0.95
    )


def test_the_order_of_two_words_is_learned():
    is_good = np.random.default_rng(0).random(ROWS) < 0.5
    assert (
        fit_texts(
            np.where(is_good, "not bad, good", "not good, bad").tolist(), is_good + np.arange(ROWS) / 1e4
        )
        > 0.95
    )


def test_one_telling_word_is_not_drowned_by_many_idle_ones():
    random = np.random.default_rng(0)
    is_late = random.random(ROWS) < 0.5
    texts = [
        " ".join(["late"] * late + [f"w{n}" for n in random.integers(600, size=20)])
        for late in is_late.tolist()
    ]
    assert fit_texts(texts, is_late + random.normal(0, 0.5, ROWS)) > 0.42  # The truth has 0.5.


def test_no_affix_spells_a_word_of_one_row():
    terms = choose_terms(np.array(["zebra", "zebras", "ham", "gingham", "cat", "cat", "cats"], object))
    assert "cat" in terms
    assert not {"zebra", "ham"} & {term.strip("*") for term in terms}


def test_the_topics_are_scikit_learns_principal_components():
    random = np.random.default_rng(0)
    themes = random.choice(3, 75, p=(0.5, 0.3, 0.2))
    texts = [" ".join(f"t{theme}w{word}" for word in random.choice(10, 7, replace=False)) for theme in themes]
    terms = sorted({word for text in texts for word in text.split()})
    words = WordMatrix.of(texts, terms)
    ours = words.score(term_weights.TfIdf(words, terms, len(texts)).find_topics(random))
    theirs = PCA(2).fit_transform(TfidfVectorizer(norm=None, smooth_idf=False).fit_transform(texts).toarray())
    for topic in range(2):
        assert abs(np.corrcoef(ours[:, topic], theirs[:, topic])[0, 1]) > 0.999


def test_the_other_algorithms_leave_text_out_and_take_a_date_as_its_number():
    classic = Settings(algorithm=BACKPROPAGATION)
    inputs = pipeline.design(FRAME, classic).inputs
    assert [c.name for c in inputs] == ["Area", "District", "Listed"]
    assert not any(c.date_parts or c.tables or c.another for c in inputs)
    with pytest.raises(DataError, match="does not read text"):
        pipeline.design(Frame.of([INPUTS[2]], [PRICE]), classic)
