"""Which suggestions become comments: only those on new reports, as the mode allows."""

import logging

from adapters.tracker import Record
from bot.comments.drafting import Drafter
from bot.comments.rendering import Renderer
from bot.config.schema import Config, Skip
from bot.roster import matches
from bot.store.desk import Desk
from bot.store.journal import Fate
from models.reports import HOUR, ReportId

log = logging.getLogger(__name__)


def admit(desk: Desk, config: Config, renderer: Renderer, now: float) -> None:
    """Give each fresh suggestion its fate, once and for all: a later change of mode releases nothing."""
    state = desk.state
    with desk.store.transaction():
        for id, filed_at, speaks in desk.journal.undecided():
            desk.journal.set_fate(id, "failed")
            with desk.problems.isolating(id, "drafted"):
                fate = "backlog" if filed_at < state.new_since else _fate(desk, config, id, speaks, now)
                if fate == "queued":
                    note = "restored" if state.was_restored_after(filed_at) else None
                    desk.outbox.add(id, "ready" if state.posts_unreviewed_on(filed_at) else "waiting", now, note)
                if fate != "backlog":
                    _announce(desk, id, fate, renderer)
                desk.journal.set_fate(id, fate)


def is_stale(config: Config, filed_at: float, now: float) -> bool:
    return filed_at < now - config.comments.expire_hours * HOUR


def tidy(desk: Desk, config: Config, now: float) -> None:
    """Spare reviewers the comments on reports that have grown old, or were closed while they waited."""
    for letter in desk.outbox.letters("waiting") + desk.outbox.letters("ready"):
        if record := desk.mirror.record(letter.report):
            if is_stale(config, record.report.created_at, now):
                desk.outbox.change(letter, state="expired", note=None)
                log.info("%s: the comment on report %s expired unsent", desk.name, letter.report)
            elif letter.state == "waiting" and not record.is_open:
                desk.outbox.change(letter, state="withdrawn", note="closed")


def is_skipped(desk: Desk, record: Record, skip: Skip) -> bool:
    """By the labels and component that the report has now."""
    reporter = record.report.reporter
    return (
        any(matches(label, skip.labels) for label in record.labels)
        or matches(record.component, skip.components)
        or (reporter is not None and matches(desk.mirror.person(reporter).login, skip.authors))
    )


def _fate(desk: Desk, config: Config, id: ReportId, speaks: bool, now: float) -> Fate:
    record = desk.mirror.record(id)
    if record and desk.state.is_backlog(record.report.product, record.report.created_at):
        return "backlog"
    if record is None or not record.is_open or record.locked:
        return "closed"
    if is_stale(config, record.report.created_at, now):
        return "late"
    if is_skipped(desk, record, config.skip):
        return "skipped"
    if not speaks:
        return "silent"
    return "dry-run" if desk.state.mode == "dry-run" else "queued"


def _announce(desk: Desk, id: ReportId, fate: Fate, renderer: Renderer) -> None:
    record, suggestion = desk.mirror.record(id), desk.journal.suggestion(id)
    if fate == "dry-run" and record and suggestion:
        text = renderer.render(Drafter(desk.mirror, record).draft(suggestion))
        log.info("%s: dry run; the comment on report %s would be:\n%s", desk.name, id, text)
    elif fate != "queued":
        log.info("%s: no comment on report %s (%s)", desk.name, id, "nothing to say" if fate == "silent" else fate)
    elif (letter := desk.outbox.get(id)) and letter.state == "waiting":
        log.info("%s: the comment on report %s is waiting for review", desk.name, id)
