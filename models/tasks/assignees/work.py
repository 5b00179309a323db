"""Who has had which reports, as far as it bears on a new one."""

from functools import lru_cache

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, latest, with_older
from models.state.report_table import State
from models.text.corpus import Query

LATEST = 2500
LATEST_OF_A_KIND = 500
LAST_FEW = 20


class Work:
    """One row for each report that someone has taken or fixed.

    So that a ranking costs the same on any tracker, the rows are the latest reports of all, the latest in the
    component, the latest from the reporter, and those nearest in text.
    """

    def __init__(self, query: Query) -> None:
        self.table = table = query.corpus.table
        report = query.report
        owned = query.before & ((table.assignee.values != NONE) | (table.fixer.values != NONE))
        owned &= ~table.in_bulk.values
        kinds = [
            latest(owned & query.in_component, LATEST_OF_A_KIND),
            query.by_reporter[-LATEST_OF_A_KIND:],
            query.similar[0],
        ]
        others = np.concatenate(kinds)
        positions, self.latest = with_older(latest(owned, LATEST), others[owned[others]])
        self.positions = positions
        self.owners = table.owners(positions)
        self.states = table.state.values[positions]
        self.fixed = self.states == State.FIXED.value
        since = np.fmin(table.assigned_at.values[positions], table.closed_at.values[positions])
        self.days = (np.maximum(report.created_at - since, 0) / DAY).astype(np.float32)
        """Since its owner got it."""
        self.in_component = query.in_component[positions]
        self.in_product = table.product.values[positions] == table.products.find(report.product)
        self.reporters = table.reporter.values[positions]
        self.by_reporter = (self.reporters == table.people.find(report.reporter)) & (self.reporters != NONE)

    def shares(self, weights: Array) -> Array:
        """Each person's share of the weighted work, by person code."""
        sums = np.bincount(self.owners, weights, len(self.table.people))
        shares: Array = sums / (sums.sum() or 1)
        return shares

    def last_fixes(self, among: Array) -> Array:
        """Positions of the last few reports to be fixed, among those of a mask over the ledger; the latest first."""
        fixed, times = among & (self.table.state.values == State.FIXED.value), self.table.closed_at.values
        positions = np.flatnonzero(fixed & (times >= times[latest(fixed, LAST_FEW)].min(initial=np.inf)))
        return positions[np.argsort(-times[positions], kind="stable")[:LAST_FEW]]


@lru_cache(1)
def work_for(query: Query) -> Work:
    """Gathered once for all the rankers that ask."""
    return Work(query)
