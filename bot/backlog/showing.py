"""This module looks up what a finding cites, and words it for a page, a reply or a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from adapters.kinds import dialect_of
from adapters.tracker import Record
from bot.actions.comments.drafting import Drafter, Fact, NamedCandidate, primary_rankings
from bot.backlog.evidence import Finding
from bot.common.wording import plain_environment
from bot.store.tracker_store import TrackerStore
from bot.triage.guesses import as_shown
from bot.triage.roster import Roster
from bot.web.sheets import csv_header, csv_line
from models.domain.changes import SHORT_HASH, named_changes, spoken_name
from models.domain.events import Merged
from models.domain.rankings import Candidate, Suggestion
from models.tasks.registry import CHANGE_TASKS
from models.text.statements import statements_in

CSV_HEADER = csv_header(
    ("report", "filed", "title", "url", "finding", "chance", "suggested", "suggested_title", "reason")
)
_STATED_AS = {"said": "fixed", "fixed": "duplicate", "duplicate": "duplicate", "unanswered": "request"}


@dataclass(frozen=True, slots=True)
class Quotation:
    author: str
    sentence: str


@dataclass(frozen=True, slots=True)
class ShownFinding:
    finding: Finding
    record: Record
    named: NamedCandidate | None
    """This is the other report, or the owner."""
    change: Merged | None
    facts: tuple[Fact, ...]
    """These are the reasons for guessing the change."""
    quotation: Quotation | None
    fix: str | None
    """A reply names the fix by these words. This is None unless the finding is that the report is fixed."""

    @property
    def suggested(self) -> object:
        return self.named.label if self.named else spoken_name(self.change) if self.change else ""


def show_findings(store: TrackerStore, roster: Roster, findings: Sequence[Finding]) -> list[ShownFinding]:
    """All the findings must be on one report. Any that cites a hidden report is left out."""
    if not findings or (record := store.mirror.record(findings[0].report)) is None:
        return []
    drafter, shown = Drafter(store.mirror, record, current=True), []
    for finding in findings:
        named = _candidate(store, roster, drafter, finding)
        if named or finding.key is None:
            change = store.mirror.merged.get(finding.change) if finding.change else None
            facts, quotation = (
                tuple(drafter.facts(next(iter(CHANGE_TASKS)), finding.reasons)),
                _quotation(store, finding),
            )
            fix = _name_fix(store, finding, named, change, quotation)
            shown.append(ShownFinding(finding, record, named, change, facts, quotation, fix))
    return shown


def as_csv(shown: Iterable[Sequence[ShownFinding]]) -> Iterator[str]:
    """Each report has one row. It names the first finding, and gives the evidence of all."""
    wording = plain_environment().get_template("findings.txt").module
    for first, *others in filter(None, shown):
        record, cited = first.record, first.change or (first.named and first.named.record)
        filed = datetime.fromtimestamp(record.report.created_at, UTC).isoformat(timespec="seconds")
        reason = " ".join(str(wording.evidence(each)) for each in (first, *others))  # type: ignore[attr-defined]
        ours, theirs = (
            (record.report.id, filed, record.title, record.url),
            (first.suggested, cited.title if cited else ""),
        )
        yield csv_line((*ours, first.finding.kind, first.finding.chance, *theirs, reason))


def _candidate(store: TrackerStore, roster: Roster, drafter: Drafter, finding: Finding) -> NamedCandidate | None:
    if finding.task is None or finding.key is None:
        return None
    suggestion = store.backlog.rankings.suggestion(finding.report) or Suggestion(finding.report, ())
    ranking = primary_rankings(as_shown(suggestion, drafter.record, roster)).get(finding.task)
    ranked = (each for each in (ranking.candidates if ranking else ()) if each.key == finding.key)
    return next(drafter.name(finding.task, [next(ranked, Candidate(finding.key, 0))]), None)


def _quotation(store: TrackerStore, finding: Finding) -> Quotation | None:
    """Find the sentence that the finding rests on, in the comment as it reads now."""
    for comment in store.mirror.comments.on(finding.report) if finding.at else ():
        for statement in statements_in(comment.text) if comment.at == finding.at and comment.by else ():
            if statement.kind == _STATED_AS[finding.kind]:
                return Quotation(store.mirror.login_of(comment.by or ""), statement.sentence)
    return None


def _name_fix(
    store: TrackerStore, finding: Finding, named: NamedCandidate | None, change: Merged | None, said: Quotation | None
) -> str | None:
    if change:
        return spoken_name(change)
    if finding.kind == "fixed" and named and named.record:
        return f"the fix for {dialect_of(store.state.markup)(backlinks=True).link(named.record)}"
    if finding.kind != "said":
        return None
    names = named_changes(said.sentence) if said else ()
    commits = (f"commit {name}" for name in names if len(name) == SHORT_HASH)
    return next(commits, "the change named above" if names else "a change made since it was filed")
