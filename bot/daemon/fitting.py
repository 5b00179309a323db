"""Fitting in another process, so that polling and the site go on whatever a library does with the GIL."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from bot.errors import Stopped
from models.ranker import Weights


class Fitter:
    """One child process, started when needed and kept until `rest`."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def __call__(self, job: Callable[[], Weights]) -> Weights:
        with self._lock:
            self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
            try:
                future = self._pool.submit(job)
                while not wait([future], timeout=0.1).done:
                    if self.stop.is_set():
                        for child in multiprocessing.active_children():
                            child.kill()
                        raise Stopped
                return future.result()
            except BrokenProcessPool:
                self._pool = None
                if self.stop.is_set():
                    raise Stopped from None
                raise

    def rest(self) -> None:
        """End the child, giving back its memory, unless it is at work."""
        if self._lock.acquire(blocking=False):
            if self._pool:
                self._pool.shutdown()
            self._pool = None
            self._lock.release()


def _follow_parent() -> None:
    """The child ends when the daemon does, however that comes about, and leaves Ctrl-C to it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
