"""Running the workers: once, or on a schedule until told to stop."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial, update_wrapper
from pathlib import Path

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from filelock import FileLock, Timeout

from adapters.tracker import Tracker
from bot.config.schema import Config, TrackerSettings
from bot.daemon.backoff import Held
from bot.daemon.enrolment import enrol
from bot.daemon.fitting import Fitter
from bot.daemon.link import FOREVER, Link
from bot.daemon.worker import Worker
from bot.errors import UserError
from bot.store.cache import CacheFile, cache_path
from bot.store.database import Store
from bot.store.desk import Desk
from bot.store.problems import Problem
from models.reports import HOUR

log = logging.getLogger(__name__)

DELIVER_SECONDS = 2
GRACE_SECONDS = 3
"""After a signal, work in hand gets this long. Stopping at any point is safe."""
ONCE_EMBEDS_SECONDS = 120
"""A single run spends this long at most on embedding old reports."""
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
    def __init__(
        self,
        config: Config,
        trackers: Sequence[tuple[TrackerSettings, Tracker]],
        register: bool = True,
        patience: float = FOREVER,
    ) -> None:
        """Without `register`, a tracker keeps the mode and scope that a running daemon may be using."""
        self.config = config
        self.stop = threading.Event()
        self.store = Store(config.database, create=True)
        cache, self.fitter = CacheFile(cache_path(config.database)), Fitter(self.stop)
        self.workers = []
        for key, (settings, tracker) in zip(enrol(self.store, config, trackers, register), trackers, strict=True):
            link = Link(Desk(self.store, key, cache, settings.title), tracker, settings, self.stop, patience)
            self.workers.append(Worker(link, config, settings, self.fitter))
        for file in (self.store, cache):
            file.scrub()  # in case the last run was killed before it could

    def run_once(self) -> bool:
        """Sync, train if due, triage and post for each tracker. Returns whether everything went well."""
        results = [self._once(worker) for worker in self.workers]
        return all(results)

    def run(self, on_start: Callable[[BackgroundScheduler], None] = lambda _: None) -> None:
        """Until `stop` is set."""
        scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(5 * len(self.workers) + 2)},
            job_defaults={"misfire_grace_time": None},
            timezone=UTC,
        )
        for worker in self.workers:
            log.info("%s: polling every %g s in %s mode", worker.desk.name, worker.interval, worker.desk.state.mode)
            for job, seconds in (
                (worker.poll, worker.interval),
                (worker.deliver, min(worker.interval, DELIVER_SECONDS)),
                (worker.retrain, self.config.training.check_hours * HOUR),
                (worker.embed_backlog, worker.interval),
                (worker.sweep_if_due, min(10 * worker.interval, HOUR)),
            ):
                scheduler.add_job(worker.guard, "interval", [job], seconds=seconds, next_run_time=datetime.now(UTC))
        on_start(scheduler)
        scheduler.start()
        while not self.stop.wait(0.5):
            pass
        scheduler.shutdown()
        self.fitter.rest()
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

    def _once(self, worker: Worker) -> bool:
        results = [worker.guard(worker.poll)]
        results += [worker.guard(job) for job in (worker.sweep_if_due, worker.deliver)]
        unsettled = [letter.not_before - worker.desk.now() for letter in worker.desk.outbox.letters("sending")]
        if worker.warm and (waits := [wait for wait in unsettled if wait <= LONGEST_SETTLE]):
            log.info("%s: waiting %.0f s to see whether a comment landed", worker.desk.name, max(*waits, 0))
            self.stop.wait(max(*waits, 0))
            results.append(worker.guard(worker.deliver))
        results.append(worker.guard(worker.retrain))
        embed = update_wrapper(partial(worker.embed_backlog, ONCE_EMBEDS_SECONDS), worker.embed_backlog)
        results.append(worker.guard(embed))
        return all(results) and not worker.desk.outbox.letters("sending")

    def refuse_hopeless_start(self) -> None:
        """Raise if every tracker refuses the bot."""
        refusals = []
        for worker in self.workers:
            try:
                worker.link.connect(patience=0)
            except Held as error:
                if error.hold.kind in ("key", "refused"):
                    worker.desk.problems.set("poll", Problem(error.hold.kind, str(error)))
                    refusals.append(f"{worker.desk.name}: {error}")
                    continue
            return
        raise UserError(" ".join(refusals))
