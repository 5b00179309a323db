"""A fixed report's owner is its assignee, else its fixer."""

from collections.abc import Iterable

from models.domain.rankings import Ranking
from models.domain.reports import ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import Truth, reciprocal_rank
from models.state.arrays import NONE
from models.state.ledger import State


class AssigneeJudge(Judge):
    figures = ("mrr", "top1", "top3", "handed_over_mrr", "calibration_error")

    def truth(self, id: ReportId) -> Truth | None:
        """A report does not count if it was never up for assignment, or was closed unfixed."""
        ledger = self.ledger
        if (position := ledger.positions.get(id)) is None:
            return None
        state, owner = ledger.state.values[position], ledger.assignee.values[position]
        if owner == NONE:
            owner = ledger.fixer.values[position]
        if owner == NONE or ledger.preassigned.values[position] or state not in (State.OPEN, State.FIXED):
            return None
        return Truth((ledger.people.names[owner],), provisional=bool(state == State.OPEN))

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        known, ledger = self.truth(id), self.ledger
        if known is None or known.provisional:
            return
        code = ledger.reporter.values[ledger.positions[id]]
        reporter = None if code == NONE else ledger.people.names[code]
        keys = [candidate.key for candidate in ranking.candidates]
        reciprocal = reciprocal_rank(keys, known.keys)
        named = any(candidate.key in known.keys for candidate in ranking.shown)
        yield from (("mrr", reciprocal), ("top1", reciprocal == 1), ("top3", reciprocal >= 1 / 3))
        if reporter not in known.keys:
            yield "handed_over_mrr", reciprocal_rank((key for key in keys if key != reporter), known.keys)
            yield "caught", named
        if ranking.shown:
            yield "precision", named
        if keys and (stated := ranking.candidates[0].probability) is not None:
            yield from (("stated", stated), ("observed", reciprocal == 1))
