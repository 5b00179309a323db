"""This module decides in which process a model is fitted. The weights are the same wherever that is."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager

from bot.common.errors import Stopped
from bot.common.workers import workers
from models.learning.ranker import Weights

Fit = Callable[[], Weights]


class Fitter:
    """A fit that raises gives a future that holds the error."""

    def __init__(self, stop: threading.Event, serves_site: bool) -> None:
        self.stop = stop
        self.serves_site = serves_site
        self._worker: Executor | None = None

    @contextmanager
    def with_worker(self) -> Iterator[None]:
        """Let `start` use another process. Starting that takes a second, so it pays only in a long run of events."""
        with workers(1) as self._worker:
            try:
                yield
            finally:
                self._worker = None

    def start(self, fit: Fit) -> Future[Weights]:
        return self._worker.submit(fit) if self._worker else self.run_here(fit)

    def run_here(self, fit: Fit) -> Future[Weights]:
        future = Future[Weights]()
        try:
            future.set_result(fit())
        except Exception as error:
            future.set_exception(error)
        return future

    def run_slow(self, fit: Fit) -> Future[Weights]:
        """A daemon gives a slow fit its own process, so that pages stay quick and the memory is given back."""
        if not self.serves_site:
            return self.run_here(fit)
        with workers(1) as pool:
            future = pool.submit(fit)
            while not wait([future], timeout=0.1).done and not self.stop.is_set():
                pass
            if self.stop.is_set():
                raise Stopped
            return future
