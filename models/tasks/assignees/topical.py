"""These rankers use the topic models of Atzberger, Schneider et al."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from models.domain.rankings import EXPLAINED, PLACES, Candidate, Key, Reason
from models.domain.reports import Report
from models.domain.settings import Parameters
from models.learning.ranker import Learner, Ranked, Weights
from models.papers.topics.documents import Documents, count_words, paper_words
from models.papers.topics.expertise import Expertise, fit_expertise
from models.state.arrays import Array, best
from models.tasks.assignees.reasons import TOPIC
from models.text.corpus import Corpus, Query

LEAST_COUNT = 5
LARGEST_SHARE = 0.2
TOPIC_WORDS = 3


class TopicRanker(Learner):
    kept = ("documents",)
    fewest = 100
    is_slow = True
    by_author = True
    section: str
    """This field of `Parameters` holds the model's settings."""

    def __init__(self, corpus: Corpus, parameters: Parameters) -> None:
        super().__init__(corpus, parameters)
        self.settings = getattr(parameters, self.section)
        self.documents = Documents()
        self.fitted: Expertise | None = None

    @abstractmethod
    def score(self, fitted: Expertise, mixtures: Array) -> Array:
        """Return a matrix of reports by people."""

    def read(self, report: Report) -> list[str]:
        return paper_words(report)

    def put(self, position: int, report: Report) -> None:
        self.documents.put(position, self.read(report))

    def rank(self, query: Query, explain: bool) -> Ranked:
        if (fitted := self.fitted) is None:
            return Ranked([])
        counts = count_words(paper_words(query.report), fitted.topics.columns)
        mixture = fitted.topics.of(counts)
        scores, candidates = self.score(fitted, mixture)[0], []
        for place, row in enumerate(best(scores, PLACES + 1)):
            reasons = _reasons(fitted, row, mixture[0], counts.indices) if explain and place < EXPLAINED else ()
            candidates.append(Candidate(fitted.people[row], float(scores[row]), reasons))
        return Ranked(candidates)

    def training_set(self) -> Array:
        return self.table.fixed()

    def job(self, positions: Array) -> Callable[[], Weights]:
        owners = np.array([self.table.people.names[code] for code in self.table.owners(positions)])
        collection = self.documents.collect(positions, LEAST_COUNT, LARGEST_SHARE)
        return partial(fit_expertise, collection, owners, self.settings, self.by_author)

    def adopt(self, weights: Weights) -> None:
        self.fitted = Expertise.load(weights)

    def rerank(self, positions: Array) -> list[list[Key]]:
        if (fitted := self.fitted) is None:
            return [[] for _ in positions]
        scores = self.score(fitted, fitted.topics.of(self.documents.counts(fitted.topics.columns, positions)))
        return [[fitted.people[row] for row in best(each, PLACES)] for each in scores]


class Dretom(TopicRanker):
    section, by_author = "dretom", False

    def score(self, fitted: Expertise, mixtures: Array) -> Array:
        return fitted.by_affinity(mixtures, fitted.best_theta if self.settings.theta == "auto" else self.settings.theta)


class Dratom(Dretom):
    section, by_author = "dratom", True


class DratomBayes(TopicRanker):
    section = "dratom_bayes"

    def score(self, fitted: Expertise, mixtures: Array) -> Array:
        return fitted.by_bayes(mixtures)


class Drasim(TopicRanker):
    section = "drasim"

    def score(self, fitted: Expertise, mixtures: Array) -> Array:
        return fitted.by_closeness(mixtures, self.settings.distance)


def _reasons(fitted: Expertise, row: int, mixture: Array, words: Array) -> tuple[Reason, ...]:
    """Cite the report's topic in which the person has the largest share, named by the report's own words."""
    totals = fitted.counts.sum(axis=0)
    topic = int((mixture * fitted.counts[row] / np.maximum(totals, 1)).argmax())
    if not len(words) or not fitted.counts[row, topic]:
        return ()
    named = fitted.topics.top_words(topic, TOPIC_WORDS, among=words)
    return (Reason(TOPIC, int(fitted.counts[row, topic]), int(totals[topic]), words=named),)
