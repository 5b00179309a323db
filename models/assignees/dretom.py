"""DRETOM (Atzberger, Schneider et al.): people by their interest and expertise in the report's LDA topics."""

from collections.abc import Callable
from functools import partial

import numpy as np

from models.arrays import Array, best
from models.ranker import Learner, Ranked, Weights
from models.rankings import PLACES, Candidate, Key, Reason
from models.reports import Report
from models.settings import Parameters, TopicSettings
from models.text.corpus import Corpus, Query
from models.topics.documents import Collection, Documents, paper_words
from models.topics.topics import Topics
from models.topics.variational import fit_lda


def affinity(counts: Array, theta: float) -> Array:
    """P(person | topic) from people-by-topic report counts: theta of interest, the rest of expertise."""
    interest = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    expertise = counts / np.maximum(counts.sum(axis=0, keepdims=True), 1)
    blend: Array = theta * interest + (1 - theta) * expertise
    return blend


def fit(collection: Collection, owners: Array, settings: TopicSettings) -> Weights:
    weights = fit_lda(collection, settings.topics, settings.passes, batch=False)
    topics = Topics(weights)
    people, rows = np.unique(owners, return_inverse=True)
    counts = np.zeros((len(people), settings.topics))
    for row, document in zip(rows, collection.documents, strict=True):
        counts[row, topics.of(collection.vocabulary[document].tolist()).argmax()] += 1
    return weights | {"people": people, "counts": counts}


class Dretom(Learner):
    fewest = 100

    def __init__(self, corpus: Corpus, parameters: Parameters) -> None:
        super().__init__(corpus, parameters)
        self.settings = parameters.dretom
        self.documents = Documents()
        self._fitted: tuple[Topics, list[str], Array] | None = None

    def observe(self, report: Report) -> None:
        self.documents.add(paper_words(report))

    def rank(self, query: Query, explain: bool) -> Ranked:
        return Ranked(self._rank_words(paper_words(query.report)))

    def teachers(self) -> Array:
        return self.ledger.fixed()

    def lesson(self, positions: Array) -> Callable[[], Weights]:
        owners = np.array([self.ledger.people.names[code] for code in self.ledger.owners(positions)])
        return partial(fit, self.documents.collect(positions, 5, 0.2), owners, self.settings)

    def adopt(self, weights: Weights) -> None:
        self._fitted = Topics(weights), weights["people"].tolist(), weights["counts"]

    def rerank(self, positions: Array) -> list[list[Key]]:
        return [[each.key for each in self._rank_words(self.documents.words(position))] for position in positions]

    def _rank_words(self, words: list[str]) -> list[Candidate]:
        if self._fitted is None:
            return []
        topics, people, counts = self._fitted
        parts = affinity(counts, self.settings.theta) * topics.of(words)
        scores = parts.sum(axis=1)
        candidates = []
        for row in best(scores, PLACES + 1):
            topic = parts[row].argmax()
            reason = Reason("topic", int(counts[row, topic]), int(counts[:, topic].sum()))
            candidates.append(Candidate(people[row], float(scores[row]), (reason,)))
        return candidates
