"""A reason is a fact about a change and a report that a triager can check."""

from collections.abc import Iterator

import numpy as np

from models.domain.rankings import Reason
from models.tasks.fixes.shortlist import Shortlist
from models.text.change_query import LONGEST_BODY, ChangeQuery
from models.text.words import spellings

MOST_WORDS = 5
UNCOMMON, FEWEST_COMMON = 0.03, 10
"""A word is quoted only if at most this share of the reports have it, or at most this many."""
ALIKE = 0.25


def reasons_for(shortlist: Shortlist, row: int) -> Iterator[Reason]:
    """Words are matched by their stems. The store keeps only those that both texts spell out."""
    query, position, ids = shortlist.query, shortlist.positions.item(row), shortlist.table.ids
    likeness = shortlist.likeness_to_named[:, row]
    if position in shortlist.referring:
        yield Reason("refers")
    if position in shortlist.links:
        yield Reason("linked", report=ids[shortlist.links[position]])
    elif likeness.max(initial=0) >= ALIKE:
        yield Reason("alike", report=ids[query.named[likeness.argmax()]])
    if words := _shared_words(query, position):
        yield Reason("words", words=words)
    if shortlist.by_author[row]:
        yield Reason("filed")
    elif shortlist.author in shortlist.threads[row].writers:
        yield Reason("commented")


def _shared_words(query: ChangeQuery, position: int) -> tuple[str, ...]:
    index, spelling = query.corpus.indexes["text"], spellings(f"{query.title}\n{query.body[:LONGEST_BODY]}")
    theirs = index.bag(position)
    there, here = query.bag.find(theirs.terms)
    shared = theirs.terms[there]
    order = np.argsort(-(query.bag.weights[here] * index.idf(shared) ** 2 * theirs.weights[there]), kind="stable")
    limit = max(UNCOMMON * len(index), FEWEST_COMMON)
    words = (spelling.get(each, "") for each in shared[order].tolist() if index.frequency(each) <= limit)
    return tuple(word for word in words if any(map(str.isalpha, word)))[:MOST_WORDS]
