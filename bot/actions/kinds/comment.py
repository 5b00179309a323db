"""This action posts the bot's own comment. Its arguments are the dropped lines."""

from functools import partial

from bot.actions.comments.drafting import Draft, Drafter, cited_by, dropped_of, primary_rankings
from bot.actions.comments.objections import object_to_report, overtaken_lines
from bot.actions.comments.rendering import signed
from bot.actions.kind import (
    ActionKind,
    AlreadyDone,
    Context,
    Outdated,
    Postponed,
    Prepared,
    Withdrawn,
    with_refusal_deferred,
)
from bot.store.actions.log import Action
from bot.sync.mirroring import refresh
from bot.triage.guesses import as_shown, barred_picks
from bot.triage.roster import Roster
from models.domain.rankings import Key
from models.domain.reports import HOUR, ReportId
from models.tasks.registry import TASKS


class Comment(ActionKind):
    name = "comment"
    reversal = "delete the comment on the tracker, or on Bugzilla have it tagged obsolete"

    def needs_review(self, context: Context, action: Action) -> bool:
        state, filed_at = context.store.state, context.store.suggestions.filed_at(action.report) or 0
        is_trusted = state.posts_unreviewed and not state.was_restored_after(filed_at)
        return action.approver is None and (action.edited or not is_trusted)

    def is_under_cap(self, context: Context) -> bool:
        """Comments count on both sides of the present, in case a clock was set back."""
        now = context.client.now()
        comments = context.store.actions.comments_since(now - HOUR)
        recent = [each for each in comments if (each.sent_at or 0) <= now + HOUR]
        return len(recent) < context.config.comments.hourly_cap

    def concerns(self, context: Context, action: Action) -> set[ReportId]:
        suggestion = context.store.suggestion(action.report)
        return {action.report, *(cited_by(suggestion) if suggestion else ())}

    def prepare(self, context: Context, action: Action) -> Prepared:
        """Read the report and all that the comment cites again, purge what is hidden, and draft from what holds."""
        store, tracker, suggestion = context.store, context.client.tracker, context.store.suggestion(action.report)
        post = with_refusal_deferred(partial(tracker.prepare_post, action.report))
        unreadable = refresh(context.client, self.concerns(context, action))
        if (record := store.mirror.record(action.report)) is None or suggestion is None:
            raise Withdrawn("hidden")
        if why := "unreadable" if action.report in unreadable else object_to_report(context, record, tracker.now()):
            product_is_removed = record.report.product.casefold() not in store.state.scope.casefold().splitlines()
            raise Postponed if why == "locked" and product_is_removed else Withdrawn(why)
        drafter, dropped = Drafter(store.mirror, record, current=True, withheld=unreadable), dropped_of(action)
        if any(TASKS[each.task].subject == "name" for each in primary_rankings(suggestion).values() if each.shown):
            store.catalogue.save(tracker.list_choices(), store.now())
        shown = as_shown(suggestion, record, roster := context.roster())
        void = _void_lines(context, roster, drafter.draft(shown, dropped))
        void += [line for line in barred_picks(suggestion, roster) if line not in dropped + void]
        if not (draft := drafter.draft(shown, dropped + void)):
            raise Withdrawn("overtaken")
        if action.edited and void:
            raise Outdated(arguments=dropped + void)
        text = signed(action.text) if action.edited and action.text else context.renderer.render(draft) or ""
        self.look_for_effect(context, action)
        return Prepared(partial(post, text), {"text": text, "arguments": dropped + void})

    def look_for_effect(self, context: Context, action: Action) -> None:
        if (receipt := context.client.tracker.find_comment(action.report)) is not None:
            raise AlreadyDone(receipt)


def _void_lines(context: Context, roster: Roster, draft: Draft) -> list[tuple[str, Key]]:
    """Return the lines that events have overtaken, or that name someone whom the tracker can no longer assign."""
    void = overtaken_lines(draft, roster)
    if people := [line.person for line in draft if line.person and line not in void]:
        assignable = context.client.tracker.assignable(people)
        context.store.mirror.set_assignable((person.key for person in people), assignable)
        void += [line for line in draft if line.person in people and line.candidate.key not in assignable]
    return [each.line for each in void]


COMMENT = Comment()
