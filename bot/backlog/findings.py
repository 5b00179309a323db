"""This module prepares the backlog's findings for display."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from adapters.tracker import Record
from bot.actions.comments.drafting import Drafter, NamedCandidate, primary_rankings
from bot.actions.fields import ASSIGNEE, DISMISSED_FINDING, RESOLUTION
from bot.actions.kinds import triager_kinds
from bot.backlog.queries import Backlog, Finding
from bot.common.wording import plain_environment
from bot.store.tracker_store import TrackerStore
from bot.triage.guesses import as_shown
from bot.triage.roster import Roster
from bot.web.sheets import csv_header, csv_line
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

CSV_HEADER = csv_header(
    ("report", "filed", "title", "url", "finding", "chance", "suggested", "suggested_title", "reason")
)


@dataclass(frozen=True, slots=True)
class NamedFinding:
    finding: Finding
    record: Record
    named: NamedCandidate


def current_findings(store: TrackerStore, roster: Roster, report: ReportId | None = None) -> list[Finding]:
    """Return the findings that no one has dealt with since, on all reports or on that one, the surest first."""
    pending = (each for each in store.actions.pending(store.state) if each.arguments is not None)
    decided = {(each.report, triager_kinds()[each.kind].field(each.arguments)) for each in pending}
    decided |= {(each.report, name) for each in store.decisions.with_verb(DISMISSED_FINDING) for name in each.fields}
    aside, holders, now = store.aside.all(store.now()), store.mirror.holders(), store.today()

    def is_taken(id: ReportId) -> bool:
        return (id, ASSIGNEE) in decided or (id in holders and not roster.is_placeholder(holders[id]))

    return [
        each
        for each in _with_declared_owners(Backlog(store), roster, report)
        if each.report not in aside
        and decided.isdisjoint({(each.report, RESOLUTION), (each.report, each.name)})
        and not roster.why_barred(each.task, each.key, now)
        and not (each.kind == "owner" and is_taken(each.report))
    ]


def _with_declared_owners(backlog: Backlog, roster: Roster, report: ReportId | None) -> list[Finding]:
    """A declared owner takes the place of a guessed one, but not of a match. Such findings come last."""
    stored, declared = backlog.findings(report), {}
    matched = {each.report for each in stored if each.kind != "owner"}
    task = next(name for name, each in TASKS.items() if each.subject == "person")
    owners_of = cache(roster.owners)
    for place in backlog.places(report) if roster.has_owners else ():
        owners = owners_of(place.product, place.component, tuple(place.labels))
        owner = next((key for key in owners if not place.reporter or key != roster.main_key(place.reporter)), None)
        if owner and place.report not in matched:
            declared[place.report] = Finding(place.report, "owner", task, owner, None)
    return [*(each for each in stored if each.report not in declared), *declared.values()]


def name_findings(store: TrackerStore, roster: Roster, findings: Iterable[Finding]) -> Iterator[NamedFinding]:
    for finding in findings:
        record, suggestion = store.mirror.record(finding.report), store.backlog_rankings.suggestion(finding.report)
        if record and suggestion:
            ranking = primary_rankings(as_shown(suggestion, record, roster)).get(finding.task)
            found = (each for each in (ranking.candidates if ranking else ()) if each.key == finding.key)
            for named in Drafter(store.mirror, record, current=True).name(finding.task, found):
                yield NamedFinding(finding, record, named)


def as_csv(found: Iterable[NamedFinding]) -> Iterator[str]:
    wording = plain_environment().globals["wording"]
    for each in found:
        record, named = each.record, each.named
        filed = datetime.fromtimestamp(record.report.created_at, UTC).isoformat(timespec="seconds")
        reason = wording(named.task).reason(named.facts[0], record, named) if named.facts else ""  # type: ignore[operator]
        theirs = named.label, named.record.title if named.record else "", str(reason)
        ours = record.report.id, filed, record.title, record.url
        yield csv_line((*ours, each.finding.kind, each.finding.chance, *theirs))
