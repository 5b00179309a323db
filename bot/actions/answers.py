"""This module notices when a reporter answers a triager's question, and has the question's label and flag taken off."""

import json
from contextlib import suppress

from bot.actions.kind import Context
from bot.actions.kinds.ask import ASK
from bot.actions.kinds.unask import UNASK
from bot.actions.kinds.unlabel import UNLABEL
from bot.actions.triager import Conflict, Triager
from bot.actions.triager_kind import Request
from models.domain.events import Attached, Commented

BOT = "Triagist"
"""The log names this as whoever decided it."""


def unlabel_answered(context: Context) -> None:
    """The label and the tracker's flag are taken off once for each question, so one that a person puts back stays."""
    store, wanted = context.store, (context.settings and context.settings.needs_info_label) or ""
    sql = """select distinct report, asked_at from open_reports o cross join actions using (tracker, report)
             where tracker = ? and (instr(lower(labels), lower(?)) or asked_at not null)
             and kind = ? and state = 'posted'"""
    is_allowed = UNLABEL.permission in context.allowed
    for id, flagged_at in store.database.rows(sql, store.key, json.dumps(wanted), ASK.name) if is_allowed else ():
        record, actions = store.mirror.record(id), store.actions.decided_on(id)
        last = [
            each
            for each in actions
            if each.kind in (UNASK.name, UNLABEL.name) or (each.kind, each.state) == (ASK.name, "posted")
        ][-1]
        if record is None or last.kind != ASK.name or last.effect_at is None:
            continue
        writing = (each for each in record.changes if isinstance(each, Attached | Commented))
        asked_at = max(last.effect_at, flagged_at or 0)
        if any(each.by == record.report.reporter and each.at >= asked_at for each in writing):
            requests = [Request(UNLABEL, each) for each in record.labels if each.casefold() == wanted.casefold()]
            requests += UNASK.resolve(context, record, "") if flagged_at else []
            with suppress(Conflict):
                Triager(context, BOT).decide(record, [(each.kind.permission, each) for each in requests])
