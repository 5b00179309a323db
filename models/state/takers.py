"""A report's takers are all who were ever assigned it or fixed it, or else those who answered it."""

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, Column
from models.state.snapshots import Stateful

ANSWERED_WITHIN = 60 * DAY
"""A comment is an answer if it comes this soon after the filing."""
MOST_ASSIGNED, MOST_ANSWERED = 5, 10


class Takers(Stateful):
    """Each report has a row of person codes, padded with `NONE`. The reporter is never among them."""

    kept = ("assigned", "answered")

    def __init__(self) -> None:
        self.assigned = Column(np.int32, MOST_ASSIGNED)
        self.answered = Column(np.int32, MOST_ANSWERED)

    def clear(self, position: int) -> None:
        self.assigned.put(position, NONE)
        self.answered.put(position, NONE)

    def of(self, positions: Array, fixers: Array) -> tuple[Array, Array]:
        """Return each report's takers, and a mask of the reports that were assigned or fixed."""
        takers = self.answered.values.take(positions, axis=0)
        assigned = self.assigned.values.take(positions, axis=0)
        is_owned = (assigned[:, 0] != NONE) | (fixers != NONE)
        rows = np.flatnonzero(is_owned)
        assigned, fixers = assigned.take(rows, axis=0), fixers.take(rows)
        takers[rows] = NONE
        takers[rows, 1 : MOST_ASSIGNED + 1] = assigned
        is_assigned = np.logical_or.reduce(assigned.T.copy() == fixers)
        takers[rows, 0] = np.where(is_assigned, NONE, fixers)
        return takers, is_owned


def include(row: Array, code: int) -> bool:
    """Put the code in the row's first free slot. Return False if it is there already, or the row is full."""
    codes = row.tolist()
    if code in codes or NONE not in codes:
        return False
    row[codes.index(NONE)] = code
    return True
