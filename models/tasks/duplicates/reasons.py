"""What a new report has in common with an earlier one. Only what is rare on the tracker is worth citing."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from models.domain.rankings import Reason
from models.domain.reports import Report
from models.text.clues import error_key
from models.text.corpus import Query
from models.text.quotes import fold, quotable
from models.text.words import term, terms

MOST_WORDS = 3
LONG_WORD = 8
"""One shared word is a reason if it has this many letters, or is in the title."""
FEWEST_RARE, MOST_RARE = 4, 25
"""Something is rare if no more than one report in a hundred has it, within these bounds."""
UNTELLING = ("cited", "wording")
"""Reasons that a page may give, but a comment may not rest on."""


def common_ground(query: Query, position: int) -> Iterator[Reason]:
    """The most telling first."""
    corpus, clues = query.corpus, query.reading.clues
    id, index = corpus.ledger.ids[position], corpus.indexes["clues"]
    theirs = set(index.bag(position).terms.tolist())
    rare = _rare(query) + corpus.ledger.group_size.values[position] + len(query.same_trace)

    def rarest(texts: tuple[str, ...], key: Callable[[str], str]) -> str | None:
        shared = (text for text in texts if term(key(text)) in theirs)
        return next((text for text in shared if index.frequency(term(key(text))) <= rare), None)

    frame = rarest(clues.frames, str.casefold)
    if position == query.original:
        yield Reason("copy", report=id)
    if frame:
        yield Reason("trace" if position in query.same_trace else "frame", report=id, words=(frame,))
    if error := rarest(clues.errors, error_key):
        yield Reason("error", report=id, words=(" ".join(error.split()[:8]),))
    if words := _shared_words(query, position):
        yield Reason("words", report=id, words=words)
    if position in query.cited:
        yield Reason("cited", report=id)
    yield Reason("wording", report=id)


def telling(query: Query, reasons: tuple[Reason, ...], earlier: Report) -> tuple[Reason, ...]:
    """Those that a comment may give. Terms are stems and hashes, so the words are looked up in both texts."""
    texts = [quotable(each.title, each.body) for each in (query.report, earlier)]
    checked = [
        (reason, tuple(word for word in reason.words if all(fold(word) in text for text in texts)))
        for reason in reasons
        if reason.kind not in UNTELLING
    ]
    held = tuple(replace(reason, words=words) for reason, words in checked if words or not reason.words)
    return held or tuple(_shared_title(query, earlier))


def _rare(query: Query) -> int:
    return min(max(len(query.corpus.ledger) // 100, FEWEST_RARE), MOST_RARE)


def _shared_words(query: Query, position: int) -> tuple[str, ...]:
    """Of the title and the reporter's own sentences. One must be rare, and the others nearly."""
    index, spelling = query.corpus.indexes["text"], query.spellings
    ours, theirs = query.reading.bags["text"], index.bag(position)
    shared, here, there = np.intersect1d(ours.terms, theirs.terms, assume_unique=True, return_indices=True)
    counts, rare = index.frequency(shared), _rare(query)
    order = np.argsort(-(ours.weights[here] * index.idf(shared) ** 2 * theirs.weights[there]), kind="stable")
    found = [
        (spelling[each], count)
        for each, count in zip(shared[order].tolist(), counts[order].tolist(), strict=True)
        if each in spelling and count <= 3 * rare and any(map(str.isalpha, spelling[each]))
    ][:MOST_WORDS]
    words = tuple(dict.fromkeys(word for word, _ in found))
    is_slight = len(words) == 1 and len(words[0]) < LONG_WORD and fold(words[0]) not in fold(query.report.title)
    return words if any(count <= rare for _, count in found) and not is_slight else ()


def _shared_title(query: Query, earlier: Report) -> Iterator[Reason]:
    """Words of both titles which, though each may be common, few titles have together."""
    index, theirs = query.corpus.indexes["title"], set(fold(earlier.title).replace(":", " ").split())
    words = [word.strip(".,:;!?\"'()[]`") for word in query.report.title.split()]
    shared = {
        found[0]: word
        for word in words
        if (found := terms(word)) and any(fold(word) == each.strip(".,;!?\"'()[]`") for each in theirs)
    }
    rarest = sorted(shared, key=index.frequency)[: MOST_WORDS + 1]
    if len(rarest) >= 2 and index.count_with_all(np.array(rarest)) <= _rare(query):
        yield Reason("title", report=earlier.id, words=tuple(word for each, word in shared.items() if each in rarest))
