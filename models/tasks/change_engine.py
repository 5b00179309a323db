"""This engine runs one task's models on merged changes."""

from models.domain.changes import Mention
from models.domain.events import Event, Merged
from models.domain.rankings import Ranking
from models.learning.change_ranker import ChangeLearner, ChangeRanker
from models.learning.training import Training
from models.state.snapshots import Stateful
from models.tasks.settings import ModelSettings
from models.tasks.task import ChangeTask
from models.text.change_query import ChangeQuery
from models.text.corpus import Corpus


class ChangeEngine(Stateful):
    """The engine is idle, and observes nothing, until the first change is merged."""

    kept = ("judge", "rankers", "trainings", "is_idle")

    def __init__(self, task: ChangeTask, settings: ModelSettings, corpus: Corpus) -> None:
        self.task = task.name
        self.primary = settings.model
        self.judge = task.build_judge(corpus.table)
        self.rankers: dict[str, ChangeRanker] = {
            name: task.build_ranker(name, corpus, self.judge) for name in task.model_names(settings)
        }
        learners = {name: each for name, each in self.rankers.items() if isinstance(each, ChangeLearner)}
        self.trainings = {name: Training(each, each.reciprocal_ranks) for name, each in learners.items()}
        self.is_idle = True

    def add(self, change: Merged, named: list[Mention]) -> None:
        self.is_idle = False
        self.judge.add(change, named)

    def rank(self, query: ChangeQuery) -> list[Ranking]:
        """Rank the open reports for the change that was added last."""
        return [
            Ranking(self.task, name, tuple(ranker.rank(query, name == self.primary)), shadow=name != self.primary)
            for name, ranker in self.rankers.items()
        ]

    def observe(self, event: Event) -> None:
        if not self.is_idle:
            self.judge.observe(event)
            for ranker in self.rankers.values():
                ranker.observe(event)
