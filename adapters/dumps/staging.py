"""This module keeps reports in a temporary database, so they can be read in any order and yielded in filing order."""

import json
import sqlite3
import weakref
from collections.abc import Iterator
from dataclasses import astuple, replace
from typing import Any

from adapters.dumps.source import Unreadable
from models.domain.events import Merged
from models.domain.reports import DAY, Person, ReportId

SAME_FILING = 1.1 * DAY
"""Two copies of a report may differ this much in their filing time, if one does not name its zone."""


class Staging:
    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self.close = weakref.finalize(self, self._db.close)
        self.accounts: dict[str, str] = {}
        """This maps each of Jira's account ids to a name."""
        self._db.executescript(
            """create table reports (id primary key, filed real, priority, kind, data);
               create table parts (id, name, data, primary key (id, name));
               create table entries (id, name, own_id, data, primary key (id, name, own_id));
               create table merges (id primary key, at real, data)"""
        )

    def __len__(self) -> int:
        return int(self._db.execute("select count(*) from reports").fetchone()[0])

    def add(self, id: ReportId, filed: float, kind: str, data: Any, priority: float) -> bool:
        """The copy with the higher priority is kept, or else the later one. The result is True for a new report."""
        old = self._db.execute("select filed, priority from reports where id = ?", [id]).fetchone()
        if old and abs(old[0] - filed) > SAME_FILING:
            raise Unreadable(
                f"another report, filed on another day, has the id {id}. Give one tracker's dumps at a time, "
                "or name a column that tells reports apart with --column id=HEADING"
            )
        if not old or priority >= old[1]:
            self._db.execute(
                "replace into reports values (?, ?, ?, ?, ?)", (id, filed, priority, kind, json.dumps(data))
            )
        return not old

    def add_part(self, id: ReportId, name: str, data: Any) -> None:
        """A part, such as a report's history, may come from another file than the report."""
        self._db.execute("replace into parts values (?, ?, ?)", (id, name, json.dumps(data)))

    def part(self, id: ReportId, name: str) -> Any:
        row = self._db.execute("select data from parts where id = ? and name = ?", (id, name)).fetchone()
        return row and json.loads(row[0])

    def add_entry(self, id: ReportId, name: str, data: Any, own_id: int | None) -> None:
        """An entry is one comment or event. One that is listed again replaces the first."""
        text = json.dumps(data)
        self._db.execute("replace into entries values (?, ?, ?, ?)", (id, name, str(own_id or text), text))

    def entries(self, id: ReportId, name: str) -> list[Any]:
        """Entries come in the order of their own ids, which is also the order of time."""
        sql = "select data from entries where id = ? and name = ? order by cast(own_id as integer), rowid"
        return [json.loads(data) for (data,) in self._db.execute(sql, (id, name))]

    def add_merge(self, merge: Merged, author: Person | None) -> None:
        data = json.dumps([astuple(merge), author and astuple(author)])
        self._db.execute("replace into merges values (?, ?, ?)", (merge.id, merge.at, data))

    def merges(self) -> Iterator[tuple[Merged, Person | None]]:
        """Merged changes come in time order, each with its author."""
        for (data,) in self._db.execute("select data from merges order by at, rowid"):
            fields, author = json.loads(data)
            merge = Merged(*fields)
            yield replace(merge, paths=tuple(merge.paths)), author and Person(*author)

    def count_orphans(self) -> int:
        """An orphan is a report whose comments or history are in the dump, though the report is not."""
        sql = """select count(*) from (
                     select id from parts where name != 'restricted' union select id from entries
                     except select id from reports)"""
        return int(self._db.execute(sql).fetchone()[0])

    def count_restricted(self) -> int:
        return int(self._db.execute("select count(*) from parts where name = 'restricted'").fetchone()[0])

    def reports(self) -> Iterator[tuple[ReportId, str, Any]]:
        """Reports come in filing order. Restricted ones are left out."""
        self._db.execute("create index if not exists by_filing on reports (filed)")
        for id, kind, data in self._db.execute(
            """select id, kind, data from reports
               where not exists (select 1 from parts where parts.id = reports.id and name = 'restricted')
               order by filed, rowid"""
        ):
            yield id, kind, json.loads(data)
