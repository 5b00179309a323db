"""Variational Bayes through gensim."""

import numpy as np

from models.ranker import Weights
from models.topics.documents import Collection

SEED = 1


def fit_lda(collection: Collection, topics: int, passes: int, batch: bool) -> Weights:
    """LDA with a learned asymmetric alpha; online in chunks, or in one batch a pass."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    corpus = list(Sparse2Corpus(collection.counts().T))
    model = LdaModel(
        corpus,
        num_topics=topics,
        id2word=dict(enumerate(collection.vocabulary.tolist())),
        alpha="auto",
        passes=passes,
        chunksize=len(corpus) if batch else 256,
        update_every=0 if batch else 1,
        eval_every=None,
        random_state=SEED,
        dtype=np.float64,
    )
    return {
        "vocabulary": collection.vocabulary,
        "alpha": model.alpha,
        "topic_words": model.get_topics().astype(np.float32),
    }
