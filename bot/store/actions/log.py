"""This table logs the writes to a tracker. A row changes only if no one else has changed it since it was read."""

import json
import sqlite3
from dataclasses import dataclass, replace
from typing import Any

from bot.store.actions.transitions import TRANSITIONS, State
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.trackers import TrackerState
from models.domain.reports import ReportId

MIRRORED_WITHIN = 600
"""A write is taken to be in the mirror once a sync has ended this many seconds after it was sent."""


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
    """The action is not tried before this time. For one that was withdrawn, this is when that happened."""
    attempts: int
    approver: str | None
    arguments: Any
    """Only its kind can read these. They are None once a report that the action concerns has been purged."""
    edited: bool
    text: str | None
    """This is a person's wording, or what was sent. It is erased with any text that it may quote."""
    note: str | None
    sent_at: float | None
    receipt: str | None
    thumbs_up: int
    thumbs_down: int
    reason: str | None
    """If the tracker refused the action, this is its explanation."""
    decision: int | None
    """This is the decision that created it. The bot's own comment has none, and a report gets only one of those."""
    permission: str | None
    """A tracker's `actions` must list this name for it to be sent."""
    cites: ReportId | None
    earlier_changes: int | None
    """The field had changed this often when the action was first sent, so only a later change can be its effect."""
    effect_at: float | None
    effect_by: str | None
    """Once the mirror shows the action's effect, these are its time and the account that made it."""


class Actions(TrackerTable):
    def add(self, kind: str, id: ReportId, now: float, state: State, **columns: Any) -> Action | None:
        """Return None in place of a second action of the bot's own on the report."""
        row = {"tracker": self.tracker, "report": id, "kind": kind, "queued_at": now, "state": state} | _dump(columns)
        sql = f"insert or ignore into actions ({', '.join(row)}) values ({', '.join('?' * len(row))}) returning *"
        with self.database.transaction():
            return next(map(_load, self.database.rows(sql, *row.values())), None)

    def get(self, number: int) -> Action | None:
        return next(iter(self._where("id = ?", number)), None)

    def comment_on(self, id: ReportId) -> Action | None:
        """Return the bot's own comment."""
        return next(iter(self._where("report = ? and decision is null", id)), None)

    def decided_on(self, id: ReportId) -> list[Action]:
        """Return the actions that triagers have asked for."""
        return self._where("report = ? and decision not null", id)

    def pending(self, tracker: TrackerState) -> list[Action]:
        """Return the triagers' actions that stand, but that the mirror does not show, or not yet."""
        sent_since = (tracker.synced_at or 0) - MIRRORED_WITHIN
        unsent = self.in_state("ready", "sending") if tracker.sends else self.in_state("ready", "sending", "noted")
        sent = self._where("state = 'posted' and sent_at > ? and effect_at is null", sent_since)
        return [each for each in sent + unsent if each.decision is not None]

    def returned(self, since: float) -> list[Action]:
        """Return the triagers' actions that were not sent, on reports that no one has decided anything about since."""
        return self._where(
            """state in ('withdrawn', 'expired') and decision not null and queued_at >= ? and not exists (
               select 1 from decisions d where (d.tracker, d.report) = (actions.tracker, actions.report)
               and d.at > not_before and not undone and verb != 'undone' and d.id != decision)""",
            since,
        )

    def in_state(self, *states: State) -> list[Action]:
        """Return them from the oldest."""
        return self._where("state in (select value from json_each(?))", codec.dump(states))

    def comments_since(self, time: float) -> list[Action]:
        """Return the bot's own comments that were or may have been posted since then."""
        return self._where("state in ('sending', 'posted') and sent_at >= ? and decision is null", time)

    def with_text(self) -> list[Action]:
        return self._where("text not null")

    def counts(self, of_triagers: bool = False) -> dict[State, int]:
        sql = "select state, count(*) from actions where tracker = ? and (decision not null) = ? group by state"
        return self.database.mapping(sql, self.tracker, of_triagers)

    def move(self, action: Action, event: str, **columns: Any) -> Action | None:
        """Make a transition. Return None if the action's state does not allow it, or someone else was first."""
        sources, target, _ = TRANSITIONS[event]
        return self.change(action, state=target, **columns) if action.state in sources else None

    def change(self, action: Action, **columns: Any) -> Action | None:
        """Return the action as changed, or None if someone else has changed it since it was read."""
        assignments = "".join(f", {column} = ?" for column in columns)
        sql = f"update actions set revision = revision + 1{assignments} where id = ? and revision = ?"
        changed = self.database.write(sql, *_dump(columns).values(), action.id, action.revision)
        return replace(action, revision=action.revision + 1, **columns) if changed else None

    def note_effect(self, action: Action, at: float, by: str | None) -> None:
        self.database.write("update actions set effect_at = ?, effect_by = ? where id = ?", at, by, action.id)

    def redraft(self, comment: Action, speaks: bool) -> None:
        """A comment that is being sent needs a new approval only if it turns out not to have landed."""
        if comment.state == "sending":
            self.change(comment, approver=None)
        elif not speaks:
            self.move(comment, "withdraw", note="overtaken")
        elif comment.approver:
            self.move(comment, "ask for review", approver=None, not_before=0, note="redrafted")
        else:
            self.change(comment, not_before=0, note="redrafted")

    def erase_text(self, action: Action) -> None:
        """Drop the stored wording. If a reviewer wrote it and it is unsent, the comment goes back to review."""
        if action.edited and self.move(action, "ask for review", text=None, approver=None, note="edit-lost"):
            return
        approver = None if action.edited and action.state == "sending" else action.approver
        self.change(action, text=None, approver=approver)

    def remove(self, id: ReportId, now: float) -> None:
        """Forget a hidden report. That something was, or may have been, sent or rejected is kept."""
        for action in self._where("(report = ? or cites = ?)", id, id):
            erased: dict[str, Any] = dict.fromkeys(("text", "reason", "cites"))
            erased["arguments"] = None if action.decision else []
            note = "hidden" if action.report == id else "original-hidden"
            if action.decision is None and action.state in ("waiting", "ready"):
                self.database.write("delete from actions where id = ?", action.id)
            elif action.state != "ready" or not self.move(action, "withdraw", note=note, not_before=now, **erased):
                self.change(action, **erased)

    def _where(self, condition: str, *parameters: Any) -> list[Action]:
        sql = f"select * from actions where tracker = ? and {condition} order by +id"
        return [_load(row) for row in self.database.rows(sql, self.tracker, *parameters)]


def _dump(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: codec.dump(value) if name == "arguments" else value for name, value in columns.items()}


def _load(row: sqlite3.Row) -> Action:
    return Action(**{**row, "arguments": json.loads(row["arguments"])})
