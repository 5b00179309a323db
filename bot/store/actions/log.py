"""The log of what the bot writes to a tracker. A row is changed only by compare-and-set."""

import json
import sqlite3
from dataclasses import dataclass, replace
from typing import Any, Literal

from bot.store.edits import Wanted
from bot.store.files import codec
from bot.store.files.database import Database
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

COMMENT = "comment"
"""The one kind of which a report never gets a second."""

State = Literal["waiting", "ready", "sending", "posted", "rejected", "expired", "withdrawn", "undone", "noted"]
"""`waiting` for a reviewer; `ready` to go; `sending` from just before the request until its result is known;
`noted` where nothing is ever sent."""


@dataclass(frozen=True, slots=True)
class Action:
    id: int
    tracker: str
    report: ReportId
    kind: str
    state: State
    revision: int
    queued_at: float
    not_before: float
    """Of one that was withdrawn, when that was."""
    attempts: int
    approver: str | None
    arguments: Any
    """The kind's own."""
    edited: bool
    text: str | None
    """A reviewer's wording, or what was sent. Erased when a report that it may quote is hidden or edited."""
    note: str | None
    sent_at: float | None
    receipt: str | None
    thumbs_up: int
    thumbs_down: int
    reason: str | None
    """The tracker's, for refusing it."""

    @property
    def wanted(self) -> Wanted:
        """Of a triager's edit."""
        return Wanted(*self.arguments)


class Actions:
    def __init__(self, database: Database, tracker: str) -> None:
        self.database = database
        self.tracker = tracker

    def add(self, kind: str, id: ReportId, now: float, note: str | None = None) -> Action | None:
        sql = """insert or ignore into actions (tracker, report, kind, state, queued_at, note)
                 values (?, ?, ?, 'waiting', ?, ?) returning *"""
        with self.database.transaction():
            return next(map(_load, self.database.rows(sql, self.tracker, id, kind, now, note)), None)

    def get(self, number: int) -> Action | None:
        return next(iter(self._where("id = ?", number)), None)

    def comment_on(self, id: ReportId) -> Action | None:
        return next(iter(self._where(f"report = ? and kind = '{COMMENT}'", id)), None)

    def edits_on(self, id: ReportId) -> list[Action]:
        return self._where(f"report = ? and kind != '{COMMENT}'", id)

    def unmade_edits(self, since: float) -> list[Action]:
        """Those that came back, on reports that no one has decided anything about since."""
        return self._where(
            f"""state in ('withdrawn', 'expired') and kind != '{COMMENT}' and queued_at >= ? and not exists (
                select 1 from decisions d where (d.tracker, d.report) = (actions.tracker, actions.report)
                and d.at > not_before and not undone and d.action != 'undone' and target is not actions.id)""",
            since,
        )

    def edit_counts(self) -> dict[State, int]:
        sql = f"select state, count(*) from actions where tracker = ? and kind != '{COMMENT}' group by state"
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker)}

    def in_state(self, *states: State, kind: str | None = None) -> list[Action]:
        """Oldest first."""
        return self._where(
            "state in (select value from json_each(?)) and kind = coalesce(?, kind)", codec.dump(states), kind
        )

    def posted_since(self, kind: str, time: float) -> list[Action]:
        return self._where("state = 'posted' and kind = ? and sent_at >= ?", kind, time)

    def with_text(self) -> list[Action]:
        return self._where("text not null")

    def sent_around(self, kind: str, time: float, seconds: float) -> int:
        """Either side of the time, in case a clock was set back."""
        sql = """select count(*) from actions
                 where tracker = ? and state in ('sending', 'posted') and sent_at between ? and ? and kind = ?"""
        return int(self.database.value(sql, self.tracker, time - seconds, time + seconds, kind))

    def counts(self, kind: str = COMMENT) -> dict[State, int]:
        sql = "select state, count(*) from actions where tracker = ? and kind = ? group by state"
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker, kind)}

    def change(self, action: Action, **columns: Any) -> Action | None:
        """The action as changed, or None if someone else changed it since it was read."""
        values = [codec.dump(value) if column == "arguments" else value for column, value in columns.items()]
        assignments = ", ".join(f"{column} = ?" for column in columns)
        sql = f"update actions set revision = revision + 1, {assignments} where id = ? and revision = ?"
        changed = self.database.write(sql, *values, action.id, action.revision)
        return replace(action, revision=action.revision + 1, **columns) if changed else None

    def mark_posted(self, action: Action, receipt: str, now: float) -> None:
        """What is on the tracker is a fact, whatever happened to the row meanwhile. An edit prompts an outcome."""
        self.database.write(
            """update actions set state = 'posted', receipt = ?, sent_at = coalesce(sent_at, ?), note = null,
               revision = revision + 1 where id = ?""",
            *(receipt, now, action.id),
        )
        tasks = [name for name, task in TASKS.items() if action.kind != COMMENT and task.edit == action.wanted.kind]
        sql = "update outcomes set prompted = 1 where tracker = ? and report = ? and +task = ?"
        for task in tasks:
            self.database.write(sql, self.tracker, action.report, task)

    def redraft(self, comment: Action, speaks: bool) -> None:
        """One that is being sent needs a new approval only if it turns out not to have landed."""
        if comment.state == "sending":
            self.change(comment, approver=None)
        elif speaks:
            state = "waiting" if comment.approver else comment.state
            self.change(comment, state=state, approver=None, not_before=0, note="redrafted")
        else:
            self.change(comment, state="withdrawn", note="overtaken")

    def erase_text(self, action: Action) -> None:
        """Drop the stored wording. If a reviewer wrote it and it is unsent, the action goes back to review."""
        self.database.write(
            """update actions set text = null, revision = revision + 1,
                   state = iif(edited and state = 'ready', 'waiting', state),
                   approver = iif(edited and state in ('ready', 'sending'), null, approver),
                   note = iif(edited and state in ('ready', 'waiting'), 'edit-lost', note)
               where id = ?""",
            action.id,
        )

    def remove(self, id: ReportId) -> None:
        """Forget a hidden report. That something was, or may have been, sent or rejected is kept."""
        key = (self.tracker, id)
        self.database.write(
            f"""update actions set arguments = json_set(arguments, '$[1]', ''), reason = null, revision = revision + 1,
                    note = iif(state = 'ready', iif(report = ?2, 'hidden', 'original-hidden'), note),
                    state = iif(state = 'ready', 'withdrawn', state)
                where tracker = ?1 and kind != '{COMMENT}'
                and (report = ?2 or kind = 'duplicate' and json_extract(arguments, '$[1]') = ?2)""",
            *key,
        )
        self.database.write(
            "delete from actions where tracker = ? and report = ? and state in ('waiting', 'ready')", *key
        )
        self.database.write(
            "update actions set text = null, reason = null, revision = revision + 1 where tracker = ? and report = ?",
            *key,
        )

    def _where(self, condition: str, *parameters: Any) -> list[Action]:
        sql = f"select * from actions where tracker = ? and {condition} order by +id"
        return [_load(row) for row in self.database.rows(sql, self.tracker, *parameters)]


def _load(row: sqlite3.Row) -> Action:
    return Action(**{**row, "arguments": json.loads(row["arguments"])})
