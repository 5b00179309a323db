"""Facts about a shortlisted person that a reader can check, one for each group of evidence."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from models.domain.rankings import Reason
from models.state.arrays import Array
from models.tasks.assignees.shortlist import Shortlist

MOST_REASONS = 3
SIMILAR = 0.4
"""A report is called similar from this mean of its likeness in meaning and the root of that in words."""


class Reasons:
    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        self.work = shortlist.work
        self._by_group: dict[str, Callable[[int], Reason | None]] = {
            "activity": lambda person: self.work.tally("all", person, self._all),
            "place": self._place,
            "reporter": lambda person: self.work.tally("reporter", person, self._from_reporter),
            "mentions": self._mention,
            "similar reports": self._similar,
        }

    def of(self, person: int, contributions: Mapping[str, float]) -> tuple[Reason, ...]:
        """From the groups that raised the person, the weightiest first, but a tally of one or of all reports last."""
        groups = sorted((group for group in self._by_group if contributions[group] > 0), key=contributions.__getitem__)
        reasons = [reason for group in reversed(groups) if (reason := self._by_group[group](person))]
        reasons.sort(key=lambda reason: (reason.count == 1 and reason.total > 3, reason.kind == "all"))
        if not reasons and (latest := self.work.last_taken(person)):
            return (latest,)
        return tuple(reasons[:MOST_REASONS])

    def _place(self, person: int) -> Reason | None:
        area = self.work.tally("area", person, self._in_area, self.shortlist.query.reading.area)
        component = (
            self.work.tally("component", person, self._in_component) if self.shortlist.report.component else None
        )
        return max(filter(None, (area, component)), key=lambda each: each.count / (each.total + 2), default=None)

    def _mention(self, person: int) -> Reason | None:
        if person in self.shortlist.mentioned:
            return Reason("mentioned")
        return self.work.cite("cited", person, np.isin(self.work.positions, self.shortlist.query.cited))

    def _similar(self, person: int) -> Reason | None:
        fixed = self.work.cite("fixed similar", person, self._likeness * self.work.fixed)
        return fixed or self.work.cite("took similar", person, self._likeness)

    @cached_property
    def _likeness(self) -> Array:
        shortlist = self.shortlist
        likeness = (shortlist.meaning + np.sqrt(shortlist.text)) / 2
        merit: Array = (likeness >= SIMILAR) * shortlist.similarity * shortlist.decay[1000]
        return merit

    @cached_property
    def _all(self) -> Array:
        return self.work.last_fixes()

    @cached_property
    def _in_component(self) -> Array:
        return self.work.last_fixes(self.shortlist.query.in_component)

    @cached_property
    def _in_area(self) -> Array:
        return self.work.last_fixes(self.shortlist.query.in_area)

    @cached_property
    def _from_reporter(self) -> Array:
        mask = np.zeros(len(self.work.ledger), bool)
        mask[self.shortlist.query.by_reporter] = True
        return self.work.last_fixes(mask)
