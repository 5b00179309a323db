import numpy as np
from scipy import sparse
from scipy.special import digamma

from models.learning.ranker import Weights
from models.papers.topics.documents import columns_of
from models.state.arrays import Array

ROUNDS = 20
CHUNK = 200


class Topics:
    """The weights are `vocabulary`, `alpha` (one for each topic) and `topic_words` (each row sums to one)."""

    def __init__(self, weights: Weights) -> None:
        self.vocabulary = weights["vocabulary"]
        self.columns = columns_of(self.vocabulary)
        self.alpha = weights["alpha"].astype(np.float32)
        self.topic_words = weights["topic_words"]
        self._word_topics = np.ascontiguousarray(self.topic_words.T, np.float32)

    def of(self, counts: sparse.csr_array) -> Array:
        """Return P(topic | text) for each row, by LDA's variational fixed point, which is deterministic."""
        gamma = np.tile(self.alpha, (counts.shape[0], 1))
        worded = np.flatnonzero(np.diff(counts.indptr))
        for start in range(0, len(worded), CHUNK):
            rows = worded[start : start + CHUNK]
            gamma[rows] = self._infer(counts if len(rows) == len(gamma) else counts[rows])
        mixtures: Array = gamma / gamma.sum(axis=1, keepdims=True)
        return mixtures

    def top_words(self, topic: int, count: int, among: Array | None = None) -> tuple[str, ...]:
        among = np.arange(len(self.vocabulary)) if among is None else among
        return tuple(
            self.vocabulary[among[np.argsort(-self.topic_words[topic, among], kind="stable")[:count]]].tolist()
        )

    def _infer(self, counts: sparse.csr_array) -> Array:
        likelihood, lengths = self._word_topics[counts.indices], np.diff(counts.indptr)
        shares = sparse.csr_array((counts.data.astype(np.float32), np.arange(counts.nnz), counts.indptr))
        expected = np.ones((counts.shape[0], len(self.alpha)), np.float32)
        for _ in range(ROUNDS):
            shares.data[:] = counts.data / (np.einsum("ij,ij->i", expected.repeat(lengths, axis=0), likelihood) + 1e-30)
            gamma: Array = self.alpha + expected * (shares @ likelihood)
            expected = np.exp(np.maximum(digamma(gamma), -20))
        return gamma
