"""Who took up the reports that bear on a new one, and who merged the changes that do."""

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, best, latest, with_older
from models.text.corpus import Query

LATEST = 1000
LATEST_OF_A_KIND = 150
LATEST_MERGES = 3000
NEAREST_MERGES = 200
RIPE_DAYS = 10
"""A report that no one has taken up counts as ignored more and more, until it is this old."""


class Uptake:
    """Rows of reports, taken up or not: the latest of all, in the component, from the reporter, and the nearest."""

    def __init__(self, query: Query) -> None:
        table, report = query.corpus.table, query.report
        kinds = [latest(query.before & query.in_component, LATEST_OF_A_KIND), query.by_reporter, query.similar[0]]
        others = np.concatenate([kind[-LATEST_OF_A_KIND:] for kind in kinds])
        positions, self.latest = with_older(latest(query.before, LATEST), others)
        self.positions = positions
        takers, self.firm = table.takers_of(positions)
        cells = np.flatnonzero(takers != NONE)
        self.rows, self.people = cells // takers.shape[1], takers.take(cells)
        """With `rows`, a pair for each taker of each report."""
        self.taken = np.bincount(self.rows, minlength=len(positions)) > 0
        self.days = (np.maximum(report.created_at - table.created_at.values[positions], 0) / DAY).astype(np.float32)
        self.ripeness = np.where(self.taken, 1, np.minimum(self.days / RIPE_DAYS, 1)).astype(np.float32)
        self.in_component = query.in_component[positions]
        self.in_product = table.product.values[positions] == table.products.find(report.product)
        reporter = table.people.find(report.reporter)
        self.by_reporter = (table.reporter.values[positions] == reporter) & (reporter != NONE)
        self.area = query.cosines_with("area", positions)
        self.likeness = 3 * np.sqrt(query.cosines("text")[positions]) + 6 * query.meaning[positions]
        self.likeness += self.area + self.in_component + np.float32(0.5) * self.by_reporter


class Changes:
    """One row for each of the latest merged changes, and of those nearest in text."""

    def __init__(self, query: Query) -> None:
        merges, bags = query.corpus.merges, query.reading.bags
        text = merges.indexes["text"].cosines(bags["text"]) if len(merges) else np.zeros(0, np.float32)
        start = max(len(merges) - LATEST_MERGES, 0)
        rows = np.concatenate([np.sort(best(text[:start], NEAREST_MERGES)), np.arange(start, len(merges))])
        self.rows: Array = rows[merges.at.values[rows] < query.report.created_at]
        self.latest = self.rows >= start
        self.authors = merges.author.values[self.rows]
        self.weights = merges.weight.values[self.rows]
        self.days = ((query.report.created_at - merges.at.values[self.rows]) / DAY).astype(np.float32)
        self.text = text[self.rows]
        self.area = merges.indexes["area"].cosines_with(bags["area"], self.rows)
