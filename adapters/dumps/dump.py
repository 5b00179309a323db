"""This module presents any number of dump files and folders as one `Source` of reports."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from adapters.bugzilla.comments import restore_authors
from adapters.bugzilla.defaults import Defaults
from adapters.bugzilla.history import Json, rewind
from adapters.bugzilla.records import build_record
from adapters.bugzilla.resolutions import Resolutions
from adapters.dumps.activity import Activity, to_activity
from adapters.dumps.file_reader import FileReader, Options
from adapters.dumps.findings import Findings
from adapters.dumps.history import LISTS, Row, to_fields, to_record
from adapters.dumps.privacy import Privacy
from adapters.dumps.source import DumpError, NotADump, NotUtf8, Unreadable, list_files, open_lines
from adapters.dumps.staging import Staging
from adapters.github.issues import read_issue
from adapters.tracker import Page, Record
from models.domain.events import Resolved
from models.domain.reports import UNDATED, Markup

PAGE = 1000
DUMP_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml"}


class Dump:
    """The constructor reads and checks every file.

    A dump can be scanned once, and `findings` is complete after that.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        options: Options | None = None,
        update: Callable[[int, float | None], None] = lambda megabytes, share: None,
    ) -> None:
        self.name = paths[0].resolve().name
        self.findings = Findings()
        options = options or Options()
        self._resolutions = Resolutions(options.resolutions)
        self._staging, self._defaults = Staging(), Defaults()
        privacy, names = Privacy(options.privacy, self.findings), ", ".join(map(str, paths))
        files = list(list_files(paths))
        *starts, total = accumulate((path.stat().st_size if path.is_file() else 0 for path, _ in files), initial=0)

        def show_progress(start: int, position: int) -> None:
            update((start + position) // 10**6, (start + position) / total if total else None)

        for (path, named), start in zip(files, starts, strict=True):
            try:
                with open_lines(path, partial(show_progress, start)) as lines:
                    FileReader(lines, options, self._staging, privacy, self.findings).read()
                self.findings.files += 1
            except (NotADump, NotUtf8) as error:
                if named or (isinstance(error, NotUtf8) and DUMP_SUFFIXES.intersection(path.suffixes)):
                    raise
                self.findings.other_files.append(str(path))
        try:
            for id in privacy.finish():
                self._staging.add_part(id, "restricted", True)
        except Unreadable as error:
            raise DumpError(f"{names}: {error}.") from None
        self.findings.skipped["comments or histories of pull requests, or of reports that are not in the dump"] += (
            self._staging.count_orphans()
        )
        self.findings.skipped["restricted reports"] += self._staging.count_restricted()
        first = next(self._staging.reports(), None)
        self.has_merges = any(self._staging.merges())
        if first is None:
            left_out = "".join(f"; skipped {what}: {count:,}" for what, count in (+self.findings.skipped).items())
            advice = " It holds merged changes: give the history too." if self.has_merges else ""
            raise DumpError(f"{names}: there are no reports in it{left_out}.{advice}")
        self._size = len(self._staging)
        self.markup: Markup = "markdown" if first[1] == "github" else "plain"

    @property
    def progress(self) -> float:
        return self.findings.reports / self._size

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        records = self.records()
        while page := tuple(islice(records, PAGE)):
            yield Page(page, cursor="", progress=self.progress)
        yield from self.merges()

    def merges(self) -> Iterator[Page]:
        """Merged changes must be read last, because the staged data is deleted after them."""
        merges = self._staging.merges()
        while page := tuple(islice(merges, PAGE)):
            self.findings.merged += len(page)
            authors = dict.fromkeys(author for _, author in page if author)
            yield Page((), cursor="", merged=tuple(merge for merge, _ in page), people=tuple(authors))
        self._staging.close()

    def records(self) -> Iterator[Record]:
        """Records come in filing order. Restricted reports are left out."""
        return (record for record, _ in self._read())

    def lines(self) -> Iterator[dict[str, Any]]:
        return (to_fields(record) | activity for record, activity in self._read())

    def _read(self) -> Iterator[tuple[Record, Activity]]:
        """A history file's own lists are kept as they are, because events would lose the first `old` assignee."""
        for _, kind, data in self._staging.reports():
            activity = {}
            if kind == "bugzilla":
                record, word = self._read_bug(data), data.get("resolution")
            elif kind == "github":
                word = data.get("state_reason") or data.get("stateReason") or data.get("state")
                record = self._read_issue(data)
            else:
                activity = {key: entries for key in LISTS if (entries := data.pop(key)) is not None}
                record, word = self._read_row(data, activity), data["word"]
            self.findings.lacks["history"] += kind == "table"
            self.findings.formats[kind] = None
            activity = activity or to_activity(record)
            self.findings.comments += len(activity.get("comments", ()))
            self.findings.changes += len(activity.get("changes", ()))
            self._count(record, " ".join(str(word or "").split())[:40])
            yield record, activity

    def _read_row(self, fields: dict[str, Any], activity: Activity) -> Record:
        row = Row.model_validate(fields)
        if row.duplicate_of is not None and self._staging.part(row.duplicate_of, "restricted"):
            row.resolution, row.duplicate_of = row.resolution or "duplicate", None
        for comment in activity.get("comments", ()):
            comment["author"] = self._staging.accounts.get(comment["author"], comment["author"])
        return to_record(row, **activity)

    def _read_issue(self, issue: dict[str, Any]) -> Record:
        comments, events = (self._staging.entries(issue["number"], name) for name in ("comment", "event"))
        self.findings.lacks.update(["timeline"] if events else ["timeline", "history"])
        history = {"timelineItems": events} if events else None
        return read_issue(issue | {"comments": comments} if comments else issue, history)

    def _read_bug(self, bug: dict[str, Any]) -> Record:
        description, history = (self._staging.part(bug["id"], name) for name in ("description", "history"))
        replies = self._staging.part(bug["id"], "replies") or ()
        comments: list[Json] = [{"time": at, "creator": login, "text": text} for at, login, text in replies]
        if bug["dupe_of"] and self._staging.part(bug["dupe_of"], "restricted"):
            bug["dupe_of"] = None
        if history is None:
            self.findings.lacks["history"] += 1
            self.findings.lacks["closing time"] += bool(bug.get("resolution")) and not bug.get("cf_last_resolved")
        else:
            timeline, reporter = rewind(bug, history), bug.get("creator") or ""
            self._defaults.infer(timeline, reporter)
            if any("@" in step.who for step in timeline.steps):
                comments = list(restore_authors(comments, timeline, reporter))
        return build_record(
            bug, description or "", history, comments, defaults=self._defaults, resolutions=self._resolutions
        )

    def _count(self, record: Record, word: str) -> None:
        findings, fields = self.findings, to_fields(record)
        findings.reports += 1
        findings.assigned += bool(fields["assignee"] or fields["fixer"])
        findings.outcomes.update(filter(None, [fields["resolution"]]))
        findings.words.update([(word, fields["resolution"] or "open")] if word.strip("-") else [])
        findings.links += fields["duplicate_of"] is not None
        findings.lacks["description"] += not record.report.body
        findings.lacks["original"] += fields["resolution"] == "duplicate" and fields["duplicate_of"] is None
        findings.lacks["dated outcome"] += any(
            isinstance(each, Resolved) and each.at == UNDATED for each in record.changes
        )
        if fields["resolution"] == "fixed" and (owner := fields["assignee"] or fields["fixer"]):
            findings.owned += 1
            findings.owners.add(owner)
