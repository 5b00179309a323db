"""The comment as a kind of action."""

from typing import Any

from adapters.tracker import Record
from bot.actions.comments.drafting import Draft, Drafter, NamedCandidate, cited_by, dropped_of
from bot.actions.comments.rendering import Renderer, signed
from bot.actions.kind import Outdated, Postponed, Withdrawn
from bot.config.schema import Config
from bot.store.actions.log import COMMENT, Action
from bot.sync.client import TrackerClient
from bot.sync.mirroring import refresh
from bot.triage.roster import Roster, matches
from models.domain.rankings import Key
from models.domain.reports import HOUR, ReportId
from models.tasks.registry import TASKS


class Comment:
    name = COMMENT
    is_reviewed = True

    def __init__(self, client: TrackerClient, config: Config, renderer: Renderer) -> None:
        self.client = client
        self.store, self.tracker = client.store, client.tracker
        self.config = config
        self.renderer = renderer

    def needs_review(self, action: Action) -> bool:
        unreviewed = self.store.state.posts_unreviewed_on(self.store.suggestions.filed_at(action.report) or 0)
        return action.approver is None and (action.edited or not unreviewed)

    def has_room(self) -> bool:
        return self.store.actions.sent_around(COMMENT, self.client.now(), HOUR) < self.config.comments.hourly_cap

    def objection(self, record: Record, now: float) -> str | None:
        """Why the report, as it is now, is to get no comment."""
        skip, reporter = self.config.skip, record.report.reporter
        if not record.is_open:
            return "closed"
        if record.report.created_at < now - self.config.comments.expire_hours * HOUR:
            return "late"
        if record.locked:
            return "locked"
        skipped = (
            any(matches(label, skip.labels) for label in record.labels)
            or matches(record.component, skip.components)
            or (reporter is not None and matches(self.store.mirror.person(reporter).login, skip.authors))
        )
        return "skipped" if skipped else None

    def concerns(self, action: Action) -> set[ReportId]:
        suggestion = self.store.suggestion(action.report)
        return {action.report, *(cited_by(suggestion) if suggestion else ())}

    def recheck(self, action: Action) -> dict[str, Any]:
        """Refetch the report and all that the comment cites, purge what is hidden, and draft from what still holds."""
        store, suggestion = self.store, self.store.suggestion(action.report)
        unreadable = refresh(self.client, self.concerns(action))
        record = store.mirror.record(action.report)
        if record is None or suggestion is None:
            raise Withdrawn("hidden")
        if why := "unreadable" if action.report in unreadable else self.objection(record, self.tracker.now()):
            removed = record.report.product.casefold() not in store.state.scope.casefold().splitlines()
            raise Postponed if why == "locked" and removed else Withdrawn(why)
        drafter, dropped = Drafter(store.mirror, record, current=True, withheld=unreadable), dropped_of(action)
        whole = drafter.draft(suggestion, dropped)
        if any(TASKS[named.task].subject == "name" for named in whole):
            store.catalogue.save(self.tracker.list_choices(), store.now())
        void = self._void(whole)
        if not (draft := drafter.draft(suggestion, dropped + void)):
            raise Withdrawn("overtaken")
        if action.edited and void:
            raise Outdated(arguments=dropped + void)
        text = signed(action.text) if action.edited and action.text else self.renderer.render(draft)
        return {"text": text, "arguments": dropped + void}

    def find(self, action: Action) -> str | None:
        return self.tracker.find_comment(action.report)

    def send(self, action: Action) -> str:
        return self.tracker.prepare_post(action.report)(action.text or "")

    def overtaken(self, draft: Draft, roster: Roster) -> list[NamedCandidate]:
        """The lines that have lost their point, by what has happened since."""
        ours = [roster.translate(change) for change in draft.record.changes]
        return [
            named
            for named in draft
            if roster.bars_now(named.task, named.candidate.key) == "retired"
            or TASKS[named.task].policy_class.is_overtaken(
                draft.record.report.id, ours, named.record.changes if named.record else ()
            )
        ]

    def _void(self, draft: Draft) -> list[tuple[str, Key]]:
        """The lines that events have overtaken, or that name someone or something that may not be named."""
        void = self.overtaken(draft, roster := Roster(self.store, self.config.people))
        if people := [named.person for named in draft if named.person and named not in void]:
            self.store.mirror.set_assignable((person.key for person in people), self.tracker.assignable(people))
            roster.refresh()
        void += [named for named in draft if named not in void and roster.bars_now(named.task, named.candidate.key)]
        return [(named.task, named.candidate.key) for named in void]
