"""This module checks that reports are still public before they are shown, within the tracker's rate limits."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from adapters.tracker import TrackerError
from bot.common.errors import Stopped, UserError
from bot.store.reports.disclosure import disclosing
from bot.sync.client import TrackerClient
from bot.sync.mirroring import purge_if_hidden
from models.domain.reports import ReportId

log = logging.getLogger(__name__)

Result = TypeVar("Result")

FOR_THE_API, FOR_PEOPLE, AHEAD = 45, 270, 180
"""An answer is trusted for this many seconds, within the promised 60 and 300. `AHEAD` renews one early."""
BATCH = 1000
BURST, SPACING = 10, 3
"""After this many batches in quick succession, they are this many seconds apart, however many visitors ask."""
PAGE_PATIENCE, COMMAND_PATIENCE = 5, 60
"""A page and a command wait this many seconds for the tracker's answer on each batch."""
UNCHECKED = "The tracker could not be asked whether these reports are still public, so some may have been hidden since."


class Unchecked(Exception):
    """The tracker could not be asked. The message, if any, may be shown to a visitor."""


class VisibilityCheck:
    """One thread asks the tracker, so visitors who wait for a check share the next one."""

    def __init__(self, client: Callable[[], TrackerClient] | None, clock: Callable[[], float]) -> None:
        """Without a client, every report counts as public."""
        self._client = client
        self._clock = clock
        self._answers: dict[ReportId, tuple[float, bool]] = {}
        self._wanted: set[ReportId] = set()
        self._next_check: Future[None] | None = None
        self._asking_since: float | None = None
        self._failure: Unchecked | None = None
        self._next_slot = self._failed_until = 0.0
        self._lock = threading.Lock()
        self._asker, self._purger = ThreadPoolExecutor(1, "visibility"), ThreadPoolExecutor(1, "purger")

    def show(self, render: Callable[[], Result], patience: float = PAGE_PATIENCE) -> tuple[Result, bool]:
        """Run `render` until it has read no hidden report. Return its result, and whether the tracker confirmed it."""
        withheld = set(filter(self._has_fresh_answer, self._last_seen_hidden(self._answers)))
        while True:
            with disclosing(withheld) as shown:
                result = render()
            try:
                hidden = self.find_hidden(shown, FOR_PEOPLE, patience)
            except Unchecked:
                if not (hidden := self._last_seen_hidden(shown)):
                    return result, False
            if not hidden:
                return result, True
            withheld |= hidden

    def find_hidden(self, ids: Collection[ReportId], trusted: float, patience: float = PAGE_PATIENCE) -> set[ReportId]:
        """Return those that are not public, asking about any last seen more than `trusted` seconds ago."""
        if check := self._request(ids, trusted):
            busy_for = time.monotonic() - (self._asking_since or time.monotonic())
            if busy_for > patience or (self._failure and time.monotonic() < self._failed_until):
                raise Unchecked(*self._failure.args if self._failure else ())  # Pages do not wait through an outage.
            if not wait([check], patience * (1 + len(ids) // BATCH)).done:
                raise Unchecked
            check.result()
        return self._last_seen_hidden(ids)

    def check_ahead(self, ids: Iterable[ReportId]) -> None:
        """Start checking reports that are likely to be shown soon, so that their pages need not wait."""
        self._request(ids, AHEAD)

    def _has_fresh_answer(self, id: ReportId, trusted: float = FOR_THE_API) -> bool:
        """A search may miss a public report, so "hidden" is never trusted for long."""
        at, is_public = self._answers.get(id, (None, False))
        return at is not None and 0 <= self._clock() - at < (trusted if is_public else FOR_THE_API)

    def _last_seen_hidden(self, ids: Iterable[ReportId]) -> set[ReportId]:
        answers = self._answers
        return {id for id in ids if id in answers and not answers[id][1]}

    def _request(self, ids: Iterable[ReportId], trusted: float) -> Future[None] | None:
        if self._client is None or not (stale := {id for id in ids if not self._has_fresh_answer(id, trusted)}):
            return None
        with self._lock:
            self._wanted |= stale
            self._next_check = self._next_check or self._asker.submit(self._check, self._client)
            return self._next_check

    def _check(self, connect: Callable[[], TrackerClient]) -> None:
        self._throttle()
        with self._lock:
            wanted = [id for id in self._wanted if not self._has_fresh_answer(id, 5)]
            self._wanted, self._next_check = set(), None
        try:
            for start in range(0, len(wanted), BATCH):
                if start:
                    self._throttle()
                self._ask(connect(), wanted[start : start + BATCH])
        except (Stopped, TrackerError, UserError) as error:
            log.debug("Reports could not be checked before they were shown: %s", error)
            self._failure = Unchecked(str(error) if isinstance(error, UserError) else "")
            self._failed_until = time.monotonic() + 2 * PAGE_PATIENCE
            raise self._failure from None
        finally:
            self._asking_since = None

    def _throttle(self) -> None:
        self._next_slot = max(self._next_slot, time.monotonic()) + SPACING
        time.sleep(max(self._next_slot - BURST * SPACING - time.monotonic(), 0))

    def _ask(self, client: TrackerClient, ids: list[ReportId]) -> None:
        now, self._asking_since = self._clock(), time.monotonic()
        public = client.read(partial(client.tracker.visible, ids), PAGE_PATIENCE, "check")
        self._failure = None
        recent = {id: each for id, each in self._answers.items() if 0 <= now - each[0] < FOR_PEOPLE}
        self._answers = recent | {id: (now, id in public) for id in ids}
        if missing := set(ids) - public:
            self._purger.submit(purge_if_hidden, client, missing)
