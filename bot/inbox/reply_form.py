"""This module reads the reply form: its text, what is to follow it, and whatever else goes with it."""

from flask import request
from pydantic import TypeAdapter

from adapters.dumps.history import Id
from bot.actions.kinds.ask import ASK, name_empty_parts
from bot.actions.kinds.close import CLOSE
from bot.actions.kinds.reply import REPLY
from bot.store.tracker_store import TrackerStore
from models.domain.reports import ReportId

NAME_AND_KEY = TypeAdapter(tuple[str, Id])


def reply_text(store: TrackerStore, id: ReportId) -> str:
    form = request.form
    text, record = form.get("reply", ""), store.mirror.record(id)
    if record and form.get("then") == ASK.name and "empty" in form:
        return f"{text.rstrip()}\n\n{name_empty_parts(record)}".strip("\n")
    return text


def reply_wishes(store: TrackerStore, id: ReportId) -> dict[str, str]:
    """Return what was typed for each kind of action. `then` is empty, `ask`, or a reason for closing."""
    then, text = request.form.get("then", ""), reply_text(store, id)
    others = {kind: str(value) for kind, value in map(NAME_AND_KEY.validate_json, request.form.getlist("also"))}
    if then == ASK.name:
        return {ASK.name: text, **others}
    closing = {CLOSE.name: then} if then else {}
    return ({REPLY.name: text} if text.strip() or not (closing or others) else {}) | others | closing
