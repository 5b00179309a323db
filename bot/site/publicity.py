"""Making sure that the reports in an answer are still public, without wearing out the tracker's patience."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from adapters.tracker import TrackerError
from bot.common.errors import Stopped, UserError
from bot.sync.link import Link
from bot.sync.mirroring import purge_if_hidden
from models.domain.reports import ReportId

log = logging.getLogger(__name__)

TRUSTED = 45
"""Seconds for which a report that was seen to be public is taken to be so."""
BURST, SPACING = 10, 3
"""After this many checks in quick succession, they are this many seconds apart, however many visitors ask."""
PATIENCE = 5


class Unchecked(Exception):
    """The tracker could not be asked. The message, if any, may be shown to a visitor."""


class Publicity:
    def __init__(self, link: Callable[[], Link], clock: Callable[[], float]) -> None:
        self._clock = clock
        self._link = link
        self._seen: dict[ReportId, tuple[float, bool]] = {}
        self._wanted: set[ReportId] = set()
        self._booked_until = 0.0
        self._asking = threading.Lock()
        self._purger = ThreadPoolExecutor(1, "purger")

    def withheld(self, ids: Collection[ReportId]) -> frozenset[ReportId]:
        """Those that are not public. Visitors who wait for a check share the next one."""
        if (verdict := self._recall(ids)) is not None:
            return verdict
        self._wanted.update(ids)
        if not self._asking.acquire(timeout=SPACING + PATIENCE):
            raise Unchecked
        try:
            if self._recall(ids) is None:
                self._ask(ids)
            if (verdict := self._recall(ids)) is None:
                raise Unchecked
            return verdict
        finally:
            self._asking.release()

    def _recall(self, ids: Collection[ReportId]) -> frozenset[ReportId] | None:
        seen, now = self._seen, self._clock()
        if all(id in seen and 0 <= now - seen[id][0] < TRUSTED for id in ids):
            return frozenset(id for id in ids if not seen[id][1])
        return None

    def _ask(self, ids: Collection[ReportId]) -> None:
        self._booked_until = max(self._booked_until, time.monotonic()) + SPACING
        time.sleep(max(self._booked_until - BURST * SPACING - time.monotonic(), 0))
        wanted, self._wanted, now = self._wanted.union(ids), set(), self._clock()
        try:
            link = self._link()
            public = link.read(partial(link.tracker.visible, wanted), PATIENCE)
        except (Stopped, TrackerError, UserError) as error:
            log.debug("The site could not check reports: %s", error)
            raise Unchecked(str(error) if isinstance(error, UserError) else "") from None
        recent = {id: seen for id, seen in self._seen.items() if 0 <= now - seen[0] < TRUSTED}
        self._seen = recent | {id: (now, id in public) for id in wanted}
        if missing := wanted - public:
            self._purger.submit(purge_if_hidden, link, missing)
