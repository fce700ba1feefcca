"""Samples and splits, from arrays alone."""

import numpy as np
import pytest

from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.holdout import SplitPlan
from neuralyst_xl.engine.splits import hold_out_in_turn, sample, split_k_fold

ROWS = np.arange(100)
RARE = (ROWS % 10 == 0).astype(int)
GROUPS = ROWS // 5


def five_folds(**options):
    return list(split_k_fold(len(ROWS), 5, np.random.default_rng(0), **options))


def test_a_sample_keeps_the_order_and_takes_the_same_rows_of_every_array():
    chosen = sample(ROWS, 10)
    assert len(chosen) == 10 and (np.diff(chosen) > 0).all()
    assert sample(ROWS * 2, 10).tolist() == (chosen * 2).tolist()
    assert sample(ROWS, 100).tolist() == ROWS.tolist()


@pytest.mark.parametrize("options", [{}, {"strata": RARE}, {"groups": GROUPS}])
def test_k_fold_holds_each_row_out_once(options):
    folds = five_folds(**options)
    assert sorted(np.concatenate([fold.held_out for fold in folds])) == ROWS.tolist()
    for fold in folds:
        assert len(fold.held_out) == 20
        assert sorted([*fold.train, *fold.held_out]) == ROWS.tolist()


def test_k_fold_shares_out_a_stratum_and_keeps_a_group_whole():
    assert [RARE[fold.held_out].sum() for fold in five_folds(strata=RARE)] == [2] * 5
    assert not any(np.isin(GROUPS[f.train], GROUPS[f.held_out]).any() for f in five_folds(groups=GROUPS))


def test_in_time_order_a_fold_trains_on_all_the_earlier_rows():
    folds = five_folds(in_time_order=True)
    assert [fold.held_out[0] for fold in folds] == [88, 76, 64, 52, 40]
    assert all(fold.train.tolist() == list(range(fold.held_out[0])) for fold in folds)


def test_hold_outs_in_turn_share_no_row():
    parts = np.array(list(hold_out_in_turn(RARE, None, 5, np.random.default_rng(0))))
    assert parts.sum(axis=0).max() == 1
    assert parts[0].sum() == 20


def test_a_split_of_symbols_is_stratified():
    modes = SplitPlan("Stratified", "", RARE, True).draw(1, 0.2, 0.1)
    for mode, rows in ((Mode.TRAIN, 70), (Mode.VALIDATE, 10), (Mode.TEST, 20)):
        assert (np.count_nonzero(modes == mode), RARE[modes == mode].sum()) == (rows, rows // 10)
