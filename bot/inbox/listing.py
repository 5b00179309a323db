"""This module decides which reports the inbox lists, and in what order."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

from bot.inbox.queries import OpenReport, open_among, untriaged
from bot.inbox.returned import RETURNED_SECONDS
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.reports import ReportId

VIEWS = ("", "waiting", "aside", "decided")
LATEST_DECISIONS = 500
STORM = 2
"""It takes this many repeats of a report to fold them into one entry."""


@dataclass(frozen=True, slots=True)
class Filter:
    """An empty value filters nothing."""

    view: str = ""
    product: str = ""
    component: str = ""
    label: str = ""

    def keeps(self, place: tuple[str, str, str]) -> bool:
        """`place` is a report's product, its component, and its labels as JSON."""
        product, component, labels = place
        return (
            self.product.casefold() in ("", product.casefold())
            and self.component.casefold() in ("", component.casefold())
            and (not self.label or self.label.casefold() in map(str.casefold, json.loads(labels)))
        )


class Listing:
    """Actions that came back are first, then waiting comments from the oldest, then the rest from the newest."""

    def __init__(self, store: TrackerStore, roster: Roster, filter: Filter) -> None:
        now = store.now()
        self.waiting = {each.report: each.revision for each in store.actions.in_state("waiting")}
        """For each report with a comment that waits for review, this is the comment's revision."""
        self.returned = dict.fromkeys(each.report for each in store.actions.returned(now - RETURNED_SECONDS))
        aside = store.aside.all(now)
        if filter.view == "decided":
            ids = store.decisions.latest_reports(LATEST_DECISIONS)
            found = {each.id: each for each in open_among(store, ids)}
            self.reports = [found.get(id) or OpenReport(id, "", "", "[]") for id in ids]
        elif filter.view in VIEWS[1:]:
            self.reports = open_among(store, self.waiting if filter.view == "waiting" else aside)
        else:
            first = self.returned | self.waiting
            gone = ({each.report for each in store.actions.pending(store.state)} | aside.keys()) - self.returned.keys()
            rest = (each for each in untriaged(store, roster.is_placeholder) if each.id not in first)
            self.reports = [each for each in (*open_among(store, first), *rest) if each.id not in gone]
        keeps = cache(filter.keeps)
        ids = [each.id for each in self.reports if keeps(each[1:])]
        self.count = len(ids)
        self.storms = {} if filter.view in VIEWS[1:] else _storms(ids, store.storms.originals())
        """This maps the report that stands for a storm to its original, and its repeats from the earliest."""
        entry_of = {member: entry for entry, (_, members) in self.storms.items() for member in members}
        self.ids = list(dict.fromkeys(entry_of.get(id, id) for id in ids))

    def facets(self) -> dict[str, list[tuple[str, int]]]:
        """Return the products, components and labels to filter by, each with its count."""
        labels: Counter[str] = Counter()
        for packed, count in Counter(each.labels_json for each in self.reports).items():
            for label in json.loads(packed):
                labels[label] += count
        products, components = (Counter(map(attrgetter(name), self.reports)) for name in ("product", "component"))
        counted = {"product": products, "component": components, "label": labels}
        return {name: sorted(each for each in counts.items() if each[0]) for name, counts in counted.items()}


def _storms(
    ids: list[ReportId], originals: dict[ReportId, ReportId]
) -> dict[ReportId, tuple[ReportId, list[ReportId]]]:
    listed, repeats = set(ids), defaultdict(list)
    for id, original in originals.items():
        if id in listed:
            repeats[original].append(id)
    return {
        original if original in listed else members[0]: (original, members)
        for original, members in repeats.items()
        if len(members) >= STORM
    }
