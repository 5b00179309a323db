"""Only suggestions on new reports become comments, and only as the mode allows."""

import logging
import math

from bot.actions.comments.drafting import Drafter
from bot.actions.comments.objections import object_to_report
from bot.actions.comments.unsent import prune, unsent_comments
from bot.actions.kind import Context
from bot.actions.kinds.comment import COMMENT
from bot.triage.guesses import as_shown
from bot.triage.roster import Roster
from models.domain.reports import ReportId

log = logging.getLogger(__name__)


def admit(context: Context, now: float) -> None:
    """Decide once and for all how each new suggestion is handled, so that a later change of mode releases nothing.

    A provisional suggestion gets no comment. The one that replaces it is decided on when the models have caught up.
    """
    store, new_since, roster = context.store, context.store.state.new_since, context.roster()
    with store.database.transaction():
        for id, filed_at in () if store.state.is_learning_again else store.suggestions.undecided():
            handling = "failed"
            with store.problems.isolating(id, "drafted"):
                handling = "backlog" if filed_at < new_since else _admit(context, roster, id, now)
            store.suggestions.set_handling(id, handling)


def drop_outdated(context: Context, now: float) -> None:
    """Spare reviewers the comments on reports that have grown old, or were dealt with while the comment waited."""
    store, roster = context.store, context.roster()
    for action in unsent_comments(store):
        record = store.mirror.record(action.report)
        why = record and object_to_report(context, record, now)
        if why == "late":
            store.actions.move(action, "expire", note=None)
            log.info("%s: the comment on report %s expired unsent", store.name, action.report)
        elif why == "closed":
            store.actions.move(action, "withdraw", note=why)
        elif action.state == "waiting":
            with store.problems.isolating(action.report, "drafted"):
                prune(store, roster, action)


def _admit(context: Context, roster: Roster, id: ReportId, now: float) -> str:
    store, state = context.store, context.store.state
    record, suggestion = store.mirror.record(id), store.suggestion(id)
    if not record or not suggestion or state.is_backlog(record.report.product, record.report.created_at):
        return "backlog"
    if state.is_provisional:
        return "provisional"
    suggestion = as_shown(suggestion, record, roster)
    if (why := object_to_report(context, record, now)) or not suggestion.speaks or store.aside.until(id) == math.inf:
        log.info("%s: no comment on report %s (%s)", store.name, id, why or "nothing to say")
        return "closed" if why == "locked" else why or "silent"
    if state.mode == "dry-run":
        text = context.renderer.render(Drafter(store.mirror, record).draft(suggestion))
        log.info("%s: dry run; the comment on report %s would be:\n%s", store.name, id, text)
        return "dry-run"
    note = "restored" if state.was_restored_after(record.report.created_at) else None
    action = store.actions.add(COMMENT.name, id, store.now(), "waiting", note=note)
    if action and COMMENT.needs_review(context, action):
        log.info("%s: the comment on report %s is waiting for review", store.name, id)
    elif action:
        store.actions.move(action, "skip review")
    return "queued"
