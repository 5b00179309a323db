"""Who took each report up: whoever was ever assigned it or fixed it, and failing that whoever answered it."""

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, Column
from models.state.snapshots import Stateful

ANSWERED_WITHIN = 60 * DAY
"""A comment is an answer if it comes this soon after the filing."""
MOST_ASSIGNED, MOST_ANSWERED = 5, 10


class Takers(Stateful):
    """Rows of person codes by position, padded with `NONE`. The reporter is never among them."""

    kept = ("assigned", "answered")

    def __init__(self) -> None:
        self.assigned = Column(np.int32, MOST_ASSIGNED)
        self.answered = Column(np.int32, MOST_ANSWERED)

    def clear(self, position: int) -> None:
        self.assigned.put(position, NONE)
        self.answered.put(position, NONE)

    def of(self, positions: Array, fixers: Array) -> tuple[Array, Array]:
        """Each report's takers, and whether they are so by an assignment or a fix."""
        takers = self.answered.values.take(positions, axis=0)
        assigned = self.assigned.values.take(positions, axis=0)
        firm = (assigned[:, 0] != NONE) | (fixers != NONE)
        rows = np.flatnonzero(firm)
        assigned, fixers = assigned.take(rows, axis=0), fixers.take(rows)
        takers[rows] = NONE
        takers[rows, 1 : MOST_ASSIGNED + 1] = assigned
        is_assigned = np.logical_or.reduce(assigned.T.copy() == fixers)
        takers[rows, 0] = np.where(is_assigned, NONE, fixers)
        return takers, firm


def include(row: Array, person: int) -> bool:
    """Put the person in the row's first free place, if it has one. Returns whether that is news."""
    people = row.tolist()
    if is_news := person not in people and NONE in people:
        row[people.index(NONE)] = person
    return is_news
