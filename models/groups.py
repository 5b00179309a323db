"""Duplicate groups: reports joined by links, in either direction, through chains and cycles."""

from collections import defaultdict

from models.reports import ReportId


class Groups:
    """Links can be taken back, and may name a report that is filed later or never."""

    def __init__(self) -> None:
        self._original: dict[ReportId, ReportId] = {}
        self._copies: defaultdict[ReportId, set[ReportId]] = defaultdict(set)
        self._group: dict[ReportId, frozenset[ReportId]] = {}

    def of(self, id: ReportId) -> frozenset[ReportId]:
        """The report's group, itself included."""
        return self._group.get(id) or frozenset((id,))

    def link(self, id: ReportId, original: ReportId | None) -> frozenset[ReportId]:
        """Set or clear what a report duplicates. Returns the reports whose group may have changed."""
        if self._original.get(id) == original:
            return frozenset()
        touched = self.of(id)
        if id in self._original:
            self._copies[self._original.pop(id)].discard(id)
        if original is not None:
            touched |= self.of(original)
            self._original[id] = original
            self._copies[original].add(id)
        pending = set(touched)
        while pending:
            group = self._connected(pending.pop())
            self._group.update(dict.fromkeys(group, group))
            pending -= group
        return touched

    def _connected(self, id: ReportId) -> frozenset[ReportId]:
        found, frontier = {id}, [id]
        while frontier:
            member = frontier.pop()
            neighbours = {self._original.get(member, member), *self._copies.get(member, ())} - found
            found |= neighbours
            frontier.extend(neighbours)
        return frozenset(found)
