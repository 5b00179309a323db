"""An incremental TF-IDF index of one field. Word weights always come from the reports seen so far."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from models.arrays import Array, Column, best, spans
from models.text.reading import Bag
from models.text.words import BUCKETS

TAIL = 64
"""The newest reports are scanned one by one until there are this many; then they become a segment."""
LARGEST_SEGMENT = 1 << 16
POSTINGS = 40_000
"""A search reads about this many postings, or a few for every report if that is more: the rarest terms first."""


@dataclass(frozen=True, slots=True)
class Segment:
    """The postings of a run of reports, by term. Rows count from `start`."""

    start: int
    size: int
    terms: Array
    offsets: Array
    rows: Array
    weights: Array


@dataclass(frozen=True, slots=True)
class Match:
    """How a query compares with each of some reports."""

    cosine: Array
    covered: Array
    """The share of the query's weight in terms that the report has."""
    rarest: Array
    """The highest inverse document frequency of a shared term, from 0 to 1."""


class TermIndex:
    """Reports are added in position order and never removed; searches take a mask of those that may be found."""

    def __init__(self) -> None:
        self._frequency = np.zeros(BUCKETS, np.int32)
        self._slots = np.zeros(BUCKETS, np.int16)
        self._offsets = Column(np.int64)
        self._offsets.append(0)
        self._terms = Column(np.int32)
        self._weights = Column(np.float16)
        self._norms = Column(np.float32)
        self._normed_at = 0
        self._segments: list[Segment] = []

    def __len__(self) -> int:
        return len(self._norms)

    def add(self, bag: Bag) -> None:
        self._frequency[bag.terms] += 1
        self._terms.extend(bag.terms)
        self._weights.extend(bag.weights)
        self._offsets.append(len(self._terms))
        self._norms.append(np.linalg.norm(bag.weights * self.idf(bag.terms)) or 1)
        if len(self) % TAIL == 0:
            self._seal()
        if len(self) > 1.1 * self._normed_at:
            self._renorm()

    def bag(self, position: int) -> Bag:
        start, end = self._offsets.values[position : position + 2]
        return Bag(self._terms.values[start:end], self._weights.values[start:end])

    def lengths(self, positions: Array) -> Array:
        lengths: Array = self._offsets.values[positions + 1] - self._offsets.values[positions]
        return lengths

    def idf(self, terms: Array) -> Array:
        idf: Array = np.log((len(self) + 2) / (self._frequency[terms] + 0.5), dtype=np.float32)
        return idf

    def search(self, query: Bag, allowed: Array, count: int) -> tuple[Array, Array]:
        """The most similar allowed reports, best first, and their cosines, which leave out the commonest terms."""
        frequency = self._frequency[query.terms]
        order = np.argsort(frequency, kind="stable")
        rare = np.sort(order[np.cumsum(frequency[order]) <= max(POSTINGS, len(self))])
        terms, weights = query.terms[rare], (self._unit(query) * self.idf(query.terms))[rare]
        tail = np.arange(len(self) - len(self) % TAIL, len(self))
        sums = [self._sum_postings(segment, terms, weights) for segment in self._segments]
        scores = np.concatenate([*sums, self.compare(query, tail).cosine * self._norms.values[tail]])
        scores *= allowed
        scores /= self._norms.values
        found = best(scores, count)
        return found, np.minimum(scores[found], 1)

    def compare(self, query: Bag, positions: Array) -> Match:
        lengths = self.lengths(positions)
        entries = spans(self._offsets.values[positions], lengths)
        self._slots[query.terms] = np.arange(1, len(query.terms) + 1)
        slots = self._slots[self._terms.values[entries]]
        self._slots[query.terms] = 0
        shared = np.flatnonzero(slots)
        rows, slots = np.searchsorted(np.cumsum(lengths), shared, side="right"), slots[shared] - 1
        unit, idf = self._unit(query)[slots], self.idf(query.terms)[slots]
        dot = np.bincount(rows, unit * idf * self._weights.values[entries[shared]], len(positions))
        rarest = np.zeros(len(positions), np.float32)
        np.maximum.at(rarest, rows, idf / np.float32(np.log(len(self) + 2)))
        cosine = np.minimum(dot / self._norms.values[positions], 1)
        return Match(cosine, np.bincount(rows, unit * unit, len(positions)), rarest)

    def _unit(self, bag: Bag) -> Array:
        vector: Array = bag.weights * self.idf(bag.terms)
        return vector / (np.linalg.norm(vector) or 1)

    @staticmethod
    def _sum_postings(segment: Segment, terms: Array, weights: Array) -> Array:
        first = np.searchsorted(segment.terms, terms)
        last = np.searchsorted(segment.terms, terms, side="right")
        starts = segment.offsets[first]
        lengths = segment.offsets[last] - starts
        entries = spans(starts, lengths)
        sums = np.bincount(segment.rows[entries], segment.weights[entries] * np.repeat(weights, lengths), segment.size)
        return sums.astype(np.float64, copy=False)

    def _seal(self) -> None:
        """Turn the tail into a segment, merging four of a size into one, so that a search visits only a few."""
        size = TAIL
        while size < LARGEST_SEGMENT and len(self) % (4 * size) == 0:
            size *= 4
            del self._segments[-3:]
        start = len(self) - size
        offsets = self._offsets.values[start:]
        entries = slice(offsets[0], offsets[-1])
        terms, columns = np.unique(self._terms.values[entries], return_inverse=True)
        weights = self._weights.values[entries].astype(np.float32)
        matrix = sparse.csr_array((weights, columns, offsets - offsets[0]), (size, len(terms))).tocsc()
        rows = matrix.indices.astype(np.uint16)
        self._segments.append(Segment(start, size, terms, matrix.indptr, rows, matrix.data.astype(np.float16)))

    def _renorm(self) -> None:
        """Word weights drift as reports arrive; each tenth of growth brings the norms up to date."""
        for start in range(0, len(self), LARGEST_SEGMENT):
            offsets = self._offsets.values[start : start + LARGEST_SEGMENT + 1]
            entries = slice(offsets[0], offsets[-1])
            squares = (self._weights.values[entries] * self.idf(self._terms.values[entries])) ** 2
            rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
            norms = np.sqrt(np.bincount(rows, squares, len(offsets) - 1))
            self._norms.values[start : start + len(norms)] = np.where(norms > 0, norms, 1)
        self._normed_at = len(self)
