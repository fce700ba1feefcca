"""What Automatic learns, judged on new rows against the rule that made them."""

import itertools

import numpy as np
import pytest

from neuralyst_xl.engine.training import TargetError
from tests.support.automatic import fit, r2

GAP = np.nan


def hills(rows, seed, scatter=0.1):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (4, rows))
    return x, np.sin(3 * x[0]) * x[1] + (x[2] > 0.3) + scatter * random.normal(size=rows)


def odds_table(rows, seed):
    """Two inputs, the true chance of yes, and what happened."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(2, rows))
    chance = 1 / (1 + np.exp(1 - 2 * x[0] - x[0] * x[1]))
    return x, chance, np.where(random.random(rows) < chance, "yes", "no")


@pytest.fixture(scope="module")
def on_hills():
    x, y = hills(400, seed=0)
    return fit(x, [y], epoch_limit=50)


@pytest.fixture(scope="module")
def on_odds():
    x, _, happened = odds_table(600, seed=0)
    return fit(x, [happened], epoch_limit=40)


def test_it_learns_curves_steps_and_products(on_hills):
    x, y = hills(2000, seed=1, scatter=0)
    assert r2(y, on_hills.answer(*x).values) > 0.95


def test_the_interval_holds_nine_new_rows_in_ten(on_hills):
    x, y = hills(4000, seed=2)
    answer = on_hills.answer(*x)
    assert 0.85 < np.mean((answer.low <= y) & (y <= answer.high)) < 0.95


def test_probabilities_are_near_the_true_chances(on_odds):
    x, chance, _ = odds_table(2000, seed=1)
    assert np.mean(np.abs(on_odds.answer(*x).probabilities[:, 1] - chance)) < 0.06


def test_an_empty_row_gets_the_mean_and_a_wide_interval(on_hills):
    _, y = hills(4000, seed=2)
    answer = on_hills.answer(*np.full((4, 1), GAP))
    assert answer.values[0] == pytest.approx(y.mean(), abs=0.15 * y.std())
    assert 0.85 < np.mean((answer.low <= y) & (y <= answer.high)) < 0.95


def test_an_empty_row_gets_the_shares_though_the_median_row_is_certain():
    x = np.random.default_rng(0).uniform(0, 1, 300)
    band = np.where(x < 0.3, "low", np.where(x < 0.7, "middle", "high"))
    fitted = fit([x, band], [band], epoch_limit=40)
    empty, median = fitted.answer([GAP, 0.5], ["", "middle"]).probabilities
    assert empty == pytest.approx(fitted.model.targets[0].shares, abs=0.06)
    assert median.max() > 0.95


def test_a_gap_in_the_input_that_matters_lowers_the_certainty(on_odds):
    known, lost = on_odds.answer([-2.5, GAP], [0.0, 0.0]).probabilities[:, 1]
    assert known < 0.05 < 0.2 < lost < 0.5


def test_a_gap_that_means_something_is_learned():
    random = np.random.default_rng(0)
    x, is_gap = random.normal(size=(2, 200)), random.random(200) < 0.3
    fitted = fit([np.where(is_gap, GAP, x[0]), x[1]], [5.0 * is_gap])
    assert fitted.answer([GAP, 0.0], [0.0, 0.0]).values == pytest.approx([5, 0], abs=0.4)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("is_symbol", [False, True])
def test_shuffled_targets_get_about_the_guess(seed, is_symbol):
    random = np.random.default_rng(seed)
    y = random.normal(size=200)
    fitted = fit(random.normal(size=(30, 200)), [np.where(y > 0.5, "a", "b") if is_symbol else y])
    answer = fitted.answer(*random.normal(size=(30, 500)))
    assert np.std(answer.probabilities[:, 0] if is_symbol else answer.values / 2) < 0.06


@pytest.mark.parametrize("bits", [2, 5])
@pytest.mark.parametrize("words", [None, ("even", "odd")])
def test_parity_is_learned_by_heart(bits, words):
    x = np.array(list(itertools.product((0, 1), repeat=bits))).T
    odd = x.sum(axis=0) % 2
    fitted = fit(x, [np.take(words, odd) if words else odd], epoch_limit=None)
    assert fitted.answer(*x).values == pytest.approx(odd, abs=0.03)


def test_ten_rows_each_of_its_own_symbol_are_learned():
    x = np.random.default_rng(0).normal(size=(3, 10))
    assert fit(x, [list("abcdefghij")], epoch_limit=None).symbols(*x) == list("abcdefghij")


def test_ten_rows_on_a_curve_are_joined_up():
    x, between = np.arange(10.0), np.arange(9) + 0.5
    fitted = fit([x], [(x - 4) ** 2], epoch_limit=None)
    assert fitted.answer(between).values == pytest.approx((between - 4) ** 2, abs=1.0)


@pytest.mark.parametrize("y", [[1.0, 3.0], ["a", "b"]])
def test_two_rows_are_enough(y):
    first, second = fit([[0.1, 0.7]], [y]).answer([0.1, 0.7]).values
    assert second - first == pytest.approx(1 if y[0] == "a" else 2, abs=0.2)


def test_a_symbol_with_one_row_spoils_nothing():
    x = np.linspace(-1, 1, 100)
    side = np.where(x > 0, "right", "left").astype(object)
    side[20] = "rare"
    assert fit([x], [side]).symbols([-0.9, -0.2, 0.5]) == ["left", "left", "right"]


def test_constant_and_empty_columns_are_ignored_whatever_they_later_hold():
    x = np.linspace(-1, 1, 100)
    fitted = fit([x, np.full(100, 7.0), np.full(100, GAP), ["same"] * 100], [np.abs(x)], epoch_limit=40)
    answer = fitted.answer([0.5, 0.5], [7.0, -900.0], [GAP, GAP], ["same"] * 2)
    assert answer.values == pytest.approx([0.5, 0.5], abs=0.05)
    assert fitted.answer([0.5], [7.0], [3.0], ["same"]).values == pytest.approx([0.5], abs=0.1)


def test_with_no_input_that_varies_it_answers_the_mean():
    y = np.arange(40.0)
    assert fit([np.ones(40)], [y]).answer([1.0]).values == pytest.approx([y.mean()], abs=1)


@pytest.mark.parametrize(("unit", "origin"), [(1e-30, 0), (1e30, 0), (1e-3, 1e9)])
def test_units_do_not_matter(unit, origin):
    x = np.linspace(-1, 1, 100)
    answer = fit([origin + unit * x], [origin + unit * x**2]).answer(origin + unit * x)
    assert r2(x**2, (answer.values - origin) / unit) > 0.99


def test_heavy_tailed_inputs_and_a_wild_cell_do_no_harm():
    random = np.random.default_rng(0)
    x, new = random.normal(size=(2, 2, 300))
    wild = np.exp(4 * x)
    wild[1, 0] = 1e200
    fitted = fit(wild, [np.sin(2 * x[0])], epoch_limit=40)
    assert r2(np.sin(2 * new[0]), fitted.answer(*np.exp(4 * new)).values) > 0.8


def test_a_heavy_tailed_target_is_followed():
    random = np.random.default_rng(0)
    x, new = random.uniform(-3, 3, (2, 2, 400))
    fitted = fit(x, [np.exp(2 * x[0] + 0.1 * random.normal(size=400))])
    assert r2(np.exp(2 * new[0]), fitted.answer(*new).values) > 0.95


def test_one_wild_target_does_not_outweigh_the_other_rows():
    x, y = hills(200, seed=0)
    fitted = fit(x, [np.where(np.arange(200) == 5, 999_999, y)])
    new, expected = hills(500, seed=1)
    assert r2(expected, fitted.answer(*new).values) > 0.75
    assert fitted.outcome.statistics == [("Wild targets pulled in", 1)]


def test_a_straight_line_goes_on_past_the_rows():
    random = np.random.default_rng(0)
    x, shop = random.uniform(0, 10, 120), random.choice(["a", "b"], 120)
    fitted = fit([x, shop], [3 * x + 40 * (shop == "b") + random.normal(0, 0.3, 120)], epoch_limit=40)
    assert fitted.answer([5.0, 30.0], ["a", "b"]).values == pytest.approx([15, 130], rel=0.03)


def test_a_growing_series_is_followed_into_new_heights():
    months = np.arange(160)
    series = (50 + 2 * months) * (1 + 0.2 * np.sin(months * np.pi / 3))
    series += np.random.default_rng(0).normal(0, 2, 160)
    lags, y = np.array([series[6 - lag : -lag] for lag in range(1, 7)]), series[6:]
    fitted = fit(lags[:, :120], [y[:120]], target_lags=6, epoch_limit=40)
    assert r2(y[120:], fitted.answer(*lags[:, 120:]).values) > 0.95


def test_numbers_and_symbols_are_learned_together():
    x, new = np.random.default_rng(0).uniform(-1, 1, (2, 2, 300))
    sides = np.where(x[0] * x[1] > 0, "same", "other")
    fitted = fit(x, [1000 * x[0] ** 2, sides, x[1] - x[0]], epoch_limit=50)
    square, side, difference = fitted.predictions(*new)
    assert r2(1000 * new[0] ** 2, square.values) > 0.98
    assert np.mean(side.values == (new[0] * new[1] > 0)) > 0.9
    assert r2(new[1] - new[0], difference.values) > 0.99


def test_validate_rows_do_not_teach():
    x = np.linspace(-1, 1, 150)
    y = np.sin(3 * x) + 5 * (x > x[139])
    fitted = fit([x], [y], validate=10)
    assert fitted.answer(x[140:]).values.max() < 1.5
    assert fitted.outcome.history[-1].validate_error > 10 * fitted.outcome.history[-1].train_error


def test_twins_cannot_flatter_the_interval_when_their_groups_are_given():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    x, y = random.normal(size=(3, 60))[:, groups], random.normal(size=60)[groups]
    answers = (fit(x, [y], groups=given).answer(*x) for given in (None, groups))
    fooled, honest = (np.mean(answer.high - answer.low) / 2 for answer in answers)
    assert fooled < 0.8 < 1.3 < honest


def test_a_constant_target_is_refused():
    with pytest.raises(TargetError, match='"y1" has one value') as caught:
        fit([[1, 2, 3]], [[1, 2, 3], [4, 4, 4]])
    assert caught.value.target == 1


def test_a_few_inputs_are_found_among_much_noise():
    x, new = np.random.default_rng(0).uniform(-1, 1, (2, 80, 500))
    fitted = fit(x, [np.sin(3 * x[7]) + 2 * x[40] ** 2], epoch_limit=30)
    assert r2(np.sin(3 * new[7]) + 2 * new[40] ** 2, fitted.answer(*new).values) > 0.95
    used = {place for place, encoding in enumerate(fitted.model.inputs) if "Unused" not in encoding.extras}
    assert {7, 40} <= used
    assert len(used) < 40


def test_noise_is_set_aside_round_after_round():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 1_000))
    fitted = fit(x, [np.sin(3 * x[7]) + 2 * x[40] ** 2 + x[5] * (x[9] > 0)], epoch_limit=30)
    used = {place for place, encoding in enumerate(fitted.model.inputs) if "Unused" not in encoding.extras}
    assert {5, 7, 9, 40} <= used
    assert len(used) < 30


def test_many_weak_inputs_are_all_kept():
    x, new = np.random.default_rng(0).normal(size=(2, 40, 300))
    assert r2(new.sum(axis=0), fit(x, [x.sum(axis=0)]).answer(*new).values) > 0.99
