"""This module converts between a history file's `comments` and `changes` and the bot's events."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

from adapters.dumps.times import format_time
from adapters.tracker import Record
from models.domain.events import LONGEST_COMMENT, Assigned, Change, Commented, Labelled, Moved
from models.domain.reports import UNDATED, Report

Entry = Mapping[str, Any]
"""An entry is a comment or a change, as JSON that has been validated."""
Activity = dict[str, list[dict[str, Any]]]


def read_comments(report: Report, comments: Iterable[Entry]) -> list[Change]:
    return [Commented(_time(each, report), report.id, each["author"], each["body"] or "") for each in comments]


def read_changes(report: Report, changes: Iterable[Entry]) -> Iterator[Change]:
    """The events come in time order. A product and a component that change at one moment make one move."""
    id, move = report.id, Moved(report.created_at, report.id, report.product, report.component)
    timed = sorted(((_time(each, report), each) for each in changes), key=lambda pair: pair[0])
    for at, simultaneous in groupby(timed, key=lambda pair: pair[0]):
        before = move.product, move.component
        for _, each in simultaneous:
            by, old, new = each["by"], (each["old"] or "").strip(), (each["new"] or "").strip()
            if each["field"] == "assignee":
                yield Assigned(at, id, new or None, by)
            elif each["field"] == "labels":
                yield from (Labelled(at, id, label, added, by) for label, added in ((old, False), (new, True)) if label)
            else:
                move = replace(move, at=at, by=by, **{each["field"]: new})
        if (move.product, move.component) != before:
            yield move


def to_activity(record: Record) -> Activity:
    """Empty lists are left out. So is an assignment that was only inferred, which the `assignee` key holds."""
    report, logins = record.report, {person.key: person.login for person in record.people}
    values = {"product": report.product, "component": report.component, "assignee": logins.get(report.assignee or "")}
    comments, changes = [], []
    for each in record.changes:
        at, by, new_values = format_time(each.at), logins.get(each.by or ""), dict[str, str | None]()
        match each:
            case _ if each.at == UNDATED:
                break
            case Commented():
                comments.append({"at": at, "author": by, "body": each.text[:LONGEST_COMMENT]})
            case Labelled():
                old, new = (None, each.label) if each.added else (each.label, None)
                changes.append({"at": at, "by": by, "field": "labels", "old": old, "new": new})
            case Moved():
                new_values = {"product": each.product, "component": each.component}
            case Assigned() if by or sum(isinstance(other, Assigned) for other in record.changes) > 1:
                new_values = {"assignee": logins.get(each.assignee or "")}
        changes += [
            {"at": at, "by": by, "field": field, "old": values[field] or None, "new": value or None}
            for field, value in new_values.items()
            if value != values[field]
        ]
        values |= new_values
    return {key: entries for key, entries in (("comments", comments), ("changes", changes)) if entries}


def _time(entry: Entry, report: Report) -> float:
    return max(datetime.fromisoformat(entry["at"]).timestamp(), report.created_at)
