"""A report is a duplicate if its group has an earlier one, and any member of the group is a right answer."""

from collections.abc import Iterable

from models.domain.rankings import Key, Ranking
from models.domain.reports import DAY, ReportId
from models.metrics.judge import Judge
from models.metrics.outcomes import FOLLOW_UP, Truth, reciprocal_rank
from models.state.ledger import State

UNMARKED = 30 * DAY
"""A report that is not marked a duplicate within this time is taken not to be one."""


class DuplicateJudge(Judge):
    figures = ("mrr", "recall1", "recall3", "recall10")
    patience = FOLLOW_UP
    by_line = False

    def truth(self, id: ReportId) -> Truth | None:
        ledger = self.ledger
        if (position := ledger.positions.get(id)) is None:
            return None
        if ledger.repeats.values.item(position):
            return Truth(ledger.groups.of(id))
        return None if ledger.is_open_within(position, UNMARKED) else Truth(())

    def confirms(self, id: ReportId, key: Key) -> bool:
        """The two are in one group or a person has linked them, and the reporter had not said so already."""
        ledger = self.ledger
        ours, theirs = ledger.groups.of(id), ledger.groups.of(key)
        linked = key in ours or not theirs.isdisjoint(ledger.links.of(id)) or not ours.isdisjoint(ledger.links.of(key))
        return linked and theirs.isdisjoint(ledger.cites.of(id))

    def is_settled(self, id: ReportId) -> bool:
        return id in self.ledger.positions and bool(
            self.ledger.state.values.item(self.ledger.positions[id]) != State.OPEN
        )

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        if self.ledger.repeats.values[self.ledger.positions[id]]:
            reciprocal = reciprocal_rank((candidate.key for candidate in ranking.candidates), self.ledger.groups.of(id))
            yield "mrr", reciprocal
            yield from ((f"recall{places}", reciprocal >= 1 / places) for places in (1, 3, 10))
