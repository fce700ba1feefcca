"""Spreads work over this machine's cores, or over a Dask cluster.

Work whose worker dies is done again, so a function given here must change nothing: it returns its result.
"""

from __future__ import annotations

import copy
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from neuralyst_xl.errors import NeuralystError, import_extra

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1
_DEATHS_IN_A_ROW = 3
_KEEPS_DYING = "The worker processes keep dying, perhaps for want of memory."


def map_in_parallel(
    function: Callable[[_Item], _Result],
    items: Iterable[_Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[_Result]:
    """`function(item)` for each item, in order: in `jobs` processes, or on the cluster at `scheduler`."""
    items = list(items)
    if scheduler is not None:
        with _cluster(scheduler) as client:
            yield from (future.result() for future in _submit(client, function, items))
    elif (count := min(count_cores(jobs), len(items))) > 1:
        yield from _map_in_processes(function, items, count)
    else:
        yield from map(function, items)


@dataclass(frozen=True)
class Pool:
    """Runs one function for round after round of items."""

    _run: Callable[[Sequence[Any]], list[Any]]
    _abandoned: Any

    def map(self, items: Sequence[Any], should_stop: Callable[[], bool]) -> list[Any] | None:
        """The results in order; or None if `should_stop`, which this thread asks as it waits, says so."""
        with ThreadPoolExecutor(1) as driver:
            results = driver.submit(self._run, items)
            try:
                while wait([results], _POLL_SECONDS).not_done:
                    if should_stop():
                        return None
                return results.result()
            finally:
                if not results.done():
                    self._abandoned.set()


@contextmanager
def open_pool(
    function: Callable[[Any, Any, Any], Any],
    shared: Any,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Pool]:
    """A Pool for `function(item, shared, abandoned)`, which should return soon after `abandoned.is_set()`.

    `shared` travels to each worker once. On this machine the workers are threads, which start at once and
    copy nothing, so the function must spend its time in code that releases the interpreter's lock.
    """
    if scheduler is None:
        from joblib import Parallel, delayed

        abandoned, parallel = (
            threading.Event(),
            Parallel(count_cores(jobs), backend="threading", batch_size=1),
        )
        yield Pool(lambda items: parallel(delayed(function)(i, shared, abandoned) for i in items), abandoned)
        return
    with _cluster(scheduler) as client:
        # As a task's result, not scattered: the scheduler can then make it again if its holder dies.
        (held,) = _submit(client, copy.copy, [shared])
        abandoned = import_extra("distributed", "dask").Event(client=client)
        yield Pool(lambda items: client.gather(_submit(client, function, items, held, abandoned)), abandoned)


def count_cores(jobs: int | None = None) -> int:
    from joblib import cpu_count

    if jobs is not None and jobs < 1:
        raise NeuralystError(
            f"--jobs cannot be {jobs}.", "Give 1 or more, or leave it out to use every core."
        )
    return jobs or cpu_count()


def _map_in_processes(
    function: Callable[[_Item], _Result], items: list[_Item], count: int
) -> Iterator[_Result]:
    from joblib import Parallel, delayed

    # joblib writes nothing there, but fails on a temporary folder whose name is not ASCII, such as Zoë's.
    unused_folder = Path(sys.executable).anchor
    done = deaths = 0
    while done < len(items):
        parallel = Parallel(
            count, return_as="generator", batch_size=1, max_nbytes=None, temp_folder=unused_folder
        )
        try:
            for result in parallel(map(delayed(function), items[done:])):
                done, deaths = done + 1, 0
                yield result
        except BrokenProcessPool as error:
            deaths += 1
            if deaths == _DEATHS_IN_A_ROW:
                raise NeuralystError(_KEEPS_DYING, "Try again with --jobs 1.") from error


class _Opaque:
    """Keeps Dask from reading an item's strings and tuples as parts of its task graph."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def hand_to(self, function: Callable[..., Any], *others: Any) -> Any:
        return function(self.content, *others)


def _submit(client: Any, function: Callable[..., Any], items: Sequence[Any], *others: Any) -> list[Any]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # It advises scattering.
        return [
            client.submit(_Opaque.hand_to, _Opaque(item), function, *others, key=f"neuralyst-{uuid.uuid4()}")
            for item in items
        ]


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    distributed = import_extra("distributed", "dask")
    with _connect(distributed, address) as client:
        try:
            _check_workers(client, address)
            yield client
        except distributed.KilledWorker as error:
            raise NeuralystError(_KEEPS_DYING, "See the Dask workers' logs.") from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            cause = f"The connection to the Dask scheduler at {address} was lost."
            raise NeuralystError(cause, "Check the cluster, and run the command again.") from error


def _connect(distributed: Any, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise NeuralystError(
            f'No Dask scheduler answers at "{address}".',
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786.",
        ) from error


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError as error:
        cause = f"The Dask scheduler at {address} has no workers."
        raise NeuralystError(cause, f"Start one with: dask worker {address}") from error
    ours = metadata.version("neuralyst-xl")
    theirs = client.run(metadata.version, "neuralyst-xl", on_error="return")
    if others := [
        worker for worker, found in theirs.items() if found != ours and not isinstance(found, OSError)
    ]:
        raise NeuralystError(
            f"The Dask worker at {others[0]} does not have neuralyst-xl {ours}.",
            "Install that version where the scheduler and each worker run.",
        )
