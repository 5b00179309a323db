from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from models.domain.rankings import Example
from models.domain.reports import ReportId
from models.state.snapshots import Stateful

RECENT = 3000
OLDER = 12_000


class Examples(Stateful):
    """A learner keeps the latest 3,000 examples, whose outcomes are still coming in, and up to 12,000 older ones."""

    def __init__(self, sample_weight: Callable[[ReportId, int], int]) -> None:
        self._sample_weight = sample_weight
        self._recent: dict[ReportId, Example] = {}
        self._older: dict[ReportId, tuple[Example, int]] = {}
        self.count = 0

    def __getitem__(self, id: ReportId) -> Example:
        return self._recent.get(id) or self._older[id][0]

    def __iter__(self) -> Iterator[ReportId]:
        return chain(self._older, self._recent)

    def add(self, id: ReportId, example: Example) -> None:
        self._older.pop(id, None)
        self._recent[id] = example
        self.count += 1
        if len(self._recent) > RECENT:
            example = self._recent.pop(oldest := next(iter(self._recent)))
            if weight := self._sample_weight(oldest, self.count):
                self._older[oldest] = example, weight
        if len(self._older) > OLDER:
            del self._older[next(iter(self._older))]

    def stands_for(self, id: ReportId) -> int:
        return self._older[id][1] if id in self._older else 1

    def forget(self, id: ReportId) -> None:
        self._older.pop(id, None)
        self._recent.pop(id, None)

    def snapshot(self) -> Any:
        listed = [[id, self[id].keys, self._older[id][1] if id in self._older else 0] for id in self]
        return self.count, listed, np.concatenate([self[id].features for id in self]) if listed else None

    def restore(self, state: Any) -> None:
        (self.count, listed, features), end = state, 0
        for id, keys, weight in listed:
            example = Example(tuple(keys), features[end : (end := end + len(keys))])
            if weight:
                self._older[id] = example, weight
            else:
                self._recent[id] = example
