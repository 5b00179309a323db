"""The one line to a tracker: a request at a time, by the backoff policy, and quick to stop."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from adapters.tracker import Malformed, RateLimited, Refused, Tracker, Unavailable
from bot.common.errors import Stopped
from bot.store.problems import Problem
from bot.store.tracker_store import TrackerStore
from bot.sync.backoff import Backoff, MustWait

log = logging.getLogger(__name__)

Result = TypeVar("Result")

PASSING = 4
"""A read that met a passing fault is tried again while the wait is no longer than this."""
SKEW_TOLERANCE = 3
"""Trackers tell the time in whole seconds, and a reply takes some."""
FOREVER = threading.TIMEOUT_MAX

_locks = defaultdict[str, threading.RLock](threading.RLock)
"""Trackers that share a site's limits take turns, so that each hears of the other's failure."""


class TrackerClient:
    def __init__(
        self,
        store: TrackerStore,
        tracker: Tracker,
        backoff: Backoff,
        stop: threading.Event,
        patience: float = FOREVER,
    ) -> None:
        """A wait of more than `patience` seconds raises `MustWait`, and so does any that follows a refusal."""
        self.store = store
        self.tracker = tracker
        self.stop = stop
        self.patience = patience
        self.backoff = backoff
        self.alive_at = time.monotonic()
        """When polling last made progress, or until when the tracker asked it to wait."""
        self.scanning = threading.Lock()
        """Held by the scan that moves the cursor."""
        self._connected = False
        self._lock = _locks[self.backoff.scopes.limits]

    def connect(self, patience: float | None = None) -> None:
        if not self._connected:
            self._attempt(lambda: None, self.patience if patience is None else patience, proves=False)

    def read(self, step: Callable[[], Result], patience: float | None = None) -> Result:
        """Run a step that is safe to repeat."""
        return self._attempt(step, self.patience if patience is None else patience)

    def write(self, step: Callable[[], Result]) -> Result:
        """Run a step once, at once. `MustWait` means that it was not run; its own errors come as they are."""
        with self._lock:
            self.check_stop()
            return self.backoff.once(step, writing=True)

    def now(self) -> float:
        """The tracker's time. How far it is from this machine's is stored, for whatever cannot ask."""
        now = self._attempt(self.tracker.now, self.patience, proves=False)
        if abs(now - self.store.now()) > SKEW_TOLERANCE:
            self.store.update(skew=now - self.store.clock())
        return self.store.now()

    def await_turn(self, writing: bool, patience: float) -> None:
        """Return once nothing stands in the way of such a request."""
        shown = None
        try:
            while due := self.backoff.due(writing):
                seconds, wait = due
                if seconds > patience or wait.kind in ("key", "refused"):
                    raise MustWait(wait)
                if wait != shown and (wait.kind == "limited" or seconds > PASSING):
                    log.warning("%s: %s", self.store.name, MustWait(shown := wait))
                    self.store.problems.set("waiting", Problem(wait.kind, str(MustWait(wait))))
                if wait.kind == "limited":
                    self.alive_at = time.monotonic() + seconds
                self.stop.wait(min(seconds, 5))
                self.check_stop()
        finally:
            if shown:
                self.store.problems.clear("waiting")

    def beat(self) -> None:
        """Note progress, and stop here if the daemon is stopping."""
        self.alive_at = time.monotonic()
        self.check_stop()

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def _attempt(self, step: Callable[[], Result], patience: float, proves: bool = True) -> Result:
        """`proves` says that the step makes a request, so that its success ends a run of failures.

        After a refusal the link connects anew, since a step that needs no key would prove nothing of the key.
        """
        while True:
            self.check_stop()
            self.await_turn(False, patience)
            if not self._lock.acquire(timeout=patience):
                raise Unavailable(f"{self.store.name} is busy with another request. Try again.")
            try:
                if self.backoff.due(writing=False):
                    continue
                if not self._connected:
                    self.tracker.connect()
                    self._connected = True
                result = step()
                if proves:
                    self.backoff.succeeded(writing=False)
                return result
            except Malformed:
                raise
            except (RateLimited, Refused, Unavailable) as error:
                self._connected &= not isinstance(error, Refused)
                wait = self.backoff.failed(error, writing=False)
                if wait.kind != "limited" and wait.seconds > PASSING:
                    raise MustWait(wait) from None
                log.debug("%s: %s Trying again.", self.store.name, error)
            finally:
                self._lock.release()
