"""A change fixed a report quietly if it did not name the report, and people named the change as they closed it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from models.domain.changes import SHORT_HASH, Mention, hash_of, named_changes, number_of
from models.domain.events import TRIAGER, Commented, Dismissed, Event, Filed, Hidden, Merged, Resolved, Revised
from models.domain.reports import DAY, ReportId
from models.metrics.change_judge import ChangeJudge, ChangeTruth
from models.state.report_table import ReportTable, State

NEAR_THE_CLOSE = DAY
LEAST_WAIT = DAY
"""A report that was closed sooner than this after the merge teaches the model, but does not count toward MRR."""

_POSSIBLE_NAME = re.compile(rf"(?=[0-9a-f])(?:\d{{8,9}}\b|[0-9a-f]{{{SHORT_HASH}}}|\d+)")


@dataclass(slots=True)
class Evidence:
    """This says how one report and the merged changes, given by their rows, refer to each other."""

    namers: list[int] = field(default_factory=list)
    closers: list[int] = field(default_factory=list)
    """`namers` are the changes that name the report, and `closers` those of them that say they fix it."""
    comments: list[tuple[float, int]] = field(default_factory=list)
    """Each is the time of a comment, and a change that it names."""
    dismissed: list[int] = field(default_factory=list)
    prompted: bool = False


_NO_EVIDENCE = Evidence()


class FixJudge(ChangeJudge):
    """Each merged change has a row, in the order of the log."""

    kept = ("ids", "merged_at", "aliases")

    def __init__(self, table: ReportTable) -> None:
        super().__init__(table)
        self.ids: list[str] = []
        self.merged_at: list[float] = []
        self.aliases: list[list[str]] = []
        """A comment may also name a change by its short hash, or by the number of the pull request it came from."""
        self._rows: dict[str, int] = {}
        self._evidence: dict[ReportId, Evidence] = {}

    def add(self, change: Merged, named: list[Mention]) -> None:
        row = len(self.ids)
        self.ids.append(change.id)
        self.merged_at.append(change.at)
        self.aliases.append(sorted({hash_of(change)[:SHORT_HASH], number_of(change)} - {"", change.id}))
        self._name(row)
        for mention in named:
            self._of(mention.report).namers.append(row)
            if mention.closes:
                self._of(mention.report).closers.append(row)

    def observe(self, event: Event) -> None:
        match event:
            case Hidden() | Filed():
                self._evidence.pop(event.id, None)
            case Commented() if event.by and event.id in self.table.positions:
                if named := [(event.at, row) for row in self._named_in(event) if self.merged_at[row] <= event.at]:
                    self._of(event.id).comments += named
            case Resolved() if event.id in self.table.positions and (event.by == TRIAGER or event.id in self._evidence):
                self._of(event.id).prompted = event.by == TRIAGER
            case Dismissed() if event.id in self.table.positions:
                rows, known = self._rows_of([event.change]), set(self.evidence(event.id).dismissed)
                self._of(event.id).dismissed = sorted(known - rows if event.undone else known | rows)
            case Revised():
                self._evidence.get(event.id, Evidence()).comments.clear()
                for change in event.changes:
                    self.observe(change)

    def evidence(self, id: ReportId) -> Evidence:
        """The caller must not change the result."""
        return self._evidence.get(id, _NO_EVIDENCE)

    def quiet_fixes(self, id: ReportId, least_wait: float = 0) -> list[int]:
        """Return the changes that were merged while the report was open, and were named as it was closed.

        There are none if any of them names the report.
        """
        table, evidence = self.table, self.evidence(id)
        if not evidence.comments or table.state.values.item(position := table.positions[id]) == State.OPEN:
            return []
        filed, closed = table.created_at.values.item(position), table.closed_at.values.item(position)
        named = {row for at, row in evidence.comments if abs(at - closed) < NEAR_THE_CLOSE}
        rows = {row for row in named if filed < self.merged_at[row] < closed - least_wait}
        return sorted(rows) if rows.isdisjoint(evidence.namers) else []

    def truth(self, id: ReportId) -> ChangeTruth | None:
        if not (rows := self.quiet_fixes(id, LEAST_WAIT)):
            return None
        closed_at = self.table.closed_at.values.item(self.table.positions[id])
        return ChangeTruth(tuple(self.ids[row] for row in rows), closed_at, self.evidence(id).prompted)

    def has_fixed(self, row: int, id: ReportId) -> bool | None:
        """Return whether the change fixed the report, or None if no one has said so, denied it or named another fix."""
        if fixes := self.quiet_fixes(id):
            return row in fixes
        evidence = self.evidence(id)
        return False if row in evidence.dismissed or any(other > row for other in evidence.closers) else None

    def snapshot(self) -> Any:
        fields = attrgetter(*Evidence.__slots__)
        return super().snapshot(), [[id, *fields(each)] for id, each in self._evidence.items()]

    def restore(self, state: Any) -> None:
        super().restore(state[0])
        for row in range(len(self.ids)):
            self._name(row)
        self._evidence = {id: Evidence(*fields) for id, *fields in state[1]}

    def _name(self, row: int) -> None:
        self._rows[self.ids[row]] = row
        for alias in self.aliases[row]:
            self._rows.setdefault(alias, row)

    def _named_in(self, comment: Commented) -> set[int]:
        """Most comments have nothing like a known change's name, and are passed over by a quicker test."""
        if self._rows.keys().isdisjoint(_POSSIBLE_NAME.findall(comment.whole_text)):
            return set()
        return self._rows_of(named_changes(comment.whole_text))

    def _rows_of(self, names: Iterable[str]) -> set[int]:
        return {self._rows[name] for name in names if name in self._rows}

    def _of(self, id: ReportId) -> Evidence:
        return self._evidence.setdefault(id, Evidence())
