"""A reason is a fact that a reader can check. It says what the person did, and no more.

A *specific* reason ties the person to this report's subject. The inbox shows any reason, and a comment only those.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from models.domain.rankings import Reason
from models.domain.reports import DAY
from models.learning.weights import decay
from models.state.arrays import NONE, Array
from models.state.report_table import State
from models.tasks.assignees.features import tabulated
from models.tasks.assignees.tallies import Finding, tallies
from models.text.corpus import Query
from models.text.reading import TITLE_REPEATS, Bag, bag_of

MOST_REASONS = 3
WEAK = "latest"
"""A person gets this kind of reason when nothing speaks for them but that they once took up a report."""
TOPIC = "topic"
"""The topic models give this kind of reason, which is specific."""
SIMILAR = 0.45
"""A report is similar if the mean of its embedding cosine and the root of its word cosine reaches this."""
SHARED_WORDS, WITH_RARE_WORD, WITH_ANY_TITLE = 2, 0.48, 0.58
"""A similar report is a specific reason if the titles share two words. Otherwise that mean must be higher."""
RARE = 0.02
"""A word is rare if at most this share of the titles have it."""
SIMILAR_CHANGE = 0.3
"""A merged change is similar if its word cosine reaches this. It is specific if the titles also share two words."""
_IN_TITLE = bag_of({0: TITLE_REPEATS}).weights[0]


class Reasons:
    def __init__(self, query: Query) -> None:
        self.shortlist, self.query, self.table = tabulated(query)[0], query, query.corpus.table

    def of(self, key: str) -> tuple[Reason, ...]:
        """Return at most one reason of each kind: the specific ones first, and then the strongest first.

        If all of them rest on a clone, one that may be given in public follows.
        """
        reasons = tuple(each.reason for each in self._best(key))
        if all(reason.is_private for reason in reasons):
            public = tuple(each.reason for each in self._best(key, in_public=True)[:1])
            return reasons + (public or self._latest(self.table.people.find(key)))
        return reasons

    def specific(self, key: str) -> tuple[Reason, ...]:
        """Return the reasons that a comment may give. None rests on a clone."""
        return tuple(each.reason for each in self._best(key, in_public=True) if each.is_specific)

    def _best(self, key: str, in_public: bool = False) -> list[Finding]:
        person, best = self.table.people.find(key), dict[str, Finding]()
        found = self._by_person[person] if person != NONE else []
        found = [each for each in found if not (in_public and each.reason.is_private)]
        for finding in sorted(found, key=lambda each: (not each.is_specific, -each.strength)):
            best.setdefault(finding.reason.kind, finding)
        return list(best.values())[:MOST_REASONS]

    def _latest(self, person: int) -> tuple[Reason, ...]:
        work, uptake = self.shortlist.work, self.shortlist.uptake
        positions = work.positions[work.owners == person], uptake.positions[uptake.rows[uptake.people == person]]
        return tuple(Reason(WEAK, report=self.table.ids[each[-1]]) for each in positions if len(each))[:1]

    @cached_property
    def _by_person(self) -> defaultdict[int, list[Finding]]:
        found = defaultdict(list)
        for findings in (self._mentions(), self._similar(), self._similar_changes(), tallies(self.query)):
            for finding in findings:
                found[finding.person].append(finding)
        return found

    def _mentions(self) -> Iterator[Finding]:
        """That the reporter mentions someone is no news to the reporter, so it is not a specific reason."""
        yield from (Finding(person, 2, Reason("mentioned"), False) for person in self.shortlist.mentioned)
        for position, owner in zip(
            self.query.cited.tolist(), self.table.owners(self.query.cited).tolist(), strict=True
        ):
            kind = "fixed cited" if self._has_fixed(owner, position) else "took cited"
            yield Finding(owner, 1.5, Reason(kind, report=self.table.ids[position]), True)
        for row in self.shortlist.changes.cited.tolist()[::-1]:
            yield self._of_change(row, "wrote cited", 1.8, True)

    def _similar(self) -> Iterator[Finding]:
        table, query = self.table, self.query
        positions, cosines = query.similar
        likeness = (query.meaning[positions] + np.sqrt(cosines)) / 2
        days = (query.report.created_at - table.created_at.values[positions]) / DAY
        weights = 4 * (likeness - SIMILAR) * (0.7 + 0.5 * decay(days, 365))
        for row in np.flatnonzero((likeness >= SIMILAR) & ~table.mass_edited.values[positions]).tolist()[:20]:
            position, weight = int(positions[row]), float(weights[row])
            is_close = bool(likeness[row] >= self._least_likeness(position))
            id, fixer = table.ids[position], int(table.fixer.values[position])
            if self._has_fixed(fixer, position):
                yield Finding(fixer, weight + 0.15, Reason("fixed similar", report=id), is_close)
            if (assignee := int(table.assignee.values[position])) != fixer:
                yield Finding(assignee, weight + 0.05, Reason("took similar", report=id), is_close)
            for person in set(table.takers.answered.values[position].tolist()) - {fixer, assignee}:
                yield Finding(person, 0.7 * weight, Reason("answered similar", report=id), is_close)

    def _similar_changes(self) -> Iterator[Finding]:
        changes, merges = self.shortlist.changes, self.query.corpus.merges
        for row in np.flatnonzero(changes.text >= SIMILAR_CHANGE).tolist():
            weight = (0.25 + changes.text[row]) * (0.6 + 0.5 * decay(changes.days[row], 365))
            is_close = len(self._shared(_title_terms(merges.indexes["text"].bag(changes.rows[row])))) >= SHARED_WORDS
            yield self._of_change(changes.rows[row], "merged similar", float(weight), is_close)

    def _of_change(self, row: int, kind: str, strength: float, is_specific: bool) -> Finding:
        merges = self.query.corpus.merges
        reason = Reason(kind, change=merges.ids[row], is_private=bool(merges.is_private.values[row]))
        return Finding(int(merges.author.values[row]), strength, reason, is_specific)

    def _least_likeness(self, position: int) -> float:
        """Return how similar this report must be to count as a specific reason, given what the titles share."""
        titles = self.query.corpus.indexes["title"]
        shared = self._shared(titles.bag(position).terms)
        if len(shared) >= SHARED_WORDS:
            return SIMILAR
        is_rare = any(titles.frequency(term) <= RARE * len(titles) for term in shared)
        return WITH_RARE_WORD if is_rare else WITH_ANY_TITLE

    def _shared(self, terms: Array) -> set[int]:
        return {term for term in terms.tolist() if term in self.query.title_spellings}

    def _has_fixed(self, person: int, position: int) -> bool:
        table = self.table
        return bool(table.fixer.values.item(position) == person and table.state.values.item(position) == State.FIXED)


def _title_terms(change: Bag) -> Array:
    """Return the terms of a change's title, and any that its text repeats enough to weigh as much."""
    return change.terms.compress(change.weights >= _IN_TITLE)


@lru_cache(1)
def reasons_for(query: Query) -> Reasons:
    return Reasons(query)
