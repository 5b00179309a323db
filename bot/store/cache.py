"""A second SQLite file for what can be rebuilt: fitted models, what they remember of each report, embeddings."""

import io
import json
import logging
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from bot.store import codec
from bot.store.database import File
from models.arrays import Array
from models.engine import Memo
from models.ranker import Weights
from models.rankings import Example
from models.reports import ReportId
from models.speaking.record import Guess

log = logging.getLogger(__name__)

TABLES = """
create table if not exists signatures (tracker text primary key, signature text);
create table if not exists models (
    tracker text, lane text, version integer, as_of real, weights blob, primary key (tracker, lane)
);
create table if not exists memos (
    tracker text, report, filed_at real, guesses text, features blob, primary key (tracker, report)
);
create table if not exists vectors (tracker text, report, digest integer, vector blob, primary key (tracker, report));
create table if not exists deferred (tracker text, report, primary key (tracker, report));
drop table if exists unembedded;
"""
UNREADABLE = (BadZipFile, EOFError, KeyError, OSError, ValueError, zlib.error)


def cache_path(database: Path) -> Path:
    return database.with_name(f"{database.name}.cache")


class CacheFile(File):
    """If it is missing or damaged it starts empty."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            self._prepare()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            log.warning("%s is unreadable and will be rebuilt", self.path)
            self._discard()
            self._prepare()

    def of(self, tracker: str) -> "Cache":
        return Cache(self, tracker)

    def _discard(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm"):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    def _prepare(self) -> None:
        if not self.path.exists():
            self.path.touch(0o600)
        self.db.enable_wal()
        self.db.executescript(TABLES)
        if self.value("pragma quick_check(1)") != "ok":
            raise sqlite3.DatabaseError


class Cache:
    def __init__(self, file: CacheFile, tracker: str) -> None:
        self.file = file
        self.tracker = tracker

    def fits(self, signature: str) -> bool:
        """Whether the models and memos were made by these models, parameters and features."""
        return bool(self.file.value("select signature from signatures where tracker = ?", self.tracker) == signature)

    def reset(self, signature: str) -> None:
        with self.file.transaction():
            for table in ("models", "memos"):
                self.file.write(f"delete from {table} where tracker = ?", self.tracker)
            self.file.write("replace into signatures values (?, ?)", self.tracker, signature)

    def save_model(self, lane: str, version: int, as_of: float, weights: Weights) -> None:
        self.file.write(
            "replace into models values (?, ?, ?, ?, ?)", self.tracker, lane, version, as_of, _pack(weights)
        )

    def model(self, lane: str) -> tuple[Weights, int, float] | None:
        """Raises one of `UNREADABLE` if it is damaged."""
        rows = self.file.rows("select * from models where tracker = ? and lane = ?", self.tracker, lane)
        return (_unpack(rows[0]["weights"]), rows[0]["version"], rows[0]["as_of"]) if rows else None

    def save_memos(self, id: ReportId, filed_at: float, memos: Sequence[Memo]) -> None:
        guesses = [[*astuple(memo.guess), memo.example and memo.example.keys] for memo in memos]
        features = {str(lane): memo.example.features for lane, memo in enumerate(memos) if memo.example}
        row = (self.tracker, id, filed_at, codec.dump(guesses), _pack(features))
        self.file.write("replace into memos values (?, ?, ?, ?, ?)", *row)

    def memos(self, id: ReportId) -> list[Memo] | None:
        rows = self.file.rows("select * from memos where tracker = ? and report = ?", self.tracker, id)
        try:
            return _load_memos(rows[0]) if rows else None
        except UNREADABLE:
            return None

    def vector(self, id: ReportId, digest: int) -> Array | None:
        sql = "select vector from vectors where tracker = ? and report = ? and digest = ?"
        packed = self.file.value(sql, self.tracker, id, digest)
        return None if packed is None else np.frombuffer(packed, np.int8)

    def save_vector(self, id: ReportId, digest: int, vector: Array) -> None:
        self.file.write("replace into vectors values (?, ?, ?, ?)", self.tracker, id, digest, vector.tobytes())
        self.file.write("delete from deferred where tracker = ? and report = ?", self.tracker, id)

    def defer(self, id: ReportId) -> None:
        """Note a report that is to be embedded when there is time."""
        self.file.write("insert or ignore into deferred values (?, ?)", self.tracker, id)

    def deferred(self, count: int) -> list[ReportId]:
        """The last to be deferred, first."""
        sql = "select report from deferred where +tracker = ? order by rowid desc limit ?"
        return [row[0] for row in self.file.rows(sql, self.tracker, count)]

    def prune(self, before: float) -> None:
        self.file.write("delete from memos where tracker = ? and filed_at < ?", self.tracker, before)

    def remove(self, id: ReportId) -> None:
        self.file.write("delete from memos where tracker = ? and report = ?", self.tracker, id)
        self.remove_vector(id)

    def remove_vector(self, id: ReportId) -> None:
        for table in ("vectors", "deferred"):
            self.file.write(f"delete from {table} where tracker = ? and report = ?", self.tracker, id)


def _load_memos(row: sqlite3.Row) -> list[Memo]:
    features = _unpack(row["features"])
    return [
        Memo(Guess(id, top, score, tuple(picks), confidence, spoke), keys and Example(tuple(keys), features[str(lane)]))
        for lane, (id, top, score, picks, confidence, spoke, keys) in enumerate(json.loads(row["guesses"]))
    ]


def _pack(arrays: Weights) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _unpack(packed: bytes) -> Weights:
    with np.load(io.BytesIO(packed)) as arrays:
        return dict(arrays)
