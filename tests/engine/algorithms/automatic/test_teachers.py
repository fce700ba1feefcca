"""Each hand-written teacher, beside scikit-learn's model of the same kind."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor

from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress
from neuralyst_xl.engine.algorithms.automatic.targets import prepare_targets
from neuralyst_xl.engine.algorithms.automatic.teachers import gaussian_process, linear, networks, trees
from tests.support.automatic import problem

TRAIN, NEW = np.split(np.random.default_rng(0).uniform(-1, 1, (600, 3)), [400])


def curved(rows):
    return np.cos(3 * rows[:, 0]) + rows[:, 1] * rows[:, 2]


@pytest.fixture
def target():
    return prepare_targets(*problem(TRAIN.T, [curved(TRAIN)]), 1.0, np.random.default_rng(0))[0]


def arrays_of(task):
    return task.fold_data.coded.astype(float), task.y[-1, :, 0].astype(float)


def test_the_ridge_path_is_ridge_regression_in_every_fold(target):
    x, y = arrays_of(target.task)
    path = linear.fit_ridge_path(target.task, target.task.fold_data.coded)
    for penalty, by_fold in zip(linear.PENALTIES, path, strict=True):
        for fold, ours in zip(target.task.fold_data.folds, by_fold, strict=True):
            theirs = Ridge(penalty).fit(x[fold.train], y[fold.train])
            assert ours[:, 0] == pytest.approx([*theirs.coef_, theirs.intercept_], abs=1e-6)


def test_the_nearest_neighbour_is_the_same_row(target):
    theirs = KNeighborsRegressor(1).fit(*arrays_of(target.task))
    new = target.task.fold_data.feature_matrix(NEW)
    assert linear.predict_nearest_neighbour(target.task, new)[:, 0] == pytest.approx(theirs.predict(new))


def test_a_gaussian_process_has_the_same_posterior_mean():
    lengths, amplitude, y = np.array([0.5, 1.0, 2.0]), 1.5, curved(TRAIN)
    logs = np.log([[*(1 / lengths), 1.0, amplitude, 0.001]])
    ours = gaussian_process.Kernel([gaussian_process.MATERN_3_2], logs)
    kernel = ConstantKernel(amplitude) * Matern(lengths, nu=1.5)
    theirs = GaussianProcessRegressor(kernel, alpha=ours.noise, optimizer=None).fit(TRAIN, y)
    found = ours.predict(NEW, TRAIN, ours.solve(TRAIN, y[:, None]))
    assert found[:, 0] == pytest.approx(theirs.predict(NEW), abs=1e-6)


@pytest.mark.parametrize(
    ("fit_teacher", "peer"),
    [
        (trees.fit_extra_trees, ExtraTreesRegressor(50, random_state=0)),
        (trees.fit_gradient_boosting, GradientBoostingRegressor(max_depth=6, random_state=0)),
        (networks.fit_plain_mlp, MLPRegressor(hidden_layer_sizes=(32, 32), max_iter=1000, random_state=0)),
    ],
)
def test_a_randomised_teacher_is_about_as_accurate_as_its_peer(target, fit_teacher, peer):
    task, actual = target.task, (curved(NEW) - target.centre) / target.spread
    teacher = fit_teacher(task, StageProgress(lambda done: False))
    theirs = peer.fit(*arrays_of(task)).predict(task.fold_data.feature_matrix(NEW))
    assert r2_score(actual, teacher.predict(task.fold_data.code(NEW))[:, 0]) > r2_score(actual, theirs) - 0.03
