"""This module learns who belongs to the team: those who answer, sort and fix other people's reports."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.events import TRIAGER


@dataclass(frozen=True, slots=True)
class Members:
    keys: frozenset[str]

    def is_member(self, key: str | None) -> bool:
        return key == TRIAGER or key in self.keys


_known = WeakKeyDictionary[TrackerStore, tuple[int, Members]]()


def team_of(store: TrackerStore, roster: Roster) -> Members:
    if _known.get(store, (None,))[0] != (mark := store.changes.mark()):
        sql = """select actor from events e join reports r on (r.tracker, r.id) = (e.tracker, e.report)
                 where +e.tracker = ? and kind in ('labelled', 'moved', 'assigned', 'resolved')
                 and actor != json_extract(filed, '$.reporter') group by actor having count(distinct report) > 1"""
        keys = store.database.column(sql, store.key)
        _known[store] = mark, Members(frozenset(key for key in keys if not roster.is_placeholder(key)))
    return _known[store][1]
