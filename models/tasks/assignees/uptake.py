import numpy as np

from models.domain.changes import cited_changes
from models.domain.reports import DAY
from models.state.arrays import NONE, Array, best, latest
from models.tasks.sample import Sample, days_before, maturity
from models.text.corpus import Query

LATEST = 1000
LATEST_OF_A_KIND = 150
LATEST_MERGES = 3000
NEAREST_MERGES = 200
MATURE_DAYS = 10


class Uptake(Sample):
    """The sample holds the latest reports overall, in the component and by the reporter, and the most similar."""

    def __init__(self, query: Query) -> None:
        kinds = [latest(query.before & query.in_component, LATEST_OF_A_KIND), query.by_reporter, query.similar[0]]
        others = np.concatenate([kind[-LATEST_OF_A_KIND:] for kind in kinds])
        super().__init__(query, latest(query.before, LATEST), others)
        table, positions = self.table, self.positions
        takers, self.firm = table.takers_of(positions)
        cells = np.flatnonzero(takers != NONE)
        self.rows, self.people = cells // takers.shape[1], takers.take(cells)
        """`rows` and `people` hold one pair for each person who took up each report."""
        self.taken = np.bincount(self.rows, minlength=len(positions)) > 0
        self.days = days_before(query, table.created_at.values[positions])
        self.maturity = maturity(self.taken, self.days, MATURE_DAYS)
        self.area = query.cosines_with("area", positions)
        self.likeness = 3 * np.sqrt(query.cosines("text")[positions]) + 6 * query.meaning[positions]
        self.likeness += self.area + self.in_component + np.float32(0.5) * self.by_reporter


class MergedChanges:
    """The rows are the latest merged changes and the most similar older ones."""

    def __init__(self, query: Query) -> None:
        merges, bags = query.corpus.merges, query.reading.bags
        text = merges.indexes["text"].cosines(bags["text"]) if len(merges) else np.zeros(0, np.float32)
        start = max(len(merges) - LATEST_MERGES, 0)
        rows = np.concatenate([np.sort(best(text[:start], NEAREST_MERGES)), np.arange(start, len(merges))])
        self.rows: Array = rows[
            (merges.at.values[rows] < query.report.created_at) & (merges.author.values[rows] != NONE)
        ]
        self.latest = self.rows >= start
        self.authors = merges.author.values[self.rows]
        self.weights = merges.weight.values[self.rows]
        self.days = ((query.report.created_at - merges.at.values[self.rows]) / DAY).astype(np.float32)
        self.text = text[self.rows]
        self.area = merges.indexes["area"].cosines_with(bags["area"], self.rows)
        names = cited_changes(query.report, lambda id: id in query.corpus.table.positions) if len(merges) else ()
        self.cited = merges.named(names, max(query.report.created_at, query.corpus.table.now))
        """These are rows of all the merged changes. A reporter's comment may cite one that came after the filing."""
        self.cited_authors = merges.author.values[self.cited]
