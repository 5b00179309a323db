"""Opening an SQLite file: WAL, a connection for each thread, and transactions that take the write lock first."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bot.errors import UserError
from bot.store.schema import migrations

BUSY_SECONDS = 60


class File:
    """One SQLite file, usable from any thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    @property
    def db(self) -> Database:
        if not hasattr(self._local, "db"):
            connection = sqlite3.connect(self.path, BUSY_SECONDS)
            connection.row_factory = sqlite3.Row
            self._local.db = Database(connection, execute_plugins=False)
            self._local.db.execute("pragma secure_delete = on")
        db: Database = self._local.db
        return db

    def rows(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        """Run a statement to its end, so that no read stays open to block a later write."""
        return self.db.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def write(self, sql: str, *parameters: Any) -> int:
        """Returns how many rows changed."""
        return self.db.execute(sql, parameters).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction it is part of that one."""
        connection = self.db.conn
        if connection.in_transaction:
            yield
            return
        connection.execute("begin immediate")
        with connection:
            yield

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what was just deleted."""
        self.rows("pragma wal_checkpoint(truncate)")

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while others write, and without anything that was deleted."""
        path.touch(0o600)
        self.rows("vacuum into ?", str(path))

    def close(self) -> None:
        """Close this thread's connection."""
        if hasattr(self._local, "db"):
            self._local.__dict__.pop("db").close()


class Store(File):
    """The file that holds everything that cannot be rebuilt."""

    def __init__(self, path: Path, create: bool = False) -> None:
        super().__init__(path)
        if not create and not path.exists():
            raise UserError(f"{path} does not exist yet. `triagist run` creates it.")
        try:
            if not path.exists():
                path.touch(0o600)
            self._migrate()
        except (sqlite3.DatabaseError, OSError) as error:
            raise UserError(f"{path} cannot be opened as a database ({error}). Check the path.") from None

    def _migrate(self) -> None:
        applied = {migration.name for migration in migrations.applied(self.db)}
        if not applied and self.db.table_names() not in ([], [migrations.migrations_table]):
            raise UserError(f"{self.path} is some other program's database. Name another file.")
        if applied - {migration.name for migration in migrations.pending(Database(memory=True))}:
            raise UserError(f"{self.path} was written by a newer Triagist. Upgrade to open it.")
        self.db.enable_wal()
        if migrations.pending(self.db):
            with self.transaction():
                migrations.apply(self.db)
