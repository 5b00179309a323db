"""The names worth a closer look, and the votes of earlier reports for them."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from models.domain.reports import DAY
from models.learning.weights import decay, sharpen
from models.state.arrays import NONE, Array, best, latest, with_older
from models.tasks.routing.routes import Routes
from models.text.corpus import Query

SIZE = 24
LATEST, LATEST_TAUGHT = 3000, 2500
RIPE_DAYS = 5
"""A report that has been given nothing counts as such more and more, until it is this old."""


class Precedents:
    """Rows of reports: the latest of all, the latest that were given a name, and the nearest in text."""

    def __init__(self, query: Query, routes: Routes) -> None:
        table, report = query.corpus.table, query.report
        recent, taught = latest(query.before, LATEST), latest(query.before & routes.taught(), LATEST_TAUGHT)
        positions, self.latest = with_older(recent, np.concatenate([taught, query.similar[0]]))
        self.positions = positions
        self.days = (np.maximum(report.created_at - table.created_at.values[positions], 0) / DAY).astype(np.float32)
        self.in_component = query.in_component[positions]
        self.names = names = routes.of(positions)
        self.taught = np.bincount(names.rows[names.taught], minlength=len(positions)) > 0


@lru_cache(2)
def precedents_for(query: Query, kind: type[Routes]) -> Precedents:
    """Gathered once for all the rankers that ask."""
    return Precedents(query, kind(query.corpus.table))


class Shortlist:
    def __init__(self, query: Query, kind: type[Routes], regression: Array) -> None:
        self.query, self.report, self.table = query, query.report, query.corpus.table
        self.routes = routes = kind(self.table)
        self.past = past = precedents_for(query, kind)
        table, positions, names = self.table, past.positions, past.names
        self.text, self.meaning = query.cosines("text")[positions], query.meaning[positions]
        self.title = query.cosines("grams")[positions]
        self.in_product = table.product.values[positions] == table.products.find(self.report.product)
        reporter = table.people.find(self.report.reporter)
        self.by_reporter = (table.reporter.values[positions] == reporter) & (reporter != NONE)
        self.in_area = query.in_area[positions]
        likeness = 3 * np.sqrt(self.text) + 6 * self.meaning + np.sqrt(self.title)
        self.near = sharpen(likeness, 2.5)
        self.kin = sharpen(
            likeness
            + past.in_component
            + np.float32(0.5) * (self.in_product.view(np.int8) + self.by_reporter + self.in_area),
            2,
        )
        """By text, and by where and by whom they were filed."""
        self.ripeness = np.where(past.taught, 1, np.minimum(past.days / RIPE_DAYS, 1)).astype(np.float32)
        self.decay = {days: decay(past.days, days) * self.ripeness for days in (7, 45, 240, 1000)}

        self._pairs = {"given": np.flatnonzero(names.taught), "has": np.flatnonzero(names.fair)}
        promise, had = self._promise() + 2 * np.maximum(regression, 0), routes.had(self.report)
        promise[had] = 0
        self.codes = best(promise, SIZE)
        self.regression = regression[self.codes]
        self.keys = [routes.key(code) for code in self.codes.tolist()]
        self._slots = np.full(len(routes), len(self.keys) + 1)
        self._slots[had], self._slots[self.codes] = len(self.keys), np.arange(len(self.keys))
        self._ballots = {which: np.zeros((len(positions), len(self.keys) + 2), np.float32) for which in self._pairs}
        for which, pairs in self._pairs.items():
            self._ballots[which][names.rows[pairs], self._slots[names.codes[pairs]]] = 1

    def votes(self, which: str, weights: ArrayLike) -> Array:
        """For each weighting of the rows: each candidate's sum, then that of the report's own names, then the rest.

        A row votes for the names that it `has`, unless a bot or a mass edit gave them, or only for those `given` it.
        """
        sums: Array = np.asarray(weights, np.float32) @ self._ballots[which]
        return sums

    def highest(self, which: str, values: Array) -> Array:
        """Likewise the highest value."""
        names, pairs = self.past.names, self._pairs[which]
        highest = np.zeros(len(self.keys) + 2, np.float32)
        np.maximum.at(highest, self._slots[names.codes[pairs]], values[names.rows[pairs]])
        return highest

    def _promise(self) -> Array:
        past, year = self.past, self.decay[240]
        views = {
            "given": [
                (self.kin * year, 1),
                (past.in_component * year, 0.7),
                (self.decay[45], 0.3),
                (self.decay[7], 0.1),
            ],
            "has": [(self.near * year, 1), (self.text**2 * year, 0.7), (self.by_reporter * year, 0.1)],
        }
        promise = np.zeros(len(self.routes))
        for which, weighted in views.items():
            rows, codes = past.names.rows[self._pairs[which]], past.names.codes[self._pairs[which]]
            votes = sum(view[rows] * np.float32(weight / (view[rows].sum() + 1e-9)) for view, weight in weighted)
            promise += np.bincount(codes, votes, len(promise))
        return promise
