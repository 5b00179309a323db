"""A tracker may give no sign that a comment was edited or hidden, so the threads that people read are fetched again."""

import threading
from collections.abc import Callable
from itertools import islice

from models.domain.reports import ReportId

FRESH_SECONDS = 240
MOST_AT_ONCE = 50


class ViewedThreads:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._viewed: dict[ReportId, None] = {}
        self._fetched_at: dict[ReportId, float] = {}
        self._lock = threading.Lock()

    def note(self, id: ReportId) -> None:
        with self._lock:
            self._viewed[id] = None

    def take_due(self) -> set[ReportId]:
        """Return the last to be viewed, of those that were not returned within `FRESH_SECONDS`."""
        with self._lock:
            now = self._clock()
            fresh = {id: at for id, at in self._fetched_at.items() if 0 <= now - at < FRESH_SECONDS}
            due = set(islice((id for id in reversed(self._viewed) if id not in fresh), MOST_AT_ONCE))
            self._viewed, self._fetched_at = {}, fresh | dict.fromkeys(due, now)
        return due
