"""Reports as the topic models read them, with the preprocessing of Atzberger, Schneider et al."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from models.arrays import Array, Codes, Column
from models.reports import Report
from models.text.clues import frame_in
from models.text.words import STOP_WORDS, tokens

LONGEST = 10_000
_NOISE = re.compile(r"https?://\S+|\b0x[0-9a-f]+\b|\b[0-9a-f]{12,}\b|\bline \d+|</?(?:pre|a)\b[^<>]*>|&\w+;", re.I)


def paper_words(report: Report) -> list[str]:
    """Title and description without URLs, hex codes, stack traces, numbers, single characters or stop words."""
    lines = (line for line in report.body[:LONGEST].splitlines() if not frame_in(line))
    words = tokens(_NOISE.sub(" ", "\n".join([report.title, *lines])).lower())
    return [word for word in words if len(word) > 1 and not word[0].isdigit() and word not in STOP_WORDS]


@dataclass(frozen=True, slots=True)
class Collection:
    """Documents to fit on, as indexes into `vocabulary`."""

    vocabulary: Array
    documents: list[Array]

    def counts(self) -> sparse.csr_array:
        """Documents by words."""
        lengths = [len(document) for document in self.documents]
        cells = (np.repeat(np.arange(len(lengths)), lengths), np.concatenate(self.documents))
        return sparse.csr_array((np.ones(sum(lengths)), cells), (len(lengths), len(self.vocabulary)))


class Documents:
    """The words of every report, by position."""

    def __init__(self) -> None:
        self._codes = Codes[str]()
        self._words = Column(np.int32)
        self._offsets = [0]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add(self, words: Iterable[str]) -> None:
        self._words.extend(np.fromiter(map(self._codes.add, words), np.int32))
        self._offsets.append(len(self._words))

    def words(self, position: int) -> list[str]:
        return [self._codes.names[code] for code in self._coded(position)]

    def collect(self, positions: Array, least_count: int, largest_share: float) -> Collection:
        """These reports, without words seen too few times or in too large a share of them."""
        documents = [self._coded(position) for position in positions]
        counts = np.bincount(np.concatenate(documents), minlength=len(self._codes))
        spread = np.bincount(np.concatenate([np.unique(each) for each in documents]), minlength=len(self._codes))
        kept = (counts >= least_count) & (spread <= largest_share * len(documents))
        renumbered = np.cumsum(kept) - 1
        vocabulary = np.array([self._codes.names[code] for code in np.flatnonzero(kept)], str)
        return Collection(vocabulary, [renumbered[document[kept[document]]] for document in documents])

    def _coded(self, position: int) -> Array:
        return self._words.values[self._offsets[position] : self._offsets[position + 1]]
