"""This module recognises the format of one file, and stages its reports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import lru_cache, partial
from typing import Any

from adapters.bugzilla.comments import read_replies
from adapters.bugzilla.history import parse_time
from adapters.bugzilla.needinfo import list_open_flags
from adapters.bugzilla.records import MALFORMED, build_record, read_description
from adapters.bugzilla.resolutions import Resolutions
from adapters.dumps.bugzilla_xml import read_bugs
from adapters.dumps.cells import read_id
from adapters.dumps.columns import JIRA_EXPORT, Columns
from adapters.dumps.findings import Findings
from adapters.dumps.github_listings import read_entry, read_pull
from adapters.dumps.history import Row, check_record, read_row
from adapters.dumps.jira import read_accounts
from adapters.dumps.json_items import read_items
from adapters.dumps.merges import read_merge
from adapters.dumps.objects import count_unread, flatten, recognise
from adapters.dumps.privacy import Declaration, Privacy
from adapters.dumps.rows import RowReader
from adapters.dumps.source import DumpError, Lines, NotADump, Unreadable
from adapters.dumps.staging import Staging
from adapters.dumps.table import Table
from adapters.dumps.times import Times, format_time
from adapters.github.fields import read_time
from adapters.github.issues import MalformedIssue, read_issue
from models.domain.reports import ReportId, Resolution

TABLE_PRIORITY = -1
"""Any other copy of a report is preferred to a table's, which holds the least."""
_BUG_FIELDS = re.compile(r"(?!cc|flags|attachments|comments|history|cf_(?!last_resolved)|\w+_detail)")


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    zone: tzinfo | None = None
    day_first: bool | None = None
    resolutions: Mapping[str, Resolution] = field(default_factory=dict)
    """This maps the site's own words for an outcome to resolutions."""
    privacy: Mapping[str, Declaration] = field(default_factory=dict)


class FileReader:
    def __init__(self, lines: Lines, options: Options, staging: Staging, privacy: Privacy, findings: Findings) -> None:
        self.lines = lines
        self.options = options
        self.staging = staging
        self.privacy = privacy
        self.findings = findings
        self.times = Times(options.zone, options.day_first)
        self.rows = RowReader(self.times, options.resolutions, findings)
        self._columns_of = lru_cache(256)(partial(Columns, chosen=options.columns))
        self._missing_keys: set[str] | None = None
        """The user named these keys, and no object has had them yet."""

    def read(self) -> None:
        if re.match(r"\s*(?:\{|\[\s*[{\[\]])", self.lines.head):
            self._read_json()
        elif re.match(r"\s*<", self.lines.head):
            for line, bug in read_bugs(
                self.lines, self.times, Resolutions(self.options.resolutions), self.findings.unread
            ):
                self._at_line(line, self._stage_bug, bug)
        elif not self.lines.head.strip():
            raise NotADump(f"{self.lines.path} is empty.")
        elif re.match(r'.*+\n\s*+\[?\s*+\{\s*+"', self.lines.head):
            raise self.lines.error("this line is not JSON, though the next is. Remove it", 1)
        else:
            self._read_table()
        self.findings.lacks["zone"] += self.times.assumed_utc

    def _at_line(self, line: int, read: Any, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except (Unreadable, MalformedIssue) as error:
            raise self.lines.error(error, line) from None
        except (*MALFORMED, OverflowError) as error:
            raise self.lines.error(f"a field has an unexpected form ({type(error).__name__})", line) from None

    def _read_table(self) -> None:
        table = Table(self.lines, self.options.columns)
        zone = UTC if table.columns.says_utc else self.options.zone
        self.times = self.rows.times = Times(zone, self.options.day_first, table.all_dates)
        for line, cells in table.rows():
            self._at_line(line, self._stage_cells, table.columns, cells)
        self.findings.note_columns(table.columns)
        self.findings.skipped["rows above the header"] += table.rows_above

    def _read_json(self) -> None:
        for index, (line, item) in enumerate(read_items(self.lines, self.findings.unread)):
            if isinstance(item, dict) and "message" in item and item.keys() & {"error", "documentation_url"}:
                raise self.lines.error(f"the tracker answered {str(item['message'])[:200]!r}. Export it again", line)
            if not (isinstance(item, dict) and self._at_line(line, self._stage_object, item)):
                error = self.lines.error("this is not a report in any format that Triagist knows", line)
                raise error if index else NotADump(str(error))
        if self._missing_keys:
            raise DumpError(f"{self.lines.path}: no report has the key {min(self._missing_keys)!r}.")

    def _stage_object(self, item: dict[str, Any]) -> bool:
        """The result is False if the object has no known shape."""
        flat = flatten(item, self.options.columns)
        columns, cells = self._columns_of(tuple(flat)), [*flat.values()]
        match shape := recognise(item, columns, self.rows.outcomes):
            case None:
                return False
            case "jira":
                raise Unreadable(f"this is Jira's own JSON, which Triagist does not read. {JIRA_EXPORT}")
            case "merged":
                self.staging.add_merge(*read_merge(item, self.times))
            case "event":
                self._stage_entry(item)
            case "pull" if not self.privacy.is_private(columns, cells, None) and (merge := read_pull(item, self.times)):
                self.staging.add_merge(*merge)
            case "pull":
                self.findings.skipped["pull requests"] += 1
            case "bugzilla":
                self._check_privacy(self._stage_bug(item), columns, cells)
            case "github":
                self._check_privacy(self._stage_issue(item), columns, cells)
            case "history":
                self._check_privacy(self._stage_row(read_row(item, self.times), "history", ""), columns, cells)
            case "table":
                columns.check(sparse=True)
                self._missing_keys = (
                    columns.missing_headings()
                    if self._missing_keys is None
                    else self._missing_keys & columns.missing_headings()
                )
                self.findings.note_columns(columns)
                self._stage_cells(columns, cells)
        if shape not in ("merged", "event", "pull"):
            self.findings.unread.update(count_unread(item, shape, columns))
        return True

    def _check_privacy(self, id: ReportId | None, columns: Columns, cells: list[Any]) -> None:
        if id is not None and self.privacy.is_private(columns, cells, id):
            self.staging.add_part(id, "restricted", True)

    def _stage_cells(self, columns: Columns, cells: list[Any]) -> None:
        if columns.is_pull_request(cells):
            self.findings.skipped["pull requests"] += 1
            return
        if columns.is_jira:
            self.staging.accounts.update(read_accounts(columns, cells))
        row, word = self.rows.read(columns, cells)
        self._check_privacy(self._stage_row(row, "table", word), columns, cells)

    def _stage_issue(self, issue: dict[str, Any]) -> ReportId:
        if not issue.keys() & {"created_at", "createdAt"}:
            raise Unreadable("the issue has no filing date. Add createdAt to the fields of `gh issue list --json`")
        report = check_record(read_issue(issue)).report
        self._stage(report.id, report.created_at, "github", issue, read_time(issue, "updated_at", "updatedAt") or 0)
        return report.id

    def _stage_entry(self, item: dict[str, Any]) -> None:
        if not (entry := read_entry(item)):
            self.findings.skipped["GitHub events that are not used, or name no issue"] += 1
            return
        self.times.read(item.get("created_at"))
        read_issue({"number": 1, "created_at": "2000-01-01", "comments": [entry[2]]}, {"timelineItems": [entry[2]]})
        self.staging.add_entry(*entry, item.get("id"))

    def _stage_bug(self, bug: dict[str, Any]) -> int | None:
        if "error" in bug:
            self.findings.skipped["bugs that the export could not read"] += 1
            return None
        id = _read_number(bug, "id")
        if not isinstance(bug.get("creator") or "", str):
            raise Unreadable("creator should be a login")
        if bug.get("groups"):
            self.staging.add_part(id, "restricted", True)
        if isinstance(comments := bug.get("comments"), list):
            counted = [{"count": index, **each} for index, each in enumerate(comments)]
            self.staging.add_part(id, "description", read_description(counted))
            replies = [(format_time(at), login, text) for at, login, text in read_replies(counted)]
            self.staging.add_part(id, "replies", replies)
        if isinstance(history := bug.get("history"), list):
            check_record(build_record({"id": id, "creation_time": "2000-01-01"}, "", history))
            self.staging.add_part(id, "history", history)
        if bug.keys() & {"creation_time", "summary", "last_change_time"}:
            if "creation_time" not in bug:
                raise Unreadable("the bug has no filing date. Add creation_time to include_fields")
            fields = {key: value for key, value in bug.items() if _BUG_FIELDS.match(key)}
            fields |= {"id": id, "dupe_of": _read_number(bug, "dupe_of") if bug.get("dupe_of") else None}
            fields["flags"] = list_open_flags(bug)
            changed = parse_time(bug["last_change_time"]) if bug.get("last_change_time") else 0
            self._stage(id, check_record(build_record(fields)).report.created_at, "bugzilla", fields, changed)
        return id

    def _stage_row(self, row: Row, kind: str, word: str) -> ReportId:
        fields = row.model_dump(mode="json") | {"word": word}
        self._stage(row.id, row.created_at.timestamp(), kind, fields, TABLE_PRIORITY if kind == "table" else 0)
        return row.id

    def _stage(self, *report: Any) -> None:
        if not self.staging.add(*report):
            self.findings.skipped["repeats of a report"] += 1


def _read_number(bug: dict[str, Any], key: str) -> int:
    if not isinstance(number := read_id(str(bug[key])), int):
        raise Unreadable(f"{key}: {str(bug[key])[:40]!r} is not a bug's number")
    return number
