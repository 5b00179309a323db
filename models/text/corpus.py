"""The searchable text of a tracker's reports, shared by all its rankers."""

from functools import cached_property

import numpy as np

from models.arrays import Array, Column
from models.ledger import Ledger, State
from models.reports import Report
from models.text.forms import Forms
from models.text.index import TermIndex
from models.text.reading import FIELDS, Reading, read
from models.text.words import spellings

NEIGHBOURS = 200
VERBATIM = 0.95
LEAST_SUBSTANCE = 2
"""A report with fewer distinct terms of its own says nothing, and matches nothing."""
REAL_CONTENT = 6
"""It takes this many for a copy to be more than a coincidence."""


class Corpus:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.forms = Forms()
        self.indexes = {field: TermIndex() for field in FIELDS}
        self.substance = Column(np.int16)
        self._latest: Query | None = None

    def query(self, report: Report) -> "Query":
        """The report set against those filed before it. Good until the ledger next changes."""
        self._latest = Query(self, report)
        return self._latest

    def add(self, report: Report) -> None:
        """Index the report that the ledger has just given its last position."""
        query = self._latest if self._latest and self._latest.report is report else Query(self, report)
        reading, self._latest = query.reading, None
        for field, index in self.indexes.items():
            index.add(reading.bags[field])
        self.substance.append(reading.substance)
        self.forms.learn(reading.title_key, reading.line_keys)


class Query:
    """One report's searches, each run once however many rankers ask."""

    def __init__(self, corpus: Corpus, report: Report) -> None:
        self.corpus = corpus
        self.report = report
        self.reading: Reading = read(report, corpus.forms)

    @cached_property
    def earlier(self) -> Array:
        """A mask of the reports that it may be matched with."""
        mask: Array = self.corpus.ledger.earlier(self.report) & (self.corpus.substance.values >= LEAST_SUBSTANCE)
        return mask if self.reading.substance >= LEAST_SUBSTANCE else np.zeros_like(mask)

    @cached_property
    def similar(self) -> tuple[Array, Array]:
        """The earlier reports nearest in title and body, best first, and their cosines."""
        index, bag = self.corpus.indexes["text"], self.reading.bags["text"]
        found, _ = index.search(bag, self.earlier, NEIGHBOURS)
        found = np.sort(found)
        cosines = index.compare(bag, found).cosine
        order = np.argsort(-cosines, kind="stable")
        return found[order], cosines[order]

    @cached_property
    def spellings(self) -> dict[int, str]:
        """How the report writes each of its terms, for quoting."""
        return spellings(f"{self.report.title}\n{self.reading.prose[:3000]}")

    @cached_property
    def original(self) -> int | None:
        """The position of an open report of which this one is a verbatim copy, or nearly."""
        found, cosines = self.similar
        found = found[(cosines >= VERBATIM) & (self.corpus.ledger.state.values[found] == State.OPEN)]
        if self.reading.substance < REAL_CONTENT or not len(found):
            return None
        found = found[self.corpus.indexes["grams"].compare(self.reading.bags["grams"], found).cosine >= VERBATIM]
        return int(found[0]) if len(found) else None
