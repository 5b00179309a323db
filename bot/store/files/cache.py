"""Embeddings are cached in a second SQLite file, which outlives a checkpoint and can be rebuilt."""

import logging
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from bot.store.files.database import File
from models.domain.reports import ReportId

log = logging.getLogger(__name__)

_TABLE = "create table if not exists vectors (tracker text, report, digest, vector blob, primary key (tracker, report))"


class Cache(File):
    """If the file is missing or damaged, it starts empty."""

    def __init__(self, database: Path) -> None:
        super().__init__(database.with_name(f"{database.name}.cache"))
        self._prepared = False

    def vector(self, tracker: str, id: ReportId, digest: int) -> bytes | None:
        sql = "select vector from vectors where tracker = ? and report = ? and digest = ?"
        vector: bytes | None = self._use(lambda: self.value(sql, tracker, id, digest))
        return vector

    def save(self, tracker: str, vectors: Iterable[tuple[ReportId, int, bytes]]) -> None:
        self._change("replace into vectors values (?, ?, ?, ?)", [(tracker, *each) for each in vectors])

    def remove(self, tracker: str, ids: Iterable[ReportId]) -> None:
        if self.path.exists() and self._change(
            "delete from vectors where tracker = ? and report = ?", [(tracker, id) for id in ids]
        ):
            self.scrub()

    def _change(self, sql: str, rows: list[tuple[Any, ...]]) -> bool:
        def change() -> None:
            with self.transaction():
                self.write_many(sql, rows)

        if rows:
            self._use(change)
        return bool(rows)

    def _use(self, work: Callable[[], Any]) -> Any:
        try:
            self._prepare()
            return work()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            log.warning("%s is unreadable and will be rebuilt", self.path)
        self.close()
        for suffix in ("", "-wal", "-shm"):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)
        self._prepared = False
        self._prepare()
        return work()

    def _prepare(self) -> None:
        """Drop any other table, since it is an older release's and may hold the text of reports."""
        if not self._prepared:
            if not self.path.exists():
                self.path.touch(0o600)
            self.enable_wal()
            with self.transaction():
                for table in set(self.db.table_names()) - {"vectors"}:
                    self.db.table(table).drop()
                self.write(_TABLE)
            self.scrub()
            self._prepared = True
