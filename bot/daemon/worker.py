"""The jobs that the daemon does for one tracker."""

import logging
import math
import threading
import time
from collections.abc import Callable

from adapters.tracker import Tracker, TrackerError
from bot.comments.rendering import Renderer
from bot.config.schema import Config, TrackerSettings
from bot.daemon.admission import admit, withdraw_closed
from bot.daemon.courier import Courier
from bot.daemon.fallback import fall_back_if_wrong
from bot.daemon.fitting import Fitter
from bot.daemon.link import Link
from bot.daemon.sync import sweep, sync
from bot.errors import Stopped, UserError
from bot.logs import redact
from bot.progress import progress
from bot.review.chat import Chat
from bot.store.desk import Desk
from bot.triage import Horizon, Triage
from models.reports import DAY

log = logging.getLogger(__name__)

STALLED_POLLS = 5
WARM_UP = 10_000
"""This many of the latest reports are replayed at first, so that the bot has a record from its first day."""
REMEMBERED = 2 * WARM_UP
EMBEDDED_AT_ONCE = 2 * WARM_UP
"""Older reports are embedded in the background, and found by their words meanwhile."""


class Worker:
    """Each job returns whether it went well; `guard` turns its failure into a log line."""

    def __init__(self, desk: Desk, tracker: Tracker, config: Config, settings: TrackerSettings, fitter: Fitter) -> None:
        self.desk = desk
        self.config = config
        self.interval, self.timeout = settings.interval, settings.timeout_seconds
        self.fitter = fitter
        self.link = Link(desk, tracker, fitter.stop)
        self.renderer = Renderer(tracker.markup, config.comments)
        self.courier = Courier(self.link, config, self.renderer)
        self.triage = Triage(desk, config, fitter)
        self.chat = Chat(config.site) if config.site.webhook_env else None
        self.engine_lock = threading.Lock()
        self.warm = False
        """Whether the engine has caught up with the whole mirror."""
        self._delivering = threading.Lock()

    @property
    def stalled(self) -> bool:
        """Whether polling has made no progress for several intervals. Waiting out a rate limit is progress."""
        return time.time() - self.link.alive_at > STALLED_POLLS * self.interval + self.timeout

    def guard(self, job: Callable[[], bool]) -> bool:
        try:
            return job()
        except Stopped:
            return False
        except (TrackerError, UserError) as error:
            log.error("%s: %s", self.desk.name, error)
            self.desk.update(error=redact(str(error)))
        except Exception as error:
            log.exception("%s: %s failed", self.desk.name, job.__name__)
            self.desk.update(error=f"{job.__name__} failed with {type(error).__name__}; the log has the details.")
        return False

    def poll(self) -> bool:
        """Sync, triage what is new, and queue its comments."""
        self.link.connect()
        if self.desk.state.first_run_at is None:
            self.desk.update(first_run_at=time.time())
        failures = self.triage.failures
        self.catch_up()
        self.desk.journal.lapse(time.time())
        fall_back_if_wrong(self.desk, self.config)
        admit(self.desk, self.config.skip, self.renderer)
        withdraw_closed(self.desk)
        self.desk.update(error=None)
        if self.chat:
            self.chat.tell_of_waiting(self.desk)
        return self.triage.failures == failures

    def catch_up(self) -> None:
        sync(self.link)
        horizon = Horizon(self.desk.mirror.filing_time(WARM_UP) or -math.inf, self.desk.state.new_since)
        with self.engine_lock:
            self.triage.embedder.defer_before = self.desk.mirror.filing_time(EMBEDDED_AT_ONCE) or -math.inf
            if self.warm:
                self.triage.catch_up(horizon, retrain=False)
            else:
                self._warm_up(horizon)

    def deliver(self) -> bool:
        with self._delivering:
            return not self.warm or self.courier.deliver()

    def retrain(self) -> bool:
        try:
            return not self.warm or self.triage.retrainer.retrain(self.engine_lock)
        finally:
            self.fitter.rest()

    def embed_backlog(self, seconds: float = math.inf) -> bool:
        end = time.monotonic() + seconds
        while self.warm and time.monotonic() < end:
            if not self.triage.embedder.work_off(self.triage.engine.corpus, self.engine_lock):
                break
            self.link.check_stop()
        return True

    def sweep_if_due(self) -> bool:
        if self.warm and time.time() - (self.desk.state.swept_at or 0) >= DAY:
            sweep(self.link)
            if self.desk.cache and (oldest := self.desk.mirror.filing_time(REMEMBERED)):
                self.desk.cache.prune(oldest)
        return True

    def _warm_up(self, horizon: Horizon) -> None:
        total, count = len(self.desk.mirror), 0

        def advance(*_: object) -> None:
            nonlocal count
            count += 1
            update(count, count / max(total, count))
            self.link.beat()

        with progress(f"Learning from {self.desk.name}") as update:
            self.triage.on_report = advance
            self.triage.catch_up(horizon, retrain=True)
        self.triage.on_report = lambda *_: self.link.beat()
        self.fitter.rest()
        self.warm = True
