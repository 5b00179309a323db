"""All requests to a tracker go through its client, one at a time and with backoff after failures."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypeVar

from adapters.tracker import Malformed, RateLimited, Refused, Tracker, Unavailable
from bot.common.errors import Stopped
from bot.store.problems import Problem
from bot.store.tracker_store import TrackerStore
from bot.sync.backoff import Backoff, MustWait
from bot.sync.clones import CloneReader
from bot.sync.turns import QUIET_SECONDS, Role, Turns

log = logging.getLogger(__name__)

Result = TypeVar("Result")

LONGEST_RETRY_WAIT = 4
"""A failed read is tried again while the wait is at most this many seconds."""
SKEW_TOLERANCE = 3
"""Smaller clock differences are ignored, since trackers give whole seconds and a reply takes time."""
LONGEST_ACTING = 60
"""After a page, the backfill waits at most this many seconds for actions to be sent."""
FOREVER = threading.TIMEOUT_MAX

_turns = defaultdict[str, Turns](Turns)
"""Trackers that share a site's rate limits share their turns."""


@dataclass(eq=False)
class TrackerClient:
    store: TrackerStore
    tracker: Tracker
    backoff: Backoff
    stop: threading.Event
    patience: float = FOREVER
    """A wait of more than this many seconds raises `MustWait`, and so does any that follows a refusal."""
    clones: CloneReader | None = None

    def __post_init__(self) -> None:
        self.alive_at = time.monotonic()
        """This is when polling last made progress, or when the tracker's rate limit ends."""
        self.scanning = threading.Lock()
        """The scan that moves the cursor holds this lock."""
        self._connected = False
        self._turns = _turns[self.backoff.scopes.limits]

    def connect(self, patience: float | None = None) -> None:
        if not self._connected:
            self._attempt(lambda: None, self.patience if patience is None else patience, makes_request=False)

    def read(self, step: Callable[[], Result], patience: float | None = None, role: Role = "usual") -> Result:
        """Run a step that is safe to repeat."""
        return self._attempt(step, self.patience if patience is None else patience, role=role)

    def write(self, step: Callable[[], Result]) -> Result:
        """Run a step once, now. `MustWait` means that it was not run; its own errors pass through."""
        with self._turns.take("usual", FOREVER):
            self.check_stop()
            return self.backoff.once(step, writing=True)

    def now(self) -> float:
        """Return the tracker's time, and store its difference from ours for code that cannot ask."""
        now = self._attempt(self.tracker.now, self.patience, makes_request=False)
        if abs(now - self.store.now()) > SKEW_TOLERANCE:
            self.store.update(skew=now - self.store.clock())
        return self.store.now()

    def await_turn(self, writing: bool, patience: float) -> None:
        shown = None
        try:
            while due := self.backoff.due(writing):
                seconds, wait = due
                if seconds > patience or wait.kind in ("key", "refused"):
                    raise MustWait(wait)
                if wait != shown and (wait.kind == "limited" or seconds > LONGEST_RETRY_WAIT):
                    shown = wait
                    log.warning("%s: %s", self.store.name, MustWait(wait))
                    self.store.problems.set("waiting", Problem(wait.kind, str(MustWait(wait))))
                if wait.kind == "limited":
                    self.alive_at = time.monotonic() + seconds
                self.stop.wait(min(seconds, 5))
                self.check_stop()
        finally:
            if shown:
                self.store.problems.clear("waiting")

    def give_way(self, seconds: float) -> None:
        """Wait for at most this long while other threads use the site, and longer while they send actions."""
        began = time.monotonic()

        def must_wait() -> bool:
            waited = time.monotonic() - began
            if self._turns.is_acting:
                return waited < LONGEST_ACTING
            return self._turns.is_wanted and waited < seconds

        while must_wait() and not self.stop.wait(QUIET_SECONDS):
            pass
        self.check_stop()

    def acting(self) -> AbstractContextManager[None]:
        """Keep the backfill from coming between an action's check and its write."""
        return self._turns.acting()

    def note_progress(self) -> None:
        self.alive_at = time.monotonic()
        self.check_stop()

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def _attempt(
        self, step: Callable[[], Result], patience: float, makes_request: bool = True, role: Role = "usual"
    ) -> Result:
        """Only the success of a step that makes a request resets the count of failures.

        After a refusal the client connects again, since a step that needs no key would not test the key.
        """
        while True:
            self.check_stop()
            self.await_turn(False, patience)
            with self._turns.take(role, patience) as has_turn:
                if not has_turn:
                    raise Unavailable(f"{self.store.name} is busy with another request. Try again.")
                try:
                    if self.backoff.due(writing=False):
                        continue
                    if not self._connected:
                        self.tracker.connect()
                        self._connected = True
                    result = step()
                    if makes_request:
                        self.backoff.succeeded(writing=False)
                    return result
                except Malformed:
                    raise
                except (RateLimited, Refused, Unavailable) as error:
                    self._connected &= not isinstance(error, Refused)
                    wait = self.backoff.failed(error, writing=False)
                    if wait.kind != "limited" and wait.seconds > LONGEST_RETRY_WAIT:
                        raise MustWait(wait) from None
                    log.debug("%s: %s Trying again.", self.store.name, error)
