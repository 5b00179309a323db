"""This module recognises triagers' actions among a report's changes, whichever account made them."""

from dataclasses import replace

from adapters.tracker import Record, is_automatic
from bot.actions.kinds import triager_kinds
from bot.store.tracker_store import TrackerStore
from models.domain.events import TRIAGER, Change, Commented, Resolved


def attribute_changes(store: TrackerStore, record: Record) -> Record:
    """Make `TRIAGER` the actor of each action's effect, and of whatever else its write changed in that second."""
    logins, writes = {person.key: person.login for person in record.people}, set()
    for action in store.actions.decided_on(record.report.id):
        kind, was_sent = triager_kinds().get(action.kind), action.earlier_changes is not None
        may_have_landed = was_sent and action.arguments is not None and action.state in ("ready", "sending", "posted")
        if action.effect_at is not None:
            writes.add((action.effect_at, action.effect_by))
        elif kind and may_have_landed and (effect := kind.find_effect(record, action, lambda k: logins.get(k, k))):
            writes.add((effect.at, effect.by))
            store.actions.note_effect(action, effect.at, effect.by)
    if not writes:
        return record
    return replace(record, changes=tuple(_by_triager(c) if (c.at, c.by) in writes else c for c in record.changes))


def _by_triager(change: Change) -> Change:
    """Whoever closes a report from the inbox has not thereby fixed it. The automatic comment stays the bot's."""
    if isinstance(change, Commented) and change.by is None and is_automatic(change.text):
        return change
    if isinstance(change, Resolved) and change.fixer == change.by:
        change = replace(change, fixer=None)
    return replace(change, by=TRIAGER)
