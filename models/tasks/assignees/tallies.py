"""A tally counts a person's part in the latest reports or changes of one component, area or title word."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from models.domain.rankings import Reason
from models.state.arrays import NONE, Array, latest
from models.state.report_table import State
from models.tasks.assignees.busiest import RECENT_REPORTS
from models.text.corpus import Query
from models.text.index import TermIndex

WIDEST_AREA, LATELY = 0.15, 300
"""A title prefix such as "[BUG]", or a title's word, is ignored if more than 15% of the last 300 have it.

A word is also ignored if more than 15% of all reports have it anywhere in their text, as they have "file" or "test".
"""
MOST_WORDS = 8
LAST_FEW = 20
LEAST_OVERALL = 0.01
"""A person's overall share counts as at least this, so that a newcomer's two reports are not taken for certainty."""


@dataclass(frozen=True, slots=True)
class Finding:
    """This is a reason for one person. Only a specific reason may be given in a comment."""

    person: int
    strength: float
    reason: Reason
    is_specific: bool


@dataclass(frozen=True, slots=True)
class Standard:
    """A tally is listed if it reaches `count` and `share`.

    It is specific if its share reaches `specific_share` and is `times` the person's share overall, and luck gives as
    much less often than `luck`.
    """

    count: int
    share: float
    specific_share: float
    times: float
    luck: float
    strength: float


OVERALL = Standard(count=2, share=0.3, specific_share=np.inf, times=np.inf, luck=0, strength=0.1)
PLACE = Standard(count=2, share=0.15, specific_share=0.3, times=1.5, luck=0.05, strength=0.35)
WORD = Standard(count=3, share=0.5, specific_share=0.5, times=3, luck=0.002, strength=0.2)
"""A title has many words, and some of them lean toward a person by chance, so a word must show more."""
STANDARDS = {"all": OVERALL, "component": PLACE, "area": PLACE, "word": WORD}


def tallies(query: Query) -> Iterator[Finding]:
    yield from _of_reports(query)
    yield from _of_changes(query)


def _of_reports(query: Query) -> Iterator[Finding]:
    table, area = query.corpus.table, _area(query)
    answered, fixed = table.takers.answered.values, query.before & (table.state.values == State.FIXED.value)
    all_owners = table.owners(latest(fixed, RECENT_REPORTS))[:, None]
    all_answers = answered[latest(query.before, RECENT_REPORTS)]
    places: list[tuple[str, Array, tuple[str, ...]]] = [("all", query.before, ())]
    places += [("component", query.in_component, ())] * bool(query.report.component)
    places += [("area", query.in_area, (area,))] * bool(area)
    places += [("word", mask, (word,)) for word, mask in _words(query, query.corpus.indexes["title"])]
    for place, mask, words in places:
        fixes, standard = _last_closed(fixed & mask, table.closed_at.values), STANDARDS[place]
        owners = table.owners(fixes)
        for person, strength, count, is_specific in _tally(owners[:, None], all_owners, standard):
            reason = Reason(place, count, len(fixes), table.ids[fixes[(owners == person).argmax()]], words)
            yield Finding(person, strength, reason, is_specific)
        answers = answered[latest(query.before & mask, LAST_FEW)]
        for person, strength, count, is_specific in _tally(answers, all_answers, standard):
            reason = Reason(f"answered {place}", count, len(answers), words=words)
            yield Finding(person, strength - 0.15, reason, is_specific)


def _last_closed(mask: Array, times: Array) -> Array:
    """Return the positions of the 20 masked reports that were closed last, latest first."""
    positions = np.flatnonzero(mask & (times >= times[latest(mask, LAST_FEW)].min(initial=np.inf)))
    return positions[np.argsort(-times[positions], kind="stable")[:LAST_FEW]]


def _of_changes(query: Query) -> Iterator[Finding]:
    """A clone's commits are counted apart, so that no count of the public changes depends on them."""
    merges, area = query.corpus.merges, _area(query)
    if not len(merges):
        return
    authors, before = merges.author.values[:, None], merges.at.values < query.report.created_at
    places = [("area", merges.areas.values == query.reading.area_key, area)] * bool(area)
    places += [("word", mask, word) for word, mask in _words(query, merges.indexes["text"])]
    for kind, is_private in (("merged", False), ("committed", True)):
        among = before & (merges.is_private.values == is_private)
        all_authors = authors[latest(among, LATELY)]
        for place, mask, word in places if len(all_authors) else ():
            last = authors[latest(among & mask, LAST_FEW)]
            for person, strength, count, is_specific in _tally(last, all_authors, STANDARDS[place]):
                reason = Reason(f"{kind} {place}", count, len(last), words=(word,), is_private=is_private)
                yield Finding(person, strength, reason, is_specific)


def _tally(people: Array, overall: Array, standard: Standard) -> Iterator[tuple[int, float, int, bool]]:
    """Yield each person, strength, count and whether it is specific. The arrays have a row for each item."""
    total = len(people)
    fewest = max(standard.count, total * standard.share)
    if total < fewest:
        return
    for person, count in sorted(Counter(people[people != NONE].tolist()).items()):
        if count >= fewest:
            usual = max(np.count_nonzero(overall == person) / len(overall), LEAST_OVERALL)
            least = max(standard.specific_share, standard.times * usual)
            is_specific = bool(count / total >= least and bdtrc(count - 1, total, usual) < standard.luck)
            if is_specific or standard is not WORD:
                weight = 0.2 if standard is OVERALL else 0.5
                yield person, standard.strength + weight * count / (total + 2), count, is_specific


def _area(query: Query) -> str:
    return query.reading.area if _is_narrow(query.in_area) else ""


def _words(query: Query, index: TermIndex) -> Iterator[tuple[str, Array]]:
    """Yield the title's first words that enough of the indexed texts have, each with a mask of those texts."""
    spelled, texts = query.title_spellings, query.corpus.indexes["text"]
    terms = np.fromiter(spelled, int)
    terms = terms[index.frequency(terms) >= WORD.count][:MOST_WORDS]
    terms = terms[texts.frequency(terms) <= WIDEST_AREA * len(texts)]
    for term, positions in zip(terms.tolist(), index.having(terms), strict=True):
        mask = np.zeros(len(index), bool)
        mask[positions] = True
        if sum(map(str.isalpha, spelled[term])) > 1 and _is_narrow(mask):
            yield spelled[term], mask


def _is_narrow(mask: Array) -> bool:
    return bool(np.count_nonzero(mask[-LATELY:]) <= WIDEST_AREA * LATELY)
