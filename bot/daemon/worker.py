"""The jobs that the daemon does for one tracker."""

import json
import logging
import math
import threading
import time
from collections.abc import Callable

from adapters.tracker import TrackerError
from bot.comments.rendering import Renderer
from bot.config.schema import Config, TrackerSettings
from bot.daemon.admission import admit, tidy
from bot.daemon.backoff import kind_of
from bot.daemon.courier import Courier
from bot.daemon.fallback import fall_back_if_wrong
from bot.daemon.fitting import Fitter
from bot.daemon.link import SKEW_TOLERANCE, Link
from bot.daemon.sync import sweep, sync
from bot.errors import Stopped, UserError
from bot.logs import redact
from bot.progress import progress
from bot.review.chat import Chat
from bot.status import RESTORED
from bot.store.problems import Problem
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

    def __init__(self, link: Link, config: Config, settings: TrackerSettings, fitter: Fitter) -> None:
        self.desk = desk = link.desk
        self.config = config
        self.interval, self.timeout = settings.interval, settings.timeout_seconds
        self.fitter = fitter
        self.link = link
        self.renderer = Renderer(link.tracker.markup, config.comments)
        self.courier = Courier(self.link, config, self.renderer)
        self.triage = Triage(desk, config, fitter)
        self.chat = Chat(config.site) if config.site.webhook_env else None
        self.engine_lock = threading.Lock()
        self.warm = False
        """Whether the engine has caught up with the whole mirror."""
        self._delivering = threading.Lock()
        self._logged: dict[str, str] = {}

    @property
    def stalled(self) -> bool:
        """Whether polling has made no progress for several intervals. Waiting out a rate limit is progress."""
        return time.monotonic() - self.link.alive_at > STALLED_POLLS * self.interval + self.timeout

    def guard(self, job: Callable[[], bool]) -> bool:
        """A job's problem is logged once, and shows in the status until that job next goes well."""
        subject = job.__name__
        try:
            result = job()
        except Stopped:
            return False
        except (TrackerError, UserError) as error:
            if str(error) not in self._logged.values():
                log.error("%s: %s", self.desk.name, error)
            self._logged[subject] = str(error)
            self.desk.problems.set(subject, Problem(kind_of(error), redact(str(error))))
        except Exception as error:
            log.exception("%s: %s failed", self.desk.name, subject)
            message = f"{subject} failed with {type(error).__name__}; the log has the details."
            self.desk.problems.set(subject, Problem("other", message))
        else:
            self._logged.pop(subject, None)
            self.desk.problems.clear(subject)
            return result
        return False

    def poll(self) -> bool:
        """Sync, triage what is new, and queue its comments."""
        if self.desk.state.first_run_at is None:
            self.desk.update(first_run_at=self.link.now())
        self.catch_up()
        now, state = self.link.now(), self.desk.state
        added = json.dumps({product: min(at, now) for product, at in json.loads(state.added).items()})
        self.desk.update(first_run_at=min(state.first_run_at or now, now), added=added)
        if restored := state.review_until == math.inf:
            self._recall_approvals()
        self.desk.journal.lapse(now)
        fall_back_if_wrong(self.desk, self.config)
        admit(self.desk, self.config, self.renderer, now)
        tidy(self.desk, self.config, now)
        self.desk.problems.clear("waiting")
        self.desk.rewrite()
        if restored:
            self.desk.update(review_until=max(self.desk.mirror.filing_time(1) or 0, now - SKEW_TOLERANCE))
            log.warning("%s: %s", self.desk.name, RESTORED)
            self.courier.look_for_posted()
        if self.chat:
            self.chat.tell_of_waiting(self.desk)
        return True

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
            return not self.warm or self.desk.state.review_until == math.inf or self.courier.deliver()

    def retrain(self) -> bool:
        try:
            return not self.warm or self.triage.retrainer.retrain(self.engine_lock)
        finally:
            self.fitter.rest()

    def embed_backlog(self, seconds: float = math.inf) -> bool:
        end = time.monotonic() + seconds
        while self.warm and time.monotonic() < end:
            if not self.triage.embedder.work_off(self.desk, self.triage.engine.corpus, self.engine_lock):
                break
            self.link.check_stop()
        return True

    def sweep_if_due(self) -> bool:
        if self.warm and abs(self.desk.now() - (self.desk.state.swept_at or 0)) >= DAY:
            sweep(self.link)
            self.desk.rewrite()
            if self.desk.cache and (oldest := self.desk.mirror.filing_time(REMEMBERED)):
                self.desk.cache.prune(oldest)
        return True

    def _recall_approvals(self) -> None:
        """A backup does not know what was rejected, forgotten or paused since it was made."""
        with self.desk.store.transaction():
            for letter in self.desk.outbox.letters("ready"):
                self.desk.outbox.change(letter, state="waiting", approver=None, note="restored")
            for letter in self.desk.outbox.letters("waiting") + self.desk.outbox.letters("sending"):
                self.desk.outbox.change(letter, approver=None, note=letter.note or "restored")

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
