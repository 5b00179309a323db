"""The local copy of one tracker, and the events that it yields."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from adapters.tracker import Page, Record
from bot.store import codec
from bot.store.database import Store
from bot.store.redaction import without, words_of
from models.reports import Event, Filed, Hidden, Person, ReportId

CHUNK = 500


class Mirror:
    def __init__(self, store: Store, tracker: str) -> None:
        self.store = store
        self.tracker = tracker

    def __len__(self) -> int:
        return int(self.store.value("select count(*) from reports where tracker = ?", self.tracker))

    def remove(self, id: ReportId, at: float) -> bool:
        """Leave nothing of a report but the event that says it is hidden. Returns whether it was there."""
        if not self.store.write("delete from reports where tracker = ? and id = ?", self.tracker, id):
            return False
        self._replace_events(id, [(at, "hidden", "{}")])
        return True

    def set_forgotten(self, id: ReportId, forgotten: bool) -> None:
        """A forgotten report is not stored, even if the tracker shows it."""
        if forgotten:
            self.store.write("insert or ignore into forgotten values (?, ?)", self.tracker, id)
        else:
            self.store.write("delete from forgotten where tracker = ? and report = ?", self.tracker, id)

    def record(self, id: ReportId) -> Record | None:
        """The record, without its people."""
        rows = self.store.rows("select * from reports where tracker = ? and id = ?", self.tracker, id)
        if not rows:
            return None
        row, changes = rows[0], tuple(map(codec.load_change, self._changes(id)))
        labels = tuple(json.loads(row["labels"]))
        return Record(
            codec.load_report(row), changes, row["title"], row["component"], labels, (), row["url"], bool(row["locked"])
        )

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        """The mirror as a `Source`, to be copied for a replay."""
        rows = self.store.rows("select key, login, name from people where tracker = ?", self.tracker)
        people, ids = tuple(Person(*row) for row in rows), self.ids()
        for start in range(0, len(ids), CHUNK):
            records = list(filter(None, map(self.record, ids[start : start + CHUNK])))
            if records and people:
                records[0], people = replace(records[0], people=people), ()
            yield Page(tuple(records), cursor="")

    def ids(self) -> list[ReportId]:
        """In filing order."""
        rows = self.store.rows("select id from reports where tracker = ? order by created_at, rowid", self.tracker)
        return [row[0] for row in rows]

    def latest(self, count: int) -> list[ReportId]:
        sql = "select id from reports where tracker = ? order by created_at desc limit ?"
        return [row[0] for row in self.store.rows(sql, self.tracker, count)]

    def recent_places(self) -> list[tuple[str, str]]:
        """The products and components that the latest reports were filed under, the last first."""
        sql = """select coalesce(json_extract(filed, '$.product'), ''), coalesce(json_extract(filed, '$.component'), '')
                 from reports where tracker = ? order by created_at desc limit 1000"""
        return list(dict.fromkeys((row[0], row[1]) for row in self.store.rows(sql, self.tracker)))

    def filing_time(self, from_last: int) -> float | None:
        """When the report this many from the last was filed, if there are as many."""
        sql = "select created_at from reports where tracker = ? order by created_at desc limit 1 offset ?"
        time: float | None = self.store.value(sql, self.tracker, from_last - 1)
        return time

    def last_event(self) -> int:
        return int(self.store.value("select coalesce(max(seq), 0) from events"))

    def events(self, after: int, through: int) -> Iterator[tuple[int, Event]]:
        """Numbered events in time order. Within one instant filings come first, so no outcome is seen early.

        What is hidden comes before everything, so that no report is matched with it in the meantime.
        """
        order = """select seq from events where seq > ? and seq <= ? and tracker = ?
                   order by kind != 'hidden', at, kind != 'filed', seq"""
        numbers = [row[0] for row in self.store.connection.execute(order, (after, through, self.tracker))]
        for start in range(0, len(numbers), CHUNK):
            rows = self.store.rows(
                """select e.*, r.id, r.created_at, r.filed, r.body from json_each(?) wanted
                   cross join events e on e.seq = wanted.value
                   left join reports r on e.kind = 'filed' and r.tracker = e.tracker and r.id = e.report
                   order by wanted.key""",
                codec.dump(numbers[start : start + CHUNK]),
            )
            yield from ((row["seq"], _load_event(row)) for row in rows)

    def person(self, key: str) -> Person:
        rows = self.store.rows("select key, login, name from people where tracker = ? and key = ?", self.tracker, key)
        return Person(*rows[0]) if rows else Person(key, key)

    def recent_owners(self, count: int) -> list[Person]:
        """The people who most lately took or fixed a report."""
        rows = self.store.rows(
            """select coalesce(json_extract(data, '$.assignee'), json_extract(data, '$.fixer')) as key from events
               where tracker = ? and kind != 'filed' and key not null group by key order by max(at) desc limit ?""",
            *(self.tracker, count),
        )
        return [self.person(row[0]) for row in rows]

    def key_of(self, login: str) -> str | None:
        sql = "select key from people where tracker = ? and login = ? collate nocase order by key != login limit 1"
        key: str | None = self.store.value(sql, self.tracker, login)
        return key

    def save_people(self, people: Iterable[Person]) -> None:
        for person in people:
            self.store.write(
                """insert into people (tracker, key, login, name) values (?, ?, ?, ?) on conflict do update
                   set login = excluded.login, name = iif(excluded.name = '', name, excluded.name)""",
                self.tracker,
                *map(codec.storable, (person.key, person.login, person.name)),
            )

    def unassignable(self) -> set[str]:
        return {
            row[0]
            for row in self.store.rows("select key from people where tracker = ? and not assignable", self.tracker)
        }

    def set_assignable(self, asked: Iterable[str], assignable: Collection[str]) -> None:
        with self.store.transaction():
            for key in asked:
                sql = "update people set assignable = ? where tracker = ? and key = ?"
                self.store.write(sql, key in assignable, self.tracker, key)

    def save(self, record: Record) -> set[str] | None:
        """Store a record and add the events that are news. If its text was edited, returns the words that it lost.

        The title as filed is kept for ranking, but once seen it too loses the words that an edit takes out.
        """
        report = record.report
        if self.store.value("select 1 from forgotten where tracker = ? and report = ?", self.tracker, report.id):
            return None
        title, component, body = map(codec.storable, (record.title or report.title, record.component, report.body))
        old = self.store.rows("select * from reports where tracker = ? and id = ?", self.tracker, report.id)
        gone = None
        if old and (old[0]["title"], old[0]["body"]) != (title, body):
            gone = words_of(old[0]["title"], old[0]["body"]) - words_of(title, body)
        if old:
            report = replace(report, title=without(codec.load_report(old[0]).title, gone or set()))
        filed = codec.dump_filing(report)
        self.store.write(
            """insert into reports values (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) on conflict do update set
               created_at = ?3, title = ?4, component = ?5, labels = ?6,
               url = ?7, locked = ?8, filed = ?9, body = ?10""",
            *(self.tracker, report.id, report.created_at, title, component),
            *(codec.dump(record.labels), codec.storable(record.url), record.locked, filed, body),
        )
        self.save_people(record.people)
        changes = [codec.dump_change(change) for change in record.changes]
        known = [(row["at"], row["kind"], row["data"]) for row in self._changes(report.id)] if old else []
        same_filing = old and (old[0]["created_at"], old[0]["filed"], old[0]["body"]) == (
            report.created_at,
            filed,
            body,
        )
        if same_filing and changes[: len(known)] == known:
            self._add_events(report.id, changes[len(known) :])
        else:
            self._replace_events(report.id, [(report.created_at, "filed", "{}"), *changes])
        return gone

    def _changes(self, id: ReportId) -> list[sqlite3.Row]:
        sql = "select * from events where report = ? and tracker = ? and kind not in ('filed', 'hidden') order by seq"
        return self.store.rows(sql, id, self.tracker)

    def _replace_events(self, id: ReportId, events: list[tuple[float, str, str]]) -> None:
        self.store.write("delete from events where report = ? and tracker = ?", id, self.tracker)
        self._add_events(id, events)

    def _add_events(self, id: ReportId, events: list[tuple[float, str, str]]) -> None:
        for event in events:
            self.store.write("insert into events values (null, ?, ?, ?, ?, ?)", self.tracker, id, *event)


def _load_event(row: sqlite3.Row) -> Event:
    if row["kind"] == "filed":
        return Filed(row["at"], row["report"], codec.load_report(row))
    if row["kind"] == "hidden":
        return Hidden(row["at"], row["report"])
    return codec.load_change(row)
