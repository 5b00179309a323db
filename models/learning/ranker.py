from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.domain.rankings import Candidate, Example, Key
from models.domain.reports import Report, ReportId
from models.domain.settings import Parameters
from models.metrics.judge import Judge
from models.metrics.outcomes import reciprocal_rank
from models.state.arrays import Array
from models.state.report_table import ReportTable
from models.state.snapshots import Stateful
from models.text.corpus import Corpus, Query

Weights = dict[str, Array]
"""A fitted model is plain arrays, so that it is stored without pickling."""


class NotEnoughData(Exception):
    """The reports hold nothing to learn from yet."""


@dataclass(frozen=True, slots=True)
class Ranked:
    candidates: Sequence[Candidate]
    """The best comes first. There is one more than is listed, in case the reporter is among them."""
    example: Example | None = None


class Ranker(Stateful, ABC):
    states_probabilities = False
    uses_embeddings = False

    def __init__(self, corpus: Corpus, parameters: Parameters) -> None:
        self.parameters = parameters
        self.corpus = corpus
        self.table = corpus.table

    @property
    def is_idle(self) -> bool:
        """An idle ranker is skipped, because the tracker has not yet shown anything of the kind that it ranks."""
        return False

    def read(self, report: Report) -> object:
        """Parse the report, if the ranker has its own parser, so that bad text raises before any state changes."""
        return None

    def put(self, position: int, report: Report) -> None:
        """Add or replace a report's text. Most rankers need only the report table and the corpus."""

    def forget(self, id: ReportId) -> None:
        """Drop anything else that is kept of a hidden report."""

    @abstractmethod
    def rank(self, query: Query, explain: bool) -> Ranked:
        """Rank candidates for a report, changing nothing. Reasons may be left out unless `explain` is set."""


class Trainable(ABC):
    """A trainable model is fitted on resolved reports, whatever it ranks for."""

    fewest = 20
    """The model is not fitted on fewer reports than this."""
    is_slow = False
    """A daemon runs a slow fit in a process of its own."""
    table: ReportTable

    @abstractmethod
    def training_set(self) -> Array:
        """Return the positions of all resolved reports that can be learned from."""

    @abstractmethod
    def job(self, positions: Array) -> Callable[[], Weights]:
        """Return a self-contained function that fits on these reports, even in another process."""

    @abstractmethod
    def adopt(self, weights: Weights) -> None:
        """Rank with these weights from now on. If this raises, the ranker is unchanged."""


class Learner(Ranker, Trainable):
    def keep(self, id: ReportId, example: Example) -> None:
        """Keep what `rank` saw, to learn from it once the outcome is known."""

    @abstractmethod
    def rerank(self, positions: Array) -> list[list[Key]]:
        """Order past reports' candidates with the present weights, to compare two sets of weights."""

    def reciprocal_ranks(self, judge: Judge, positions: Array) -> Array:
        """Score the present weights on those of these past reports that have an answer."""
        truths = {position: judge.truth(self.table.ids[position]) for position in positions}
        answers = {position: known.keys for position, known in truths.items() if known and known.keys}
        orders = self.rerank(np.array(list(answers), int))
        return np.array([reciprocal_rank(order, right) for order, right in zip(orders, answers.values(), strict=True)])
