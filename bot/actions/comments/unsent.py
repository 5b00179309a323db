"""This module keeps the comments that are not yet sent in step with the tracker and with the team's declarations."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.actions.comments.drafting import Draft, Drafter, dropped_of
from bot.actions.comments.objections import overtaken_lines
from bot.actions.kind import Context
from bot.store.actions.log import Action
from bot.store.tracker_store import TrackerStore
from bot.triage.guesses import as_shown, barred_picks
from bot.triage.roster import Roster
from models.domain.rankings import Key


def unsent_comments(store: TrackerStore) -> list[Action]:
    return [each for each in store.actions.in_state("waiting", "ready") if each.decision is None]


def draft_of(store: TrackerStore, roster: Roster, comment: Action) -> Draft | None:
    """Return what the comment would say now, or None if its report is hidden."""
    record, suggestion = store.mirror.record(comment.report), store.suggestion(comment.report)
    if record is None or suggestion is None:
        return None
    return Drafter(store.mirror, record, current=True).draft(as_shown(suggestion, record, roster), dropped_of(comment))


def prune(store: TrackerStore, roster: Roster, comment: Action) -> None:
    """Take the overtaken lines out of a waiting comment, and withdraw it if nothing is left."""
    if (draft := draft_of(store, roster, comment)) is None or (suggestion := store.suggestion(comment.report)) is None:
        return
    void, dropped = [each.line for each in overtaken_lines(draft, roster)], dropped_of(comment)
    barred = [each for each in barred_picks(suggestion, roster) if each not in dropped]
    if len(void) == len(draft) and (void or barred or not comment.edited):
        store.actions.move(comment, "withdraw", note="overtaken")
    elif void and not comment.edited:
        store.actions.change(comment, arguments=dropped + void)
    elif barred and comment.edited:
        store.actions.change(comment, arguments=dropped + barred, note="outdated")


@contextmanager
def following_declarations(context: Context) -> Iterator[None]:
    """Declare an owner or an absence within this block, so that no reviewer approves a text that they have not seen.

    An approved comment that only loses a line stays approved, unless a reviewer wrote its text.
    """
    store = context.store
    with store.database.transaction():
        before = _lines_of_unsent(context)
        yield
        after = _lines_of_unsent(context)
        for comment in unsent_comments(store):
            if (old := before[comment.id]) == (new := after[comment.id]):
                continue
            if not new:
                store.actions.move(comment, "withdraw", note="overtaken")
            elif comment.edited and old - new:
                store.actions.move(comment, "ask for review", approver=None, not_before=0, note="outdated")
            elif not comment.edited and (comment.state == "waiting" or (comment.approver and new - old)):
                store.actions.move(comment, "ask for review", approver=None, not_before=0, note="people")


def _lines_of_unsent(context: Context) -> dict[int, set[tuple[str, Key]]]:
    store, roster = context.store, context.roster()
    return {each.id: {named.line for named in draft_of(store, roster, each) or ()} for each in unsent_comments(store)}
