from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from models.learning.network import Prior
from models.state.arrays import Array

Shortlist = TypeVar("Shortlist")
Columns = Mapping[str, ArrayLike]
"""Each feature has a value for every candidate, or one value for all."""


class Features(Generic[Shortlist]):
    def __init__(self, groups: Mapping[str, Callable[[Shortlist], Columns]], blank: Shortlist) -> None:
        """`blank` is any shortlist, even an empty one. It is measured once to find the features' names."""
        self._measures = list(groups.values())
        named = [(group, name) for group, measure in groups.items() for name in measure(blank)]
        self.names = [name for _, name in named]
        self.groups = {group: np.array([group == each for each, _ in named]) for group in groups}
        """Each group has a mask of its columns."""

    def tabulate(self, shortlist: Shortlist, size: int) -> Array:
        """Return a row of features for each candidate, as float16, in which examples are kept."""
        table = np.empty((len(self.names), size), np.float32)
        for row, column in enumerate(column for measure in self._measures for column in measure(shortlist).values()):
            table[row] = column
        return table.T.astype(np.float16, order="C")

    def prior(self, weights: Mapping[str, float], bias: float, decay: float) -> Prior:
        vector = np.zeros(len(self.names), np.float32)
        vector[[self.names.index(name) for name in weights]] = list(weights.values())
        return Prior(vector, bias, decay)
