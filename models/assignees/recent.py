"""The `recent` baseline: whoever has been busiest in the report's component lately."""

import numpy as np

from models.arrays import NONE, Array, best
from models.ledger import Ledger, State
from models.ranker import Ranked, Ranker
from models.rankings import EXPLAINED, PLACES, Candidate, Reason
from models.reports import DAY, Report
from models.text.corpus import Query

HALF_LIFE = 45 * DAY
LOOK_BACK = 20_000
"""Only this many of the latest reports are counted, so that a ranking costs the same on any tracker."""
LAST_FEW = 20


class Work:
    """The reports that people have lately taken or fixed, in order of arrival."""

    def __init__(self, ledger: Ledger, report: Report) -> None:
        start = max(len(ledger) - LOOK_BACK, 0)
        owned = (ledger.assignee.values[start:] != NONE) | (ledger.fixer.values[start:] != NONE)
        self.ledger = ledger
        self.positions = start + np.flatnonzero(owned & ledger.earlier(report)[start:])
        self.owners = ledger.owners(self.positions)
        self.fixed = ledger.state.values[self.positions] == State.FIXED
        since = np.fmin(ledger.assigned_at.values[self.positions], ledger.closed_at.values[self.positions])
        self.ages = np.maximum(report.created_at - since, 0)
        component = ledger.components.find((report.product, report.component))
        self.in_component = ledger.component.values[self.positions] == component
        self.in_product = ledger.product.values[self.positions] == ledger.products.find(report.product)

    def shares(self, weights: Array) -> Array:
        """Each person's share of the weighted work, by person code."""
        sums = np.bincount(self.owners, weights, len(self.ledger.people))
        shares: Array = sums / (sums.sum() or 1)
        return shares

    def tally(self, kind: str, person: int, among: Array) -> Reason | None:
        """How many of the last few fixed reports among these are the person's, with the latest as an example."""
        rows = np.flatnonzero(among & self.fixed)
        rows = rows[np.argsort(-self.ledger.closed_at.values[self.positions[rows]], kind="stable")[:LAST_FEW]]
        theirs = self.positions[rows[self.owners[rows] == person]]
        return Reason(kind, len(theirs), len(rows), self.ledger.ids[theirs[0]]) if len(theirs) else None

    def latest(self, person: int) -> Reason | None:
        """The report that the person most recently took or fixed."""
        rows = np.flatnonzero(self.owners == person)
        if not len(rows):
            return None
        return Reason("latest", report=self.ledger.ids[self.positions[rows[np.argmin(self.ages[rows])]]])


class Recent(Ranker):
    def rank(self, query: Query) -> Ranked:
        work = Work(self.ledger, query.report)
        weights = 0.5 ** (work.ages / HALF_LIFE)
        scores = work.shares(weights * work.in_component) + 0.01 * work.shares(weights)
        candidates = []
        for place, person in enumerate(best(scores, PLACES + 1)):
            reason = None
            if place < EXPLAINED:
                reason = work.tally("component", person, work.in_component) or work.latest(person)
            reasons = (reason,) if reason else ()
            candidates.append(Candidate(self.ledger.people.names[person], float(scores[person]), reasons))
        return Ranked(candidates)
