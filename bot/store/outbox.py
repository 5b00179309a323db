"""Comments on their way out: one row a report, changed only by compare-and-set."""

import json
import sqlite3
from dataclasses import dataclass, replace
from typing import Any, Literal

from bot.store import codec
from bot.store.database import Store
from models.rankings import Key, Task
from models.reports import ReportId

State = Literal["waiting", "ready", "sending", "posted", "rejected", "expired", "withdrawn"]
"""`waiting` for a reviewer; `ready` to go; `sending` from just before the request until its result is known."""


@dataclass(frozen=True, slots=True)
class Letter:
    tracker: str
    report: ReportId
    state: State
    revision: int
    queued_at: float
    not_before: float
    attempts: int
    approver: str | None
    dropped: tuple[tuple[Task, Key], ...]
    """Names and duplicates that are not to be said after all."""
    edited: bool
    text: str | None
    """A reviewer's wording, or what was sent. Erased when a report that it may quote is hidden or edited."""
    note: str | None
    sent_at: float | None
    comment: str | None
    thumbs_up: int
    thumbs_down: int


class Outbox:
    def __init__(self, store: Store, tracker: str) -> None:
        self.store = store
        self.tracker = tracker

    def add(self, id: ReportId, state: State, now: float, note: str | None = None) -> None:
        """A report that has had a letter never gets another."""
        sql = "insert or ignore into outbox (tracker, report, state, queued_at, note) values (?, ?, ?, ?, ?)"
        self.store.write(sql, self.tracker, id, state, now, note)

    def get(self, id: ReportId) -> Letter | None:
        rows = self.store.rows("select * from outbox where tracker = ? and report = ?", self.tracker, id)
        return _load(rows[0]) if rows else None

    def letters(self, state: State, limit: int = -1) -> list[Letter]:
        """Oldest first."""
        sql = "select * from outbox where tracker = ? and state = ? order by rowid limit ?"
        return [_load(row) for row in self.store.rows(sql, self.tracker, state, limit)]

    def posted_since(self, time: float) -> list[Letter]:
        sql = "select * from outbox where tracker = ? and state = 'posted' and sent_at >= ?"
        return [_load(row) for row in self.store.rows(sql, self.tracker, time)]

    def sent_around(self, time: float, seconds: float) -> int:
        """Either side of the time, in case a clock was set back."""
        sql = """select count(*) from outbox
                 where tracker = ? and state in ('sending', 'posted') and sent_at between ? and ?"""
        return int(self.store.value(sql, self.tracker, time - seconds, time + seconds))

    def counts(self) -> dict[State, int]:
        rows = self.store.rows("select state, count(*) from outbox where tracker = ? group by state", self.tracker)
        return {row[0]: row[1] for row in rows}

    def change(self, letter: Letter, **columns: Any) -> Letter | None:
        """The letter as changed, or None if someone else changed it since it was read."""
        values = [codec.dump(value) if column == "dropped" else value for column, value in columns.items()]
        changed = self.store.write(
            f"""update outbox set revision = revision + 1, {", ".join(f"{column} = ?" for column in columns)}
                where tracker = ? and report = ? and revision = ?""",
            *(*values, self.tracker, letter.report, letter.revision),
        )
        return replace(letter, revision=letter.revision + 1, **columns) if changed else None

    def mark_posted(self, id: ReportId, comment: str, now: float) -> None:
        """A comment that exists is a fact, whatever happened to the letter meanwhile."""
        self.store.write(
            """update outbox set state = 'posted', comment = ?, sent_at = coalesce(sent_at, ?), note = null,
               revision = revision + 1 where tracker = ? and report = ?""",
            *(comment, now, self.tracker, id),
        )

    def erase_text(self, id: ReportId) -> None:
        """Drop the stored wording. If a reviewer wrote it and it is unsent, the letter goes back to review."""
        self.store.write(
            """update outbox set text = null, revision = revision + 1,
                   state = iif(edited and state = 'ready', 'waiting', state),
                   approver = iif(edited and state in ('ready', 'sending'), null, approver),
                   note = iif(edited and state in ('ready', 'waiting'), 'edit-lost', note)
               where tracker = ? and report = ? and text is not null""",
            *(self.tracker, id),
        )

    def with_text(self) -> list[Letter]:
        return [
            _load(row)
            for row in self.store.rows("select * from outbox where tracker = ? and text not null", self.tracker)
        ]

    def remove(self, id: ReportId) -> None:
        """Forget a hidden report. That it was, or may have been, commented on or rejected is kept."""
        key = (self.tracker, id)
        self.store.write("delete from outbox where tracker = ? and report = ? and state in ('waiting', 'ready')", *key)
        self.store.write(
            "update outbox set text = null, revision = revision + 1 where tracker = ? and report = ?", *key
        )


def _load(row: sqlite3.Row) -> Letter:
    return Letter(**{**row, "dropped": tuple(map(tuple, json.loads(row["dropped"])))})
