"""NumPy helpers for state that grows one report at a time."""

from collections.abc import Hashable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
Name = TypeVar("Name", bound=Hashable)

NONE = -1
"""The code of a missing name."""


class Column:
    """An array that grows at its end in amortised constant time. `values` is a writable view, valid until then."""

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._buffer: Array = np.empty((64, *row_shape), dtype)
        self.values: Array = self._buffer[:0]

    def __len__(self) -> int:
        return len(self.values)

    def append(self, row: ArrayLike) -> None:
        self._grow(1)
        self.values[-1] = row

    def extend(self, rows: Array) -> None:
        start = len(self)
        self._grow(len(rows))
        self.values[start:] = rows

    def _grow(self, count: int) -> None:
        size = len(self.values) + count
        if size > len(self._buffer):
            self._buffer = np.empty((size * 3 // 2, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[: len(self)] = self.values
        self.values = self._buffer[:size]


class Codes(Generic[Name]):
    """Numbers names in the order they first appear."""

    def __init__(self) -> None:
        self.names: list[Name] = []
        self._codes: dict[Name, int] = {}

    def __len__(self) -> int:
        return len(self.names)

    def add(self, name: Name | None) -> int:
        if name is not None and name not in self._codes:
            self._codes[name] = len(self.names)
            self.names.append(name)
        return self.find(name)

    def find(self, name: Name | None) -> int:
        return NONE if name is None else self._codes.get(name, NONE)


def best(scores: Array, count: int) -> Array:
    """Indexes of the highest positive scores, best first; of equals, the earlier."""
    floor = np.partition(scores, -count)[-count] if len(scores) > count else 0
    kept = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return kept[np.argsort(-scores[kept], kind="stable")[:count]]


def spans(starts: Array, lengths: Array) -> Array:
    """The indexes of several slices, one after another."""
    ends = lengths.cumsum()
    indexes: Array = (starts - ends + lengths).repeat(lengths)
    indexes += np.arange(len(indexes))
    return indexes


def unit_rows(matrix: Array) -> Array:
    """A row of zeros stays as it is."""
    units: Array = matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-12)
    return units
