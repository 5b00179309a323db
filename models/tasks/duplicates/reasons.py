"""A reason is something rare on the tracker that both reports have."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from models.domain.rankings import Reason
from models.domain.reports import Report
from models.text.clues import error_key
from models.text.corpus import Query
from models.text.quotes import fold, quotable
from models.text.titles import KIND_OF_REPORT
from models.text.words import spellings, term

MOST_WORDS, MOST_TOGETHER = 3, 5
LEAST_OF_ERROR = 4
LONG_WORD = 8
FEWEST_RARE, MOST_RARE = 4, 25
"""Something is rare if no more than one report in a hundred has it, within these bounds."""
WEAK = ("cited", "wording")
"""A page may show these reasons, but they are too weak for a comment."""


def shared_evidence(query: Query, position: int) -> Iterator[Reason]:
    """Yield the strongest reason first."""
    corpus, clues = query.corpus, query.reading.clues
    id, index = corpus.table.ids[position], corpus.indexes["clues"]
    theirs = set(index.bag(position).terms.tolist())
    rare = (
        _rare_limit(query)
        + corpus.table.group_size.values[position]
        + len(query.any_with_trace) * bool(len(query.same_trace))
    )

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


def citable_reasons(query: Query, reasons: tuple[Reason, ...], earlier: Report) -> tuple[Reason, ...]:
    """Return the reasons that a comment may give. The index holds only hashes, so quotes are checked in both texts."""
    texts = [quotable(each.title, each.text) for each in (query.report, earlier)]
    checked = [
        (reason, tuple(filter(None, (_common_start(words, texts) for words in reason.words))))
        for reason in reasons
        if reason.kind not in WEAK
    ]
    held = tuple(replace(reason, words=words) for reason, words in checked if words or not reason.words)
    if held and (held[0].kind != "words" or len(held[0].words) > 1):
        return held
    is_telling = held and _is_telling(held[0].words[0], query.report.title, earlier.title)
    return held if is_telling else tuple(_rare_together(query, earlier, texts))


def _is_telling(word: str, *titles: str) -> bool:
    """Return whether one shared word is a reason by itself. A long word must be in one title, a short one in both."""
    return (any if len(word) >= LONG_WORD else all)(fold(word) in fold(title) for title in titles)


def _common_start(quote: str, texts: list[str]) -> str | None:
    """Return the longest start of the quote that both texts have. An error may end in different paths or numbers."""
    words = quote.split()
    starts = (quote, *(" ".join(words[:count]) for count in range(len(words) - 1, LEAST_OF_ERROR - 1, -1)))
    return next((start for start in starts if all(fold(start) in text for text in texts)), None)


def _is_about_subject(word: str) -> bool:
    """A number, or a tag such as "ENH", is no reason to join two reports."""
    return any(map(str.isalpha, word)) and not KIND_OF_REPORT.fullmatch(word.casefold())


def _rare_limit(query: Query) -> int:
    return min(max(len(query.corpus.table) // 100, FEWEST_RARE), MOST_RARE)


def _shared_words(query: Query, position: int) -> tuple[str, ...]:
    """Return shared words from the title and the reporter's own prose. One must be rare, and the others nearly."""
    index, spelling = query.corpus.indexes["text"], query.spellings
    ours, theirs = query.reading.bags["text"], index.bag(position)
    shared, here, there = np.intersect1d(ours.terms, theirs.terms, assume_unique=True, return_indices=True)
    counts, rare = index.frequency(shared), _rare_limit(query)
    order = np.argsort(-(ours.weights[here] * index.idf(shared) ** 2 * theirs.weights[there]), kind="stable")
    found = [
        (spelling[each], count)
        for each, count in zip(shared[order].tolist(), counts[order].tolist(), strict=True)
        if each in spelling and count <= 3 * rare and _is_about_subject(spelling[each])
    ][:MOST_WORDS]
    words = tuple(dict.fromkeys(word for word, _ in found))
    is_slight = len(words) == 1 and len(words[0]) < LONG_WORD and fold(words[0]) not in fold(query.report.title)
    return words if any(count <= rare for _, count in found) and not is_slight else ()


def _rare_together(query: Query, earlier: Report, texts: list[str]) -> Iterator[Reason]:
    """Find shared words that may each be common, but that few reports have together. Title words are tried first."""
    index = query.corpus.indexes["text"]
    theirs = set(index.bag(query.corpus.table.positions[earlier.id]).terms.tolist())
    titled = spellings(query.report.title), spellings(earlier.title)
    shared: dict[int, str] = {}
    for each, word in chain(*(words.items() for words in (*titled, query.spellings))):
        is_word = len(word) > 2 and word[0].isalpha() and _is_about_subject(word)
        if is_word and each in theirs and all(fold(word) in text for text in texts):
            shared.setdefault(each, word)
    uncommon = [each for each in shared if index.frequency(each) <= min(max(len(index) // 10, 30), 3000)]
    order = sorted(uncommon, key=lambda each: (-sum(each in words for words in titled), index.frequency(each)))
    if order and any(order[0] in words for words in titled):
        for count in range(2, min(len(order), MOST_TOGETHER) + 1):
            if index.count_with_all(np.array(order[:count])) <= _rare_limit(query):
                words = tuple(word for each, word in shared.items() if each in order[: max(count, MOST_WORDS)])
                yield Reason("together", report=earlier.id, words=words)
                return
