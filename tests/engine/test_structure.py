"""Finding dates, series and repeated cases, and the splits and folds that follow from them."""

import calendar
from dataclasses import replace

import numpy as np
import pytest

from neuralyst_xl.analysis.cross_validation import cross_validate, plan_folds
from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.data import ColumnKind, Frame, FrameColumn, Mode
from neuralyst_xl.engine.encoding.rows import encode_rows
from neuralyst_xl.engine.holdout import TEST_SHARE, plan_split, with_structure
from neuralyst_xl.engine.settings import Settings
from neuralyst_xl.engine.structure import find_structure

ROWS, CASES = 600, np.repeat(np.arange(100), 6)
SEEDS = pytest.mark.parametrize("seed", range(3))


def frame_of(y, ignored=(), **columns):
    made = [
        FrameColumn(name, ColumnKind.DATE, values * 1.0) if name == "Date" else FrameColumn.of(name, values)
        for name, values in columns.items()
    ]
    frame = Frame.of([column for column in made if column.name not in ignored], [FrameColumn.of("y", y)])
    return replace(frame, others=tuple(column for column in made if column.name in ignored))


def measurements(random, rows=ROWS):
    return dict(zip("abcd", random.normal(size=(4, rows)).round(2), strict=True))


def names(codes):
    return np.array([f"n{code}" for code in codes])


def repeated_tables(random):
    coins = names(random.integers(2, size=100))[CASES]
    own = {name: values[CASES] for name, values in measurements(random, 100).items()}
    yield frame_of(coins, ["Customer ID"], **measurements(random), **{"Customer ID": CASES})
    yield frame_of(coins, Lot=names(CASES), **measurements(random))
    yield frame_of(coins, **own)
    yield frame_of(coins, **own | {"a": random.normal(size=ROWS)})
    yield frame_of(coins, **{name: values + random.normal(0, 0.02, ROWS) for name, values in own.items()})


def plain_tables(random):
    inputs, noise = measurements(random), random.normal(size=ROWS)
    amounts, districts = inputs["a"] + noise / 3, random.integers(100, size=ROWS)
    yield frame_of(noise, Date=45_000 + np.arange(ROWS), **inputs)
    yield frame_of(amounts, **inputs)[np.argsort(amounts)]
    yield frame_of(amounts, **inputs)[np.argsort(inputs["a"])]
    yield frame_of(names(inputs["a"] > 0), **inputs)[np.argsort(inputs["a"] > 0)]
    by_area = frame_of(amounts + random.normal(0, 3, 100)[districts], Ward=names(districts), **inputs)
    yield by_area
    yield by_area[np.argsort(districts)]
    grid = np.indices((5, 5, 4, 6)).reshape(4, -1)
    yield frame_of(grid[:3].sum(axis=0) + noise / 10, a=grid[0], b=grid[1], c=grid[2])


def shops(random):
    """Three random walks of 200 days, shuffled."""
    walks = random.normal(size=(3, 200)).cumsum(axis=1).ravel()
    days, shop = np.tile(45_000 + np.arange(200), 3), names(np.repeat(np.arange(3), 200))
    frame = frame_of(walks, ["Date", "Shop"], Date=days, Shop=shop, a=random.normal(size=ROWS))
    return frame[random.permutation(ROWS)]


@SEEDS
def test_a_repeated_case_stays_on_one_side(seed):
    random = np.random.default_rng(seed)
    for number, frame in enumerate(repeated_tables(random)):
        order = random.permutation(ROWS)
        is_test = split_frame(frame[order], Settings()).modes == Mode.TEST
        assert 100 <= is_test.sum() <= 140, number
        assert not set(CASES[order][is_test]) & set(CASES[order][~is_test]), number


@SEEDS
def test_sorted_tables_districts_and_grids_have_no_structure(seed):
    for number, frame in enumerate(plain_tables(np.random.default_rng(seed))):
        structure = find_structure(frame)
        assert not structure.in_time_order and structure.groups is None, number


@SEEDS
def test_the_latest_dates_are_held_out_in_any_order_of_the_rows(seed):
    frame = shops(np.random.default_rng(seed))
    structure, (days, shop) = find_structure(frame), (column.values for column in frame.others)
    assert (structure.date, structure.series) == ("Date", ("Shop",))
    assert np.array_equal(split_frame(frame, Settings()).modes == Mode.TEST, days >= 45_160)
    later = days > 45_000
    assert (days[structure.previous] == days - 1)[later].all() and (shop[structure.previous] == shop)[
        later
    ].all()
    assert (structure.previous[~later] == -1).all()


PERIODS = {
    "Year + Month": lambda step: {"Year": 2000 + step // 12, "Month": 1 + step % 12},
    "year + month": lambda step: {
        "year": 2000 + step // 12,
        "month": np.array(calendar.month_name)[1 + step % 12],
    },
    "Year + Quarter": lambda step: {"Year": 2000 + step // 4, "Quarter": 1 + step % 4},
    "Year + Week": lambda step: {"Year": 2021 + step // 52, "Week": 1 + step % 52},
    "When": lambda step: {"When": np.array([f"{2000 + each // 4} Q{1 + each % 4}" for each in step])},
}


@pytest.mark.parametrize("date", PERIODS)
def test_periods_that_are_no_column_of_dates_give_the_time_order_too(date):
    random, step = np.random.default_rng(1), np.tile(np.arange(100), 6)
    walks, order = random.normal(size=(6, 100)).cumsum(axis=1).ravel(), random.permutation(ROWS)
    columns = {"Shop": names(np.repeat(np.arange(6), 100)), **PERIODS[date](step)}
    frame = frame_of(walks, **columns)[order]
    structure = find_structure(frame)
    assert (structure.date, structure.series) == (date, ("Shop",))
    assert np.array_equal(split_frame(frame, Settings()).modes == Mode.TEST, step[order] >= 80)
    assert plan_split(frame, Settings(target_lags=2)).times.tolist() == list(range(ROWS))
    assert not find_structure(frame_of(random.normal(size=ROWS), **columns)).in_time_order


def test_a_year_that_repeats_is_no_date_by_itself():
    random = np.random.default_rng(1)
    built = random.integers(1950, 2020, ROWS)
    assert not find_structure(frame_of(built + random.normal(size=ROWS), Year=built)).in_time_order


@SEEDS
def test_a_random_walk_with_no_dates_is_split_by_its_rows(seed):
    walks = np.random.default_rng(seed).normal(size=(2, 200)).cumsum(axis=1)
    modes = split_frame(frame_of(walks[0], a=walks[1]), Settings()).modes
    assert modes.tolist() == [Mode.TRAIN] * 160 + [Mode.TEST] * 40


def test_training_gets_its_rows_oldest_first_whatever_the_test_targets_are():
    frame = split_frame(shops(np.random.default_rng(0)), Settings())
    (target,) = frame.targets
    spoiled = replace(
        target, values=np.where(frame.modes == Mode.TEST, 1e6 * target.values**2, target.values)
    )
    for each in (frame, replace(frame, targets=(spoiled,))):
        model = pipeline.design(each, Settings())
        data, _ = pipeline.select_training_data(model, with_structure(each, Settings()))
        days = dict(zip(frame.rows, frame.others[0].values, strict=True))
        assert data.settings.in_time_order
        assert [days[row] for row in data.train.rows] == np.repeat(45_000 + np.arange(160), 3).tolist()


def test_lags_go_by_date_within_a_series_and_bridge_a_gap_from_the_past_alone():
    days = np.array([day for day in range(40) if day not in (20, 21)] + list(range(40)))
    values = np.r_[10.0 * days[:38], 1000.0 + days[38:]]
    frame = frame_of(values, ["Date", "Shop"], Date=45_000 + days, Shop=names(values >= 1000))
    frame = frame[np.random.default_rng(0).permutation(len(frame))]
    encoded = encode_rows(pipeline.design(frame, Settings(target_lags=2)), frame)
    lags = dict(zip(encoded.targets[:, 0], encoded.inputs.tolist(), strict=True))
    assert (lags[190], lags[1002], lags[1021]) == ([170, 180], [1000, 1001], [1019, 1020])
    assert (lags[220], lags[230]) == ([190, 190], [210, 220])
    assert sorted(encoded.targets[~encoded.has_window, 0]) == [0, 10, 1000, 1001]


def test_folds_respect_groups_and_time_though_the_split_is_random():
    random, settings = np.random.default_rng(0), Settings(split="Random")
    grouped, dated = next(repeated_tables(random)), shops(random)
    by_group, by_date = (
        plan_folds(frame, pipeline.design(frame, settings), find_structure(frame), 4)[1]
        for frame in (grouped, dated)
    )
    assert sorted(np.concatenate([fold.held_out for fold in by_group])) == list(range(ROWS))
    assert not any(set(CASES[fold.train]) & set(CASES[fold.held_out]) for fold in by_group)
    days = dated.others[0].values
    assert [days[fold.train].max() < days[fold.held_out].min() for fold in by_date] == [True] * 4


def test_a_rows_own_target_does_not_reach_its_out_of_fold_prediction():
    inputs = measurements(np.random.default_rng(0), 40)
    found = []
    for first in (0.0, 2.0):
        frame = frame_of(np.r_[first, inputs["a"][1:]], **inputs)
        model = pipeline.design(frame, Settings(epoch_limit=20))
        found.append(cross_validate(frame, model, find_structure(frame), 4))
    is_same = found[0].predictions[0].values == found[1].predictions[0].values
    (own,) = (fold for fold in found[0].splits if 0 in fold.held_out)
    assert np.flatnonzero(is_same).tolist() == own.held_out.tolist()


def split_frame(frame, settings):
    """With the modes that Set Up would give it."""
    return replace(frame, modes=plan_split(frame, settings).draw(settings.seed, TEST_SHARE, 0))
