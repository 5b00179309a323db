"""A reason is a fact that a reader can check. It says what the person did, and no more."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from models.domain.rankings import DECLARED, Reason
from models.domain.reports import DAY
from models.learning.weights import decay
from models.state.arrays import NONE, Array, latest
from models.state.report_table import State
from models.tasks.assignees.shortlist import Shortlist
from models.tasks.assignees.work import LAST_FEW

MOST_REASONS = 3
WEAK = "latest"
"""This kind of reason is too weak for a comment."""
SIMILAR = 0.45
"""A report is similar if the mean of its embedding cosine and the root of its word cosine reaches this."""
SIMILAR_CHANGE = 0.3
"""A merged change is similar if its word cosine reaches this."""
LEAST_SHARE, LEAST_SHARE_OF_ALL = 0.15, 0.3
"""A tally must reach 2, and this share of the component's or area's reports, or of all reports."""
WIDEST_AREA, LATELY = 0.15, 300
"""A title prefix such as "[BUG]" is ignored if more than 15% of the last 300 reports have it."""

Scored = Iterator[tuple[int, float, Reason]]
"""Each item is a person's code, the reason's strength, and the reason."""


class Reasons:
    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist, self.query, self.table = shortlist, shortlist.query, shortlist.table

    def of(self, key: str) -> tuple[Reason, ...]:
        """Return at most one reason of each kind, strongest first."""
        person, owned = self.table.people.find(key), self.shortlist.declared.get(key)
        best = {DECLARED: Reason(DECLARED, name=owned)} if owned else {}
        for _, reason in sorted(self._by_person[person] if person != NONE else (), key=lambda each: -each[0]):
            best.setdefault(reason.kind, reason)
        return tuple(best.values())[:MOST_REASONS] or self._latest(person)

    def _latest(self, person: int) -> tuple[Reason, ...]:
        work, uptake = self.shortlist.work, self.shortlist.uptake
        positions = work.positions[work.owners == person], uptake.positions[uptake.rows[uptake.people == person]]
        return tuple(Reason(WEAK, report=self.table.ids[each[-1]]) for each in positions if len(each))[:1]

    @cached_property
    def _by_person(self) -> defaultdict[int, list[tuple[float, Reason]]]:
        found = defaultdict(list)
        for facts in (self._mentions(), self._similar(), self._similar_changes(), self._tallies()):
            for person, weight, reason in facts:
                found[person].append((weight, reason))
        return found

    def _mentions(self) -> Scored:
        yield from ((person, 2, Reason("mentioned")) for person in self.shortlist.mentioned)
        for position, owner in zip(
            self.query.cited.tolist(), self.table.owners(self.query.cited).tolist(), strict=True
        ):
            kind = "fixed cited" if self._has_fixed(owner, position) else "took cited"
            yield owner, 1.5, Reason(kind, report=self.table.ids[position])

    def _similar(self) -> Scored:
        table, query = self.table, self.query
        positions, cosines = query.similar
        likeness = (query.meaning[positions] + np.sqrt(cosines)) / 2
        days = (query.report.created_at - table.created_at.values[positions]) / DAY
        weights = 4 * (likeness - SIMILAR) * (0.7 + 0.5 * decay(days, 365))
        near = (likeness >= SIMILAR) & ~table.mass_edited.values[positions]
        for position, weight in zip(positions[near].tolist()[:20], weights[near].tolist(), strict=False):
            id, fixer = table.ids[position], int(table.fixer.values[position])
            if self._has_fixed(fixer, position):
                yield fixer, weight + 0.15, Reason("fixed similar", report=id)
            if (assignee := int(table.assignee.values[position])) != fixer:
                yield assignee, weight + 0.05, Reason("took similar", report=id)
            for person in set(table.takers.answered.values[position].tolist()) - {fixer, assignee}:
                yield person, 0.7 * weight, Reason("answered similar", report=id)

    def _similar_changes(self) -> Scored:
        changes, ids = self.shortlist.changes, self.query.corpus.merges.ids
        for row in np.flatnonzero(changes.text >= SIMILAR_CHANGE).tolist():
            weight = (0.25 + changes.text[row]) * (0.6 + 0.5 * decay(changes.days[row], 365))
            yield int(changes.authors[row]), float(weight), Reason("merged similar", change=ids[changes.rows[row]])

    def _tallies(self) -> Scored:
        query, work, table = self.query, self.shortlist.work, self.table
        is_specific = np.count_nonzero(query.in_area[-LATELY:]) <= WIDEST_AREA * LATELY
        area, merges = query.reading.area if is_specific else "", query.corpus.merges
        places: list[tuple[str, Array, tuple[str, ...]]] = [("all", query.before, ())]
        places += [("component", query.in_component, ())] * bool(query.report.component)
        places += [("area", query.in_area, (area,))] * bool(area)
        for place, mask, words in places:
            fixes, last = work.last_fixes(among := query.before & mask), latest(among, LAST_FEW)
            yield from self._tally(place, table.owners(fixes)[:, None], 0, words, fixes)
            yield from self._tally(f"answered {place}", table.takers.answered.values[last], -0.15, words)
        if area:
            rows = np.flatnonzero(
                (merges.areas.values == query.reading.area_key) & (merges.at.values < query.report.created_at)
            )
            yield from self._tally("merged area", merges.author.values[rows[-LAST_FEW:], None], 0, (area,))

    def _tally(
        self, kind: str, people: Array, bonus: float, words: tuple[str, ...], examples: Array | None = None
    ) -> Scored:
        """`people` has a row for each report or change. A person's first row gives their example."""
        total, general = len(people), kind.endswith("all")
        for person, count in sorted(Counter(people.ravel().tolist()).items()):
            if person != NONE and count >= max(2, total * (LEAST_SHARE_OF_ALL if general else LEAST_SHARE)):
                example = None if examples is None else self.table.ids[examples[(people == person).argmax()]]
                weight = bonus + (0.1 if general else 0.35) + 0.5 * count / (total + 2) * (0.4 if general else 1)
                yield person, weight, Reason(kind, count, total, example, words)

    def _has_fixed(self, person: int, position: int) -> bool:
        table = self.table
        return bool(table.fixer.values.item(position) == person and table.state.values.item(position) == State.FIXED)
