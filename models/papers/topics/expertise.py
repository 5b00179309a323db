"""These are the formulas of Atzberger, Schneider et al. Scores have a row for each report and a column per person."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from models.domain.rankings import PLACES
from models.domain.settings import Distance, TopicSettings
from models.learning.ranker import Weights
from models.papers.topics.documents import DocumentSet
from models.papers.topics.inference import fit_topics
from models.papers.topics.topics import Topics
from models.state.arrays import Array

REGULAR = 20
"""The paper counts only people with this many training reports."""
THETAS = tuple(step / 10 for step in range(11))
LATEST = 0.15
"""The best theta is the one that best ranks this last share of the reports, given only those before them."""
_METRICS = {
    "jensen-shannon": ("jensenshannon", np.log(2) ** 0.5),
    "cosine": ("cosine", 1),
    "manhattan": ("cityblock", 2),
}
"""Each distance has its name in SciPy, and its largest value between distributions."""


@dataclass(frozen=True)
class Expertise:
    """`counts` and `profiles` have a row for each person and a column for each topic."""

    topics: Topics
    people: list[str]
    counts: Array
    """This counts the person's reports whose strongest topic is that one."""
    profiles: Array
    """This is P(topic | person)."""
    best_theta: float

    @classmethod
    def load(cls, weights: Weights) -> "Expertise":
        people, theta = weights["people"].tolist(), float(weights["theta"])
        return cls(Topics(weights), people, weights["counts"], weights["profiles"], theta)

    def by_affinity(self, mixtures: Array, theta: float) -> Array:
        """Score as DRETOM and DRATOM do."""
        scores: Array = mixtures @ affinity(self.counts, theta).T
        return scores

    def by_bayes(self, mixtures: Array) -> Array:
        scores: Array = mixtures @ bayes(self.profiles, self.counts.sum(axis=1), self.topics.alpha).T
        return scores

    def by_closeness(self, mixtures: Array, distance: Distance) -> Array:
        """Score as DRASIM does: 1 - distance / largest distance.

        A distance cannot tell a regular from someone who fixed one report, so people with few reports score zero.
        """
        reports = self.counts.sum(axis=1)
        metric, largest = _METRICS[distance]
        scores: Array = 1 - cdist(mixtures.astype(float), self.profiles.astype(float), metric) / largest
        scores[:, reports < min(REGULAR, reports.max() / 2)] = 0
        return scores


def affinity(counts: Array, theta: float) -> Array:
    """Return P(person | topic) as a blend of interest, weighted by theta, and expertise."""
    interest = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    expertise = counts / np.maximum(counts.sum(axis=0, keepdims=True), 1)
    blend: Array = theta * interest + (1 - theta) * expertise
    return blend


def bayes(profiles: Array, reports: Array, alpha: Array) -> Array:
    """P(person | topic) = P(topic | person) P(person) / P(topic), the last being alpha's base measure."""
    posterior: Array = profiles * (reports / reports.sum())[:, None] / (alpha / alpha.sum())
    return posterior


def tally(owners: Array, mixtures: Array, people: int) -> Array:
    counts = np.zeros((people, mixtures.shape[1]))
    np.add.at(counts, (owners, mixtures.argmax(axis=1)), 1)
    return counts


def reciprocal_ranks(scores: Array, owners: Array) -> Array:
    """Return the reciprocal rank of each report's owner among the first ten. The earlier person wins a tie."""
    places = (np.argsort(-scores, axis=1, kind="stable") == owners[:, None]).argmax(axis=1) + 1
    return np.where(places <= PLACES, 1 / places, 0)


def pick_theta(owners: Array, mixtures: Array, people: int) -> float:
    start = int((1 - LATEST) * len(owners))
    counts = tally(owners[:start], mixtures[:start], people)
    return max(
        THETAS, key=lambda theta: reciprocal_ranks(mixtures[start:] @ affinity(counts, theta).T, owners[start:]).sum()
    )


def fit_expertise(collection: DocumentSet, owners: Array, settings: TopicSettings, by_author: bool) -> Weights:
    """Reports come oldest first. With one author a report, the author-topic model is LDA on each author's text."""
    people, rows = np.unique(owners, return_inverse=True)
    pooled = collection.pooled(rows)
    weights = fit_topics(pooled if by_author else collection, settings.topics, settings)
    topics = Topics(weights)
    mixtures = topics.of(collection.counts())
    return weights | {
        "people": people,
        "counts": tally(rows, mixtures, len(people)),
        "profiles": topics.of(pooled.counts()) if by_author else np.empty(0),
        "theta": np.array(pick_theta(rows, mixtures, len(people))),
    }
