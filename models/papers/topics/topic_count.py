"""The measures of Arun et al. and Cao et al. choose the number of topics. For both, lower is better."""

from collections.abc import Sequence

import numpy as np

from models.domain.settings import Fitting
from models.learning.ranker import Weights
from models.papers.topics.documents import DocumentSet
from models.papers.topics.inference import fit_topics
from models.papers.topics.topics import Topics
from models.state.arrays import Array, unit_rows

CHOICES = (10, 20, 40, 80)


def arun(topic_words: Array, mixtures: Array, lengths: Array) -> float:
    """Return the symmetric KL divergence between the topics' sorted singular values and sorted shares of all words."""
    singular, mass = np.linalg.svd(topic_words, compute_uv=False), np.sort(lengths @ mixtures)[::-1]
    singular = np.pad(singular, (0, len(mass) - len(singular)))
    first, second = (np.maximum(each / each.sum(), 1e-12) for each in (singular, mass))
    return float(((first - second) * np.log(first / second)).sum())


def cao(topic_words: Array) -> float:
    """Return the mean cosine between two different topics."""
    units = unit_rows(topic_words)
    return float((units @ units.T)[np.triu_indices(len(units), 1)].mean())


def choose(measures: Sequence[tuple[float, float]]) -> int:
    """Return the index of the pair with the lowest sum, once each measure is scaled from 0 to 1."""
    table = np.array(measures)
    return int(((table - table.min(axis=0)) / (np.ptp(table, axis=0) + 1e-12)).sum(axis=1).argmin())


def fit_best_count(collection: DocumentSet, settings: Fitting, choices: Sequence[int] = CHOICES) -> Weights:
    fits, counts = [fit_topics(collection, count, settings) for count in choices], collection.counts()
    measures = [
        (arun(fit["topic_words"], Topics(fit).of(counts), counts.sum(axis=1)), cao(fit["topic_words"])) for fit in fits
    ]
    return fits[choose(measures)]
