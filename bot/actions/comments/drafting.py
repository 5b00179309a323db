"""A draft lists the shown candidates that still hold, as the mirror has them now."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from adapters.tracker import Record
from bot.store.actions.log import Action
from bot.store.rankings.table import cited_in, still_quoted
from bot.store.reports.mirror import Mirror
from models.domain.events import Merged
from models.domain.rankings import Candidate, Key, Ranking, Reason, Suggestion
from models.domain.reports import DAY, Person, ReportId
from models.tasks.registry import TASKS
from models.text.quotes import quotable
from models.text.titles import is_request


@dataclass(frozen=True, slots=True)
class Fact:
    """A fact is a reason that still holds, with the report that it rests on."""

    task: str
    reason: Reason
    record: Record | None
    change: Merged | None = None


@dataclass(frozen=True, slots=True)
class NamedCandidate:
    """This is a candidate with the person or report that its key stands for, if any."""

    task: str
    candidate: Candidate
    facts: tuple[Fact, ...]
    person: Person | None = None
    record: Record | None = None
    state: str | None = None
    days_earlier: int | None = None
    is_regression: bool = False
    """This is true if the named report was fixed before this one was filed, and this one is no request."""

    @property
    def label(self) -> Key:
        return self.person.login if self.person else self.candidate.key

    @property
    def line(self) -> tuple[str, Key]:
        """This identifies the candidate's line in a comment."""
        return self.task, self.candidate.key

    @property
    def likely(self) -> bool:
        return self.candidate.is_likely

    def in_public(self) -> "NamedCandidate":
        """Return the candidate without the facts that come from a clone."""
        facts = tuple(
            each for each in self.facts if not (each.reason.is_private or (each.change and each.change.is_from_clone))
        )
        return replace(self, facts=facts, candidate=replace(self.candidate, reasons=tuple(f.reason for f in facts)))


@dataclass(frozen=True, slots=True)
class Draft:
    record: Record
    lines: tuple[NamedCandidate, ...]
    """These are in the order of the comment."""

    def __iter__(self) -> Iterator[NamedCandidate]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def of(self, task: str) -> tuple[NamedCandidate, ...]:
        return tuple(named for named in self.lines if named.task == task)


@dataclass(eq=False)
class Drafter:
    """A drafter serves one report. With `current`, it gives states as they are now, not as they were when ranked."""

    mirror: Mirror
    record: Record
    current: bool = False
    withheld: Collection[ReportId] = ()
    """These reports count as hidden."""

    def __post_init__(self) -> None:
        self._text = cache(partial(quotable, self.record.title, self.record.report.text))

    def draft(self, suggestion: Suggestion, dropped: Collection[tuple[str, Key]] = ()) -> Draft:
        """A candidate is left out if it is dropped, hidden, or has no reason left."""
        rankings = sorted(primary_rankings(suggestion).values(), key=lambda ranking: -TASKS[ranking.task].precedence)
        lines = (named.in_public() for each in rankings for named in self.name(each.task, each.shown))
        kept = tuple(each for each in lines if each.facts and each.line not in dropped)
        return Draft(self.record, kept)

    def name(self, task: str, candidates: Iterable[Candidate]) -> Iterator[NamedCandidate]:
        """Hidden reports are left out."""
        for candidate in candidates:
            facts, subject = tuple(self.facts(task, candidate.reasons)), TASKS[task].subject
            if subject != "report":
                person = self.mirror.person(str(candidate.key)) if subject == "person" else None
                yield NamedCandidate(task, candidate, facts, person)
            elif record := self._look_up(candidate.key):
                state = state_of(record) if self.current else candidate.state or "open"
                days = int((self.record.report.created_at - record.report.created_at) / DAY)
                was_fixed = state == "fixed" == candidate.state
                is_regression = was_fixed and not is_request(self.record.title, self.record.report.labels)
                yield NamedCandidate(task, candidate, facts, None, record, state, days, is_regression)

    def facts(self, task: str, reasons: Iterable[Reason]) -> Iterator[Fact]:
        """Quoted words must be in the new report as it reads now, and in an earlier one that is named."""
        for reason in reasons:
            cited = None if reason.report is None else self._look_up(reason.report)
            remaining = reason.without_report() if reason.report is not None and cited is None else reason
            texts = [self._text]
            if cited and task in TASKS and TASKS[task].subject == "report":
                texts.append(cache(partial(quotable, cited.title, cited.report.text)))
            if remaining and (held := still_quoted(remaining, *texts)):
                change = self.mirror.merged.get(held.change) if held.change else None
                if change or not held.change:
                    yield Fact(task, held, cited, change)

    def _look_up(self, id: ReportId) -> Record | None:
        return None if id in self.withheld else self.mirror.record(id)


def primary_rankings(suggestion: Suggestion) -> dict[str, Ranking]:
    return {each.task: each for each in suggestion.rankings if not each.shadow and each.task in TASKS}


def dropped_of(comment: Action | None) -> list[tuple[str, Key]]:
    """A comment's arguments are the lines that are not to be said after all."""
    return [(task, key) for task, key in comment.arguments] if comment else []


def cited_by(suggestion: Suggestion) -> set[ReportId]:
    """Return every report that the suggestion's comment names or rests a reason on."""
    spoken = tuple(replace(each, candidates=each.shown) for each in suggestion.rankings)
    return cited_in(replace(suggestion, rankings=spoken))


def state_of(record: Record) -> str:
    return record.resolution.resolution if record.resolution else "open"
