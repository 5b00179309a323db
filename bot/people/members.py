"""This module finds who is suggested, for what, and how many open reports they have."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from bot.store.actions.team import Absence, Ownership
from bot.store.files import codec
from bot.store.reports.disclosure import may_show
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.rankings import PassedOver
from models.domain.reports import Person, ReportId
from models.tasks.registry import TASKS
from models.text.reading import area_of

RECENT_REPORTS = 300
"""Suggestions are counted on this many of the latest reports."""
RECENT_OPEN = 500
"""Whoever is the first guess on one of this many latest open reports is listed too."""
BUSIEST = 30
_LATEST = """select tracker, id, title, component from reports indexed by reports_by_filing
             where tracker = ?1 order by created_at desc limit ?2"""
_LATEST_OPEN = "select tracker, report from open_reports where tracker = ?1 order by filed_at desc limit ?4"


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
    guessed: set[str] = set()
    latest = store.database.rows(_LATEST, store.key, RECENT_REPORTS)
    for task in (name for name, task in TASKS.items() if task.subject == "person"):
        guesses = _first_guesses(store, roster, task)
        guessed.update(guesses.values())
        for _, id, title, component in latest:
            if id in guesses and may_show(id):
                places[guesses[id]][component or area_of(title)] += 1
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
        for key in dict.fromkeys([*guessed, *busiest, *absences, *owned])
    ]
    return sorted(members, key=lambda each: (-each.first, -each.load, each.person.login))


def _first_guesses(store: TrackerStore, roster: Roster, task: str) -> dict[ReportId, str]:
    """Return whom the inbox lists first, after any declared owner, for the latest reports and the latest open ones."""
    is_barred = cache(lambda key: roster.why_barred_now(task, key))
    found = {}
    for rankings in store.all_rankings:  # Later tables hold later rankings, which replace the earlier.
        sql = f"""select report, candidates from (select * from ({_LATEST_OPEN})
                  union select tracker, id from ({_LATEST}))
                  cross join {rankings.table} using (tracker, report) where task = ?3 and not shadow"""
        for id, candidates in store.database.rows(sql, store.key, RECENT_REPORTS, task, RECENT_OPEN):
            present = (key for key, passed_over in codec.passes_of(candidates) if passed_over != "left")
            found[id] = next((str(key) for key in present if not is_barred(key)), "")
    return {id: key for id, key in found.items() if key}
