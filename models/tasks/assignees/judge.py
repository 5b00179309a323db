"""A fixed report's owner is its assignee, else its fixer."""

from collections.abc import Iterable

from models.domain.rankings import Key, Ranking
from models.domain.reports import ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import FOLLOW_UP, Truth, reciprocal_rank
from models.state.arrays import NONE
from models.state.report_table import State
from models.tasks.assignees.busiest import busiest


class AssigneeJudge(Judge):
    figures = ("mrr", "top1", "top3", "handed_over_mrr", "calibration_error")
    missed_after = FOLLOW_UP

    def truth(self, id: ReportId) -> Truth | None:
        """A report does not count if it kept the assignee it was filed with, or was closed unfixed."""
        table = self.table
        if (position := table.positions.get(id)) is None:
            return None
        state, owner = table.state.values.item(position), table.assignee.values.item(position)
        if owner == NONE:
            owner = table.fixer.values.item(position)
        if owner == NONE or table.preassigned.values.item(position) or state not in (State.OPEN, State.FIXED):
            return None
        return Truth((table.people.names[owner],), provisional=bool(state == State.OPEN))

    def confirms(self, id: ReportId, key: Key) -> bool:
        person = self.table.people.find(str(key))
        return person != NONE and id in self.table.positions and person in self._takers(id)[0]

    def confirms_alternative(self, id: ReportId) -> bool | None:
        """The simplest alternative is to always name the busiest person."""
        if (position := self.table.positions.get(id)) is None:
            return None
        person = busiest(self.table, position)
        return person != NONE and person in self._takers(id)[0]

    def is_settled(self, id: ReportId) -> bool:
        position = self.table.positions.get(id)
        return position is not None and bool(
            self.table.state.values.item(position) != State.OPEN or self._takers(id)[1]
        )

    def _takers(self, id: ReportId) -> tuple[list[int], bool]:
        """This repeats `ReportTable.takers_of` for one report, in a tenth of the time."""
        table, position = self.table, self.table.positions[id]
        people = [*table.takers.assigned.values[position].tolist(), table.fixer.values.item(position)]
        firm = [each for each in people if each not in (NONE, table.reporter.values.item(position))]
        return firm or table.takers.answered.values[position].tolist(), bool(firm)

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        known, table = self.truth(id), self.table
        if known is None or known.provisional:
            return
        code = table.reporter.values[table.positions[id]]
        reporter = None if code == NONE else table.people.names[code]
        keys = [candidate.key for candidate in ranking.candidates]
        reciprocal = reciprocal_rank(keys, known.keys)
        yield from (("mrr", reciprocal), ("top1", reciprocal == 1), ("top3", reciprocal >= 1 / 3))
        if reporter not in known.keys:
            yield "handed_over_mrr", reciprocal_rank((key for key in keys if key != reporter), known.keys)
        if keys and (stated := ranking.candidates[0].probability) is not None:
            yield from (("stated", stated), ("observed", reciprocal == 1))
