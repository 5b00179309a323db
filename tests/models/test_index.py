import numpy as np
import pytest

from models.text.index import TermIndex
from models.text.reading import Bag


@pytest.mark.parametrize("size", [1, 63, 64, 300, 2200])
def test_search_and_compare_agree_with_dense_tf_idf(size):
    random = np.random.default_rng(size)
    counts = (random.random((size + 1, 200)) < 0.05) * random.integers(1, 4, (size + 1, 200))
    counts[:, 0] = 1
    bags = [Bag(np.flatnonzero(row).astype(np.int32), row[row > 0].astype(np.uint8)) for row in counts]
    index = TermIndex()
    for bag in bags[:-1]:
        index.put(len(index), bag)
    vectors = counts * np.log((size + 2) / ((counts[:-1] > 0).sum(axis=0) + 0.5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = vectors[:-1] @ vectors[-1]

    compared = index.compare(bags[-1], np.arange(size)).cosine

    assert compared == pytest.approx(expected, abs=0.02)
    assert index.cosines(bags[-1]) == pytest.approx(compared, abs=1e-5)
    index.put(0, bags[-1])
    counts[0] = counts[-1]
    having = [each.tolist() for each in index.having(np.array([9, 0, 5]))]
    assert having == [np.flatnonzero(counts[:-1, term]).tolist() for term in (9, 0, 5)]
    for terms in ([0], [0, 5], [9, 0, 5]):
        assert index.count_with_all(np.array(terms)) == counts[:-1, terms].all(axis=1).sum()
