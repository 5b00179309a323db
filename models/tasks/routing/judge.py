"""The right answers are the component that people moved a report to, and the labels that they added and left on."""

from collections.abc import Iterable
from typing import ClassVar

from models.domain.rankings import Ranking
from models.domain.reports import DAY, ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import FOLLOW_UP, Truth, reciprocal_rank
from models.state.report_table import ReportTable
from models.state.sorting import Hand
from models.tasks.routing.routes import Components, Labels, Routes

UNSORTED = 30 * DAY
"""A report that has been given nothing within this time is taken to need nothing."""


class RoutingJudge(Judge):
    figures = ("mrr", "top1", "top3")
    patience = FOLLOW_UP
    kind: ClassVar[type[Routes]]

    def __init__(self, table: ReportTable) -> None:
        super().__init__(table)
        self.routes = self.kind(table)

    def truth(self, id: ReportId) -> Truth | None:
        table = self.table
        if (position := table.positions.get(id)) is None:
            return None
        if given := self.routes.given(position, Hand.IN_BULK):
            return Truth(given)
        return None if table.is_open_within(position, UNSORTED) else Truth(())

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        """By how the report ended, whoever saw to that: a dump may not name them."""
        if given := self.routes.given(self.table.positions[id], Hand.NOBODY):
            reciprocal = reciprocal_rank((candidate.key for candidate in ranking.candidates), given)
            yield from (("mrr", reciprocal), ("top1", reciprocal == 1), ("top3", reciprocal >= 1 / 3))


class ComponentJudge(RoutingJudge):
    kind = Components


class LabelJudge(RoutingJudge):
    kind = Labels
