"""This module notices when a reporter answers a triager's question, and has the question's label taken off."""

import json
from contextlib import suppress

from bot.actions.kind import Context
from bot.actions.kinds.ask import ASK
from bot.actions.kinds.unlabel import UNLABEL
from bot.actions.triager import Conflict, Triager
from bot.actions.triager_kind import Request
from models.domain.events import Attached, Commented

BOT = "Triagist"
"""The log names this as whoever decided it."""


def unlabel_answered(context: Context) -> None:
    """The label is taken off once for each question, so one that a person puts back stays."""
    store, wanted = context.store, (context.settings and context.settings.needs_info_label) or ""
    sql = """select distinct report from open_reports o cross join actions using (tracker, report)
             where tracker = ? and instr(lower(labels), lower(?)) and kind = ? and state = 'posted'"""
    is_allowed = wanted and UNLABEL.permission in context.allowed
    for id in store.database.column(sql, store.key, json.dumps(wanted), ASK.name) if is_allowed else ():
        record, actions = store.mirror.record(id), store.actions.decided_on(id)
        last = [
            each for each in actions if each.kind == UNLABEL.name or (each.kind, each.state) == (ASK.name, "posted")
        ][-1]
        if record is None or last.kind != ASK.name or last.effect_at is None:
            continue
        writing = (each for each in record.changes if isinstance(each, Attached | Commented))
        if any(each.by == record.report.reporter and each.at >= last.effect_at for each in writing):
            label = next(each for each in record.labels if each.casefold() == wanted.casefold())
            with suppress(Conflict):
                Triager(context, BOT).decide(record, [(UNLABEL.permission, Request(UNLABEL, label))])
