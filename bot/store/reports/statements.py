"""This table says what people have stated on each open report, without their words."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from adapters.tracker import Record
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.changes import named_changes
from models.domain.events import LONGEST_COMMENT, Commented, Reopened
from models.domain.reports import ReportId
from models.text.statements import statements_in

LATEST_COMMENTS = 30
"""Only this many of a report's comments are read. What was said before them is out of date."""
LONGEST_EXCHANGE = 10
"""A question in a longer thread is part of a discussion, and no request to the reporter."""
MOST_NAMED = 5


class Stated(NamedTuple):
    at: float
    by: str | None
    kind: str
    """This is a statement's kind, `cites` for a description that names changes, or `last` for the last comment.

    Reopening a report states that it `persists`.
    """
    is_hedged: bool = False
    named: tuple[ReportId, ...] = ()
    """These are the changes that the text names, or the report that is said to be its original."""


class Statements(TrackerTable):
    def save(self, record: Record) -> None:
        """Call this within a transaction."""
        self.remove(record.report.id)
        if record.is_open and (stated := list(_stated_on(record))):
            self.database.write(
                "insert into statements values (?, ?, ?)", self.tracker, record.report.id, codec.dump(stated)
            )

    def remove(self, id: ReportId) -> None:
        self.database.write("delete from statements where tracker = ? and report = ?", self.tracker, id)

    def all(self, report: ReportId | None = None) -> dict[ReportId, list[Stated]]:
        """Return the statements on each open report, or on that one, in time order."""
        sql = f"select report, stated from statements where tracker = ?1 and {only(report)}"
        return {id: _load(stated) for id, stated in self.database.rows(sql, self.tracker, report)}


def only(report: ReportId | None) -> str:
    """Return a condition on a query's second parameter, which is a report, or None for all of them."""
    return "?2 is null" if report is None else "report = ?2"


def _stated_on(record: Record) -> Iterator[Stated]:
    acts = [each for each in record.changes if isinstance(each, Reopened) or (isinstance(each, Commented) and each.by)]
    if cited := named_changes((report := record.report).body[:LONGEST_COMMENT]):
        yield Stated(report.created_at, report.reporter, "cites", named=cited)
    for act in acts[-LATEST_COMMENTS:]:
        if isinstance(act, Reopened):
            yield Stated(act.at, act.by, "persists")
            continue
        for each in statements_in(act.text):
            if each.kind == "request" and len(acts) > LONGEST_EXCHANGE:
                continue
            changes = named_changes(each.sentence)[:MOST_NAMED] if each.kind == "fixed" else ()
            yield Stated(act.at, act.by, each.kind, each.is_hedged, changes if each.report is None else (each.report,))
    if acts:
        yield Stated(acts[-1].at, acts[-1].by, "last")


def _load(stated: str) -> list[Stated]:
    return [Stated(at, by, kind, is_hedged, tuple(named)) for at, by, kind, is_hedged, named in json.loads(stated)]
