"""SQLite files use WAL, a connection for each thread, and transactions that take the write lock first."""

import math
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bot.common.errors import UserError
from bot.common.progress import estimated
from bot.store.files.locks import WAIT_SECONDS, Busy, WriteLock, exclusively, is_held_here
from bot.store.files.migrations import MIGRATIONS, migrate

if TYPE_CHECKING:
    from sqlite_utils import Database as Tables

Result = TypeVar("Result")

COPY_SPEED, MIGRATION_SPEED = 150e6, 40e6
"""These rough speeds, in bytes a second, estimate the time left."""
STEPS_BETWEEN_CHECKS = 20_000
"""A rewrite looks for a waiting writer after this many of SQLite's instructions."""


class File:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._write_lock = WriteLock(path)
        self.wal_has_erased_text = False

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = sqlite3.connect(self.path, timeout=WAIT_SECONDS)
            self._local.connection.row_factory = sqlite3.Row
            self._local.connection.execute("pragma secure_delete = on")
        connection: sqlite3.Connection = self._local.connection
        return connection

    @property
    def db(self) -> "Tables":
        """Use this only to write, since sqlite-utils imports NumPy, which is slow to load."""
        if not hasattr(self._local, "db"):
            from sqlite_utils import Database as Tables

            self._local.db = Tables(self.connection, execute_plugins=False)
        db: Tables = self._local.db
        return db

    def rows(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        """Run a statement to its end, so that no read stays open to block a later write."""
        return self.connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def mapping(self, sql: str, *parameters: object) -> dict[Any, Any]:
        return {row[0]: row[1] for row in self.rows(sql, *parameters)}

    def value(self, sql: str, *parameters: Any) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def read_each(self, read: Callable[[str], Result], names: Sequence[str]) -> dict[str, Result]:
        """Call `read` for all names in parallel threads, since SQLite works without holding the GIL."""

        def run(name: str) -> Result:
            with closing(self):
                return read(name)

        with ThreadPoolExecutor() as threads:
            return dict(zip(names, threads.map(run, names), strict=True))

    def write(self, sql: str, *parameters: Any) -> int:
        """Return how many rows changed."""
        with self.transaction():
            return self.db.execute(sql, parameters).rowcount

    def write_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Call this in a transaction. It avoids sqlite-utils' `insert_all`, which looks the table up each time."""
        self.connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A nested transaction is part of the outer one."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        with self._write_lock.held():
            connection.execute("begin immediate")
            with connection:
                yield
            if self.wal_has_erased_text:
                self.scrub()

    def scrub(self) -> bool:
        """Empty the write-ahead log, which still holds what was just deleted, and return whether that worked.

        It never waits for a reader. If one is in the way, or a transaction is open, each later commit tries again.
        """
        with self._write_lock.held():
            self.wal_has_erased_text = True
            if not self.connection.in_transaction:
                self.rows("pragma busy_timeout = 0")
                try:
                    self.wal_has_erased_text = bool(self.value("pragma wal_checkpoint(truncate)"))
                finally:
                    self.rows(f"pragma busy_timeout = {1000 * WAIT_SECONDS}")
            return not self.wal_has_erased_text

    def enable_wal(self) -> None:
        with self._write_lock.held():
            self.db.enable_wal()

    def copy_to(self, path: Path) -> None:
        """Make a consistent copy, even while others write, without anything that was deleted."""
        path.touch(0o600)
        with estimated(f"Copying {self.path.name}", self.path.stat().st_size / COPY_SPEED):
            self.rows("vacuum into ?", str(path))

    def rewrite(self) -> bool:
        """Write the file anew, without anything that was deleted. Return False if it gave way to a person's write."""
        seconds = 2 * self.path.stat().st_size / COPY_SPEED
        with self._write_lock.held_until_wanted() as is_wanted, estimated(f"Rewriting {self.path.name}", seconds):
            self.connection.set_progress_handler(is_wanted, STEPS_BETWEEN_CHECKS)
            try:
                self.rows("vacuum")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                    raise
                return False
            finally:
                self.connection.set_progress_handler(None, 0)
        return True

    def close(self) -> None:
        """Close this thread's connection."""
        if hasattr(self._local, "connection"):
            self.connection.close()
            self._local.__dict__.clear()


class Database(File):
    """It holds everything that cannot be rebuilt."""

    def __init__(self, path: Path, create: bool = False, upgrade: bool = True) -> None:
        """Without `upgrade` the file is only checked to be one of ours, and is left as it is."""
        super().__init__(path)
        if not create and not path.exists():
            raise UserError(f"{path} does not exist yet. `triagist run` creates it.")
        try:
            if not path.exists():
                path.touch(0o600)
            if self._lacks_migrations() and upgrade:
                self._migrate()
            if upgrade and self._is_backup():
                sql = "update trackers set review_until = ?, log_id = hex(randomblob(8)) where mode != 'replay'"
                self.write(sql, math.inf)
                self.enable_wal()
        except (sqlite3.DatabaseError, OSError) as error:
            raise UserError(f"{path} cannot be opened as a database ({error}). Check the path.") from None

    def needs_upgrade(self) -> bool:
        """Tell whether opening the file with `upgrade` would change it."""
        return self._lacks_migrations() or self._is_backup()

    def _is_backup(self) -> bool:
        """Only a backup is not in WAL mode."""
        return bool(self.value("pragma journal_mode") != "wal")

    def _lacks_migrations(self) -> bool:
        tables = {row[0] for row in self.rows("select name from sqlite_master where type = 'table'")}
        ours = "select name from _sqlite_migrations where migration_set = 'triagist'"
        applied = {row[0] for row in self.rows(ours)} if "_sqlite_migrations" in tables else set()
        if not applied and tables - {"_sqlite_migrations"}:
            raise UserError(f"{self.path} is some other program's database. Name another file.")
        if applied - MIGRATIONS.keys():
            raise UserError(f"{self.path} was written by a newer Triagist. Upgrade to open it.")
        return bool(MIGRATIONS.keys() - applied)

    def _migrate(self) -> None:
        """Refuse while an older release's daemon is running on the file, since the new format would break it."""
        with self._write_lock.held():
            if not self._lacks_migrations():
                return
            size = self.path.stat().st_size
            try:
                lock = nullcontext() if is_held_here(self.path) or not size else exclusively(self.path)
                with lock, estimated(f"Upgrading {self.path.name}", size / MIGRATION_SPEED), self.transaction():
                    migrate(self.db)
            except Busy:
                raise UserError(
                    f"An older Triagist is running on {self.path}, and this release must upgrade that file. "
                    "Stop the daemon, start it again with this release, and then repeat this command."
                ) from None


@dataclass(eq=False)
class TrackerTable:
    """A subclass reads and writes the rows of the tracker with this key."""

    database: Database
    tracker: str
