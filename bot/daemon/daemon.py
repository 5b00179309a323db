"""The daemon runs each tracker's jobs, once or on a schedule."""

import logging
import math
import os
import signal
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from adapters.settings import TrackerSettings
from bot.app import App
from bot.common.errors import UserError
from bot.daemon.jobs import Jobs
from bot.store.problems import Problem
from bot.store.trackers import Trackers
from bot.sync.backoff import MustWait
from bot.sync.client import SKEW_TOLERANCE
from bot.triage.checkpoints import delete_strays
from models.domain.reports import HOUR

log = logging.getLogger(__name__)

EXECUTE_SECONDS = 2
GRACE_SECONDS = 3
"""After a signal, work in hand gets this long. Stopping at any point is safe."""
ONCE_IN_BACKGROUND = 120
"""A single run spends this long at most on embedding old reports, and as long on an upgrade's backfill."""
ONCE_WAITS_SECONDS = 120
"""A single run leaves a longer wait for the tracker to the next run."""
LONGEST_SETTLE = 60
"""A single run waits this long at most to settle a send whose result is unknown."""


class Daemon:
    def __init__(self, app: App, running: Sequence[TrackerSettings]) -> None:
        self.stop = app.stop
        self.jobs = [Jobs(bot, settings) for bot, settings in zip(app.enrolled(running), running, strict=True)]
        for jobs in self.jobs:
            jobs.store.purge(jobs.store.mirror.forgotten())
        for file in filter(None, (app.database, app.cache)):  # The last run may have died before scrubbing.
            if file.path.exists():
                file.scrub()
        delete_strays(app.config.database, [state.key for state in Trackers(app.database).all()])

    def run_once(self) -> bool:
        """Run every job once, and return whether all went well. Posting comes first, since quotas may run out."""
        results = [self._triage_once(jobs) for jobs in self.jobs]
        results += [self._finish_first_sync(jobs) for jobs in self.jobs if jobs.store.state.is_provisional]
        return all(results + [self._maintain_once(jobs) for jobs in self.jobs])

    def run(self, on_start: Callable[[BackgroundScheduler], None] = lambda _: None) -> None:
        scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(7 * len(self.jobs) + 2)},
            job_defaults={"misfire_grace_time": None},
            timezone=UTC,
        )
        for jobs in self.jobs:
            log.info("%s: polling every %g s in %s mode", jobs.store.name, jobs.interval, jobs.store.state.mode)
            for job, seconds, *arguments in (
                (jobs.poll, jobs.interval),
                (jobs.execute, min(jobs.interval, EXECUTE_SECONDS)),
                (jobs.follow, min(jobs.interval, EXECUTE_SECONDS)),
                (jobs.finish_erasing, min(jobs.interval, EXECUTE_SECONDS)),
                (jobs.backfill, jobs.interval, math.inf, True),
                (jobs.embed_backlog, jobs.interval),
                (jobs.sweep_if_due, min(10 * jobs.interval, HOUR)),
            ):
                scheduler.add_job(
                    jobs.guard, "interval", [job, *arguments], seconds=seconds, next_run_time=datetime.now(UTC)
                )
        on_start(scheduler)
        scheduler.start()
        while not self.stop.wait(0.5):
            pass
        scheduler.shutdown()
        log.info("Stopped")

    def stop_on_signals(self, exit_code: int) -> None:
        """A request that hangs cannot be interrupted, so after a grace the process just ends, with this code."""

        def handle(*_: object) -> None:
            self.stop.set()
            timer = threading.Timer(GRACE_SECONDS, os._exit, [exit_code])
            timer.daemon = True
            timer.start()

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, handle)

    def _triage_once(self, jobs: Jobs) -> bool:
        """A write of this run whose outcome stays unknown is a failure. One from an earlier run is only waiting."""
        store = jobs.store
        earlier = {(action.id, action.sent_at) for action in store.actions.in_state("sending")}
        results = [jobs.guard(jobs.poll)]
        if results[0] and (wait := self._left_to_undo(jobs)) > 0:
            log.info("%s: waiting %.0f s, in which a decision can still be undone", store.name, wait)
            self.stop.wait(wait)
        results.append(jobs.guard(jobs.execute))
        unsettled = [action.not_before - store.now() for action in store.actions.in_state("sending")]
        if results[0] and (waits := [wait for wait in unsettled if wait <= LONGEST_SETTLE]):
            log.info("%s: waiting %.0f s to see whether a write landed", store.name, max(*waits, 0))
            self.stop.wait(max(*waits, 0))
            results.append(jobs.guard(jobs.execute))
        return all(results) and {(each.id, each.sent_at) for each in store.actions.in_state("sending")} <= earlier

    def _finish_first_sync(self, jobs: Jobs) -> bool:
        """Comments wait for the whole history, so a single run fetches it with no limit of time."""
        return jobs.guard(jobs.backfill) and not jobs.store.state.is_provisional and self._triage_once(jobs)

    @staticmethod
    def _maintain_once(jobs: Jobs) -> bool:
        results = [
            jobs.guard(jobs.sweep_if_due),
            bool(jobs.store.state.is_provisional) or jobs.guard(jobs.backfill, ONCE_IN_BACKGROUND),
            jobs.guard(jobs.follow),
            jobs.guard(jobs.embed_backlog, ONCE_IN_BACKGROUND),
            jobs.guard(jobs.finish_erasing),
        ]
        return all(results)

    @staticmethod
    def _left_to_undo(jobs: Jobs) -> float:
        store, longest = jobs.store, jobs.bot.config.review.undo_seconds + SKEW_TOLERANCE
        ready = store.actions.in_state("ready") if store.state.sends and not store.state.paused else []
        return min(max((each.not_before - store.now() for each in ready if not each.attempts), default=0), longest)

    def raise_if_all_refuse(self) -> None:
        """Raise if every tracker refuses the bot, and none has ever let it in."""
        refusals = []
        if any(jobs.store.state.synced_at for jobs in self.jobs):
            return
        for jobs in self.jobs:
            try:
                jobs.client.connect(patience=0)
            except MustWait as error:
                if error.wait.kind in ("key", "refused"):
                    jobs.store.problems.set("poll", Problem(error.wait.kind, str(error)))
                    refusals.append(f"{jobs.store.name}: {error.wait.message}")
                    continue
            return
        raise UserError(" ".join(refusals))
