"""A case gathers all that a person needs to check one suggestion."""

from dataclasses import dataclass, replace
from functools import cached_property

from adapters.tracker import Record
from bot.actions.comments.drafting import Draft, Drafter, NamedCandidate, dropped_of, primary_rankings
from bot.actions.comments.rendering import Renderer, signed
from bot.store.actions.decisions import Decision
from bot.store.actions.log import Action
from bot.store.rankings.verdicts import COUNTED_RANK, VERDICT
from bot.store.reports.disclosure import may_show
from bot.store.tracker_store import TrackerStore
from bot.triage.guesses import as_shown
from bot.triage.roster import Roster
from models.domain.rankings import Ranking, Suggestion
from models.domain.reports import Person, ReportId


@dataclass(frozen=True, slots=True)
class Result:
    """This is the outcome of the primary model's ranking."""

    verdict: str | None
    """This is a key of `VERDICTS`, or None if the bot was silent."""
    reciprocal_rank: float | None
    counted_rank: float | None
    """This is the reciprocal rank if it counts toward MRR."""
    provisional: bool
    answer: str | None


@dataclass(frozen=True)
class Case:
    store: TrackerStore
    renderer: Renderer
    record: Record
    suggestion: Suggestion
    withheld: frozenset[ReportId] = frozenset()
    """These reports are not shown, since they could not be confirmed as public."""
    roster: Roster | None = None
    """With a roster, today's owners and absences apply. Without one, the suggestion is shown as it was logged."""

    @property
    def id(self) -> ReportId:
        return self.record.report.id

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return primary_rankings(self._shown)

    def candidates(self, task: str) -> list[NamedCandidate]:
        return list(self._drafter.name(task, self.rankings[task].candidates))

    def person(self, key: str) -> Person:
        return self.store.mirror.person(key)

    @cached_property
    def draft(self) -> Draft:
        later = self.again if self._unsent or not self.suggestion.speaks else None
        case = later or self
        is_past = self.action is not None and not self._unsent
        return self._drafter.draft(case.suggestion if is_past else case._shown, dropped_of(self.action))

    @cached_property
    def again(self) -> "Case | None":
        """Return the case as it was ranked again after the reporter added details, if it was."""
        suggestion = self.store.second_looks.rankings.suggestion(self.id)
        return replace(self, suggestion=suggestion) if suggestion and suggestion != self.suggestion else None

    @cached_property
    def comment(self) -> str | None:
        stored = self.action and self.action.text
        as_stored = self.action and (self.action.edited or not self._unsent)
        return signed(stored) if stored and as_stored and self.may_quote else self.renderer.render(self.draft)

    @cached_property
    def handling(self) -> str | None:
        return self.store.suggestions.handling(self.id)

    @cached_property
    def action(self) -> Action | None:
        return self.store.actions.comment_on(self.id)

    @cached_property
    def decisions(self) -> list[Decision]:
        return self.store.decisions.on(self.id)

    @cached_property
    def results(self) -> dict[str, Result]:
        sql = f"""select task, iif(spoke, {VERDICT}, null), reciprocal_rank, {COUNTED_RANK}, provisional, answer
                  from outcomes where tracker = ? and report = ? and not shadow"""
        results = {task: Result(*rest) for task, *rest in self.store.database.rows(sql, self.store.key, self.id)}
        return {task: results[task] for task in self.rankings if task in results}

    @property
    def reporter(self) -> Person | None:
        key = self.record.report.reporter
        return self.store.mirror.person(key) if key else None

    @property
    def original(self) -> Record | None:
        """Return the report that this one duplicates, if that may be shown."""
        id = self.record.resolution.duplicate_of if self.record.resolution else None
        return None if id is None else self.store.mirror.record(id)

    @cached_property
    def may_quote(self) -> bool:
        """Stored wording and notes may quote the reports that were guessed, so they show only if all those may."""
        return False not in {may_show(id) for id in self.store.cited_on(self.id)}

    @property
    def _unsent(self) -> bool:
        return self.action is not None and self.action.state in ("waiting", "ready")

    @cached_property
    def _shown(self) -> Suggestion:
        return as_shown(self.suggestion, self.record, self.roster) if self.roster else self.suggestion

    @cached_property
    def _drafter(self) -> Drafter:
        return Drafter(self.store.mirror, self.record, self._unsent, self.withheld)


def logged_case(store: TrackerStore, renderer: Renderer, id: ReportId, roster: Roster | None = None) -> Case | None:
    record, suggestion = store.mirror.record(id), store.suggestions.suggestion(id)
    return Case(store, renderer, record, suggestion, roster=roster) if record and suggestion else None
