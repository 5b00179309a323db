"""Which reports the inbox lists, and in what order."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

from bot.inbox.returned import UNMADE_NOTICE
from bot.store.inbox import Open, unpack_labels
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
        """A report's product, component and packed labels."""
        product, component, labels = place
        return (
            self.product.casefold() in ("", product.casefold())
            and self.component.casefold() in ("", component.casefold())
            and (not self.label or self.label.casefold() in map(str.casefold, unpack_labels(labels)))
        )


class Listing:
    """Actions that came back are first, then waiting comments from the oldest, then the rest from the newest."""

    def __init__(self, store: TrackerStore, roster: Roster, filter: Filter) -> None:
        inbox, now = store.inbox, store.now()
        self.waiting = inbox.waiting()
        self.returned = dict.fromkeys(each.report for each in store.actions.unmade_edits(now - UNMADE_NOTICE))
        aside = inbox.aside(now)
        if filter.view == "decided":
            ids = store.decisions.latest_reports(LATEST_DECISIONS)
            found = {each.id: each for each in inbox.among(ids)}
            self.reports = [found.get(id) or Open(id, "", "", "[]") for id in ids]
        elif filter.view in VIEWS[1:]:
            self.reports = inbox.among(self.waiting if filter.view == "waiting" else aside)
        else:
            first, gone = (
                self.returned | self.waiting,
                (inbox.acted_on(store.state) | aside.keys()) - self.returned.keys(),
            )
            rest = (each for each in inbox.untriaged(roster.is_nobody) if each.id not in first)
            self.reports = [each for each in (*inbox.among(first), *rest) if each.id not in gone]
        keeps = cache(filter.keeps)
        ids = [each.id for each in self.reports if keeps(each[1:])]
        self.count = len(ids)
        self.storms = {} if filter.view in VIEWS[1:] else _storms(ids, inbox.storms())
        """By the report that leads it: a storm's original, and its repeats from the earliest."""
        leads = {member: lead for lead, (_, members) in self.storms.items() for member in members}
        self.ids = list(dict.fromkeys(leads.get(id, id) for id in ids))

    def facets(self) -> dict[str, list[tuple[str, int]]]:
        """The products, components and labels that there are to filter by, each with its count."""
        labels: Counter[str] = Counter()
        for packed, count in Counter(each.packed_labels for each in self.reports).items():
            for label in unpack_labels(packed):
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
