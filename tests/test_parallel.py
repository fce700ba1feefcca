"""Real worker processes, and a real Dask cluster on loopback."""

import os
import socket
from contextlib import contextmanager

import pytest

from neuralyst_xl.engine.algorithms.backpropagation.genetic.candidates import Candidate, optional_inputs
from neuralyst_xl.engine.algorithms.backpropagation.genetic.search import search
from neuralyst_xl.engine.training import never_stop
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.parallel import map_in_parallel
from tests.support.machine import with_dask
from tests.support.training_data import problem, waves


@contextmanager
def cluster_of(workers):
    distributed = with_dask()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=workers, **options) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster():
    with cluster_of(2) as started:
        yield started


def test_one_job_or_one_item_runs_in_this_process():
    assert set(map_in_parallel(lambda item: os.getpid(), range(3), jobs=1)) == {os.getpid()}
    assert list(map_in_parallel(lambda item: os.getpid(), [0], jobs=4)) == [os.getpid()]
    with pytest.raises(NeuralystError, match="--jobs cannot be 0"):
        list(map_in_parallel(abs, [1], jobs=0))


def test_results_keep_their_order_though_a_process_dies(tmp_path):
    def square(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number**2

    assert list(map_in_parallel(square, range(6), jobs=2)) == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "died").exists()


def test_work_that_kills_every_process_is_an_error():
    with pytest.raises(NeuralystError, match="keep dying"):
        list(map_in_parallel(os._exit, [1, 1], jobs=2))


def test_a_cluster_takes_items_as_they_are(cluster):
    items = [(len, "abc"), "text", {"key": [1]}]
    assert list(map_in_parallel(repr, items, scheduler=cluster.scheduler_address)) == list(map(repr, items))


def test_a_cluster_gives_the_same_search_though_its_workers_are_killed(cluster):
    model, training_data = problem(*waves(300), generations=4, fitness_limit=30)
    stored, killed = Candidate.of(model, optional_inputs(model)), []

    def kill_workers(progress):
        if progress.epoch == 1 and not killed:
            killed.extend(nanny.process.process for nanny in cluster.workers.values())
            for process in killed:
                os.kill(process.pid, 9)  # SIGKILL; on Windows, an exit code.
        return False

    there = search(model, training_data, stored, kill_workers, scheduler=cluster.scheduler_address)
    assert [process.is_alive() for process in killed] == [False, False]
    assert there == search(model, training_data, stored, never_stop, jobs=1)


def test_stop_frees_the_clusters_workers(cluster):
    model, training_data = problem(*waves(), fitness_limit=10**12)
    stored, heard = Candidate.of(model, optional_inputs(model)), []

    def watcher(progress):
        heard.append(progress)
        return len(heard) > 15

    assert not search(model, training_data, stored, watcher, scheduler=cluster.scheduler_address).generations
    assert list(map_in_parallel(abs, [-1, -2, -3], scheduler=cluster.scheduler_address)) == [1, 2, 3]


def test_a_scheduler_that_is_absent_or_has_no_workers_is_named(monkeypatch):
    monkeypatch.setattr("neuralyst_xl.parallel._CONNECT_SECONDS", 2)
    with cluster_of(0) as empty, pytest.raises(NeuralystError, match="has no workers"):
        list(map_in_parallel(abs, [1], scheduler=empty.scheduler_address))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(NeuralystError, match="No Dask scheduler answers"):
            list(map_in_parallel(abs, [1], scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}"))
