"""The site has a section for each tracker, and each request is about one of them."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import lru_cache

from flask import abort, current_app, request

from bot.app import Bot
from bot.common.errors import Stopped
from bot.config.schema import Site
from models.domain.rankings import Suggestion
from models.domain.reports import Report, ReportId

log = logging.getLogger(__name__)

PATIENCE = 15
"""A request waits this many seconds for the models."""


class Section:
    """This is one tracker's part of the site. A daemon gives `stalled`; without one, the site has its own models."""

    def __init__(self, bot: Bot, stalled: Callable[[], bool] | None = None) -> None:
        self.bot, self.store, self.renderer = bot, bot.store, bot.renderer
        self.stalled = stalled
        self._catching_up: Future[None] | None = None
        self._background: dict[str, Future[None]] = {}
        self._names = lru_cache(4)(lambda kind, saved_at: self.store.catalogue.names(kind))
        self._cited = lru_cache(1024)(lambda id, version: self.store.cited_on(id))
        self._lock = threading.Lock()

    def check_ahead(self, ids: Sequence[ReportId]) -> None:
        """Have the tracker asked about these reports and all that their guesses cite, in one batch."""
        if not (state := self.store.state).is_replay:
            version = self.store.clock() // 60, state.judged_through, self.store.backlog.last_ranked_at()
            self.bot.visibility.check_ahead(set(ids).union(*(self._cited(id, version) for id in ids)))

    def prepare(self) -> Future[None] | None:
        """Start bringing the site's own models up to date, if it has any, without waiting."""
        with self._lock:
            if self.stalled is None and (self._catching_up is None or self._catching_up.done()):
                pool = ThreadPoolExecutor(1)
                self._catching_up = pool.submit(lambda: self.bot.read_only_triage.catch_up(self._check_stop))
            return self._catching_up

    def names(self, kind: str) -> list[str]:
        """Return the components or labels to choose from. They are cached until a sync."""
        return self._names(kind, self.store.catalogue.saved_at()) if kind else []

    def work_in_background(self, name: str, steps: Callable[[], Iterable[object]]) -> None:
        """Run the steps in another thread, unless work of that name is under way."""

        def work() -> None:
            try:
                for _ in steps():
                    self._check_stop()
            except Stopped:
                pass
            except Exception:
                log.exception("%s: %s failed", self.store.name, name)

        with self._lock:
            if name not in self._background or self._background[name].done():
                self._background[name] = ThreadPoolExecutor(1).submit(work)

    def consult(self, report: Report, patience: float = PATIENCE) -> Suggestion | None:
        """Rank the report and store nothing. Return None while the models are not ready."""
        if (catching_up := self.prepare()) is None:
            return self.bot.triage.consult(report)
        if not wait([catching_up], patience).done:
            return None
        catching_up.result()
        return self.bot.read_only_triage.consult(report)

    def _check_stop(self) -> None:
        if self.bot.app.stop.is_set():
            raise Stopped


@dataclass(frozen=True)
class View:
    settings: Site
    sections: Sequence[Section]


def view() -> View:
    found: View = current_app.extensions["triagist"]
    return found


def section() -> Section:
    """Return the section that the request names, or else the first."""
    name = request.args.get("tracker")
    found = (each for each in view().sections if not name or each.store.name == name)
    return next(found, None) or abort(404, "There is no such tracker.")
