"""What the columns of a table mean: Bugzilla's buglist, Jira's export, or any whose columns the user names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from adapters.bugzilla.people import is_placeholder
from adapters.dumps.findings import Findings
from adapters.dumps.history import Row, read_row
from adapters.dumps.source import Unreadable
from adapters.dumps.times import Times
from models.reports import Person

NAMES = {
    "id": "id, issue key, key, bug id, issue id, number",
    "created_at": "created at, opendate, opened, created, creation time, creation ts, created time, reported time",
    "title": "title, short desc, summary, issue title",
    "body": "body, description",
    "product": "product, project name, project",
    "component": "component, component s, components",
    "labels": "labels, keywords",
    "reporter": "reporter, creator, author",
    "assignee": "assignee, assigned to, owner",
    "assigned_at": "assigned at",
    "resolution": "resolution",
    "status": "status, bug status, state",
    "closed_at": "closed at, resolved, resolved time, resolution date, cf last resolved, last resolved",
    "fixer": "fixer",
    "duplicate_of": "duplicate of, outward issue link duplicate, dupe of, dup id, duplicated issue",
    "changed_at": "changed at, changeddate, changed, updated, last change time",
    "restricted": "security level",
}
"""Each field's usual headings, the preferred first."""
REQUIRED = {"id": "the id", "created_at": "the filing date", "title": "the title"}
DATED = ("created_at", "assigned_at", "closed_at", "changed_at")
_FIXED = {"fixed", "done", "implemented", "completed", "complete", "resolved", "delivered"}
_CLOSED = {*_FIXED, "closed", "verified"}
_UNSET = {"", "---", "--", "unresolved", "unassigned", "none", "null", "nan", "n/a", "na", "#n/a"}
_EXPORTS = {
    "bugzilla": "Export it again with &columnlist=product,component,reporter,assigned_to,resolution,short_desc,"
    "opendate,changeddate added to the buglist's address",
    "jira": "In Jira, choose Export, CSV (all fields)",
}


def fold(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


class Columns:
    def __init__(self, headings: Sequence[str], chosen: Mapping[str, str]) -> None:
        """`chosen` gives the user's own heading for some fields."""
        self.headings = folded = [fold(heading) for heading in headings]
        self.chosen = chosen
        self.places: dict[str, list[int]] = {}
        for field, usual in NAMES.items():
            names = [fold(chosen[field])] if field in chosen else usual.split(", ")
            if name := next((name for name in names if name in folded), None):
                self.places[field] = [place for place, heading in enumerate(folded) if heading == name]

    def check(self) -> None:
        if absent := [name for field, name in self.chosen.items() if field not in self.places]:
            raise Unreadable(f"there is no column {absent[0]!r}, only {', '.join(self.headings)[:300]}")
        if missing := [field for field in REQUIRED if field not in self.places]:
            options = " ".join(f"--column {field}=HEADING" for field in missing)
            kind = "bugzilla" if "bug id" in self.headings else "jira" if "issue type" in self.headings else None
            advice = f"{_EXPORTS[kind]}, or name it" if kind else "Name it"
            raise Unreadable(
                f"no column gives {' or '.join(map(REQUIRED.__getitem__, missing))}. {advice} with {options}"
            )

    def values(self, field: str, cells: Sequence[Any]) -> list[str]:
        """Those that are not blank. Jira repeats a heading for each value."""
        texts = (
            str(cells[place]).strip()
            for place in self.places.get(field, ())
            if place < len(cells) and cells[place] is not None
        )
        return [text for text in texts if text and (field in ("title", "body") or text.casefold() not in _UNSET)]

    def read(self, cells: Sequence[Any], times: Times, findings: Findings) -> Row | None:
        """None for a report that is restricted."""
        fields: dict[str, Any] = {field: next(iter(self.values(field, cells)), None) for field in NAMES}
        if fields["restricted"]:
            return None
        fields["labels"] = [
            label for text in self.values("labels", cells) for label in re.split(r"\s*,\s*", text) if label
        ]
        fields["id"], fields["duplicate_of"] = (_read_id(fields[key]) for key in ("id", "duplicate_of"))
        if isinstance(fields["id"], int) and isinstance(fields["duplicate_of"], str):
            raise Unreadable(f"duplicate_of: {fields['duplicate_of'][:40]!r} is not one report's number")
        if fields["assignee"] and is_placeholder(Person("", fields["assignee"])):
            fields["assignee"] = None
        fields |= self._outcome(fields)
        findings.lacks["resolution"] += "resolution" not in self.places and fields["resolution"] == "fixed"
        if not fields["resolution"]:
            fields["closed_at"] = None
        elif not fields["closed_at"] and fields["changed_at"]:
            fields["closed_at"] = fields["changed_at"]
            findings.lacks["closing time"] += 1
        row = read_row(fields, times)
        if row.resolution and not row.closed_at and "closed_at" not in self.places:
            row.closed_at = row.created_at + timedelta(seconds=1)
            findings.lacks["any time"] += 1
        return row

    def _outcome(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """A table with no resolutions, like those made for research, is taken to list fixes and duplicates."""
        original = None if fields["duplicate_of"] == fields["id"] else fields["duplicate_of"]
        word = (fields["resolution"] or "").casefold()
        if word.startswith("duplicate") or (original is not None and not word and "issue key" not in self.headings):
            return {"resolution": "duplicate", "duplicate_of": original}
        if "resolution" not in self.places and (fields["assignee"] or fields["fixer"]):
            closed = fields["closed_at"] or "closed_at" not in self.places
            word = "fixed" if (fields["status"].casefold() in _CLOSED if fields["status"] else closed) else ""
        return {"resolution": ("fixed" if word in _FIXED else "other") if word else None, "duplicate_of": None}


def _read_id(text: str | None) -> int | str | None:
    """Spreadsheets and data frames add decimals, thousands separators and quotes to numbers."""
    text = text and unicodedata.normalize("NFKC", text)
    if text and (
        match := re.fullmatch(r"['#]?([1-9]\d{0,17}|[1-9]\d{0,2}(?:[,. '\xa0\u202f]\d{3}){1,5})(?:[.,]0{1,2})?", text)
    ):
        return int(re.sub(r"\D", "", match[1]))
    return text
