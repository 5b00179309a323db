import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from adapters.bugzilla.people import is_placeholder
from adapters.dumps.cells import read_flag, read_id, split
from adapters.dumps.columns import Columns
from adapters.dumps.findings import Findings
from adapters.dumps.headings import normalise
from adapters.dumps.history import Row, read_row
from adapters.dumps.jira import read_comment
from adapters.dumps.outcomes import Outcomes
from adapters.dumps.source import Unreadable
from adapters.dumps.times import Times
from adapters.github.fields import BOT_SUFFIX
from models.domain.reports import Person, Resolution

_SINGLE_VALUE_FIELDS = ("id", "created_at", "title", "body", "product", "component", "reporter", "resolution")
_NOBODY = {"somebody", "no one", "not assigned", "no assignee", "no user", "anonymous", "ghost"}
_NULL_DATES = ("0000-", "0001-")
_DAMAGED_ID = re.compile(r"\d[.,]\d+[eE]\+\d+|#[A-Z/0]+[!?]")
_REDMINE_LINK = re.compile(r"\b(?:is duplicate of|duplicates) #(\d+)", re.IGNORECASE)


class RowReader:
    def __init__(self, times: Times, own: Mapping[str, Resolution], findings: Findings) -> None:
        self.times = times
        self.outcomes = Outcomes(own)
        self.findings = findings

    def read(self, columns: Columns, cells: Sequence[Any]) -> tuple[Row, str]:
        """The string is the word that the outcome was read from."""
        fields: dict[str, Any] = {
            field: next(iter(columns.values(field, cells)), None) for field in _SINGLE_VALUE_FIELDS
        }
        fields |= {field: _read_time(columns, field, cells) for field in ("assigned_at", "closed_at", "changed_at")}
        fields |= {field: _read_owner(columns, field, cells) for field in ("assignee", "fixer")}
        for field in ("reporter", "assignee", "fixer"):
            # A data frame writes the account number 34 as 34.0 if the column has gaps.
            fields[field] = fields[field] and re.sub(r"^(\d+)\.0$", r"\1", fields[field])
        fields["labels"] = [label for text in columns.values("labels", cells) for label in split(text)]
        fields["id"] = read_id(fields["id"])
        if _DAMAGED_ID.fullmatch(str(fields["id"])):
            raise Unreadable(f"id: a spreadsheet has turned it into {fields['id'][:40]!r}. Format the column as text")
        fields["duplicate_of"] = _read_original(columns, cells, fields["id"])
        word, fields["resolution"] = self._read_outcome(columns, fields, _read_statuses(columns, cells))
        if fields["resolution"] != "duplicate":
            fields["duplicate_of"] = None
        if not fields["resolution"]:
            fields["closed_at"] = None
        elif not fields["closed_at"] and fields["changed_at"]:
            fields["closed_at"] = fields["changed_at"]
            self.findings.lacks["closing time"] += 1
        if comments := [read_comment(text, self.times) for text in columns.values("comments", cells)]:
            fields["comments"] = [*filter(None, comments)] or None
            self.findings.skipped["comments without a time and an author"] += comments.count(None)
        row = read_row(fields, self.times)
        if row.resolution and not row.closed_at and not _has_closing_times(columns, cells):
            row.closed_at = row.created_at + timedelta(seconds=1)
            self.findings.lacks["any time"] += 1
        return row, word

    def _read_outcome(
        self, columns: Columns, fields: Mapping[str, Any], statuses: list[str]
    ) -> tuple[str, Resolution | None]:
        """The resolution decides, or else the status.

        A report that was closed for no given reason is fixed if it has an owner, as on GitHub. A table with no outcomes
        at all, like those made for research, is taken to list fixes and duplicates.
        """
        if fields["resolution"] and (resolution := self.outcomes.of_resolution(fields["resolution"])):
            return fields["resolution"], resolution
        known = ((word, meaning) for word in statuses if (meaning := self.outcomes.of_status(word)))
        word, meaning = next(known, (statuses[0] if statuses else "", None))
        if meaning == "open":
            return word, None
        if fields["duplicate_of"] is not None and not columns.is_jira:
            return word, "duplicate"
        if meaning and meaning != "closed":
            return word, meaning
        owned = bool(fields["assignee"] or fields["fixer"])
        no_outcomes = not columns.indexes.keys() & {"resolution", "closed_at"} and not statuses
        if not (meaning or fields["closed_at"] or (no_outcomes and owned)):
            return word, None
        if labelled := self.outcomes.of_labels(fields["labels"]):
            return labelled
        self.findings.lacks["resolution" if owned else "resolution and owner"] += 1
        return word, "fixed" if owned else "other"


def _read_time(columns: Columns, field: str, cells: Sequence[Any]) -> str | None:
    texts = columns.values(field, cells)
    return next((text for text in texts if read_flag(text) is None and not text.startswith(_NULL_DATES)), None)


def _has_closing_times(columns: Columns, cells: Sequence[Any]) -> bool:
    return len(columns.indexes.get("closed_at", ())) > sum(
        read_flag(text) is not None for text in columns.values("closed_at", cells)
    )


def _read_statuses(columns: Columns, cells: Sequence[Any]) -> list[str]:
    """A column such as Closed may hold a yes or a no, where others hold a time."""
    words, flags = [], []
    for field in ("status", "closed_at"):
        for heading, (text, *_) in columns.cells(field, cells):
            if (field == "closed_at" or "closed" in normalise(heading)) and (flag := read_flag(text)) is not None:
                flags.append(heading if flag else "open")
            elif field == "status":
                words.append(text)
    closings = [normalise(flag).removeprefix("is ") for flag in flags if flag != "open"]
    return [*words, *(closings or flags)]


def _read_owner(columns: Columns, field: str, cells: Sequence[Any]) -> str | None:
    """The first person is the owner. A comma separates people only where it cannot follow a surname."""
    for heading, texts in columns.cells(field, cells):
        listed = re.search(r"(?:assignees|names|logins?|user ?name|emails?)\b", normalise(heading))
        for text in texts:
            names = split(text) if listed or all("@" in part for part in split(text)) else [text]
            if name := next(filter(_is_person, names), None):
                return name
    return None


def _is_person(name: str) -> bool:
    return not (name.casefold() in _NOBODY or name.endswith(BOT_SUFFIX) or is_placeholder(Person("", name)))


def _read_original(columns: Columns, cells: Sequence[Any], id: int | str | None) -> int | str | None:
    heading, texts = next(columns.cells("duplicate_of", cells), ("", [""]))
    text = texts[0]
    if normalise(heading) == "related issues" or _REDMINE_LINK.search(text):
        text = match[1] if (match := _REDMINE_LINK.search(text)) else ""
    original = read_id(text)
    if original in (id, "", 0, "-1", "-1.0"):
        return None
    if isinstance(id, int) and isinstance(original, str):
        raise Unreadable(f"duplicate_of: {original[:40]!r} is not one report's number")
    return original
