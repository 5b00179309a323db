"""Each space turns a title into a vector. Titles are compared by their cosine."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from models.domain.settings import Parameters, Word2VecSettings
from models.learning.ranker import Weights
from models.papers.titles.glove import fit_glove, read_vectors
from models.papers.titles.texts import Texts
from models.papers.topics.documents import DocumentSet, columns_of, count_words
from models.papers.topics.inference import SEED, fit_topics
from models.papers.topics.topic_count import fit_best_count
from models.papers.topics.topics import Topics
from models.state.arrays import Array, Column, unit_rows
from models.state.snapshots import Stateful
from models.text.index import TermIndex
from models.text.reading import Bag, bag_of
from models.text.words import term

Job = Callable[[], Weights]
Embedding = Callable[[sparse.csr_array], Array]


class Space(Stateful, ABC):
    def __init__(self, texts: Texts, parameters: Parameters) -> None:
        self.texts = texts
        self.parameters = parameters

    @abstractmethod
    def put(self, position: int, words: list[str]) -> None:
        """Add the title that `texts` has just been given."""

    @abstractmethod
    def cosines(self, words: list[str]) -> Array:
        """Return the similarity to every title so far."""


class Tfidf(Space):
    kept = ("_index",)

    def __init__(self, texts: Texts, parameters: Parameters) -> None:
        super().__init__(texts, parameters)
        self._index = TermIndex()

    def put(self, position: int, words: list[str]) -> None:
        self._index.put(position, self._bag(words))

    def cosines(self, words: list[str]) -> Array:
        return self._index.cosines(self._bag(words))

    @staticmethod
    def _bag(words: list[str]) -> Bag:
        return bag_of(Counter(map(term, words)))


class FittedSpace(Space):
    """Until the space is fitted, every cosine is zero."""

    _columns: dict[str, int] | None = None
    _embed: Embedding
    _titles: Column

    @abstractmethod
    def job(self, positions: Array) -> Job: ...

    @abstractmethod
    def embedding(self, weights: Weights) -> Embedding:
        """Return a function from word counts to vectors."""

    def adopt(self, weights: Weights) -> None:
        columns, embedding, titles = columns_of(weights["vocabulary"]), self.embedding(weights), self.texts.titles

        def embed(counts: sparse.csr_array) -> Array:
            vectors: Array = unit_rows(embedding(counts)) * (np.diff(counts.indptr) > 0)[:, None]
            return vectors

        vectors = embed(titles.counts(columns, np.arange(len(titles))))
        self._columns, self._embed, self._titles = columns, embed, Column(np.float32, vectors.shape[1])
        self._titles.extend(vectors)

    def put(self, position: int, words: list[str]) -> None:
        if self._columns:
            self._titles.put(position, self._embed(count_words(words, self._columns))[0])

    def cosines(self, words: list[str]) -> Array:
        if not self._columns:
            return np.zeros(len(self.texts.titles))
        cosines: Array = self._titles.values @ self._embed(count_words(words, self._columns))[0].astype(np.float32)
        return cosines


class WordVectors(FittedSpace):
    def embedding(self, weights: Weights) -> Embedding:
        """Average the words' vectors, after removing the direction that all words share."""
        vectors = unit_rows(weights["vectors"] - weights["vectors"].mean(axis=0))
        return lambda counts: counts @ vectors

    def contexts(self, positions: Array) -> DocumentSet:
        return self.texts.contexts.collect(positions, least_count=2, largest_share=1)


class Word2Vec(WordVectors):
    def job(self, positions: Array) -> Job:
        return partial(_fit_word2vec, self.contexts(positions), self.parameters.word2vec)


class Glove(WordVectors):
    def job(self, positions: Array) -> Job:
        settings, titles = self.parameters.glove, self.texts.titles
        if settings.vectors:
            return partial(read_vectors, settings.vectors, titles.collect(np.arange(len(titles)), 1, 1).vocabulary)
        return partial(fit_glove, self.contexts(positions), settings)


class Lda(FittedSpace):
    def job(self, positions: Array) -> Job:
        settings, titles = self.parameters.lda, self.texts.titles.collect(positions, least_count=2, largest_share=1)
        if settings.topics == "auto":
            return partial(fit_best_count, titles, settings)
        return partial(fit_topics, titles, settings.topics, settings)

    def embedding(self, weights: Weights) -> Embedding:
        return Topics(weights).of


def _fit_word2vec(collection: DocumentSet, settings: Word2VecSettings) -> Weights:
    """Skip-gram does better than CBOW on little text. One worker makes the result repeatable."""
    from gensim.models import Word2Vec

    model = Word2Vec(
        collection.texts(),
        vector_size=settings.dimensions,
        window=settings.window,
        epochs=settings.epochs,
        sg=1,
        min_count=1,
        workers=1,
        seed=SEED,
    )
    return {"vocabulary": np.array(model.wv.index_to_key), "vectors": model.wv.vectors}
