from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from models.domain.rankings import Example
from models.domain.reports import ReportId
from models.state.arrays import NONE, Array, Column
from models.state.snapshots import Stateful

RECENT = 3000
OLDER = 12_000


class Examples(Stateful):
    """A learner keeps the latest 3,000 examples, whose outcomes are still coming in, and up to 12,000 older ones."""

    def __init__(self, sample_weight: Callable[[ReportId, int], int]) -> None:
        self._sample_weight = sample_weight
        self._recent: dict[ReportId, Example] = {}
        self._older: dict[ReportId, tuple[Example, int]] = {}
        self._numbers: dict[ReportId, int] = {}
        self._positions = Column(np.int32)
        """Each example that was ever added has a row, with its report's position, or `NONE` once it is dropped."""

    def __getitem__(self, id: ReportId) -> Example:
        return self._recent.get(id) or self._older[id][0]

    def __iter__(self) -> Iterator[ReportId]:
        return chain(self._older, self._recent)

    def add(self, id: ReportId, position: int, example: Example) -> None:
        self.forget(id)
        self._recent[id], self._numbers[id] = example, len(self._positions)
        self._positions.append(position)
        if len(self._recent) > RECENT:
            oldest = next(iter(self._recent))
            if weight := self._sample_weight(oldest, len(self._positions)):
                self._older[oldest] = self._recent.pop(oldest), weight
            else:
                self.forget(oldest)
        if len(self._older) > OLDER:
            self.forget(next(iter(self._older)))

    def positions(self) -> Array:
        """Return the positions of the reports that have an example, oldest first."""
        return self._positions.values.compress(self._positions.values != NONE)

    def stands_for(self, id: ReportId) -> int:
        return self._older[id][1] if id in self._older else 1

    def forget(self, id: ReportId) -> None:
        self._older.pop(id, None)
        self._recent.pop(id, None)
        if id in self._numbers:
            self._positions.values[self._numbers.pop(id)] = NONE

    def snapshot(self) -> Any:
        listed = [[id, self._numbers[id], self[id].keys, self._older[id][1] if id in self._older else 0] for id in self]
        features = np.concatenate([self[id].features for id in self]) if listed else None
        return self._positions.snapshot(), listed, features

    def restore(self, state: Any) -> None:
        (positions, listed, features), end = state, 0
        self._positions.restore(positions)
        for id, number, keys, weight in listed:
            self._numbers[id] = number
            example = Example(tuple(keys), features[end : (end := end + len(keys))])
            if weight:
                self._older[id] = example, weight
            else:
                self._recent[id] = example
