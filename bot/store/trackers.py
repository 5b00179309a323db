"""This table holds the bot's state for each tracker."""

import json
import math
import secrets
from dataclasses import dataclass
from typing import Any

from bot.store.files.database import Database
from models.domain.reports import HOUR

GRACE = 48 * HOUR
REPLAY = "replay"
"""A tracker that a replay filled has this mode."""


@dataclass(frozen=True, slots=True)
class TrackerState:
    key: str
    """The other tables refer to the tracker by this. It never changes."""
    kind: str
    markup: str
    mode: str
    scope: str
    cursor: str | None
    first_run_at: float | None
    synced_at: float | None
    """A scan last ran to its end at this time."""
    swept_at: float | None
    judged_through: int
    """Outcomes reflect every event up to this one."""
    paused: bool
    held: str | None
    """If the bot has fallen back to review, this says why."""
    trusted_at: float
    """Only comments after this count towards falling back."""
    standing: str | None
    """This JSON holds the state of each task's policy."""
    notified_at: float
    """The chat was last told of waiting comments at this time."""
    name: str
    address: str | None
    skew: float
    """The tracker's clock is this many seconds ahead of this machine's."""
    added: str
    """This JSON says when each product was added, if that was after the first run."""
    review_until: float | None
    """After a restore, reports filed until then wait for review. It is infinite until the bot has run."""
    erased_at: float | None
    """This is the time of the first erasure since the file was last rewritten."""
    log_length: int
    log_id: str
    """This changes when the event log no longer continues what it was."""
    ranked_from: float | None
    """Reports filed before this are only indexed. While it is None, the log is not ready to learn from."""
    backfill: str | None
    """This is the cursor of the background scan of the history. It is empty at the start, and None if none is due."""
    saved_through: int
    """The latest checkpoint covers the events up to this one."""
    backlog_asked_at: float | None
    """Someone last asked at this time for the open reports to be ranked."""
    sweep_cursor: str | None
    """This JSON says how far the current sweep has got."""
    is_provisional: bool
    """The first sync began with the latest reports, and the models have yet to learn from the whole history."""
    backfill_share: float | None
    backfill_due_at: float | None
    """The background scan has done that share, and should end at this time of this machine's clock."""

    @property
    def has_every_report(self) -> bool:
        return self.synced_at is not None and not self.lacks_history

    @property
    def lacks_history(self) -> bool:
        """Tell whether the first sync has read the latest reports, and is still fetching the others."""
        return bool(self.is_provisional) and self.backfill is not None

    @property
    def is_learning_again(self) -> bool:
        """Tell whether the history has been fetched, but the models are still the provisional ones."""
        return bool(self.is_provisional) and self.backfill is None

    @property
    def is_replay(self) -> bool:
        return self.mode == REPLAY

    @property
    def sends(self) -> bool:
        """Only these modes ever write to the tracker."""
        return self.mode in ("review", "post")

    @property
    def posts_unreviewed(self) -> bool:
        return self.mode == "post" and self.held is None

    @property
    def new_since(self) -> float:
        """Reports filed before this are backlog."""
        return math.inf if self.first_run_at is None else self.first_run_at - GRACE

    def was_restored_after(self, time: float) -> bool:
        return self.review_until is not None and time <= self.review_until

    def is_backlog(self, product: str, filed_at: float) -> bool:
        added_at: float = json.loads(self.added).get(product.casefold(), -math.inf)
        return filed_at < max(self.new_since, added_at - GRACE)


class Trackers:
    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, name: str, kind: str, markup: str, mode: str) -> str:
        key = secrets.token_hex(3)
        row = {"key": key, "name": name, "kind": kind, "markup": markup, "mode": mode, "scope": ""}
        with self.database.transaction():
            self.database.db.table("trackers").insert(row | {"log_id": secrets.token_hex(8)})
        return key

    def set_scope(self, key: str, address: str, scope: str) -> bool:
        """Set the scope, and return whether it has gained anything. The past of an added product is backlog."""
        state = self.get(key)
        gained = {*scope.casefold().splitlines()} - {*state.scope.casefold().splitlines()}
        self.update(key, scope=scope)
        if gained and state.first_run_at is not None and state.address in (None, address):
            added = json.loads(state.added) | dict.fromkeys(gained, math.inf)
            self.update(key, added=json.dumps(added), synced_at=None)
        return bool(gained)

    def inherit(self, key: str, other: TrackerState) -> None:
        """Take over what people decided under another entry for the same site."""
        self.database.write("update trackers set paused = max(paused, ?) where key = ?", other.paused, key)
        for sql in (
            "insert or ignore into forgotten select ?, report from forgotten where tracker = ?",
            "insert or ignore into set_aside select ?, report, until from set_aside where tracker = ?",
            "insert or ignore into absences select ?, login, since, until, who from absences where tracker = ?",
            "insert or ignore into owners select ?, login, kind, name, since, who from owners where tracker = ?",
            """insert into actions (tracker, report, kind, state, queued_at, not_before)
               select ?, report, kind, state, queued_at, not_before from actions
               where tracker = ? and decision is null and state in ('rejected', 'sending')
               on conflict do update set state = excluded.state, not_before = excluded.not_before,
               revision = revision + 1
               where state in ('waiting', 'ready')""",
        ):
            self.database.write(sql, key, other.key)

    def former_entries(self, key: str) -> list[TrackerState]:
        """Return the entries without an address that mirror the same reports. A rename used to leave one behind."""
        sql = """select * from trackers t where address is null and key != ?1 and exists (
                     select 1 from (select id, url from reports where tracker = t.key limit 20) theirs
                     join reports ours on ours.tracker = ?1 and ours.id = theirs.id and ours.url = theirs.url)"""
        return [TrackerState(**row) for row in self.database.rows(sql, key)]

    def all(self) -> list[TrackerState]:
        return [TrackerState(**row) for row in self.database.rows("select * from trackers order by rowid")]

    def get(self, key: str) -> TrackerState:
        return TrackerState(**self.database.rows("select * from trackers where key = ?", key)[0])

    def update(self, key: str, /, **columns: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.database.write(f"update trackers set {assignments} where key = ?", *columns.values(), key)
