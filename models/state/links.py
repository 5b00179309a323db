from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from models.domain.reports import ReportId
from models.state.snapshots import Stateful


class Links(Stateful):
    """Each link says that one report refers to another, which may be filed later or never."""

    def __init__(self) -> None:
        self._from: dict[ReportId, list[ReportId]] = {}
        self._to: defaultdict[ReportId, set[ReportId]] = defaultdict(set)

    def of(self, id: ReportId) -> list[ReportId]:
        return self._from.get(id, [])

    def to(self, ids: Iterable[ReportId]) -> set[ReportId]:
        return {source for id in ids for source in self._to.get(id, ())}

    def add(self, id: ReportId, targets: Iterable[ReportId]) -> None:
        for target in targets:
            if id not in self._to[target]:
                self._to[target].add(id)
                self._from.setdefault(id, []).append(target)

    def clear(self, id: ReportId) -> None:
        for target in self._from.pop(id, ()):
            self._to[target].discard(id)

    def snapshot(self) -> Any:
        return list(self._from.items())

    def restore(self, state: Any) -> None:
        for id, targets in state:
            self.add(id, targets)
