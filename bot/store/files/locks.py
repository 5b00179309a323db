"""A database has two file locks. The system releases them if their process dies."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.common.errors import UserError

if TYPE_CHECKING:
    from filelock import BaseFileLock

WAIT_SECONDS, BACKGROUND_WAIT_SECONDS = 60, 900

_claimed: set[Path] = set()
_is_background = ContextVar("is_background", default=False)


class Busy(UserError):
    """Another process holds the daemon's lock."""


@contextmanager
def exclusively(database: Path) -> Iterator[None]:
    """Hold the daemon's lock. Only its holder syncs, posts or migrates."""
    from filelock import FileLock, Timeout

    database = database.resolve()
    if not database.parent.is_dir():
        raise UserError(f"The folder {database.parent} does not exist. Create it, or change `database`.")
    try:
        held = FileLock(database.with_name(f"{database.name}.lock"), blocking=False).acquire()
    except Timeout:
        raise Busy(f"Another Triagist is already running on {database}. Stop it first.") from None
    _claimed.add(database)
    with held:
        try:
            yield
        finally:
            _claimed.remove(database)


def is_held_here(database: Path) -> bool:
    return database.resolve() in _claimed


@contextmanager
def in_background() -> Iterator[None]:
    """Mark this thread's writes as ones that no person waits for, so that they do not interrupt a rewrite."""
    token = _is_background.set(True)
    try:
        yield
    finally:
        _is_background.reset(token)


class WriteLock:
    """Every commit and every checkpoint of one SQLite file happens under this lock, in all threads and processes.

    SQLite before 3.51.3 can lose a commit that is made while another connection starts a checkpoint (the "WAL-reset
    bug", https://sqlite.org/wal.html#walresetbug). Its own write lock does not prevent that: the checkpoint after a
    commit runs without it, and so does a truncating one that finds it taken.
    """

    def __init__(self, file: Path) -> None:
        self._file = file.resolve()
        self._rewrite_marker = self._file.with_name(f"{self._file.name}-rewriting")
        self._among_threads = threading.RLock()

    @cached_property
    def _among_processes(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._file.with_name(f"{self._file.name}-writing"), thread_local=False)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wait for the lock. A thread that holds it may take it again."""
        deadline = time.monotonic() + (BACKGROUND_WAIT_SECONDS if _is_background.get() else WAIT_SECONDS)
        while not self._take():
            if time.monotonic() > deadline:
                raise sqlite3.OperationalError("database is locked")
            if not _is_background.get():
                self._rewrite_marker.unlink(missing_ok=True)
        try:
            yield
        finally:
            self._among_processes.release()
            self._among_threads.release()

    @contextmanager
    def held_until_wanted(self) -> Iterator[Callable[[], bool]]:
        """Hold the lock for long work. The function that it yields tells whether a person is waiting to write."""
        with self.held():
            self._rewrite_marker.touch()
            try:
                yield lambda: not self._rewrite_marker.exists()
            finally:
                self._rewrite_marker.unlink(missing_ok=True)

    def _take(self) -> bool:
        if not self._among_threads.acquire(timeout=0.02):
            return False
        taken = False
        try:
            with suppress(TimeoutError):
                taken = bool(self._among_processes.acquire(timeout=0.02, poll_interval=0.002))
        finally:
            if not taken:
                self._among_threads.release()
        return taken
