"""This module reads a merged change, and searches the open reports for it."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

import numpy as np

from models.domain.changes import Mention, mentions
from models.domain.events import Merged
from models.state.arrays import Array, best
from models.state.report_table import ReportTable, State
from models.text.corpus import Corpus
from models.text.markup import visible_text
from models.text.reading import LONGEST_TITLE, TITLE_REPEATS, bag_of
from models.text.words import BUCKETS, terms

LONGEST_BODY = 1000
NEAREST = 50

_REFERENCE = re.compile(r"https?://\S+|#\d+")
_NUMBER = re.compile(r"\d+")


def without_references(text: str) -> str:
    return _REFERENCE.sub(" ", text)


def phrases(found: list[int]) -> frozenset[int]:
    """Return a number for each pair of neighbouring terms."""
    return frozenset(first * BUCKETS + second for first, second in pairwise(found))


def reports_named(change: Merged, table: ReportTable) -> list[Mention]:
    """Return the change's mentions of this tracker's visible reports."""

    def is_ours(mention: Mention) -> bool:
        product = table.products.names[table.product.values.item(table.positions[mention.report])]
        return not mention.project or "/" not in product or mention.project == product.casefold()

    return [each for each in mentions(change) if each.report in table.positions and is_ours(each)]


class ChangeQuery:
    """A query runs one search for all rankers. It is valid until the report table changes.

    Its text lacks links and the numbers of the reports that the change names, so no ranker can match on those.
    """

    def __init__(self, corpus: Corpus, change: Merged, named: list[Mention]) -> None:
        self.corpus, self.change = corpus, change
        table, numbers = corpus.table, {str(each.report) for each in named}
        self.named = [table.positions[each.report] for each in named]
        self.closed = [table.positions[each.report] for each in named if each.closes]
        """`named` holds the positions of all the reports that the change names, and `closed` of those it closes."""
        self.title, self.body = (
            _NUMBER.sub(lambda number: "" if number[0] in numbers else number[0], without_references(text))
            for text in (change.title[:LONGEST_TITLE], visible_text(change.body, "markdown"))
        )
        in_title, in_body = terms(self.title), terms(self.body[:LONGEST_BODY])
        self.bag = bag_of(Counter(in_title * TITLE_REPEATS + in_body))
        self.phrases = phrases(in_title) | phrases(in_body)

    @cached_property
    def candidates(self) -> Array:
        """Return a mask of the reports that are open, have something to match, and were filed before the merge."""
        table = self.corpus.table
        mask: Array = (table.state.values == State.OPEN.value) & self.corpus.has_content.values
        return mask & (table.created_at.values < self.change.at)

    @cached_property
    def similar(self) -> tuple[Array, Array]:
        """Return the positions and cosines of the candidates nearest in words, best first."""
        cosines = self.corpus.indexes["text"].cosines(self.bag) * self.candidates
        found = best(cosines, NEAREST)
        return found, cosines[found]

    def are_unnamed(self, positions: Array) -> Array:
        mask: Array = (positions[:, None] != np.array(self.named, int)).all(axis=1)
        return mask
