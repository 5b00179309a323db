"""One report's script: what has happened to it, and what will unless a triager gets there first."""

from collections.abc import Callable
from dataclasses import dataclass

from models.domain.events import Change, Merged, Resolved
from models.domain.reports import Report


@dataclass
class Timeline:
    report: Report
    changes: list[Change]
    """In time order."""
    merge: Merged | None = None

    @property
    def end(self) -> Resolved | None:
        """Past or future."""
        return next((change for change in self.changes if isinstance(change, Resolved)), None)

    def until(self, now: float) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.at <= now)

    def insert(self, change: Change, contradicts: Callable[[Change], bool]) -> None:
        later = [each for each in self.changes if each.at > change.at and not contradicts(each)]
        self.changes = [*self.until(change.at), change, *later]

    def cancel(self, now: float) -> None:
        """Nothing more will happen."""
        self.changes = list(self.until(now))
        if self.merge and self.merge.at > now:
            self.merge = None
