"""A fixed report's owner is its assignee, else its fixer."""

from collections.abc import Iterable

from models.domain.rankings import Key, Ranking
from models.domain.reports import ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import FOLLOW_UP, Truth, reciprocal_rank
from models.state.arrays import NONE
from models.state.ledger import State


class AssigneeJudge(Judge):
    figures = ("mrr", "top1", "top3", "handed_over_mrr", "calibration_error")
    patience = FOLLOW_UP

    def truth(self, id: ReportId) -> Truth | None:
        """A report does not count if it was never up for assignment, or was closed unfixed."""
        ledger = self.ledger
        if (position := ledger.positions.get(id)) is None:
            return None
        state, owner = ledger.state.values.item(position), ledger.assignee.values.item(position)
        if owner == NONE:
            owner = ledger.fixer.values.item(position)
        if owner == NONE or ledger.preassigned.values.item(position) or state not in (State.OPEN, State.FIXED):
            return None
        return Truth((ledger.people.names[owner],), provisional=bool(state == State.OPEN))

    def confirms(self, id: ReportId, key: Key) -> bool:
        """The person took the report up."""
        person = self.ledger.people.find(str(key))
        return person != NONE and id in self.ledger.positions and person in self._takers(id)[0]

    def is_settled(self, id: ReportId) -> bool:
        position = self.ledger.positions.get(id)
        return position is not None and bool(
            self.ledger.state.values.item(position) != State.OPEN or self._takers(id)[1]
        )

    def _takers(self, id: ReportId) -> tuple[list[int], bool]:
        """As `Ledger.takers_of`, for one report."""
        ledger, position = self.ledger, self.ledger.positions[id]
        people = [*ledger.takers.assigned.values[position].tolist(), ledger.fixer.values.item(position)]
        firm = [each for each in people if each not in (NONE, ledger.reporter.values.item(position))]
        return firm or ledger.takers.answered.values[position].tolist(), bool(firm)

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        known, ledger = self.truth(id), self.ledger
        if known is None or known.provisional:
            return
        code = ledger.reporter.values[ledger.positions[id]]
        reporter = None if code == NONE else ledger.people.names[code]
        keys = [candidate.key for candidate in ranking.candidates]
        reciprocal = reciprocal_rank(keys, known.keys)
        yield from (("mrr", reciprocal), ("top1", reciprocal == 1), ("top3", reciprocal >= 1 / 3))
        if reporter not in known.keys:
            yield "handed_over_mrr", reciprocal_rank((key for key in keys if key != reporter), known.keys)
        if keys and (stated := ranking.candidates[0].probability) is not None:
            yield from (("stated", stated), ("observed", reciprocal == 1))
