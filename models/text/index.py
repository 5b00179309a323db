"""An incremental TF-IDF index of one field. Word weights always come from the reports seen so far."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import Array, Column, spans
from models.text.reading import Bag
from models.text.words import BUCKETS

LARGEST_SEGMENT = 1 << 16
STEPS = (2048, 64)
"""After the full segments comes one for each of these, of a multiple of that many reports; the rest are scanned."""
SIEVE = 1 << 13
POSTINGS = 40_000
"""A search reads about this many postings, or one for every two reports if that is more: the rarest terms first."""


@dataclass(frozen=True, slots=True)
class Segment:
    """The postings of a run of reports, by term. Rows count from `start`."""

    start: int
    end: int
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
    """Reports are added in position order and never removed."""

    def __init__(self) -> None:
        self._frequency = np.zeros(BUCKETS, np.int32)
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
        vector = bag.weights * self.idf(bag.terms)
        self._norms.append(math.sqrt(vector @ vector) or 1)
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

    def cosines(self, query: Bag) -> Array:
        """The query's similarity to every report, leaving out its commonest terms."""
        if not len(query.terms):
            return np.zeros(len(self), np.float32)
        frequency = self._frequency[query.terms]
        order = np.argsort(frequency, kind="stable")
        rare = np.sort(order[np.cumsum(frequency[order]) <= max(POSTINGS, len(self) // 2)])
        weights = self._unit(query) * self.idf(query.terms)
        scores, sealed = np.zeros(len(self), np.float32), self.seal()
        for segment in self._segments:
            scores[segment.start : segment.end] = _sum_postings(segment, query.terms[rare], weights[rare])
        rows, slots, theirs = self._shared(query, np.arange(sealed, len(self)))
        scores[sealed:] = np.bincount(rows, weights[slots] * theirs, len(self) - sealed)
        scores /= self._norms.values
        return np.minimum(scores, 1, out=scores)

    def cosines_with(self, query: Bag, positions: Array) -> Array:
        """The query's similarity to these reports, at a cost that does not depend on the others."""
        if not len(query.terms):
            return np.zeros(len(positions), np.float32)
        rows, slots, theirs = self._shared(query, positions)
        products = (self._unit(query) * self.idf(query.terms))[slots] * theirs
        cosines: Array = np.minimum(np.bincount(rows, products, len(positions)) / self._norms.values[positions], 1)
        return cosines.astype(np.float32)

    def exact_cosine(self, query: Bag, position: int) -> float:
        """The others use the report's stored norm, which runs high once its rare words have become commoner."""
        theirs = self.bag(position)
        _, here, there = np.intersect1d(query.terms, theirs.terms, assume_unique=True, return_indices=True)
        return float(self._unit(query)[here] @ self._unit(theirs)[there])

    def compare(self, query: Bag, positions: Array) -> Match:
        rows, slots, theirs = self._shared(query, positions)
        unit, idf = self._unit(query)[slots], self.idf(query.terms)[slots]
        cosine = np.minimum(np.bincount(rows, unit * idf * theirs, len(positions)) / self._norms.values[positions], 1)
        rarest = np.zeros(len(positions), np.float32)
        np.maximum.at(rarest, rows, idf / np.float32(np.log(len(self) + 2)))
        return Match(cosine, np.bincount(rows, unit * unit, len(positions)), rarest)

    def _shared(self, query: Bag, positions: Array) -> tuple[Array, Array, Array]:
        """For each term that one of these reports shares with the query: which report, which term, and its weight."""
        lengths = self.lengths(positions)
        entries = spans(self._offsets.values[positions], lengths)
        terms = self._terms.values.take(entries)
        sieve = np.zeros(SIEVE, bool)
        sieve[query.terms & (SIEVE - 1)] = True
        maybe = np.flatnonzero(sieve.take(terms & (SIEVE - 1)))
        slots = np.minimum(query.terms.searchsorted(terms[maybe]), len(query.terms) - 1)
        shared = query.terms[slots] == terms[maybe]
        found = maybe[shared]
        return (
            np.arange(len(positions)).repeat(lengths).take(found),
            slots[shared],
            self._weights.values[entries[found]],
        )

    def _unit(self, bag: Bag) -> Array:
        vector: Array = bag.weights * self.idf(bag.terms)
        return vector / (math.sqrt(vector @ vector) or 1)

    def seal(self) -> int:
        """Bring the segments up to date, so that a search visits only a few. Returns how many reports they hold."""
        ends = [*range(0, len(self) + 1, LARGEST_SEGMENT), *(len(self) - len(self) % step for step in STEPS)]
        built = {(segment.start, segment.end): segment for segment in self._segments}
        self._segments = [built.get(span) or self._segment(*span) for span in pairwise(ends) if span[0] < span[1]]
        return ends[-1]

    def _segment(self, start: int, end: int) -> Segment:
        """One sort orders the postings by term and report, since each is packed with its weight into a number."""
        offsets = self._offsets.values[start : end + 1]
        entries = slice(offsets[0], offsets[-1])
        packed = self._terms.values[entries].astype(np.int64) << 32
        packed |= np.repeat(np.arange(end - start) << 16, np.diff(offsets))
        packed |= self._weights.values[entries].view(np.uint16)
        packed.sort()
        terms = (packed >> 32).astype(np.int32)
        firsts = np.flatnonzero(np.diff(terms, prepend=-1))
        rows, weights = (packed >> 16).astype(np.uint16), packed.astype(np.uint16).view(np.float16)
        return Segment(start, end, terms[firsts], np.append(firsts, len(terms)).astype(np.int32), rows, weights)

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


def _sum_postings(segment: Segment, terms: Array, weights: Array) -> Array:
    starts = segment.offsets[segment.terms.searchsorted(terms)]
    lengths = segment.offsets[segment.terms.searchsorted(terms, side="right")] - starts
    entries = spans(starts, lengths)
    products = segment.weights.take(entries) * weights.repeat(lengths)
    return np.bincount(segment.rows.take(entries), products, segment.end - segment.start)
