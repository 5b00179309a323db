"""This module decides which reports each view of the inbox lists, and in what order."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter

from bot.inbox.queries import Place, search
from bot.inbox.returned import RETURNED_SECONDS
from bot.inbox.standings import STORM, Standing, Standings
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.reports import DAY, ReportId

VIEWS = ("", "reporter", "team", "old", "all", "waiting", "aside", "decided")
LATEST_DECISIONS = 500
OLD_AFTER = 90 * DAY
_TRIAGED_VIEWS = ("", "old")
"""These views put urgent reports first and junk last, and fold storms."""

_Storms = dict[ReportId, tuple[ReportId, list[ReportId]]]


@dataclass(frozen=True, slots=True)
class Filter:
    """An empty value filters nothing. A search of the default view covers all open reports."""

    view: str = ""
    product: str = ""
    component: str = ""
    label: str = ""
    search: str = ""

    def keeps(self, place: Place) -> bool:
        product, component, labels = place
        return (
            self.product.casefold() in ("", product.casefold())
            and self.component.casefold() in ("", component.casefold())
            and (not self.label or self.label.casefold() in map(str.casefold, json.loads(labels)))
        )


class Listing:
    def __init__(self, store: TrackerStore, roster: Roster, filter: Filter) -> None:
        self._store, self._standings, now = store, Standings(store, roster), store.now()
        self.waiting = {each.report: each.revision for each in store.actions.in_state("waiting")}
        """For each report with a comment that waits for review, this is the comment's revision."""
        self.returned = dict.fromkeys(each.report for each in store.actions.returned(now - RETURNED_SECONDS))
        self._views = self._sort_into_views(store.aside.all(now))
        view = filter.view if filter.view in VIEWS else ""
        view = view or ("all" if filter.search.strip() else "")
        self._unfiltered = self._views[view]
        ids = self._in_order(view, self._filtered(filter))
        if filter.search.strip():
            ranks = search(store, filter.search)
            ids = sorted((id for id in ids if id in ranks), key=ranks.__getitem__)
        self.count = len(ids)
        self.junk = [id for id in ids if self._is_junk(id)] if view in _TRIAGED_VIEWS else []
        """These are spam and unfilled forms, which are listed last."""
        self.storms = self._storms(set(ids).difference(self.junk)) if view in _TRIAGED_VIEWS else {}
        """This maps the report that stands for a storm to its original, and its repeats from the earliest."""
        entry_of = {member: entry for entry, (_, members) in self.storms.items() for member in members}
        self.ids = list(dict.fromkeys(entry_of.get(id, id) for id in ids))
        self.counts = {name: len(reports) for name, reports in self._views.items()}
        """Each view has this many reports before any filter."""

    def standing(self, id: ReportId) -> Standing | None:
        """Return None unless the report is open."""
        return self._standings.of(id)

    def facets(self) -> dict[str, list[tuple[str, int]]]:
        """Return the products, components and labels to filter by, each with its count."""
        counted: dict[str, Counter[str]] = {name: Counter() for name in ("product", "component", "label")}
        for place, count in Counter(filter(None, map(self._standings.places.get, self._unfiltered))).items():
            counted["product"][place.product] += count
            counted["component"][place.component] += count
            counted["label"].update(dict.fromkeys(json.loads(place.labels_json), count))
        return {name: sorted(each for each in counts.items() if each[0]) for name, counts in counted.items()}

    def _sort_into_views(self, aside: Collection[ReportId]) -> dict[str, Collection[ReportId]]:
        progress, today = self._standings.progress, self._standings.today
        handled = {*aside, *self._standings.pending}
        first = self.returned | {id: None for id in self.waiting if id not in handled}
        inbox, old, reporter, team = [id for id in first if id in progress], list[ReportId](), [], []
        for id, each in progress.items():
            if each.turn == "team":
                if each.is_own_unsorted and id not in handled:
                    team.append(id)
                continue
            if each.turn == "waiting":
                reporter.append(id)
            if (each.turn != "waiting" or each.is_overdue(today)) and id not in first and id not in handled:
                (old if today - each.active_at > OLD_AFTER else inbox).append(id)
        return {
            "": inbox,
            "reporter": reporter,
            "team": team,
            "old": old,
            "all": progress,
            "waiting": [id for id in self.waiting if id in progress],
            "aside": [id for id in aside if id in progress],
            "decided": self._store.decisions.latest_reports(LATEST_DECISIONS),
        }

    def _filtered(self, filter: Filter) -> Iterable[ReportId]:
        if not (filter.product or filter.component or filter.label):
            return self._unfiltered
        keeps, places = cache(filter.keeps), self._standings.places
        return (id for id in self._unfiltered if keeps(places.get(id, Place())))

    def _in_order(self, view: str, ids: Iterable[ReportId]) -> list[ReportId]:
        progress = self._standings.progress
        if view in ("waiting", "aside", "decided"):
            return list(ids)
        time = attrgetter("filed_at" if view in ("all", "team") else "since")
        latest = sorted(ids, key=lambda id: (time(progress[id]), len(str(id)), str(id)), reverse=True)
        return sorted(latest, key=self._rank) if view in _TRIAGED_VIEWS else latest

    def _rank(self, id: ReportId) -> tuple[int, int]:
        """Actions that came back are first, then urgent reports, then waiting comments, the next to expire first.

        Of the rest, those that began to wait last are first, while their writers are still at hand. Junk is last.
        """
        if id in self.returned:
            return 0, 0
        if self._is_junk(id):
            return 4, 0
        if self._standings.flags(id).urgent:
            return 1, 0
        return (2, self._comment_order[id]) if id in self.waiting else (3, 0)

    @cached_property
    def _comment_order(self) -> dict[ReportId, int]:
        return {id: position for position, id in enumerate(self.waiting)}

    def _is_junk(self, id: ReportId) -> bool:
        return id not in self.returned and bool(self._standings.flags(id).junk)

    def _storms(self, listed: Collection[ReportId]) -> _Storms:
        repeats = defaultdict(list)
        for id, original in self._standings.originals.items():
            if id in listed:
                repeats[original].append(id)
        return {
            original if original in listed else members[0]: (original, members)
            for original, members in repeats.items()
            if len(members) >= STORM
        }
