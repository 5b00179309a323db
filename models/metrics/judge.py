from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from models.domain.rankings import Key, Ranking
from models.domain.reports import ReportId
from models.metrics.outcomes import Outcome, Truth, reciprocal_rank
from models.state.report_table import ReportTable


class Judge(ABC):
    figures: ClassVar[tuple[str, ...]] = ("mrr",)
    """A replay prints these figures, out of all that `measure` yields."""
    missed_after: ClassVar[float | None] = None
    """A suggestion that is still unconfirmed this many seconds after the filing counts as missed."""
    by_line: ClassVar[bool] = True
    """If True, precision counts each line of a comment. If False, it counts the comment as a whole."""

    def __init__(self, table: ReportTable) -> None:
        self.table = table

    @abstractmethod
    def truth(self, id: ReportId) -> Truth | None:
        """Return the right answers, or None if they are not yet known or the report does not count."""

    def confirms(self, id: ReportId, key: Key) -> bool:
        known = self.truth(id)
        return known is not None and key in known.keys

    def confirms_alternative(self, id: ReportId) -> bool | None:
        """Return whether the simplest alternative to a comment is right so far, or None if the task has none."""
        return None

    def is_settled(self, id: ReportId) -> bool:
        """Return whether a suggestion that is still unconfirmed now counts as missed."""
        return self.truth(id) is not None

    def share_right(self, id: ReportId, picks: Sequence[Key]) -> float:
        right = sum(self.confirms(id, key) for key in picks)
        return right / len(picks) if right and self.by_line else float(right > 0)

    def outcome(self, id: ReportId, keys: Iterable[Key], picks: Sequence[Key]) -> Outcome:
        known, right = self.truth(id), sum(self.confirms(id, key) for key in picks)
        return Outcome(
            reciprocal_rank(keys, known.keys) if known and known.keys else None,
            right > 0 if picks and (right or self.is_settled(id)) else None,
            right,
            bool(known and known.provisional),
            next(iter(known.keys)) if known and len(known.keys) == 1 else None,
        )

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        """Yield the name and value of each figure for which the report counts."""
        known = self.truth(id)
        if known and known.keys:
            yield "mrr", reciprocal_rank((each.key for each in ranking.candidates), known.keys)
