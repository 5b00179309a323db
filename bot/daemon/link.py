"""The daemon's one line to a tracker: a request at a time, patient with rate limits, quick to stop."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from adapters.tracker import RateLimited, Tracker, Unavailable
from bot.errors import Stopped
from bot.store.desk import Desk

log = logging.getLogger(__name__)

Result = TypeVar("Result")

RETRY_PAUSES = (0.5, 2, 5)


class Link:
    def __init__(self, desk: Desk, tracker: Tracker, stop: threading.Event) -> None:
        self.desk = desk
        self.tracker = tracker
        self.stop = stop
        self.connected = False
        self.alive_at = time.time()
        """When polling last made progress, or until when the tracker asked it to wait."""
        self._lock = threading.RLock()

    def connect(self) -> None:
        if not self.connected:
            self.run(self.tracker.connect)
            self.connected = True

    def run(self, step: Callable[[], Result], pauses: tuple[float, ...] = RETRY_PAUSES) -> Result:
        """Run a step that is safe to repeat. Rate limits are waited out; passing faults get a few more tries."""
        remaining = list(pauses)
        with self._lock:
            while True:
                self.check_stop()
                alive_at = self.alive_at
                try:
                    return step()
                except RateLimited as limit:
                    self._wait_out(limit)
                except Unavailable as error:
                    remaining = list(pauses) if self.alive_at > alive_at else remaining
                    if not remaining:
                        raise
                    log.debug("%s: %s Trying again.", self.desk.name, error)
                    self.stop.wait(remaining.pop(0))

    def beat(self) -> None:
        """Note progress, and stop here if the daemon is stopping."""
        self.alive_at = time.time()
        self.check_stop()

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def _wait_out(self, limit: RateLimited) -> None:
        self.alive_at = time.time() + limit.seconds
        notice = (
            f"Rate limited; waiting {limit.seconds:.0f} s, until {time.strftime('%X', time.localtime(self.alive_at))}."
        )
        log.warning("%s: %s", self.desk.name, notice)
        self.desk.update(error=notice)
        self.stop.wait(limit.seconds)
        self.desk.update(error=None)
