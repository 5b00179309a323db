"""The daemon schedules these jobs for each tracker."""

import logging
import math
import threading
import time
from collections.abc import Callable

from adapters.settings import TrackerSettings
from adapters.tracker import TrackerError
from bot.actions.answers import unlabel_answered
from bot.actions.chat import Chat
from bot.actions.comments.admission import admit, drop_outdated
from bot.actions.comments.fallback import fall_back_if_wrong
from bot.app import Bot
from bot.common.errors import Stopped, UserError
from bot.common.logs import redact
from bot.store.files.locks import in_background
from bot.store.notices import RESTORED
from bot.store.problems import Problem
from bot.sync.backfill import backfill
from bot.sync.backoff import kind_of
from bot.sync.client import SKEW_TOLERANCE
from bot.sync.mirroring import refresh, refresh_choices, sync
from bot.sync.sweeping import sweep
from models.domain.reports import DAY, HOUR

log = logging.getLogger(__name__)

STALLED_POLLS = 5


class Jobs:
    """Each job returns whether it went well; `guard` turns its failure into a log line."""

    def __init__(self, bot: Bot, settings: TrackerSettings) -> None:
        self.bot, self.store, self.client, self.triage = bot, bot.store, bot.client, bot.triage
        self.interval, self.timeout = settings.interval, settings.timeout_seconds
        self._chat = Chat(bot.config.site) if bot.config.site.webhook_env else None
        self._polled = False
        self._executing = threading.Lock()
        self._logged: dict[str, str] = {}

    def is_stalled(self) -> bool:
        """Return whether polling has made no progress for five intervals. Waiting out a rate limit is progress."""
        return time.monotonic() - self.client.alive_at > STALLED_POLLS * self.interval + self.timeout

    def guard(self, job: Callable[..., bool], *arguments: float) -> bool:
        """A job's problem is logged once, and shows in the status until that job next goes well."""
        subject = job.__name__
        try:
            with in_background():
                result = job(*arguments)
        except Stopped:
            return False
        except (TrackerError, UserError) as error:
            if str(error) not in self._logged.values():
                log.error("%s: %s", self.store.name, error)
            self._logged[subject] = str(error)
            self.store.problems.set(subject, Problem(kind_of(error), redact(str(error))))
        except Exception as error:
            log.exception("%s: %s failed", self.store.name, subject)
            message = f"{subject} failed with {type(error).__name__}; the log has the details."
            self.store.problems.set(subject, Problem("other", message))
        else:
            self._logged.pop(subject, None)
            self.store.problems.clear(subject)
            return result
        return False

    def poll(self) -> bool:
        """Sync, triage what is new, and queue its comments.

        The loop first catches up with what an earlier run stored, before a sync can purge any of that.
        """
        store, bot = self.store, self.bot
        if store.state.first_run_at is None:
            store.update(first_run_at=self.client.now())
        self._catch_up(self.client.note_progress)
        sync(self.client)
        if self.triage.is_behind or abs(store.now() - store.catalogue.saved_at()) > HOUR:
            refresh_choices(self.client)
        self._catch_up(self.client.note_progress)
        store.clamp_start_times(now := self.client.now())
        for task, judge in loop.engine.judges.items() if (loop := self.triage.loop) else ():
            store.suggestions.lapse(task, now - (judge.missed_after or math.inf))
        fall_back_if_wrong(store, bot.config)
        admit(bot, now)
        drop_outdated(bot, now)
        unlabel_answered(bot)
        if store.state.review_until == math.inf:
            bot.executor.recall_approvals()
            store.update(review_until=max(store.mirror.filing_time(1) or 0, now - SKEW_TOLERANCE))
            log.warning("%s: %s", store.name, RESTORED)
        store.problems.clear("waiting")
        self._polled = True
        if self._chat:
            self._chat.tell_of_waiting(store)
        if viewed := bot.viewed.take_due():
            refresh(self.client, viewed - store.changes.absent(viewed))
        return True

    def execute(self) -> bool:
        with self._executing, self.client.acting():
            return not self._polled or self.bot.executor.execute()

    def follow(self) -> bool:
        """Between polls, take a report that was purged out of the models and the checkpoint."""
        if self._polled and self.triage.is_behind:
            self._catch_up(self.client.check_stop)
        return True

    def embed_backlog(self, seconds: float = math.inf) -> bool:
        end = time.monotonic() + seconds
        for _ in self.triage.embed_backlog():
            self.client.check_stop()
            if time.monotonic() > end:
                break
        self.triage.save()
        return True

    def backfill(self, seconds: float = math.inf, waits_for_poll: bool = False) -> bool:
        """Fetch the history if that is due. After a first sync's, learn from it while polls and actions go on."""
        while waits_for_poll and not self._polled and not self.client.stop.wait(0.1):
            pass
        if self._polled:
            backfill(self.client, seconds, self.triage.working)
            if self.store.state.is_learning_again:
                self.triage.catch_up(self.client.check_stop)
                self.store.provisional.end()
                log.info("%s: the first sync is complete", self.store.name)
        return True

    def sweep_if_due(self) -> bool:
        if self._polled and abs(self.store.now() - (self.store.state.swept_at or 0)) >= DAY:
            sweep(self.client)
        return True

    def finish_erasing(self) -> bool:
        self.store.eraser.finish_erasing()
        return True

    def _catch_up(self, on_progress: Callable[[], None]) -> None:
        """Learning from the whole history is left to `backfill`, so that it holds up no poll."""
        if not self.store.state.is_learning_again:
            self.triage.catch_up(on_progress)
