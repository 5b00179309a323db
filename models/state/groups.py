"""A group is a set of reports joined by duplicate links, in either direction, through chains and cycles."""

from collections import defaultdict
from typing import Any

from models.domain.reports import ReportId
from models.state.snapshots import Stateful


class Groups(Stateful):
    """Links can be taken back, and may name a report that is filed later or never."""

    def __init__(self) -> None:
        self._original: dict[ReportId, ReportId] = {}
        self._copies: defaultdict[ReportId, list[ReportId]] = defaultdict(list)
        self._group: dict[ReportId, frozenset[ReportId]] = {}

    def of(self, id: ReportId) -> frozenset[ReportId]:
        """Return the report's group, which includes the report."""
        return self._group.get(id) or frozenset((id,))

    def link(self, id: ReportId, original: ReportId | None) -> frozenset[ReportId]:
        """Set or clear what a report duplicates. Return the reports whose group may have changed."""
        if self._original.get(id) == original:
            return frozenset()
        touched = self.of(id)
        if id in self._original:
            self._copies[self._original.pop(id)].remove(id)
        if original is not None:
            touched |= self.of(original)
            self._original[id] = original
            self._copies[original].append(id)
        self._regroup(set(touched))
        return touched

    def snapshot(self) -> Any:
        return list(self._original.items())

    def restore(self, state: Any) -> None:
        self._original = dict(state)
        for id, original in state:
            self._copies[original].append(id)
        self._regroup(set(self._original))

    def _regroup(self, pending: set[ReportId]) -> None:
        while pending:
            group = self._connected(pending.pop())
            self._group.update(dict.fromkeys(group, group))
            pending -= group

    def _connected(self, id: ReportId) -> frozenset[ReportId]:
        found, frontier = {id}, [id]
        while frontier:
            member = frontier.pop()
            neighbours = {self._original.get(member, member), *self._copies.get(member, ())} - found
            found |= neighbours
            frontier.extend(neighbours)
        return frozenset(found)
