"""This module recognises triagers' actions among the changes that the tracker shows as the bot's."""

from dataclasses import replace

from adapters.tracker import Record
from bot.actions.kinds import triager_kinds
from bot.store.tracker_store import TrackerStore
from models.domain.events import TRIAGER


def attribute_changes(store: TrackerStore, record: Record) -> Record:
    """Give each action's effect a person as its actor, and also whatever else its write changed in that second."""
    logins, moments = {person.key: person.login for person in record.people}, set()
    for action in store.actions.decided_on(record.report.id):
        kind = triager_kinds().get(action.kind)
        was_sent = action.earlier_changes is not None and action.arguments is not None
        if kind and was_sent and (effect := kind.find_effect(record, action, lambda key: logins.get(key, key))):
            moments.add(effect.at)
            store.actions.mark_mirrored(action)
    if not moments:
        return record
    changes = (replace(each, by=TRIAGER) if each.by is None and each.at in moments else each for each in record.changes)
    return replace(record, changes=tuple(changes))
