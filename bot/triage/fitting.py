"""Models are fitted in another process, so that posting and the site go on while a library holds the GIL."""

import threading
from collections.abc import Callable
from concurrent.futures import wait

from bot.common.errors import Stopped
from bot.common.workers import workers
from models.learning.ranker import Weights


class Fitter:
    """Each fit has a child process of its own, whose memory is given back afterwards."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop

    def __call__(self, job: Callable[[], Weights]) -> Weights:
        with workers(1) as pool:
            future = pool.submit(job)
            while not wait([future], timeout=0.1).done and not self.stop.is_set():
                pass
            if self.stop.is_set():
                raise Stopped
            return future.result()
