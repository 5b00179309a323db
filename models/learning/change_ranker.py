from abc import ABC, abstractmethod
from collections.abc import Sequence

from models.domain.events import Event
from models.domain.rankings import Candidate
from models.learning.ranker import Trainable
from models.metrics.change_judge import ChangeJudge
from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.text.change_query import ChangeQuery
from models.text.corpus import Corpus


class ChangeRanker(Stateful, ABC):
    """This ranks the open reports for a merged change."""

    def __init__(self, corpus: Corpus, judge: ChangeJudge) -> None:
        self.corpus = corpus
        self.table = corpus.table

    def observe(self, event: Event) -> None:
        """Apply an event about a report, which the report table and the judge have already seen."""

    @abstractmethod
    def rank(self, query: ChangeQuery, explain: bool) -> Sequence[Candidate]:
        """Return up to ten reports, best first. A change is ranked only once, so this may keep what it saw."""


class ChangeLearner(ChangeRanker, Trainable):
    @abstractmethod
    def reciprocal_ranks(self, positions: Array) -> Array:
        """Score the present weights on these reports of the training set."""
