"""A change's shortlist has the open reports nearest in words, the latest active, and those linked to what it names."""

from functools import cached_property

import numpy as np

from models.domain.reports import ReportId, possible_ids
from models.state.arrays import NONE, Array
from models.tasks.fixes.threads import Threads
from models.text.change_query import ChangeQuery

LATEST = 10
MOST_NAMED = 3
MOST_LINKED = 20
"""Only the first few reports that a change names are followed, and only so many links from them."""


class Shortlist:
    """Each array has a row for each of `positions`. Some may be reports that the change names."""

    def __init__(self, query: ChangeQuery, threads: Threads) -> None:
        self.query, self.table = query, query.corpus.table
        self.links = self._links_to_named()
        """This maps a report's position to that of a named report which it refers to, or which refers to it."""
        self.referring = set(self._candidates_among(self.table.links.to(possible_ids(query.change.id))))
        found = {*query.similar[0].tolist(), *(each for each in threads.latest(LATEST) if query.candidates[each])}
        self.positions = np.array(sorted(found.union(self.links, self.referring)), int)
        self._found = found
        self.ids = [self.table.ids[each] for each in self.positions.tolist()]
        self.threads = threads.of(self.ids)
        self.match = query.corpus.indexes["text"].compare(query.bag, self.positions)
        self.author = self.table.people.find(query.change.by)

    @cached_property
    def is_found_unaided(self) -> Array:
        """This is False for a report that only a reference put on the list."""
        return np.array([each in self._found for each in self.positions.tolist()], bool)

    @cached_property
    def by_author(self) -> Array:
        mask: Array = (self.table.reporter.values[self.positions] == self.author) & (self.author != NONE)
        return mask

    @cached_property
    def likeness_to_named(self) -> Array:
        """Return a row of cosines for each of the first reports that the change names."""
        index, named = self.query.corpus.indexes["text"], self.query.named[:MOST_NAMED]
        rows = [index.cosines_with(index.bag(each), self.positions) for each in named]
        return np.array(rows, np.float32).reshape(len(named), len(self.positions))

    def _links_to_named(self) -> dict[int, int]:
        table, links = self.table, dict[int, int]()
        for named in self.query.named[:MOST_NAMED]:
            id = table.ids[named]
            others = {*table.links.of(id), *table.cites.of(id)} | table.links.to([id]) | table.cites.to([id])
            links |= dict.fromkeys(self._candidates_among(others - {id}), named)
        return links

    def _candidates_among(self, ids: set[ReportId]) -> list[int]:
        positions = (self.table.positions[id] for id in ids if id in self.table.positions)
        return sorted(each for each in positions if self.query.candidates[each])[-MOST_LINKED:]
