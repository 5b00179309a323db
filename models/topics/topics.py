"""Fitted topics, whatever fitted them, and the topics of a new text."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy.special import digamma

from models.arrays import Array
from models.ranker import Weights

ROUNDS = 50


class Topics:
    """Needs `vocabulary`, `alpha` (one for each topic) and `topic_words` (topics by words, rows summing to one)."""

    def __init__(self, weights: Weights) -> None:
        self.vocabulary: list[str] = weights["vocabulary"].tolist()
        self.alpha = weights["alpha"].astype(np.float64)
        self.topic_words = weights["topic_words"]
        self._columns = {word: column for column, word in enumerate(self.vocabulary)}

    def of(self, words: Iterable[str]) -> Array:
        """P(topic | text) by LDA's variational fixed point, which gives the same answer every time."""
        counts = Counter(self._columns[word] for word in words if word in self._columns)
        likelihood = self.topic_words[:, list(counts)].astype(np.float64)
        repeats = np.array(list(counts.values()), float)
        gamma = self.alpha + repeats.sum() / len(self.alpha)
        for _ in range(ROUNDS):
            expected = np.exp(digamma(gamma))
            before, gamma = gamma, self.alpha + expected * (likelihood @ (repeats / (expected @ likelihood + 1e-100)))
            if np.abs(gamma - before).mean() < 1e-3:
                break
        mixture: Array = gamma / gamma.sum()
        return mixture

    def top_words(self, topic: int, count: int) -> tuple[str, ...]:
        return tuple(self.vocabulary[word] for word in np.argsort(-self.topic_words[topic], kind="stable")[:count])
