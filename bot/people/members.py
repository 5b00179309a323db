"""This module finds who is suggested, for what, and how many open reports they have."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from bot.store.actions.team import Absence, Ownership
from bot.store.reports.disclosure import may_show
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.rankings import PassedOver
from models.domain.reports import Person
from models.tasks.registry import TASKS
from models.text.reading import area_of

RECENT_REPORTS = 300
"""Suggestions are counted on this many of the latest reports."""
BUSIEST = 30


@dataclass(frozen=True, slots=True)
class Member:
    person: Person
    is_known: bool
    """A person is known once the tracker has shown them."""
    first: int
    """They were the first guess on this many recent reports."""
    places: list[tuple[str, int]]
    load: int
    barred: PassedOver | None
    absence: Absence | None
    owns: list[Ownership]


def members_of(store: TrackerStore, roster: Roster) -> list[Member]:
    """Return the most suggested people first."""
    mirror, now = store.mirror, store.now()
    places: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for task in (name for name, task in TASKS.items() if task.subject == "person"):
        for key, title, component in _first_guesses(store, task):
            places[key][component or area_of(title)] += 1
    loads = Counter(store.mirror.holders().values())
    absences = {mirror.key_of(each.login) or each.login: each for each in store.team.absences() if each.until > now}
    owned = defaultdict(list)
    for each in store.team.ownerships():
        owned[mirror.key_of(each.login) or each.login].append(each)
    busiest = (key for key, _ in loads.most_common(BUSIEST) if not roster.is_placeholder(key))
    members = [
        Member(
            person := mirror.person(key),
            mirror.key_of(person.login) is not None,
            places[key].total(),
            [each for each in places[key].most_common(4) if each[0]][:3],
            loads[key],
            roster.why_person_barred(key, store.today()),
            absences.get(key),
            owned[key],
        )
        for key in dict.fromkeys([*places, *busiest, *absences, *owned])
    ]
    return sorted(members, key=lambda each: (-each.first, -each.load, each.person.login))


def _first_guesses(store: TrackerStore, task: str) -> list[tuple[str, str, str]]:
    """Return the first person guessed, the title and the component of each of the latest reports."""
    sql = """select report, json_extract(picks, '$[0]'), title, component
             from (select tracker, id as report, title, component from reports indexed by reports_by_filing
                   where tracker = ? order by created_at desc limit ?)
             cross join rankings using (tracker, report) where task = ? and not shadow and picks != '[]'"""
    return [tuple(row[1:]) for row in store.database.rows(sql, store.key, RECENT_REPORTS, task) if may_show(row[0])]
