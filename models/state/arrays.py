"""These NumPy helpers hold state that grows one report at a time."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from models.state.snapshots import Stateful

Array = NDArray[Any]
Name = TypeVar("Name", bound=Hashable)

NONE = -1


@dataclass(frozen=True, slots=True)
class Rows:
    """A column's snapshot is the first `count` rows of a buffer, which may have room to grow."""

    buffer: Array
    count: int


class Column(Stateful):
    """A column is an array that grows in amortised constant time. `values` is a writable view, valid until it grows."""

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

    def put(self, position: int, row: ArrayLike) -> None:
        if position >= len(self.values):
            self._grow(position + 1 - len(self.values))
        self.values[position] = row

    def retain(self, mask: Array) -> None:
        self._buffer = self.values = self.values[mask]

    def snapshot(self) -> Rows:
        return Rows(self.values, len(self))

    def restore(self, state: Rows) -> None:
        self._buffer, self.values = state.buffer, state.buffer[: state.count]

    def _grow(self, count: int) -> None:
        size = len(self.values) + count
        if size > len(self._buffer):
            self._buffer = np.empty((size * 3 // 2, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[: len(self)] = self.values
        self.values = self._buffer[:size]


class Ragged(Stateful):
    """A ragged table keeps a run of entries of any length for each position, in columns that share their layout."""

    kept = ("starts", "lengths", "columns")

    def __init__(self, **dtypes: DTypeLike) -> None:
        self.starts = Column(np.int32)
        self.lengths = Column(np.int32)
        self.columns = {name: Column(dtype) for name, dtype in dtypes.items()}

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, name: str) -> Array:
        return self.columns[name].values

    def run(self, position: int) -> slice:
        start = self.starts.values.item(position)
        return slice(start, start + self.lengths.values.item(position))

    def entries(self, positions: Array | slice) -> tuple[Array, Array]:
        """Return each entry's index into `positions`, and its index into the columns."""
        lengths = self.lengths.values[positions]
        return np.arange(len(lengths)).repeat(lengths), spans(self.starts.values[positions], lengths)

    def put(self, position: int, **entries: Array) -> None:
        """Add the next run, or replace one and leave zeros where it was."""
        for name, column in self.columns.items():
            if position < len(self):
                column.values[self.run(position)] = 0
            start = len(column)
            column.extend(entries[name])
        self.starts.put(position, start)
        self.lengths.put(position, len(column) - start)


class Codes(Stateful, Generic[Name]):
    """This table numbers names in the order in which they first appear."""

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

    def erase(self, code: int, blank: Name) -> None:
        del self._codes[self.names[code]]
        self.names[code] = blank

    def snapshot(self) -> list[Name]:
        return self.names

    def restore(self, state: list[Any]) -> None:
        self.names = [tuple(name) if isinstance(name, list) else name for name in state]  # type: ignore[misc]
        self._codes = {name: code for code, name in enumerate(self.names)}


def best(scores: Array, count: int) -> Array:
    """Return the indexes of the highest positive scores, best first. The earlier index wins a tie."""
    sample = scores[:: math.isqrt(len(scores) // count) or 1]  # A sample's cut-off is no higher, and is quicker.
    sample = sample[sample > 0]  # Zeros make a partition ten times as slow.
    floor = np.partition(sample, -count)[-count] if len(sample) > count else 0
    kept = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    if len(kept) > count:
        kept = kept[scores[kept] >= np.partition(scores[kept], -count)[-count]]
    return kept[np.argsort(-scores[kept], kind="stable")[:count]]


def latest(mask: Array, count: int) -> Array:
    """Return the indexes of the last `count` true entries, reading no further back than needed."""
    span = 2 * count
    while len(found := mask[-span:].nonzero()[0]) < count and span < len(mask):
        span *= 4
    return found[-count:] + max(len(mask) - span, 0)


def with_older(recent: Array, others: Array) -> tuple[Array, Array]:
    """Put the `others` that precede all of the sorted `recent` indexes before them. Also return a mask of `recent`."""
    start = recent[0] if len(recent) else 0
    indexes = np.concatenate([distinct(others[others < start]), recent])
    return indexes, indexes >= start


def distinct(values: Array) -> Array:
    """Return the sorted distinct values. `np.unique` hashes, which takes several times as long."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def spans(starts: Array, lengths: Array) -> Array:
    """Return the indexes of several slices, one slice after another."""
    ends = lengths.cumsum()
    indexes: Array = (starts - ends + lengths).repeat(lengths)
    indexes += np.arange(len(indexes))
    return indexes


def unit_rows(matrix: Array) -> Array:
    """Scale each row to length 1. A row of zeros stays as it is."""
    units: Array = matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-12)
    return units
