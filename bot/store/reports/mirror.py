"""The mirror is the local copy of one tracker's reports and people."""

import json
import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from adapters.tracker import Page, Record
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.reports.addresses import read_address, site_of
from bot.store.reports.comments import Comments
from bot.store.reports.disclosure import may_show
from bot.store.reports.events import OTHER, EventLog
from bot.store.reports.merged import MergedChanges
from bot.store.reports.redaction import Erased, without, words_of
from bot.store.reports.statements import Statements
from models.domain.events import Attached, Change, Commented, Edited
from models.domain.reports import Person, Report, ReportId, possible_ids
from models.text.additions import added_text, as_logged

CHUNK = 500


@dataclass(frozen=True, slots=True)
class Removed:
    """This says what a saved record no longer has."""

    text: Erased | None = None
    """This is None unless the text was edited."""
    comments: bool = False


class Mirror(TrackerTable):
    @cached_property
    def events(self) -> EventLog:
        return EventLog(self.database, self.tracker)

    @cached_property
    def comments(self) -> Comments:
        return Comments(self.database, self.tracker)

    @cached_property
    def merged(self) -> MergedChanges:
        return MergedChanges(self.database, self.tracker)

    @cached_property
    def statements(self) -> Statements:
        return Statements(self.database, self.tracker)

    def __len__(self) -> int:
        return int(self.database.value("select count(*) from reports where tracker = ?", self.tracker))

    def remove(self, id: ReportId, at: float) -> None:
        """Leave nothing of a report but the event that says it is hidden."""
        self.database.write("delete from reports where tracker = ? and id = ?", self.tracker, id)
        self.events.hide(id, at)
        self.comments.remove(id)
        self.statements.remove(id)
        self.database.write("delete from open_reports where tracker = ? and report = ?", self.tracker, id)

    def heading(self, id: ReportId) -> tuple[str, float, str] | None:
        """Return a report's title, time of filing and component."""
        sql = "select title, created_at, component from reports where tracker = ? and id = ?"
        return next((tuple(row) for row in self.database.rows(sql, self.tracker, id) if may_show(id)), None)

    def holders(self) -> dict[ReportId, str]:
        """Return the assignee of each open report that has one."""
        sql = "select report, holder from open_reports where tracker = ? and holder != ''"
        return self.database.mapping(sql, self.tracker)

    def set_forgotten(self, id: ReportId, forgotten: bool) -> None:
        """A forgotten report is not stored, even if the tracker shows it."""
        if forgotten:
            self.database.write("insert or ignore into forgotten values (?, ?)", self.tracker, id)
        else:
            self.database.write("delete from forgotten where tracker = ? and report = ?", self.tracker, id)

    def forgotten(self) -> list[ReportId]:
        return self.database.column("select report from forgotten where tracker = ?", self.tracker)

    def report(self, id: ReportId) -> Report | None:
        rows = self.database.rows("select * from reports where tracker = ? and id = ?", self.tracker, id)
        return self.events.complete(codec.load_report(rows[0])) if rows else None

    def report_before(self, id: ReportId, at: float) -> Report | None:
        """Return the report with what its reporter had added by then."""
        report = self.report(id)
        return report and self.events.complete(report, self.events.additions_before(id, at))

    def record(self, id: ReportId) -> Record | None:
        """The record comes without its people and members."""
        sql = """select *, (select asked_at from open_reports where tracker = ?1 and report = ?2) as asked_at
                 from reports where tracker = ?1 and id = ?2"""
        rows = self.database.rows(sql, self.tracker, id)
        if not rows or not may_show(id):
            return None
        row, changes = rows[0], tuple(self.events.changes(id))
        labels = tuple(json.loads(row["labels"]))
        report = self.events.complete(codec.load_report(row), changes)
        now = row["title"], row["component"], labels
        return Record(report, changes, *now, url=row["url"], locked=bool(row["locked"]), asked_at=row["asked_at"])

    def with_thread(self, record: Record) -> Record:
        """Return the record with the whole text of every comment that has been stored."""
        comments = self.comments.on(record.report.id)
        stored = {(each.at, each.by) for each in comments}
        others = (c for c in record.changes if not (isinstance(c, Commented) and (c.at, c.by) in stored))
        return replace(record, changes=tuple(sorted((*comments, *others), key=lambda change: change.at)))

    def find(self, typed: str) -> Record | None:
        return next(filter(None, map(self.record, self.possible_ids(typed))), None)

    def possible_ids(self, typed: str) -> list[ReportId]:
        """Return the ids that a user may mean. An address names one only if it is on this tracker's site."""
        address = read_address(typed)
        return possible_ids(address.id if address and address.site == self.site() else typed)

    def site(self) -> str | None:
        """Return the host and folder in the latest report's address, if that is known."""
        sql = """select url, coalesce(json_extract(filed, '$.product'), '') from reports
                 where tracker = ? order by created_at desc limit 1"""
        return next((site_of(*row) for row in self.database.rows(sql, self.tracker)), None)

    def pages(self, since: float = -math.inf) -> Iterator[Page]:
        """Yield what was filed or merged from that time on, for a replay to copy."""
        rows = self.database.rows("select key, login, name from people where tracker = ?", self.tracker)
        yield Page((), "", merged=tuple(self.merged.all(since)), people=tuple(Person(*row) for row in rows))
        ids, members = self.ids(since), set(self.members())
        for start in range(0, len(ids), CHUNK):
            records = map(self.with_thread, filter(None, map(self.record, ids[start : start + CHUNK])))
            yield Page(
                tuple(_with_members(each, members) for each in records), "", progress=min((start + CHUNK) / len(ids), 1)
            )

    def names(self) -> tuple[set[str], set[str], set[str]]:
        """Return all logins, labels and components."""
        logins, labels, components = (
            set(self.database.column(f"select distinct {what} where tracker = ?", self.tracker)) - {""}
            for what in ("login from people", "value from reports, json_each(labels)", "component from reports")
        )
        return logins, labels, components

    def ids(self, since: float = -math.inf) -> list[ReportId]:
        """Return the ids of the reports filed from that time on, in filing order."""
        sql = "select id from reports where tracker = ? and created_at >= ? order by created_at, id"
        return self.database.column(sql, self.tracker, since)

    def filed_after(self, filed_at: float, id: ReportId, count: int) -> list[tuple[float, ReportId]]:
        """Return the filing times and ids of the reports that follow this one, in that order."""
        sql = """select created_at, id from reports where tracker = ? and (created_at, id) > (?, ?)
                 order by created_at, id limit ?"""
        return [tuple(row) for row in self.database.rows(sql, self.tracker, filed_at, id, count)]

    def has_word(self, word: str) -> bool:
        """Return whether any report's title or description contains this word, spelt so or in lower case."""
        sql = """select 1 from reports where tracker = ?1 and
                 (instr(lower(title), lower(?2)) or instr(lower(body), lower(?2))) limit 1"""
        return bool(self.database.value(sql, self.tracker, word))

    def latest(self, count: int) -> list[ReportId]:
        sql = "select id from reports where tracker = ? order by created_at desc limit ?"
        return self.database.column(sql, self.tracker, count)

    def recent_places(self) -> list[tuple[str, str]]:
        """Return the products and components that the last 1,000 reports were filed under, the latest first."""
        sql = """select coalesce(json_extract(filed, '$.product'), ''), coalesce(json_extract(filed, '$.component'), '')
                 from reports where tracker = ? order by created_at desc limit 1000"""
        return list(dict.fromkeys((row[0], row[1]) for row in self.database.rows(sql, self.tracker)))

    def filing_time(self, from_last: int) -> float | None:
        """Return when the report this many from the last was filed, or None if there are fewer."""
        sql = "select created_at from reports where tracker = ? order by created_at desc limit 1 offset ?"
        time: float | None = self.database.value(sql, self.tracker, from_last - 1)
        return time

    def person(self, key: str) -> Person:
        sql = "select key, login, name from people where tracker = ? and key = ?"
        rows = self.database.rows(sql, self.tracker, key)
        return Person(*rows[0]) if rows else Person(key, key)

    def login_of(self, key: str) -> str:
        return self.person(key).login

    def recent_owners(self, count: int) -> list[Person]:
        """Return the people who most recently took or fixed a report."""
        sql = """select coalesce(json_extract(data, '$.assignee'), json_extract(data, '$.fixer')) as key from events
                 where tracker = ? and kind in ('assigned', 'resolved') and key not null
                 group by key order by max(at) desc limit ?"""
        return [self.person(key) for key in self.database.column(sql, self.tracker, count)]

    def key_of(self, login: str) -> str | None:
        sql = "select key from people where tracker = ? and login = ? collate nocase order by key != login limit 1"
        key: str | None = self.database.value(sql, self.tracker, login)
        return key

    def save_people(self, people: Iterable[Person]) -> None:
        self.database.write_many(
            """insert into people (tracker, key, login, name) values (?, ?, ?, ?) on conflict do update
               set login = excluded.login, name = iif(excluded.name = '', name, excluded.name)""",
            [(self.tracker, *map(codec.storable, (each.key, each.login, each.name))) for each in people],
        )

    def logins(self) -> dict[str, str]:
        """Return each person's login by their key."""
        return self.database.mapping("select key, login from people where tracker = ?", self.tracker)

    def members(self) -> list[str]:
        """Return the keys of those whom the tracker has ever called members of the project's team."""
        return self.database.column("select key from people where tracker = ? and member", self.tracker)

    def _save_members(self, keys: Iterable[str]) -> None:
        sql = "insert into people (tracker, key, login, name, member) values (?1, ?2, ?2, '', 1)"
        rows = [(self.tracker, codec.storable(key)) for key in keys]
        self.database.write_many(f"{sql} on conflict do update set member = 1 where not member", rows)

    def forget_people(self, keys: Iterable[str | None]) -> None:
        """Delete those of these people whom nothing names any longer, in one pass over the tracker."""
        sql = """delete from people where tracker = ?1 and key in (select value from json_each(?2))
                 and key not in (select actor from events where +tracker = ?1 and actor is not null)
                 and key not in (select atom from reports, json_tree(filed) where +tracker = ?1 and type = 'text')
                 and key not in (select atom from events, json_tree(data) where +tracker = ?1 and type = 'text')"""
        if people := list(filter(None, keys)):
            self.database.write(sql, self.tracker, codec.dump(people))

    def unassignable(self) -> set[str]:
        return set(self.database.column("select key from people where tracker = ? and not assignable", self.tracker))

    def set_assignable(self, asked: Iterable[str], assignable: Collection[str]) -> None:
        with self.database.transaction():
            for key in asked:
                sql = "update people set assignable = ? where tracker = ? and key = ?"
                self.database.write(sql, key in assignable, self.tracker, key)

    def save(self, record: Record) -> Removed:
        """Store a record and add its new events.

        Earlier titles are kept for ranking, but those of a known report too lose the words that an edit takes out.
        """
        report = record.report
        if self.database.value("select 1 from forgotten where tracker = ? and report = ?", self.tracker, report.id):
            return Removed()
        title, component, body = map(codec.storable, (record.title or report.title, record.component, report.body))
        old = self.database.rows("select * from reports where tracker = ? and id = ?", self.tracker, report.id)
        gone, erased, authors = None, None, set[str | None]()
        changes: tuple[Change, ...] = tuple(
            as_logged(each, report) if isinstance(each, Commented) else each
            for each in record.changes
            if each.by or not isinstance(each, Commented)  # Nothing uses a bot's comments.
        )
        if old:
            known = self.events.changes(report.id)
            read = {each.key: each.text for each in known if isinstance(each, Attached)}
            changes = tuple(replace(c, text=read.get(c.key, "")) if isinstance(c, Attached) else c for c in changes)
            before, was_added, added = codec.load_report(old[0]), added_text(known), added_text(changes)
            words, is_retracted = words_of(title, body, added), not added.startswith(was_added)
            if (old[0]["title"], before.body) != (title, body) or is_retracted:
                gone = words_of(old[0]["title"], before.body, was_added) - words
                erased = Erased(report.id, "\n".join((old[0]["title"], before.body, was_added)), gone)
            report = replace(report, title=without(before.title, gone or set()))
            seen = {each.at: without(each.title, gone or set()) for each in known if isinstance(each, Edited)}
            changes = tuple(_retitled(each, seen, words) if isinstance(each, Edited) else each for each in changes)
        filed = codec.dump_filing(report)
        self.database.write(
            """insert into reports values (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) on conflict do update set
               created_at = ?3, title = ?4, component = ?5, labels = ?6,
               url = ?7, locked = ?8, filed = ?9, body = ?10""",
            *(self.tracker, report.id, report.created_at, title, component),
            *(codec.dump(record.labels), codec.storable(record.url), record.locked, filed, body),
        )
        self.save_people(record.people)
        self._save_members(record.members)
        self._list_if_open(record)
        self.statements.save(record)
        if lost := self.comments.save(record, is_known=bool(old)):
            thread = (each.text for each in record.changes if isinstance(each, Commented))
            lost_words = words_of(*lost) - words_of(title, body, *thread)
            erased = Erased(report.id, "\n".join([*lost, erased.text if erased else ""]), lost_words | (gone or set()))
        if old:
            refiled = (old[0]["created_at"], old[0]["filed"]) != (report.created_at, filed)
            by = (report.reporter or "") if before.body != body or is_retracted else None
            by = OTHER if before.body != body and record.edited_by_other else by
            reworded = refiled or is_retracted or before.body != body
            is_stale = refiled or (bool(lost) and self.events.has_merged_changes())  # The models read comments then.
            authors = self.events.update(report.id, report.created_at, changes, is_stale, reworded, by)
            self.forget_people(authors)
        else:
            self.events.file(report.id, report.created_at, changes)
        return Removed(erased, bool(authors or lost))

    def _list_if_open(self, record: Record) -> None:
        """Keep the table of open reports, from which the inbox is listed, in step with this record."""
        report, key = record.report, (self.tracker, record.report.id)
        if not record.is_open:
            self.database.write("delete from open_reports where tracker = ? and report = ?", *key)
            return
        texts = record.product, record.component, codec.dump(record.labels), record.holder
        row = *key, report.created_at, *(codec.storable(each or "") for each in texts), record.asked_at
        self.database.write("replace into open_reports values (?, ?, ?, ?, ?, ?, ?, ?)", *row)


def _with_members(record: Record, members: set[str]) -> Record:
    involved = {record.report.reporter, *(each.by for each in record.changes)}
    return replace(record, members=tuple(sorted(members & involved)))


def _retitled(edit: Edited, seen: dict[float, str], words: set[str]) -> Edited:
    """A known edit gets its title from `seen`. A new one keeps only the words that the report has now."""
    return replace(edit, title=seen.get(edit.at, without(edit.title, words_of(edit.title) - words)))
