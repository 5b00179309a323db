"""Ranking a text that is not a report yet."""

import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol

from bot.config.schema import Config
from bot.store.cache import CacheFile, cache_path
from bot.store.desk import Desk
from bot.store.figures import Figures
from bot.store.trackers import REPLAY
from bot.triage import Triage
from models.rankings import TASKS, Suggestion
from models.reports import Report

if TYPE_CHECKING:
    from bot.daemon.worker import Worker

PATIENCE = 15
"""Seconds that a request waits for the models."""


class Adviser(Protocol):
    def prepare(self) -> None:
        """Start getting ready, without waiting."""

    def advise(self, report: Report) -> Suggestion | None:
        """None while the models are not ready. Nothing is stored."""


class DaemonAdviser:
    """Borrows the daemon's models."""

    def __init__(self, worker: "Worker") -> None:
        self.worker = worker

    def prepare(self) -> None:
        """The daemon does that."""

    def advise(self, report: Report) -> Suggestion | None:
        if not self.worker.engine_lock.acquire(timeout=PATIENCE):
            return None
        try:
            return self.worker.triage.consult(report) if self.worker.warm else None
        finally:
            self.worker.engine_lock.release()


class OwnAdviser:
    """Reads the mirror and the cache that a daemon or a replay left, when it is first wanted."""

    def __init__(self, desk: Desk, config: Config) -> None:
        self.desk = desk
        self.config = config
        self._triage: Future[Triage] = Future()
        self._lock = threading.Lock()

    def prepare(self) -> None:
        with self._lock:
            if not (self._triage.running() or self._triage.done()):
                self._triage.set_running_or_notify_cancel()
                threading.Thread(target=self._load, daemon=True).start()

    def advise(self, report: Report) -> Suggestion | None:
        self.prepare()
        try:
            triage = self._triage.result(PATIENCE)
        except TimeoutError:
            return None
        with self._lock:
            triage.recall()
            return triage.consult(report)

    def _load(self) -> None:
        try:
            config, desk = self.config, self.desk
            for task in TASKS if desk.state.mode == REPLAY else ():
                heard, *shadows = Figures(desk.store, desk.key).models(task)
                config = config.with_task(task, model=heard, shadow=tuple(shadows))
            triage = Triage(Desk(desk.store, desk.key, CacheFile(cache_path(desk.store.path)), desk.name), config)
            triage.recall()
            self._triage.set_result(triage)
        except Exception as error:
            self._triage.set_exception(error)
