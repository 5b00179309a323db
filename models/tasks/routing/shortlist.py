"""A cheap prescore chooses the 24 categories that get features."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from models.learning.weights import decay, sharpen
from models.state.arrays import Array, best, latest
from models.tasks.naming import share_named
from models.tasks.routing.categories import Categories
from models.tasks.sample import Sample, days_before, maturity
from models.text.corpus import Query

SIZE = 24
LATEST, LATEST_MANUAL = 3000, 2500
MATURE_DAYS = 5


class PastReports(Sample):
    """The sample holds the latest reports, the latest that a person gave a category, and the most similar."""

    def __init__(self, query: Query, categories: Categories) -> None:
        recent, manual = latest(query.before, LATEST), latest(query.before & categories.manual(), LATEST_MANUAL)
        super().__init__(query, recent, np.concatenate([manual, query.similar[0]]))
        self.days = days_before(query, self.table.created_at.values[self.positions])
        self.categories = categories
        self.members = members = categories.of(self.positions)
        self.manual = np.bincount(members.rows[members.manual], minlength=len(self.positions)) > 0


@lru_cache(2)
def past_for(query: Query, kind: type[Categories]) -> PastReports:
    return PastReports(query, kind(query.corpus.table))


class Shortlist:
    def __init__(self, query: Query, kind: type[Categories], regression: Array) -> None:
        self.query, self.report, self.table = query, query.report, query.corpus.table
        self.categories = categories = kind(self.table)
        self.past = past = past_for(query, kind)
        positions, members = past.positions, past.members
        self.text, self.meaning = query.cosines("text")[positions], query.meaning[positions]
        self.title = query.cosines("grams")[positions]
        self.in_area = query.in_area[positions]
        likeness = 3 * np.sqrt(self.text) + 6 * self.meaning + np.sqrt(self.title)
        self.near = sharpen(likeness, 2.5)
        same_origin = past.in_product.view(np.int8) + past.by_reporter + self.in_area
        self.related = sharpen(likeness + past.in_component + np.float32(0.5) * same_origin, 2)
        weights = maturity(past.manual, past.days, MATURE_DAYS)
        self.decay = {days: decay(past.days, days) * weights for days in (7, 45, 240, 1000)}

        self._voters = {"given": np.flatnonzero(members.manual), "has": np.flatnonzero(members.trusted)}
        prescore, had = self._prescore() + 2 * np.maximum(regression, 0), categories.codes_of(self.report)
        self.title_terms = set(query.reading.bags["title"].terms.tolist())
        if share := categories.starting_share:
            used = np.unique(members.codes)
            prescore[used] += share * np.square([share_named(categories.key(code), self.title_terms) for code in used])
        prescore[had] = 0
        self.codes = best(prescore, SIZE)
        self.regression = regression[self.codes]
        self.keys = [categories.key(code) for code in self.codes.tolist()]
        self._slots = np.full(len(categories), len(self.keys) + 1)
        self._slots[had], self._slots[self.codes] = len(self.keys), np.arange(len(self.keys))
        self._votes = {which: np.zeros((len(positions), len(self.keys) + 2), np.float32) for which in self._voters}
        for which, pairs in self._voters.items():
            self._votes[which][members.rows[pairs], self._slots[members.codes[pairs]]] = 1

    def votes(self, which: str, weights: ArrayLike) -> Array:
        """For each row of weights, sum the votes for each candidate, the report's own categories, and the rest.

        With "has", a report votes for its trusted categories. With "given", it votes for those given by hand.
        """
        sums: Array = np.asarray(weights, np.float32) @ self._votes[which]
        return sums

    def highest(self, which: str, values: Array) -> Array:
        """Do as `votes` does, but return the highest value."""
        members, pairs = self.past.members, self._voters[which]
        highest = np.zeros(len(self.keys) + 2, np.float32)
        np.maximum.at(highest, self._slots[members.codes[pairs]], values[members.rows[pairs]])
        return highest

    def _prescore(self) -> Array:
        past, year = self.past, self.decay[240]
        given = (self.related * year, 1), (past.in_component * year, 0.7), (self.decay[45], 0.3), (self.decay[7], 0.1)
        has = (self.near * year, 1), (self.text**2 * year, 0.7), (past.by_reporter * year, 0.1)
        prescore = np.zeros(len(self.categories))
        for which, weighted in (("given", given), ("has", has)):
            rows, codes = past.members.rows[self._voters[which]], past.members.codes[self._voters[which]]
            votes = sum(view[rows] * np.float32(weight / (view[rows].sum() + 1e-9)) for view, weight in weighted)
            prescore += np.bincount(codes, votes, len(prescore))
        return prescore
