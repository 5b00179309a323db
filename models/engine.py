"""One tracker's models together: they observe events and turn a report into a suggestion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from models.catalogue import build
from models.ledger import Ledger
from models.ranker import Learner, Ranker
from models.rankings import PLACES, TASKS, Example, Ranking, Suggestion, Task
from models.reports import Event, Filed, Report, ReportId
from models.settings import Parameters
from models.speaking.duplicates import DuplicatesGate
from models.speaking.gate import Gate, Targets
from models.speaking.people import Barred, PeopleGate
from models.speaking.record import Guess
from models.text.corpus import Corpus, Query
from models.training import Training


@dataclass(frozen=True, slots=True)
class Memo:
    """What one model carries forward from having ranked a report."""

    guess: Guess
    example: Example | None


@dataclass(frozen=True)
class Lane:
    """One model at work on one task. Without a gate it runs in shadow."""

    task: Task
    name: str
    ranker: Ranker
    gate: Gate | None
    training: Training | None

    def rank(self, query: Query) -> Ranking:
        ranked = self.ranker.rank(query, explain=self.gate is not None)
        version = self.training.version if self.training else 0
        has_reporter = any(candidate.key == query.report.reporter for candidate in ranked.candidates[:PLACES])
        ranking = Ranking(self.task, self.name, tuple(ranked.candidates[: PLACES + has_reporter]), version)
        if self.gate is None:
            return replace(ranking, shadow=True, example=ranked.example)
        self.gate.review_if_due()
        return replace(self.gate.decide(query, ranking), example=ranked.example)

    def remember(self, memo: Memo) -> None:
        if self.gate:
            self.gate.remember(memo.guess)
        if self.training and memo.example:
            self.training.learner.keep(memo.guess.id, memo.example)


class Engine:
    def __init__(
        self,
        models: Mapping[Task, Sequence[str]],
        targets: Mapping[Task, Targets],
        parameters: Parameters,
        barred: Barred = lambda key, report: None,
    ) -> None:
        """The first of a task's models is heard; the others run in shadow."""
        self.ledger = Ledger()
        self.corpus = Corpus(self.ledger)
        self.lanes: list[Lane] = []
        for task in TASKS:
            for place, name in enumerate(models[task]):
                ranker = build(task, name, self.corpus, parameters)
                gate = None if place else self._gate(task, ranker, targets[task], barred)
                training = Training(task, ranker) if isinstance(ranker, Learner) else None
                self.lanes.append(Lane(task, name, ranker, gate, training))

    @property
    def uses_embeddings(self) -> bool:
        return any(lane.ranker.uses_embeddings for lane in self.lanes)

    def prepare(self, report: Report) -> None:
        """Do all the reading that observing the report takes. If its text makes anything raise, it is here."""
        self.corpus.query(report).vector()
        for lane in self.lanes:
            lane.ranker.read(report)

    def observe(self, event: Event) -> set[ReportId]:
        """Returns the reports whose outcome may have changed."""
        touched = self.ledger.observe(event)
        if isinstance(event, Filed):
            self.corpus.add(event.report)
            for lane in self.lanes:
                lane.ranker.observe(event.report)
        for gate, id in product(filter(None, (lane.gate for lane in self.lanes)), touched):
            gate.record.revise(id)
        return touched

    def suggest(self, report: Report) -> Suggestion:
        """What the models make of a report. It joins the record only through `remember`."""
        query = self.corpus.query(report)
        return Suggestion(report.id, tuple(lane.rank(query) for lane in self.lanes))

    def remember(self, memos: Sequence[Memo]) -> None:
        for lane, memo in zip(self.lanes, memos, strict=True):
            lane.remember(memo)

    def _gate(self, task: Task, ranker: Ranker, targets: Targets, barred: Barred) -> Gate:
        if task == "assignees":
            return PeopleGate(self.ledger, targets, ranker.states_probabilities, barred)
        return DuplicatesGate(self.ledger, targets, ranker.states_probabilities)


def memos_of(suggestion: Suggestion) -> list[Memo]:
    return [Memo(Guess.of(suggestion.id, ranking), ranking.example) for ranking in suggestion.rankings]
