"""Running each tracker's jobs: once, or on a schedule until told to stop."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from filelock import FileLock, Timeout

from adapters.settings import TrackerSettings
from bot.app import App
from bot.common.errors import UserError
from bot.daemon.jobs import Jobs
from bot.store.problems import Problem
from bot.sync.backoff import Held
from bot.sync.link import SKEW_TOLERANCE
from models.domain.reports import HOUR

log = logging.getLogger(__name__)

EXECUTE_SECONDS = 2
GRACE_SECONDS = 3
"""After a signal, work in hand gets this long. Stopping at any point is safe."""
ONCE_IN_BACKGROUND = 120
"""A single run spends this long at most on embedding old reports, and as long on fetching old events."""
ONCE_WAITS_SECONDS = 120
"""A single run leaves a longer wait for the tracker to the next run."""
LONGEST_SETTLE = 60
"""A single run waits this long at most to settle a send whose result is unknown."""


class Busy(UserError):
    """Another process holds the database's lock."""


@contextmanager
def exclusively(database: Path) -> Iterator[None]:
    """Only the holder of this lock syncs or posts. The system releases it if the process dies."""
    database = database.resolve()
    if not database.parent.is_dir():
        raise UserError(f"The folder {database.parent} does not exist. Create it, or change `database`.")
    try:
        held = FileLock(database.with_name(f"{database.name}.lock"), blocking=False).acquire()
    except Timeout:
        raise Busy(f"Another Triagist is already running on {database}. Stop it first.") from None
    with held:
        yield


class Daemon:
    def __init__(self, app: App, running: Sequence[TrackerSettings]) -> None:
        self.stop = app.stop
        self.jobs = [Jobs(bot, settings) for bot, settings in zip(app.enrolled(running), running, strict=True)]
        for jobs in self.jobs:
            jobs.store.purge(jobs.store.mirror.forgotten())
        app.database.scrub()  # in case the last run was killed before it could

    def run_once(self) -> bool:
        """Sync, train if due, triage and post for each tracker. Returns whether everything went well."""
        results = [self._once(jobs) for jobs in self.jobs]
        return all(results)

    def run(self, on_start: Callable[[BackgroundScheduler], None] = lambda _: None) -> None:
        """Until `stop` is set."""
        scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(6 * len(self.jobs) + 2)},
            job_defaults={"misfire_grace_time": None},
            timezone=UTC,
        )
        for jobs in self.jobs:
            log.info("%s: polling every %g s in %s mode", jobs.store.name, jobs.interval, jobs.store.state.mode)
            for job, seconds in (
                (jobs.poll, jobs.interval),
                (jobs.execute, min(jobs.interval, EXECUTE_SECONDS)),
                (jobs.follow, min(jobs.interval, EXECUTE_SECONDS)),
                (jobs.backfill, jobs.interval),
                (jobs.embed_backlog, jobs.interval),
                (jobs.sweep_if_due, min(10 * jobs.interval, HOUR)),
            ):
                scheduler.add_job(jobs.guard, "interval", [job], seconds=seconds, next_run_time=datetime.now(UTC))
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

    def _once(self, jobs: Jobs) -> bool:
        store = jobs.store
        results = [jobs.guard(job) for job in (jobs.poll, jobs.sweep_if_due)]
        if results[0] and (wait := self._left_to_undo(jobs)) > 0:
            log.info("%s: waiting %.0f s, in which a decision can still be undone", store.name, wait)
            self.stop.wait(wait)
        results.append(jobs.guard(jobs.execute))
        unsettled = [action.not_before - store.now() for action in store.actions.in_state("sending")]
        if results[0] and (waits := [wait for wait in unsettled if wait <= LONGEST_SETTLE]):
            log.info("%s: waiting %.0f s to see whether a write landed", store.name, max(*waits, 0))
            self.stop.wait(max(*waits, 0))
            results.append(jobs.guard(jobs.execute))
        results += [jobs.guard(jobs.backfill, ONCE_IN_BACKGROUND), jobs.guard(jobs.follow)]
        results.append(jobs.guard(jobs.embed_backlog, ONCE_IN_BACKGROUND))
        return all(results) and not store.actions.in_state("sending")

    @staticmethod
    def _left_to_undo(jobs: Jobs) -> float:
        store, longest = jobs.store, jobs.bot.config.review.undo_seconds + SKEW_TOLERANCE
        ready = store.actions.in_state("ready") if store.state.sends and not store.state.paused else []
        return min(max((each.not_before - store.now() for each in ready if not each.attempts), default=0), longest)

    def refuse_hopeless_start(self) -> None:
        """Raise if every tracker refuses the bot, and none has ever let it in."""
        refusals = []
        if any(jobs.store.state.synced_at for jobs in self.jobs):
            return
        for jobs in self.jobs:
            try:
                jobs.link.connect(patience=0)
            except Held as error:
                if error.hold.kind in ("key", "refused"):
                    jobs.store.problems.set("poll", Problem(error.hold.kind, str(error)))
                    refusals.append(f"{jobs.store.name}: {error.hold.message}")
                    continue
            return
        raise UserError(" ".join(refusals))
