"""How Automatic's training runs: seeds, epochs, progress, Stop, folds and its arithmetic."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

from neuralyst_xl.engine.algorithms import automatic
from neuralyst_xl.engine.algorithms.automatic import stages
from neuralyst_xl.engine.algorithms.automatic.targets import make_folds
from neuralyst_xl.engine.algorithms.automatic.teachers import gaussian_process
from neuralyst_xl.engine.data import Examples
from neuralyst_xl.engine.metrics import score
from neuralyst_xl.engine.training import STOPPED, never_stop
from tests.support.automatic import fit, problem, r2

X = np.random.default_rng(0).uniform(-1, 1, (3, 200))
Y = np.sin(3 * X[0]) + X[1] ** 2


def test_the_seed_alone_decides_the_weights():
    with threadpool_limits(2):
        first = fit(X, [Y], epoch_limit=3).model.weights
    again, other = (fit(X, [Y], epoch_limit=3, seed=seed).model.weights for seed in (1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_number_of_cores_changes_no_weight(monkeypatch):
    x = np.random.default_rng(0).uniform(-1, 1, (21, 150))
    targets = [np.exp(2 * x[0] + x[1]), np.where(x[0] > x[2], "a", "b")]
    weights = []
    for cores in (1, 2, 7):
        monkeypatch.setattr(stages, "count_cores", lambda cores=cores: cores)
        weights.append(fit(x, targets, epoch_limit=10).model.weights.tolist())
    assert weights[0] == weights[1] == weights[2]


def test_an_error_in_the_watcher_leaves_no_thread_running():
    def watcher(progress):
        if progress.epoch >= 10:
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        fit(X, [Y], watcher=watcher)
    assert set(threading.enumerate()) <= before


def test_the_watcher_is_called_on_the_callers_thread():
    threads = set()
    fit(X, [Y], epoch_limit=5, watcher=lambda progress: bool(threads.add(threading.current_thread())))
    assert threads == {threading.current_thread()}


def test_training_again_starts_afresh():
    model, training_data = problem(X, [Y], epoch_limit=2)
    first = automatic.train(model, training_data, never_stop).model
    assert np.array_equal(automatic.train(first, training_data, never_stop).model.weights, first.weights)


@pytest.mark.parametrize(
    ("limit", "exact", "epochs", "reason"),
    [(3, None, 3, "limit"), (3, 7, 7, "limit"), (5000, None, 100, "done"), (None, 120, 120, "limit")],
)
def test_epochs(limit, exact, epochs, reason):
    outcome = fit(X[:, :8], [Y[:8]], epoch_limit=limit, exact_epochs=exact).outcome
    assert outcome.epochs == outcome.model.epochs == epochs
    assert [entry.epoch for entry in outcome.history] == list(range(1, epochs + 1))
    assert reason in outcome.reason


def test_the_history_ends_at_the_scores_that_run_gives():
    x = np.random.default_rng(0).uniform(-1, 1, (3, 700))
    y = np.sin(3 * x[0]) + x[1] ** 2
    targets = [3 * x[2] + y, np.where(y > 0.5, "high", "low")]
    model, training_data = problem(x, targets, validate=40, training_tolerance=0.003, cut_off=0.1)
    outcome = automatic.train(model, training_data, never_stop)
    graph, last = automatic.build_graph(outcome.model), outcome.history[-1]
    scored = [
        score(graph, graph.predict(rows.inputs), rows.targets, 0.003)
        for rows in (training_data.train, training_data.validate)
    ]
    assert [last.train_error, last.validate_error] == pytest.approx([each.rms for each in scored], rel=1e-3)
    assert (last.right, last.wrong) == (scored[0].right, scored[0].wrong)
    assert min(last.right, last.wrong) > 20
    assert last.train_error < outcome.history[0].train_error / 2


def test_the_bar_runs_from_empty_to_full_as_the_error_falls():
    heard = []
    fit(X, [Y], watcher=lambda progress: bool(heard.append(progress)))
    steps = [progress.epoch for progress in heard]
    assert (steps[0], steps[-1]) == (0, heard[-1].epoch_limit)
    assert steps == sorted(steps)
    assert len(set(steps)) > 50
    assert heard[-1].train_error < heard[0].train_error / 4


@pytest.mark.parametrize(
    ("step", "least_r2"), [(0, -0.02), (10, 0.85), (35, 0.95), (63, 0.95), (70, 0.95), (90, 0.95)]
)
def test_stop_gives_a_usable_network(step, least_r2):
    heard = []

    def watcher(progress):
        heard.append(progress.epoch >= step)
        return heard[-1]

    fitted = fit(X, [Y], watcher=watcher)
    assert fitted.outcome.reason == STOPPED
    assert heard.count(True) == 1
    assert r2(Y, fitted.answer(*X).values) > least_r2


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(2, 200), st.integers(1, 40), st.booleans(), st.booleans())
def test_folds_keep_rows_groups_and_the_future_apart(count, group_count, is_grouped, in_time_order):
    random = np.random.default_rng(count)
    groups = np.sort(random.integers(group_count, size=count)) if is_grouped else None
    train = Examples(np.zeros((count, 1)), np.zeros((count, 1)), groups)
    *folds, last = make_folds(train, random.integers(3, size=count), 4, in_time_order, random)
    assert last.train.tolist() == list(range(count))
    assert last.held_out.tolist() == list(range(count, count + 4))
    held_out = np.concatenate([fold.held_out for fold in folds])
    assert len(set(held_out)) == len(held_out) >= (1 if in_time_order else count)
    for fold in folds:
        assert not set(fold.train) & set(fold.held_out)
        assert not in_time_order or fold.train.max() < fold.held_out.min()
        if is_grouped and np.ptp(groups):
            assert not set(groups[fold.train]) & set(groups[fold.held_out])


def test_each_fold_gets_its_share_of_a_rare_symbol():
    classes = (np.arange(200) % 20 == 0) * 1
    *folds, _ = make_folds(Examples(X.T, X.T), classes, 0, False, np.random.default_rng(0))
    assert [classes[fold.held_out].sum() for fold in folds] == [2] * 5


def test_the_likelihood_has_the_slopes_that_scikit_learn_finds():
    rows, wanted = X.T[:30], Y[:30, None]
    logs = np.random.default_rng(0).normal(0, 0.3, (3, 6))
    ours = gaussian_process.Kernel(
        (gaussian_process.RBF, gaussian_process.MATERN_1_2, gaussian_process.MATERN_3_2), logs
    )
    lengths, heights = np.exp(-logs[:, :3] - logs[:, 3:4]), np.exp(logs[:, 4])
    shapes = RBF(lengths[0]), Matern(lengths[1], nu=0.5), Matern(lengths[2], nu=1.5)
    parts = [ConstantKernel(height) * shape for height, shape in zip(heights, shapes, strict=True)]
    theirs = parts[0] + parts[1] + parts[2] + WhiteKernel(ours.noise)
    process = GaussianProcessRegressor(theirs, optimizer=None).fit(rows, wanted)
    _, expected = process.log_marginal_likelihood(theirs.theta, eval_gradient=True)
    slopes = ours.differentiate(rows, wanted)
    found = [*np.column_stack([slopes[:, 4], -slopes[:, :3]]).ravel(), slopes[0, 5]]
    assert found == pytest.approx(expected, rel=1e-3, abs=1e-3)
