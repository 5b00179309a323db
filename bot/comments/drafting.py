"""What a comment says: the shown candidates that still hold, as the mirror has them now."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial

from adapters.tracker import Record
from bot.store.journal import still_quoted
from bot.store.mirror import Mirror
from bot.store.redaction import quotable
from models.rankings import Candidate, Key, Reason, Suggestion, Task
from models.reports import DAY, Person, ReportId, Resolved

LIKELY = 0.5


@dataclass(frozen=True, slots=True)
class Ground:
    """A reason that holds, with the report that it rests on."""

    reason: Reason
    record: Record | None


@dataclass(frozen=True, slots=True)
class NamedPerson:
    person: Person
    candidate: Candidate
    grounds: tuple[Ground, ...]


@dataclass(frozen=True, slots=True)
class NamedReport:
    record: Record
    candidate: Candidate
    grounds: tuple[Ground, ...]
    state: str
    days_earlier: int

    @property
    def likely(self) -> bool:
        if self.candidate.probability is None:
            return any(ground.reason.kind == "copy" for ground in self.grounds)
        return self.candidate.probability >= LIKELY


@dataclass(frozen=True, slots=True)
class Draft:
    record: Record
    duplicates: tuple[NamedReport, ...]
    people: tuple[NamedPerson, ...]

    def __bool__(self) -> bool:
        return bool(self.duplicates or self.people)


class Drafter:
    """Drafts for one report. With `current`, states are as they are now, not as they were when it was ranked."""

    def __init__(
        self, mirror: Mirror, record: Record, current: bool = False, withheld: Collection[ReportId] = ()
    ) -> None:
        """Reports that are `withheld` count as hidden."""
        self.withheld = withheld
        self._text = cache(partial(quotable, record.title, record.report.body))
        self.mirror = mirror
        self.record = record
        self.current = current

    def draft(self, suggestion: Suggestion, dropped: Collection[tuple[Task, Key]] = ()) -> Draft:
        """A candidate is left out if it is dropped, hidden, or has no reason left."""

        def shown(task: Task) -> list[Candidate]:
            return [each for each in suggestion.heard(task).shown if (task, each.key) not in dropped]

        reports = [named for each in shown("duplicates") if (named := self.name_report(each)) and named.grounds]
        people = [person for each in shown("assignees") if (person := self.name_person(each)).grounds]
        return Draft(self.record, tuple(reports), tuple(people))

    def name_person(self, candidate: Candidate) -> NamedPerson:
        return NamedPerson(self.mirror.person(str(candidate.key)), candidate, self._grounds(candidate, both=False))

    def name_report(self, candidate: Candidate) -> NamedReport | None:
        record = self._look_up(candidate.key)
        if record is None:
            return None
        state = state_of(record) if self.current else candidate.state or "open"
        days = int((self.record.report.created_at - record.report.created_at) / DAY)
        return NamedReport(record, candidate, self._grounds(candidate, both=True), state, days)

    def _grounds(self, candidate: Candidate, both: bool) -> tuple[Ground, ...]:
        """Quoted words must be in the new report as it reads now; for `both`, in the earlier one too."""
        grounds = []
        for reason in candidate.reasons:
            cited = None if reason.report is None else self._look_up(reason.report)
            if reason.report is not None and cited is None:
                if rest := reason.without_report():
                    grounds.append(Ground(rest, None))
                continue
            texts = [
                self._text,
                *([cache(partial(quotable, cited.title, cited.report.body))] if both and cited else []),
            ]
            if held := still_quoted(reason, *texts):
                grounds.append(Ground(held, cited))
        return tuple(grounds)

    def _look_up(self, id: ReportId) -> Record | None:
        return None if id in self.withheld else self.mirror.record(id)


def mentioned_by(suggestion: Suggestion) -> set[ReportId]:
    """Every report that the rankings which are heard list or rest a reason on."""
    listed = [candidate for ranking in suggestion.rankings if not ranking.shadow for candidate in ranking.candidates]
    rested_on = {reason.report for candidate in listed for reason in candidate.reasons if reason.report is not None}
    return rested_on | {candidate.key for candidate in suggestion.heard("duplicates").candidates}


def cited_by(suggestion: Suggestion) -> set[ReportId]:
    """Every report that a comment from this suggestion could name or rest a reason on."""
    shown = [candidate for ranking in suggestion.rankings for candidate in ranking.shown]
    rested_on = {reason.report for candidate in shown for reason in candidate.reasons if reason.report is not None}
    return rested_on | {candidate.key for candidate in suggestion.heard("duplicates").shown}


def state_of(record: Record) -> str:
    resolutions = [change.resolution for change in record.changes if isinstance(change, Resolved)]
    return "open" if record.is_open else resolutions[-1]
