from abc import ABC, abstractmethod
from dataclasses import dataclass

from models.domain.changes import Mention
from models.domain.events import Event, Merged
from models.domain.reports import ReportId
from models.state.report_table import ReportTable
from models.state.snapshots import Stateful


@dataclass(frozen=True, slots=True)
class ChangeTruth:
    """A report was a right answer for these merged changes. It counts once, by its best place in their rankings."""

    changes: tuple[str, ...]
    closed_at: float
    prompted: bool
    """This is True if a triager closed the report from the site, where they may have seen the guess."""


class ChangeJudge(Stateful, ABC):
    """This knows the right answers of a task that ranks reports for a merged change."""

    def __init__(self, table: ReportTable) -> None:
        self.table = table

    @abstractmethod
    def add(self, change: Merged, named: list[Mention]) -> None:
        """Learn of a change, and of the reports that it names."""

    @abstractmethod
    def observe(self, event: Event) -> None:
        """Apply an event about a report, which the report table has already seen."""

    @abstractmethod
    def truth(self, id: ReportId) -> ChangeTruth | None:
        """Return None unless the report counts toward the task's MRR."""
