"""Which suggestions become comments: only those on new reports, as the mode allows."""

import logging
import time

from adapters.tracker import Record
from bot.comments.drafting import Drafter
from bot.comments.rendering import Renderer
from bot.config.schema import Skip
from bot.roster import matches
from bot.store.desk import Desk
from bot.store.journal import Fate
from models.reports import ReportId

log = logging.getLogger(__name__)


def admit(desk: Desk, skip: Skip, renderer: Renderer) -> None:
    """Give each fresh suggestion its fate, once and for all: a later change of mode releases nothing."""
    state = desk.state
    with desk.store.transaction():
        for id, filed_at, speaks in desk.journal.undecided():
            fate = "backlog" if filed_at < state.new_since else _fate(desk, id, speaks, skip)
            desk.journal.set_fate(id, fate)
            if fate == "queued":
                desk.outbox.add(id, "ready" if state.posts_unreviewed else "waiting", time.time())
            if fate != "backlog":
                _announce(desk, id, fate, renderer)


def withdraw_closed(desk: Desk) -> None:
    """Spare reviewers the comments on reports that were closed while they waited."""
    for letter in desk.outbox.letters("waiting"):
        if (record := desk.mirror.record(letter.report)) and not record.is_open:
            desk.outbox.change(letter, state="withdrawn", note="closed")


def is_skipped(desk: Desk, record: Record, skip: Skip) -> bool:
    """By the labels and component that the report has now."""
    reporter = record.report.reporter
    return (
        any(matches(label, skip.labels) for label in record.labels)
        or matches(record.component, skip.components)
        or (reporter is not None and matches(desk.mirror.person(reporter).login, skip.authors))
    )


def _fate(desk: Desk, id: ReportId, speaks: bool, skip: Skip) -> Fate:
    record = desk.mirror.record(id)
    if record is None or not record.is_open or record.locked:
        return "closed"
    if is_skipped(desk, record, skip):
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
    elif not desk.state.posts_unreviewed:
        log.info("%s: the comment on report %s is waiting for review", desk.name, id)
