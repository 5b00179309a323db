"""The right answers are the component that people moved a report to, and the labels that they added and left on."""

from collections.abc import Iterable
from typing import ClassVar

from models.domain.rankings import Ranking
from models.domain.reports import DAY, ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import FOLLOW_UP, Truth, reciprocal_rank
from models.state.sorting import EditedBy
from models.tasks.routing.categories import Categories, Components, Labels

UNSORTED = 30 * DAY
"""A report that has been given nothing within this time is taken to need nothing."""


class RoutingJudge(Judge):
    figures = ("mrr", "top1", "top3")
    missed_after = FOLLOW_UP
    kind: ClassVar[type[Categories]]

    def truth(self, id: ReportId) -> Truth | None:
        table = self.table
        if (position := table.positions.get(id)) is None:
            return None
        if given := self.kind(table).given(position, EditedBy.MASS_EDIT):
            return Truth(given)
        return None if table.is_open_within(position, UNSORTED) else Truth(())

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        """Count a category whoever gave it, since a dump may not say who did."""
        if given := self.kind(self.table).given(self.table.positions[id], EditedBy.NOBODY):
            reciprocal = reciprocal_rank((candidate.key for candidate in ranking.candidates), given)
            yield from (("mrr", reciprocal), ("top1", reciprocal == 1), ("top3", reciprocal >= 1 / 3))


class ComponentJudge(RoutingJudge):
    kind = Components


class LabelJudge(RoutingJudge):
    kind = Labels
