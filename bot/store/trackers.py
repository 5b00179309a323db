"""Where the bot stands with each tracker."""

import math
from dataclasses import dataclass
from typing import Any

from adapters.tracker import Markup
from bot.store.database import Store
from models.reports import HOUR

GRACE = 48 * HOUR
REPLAY = "replay"
"""The mode of a tracker that was filled by a replay."""


@dataclass(frozen=True, slots=True)
class TrackerState:
    name: str
    kind: str
    markup: Markup
    mode: str
    scope: str
    cursor: str | None
    first_run_at: float | None
    synced_at: float | None
    """When a scan last ran to its end."""
    swept_at: float | None
    judged_through: int
    """Outcomes reflect every event up to this one."""
    paused: bool
    held: str | None
    """Why the bot has fallen back to review."""
    trusted_at: float
    """Only comments after this count towards falling back."""
    error: str | None
    standing: str | None
    """The gates' standing by task, as JSON."""
    notified_at: float
    """When the chat last heard that comments are waiting."""

    @property
    def posts_unreviewed(self) -> bool:
        return self.mode == "post" and self.held is None

    @property
    def new_since(self) -> float:
        """Reports filed before this are backlog."""
        return math.inf if self.first_run_at is None else self.first_run_at - GRACE


class Trackers:
    def __init__(self, store: Store) -> None:
        self.store = store

    def register(self, name: str, kind: str, markup: Markup, mode: str, scope: str) -> None:
        """A wider scope starts over with a full scan, and what it brings in is backlog."""
        with self.store.transaction():
            self.store.write(
                """update trackers set cursor = null, synced_at = null, first_run_at = null
                   where name = ? and scope != ?""",
                name,
                scope,
            )
            row = {"name": name, "kind": kind, "markup": markup, "mode": mode, "scope": scope}
            self.store.db.table("trackers").upsert(row, pk="name")

    def all(self) -> list[TrackerState]:
        return [TrackerState(**row) for row in self.store.rows("select * from trackers order by rowid")]

    def get(self, name: str) -> TrackerState:
        return TrackerState(**self.store.rows("select * from trackers where name = ?", name)[0])

    def update(self, name: str, **columns: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.store.write(f"update trackers set {assignments} where name = ?", *columns.values(), name)
