"""A timeline holds what has happened to a report, and what will happen unless a triager acts first."""

from collections.abc import Callable
from dataclasses import dataclass

from models.domain.events import Change, Merged, Resolved
from models.domain.reports import Report


@dataclass
class Timeline:
    report: Report
    changes: list[Change]
    merge: Merged | None = None

    @property
    def end(self) -> Resolved | None:
        """The close may still be in the future."""
        return next((change for change in self.changes if isinstance(change, Resolved)), None)

    def until(self, now: float) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.at <= now)

    def insert(self, change: Change, contradicts: Callable[[Change], bool]) -> None:
        later = [each for each in self.changes if each.at > change.at and not contradicts(each)]
        self.changes = [*self.until(change.at), change, *later]

    def drop_after(self, now: float) -> None:
        self.changes = list(self.until(now))
        if self.merge and self.merge.at > now:
            self.merge = None
