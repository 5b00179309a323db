"""This module learns who belongs to the team: those who answer, sort and fix other people's reports.

Taking an outsider for a member hides reports from the inbox, so every rule asks for more than one deed.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from bot.store.reports.work import Deed, Work, WorkOnReports
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster, matches
from models.domain.events import TRIAGER
from models.domain.reports import ReportId

LARGE = 1000
"""On a tracker with more reports than this, passers-by do more by chance, so membership takes more."""
LEAST_ON_SMALL: dict[Deed, int] = {"sorted": 2, "took": 2, "answered": 8}
LEAST_ON_LARGE: dict[Deed, int] = {"sorted": 3, "took": 5, "answered": 30}
"""Doing any one of these so many times makes a member. In between, the numbers rise with the tracker's size."""
MASS_EDIT = 6
"""If a person sorts or is given this many reports within a minute, that counts once."""


@dataclass(frozen=True, slots=True)
class Members:
    keys: frozenset[str] = frozenset()

    def is_member(self, key: str | None) -> bool:
        return key == TRIAGER or key in self.keys


class _Learner:
    """It counts each person's work, and reads again only the reports that have changed."""

    def __init__(self, log_id: str) -> None:
        self.log_id = log_id
        self._lock = threading.Lock()
        self._mark: int | None = None
        self._work: dict[ReportId, list[Work]] = defaultdict(list)
        self._occasions: dict[tuple[str, Deed], Counter[object]] = defaultdict(Counter)
        self._inputs: object = None
        self._members = Members()

    def members(self, store: TrackerStore, roster: Roster) -> Members:
        with self._lock:
            mark, listed = store.changes.mark(), store.mirror.members()
            if (inputs := (mark, listed, roster.settings)) != self._inputs:
                self._count(store, None if self._mark is None else store.changes.changed_since(self._mark))
                self._members = _corrected({*listed, *self._learned(store, roster)}, store, roster)
                self._mark, self._inputs = mark, inputs
            return self._members

    def _count(self, store: TrackerStore, changed: Collection[ReportId] | None) -> None:
        found = WorkOnReports(store.database, store.key).on(changed)
        for id in changed or ():
            for work in self._work.pop(id, ()):
                self._occasions[work.person, work.deed] -= Counter([_occasion(work)])
        for work in found:
            self._work[work.report].append(work)
            self._occasions[work.person, work.deed][_occasion(work)] += 1

    def _learned(self, store: TrackerStore, roster: Roster) -> Iterable[str]:
        size = 1 if store.mirror.filing_time(LARGE) else len(store.mirror) / LARGE
        least = {deed: round(few + size * (LEAST_ON_LARGE[deed] - few)) for deed, few in LEAST_ON_SMALL.items()}
        main_keys = {key: roster.main_key(key) for key in _aliased_keys(store, roster)}
        counts = Counter[tuple[str, Deed]]()
        for (person, deed), occasions in self._occasions.items():
            counts[main_keys.get(person, person), deed] += sum(n if n < MASS_EDIT else 1 for n in occasions.values())
        return (person for (person, deed), count in counts.items() if count >= least[deed])


def _occasion(work: Work) -> object:
    return work.report if work.deed == "answered" else work.at // 60


def _aliased_keys(store: TrackerStore, roster: Roster) -> list[str]:
    return list(filter(None, map(store.mirror.key_of, roster.settings.aliases)))


def _corrected(keys: set[str], store: TrackerStore, roster: Roster) -> Members:
    """Apply the configuration. A person's accounts are all in the team or all outside it, and a bot never is in it."""
    settings = roster.settings
    if settings.team:
        mains = (main for alias, main in settings.aliases.items() if matches(alias, settings.team))
        keys |= set(filter(None, map(store.mirror.key_of, mains)))
        keys |= {key for key, login in store.mirror.logins().items() if matches(login, settings.team)}
    people = {
        roster.main_key(key)
        for key in keys
        if not roster.is_placeholder(key) and not any(matches(name, settings.outsiders) for name in roster.logins(key))
    }
    accounts = *keys, *people, *_aliased_keys(store, roster)
    return Members(frozenset(key for key in accounts if roster.main_key(key) in people))


_learners = WeakKeyDictionary[TrackerStore, _Learner]()


def team_of(store: TrackerStore, roster: Roster) -> Members:
    """Return the team as the history, the tracker's own word and the configuration now show it."""
    learner, log_id = _learners.get(store), store.state.log_id
    if learner is None or learner.log_id != log_id:  # A log that was put in order no longer tells what has changed.
        learner = _learners[store] = _Learner(log_id)
    return learner.members(store, roster)
