"""Training as stages, which run on all the cores while the calling thread tells the watcher of them.

No result depends on the number of cores: each stage has its own random numbers, and they are taken in order.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from neuralyst_xl.engine.algorithms.automatic.progress import ProgressScore
from neuralyst_xl.engine.training import Progress, Watcher
from neuralyst_xl.parallel import count_cores

STEPS = 100
_SECONDS_BETWEEN_REPORTS = 0.1

_Result = TypeVar("_Result")


class StoppedError(Exception):
    """Ends the work of a stage that is not finished."""


@dataclass(frozen=True)
class StageProgress:
    report: Callable[[float], bool]  # Hears what share of the stage is done, and answers True to stop it.

    def part(self, start: float, end: float) -> StageProgress:
        return StageProgress(lambda done: self.report(start + (end - start) * done))

    def count(self, rounds: int, start: float = 0.0, end: float = 1.0) -> Iterator[int]:
        """`range(rounds)`, over a part of this stage. Raises StoppedError where it is to stop."""
        for done in range(rounds):
            if self.part(start, end).report(done / rounds):
                raise StoppedError
            yield done


class Stages:
    """Each stage has its share of the progress bar."""

    def __init__(self, watcher: Watcher, score: ProgressScore) -> None:
        self.score = score  # Of the best model so far.
        self.stopped = False
        self._watcher = watcher
        self._threads = ThreadPoolExecutor(count_cores())
        self._has_news = threading.Event()
        self._shares: list[float] = []
        self._done: list[float] = []
        self._abandoned = 0  # So many of the first stages are to stop.
        self._step, self._due = -1, 0.0

    def begin(self, share: float) -> StageProgress:
        """A stage that the calling thread works on."""
        progress = self._add(share)
        return StageProgress(lambda done: progress.report(done) or self.report())

    def submit(self, work: Callable[[StageProgress], _Result], share: float) -> Future[_Result]:
        """A stage for the next free core."""
        progress = self._add(share)

        def run() -> _Result:
            try:
                return work(progress)
            finally:
                progress.report(1.0)

        future = self._threads.submit(run)
        future.add_done_callback(lambda _: self._has_news.set())
        return future

    def map(self, work: Callable[..., _Result], *arguments: Iterable[Any]) -> list[_Result]:
        """For work that is too brief to report on or to stop."""
        return list(self._threads.map(work, *arguments))

    def wait(self, future: Future[_Result]) -> _Result:
        while not future.done():
            self._has_news.wait(_SECONDS_BETWEEN_REPORTS)
            self._has_news.clear()
            self.report()
        return future.result()

    def abandon(self) -> None:
        """Stop the stages so far, and take them off the bar."""
        self._abandoned = len(self._done)

    def close(self) -> None:
        self.abandon()
        self._threads.shutdown(cancel_futures=True)

    def report(self, *, is_finished: bool = False) -> bool:
        """Tell the watcher, if that is due. True where training is to stop."""
        reached = STEPS if is_finished else self._count_steps()
        while not self.stopped and (reached > self._step or time.monotonic() >= self._due):
            if reached > self._step:
                self._step += 1
            self.stopped = self._watcher(Progress(self._step, STEPS, *self.score, unit="step"))
            self._due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        return self.stopped

    def _count_steps(self) -> int:
        """Up to the first stage that is under way, so that the bar says what Stop would keep."""
        total = 0.0
        for share, done in zip(self._shares[self._abandoned :], self._done[self._abandoned :], strict=False):
            total += share * done
            if done < 1:
                break
        return min(round(STEPS * total), STEPS)

    def _add(self, share: float) -> StageProgress:
        index = len(self._done)
        self._shares.append(share)
        self._done.append(0.0)

        def report(done: float) -> bool:
            self._done[index] = done
            if self._count_steps() > self._step:
                self._has_news.set()
            return self.stopped or index < self._abandoned

        return StageProgress(report)
