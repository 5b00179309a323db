"""A report is a duplicate if its group has an earlier one, and any member of the group is a right answer."""

from collections.abc import Iterable

from models.domain.rankings import Ranking
from models.domain.reports import DAY, ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import Truth, reciprocal_rank
from models.state.ledger import State

UNMARKED = 30 * DAY
"""A report that is not marked a duplicate within this time is taken not to be one."""


class DuplicateJudge(Judge):
    figures = ("mrr", "recall1", "recall3", "recall10")
    patience = UNMARKED

    def truth(self, id: ReportId) -> Truth | None:
        ledger = self.ledger
        if (position := ledger.positions.get(id)) is None:
            return None
        if ledger.repeats.values[position]:
            return Truth(ledger.groups.of(id))
        is_open = ledger.state.values[position] == State.OPEN
        return None if is_open and ledger.now - ledger.created_at.values[position] < UNMARKED else Truth(())

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        group = self.ledger.groups.of(id)
        named = any(candidate.key in group for candidate in ranking.shown)
        yield "share", bool(ranking.shown)
        if ranking.shown:
            yield "precision", named
        if self.ledger.repeats.values[self.ledger.positions[id]]:
            reciprocal = reciprocal_rank((candidate.key for candidate in ranking.candidates), group)
            yield from (("mrr", reciprocal), ("caught", named))
            yield from ((f"recall{places}", reciprocal >= 1 / places) for places in (1, 3, 10))
