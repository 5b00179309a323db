"""Telling what a file is, and staging its reports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from adapters.bugzilla.history import parse_time
from adapters.bugzilla.records import MALFORMED, build_record, read_description
from adapters.dumps.bugzilla_xml import read_bugs
from adapters.dumps.columns import Columns
from adapters.dumps.findings import Findings
from adapters.dumps.history import Row, check_record, read_row
from adapters.dumps.json_items import read_items
from adapters.dumps.source import Lines, NotADump, Unreadable
from adapters.dumps.staging import Staging
from adapters.dumps.table import Table
from adapters.dumps.times import Times
from adapters.github.fields import is_pull_request, read_time
from adapters.github.issues import MalformedIssue, read_issue
from models.reports import Resolution

TABLE_MERIT = -1
"""A table says less of a report than any other copy."""
_BUG_FIELDS = re.compile(r"(?!cc|flags|attachments|comments|history|cf_(?!last_resolved)|\w+_detail)")


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    zone: tzinfo | None = None
    day_first: bool | None = None
    resolutions: Mapping[str, Resolution] = field(default_factory=dict)
    """What the site's own words for an outcome mean."""


class Intake:
    """Reads one file."""

    def __init__(self, lines: Lines, options: Options, staging: Staging, findings: Findings) -> None:
        self.lines = lines
        self.options = options
        self.staging = staging
        self.findings = findings
        self.times = Times(options.zone, options.day_first)

    def read(self) -> None:
        if re.match(r"\s*(?:\{|\[\s*[{\[\]])", self.lines.head):
            self._read_json()
        elif re.match(r"\s*<", self.lines.head):
            for line, bug in read_bugs(self.lines, self.times):
                self._take(line, self._take_bug, bug)
        elif not self.lines.head.strip():
            raise NotADump(f"{self.lines.path} is empty.")
        elif re.match(r'.*\n\s*\[?\s*\{\s*"', self.lines.head):
            raise self.lines.error("this line is not JSON, though the next is. Remove it", 1)
        else:
            table = Table(self.lines, self.options.columns)
            self.times = Times(self.options.zone, self.options.day_first, table.all_dates)
            for line, cells in table.rows():
                self._take(line, self._take_cells, table.columns, cells)
        self.findings.lacks["zone"] += self.times.assumed_utc

    def _take(self, line: int, take: Any, *arguments: Any) -> None:
        try:
            take(*arguments)
        except (Unreadable, MalformedIssue) as error:
            raise self.lines.error(error, line) from None
        except (*MALFORMED, OverflowError) as error:
            raise self.lines.error(f"a field has an unexpected form ({type(error).__name__})", line) from None

    def _read_json(self) -> None:
        for place, (line, item) in enumerate(read_items(self.lines)):
            if isinstance(item, dict) and "message" in item and item.keys() & {"error", "documentation_url"}:
                raise self.lines.error(f"the tracker answered {str(item['message'])[:200]!r}. Export it again", line)
            take = self._recognise(item) if isinstance(item, dict) else None
            if take is None:
                error = self.lines.error("this is not a report in any format that Triagist knows", line)
                raise error if place else NotADump(str(error))
            self._take(line, take, item)

    def _recognise(self, item: dict[str, Any]) -> Any:
        keys = {key.strip().lower() for key in item}
        if self.options.columns:
            return self._take_object
        if "number" in item:
            return self._take_issue
        if (
            "id" in item
            and "created_at" not in keys
            and keys & {"creation_time", "comments", "history", "last_change_time"}
        ):
            return self._take_bug
        if keys & {"issue_url", "event"}:
            return lambda item: self.findings.skipped.update(["GitHub comments and events"])
        if keys >= {"id", "created_at"} or (keys and keys <= Row.model_fields.keys()):
            return self._take_line
        return self._take_object if len(Columns([*item], {}).places) > 1 else None

    def _take_line(self, item: dict[str, Any]) -> None:
        self._stage_row(read_row(item, self.times), "history", 0)

    def _take_object(self, item: dict[str, Any]) -> None:
        columns = Columns([*item], self.options.columns)
        columns.check()
        self._take_cells(
            columns, [", ".join(map(str, each)) if isinstance(each, list) else each for each in item.values()]
        )

    def _take_cells(self, columns: Columns, cells: list[Any]) -> None:
        if row := columns.read(cells, self.times, self.findings):
            self._stage_row(row, "table", TABLE_MERIT)
        else:
            self.findings.skipped["restricted reports"] += 1

    def _take_issue(self, issue: dict[str, Any]) -> None:
        if is_pull_request(issue):
            self.findings.skipped["pull requests"] += 1
            return
        if not issue.keys() & {"created_at", "createdAt"}:
            raise Unreadable("the issue has no filing date. Add createdAt to the fields of `gh issue list --json`")
        report = check_record(read_issue(issue)).report
        self._stage(report.id, report.created_at, "github", issue, read_time(issue, "updated_at", "updatedAt") or 0)

    def _take_bug(self, bug: dict[str, Any]) -> None:
        if "error" in bug:
            self.findings.skipped["bugs that the export could not read"] += 1
            return
        id = int(bug["id"])
        if not isinstance(bug.get("creator") or "", str):
            raise Unreadable("creator should be a login")
        if bug.get("groups"):
            self.staging.add_part(id, "restricted", True)
        if isinstance(comments := bug.get("comments"), list):
            counted = [{"count": place, **each} for place, each in enumerate(comments)]
            self.staging.add_part(id, "description", read_description(counted))
        if isinstance(history := bug.get("history"), list):
            check_record(build_record({"id": id, "creation_time": "2000-01-01"}, "", history))
            self.staging.add_part(id, "history", history)
        if bug.keys() & {"creation_time", "summary", "last_change_time"}:
            if "creation_time" not in bug:
                raise Unreadable("the bug has no filing date. Add creation_time to include_fields")
            fields = {key: value for key, value in bug.items() if _BUG_FIELDS.match(key)}
            fields |= {"id": id, "dupe_of": int(bug["dupe_of"]) if bug.get("dupe_of") else None}
            changed = parse_time(bug["last_change_time"]) if bug.get("last_change_time") else 0
            self._stage(id, check_record(build_record(fields)).report.created_at, "bugzilla", fields, changed)

    def _stage_row(self, row: Row, kind: str, merit: float) -> None:
        self._stage(row.id, row.created_at.timestamp(), kind, row.model_dump(mode="json"), merit)

    def _stage(self, *report: Any) -> None:
        if not self.staging.add(*report):
            self.findings.skipped["repeats of a report"] += 1
