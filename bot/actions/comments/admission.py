"""Which suggestions become comments: only those on new reports, as the mode allows."""

import logging
import math

from bot.actions.comments.drafting import Drafter, dropped_of
from bot.actions.executor import Executor
from bot.actions.kinds.comment import Comment
from bot.triage.roster import Roster
from models.domain.reports import ReportId

log = logging.getLogger(__name__)


def admit(comment: Comment, executor: Executor, now: float) -> None:
    """Give each fresh suggestion its fate, once and for all: a later change of mode releases nothing."""
    store, new_since = comment.store, comment.store.state.new_since
    with store.database.transaction():
        for id, filed_at in store.suggestions.undecided():
            handling = "failed"
            with store.problems.isolating(id, "drafted"):
                handling = "backlog" if filed_at < new_since else _admit(comment, executor, id, now)
            store.suggestions.set_handling(id, handling)


def tidy(comment: Comment, now: float) -> None:
    """Spare reviewers the comments on reports that have grown old, or were dealt with while they waited."""
    store, roster = comment.store, Roster(comment.store, comment.config.people)
    for action in store.actions.in_state("waiting", "ready", kind=comment.name):
        record = store.mirror.record(action.report)
        why = record and comment.objection(record, now)
        if why == "late":
            store.actions.change(action, state="expired", note=None)
            log.info("%s: the comment on report %s expired unsent", store.name, action.report)
        elif why == "closed":
            store.actions.change(action, state="withdrawn", note=why)
        elif record and action.state == "waiting" and (suggestion := store.suggestion(action.report)):
            with store.problems.isolating(action.report, "drafted"):
                draft = Drafter(store.mirror, record, current=True).draft(suggestion, dropped_of(action))
                void = [(named.task, named.candidate.key) for named in comment.overtaken(draft, roster)]
                if len(void) == len(draft) and (void or not action.edited):
                    store.actions.change(action, state="withdrawn", note="overtaken")
                elif void and not action.edited:
                    store.actions.change(action, arguments=dropped_of(action) + void)


def _admit(comment: Comment, executor: Executor, id: ReportId, now: float) -> str:
    store, state = comment.store, comment.store.state
    record, suggestion = store.mirror.record(id), store.suggestion(id)
    if not record or not suggestion or state.is_backlog(record.report.product, record.report.created_at):
        return "backlog"
    if (why := comment.objection(record, now)) or not suggestion.speaks or store.inbox.aside_until(id) == math.inf:
        log.info("%s: no comment on report %s (%s)", store.name, id, why or "nothing to say")
        return "closed" if why == "locked" else why or "silent"
    if state.mode == "dry-run":
        text = comment.renderer.render(Drafter(store.mirror, record).draft(suggestion))
        log.info("%s: dry run; the comment on report %s would be:\n%s", store.name, id, text)
        return "dry-run"
    action = executor.admit(
        comment.name, id, "restored" if state.was_restored_after(record.report.created_at) else None
    )
    if action and action.state == "waiting":
        log.info("%s: the comment on report %s is waiting for review", store.name, id)
    return "queued"
