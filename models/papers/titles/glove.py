"""GloVe (Pennington, Socher and Manning) fits vectors whose products give the log of how often two words are near."""

import gzip
from pathlib import Path

import numpy as np
from scipy import sparse

from models.domain.settings import GloveSettings
from models.learning.ranker import Weights
from models.papers.topics.documents import DocumentSet
from models.state.arrays import Array

SEED = 1
SATURATION = 10
"""This is the paper's x_max, which is 100 for its billions of words."""
RATE = 0.3
CHUNK = 4096


def cooccurrences(collection: DocumentSet, window: int) -> sparse.csr_array:
    """Return a matrix of words by words. Two words that are d apart in a document count 1/d."""
    words, size = np.concatenate(collection.documents), len(collection.vocabulary)
    documents = np.repeat(np.arange(len(collection.documents)), [len(each) for each in collection.documents])
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for apart in range(1, window + 1):
        near = np.flatnonzero(documents[apart:] == documents[:-apart])
        counts += sparse.csr_array(
            (np.full(len(near), 1 / apart, np.float32), (words[near], words[near + apart])), counts.shape
        )
    return sparse.csr_array(counts + counts.T)


def weighting(counts: Array) -> Array:
    weights: Array = np.minimum(counts / SATURATION, 1) ** 0.75
    return weights


def fit_glove(collection: DocumentSet, settings: GloveSettings) -> Weights:
    """Run AdaGrad on the weighted squared error, over all pairs at each step. A word's vector is the sum of its two."""
    counts = cooccurrences(collection, settings.window)
    size, rows, columns = counts.shape[0], counts.tocoo().row, counts.indices
    weights, wanted = weighting(counts.data), np.log(counts.data)
    vectors = np.random.default_rng(SEED).normal(0, 0.1, (2, size, settings.dimensions)).astype(np.float32)
    biases = np.zeros((2, size), np.float32)
    squares = [np.ones_like(vectors), np.ones_like(biases)]
    for _ in range(settings.epochs):
        products = _products(vectors, rows, columns) + biases[0, rows] + biases[1, columns]
        errors = sparse.csr_array((weights * (products - wanted), columns, counts.indptr), counts.shape)
        gradients = np.stack([errors @ vectors[1], errors.T @ vectors[0]]), np.stack([errors.sum(1), errors.sum(0)])
        for values, gradient, square in zip((vectors, biases), gradients, squares, strict=True):
            square += gradient * gradient
            values -= RATE * gradient / np.sqrt(square)
    return {"vocabulary": collection.vocabulary, "vectors": vectors.sum(axis=0)}


def read_vectors(path: Path, wanted: Array) -> Weights:
    """Read the wanted words' vectors from GloVe's or word2vec's text format, plain or gzipped."""
    words, found = set(wanted.tolist()), dict[str, Array]()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            word, _, values = line.strip().replace("\t", " ").partition(" ")
            if (word := word.lower()) in words and word not in found and " " in values:
                try:
                    found[word] = np.array(values.split(), np.float32)
                except ValueError:
                    raise ValueError(f"{path}, line {number}: not a word followed by numbers") from None
    if len({len(vector) for vector in found.values()}) != 1:
        raise ValueError(f"{path} has no vectors of one length for the tracker's words")
    return {"vocabulary": np.array([*found]), "vectors": np.array([*found.values()])}


def _products(vectors: Array, rows: Array, columns: Array) -> Array:
    """Work in chunks that fit the processor's cache."""
    parts = (slice(start, start + CHUNK) for start in range(0, len(rows) + 1, CHUNK))
    return np.concatenate([np.einsum("ij,ij->i", vectors[0, rows[each]], vectors[1, columns[each]]) for each in parts])
