"""The whole case behind one suggestion, for a person to check."""

from dataclasses import dataclass
from functools import cached_property

from adapters.tracker import Record
from bot.comments.drafting import Draft, Drafter, NamedPerson, NamedReport
from bot.comments.rendering import Renderer, signed
from bot.store.decisions import Decision
from bot.store.desk import Desk
from bot.store.history import History, Result
from bot.store.journal import Fate
from bot.store.outbox import Letter
from models.rankings import Ranking, Suggestion, Task
from models.reports import Person, ReportId, Resolved


@dataclass(frozen=True)
class Case:
    """Each part is looked up when it is first asked for."""

    desk: Desk
    renderer: Renderer
    record: Record
    suggestion: Suggestion
    withheld: frozenset[ReportId] = frozenset()
    """Reports that are not to be shown, since they could not be seen to be public."""

    @property
    def id(self) -> ReportId:
        return self.record.report.id

    @property
    def assignees(self) -> Ranking:
        return self.suggestion.heard("assignees")

    @property
    def duplicates(self) -> Ranking:
        return self.suggestion.heard("duplicates")

    @cached_property
    def people(self) -> tuple[NamedPerson, ...]:
        return tuple(map(self._drafter.name_person, self.assignees.candidates))

    @cached_property
    def reports(self) -> tuple[NamedReport, ...]:
        return tuple(filter(None, map(self._drafter.name_report, self.duplicates.candidates)))

    @cached_property
    def draft(self) -> Draft:
        return self._drafter.draft(self.suggestion, self.letter.dropped if self.letter else ())

    @cached_property
    def comment(self) -> str | None:
        stored = self.letter and self.letter.text
        as_stored = self.letter and (self.letter.edited or not self._unsent)
        return signed(stored) if stored and as_stored else self.renderer.render(self.draft)

    @cached_property
    def fate(self) -> Fate | None:
        return self.desk.journal.fate(self.id)

    @cached_property
    def letter(self) -> Letter | None:
        return self.desk.outbox.get(self.id)

    @cached_property
    def decisions(self) -> list[Decision]:
        return self.desk.decisions.on(self.id)

    @cached_property
    def results(self) -> dict[Task, Result]:
        return History(self.desk.store, self.desk.key).results(self.id)

    @property
    def reporter(self) -> Person | None:
        key = self.record.report.reporter
        return self.desk.mirror.person(key) if key else None

    @property
    def owner(self) -> Person | None:
        result = self.results.get("assignees")
        return self.desk.mirror.person(result.owner) if result and result.owner else None

    @property
    def original(self) -> Record | None:
        """What the report was closed as a duplicate of, if that may be shown."""
        links = [change.duplicate_of for change in self.record.changes if isinstance(change, Resolved)]
        return None if self.record.is_open or links[-1] is None else self.desk.mirror.record(links[-1])

    @property
    def _unsent(self) -> bool:
        return self.letter is not None and self.letter.state in ("waiting", "ready")

    @cached_property
    def _drafter(self) -> Drafter:
        return Drafter(self.desk.mirror, self.record, self._unsent, self.withheld)


def logged_case(desk: Desk, renderer: Renderer, id: ReportId) -> Case | None:
    record, suggestion = desk.mirror.record(id), desk.journal.suggestion(id)
    return Case(desk, renderer, record, suggestion) if record and suggestion else None
