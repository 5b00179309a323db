"""Fitting in another process, so that posting and the site go on whatever a library does with the GIL."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait

from bot.common.errors import Stopped
from models.learning.ranker import Weights


class Fitter:
    """Each fit has a child process of its own, whose memory is given back afterwards."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop

    def __call__(self, job: Callable[[], Weights]) -> Weights:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent) as pool:
            future = pool.submit(job)
            while not wait([future], timeout=0.1).done and not self.stop.is_set():
                pass
            if self.stop.is_set():
                for child in multiprocessing.active_children():
                    child.kill()
                raise Stopped
            return future.result()


def _follow_parent() -> None:
    """The child ends when the daemon does, however that comes about, and leaves Ctrl-C to it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
