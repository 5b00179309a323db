"""Embeddings are kept as int8, so that their products are exact on any machine."""

import math

import numpy as np

from models.state.arrays import Array, Column
from models.state.snapshots import Stateful


class VectorIndex(Stateful):
    """A report that has no vector, or none yet, has a cosine of zero with everything."""

    kept = ("_vectors", "_scales")

    def __init__(self) -> None:
        self._vectors = Column(np.int8, 0)
        self._scales = Column(np.float32)

    def put(self, position: int, vector: Array | None) -> None:
        if vector is not None and self._is_empty:
            self._vectors = Column(np.int8, len(vector))
            self._vectors.extend(np.broadcast_to(np.int8(0), (len(self._scales), len(vector))))
        self._vectors.put(position, 0 if vector is None else vector)
        self._scales.put(position, 0 if vector is None else _scale(vector))

    def get(self, position: int) -> Array | None:
        return None if self.lacking(position) else self._vectors.values[position].copy()

    def lacking(self, positions: Array | int | slice) -> Array:
        mask: Array = self._scales.values[positions] == 0
        return mask

    @property
    def _is_empty(self) -> bool:
        return not self._vectors.values.shape[1]

    def cosines(self, vector: Array | None) -> Array:
        if vector is None or self._is_empty:
            return np.zeros(len(self._scales), np.float32)
        import simsimd  # installed wherever there are embeddings

        products = np.asarray(simsimd.cdist(vector[None], self._vectors.values, "dot"))[0].astype(np.float32)
        cosines: Array = products * self._scales.values * _scale(vector)
        return cosines

    def cosines_among(self, positions: Array) -> Array:
        units = self._units(positions)
        cosines: Array = units @ units.T
        return cosines

    def centred_cosines(self, vector: Array | None, positions: Array) -> Array:
        """Return the vector's similarity to these reports, after subtracting their mean vector."""
        if vector is None or self._is_empty or not len(positions):
            return np.zeros(len(positions), np.float32)
        theirs = self._units(positions)
        centre = np.full(len(theirs), 1 / len(theirs), np.float32) @ theirs
        ours, theirs = vector * np.float32(_scale(vector)) - centre, theirs - centre
        cosines: Array = theirs @ ours / (np.sqrt(np.vecdot(theirs, theirs) * (ours @ ours)) + 1e-6)
        return cosines

    def _units(self, positions: Array) -> Array:
        units: Array = self._vectors.values.take(positions, axis=0).astype(np.float32)
        units *= self._scales.values[positions, None]
        return units


def quantise(embedding: Array) -> Array:
    vector: Array = np.round(embedding * (127 / (np.abs(embedding).max() or 1))).astype(np.int8)
    return vector


def _scale(vector: Array) -> float:
    exact = vector.astype(np.float64)
    return 1 / (math.sqrt(exact @ exact) or 1)
