"""The interface of every model, for any task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from models.domain.rankings import Candidate, Example, Key
from models.domain.reports import Report, ReportId
from models.domain.settings import Parameters
from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.text.corpus import Corpus, Query

Weights = dict[str, Array]
"""A fitted model as plain arrays, so that it is stored without pickling."""


class NotEnoughData(Exception):
    """The reports hold nothing to learn from, as yet."""


@dataclass(frozen=True, slots=True)
class Ranked:
    candidates: Sequence[Candidate]
    """Best first; one more than is listed, in case the reporter is among them."""
    example: Example | None = None


class Ranker(Stateful, ABC):
    """Ranks from the ledger and corpus that all of a tracker's rankers share, and from what it keeps itself."""

    states_probabilities = False
    uses_embeddings = False

    def __init__(self, corpus: Corpus, parameters: Parameters) -> None:
        self.parameters = parameters
        self.corpus = corpus
        self.table = corpus.table

    @property
    def is_idle(self) -> bool:
        """Whether the tracker has shown nothing of what it ranks. It is then not asked, and costs nothing."""
        return False

    def read(self, report: Report) -> object:
        """What a ranker with a reader of its own makes of a text. It changes nothing."""
        return None

    def put(self, position: int, report: Report) -> None:
        """Take in the next report's text, or replace one's. Most rankers need only the ledger and the corpus."""

    def forget(self, id: ReportId) -> None:
        """Drop whatever else it keeps of a hidden report."""

    @abstractmethod
    def rank(self, query: Query, explain: bool) -> Ranked:
        """Rank candidates for a report, changing nothing. Reasons may be left out unless `explain` is set."""


class Learner(Ranker):
    """A ranker with weights that are fitted again as the window slides."""

    fewest = 20
    """It is not fitted on fewer reports than this."""
    is_slow = False
    """Whether a fit takes long enough to be worth another process."""

    def keep(self, id: ReportId, example: Example) -> None:
        """Hold on to what `rank` saw, to learn from it once the outcome is known."""

    @abstractmethod
    def training_set(self) -> Array:
        """Positions of all the resolved reports that it could learn from."""

    @abstractmethod
    def job(self, positions: Array) -> Callable[[], Weights]:
        """The fitting on these reports, as a job that holds all it needs and can run in another process."""

    @abstractmethod
    def adopt(self, weights: Weights) -> None:
        """Rank with these weights from now on. If it raises, the ranker is as it was."""

    @abstractmethod
    def rerank(self, positions: Array) -> list[list[Key]]:
        """How the present weights order the candidates of past reports, to compare two sets of weights."""
