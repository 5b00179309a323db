"""A report is a duplicate if its group has an earlier one, and any member of the group is a right answer."""

from collections.abc import Iterable

from models.domain.rankings import Key, Ranking
from models.domain.reports import DAY, ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import FOLLOW_UP, Truth, reciprocal_rank
from models.state.report_table import State

UNMARKED = 30 * DAY
"""A report that is not marked a duplicate within this time is taken not to be one."""


class DuplicateJudge(Judge):
    figures = ("mrr", "recall1", "recall3", "recall10")
    missed_after = FOLLOW_UP
    by_line = False

    def truth(self, id: ReportId) -> Truth | None:
        table = self.table
        if (position := table.positions.get(id)) is None:
            return None
        if table.is_repeat.values.item(position):
            return Truth(table.groups.of(id))
        return None if table.is_open_within(position, UNMARKED) else Truth(())

    def confirms(self, id: ReportId, key: Key) -> bool:
        """Return whether the two share a group or a person linked them, unless the report itself cited the other."""
        table = self.table
        ours, theirs = table.groups.of(id), table.groups.of(key)
        linked = key in ours or not theirs.isdisjoint(table.links.of(id)) or not ours.isdisjoint(table.links.of(key))
        return linked and theirs.isdisjoint(table.cites.of(id))

    def is_settled(self, id: ReportId) -> bool:
        return id in self.table.positions and bool(self.table.state.values.item(self.table.positions[id]) != State.OPEN)

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        if self.table.is_repeat.values[self.table.positions[id]]:
            reciprocal = reciprocal_rank((candidate.key for candidate in ranking.candidates), self.table.groups.of(id))
            yield "mrr", reciprocal
            yield from ((f"recall{places}", reciprocal >= 1 / places) for places in (1, 3, 10))
