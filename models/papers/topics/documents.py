"""The topic models read reports with the preprocessing of Atzberger, Schneider et al."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from models.domain.reports import Report
from models.learning.ranker import NotEnoughData
from models.state.arrays import NONE, Array, Codes, Ragged
from models.state.snapshots import Stateful
from models.text.clues import frame_in
from models.text.markup import visible_text
from models.text.words import STOP_WORDS, tokens

LONGEST = 10_000
LONGEST_WORD = 40
_NOISE = re.compile(r"https?://\S+|\b0x[0-9a-f]+\b|\b[0-9a-f]{12,}\b|\bline \d+", re.I)


def paper_words(report: Report) -> list[str]:
    """Return the words, without URLs, hex codes, stack traces, numbers, single characters or stop words."""
    lines = (line for line in visible_text(report.body[:LONGEST], report.markup).splitlines() if not frame_in(line))
    words = tokens(_NOISE.sub(" ", "\n".join([report.title, *lines])).lower())
    return [
        word for word in words if 1 < len(word) <= LONGEST_WORD and not word[0].isdigit() and word not in STOP_WORDS
    ]


def count_words(words: Iterable[str], vocabulary: Mapping[str, int]) -> sparse.csr_array:
    counts = Counter(vocabulary[word] for word in words if word in vocabulary)
    return sparse.csr_array(
        (np.array([*counts.values()], np.float32), [*counts], [0, len(counts)]), (1, len(vocabulary))
    )


def columns_of(vocabulary: Array) -> dict[str, int]:
    return {word: column for column, word in enumerate(vocabulary.tolist())}


@dataclass(frozen=True, slots=True)
class DocumentSet:
    """Each document is an array of indexes into `vocabulary`."""

    vocabulary: Array
    documents: list[Array]

    def counts(self) -> sparse.csr_array:
        lengths = [len(document) for document in self.documents]
        cells = (np.repeat(np.arange(len(lengths)), lengths), np.concatenate(self.documents))
        return sparse.csr_array((np.ones(sum(lengths)), cells), (len(lengths), len(self.vocabulary)))

    def texts(self) -> list[list[str]]:
        return [self.vocabulary[document].tolist() for document in self.documents]

    def pooled(self, authors: Array) -> "DocumentSet":
        """Join each author's documents into one. Authors are numbered from zero."""
        rows = (np.flatnonzero(authors == author) for author in range(authors.max() + 1))
        return DocumentSet(self.vocabulary, [np.concatenate([self.documents[row] for row in each]) for each in rows])


class Documents(Stateful):
    kept = ("_codes", "_documents")

    def __init__(self) -> None:
        self._codes = Codes[str]()
        self._codes.add("")
        self._documents = Ragged(words=np.int32)

    def __len__(self) -> int:
        return len(self._documents)

    def put(self, position: int, words: Iterable[str]) -> None:
        """Add the next report, or replace one. A word that no report has any longer is erased."""
        old = self._coded(position).copy() if position < len(self) else None
        self._documents.put(position, words=np.fromiter(map(self._codes.add, words), np.int32))
        for code in () if old is None else np.setdiff1d(old, self._documents["words"]):
            self._codes.erase(code, "")

    def words(self, position: int) -> list[str]:
        return [self._codes.names[code] for code in self._coded(position)]

    def collect(self, positions: Array, least_count: int, largest_share: float) -> DocumentSet:
        """Return these reports without the words that are too rare, or in too large a share of them."""
        documents = [self._coded(position) for position in positions] or [np.empty(0, int)]
        counts = np.bincount(np.concatenate(documents), minlength=len(self._codes))
        spread = np.bincount(np.concatenate([np.unique(each) for each in documents]), minlength=len(self._codes))
        kept = (counts >= least_count) & (spread <= largest_share * len(documents))
        if not kept.any():
            raise NotEnoughData
        renumbered = np.cumsum(kept) - 1
        vocabulary = np.array([self._codes.names[code] for code in np.flatnonzero(kept)], str)
        return DocumentSet(vocabulary, [renumbered[document[kept[document]]] for document in documents])

    def counts(self, vocabulary: Mapping[str, int], positions: Array) -> sparse.csr_array:
        """Return a row of word counts for each report. `vocabulary` gives each word's column."""
        rows, entries = self._documents.entries(positions)
        codes, places = np.unique(self._documents["words"][entries], return_inverse=True)
        columns = np.array([vocabulary.get(self._codes.names[code], NONE) for code in codes.tolist()], int)[places]
        cells = rows[columns != NONE], columns[columns != NONE]
        return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(positions), len(vocabulary)))

    def _coded(self, position: int) -> Array:
        return self._documents["words"][self._documents.run(position)]
