"""LDA is fitted with a learned asymmetric alpha, by variational Bayes in gensim or Gibbs sampling in tomotopy."""

import numpy as np

from models.domain.settings import Fitting
from models.learning.ranker import Weights
from models.papers.topics.documents import DocumentSet
from models.state.arrays import Array

SEED = 1
CHUNK = 256
FEWEST_UPDATES = 4
"""Online inference updates at least this often in a pass, so that it stays online on a few long documents."""
ETA = 0.01
OPTIMISE_EVERY = 10


def fit_topics(collection: DocumentSet, count: int, settings: Fitting) -> Weights:
    alpha, topic_words = (_sample if settings.inference == "gibbs" else _approximate)(collection, count, settings)
    return {"vocabulary": collection.vocabulary, "alpha": alpha, "topic_words": topic_words.astype(np.float32)}


def _approximate(collection: DocumentSet, count: int, settings: Fitting) -> tuple[Array, Array]:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    corpus, online = list(Sparse2Corpus(collection.counts().T)), settings.inference == "online"
    model = LdaModel(
        corpus,
        num_topics=count,
        id2word=dict(enumerate(collection.vocabulary.tolist())),
        alpha="auto",
        passes=settings.passes,
        chunksize=min(CHUNK, len(corpus) // FEWEST_UPDATES + 1) if online else len(corpus),
        update_every=int(online),
        eval_every=None,
        random_state=SEED,
        dtype=np.float64,
    )
    return model.alpha, model.get_topics()


def _sample(collection: DocumentSet, count: int, settings: Fitting) -> tuple[Array, Array]:
    """Use one worker, since the result depends on their number."""
    import tomotopy

    model = tomotopy.LDAModel(k=count, alpha=5 / count, eta=ETA, seed=SEED)
    for text in filter(None, collection.texts()):
        model.add_doc(text)
    model.optim_interval, model.burn_in = OPTIMISE_EVERY, settings.iterations // 5
    model.train(settings.iterations, workers=1)
    columns = {word: column for column, word in enumerate(model.used_vocabs)}
    order = [columns[word] for word in collection.vocabulary.tolist()]
    return np.array(model.alpha), np.array([model.get_topic_word_dist(topic) for topic in range(count)])[:, order]
