"""The backlog's findings, as they still stand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from adapters.tracker import Record
from bot.actions.comments.drafting import Drafter, NamedCandidate, primaries
from bot.backlog.queries import Backlog, Finding
from bot.common.wording import plain_environment
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from bot.web.sheets import csv_header, csv_line

CSV_HEADER = csv_header(
    ("report", "filed", "title", "url", "finding", "chance", "suggested", "suggested_title", "reason")
)


@dataclass(frozen=True, slots=True)
class Lead:
    finding: Finding
    record: Record
    named: NamedCandidate


def standing(store: TrackerStore, roster: Roster) -> list[Finding]:
    """The surest first, without what triagers or the tracker have dealt with since."""
    gone = store.inbox.acted_on(store.state) | store.inbox.aside(store.now()).keys()
    holders, now = store.inbox.holders(), store.today()
    return [
        each
        for each in Backlog(store).findings()
        if each.report not in gone
        and not roster.bars(each.task, each.key, now)
        and (each.kind != "owner" or each.report not in holders or roster.is_nobody(holders[each.report]))
    ]


def leads(store: TrackerStore, findings: Iterable[Finding]) -> Iterator[Lead]:
    for finding in findings:
        record, suggestion = store.mirror.record(finding.report), store.backlog_rankings.suggestion(finding.report)
        if record and suggestion:
            found = (each for each in primaries(suggestion)[finding.task].candidates if each.key == finding.key)
            for named in Drafter(store.mirror, record, current=True).name(finding.task, found):
                yield Lead(finding, record, named)


def as_csv(found: Iterable[Lead]) -> Iterator[str]:
    wording = plain_environment().globals["wording"]
    for lead in found:
        record, named = lead.record, lead.named
        filed = datetime.fromtimestamp(record.report.created_at, UTC).isoformat(timespec="seconds")
        reason = wording(named.task).reason(named.facts[0], record, named) if named.facts else ""  # type: ignore[operator]
        theirs = named.label, named.record.title if named.record else "", str(reason)
        yield csv_line(
            (record.report.id, filed, record.title, record.url, lead.finding.kind, lead.finding.chance, *theirs)
        )
