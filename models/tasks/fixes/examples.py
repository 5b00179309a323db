"""This module keeps shortlists as they were ranked, and pairs them with their answers for training."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.domain.reports import ReportId
from models.learning.network import Cases
from models.state.arrays import Array
from models.state.snapshots import Stateful

WIDTH = 16
"""Only this many of a shortlist's best candidates are kept."""
AWAITING, ANSWERED = 8000, 4000
"""This many of the latest shortlists wait for an answer, and this many of the latest answers are kept."""


@dataclass(frozen=True, slots=True)
class FixExample:
    """`features` has a row for each of the reports at `positions`."""

    positions: Array
    features: Array


class LatestExamples(Stateful):
    """This holds examples by key, up to a number. The oldest comes first."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.items: dict[ReportId, FixExample] = {}

    def put(self, key: ReportId, example: FixExample) -> None:
        self.items[key] = example
        if len(self.items) > self.size:
            del self.items[next(iter(self.items))]

    def snapshot(self) -> Any:
        listed, kept = [[key, len(each.positions)] for key, each in self.items.items()], self.items.values()
        if not listed:
            return listed, None, None
        return listed, np.concatenate([e.positions for e in kept]), np.concatenate([e.features for e in kept])

    def restore(self, state: Any) -> None:
        (listed, positions, features), end = state, 0
        for key, size in listed:
            rows = slice(end, end := end + size)
            self.items[key] = FixExample(positions[rows], features[rows])


def as_cases(labelled: list[tuple[FixExample, Array, float]]) -> Cases:
    """Each entry is an example, a mask of its right answers, and its emphasis."""
    shape = len(labelled), WIDTH
    features = np.zeros((*shape, labelled[0][0].features.shape[1]), np.float16)
    present, right = np.zeros(shape, bool), np.zeros(shape, bool)
    for row, (example, answers, _) in enumerate(labelled):
        size = len(answers)
        features[row, :size], present[row, :size], right[row, :size] = example.features, True, answers
    return Cases(features, present, right, np.array([emphasis for *_, emphasis in labelled]))
