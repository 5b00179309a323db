"""What each task says is right."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from models.domain.rankings import Ranking
from models.domain.reports import ReportId
from models.metrics.outcomes import Truth, reciprocal_rank
from models.state.ledger import Ledger


class Judge(ABC):
    """Judges by what the ledger knows now."""

    figures: ClassVar[tuple[str, ...]] = ("mrr",)
    """What a replay prints, of all that `measure` gives."""
    patience: ClassVar[float | None] = None
    """A suggestion that nothing has borne out this long after the filing is missed."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    @abstractmethod
    def truth(self, id: ReportId) -> Truth | None:
        """None while it is unknown, or where the report does not count."""

    def measure(self, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
        """The value of each figure for which the report counts."""
        known = self.truth(id)
        if known and known.keys:
            yield "mrr", reciprocal_rank((each.key for each in ranking.candidates), known.keys)
