from functools import lru_cache

import numpy as np

from models.state.arrays import NONE, Array, latest
from models.state.report_table import State
from models.tasks.sample import Sample, days_before
from models.text.corpus import Query

LATEST = 2500
LATEST_OF_A_KIND = 500


class Work(Sample):
    """These reports have an owner: the latest overall, in the component and by the reporter, and the most similar."""

    def __init__(self, query: Query) -> None:
        table = query.corpus.table
        owned = query.before & ((table.assignee.values != NONE) | (table.fixer.values != NONE))
        owned &= ~table.mass_edited.values
        kinds = [
            latest(owned & query.in_component, LATEST_OF_A_KIND),
            query.by_reporter[-LATEST_OF_A_KIND:],
            query.similar[0],
        ]
        others = np.concatenate(kinds)
        super().__init__(query, latest(owned, LATEST), others[owned[others]])
        positions = self.positions
        self.owners = table.owners(positions)
        self.states = table.state.values[positions]
        self.fixed = self.states == State.FIXED.value
        owned_since = np.fmin(table.assigned_at.values[positions], table.closed_at.values[positions])
        self.days = days_before(query, owned_since)

    def shares(self, weights: Array) -> Array:
        """Return each person's share of the weighted reports, by person code."""
        sums = np.bincount(self.owners, weights, len(self.table.people))
        shares: Array = sums / (sums.sum() or 1)
        return shares


@lru_cache(1)
def work_for(query: Query) -> Work:
    return Work(query)
