"""This is an incremental TF-IDF index of one field. Term weights come only from the reports seen so far."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from models.state.arrays import Array, Column, Ragged, spans
from models.state.snapshots import Stateful
from models.text.reading import Bag
from models.text.words import BUCKETS

LARGEST_SEGMENT = 1 << 16
STEPS = (2048, 64)
"""The full segments are followed by one with a multiple of 2048 reports, then of 64. The rest are scanned."""
MOST_STALE = 100
POSTINGS = 40_000
"""A search reads the rarest terms first, up to this many postings, or one for every two reports if that is more."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A segment holds the postings of a run of reports, by term. Rows count from `start`."""

    start: int
    end: int
    terms: Array
    offsets: Array
    rows: Array
    weights: Array
    stale: set[int] = field(default_factory=set)
    """These positions were replaced after the segment was built, so a search scans them."""


@dataclass(frozen=True, slots=True)
class Match:
    cosine: Array
    covered: Array
    """This is the share of the query's weight in terms that the report has."""
    rarest: Array
    """This is the highest inverse document frequency of a shared term, from 0 to 1."""


class TermIndex(Stateful):
    """Reports are added in position order. Segments only make a search quicker: they never change its result."""

    kept = ("_bags", "_norms", "_normed_at")

    def __init__(self) -> None:
        self._frequency = np.zeros(BUCKETS, np.int32)
        self._bags = Ragged(entries=np.int32)
        """Each entry is a term, shifted left by a byte, and its weight in that byte."""
        self._norms = Column(np.float32)
        self._normed_at = 0
        self._segments: list[Segment] = []
        self._weighed: tuple[Bag, Array, Array] | None = None

    def __len__(self) -> int:
        return len(self._norms)

    def put(self, position: int, bag: Bag) -> None:
        self._weighed = None
        if position < len(self):
            if (old := self.bag(position)).is_same(bag):
                return
            self._frequency[old.terms] -= 1
            for segment in (each for each in self._segments if each.start <= position < each.end):
                segment.stale.add(position)
            self._segments = [segment for segment in self._segments if len(segment.stale) <= MOST_STALE]
        self._frequency[bag.terms] += 1
        self._bags.put(position, entries=bag.terms << 8 | bag.weights)
        vector = bag.weights * self.idf(bag.terms)
        self._norms.put(position, math.sqrt(vector @ vector) or 1)
        if len(self) > 1.1 * self._normed_at:
            self._renorm()

    def bag(self, position: int) -> Bag:
        return Bag(*_unpack(self._bags["entries"][self._bags.run(position)]))

    def lengths(self, positions: Array) -> Array:
        lengths: Array = self._bags.lengths.values[positions]
        return lengths

    def snapshot(self) -> Any:
        """Rebuild any segment that still has a replaced report's terms, so that they are not saved."""
        if self._segments:
            self._segments = [segment for segment in self._segments if not segment.stale]
            self.seal()
        seen = np.flatnonzero(self._frequency != 0).astype(np.int32)
        segments = {f"{s.start}": (s.start, s.end, s.terms, s.offsets, s.rows, s.weights) for s in self._segments}
        return super().snapshot(), seen, self._frequency[seen], segments

    def restore(self, state: Any) -> None:
        own, seen, frequency, segments = state
        super().restore(own)
        self._frequency[seen] = frequency
        self._segments = [Segment(*parts) for parts in segments.values()]

    def frequency(self, terms: Any) -> Any:
        return self._frequency[terms]

    def count_with_all(self, terms: Array) -> int:
        """Count the reports that have all of these terms, visiting only those with the rarest."""
        [with_rarest] = self.having(terms[[self._frequency[terms].argmin()]])
        rows, _, _ = self._shared(Bag(np.sort(terms), terms), with_rarest)
        return int(np.count_nonzero(np.bincount(rows) == len(terms)))

    def having(self, terms: Array) -> list[Array]:
        """Return, for each of these distinct terms, the positions of the reports that have it, in order."""
        unsealed = np.arange(self.seal(), len(self))
        stale = np.array([position for each in self._segments for position in each.stale], int)
        scanned = np.concatenate([stale, unsealed])
        rows, theirs, _ = self._entries(scanned)
        found = [[scanned[rows[theirs == term]]] for term in terms.tolist()]
        for segment in self._segments:
            for parts, start, end in zip(found, *(each.tolist() for each in _postings(segment, terms)), strict=True):
                listed = np.add(segment.rows[start:end], segment.start, dtype=int)
                parts.append(listed[~np.isin(listed, stale, kind="table")] if segment.stale else listed)
        return [np.sort(np.concatenate(parts)) for parts in found]

    def idf(self, terms: Array) -> Array:
        idf: Array = np.log((len(self) + 2) / (self._frequency.take(terms) + 0.5), dtype=np.float32)
        return idf

    def cosines(self, query: Bag) -> Array:
        """Return the query's similarity to every report, leaving out its commonest terms."""
        if not len(query.terms):
            return np.zeros(len(self), np.float32)
        frequency = self._frequency[query.terms]
        order = np.argsort(frequency, kind="stable")
        is_rare = np.zeros(len(order), bool)
        is_rare[order] = frequency[order].cumsum() <= max(POSTINGS, len(self) // 2)
        weights = np.multiply(*self._weigh(query))
        scores, sealed, rare = np.zeros(len(self), np.float32), self.seal(), (query.terms[is_rare], weights[is_rare])
        for segment in self._segments:
            scores[segment.start : segment.end] = _sum_postings(segment, *rare)
        stale = [position for segment in self._segments for position in segment.stale]
        scanned = np.array([*stale, *range(sealed, len(self))], int)
        rows, slots, theirs = self._shared(query, scanned)
        products = weights[slots] * theirs * (is_rare[slots] | (rows >= len(stale)))
        scores[scanned] = np.bincount(rows, products, len(scanned))
        scores /= self._norms.values
        return np.minimum(scores, 1, out=scores)

    def cosines_with(self, query: Bag, positions: Array) -> Array:
        """Return the query's similarity to these reports, without visiting the others."""
        if not len(query.terms):
            return np.zeros(len(positions), np.float32)
        return self._cosines(query, positions, self._shared(query, positions))

    def cosines_among(self, positions: Array) -> Array:
        from scipy.sparse import csr_array

        rows, terms, weights = self._entries(positions)
        weights = weights * self.idf(terms) / self._norms.values[positions][rows]
        seen, columns = np.unique(terms, return_inverse=True)
        matrix = csr_array((weights, (rows, columns)), (len(positions), len(seen)))
        cosines: Array = (matrix @ matrix.T).toarray()
        return cosines

    def exact_cosine(self, query: Bag, position: int) -> float:
        """Use a fresh norm. The stored one is too high once the report's rare terms have become commoner."""
        theirs = self.bag(position)
        _, here, there = np.intersect1d(query.terms, theirs.terms, assume_unique=True, return_indices=True)
        return float(self._weigh(query)[0][here] @ self._unit_and_idf(theirs)[0][there])

    def compare(self, query: Bag, positions: Array) -> Match:
        rarest = np.zeros(len(positions), np.float32)
        if not len(query.terms):
            return Match(rarest, rarest, rarest)
        rows, slots, _ = shared = self._shared(query, positions)
        unit, idf = self._weigh(query)
        np.maximum.at(rarest, rows, idf[slots] / np.float32(math.log(len(self) + 2)))
        covered = np.bincount(rows, unit[slots] ** 2, len(positions))
        return Match(self._cosines(query, positions, shared), covered, rarest)

    def _cosines(self, query: Bag, positions: Array, shared: tuple[Array, Array, Array]) -> Array:
        rows, slots, theirs = shared
        products = np.multiply(*self._weigh(query))[slots] * theirs
        cosines: Array = np.minimum(np.bincount(rows, products, len(positions)) / self._norms.values[positions], 1)
        return cosines.astype(np.float32)

    def _shared(self, query: Bag, positions: Array) -> tuple[Array, Array, Array]:
        """Return the row, the index in the query and the weight of each term that a report shares with the query."""
        rows, terms, weights = self._entries(positions)
        found, slots = query.find(terms)
        return rows.take(found), slots, weights.take(found)

    def _entries(self, positions: Array | slice) -> tuple[Array, Array, Array]:
        """Return the index into `positions`, the term and the weight of each entry of these reports."""
        rows, entries = self._bags.entries(positions)
        return rows, *_unpack(self._bags["entries"].take(entries))

    def _weigh(self, query: Bag) -> tuple[Array, Array]:
        """Cache `_unit_and_idf` for the last query, which is used many times in a row."""
        if self._weighed is None or self._weighed[0] is not query:
            self._weighed = query, *self._unit_and_idf(query)
        return self._weighed[1:]

    def _unit_and_idf(self, bag: Bag) -> tuple[Array, Array]:
        vector: Array = bag.weights * (idf := self.idf(bag.terms))
        return vector / (math.sqrt(vector @ vector) or 1), idf

    def seal(self) -> int:
        """Update the segments, so that a search visits only a few. Return how many reports they hold."""
        ends = [*range(0, len(self) + 1, LARGEST_SEGMENT), *(len(self) - len(self) % step for step in STEPS)]
        built = {(segment.start, segment.end): segment for segment in self._segments}
        self._segments = [built.get(span) or self._segment(*span) for span in pairwise(ends) if span[0] < span[1]]
        return ends[-1]

    def _segment(self, start: int, end: int) -> Segment:
        """One sort orders the postings by term and report, since each is packed with its weight into a number."""
        packed, terms, weights = self._entries(slice(start, end))
        packed <<= 16
        packed |= weights
        packed |= np.left_shift(terms, 32, dtype=np.int64)
        packed.sort()
        np.right_shift(packed, 32, out=terms, casting="unsafe")  # A full segment's copies would take much memory.
        firsts = np.flatnonzero(np.diff(terms, prepend=np.int32(-1)))
        rows, weights = (packed >> 16).astype(np.uint16), packed.astype(np.uint8)
        return Segment(start, end, terms[firsts], np.append(firsts, len(terms)).astype(np.int32), rows, weights)

    def _renorm(self) -> None:
        """Recompute the norms, since term weights drift as reports arrive."""
        for start in range(0, len(self), LARGEST_SEGMENT):
            rows, terms, weights = self._entries(slice(start, start + LARGEST_SEGMENT))
            squares = (weights * self.idf(terms)) ** 2
            norms = np.sqrt(np.bincount(rows, squares, min(LARGEST_SEGMENT, len(self) - start)))
            self._norms.values[start : start + len(norms)] = np.where(norms > 0, norms, 1)
        self._normed_at = len(self)


def _unpack(entries: Array) -> tuple[Array, Array]:
    return entries >> 8, entries.astype(np.uint8)


def _postings(segment: Segment, terms: Array) -> tuple[Array, Array]:
    """Return where each term's postings start and end."""
    first, after = segment.terms.searchsorted(terms), segment.terms.searchsorted(terms, side="right")
    return segment.offsets[first], segment.offsets[after]


def _sum_postings(segment: Segment, terms: Array, weights: Array) -> Array:
    starts, ends = _postings(segment, terms)
    entries = spans(starts, lengths := ends - starts)
    products = segment.weights.take(entries) * weights.repeat(lengths)
    return np.bincount(segment.rows.take(entries), products, segment.end - segment.start)
