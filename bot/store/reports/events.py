"""The event log holds one tracker's events in the order in which the models observe them.

A scan brings events in any order. They have no position until it ends and `assign_positions` sorts them by time.
What the backfill brings is held back, at position 0, until the log is put in order or its report changes again.
"""

import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.trackers import REPLAY
from models.domain.events import (
    LONGEST_COMMENT,
    Attached,
    Change,
    Commented,
    Dismissed,
    Edited,
    Event,
    Extended,
    Filed,
    Hidden,
    Revised,
)
from models.domain.reports import Report, ReportId
from models.text.additions import MOST_ADDITIONS, added_text
from models.text.markup import markup_of

OTHER = "(other)"

_ASSIGN_POSITIONS = """
update events set position = ?2 + place from (
    select seq as waiting, row_number() over (
        order by at, kind != 'filed', iif(kind = 'filed' and ?3, 0, report), kind = 'revised', seq
    ) as place from events where tracker = ?1 and position is null
) where seq = waiting
"""
"""Within one instant filings come first, so that no outcome is seen early. Nothing depends on when a poll ran.

A replay's filings keep the order of their file. A tracker's go by id, whichever was read first.
"""
_RELEASE = """
update events indexed by events_by_report set position = null where tracker = ?1 and position = 0
and report in (select report from events where tracker = ?1 and position is null)
"""
_HOLD_BACK = """
update events set position = 0 where seq > ?2 and +tracker = ?1 and +position is null and not exists (
    select 1 from events f indexed by events_by_report where f.report = events.report and f.tracker = ?1
    and f.kind = 'filed' and f.seq <= ?2 and f.position is not 0
)
"""
_ADDS = """kind in ('commented', 'attached') and json_extract(data, '$.text') != ''"""
_CHANGES = "kind not in ('filed', 'hidden', 'revised', 'merged', 'dismissed')"
_WHOLE_TEXT = f"""iif(e.kind = 'commented', (
    select group_concat(substr(c.text, 1, {LONGEST_COMMENT}), char(10)) from comments c
    where c.report = e.report and c.tracker = e.tracker and c.at = e.at and c.author = e.actor
), null)"""

_Additions = dict[int, sqlite3.Row]
"""It holds the comments and files that are read as part of one report, by their `seq`, in time order."""


class EventLog(TrackerTable):
    def __len__(self) -> int:
        """Return the last position that was assigned."""
        return int(self.database.value("select log_length from trackers where key = ?", self.tracker))

    def assign_positions(self) -> None:
        with self.database.transaction():
            if self.database.value("select 1 from events where tracker = ? and position = 0 limit 1", self.tracker):
                self.database.write(_RELEASE, self.tracker)
            is_replay = self.database.value("select mode = ? from trackers where key = ?", REPLAY, self.tracker)
            self._lengthen(self.database.write(_ASSIGN_POSITIONS, self.tracker, len(self), is_replay))

    def hold_back(self, mark: int) -> None:
        """Keep the events since the mark from the models, except those of reports that they are given anyway."""
        self.database.write(_HOLD_BACK, self.tracker, mark)

    def hold_back_all_but(self, ids: Collection[ReportId], merged_since: float) -> None:
        """Of the events that wait for a position, give the models only these reports' and the latest merges."""
        sql = """update events set position = 0 where tracker = ? and position is null
                 and iif(kind = 'merged', at < ?, report not in (select value from json_each(?)))"""
        self.database.write(sql, self.tracker, merged_since, codec.dump(list(ids)))

    def reorder(self) -> None:
        """Put the whole log in time order, after much of the past came late. Checkpoints no longer fit it."""
        with self.database.transaction():
            self.clear_positions()
            self.assign_positions()

    def clear_positions(self) -> None:
        """Make every event wait for a position in a new log."""
        with self.database.transaction():
            self.database.write("delete from events where tracker = ? and kind in ('hidden', 'revised')", self.tracker)
            self.database.write("update events set position = null where tracker = ?", self.tracker)
            self.database.write("update second_looks set position = 0 where tracker = ?", self.tracker)
            sql = "update trackers set log_length = 0, judged_through = 0, log_id = ? where key = ?"
            self.database.write(sql, secrets.token_hex(8), self.tracker)

    def read(self, after: int, through: int) -> list[Event]:
        """Comments come with their whole text only if there are merged changes, since nothing else needs it."""
        sql = f"""select e.*, r.id, r.created_at, r.filed, r.body, {self._whole_text()} from events e
                 left join reports r on (e.kind in ('filed', 'edited', 'revised') or {_ADDS})
                     and r.tracker = e.tracker and r.id = e.report
                 where e.tracker = ? and position > ? and position <= ? order by position"""
        rows = self.database.rows(sql, self.tracker, after, through)
        additions_to = cache(self._additions)
        return [event for row in rows for event in self._load(row, additions_to)]

    def has_merged_changes(self) -> bool:
        return bool(self.database.value("select 1 from change_links where tracker = ? limit 1", self.tracker))

    def __iter__(self) -> Iterator[Event]:
        for start in range(0, len(self), 1000):
            yield from self.read(start, start + 1000)

    def changes(self, id: ReportId) -> list[Change]:
        """Return what happened to a report, whether or not it has a position yet."""
        return list(map(codec.load_change, self._rows(id)))

    def complete(self, report: Report, changes: Iterable[Change] = ()) -> Report:
        """Give a report its markup, and the text that its reporter added in these changes."""
        markup = markup_of(report, self._markup)
        return replace(report, markup=markup, added=added_text(changes, markup))

    def additions_before(self, id: ReportId, at: float) -> list[Change]:
        """Return the reporter's comments and files that were part of the report before that time."""
        return [codec.load_change(row) for row in self._additions(id).values() if row["at"] < at]

    def unread_files(self, since: float) -> list[Attached]:
        """Return the attachments from `since` on that the current scan has brought and that have no text yet."""
        sql = "select * from events where tracker = ? and position is null and kind = 'attached' and at >= ?"
        files = map(codec.load_change, self.database.rows(sql, self.tracker, since))
        return [each for each in files if isinstance(each, Attached) and not each.text]

    def fill_file(self, file: Attached, text: str) -> None:
        sql = "update events set data = ? where report = ? and tracker = ? and kind = 'attached' and data = ?"
        filled, empty = (codec.dump_change(each)[3] for each in (replace(file, text=text), file))
        self.database.write(sql, filled, file.id, self.tracker, empty)

    def file(self, id: ReportId, at: float, changes: Sequence[Change]) -> None:
        """Add the events of a new report: its filing at `at`, and its changes."""
        self._add(id, [(at, "filed", None, "{}"), *map(codec.dump_change, changes)])

    def update(
        self, id: ReportId, at: float, changes: Sequence[Change], refiled: bool, reworded: bool, by: str | None
    ) -> set[str | None]:
        """Add new events, and drop those that the tracker no longer has. All but a plain addition revises the report.

        `at` is the filing time. `by` is the reporter if they rewrote it, and `OTHER` if someone else did.
        Return the actors of the comments and files that were dropped.
        """
        stored, told = defaultdict(list), defaultdict(list)
        for row in self._rows(id):
            stored[row["at"]].append((row["seq"], codec.dump_change(codec.load_change(row))))
        for change in changes:
            told[change.at].append(codec.dump_change(change))
        revised, latest, news = refiled or reworded, max(stored, default=at), []
        for instant in sorted({*stored, *told}):
            known = [dumped for _, dumped in stored[instant]]
            if told[instant][: len(known)] != known:
                self.database.write_many("delete from events where seq = ?", [(seq,) for seq, _ in stored[instant]])
                revised, known = True, []
            news += told[instant][len(known) :]
        if revised or (news and news[0][0] < latest):
            revised_at = max([at, *(change.at for change in changes)])
            news.append((revised_at, "revised", by and codec.storable(by), codec.dump(reworded)))
        self._add(id, news)
        dropped = {dumped for events in stored.values() for _, dumped in events}.difference(*told.values())
        return {actor for _, kind, actor, _ in dropped if kind in ("commented", "attached")}

    def hide(self, id: ReportId, at: float) -> None:
        """Leave only a `hidden` event. It precedes all events without a position, so nothing matches the report."""
        self.database.write(
            "delete from events where report = ? and tracker = ? and kind != 'hidden'", id, self.tracker
        )
        self._append(id, at, "hidden", "{}")

    def dismiss(self, event: Dismissed) -> None:
        """Call this in a transaction. The event does not wait for a scan to end, since no scan brings it."""
        self._append(event.id, event.at, "dismissed", codec.dump([event.change, event.undone]))

    def _append(self, id: ReportId, at: float, kind: str, data: str) -> None:
        sql = "insert into events (tracker, report, at, kind, data, position) values (?, ?, ?, ?, ?, ?)"
        self._lengthen(self.database.write(sql, self.tracker, id, at, kind, data, len(self) + 1))

    @cached_property
    def _markup(self) -> str:
        return str(self.database.value("select markup from trackers where key = ?", self.tracker))

    def _rows(self, id: ReportId, condition: str = _CHANGES, limit: int = -1, columns: str = "*") -> list[sqlite3.Row]:
        sql = f"select {columns} from events e indexed by events_by_report where report = ? and tracker = ?"
        return self.database.rows(f"{sql} and {condition} order by at, seq limit ?", id, self.tracker, limit)

    def _whole_text(self) -> str:
        return f"{_WHOLE_TEXT if self.has_merged_changes() else 'null'} as whole_text"

    def _additions(self, id: ReportId) -> _Additions:
        return {row["seq"]: row for row in self._rows(id, _ADDS, MOST_ADDITIONS)}

    def _add(self, id: ReportId, events: Iterable[codec.Dumped]) -> None:
        sql = "insert into events (tracker, report, at, kind, actor, data) values (?, ?, ?, ?, ?, ?)"
        self.database.write_many(sql, [(self.tracker, id, *event) for event in events])

    def _lengthen(self, count: int) -> None:
        if count:
            self.database.write("update trackers set log_length = log_length + ? where key = ?", count, self.tracker)

    def _load(self, row: sqlite3.Row, additions_to: Callable[[ReportId], _Additions]) -> Iterator[Event]:
        """Whatever changes a report's text comes with the report as it then stood, for the models to read again."""
        match row["kind"]:
            case "filed":
                yield Filed(row["at"], row["report"], self.complete(codec.load_report(row)))
            case "hidden":
                yield Hidden(row["at"], row["report"])
            case "dismissed":
                yield Dismissed(row["at"], row["report"], *json.loads(row["data"]))
            case "merged":
                yield codec.load_merge(row)
            case "edited" | "revised":
                report, changes = self._as_it_stood(row, self._rows(row["report"], columns=f"*, {self._whole_text()}"))
                by_reporter = row["kind"] == "revised" and row["actor"] not in (None, OTHER)
                yield Revised(row["at"], report.id, report, changes, row["data"] != "false" and not by_reporter)
                if by_reporter:
                    yield self._extended(row, report, rewritten=True)
            case _:
                yield _load_whole(row)
                if row["filed"] is not None and row["seq"] in (additions := additions_to(row["report"])):
                    texts = [*self._rows(row["report"], "kind = 'edited'"), *additions.values()]
                    yield self._extended(row, self._as_it_stood(row, texts)[0], rewritten=False)

    def _extended(self, row: sqlite3.Row, report: Report, rewritten: bool) -> Extended:
        """Return the event that the reporter added to the text or rewrote it, and whether anyone else edited it."""
        sql = "select 1 from events indexed by events_by_report where report = ? and tracker = ? and actor = ?"
        is_own = not self.database.value(sql, report.id, self.tracker, OTHER)
        return Extended(row["at"], report.id, report, rewritten, is_own, row["position"])

    def _as_it_stood(self, row: sqlite3.Row, events: Iterable[sqlite3.Row]) -> tuple[Report, tuple[Change, ...]]:
        """Return the report as these events had left it at the row's position, and their changes."""
        earlier = (each for each in events if 0 < (each["position"] or 0) <= row["position"])
        changes, report = tuple(map(_load_whole, earlier)), codec.load_report(row)
        title = [report.title, *(each.title for each in changes if isinstance(each, Edited))][-1]
        return self.complete(replace(report, title=title), changes), changes


def _load_whole(row: sqlite3.Row) -> Change:
    """Load a change. A comment gets its whole text if the row has that column."""
    change = codec.load_change(row)
    if isinstance(change, Commented) and "whole_text" in row.keys() and row["whole_text"]:  # noqa: SIM118
        return Commented(change.at, change.id, change.by, change.text, change.links, row["whole_text"])
    return change
