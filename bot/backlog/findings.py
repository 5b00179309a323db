"""This module lists the findings that still need a triager, the surest first."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from bot.actions.fields import ASSIGNEE, DISMISSED_FINDING, RESOLUTION
from bot.actions.kinds import triager_kinds
from bot.backlog.evidence import Evidence, Finding
from bot.backlog.queries import places
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.reports import ReportId
from models.tasks.registry import TASKS


def current_findings(
    store: TrackerStore, roster: Roster, report: ReportId | None = None
) -> dict[ReportId, list[Finding]]:
    """Return the findings on each open report, or on that one. The first of a report's is the one to act on."""
    pending = (each for each in store.actions.pending(store.state) if each.arguments is not None)
    decided = {(each.report, triager_kinds()[each.kind].field(each.arguments)) for each in pending}
    decided |= {(each.report, name) for each in store.decisions.with_verb(DISMISSED_FINDING) for name in each.fields}
    aside, evidence = store.aside.all(store.now()), Evidence(store, roster, report)
    owners = (each for each in _owners(store, roster, report) if (each.report, ASSIGNEE) not in decided)
    found: dict[ReportId, list[Finding]] = defaultdict(list)
    for each in sorted((*evidence, *owners), key=lambda each: -each.sureness):
        if not (each.report in aside or (each.report, RESOLUTION) in decided or evidence.awaits_answer(each.report)):
            found[each.report].append(each)
    listed = list(filter(None, (_undismissed(each, decided) for each in found.values())))
    listed.sort(key=lambda each: (each[0].kind == "owner", -_together(each)))
    return {each[0].report: each for each in listed}


def _undismissed(findings: Sequence[Finding], dismissed: Collection[tuple[ReportId, str]]) -> list[Finding]:
    """Keep only the surest finding of each kind, so that a weaker one does not take the place of one that is dismissed.

    An owner is of no use for a report that can be closed.
    """
    surest = {each.kind: each for each in reversed(findings)}
    kept = [each for each in findings if surest[each.kind] is each and (each.report, each.name) not in dismissed]
    return [each for each in kept if each.kind != "owner"] or kept


def _together(findings: Sequence[Finding]) -> float:
    """Return how sure the first finding is, together with any others that point to the same change."""
    return 1 - math.prod(1 - min(each.sureness, 0.99) for each in findings if each.name == findings[0].name)


def _owners(store: TrackerStore, roster: Roster, report: ReportId | None) -> Iterator[Finding]:
    """Yield an owner for each report that no one has. A declared owner takes the place of a guessed one.

    Someone who is guessed for most reports is no finding on any of them.
    """
    task = next(name for name, each in TASKS.items() if each.subject == "person")
    usual = store.backlog.usual_guess(task)
    found = {
        id: Finding(id, "owner", chance, chance, task, key)
        for id, guessed_by, key, chance in store.backlog.guesses(report)
        if guessed_by == task and key != usual and not roster.why_barred_now(task, key)
    }
    owners_of = cache(roster.owners)
    for place in places(store, report) if roster.has_owners else ():
        owners = owners_of(place.product, place.component, tuple(place.labels))
        owner = next((key for key in owners if not place.reporter or key != roster.main_key(place.reporter)), None)
        if owner:
            found[place.report] = Finding(place.report, "owner", 0, None, task, owner)
    holders = store.mirror.holders() if found else {}
    return (each for id, each in found.items() if id not in holders or roster.is_placeholder(holders[id]))
