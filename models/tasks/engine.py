"""The engine runs one tracker's models, and turns a report into a suggestion."""

from collections.abc import Callable, Mapping
from functools import partial

from models.domain.changes import Mention
from models.domain.events import Event, Extended, Filed, Hidden, Merged, Revised
from models.domain.rankings import PLACES, ChangeSuggestion, Key, PassedOver, Ranking, SecondLook, Suggestion
from models.domain.reports import Report, ReportId
from models.domain.settings import Parameters
from models.learning.ranker import Learner, Ranker
from models.learning.training import Training
from models.metrics.judge import Judge
from models.state.report_table import ReportTable
from models.state.snapshots import Stateful
from models.tasks.change_engine import ChangeEngine
from models.tasks.policy import Policy
from models.tasks.registry import CHANGE_TASKS, TASKS
from models.tasks.settings import ModelSettings, TaskSettings
from models.text.change_query import ChangeQuery, reports_named
from models.text.corpus import Corpus, Embed, LookUp, Query, no_embedding

FULL_GIST = 500
"""A description of this many characters fills the embedding model's window, so additions leave its vector alone."""


class TaskModel(Stateful):
    """This holds a ranker, its training and its policy. A shadow model has no policy, and is only scored."""

    kept = ("ranker", "policy", "training")

    def __init__(self, task: str, name: str, ranker: Ranker, judge: Judge, policy: Policy | None) -> None:
        self.task = task
        self.name = name
        self.ranker = ranker
        self.policy = policy
        self.training = None
        if isinstance(ranker, Learner):
            self.training = Training(ranker, partial(ranker.reciprocal_ranks, judge))

    def rank(self, query: Query, again: bool = False) -> Ranking:
        ranked = self.ranker.rank(query, explain=self.policy is not None)
        version = self.training.version if self.training else 0
        has_reporter = any(candidate.key == query.report.reporter for candidate in ranked.candidates[:PLACES])
        candidates = tuple(ranked.candidates[: PLACES + has_reporter])
        ranking = Ranking(self.task, self.name, candidates, version, self.policy is None, example=ranked.example)
        if self.policy:
            ranking = (self.policy.decide_again if again else self.policy.decide)(query, ranking)
        return ranking


class Engine(Stateful):
    """The engine's state depends only on the events and their order."""

    kept = ("table", "corpus", "models", "changes")

    def __init__(
        self,
        settings: Mapping[str, TaskSettings],
        parameters: Parameters,
        barred: Callable[[str, Key, float], PassedOver | None] = lambda task, key, at: None,
        embed: Embed = no_embedding,
        look_up: LookUp = lambda id, at: None,
        change_settings: Mapping[str, ModelSettings] | None = None,
    ) -> None:
        """`settings` has the tasks that rank for a report, and `change_settings` those that rank for a change."""
        self.table = ReportTable()
        self.corpus = Corpus(self.table, embed, look_up)
        self.judges = {name: TASKS[name].build_judge(self.table) for name in settings}
        self.policies: dict[str, Policy] = {}
        self.models: dict[str, TaskModel] = {}
        for task, judge in self.judges.items():
            for name in TASKS[task].model_names(settings[task]):
                ranker = TASKS[task].build_ranker(name, self.corpus, parameters)
                policy = None
                if name == settings[task].model:
                    policy = TASKS[task].policy_class(judge, settings[task], ranker, partial(barred, task))
                    self.policies[task] = policy
                self.models[f"{task}/{name}"] = TaskModel(task, name, ranker, judge, policy)
        self.changes = {
            task: ChangeEngine(CHANGE_TASKS[task], each, self.corpus) for task, each in (change_settings or {}).items()
        }
        self._named: list[Mention] = []
        """The latest change names these reports."""

    @property
    def trainings(self) -> list[tuple[str, str, Training]]:
        """Return the task, name and training of every model that is fitted."""
        of_reports = [(each.task, each.name, each.training) for each in self.models.values() if each.training]
        return of_reports + [
            (task, *each) for task, engine in self.changes.items() for each in engine.trainings.items()
        ]

    @property
    def uses_embeddings(self) -> bool:
        return any(model.ranker.uses_embeddings for model in self.models.values())

    def is_idle(self, task: str) -> bool:
        """Return whether the task's primary model is skipped, for want of anything to learn from."""
        return not any(model.task == task and model.policy for model in self._active_models())

    def read(self, event: Event) -> Query | None:
        """Read the event's text, if it has any. This may run ahead of `observe`, in the same order.

        Any error that a report's text can cause is raised here.
        """
        if isinstance(event, Hidden):
            self.corpus.boilerplate.forget(event.id)
        if not (isinstance(event, Filed | Extended) or (isinstance(event, Revised) and event.reworded)):
            return None
        for model in self.models.values():
            model.ranker.read(event.report)
        is_appended = isinstance(event, Extended) and not event.rewritten and len(event.report.body) > FULL_GIST
        return self.corpus.prepare(event.report, keeps_vector=is_appended)

    def triage(self, query: Query) -> Suggestion:
        """Rank a report that is about to be observed, and remember how, to learn from its outcome."""
        models = self._active_models()
        for model in models:
            if model.policy:
                model.policy.refit_if_due()
        suggestion = Suggestion(query.report.id, tuple(model.rank(query) for model in models))
        if query.noise:
            return suggestion
        for model, ranking in zip(models, suggestion.rankings, strict=True):
            if model.policy:
                model.policy.remember(query, ranking)
            if isinstance(model.ranker, Learner) and ranking.example:
                model.ranker.keep(suggestion.id, ranking.example)
        return suggestion

    def rank_change(self, change: Merged) -> ChangeSuggestion:
        """Rank the open reports for the change that was just observed, and remember how, to learn from it."""
        query = ChangeQuery(self.corpus, change, self._named)
        return ChangeSuggestion(change.id, tuple(each for task in self.changes.values() for each in task.rank(query)))

    def look_again(self, event: Extended, query: Query) -> SecondLook | None:
        """Rank a report again if it is untriaged and its reporter added details. Call this before `observe`."""
        if not (event.is_own and self.table.is_new(event.id) and (event.rewritten or query.says_more())):
            return None
        had_spoken = any(policy.has_spoken(event.id) for policy in self.policies.values())
        rankings = tuple(model.rank(query, again=True) for model in self._active_models() if model.policy)
        for ranking in () if query.noise else rankings:
            self.policies[ranking.task].remember_again(event.id, ranking)
        return SecondLook(Suggestion(event.id, rankings), event.position, had_spoken)

    def consult(self, report: Report) -> Suggestion:
        """Rank a report with the primary models, without changing any state."""
        query = Query(self.corpus, report, keeps_vector=report.id in self.table.positions)
        return Suggestion(report.id, tuple(model.rank(query) for model in self._active_models() if model.policy))

    def observe(self, event: Event, query: Query | None) -> set[ReportId]:
        """Apply an event, with the query that `read` gave. Return the reports whose outcome may have changed."""
        hidden = self.table.positions.get(event.id) if isinstance(event, Hidden) else None
        touched = self.table.observe(event)
        self.corpus.merges.credit(self.table.people)
        if isinstance(event, Merged) and (event.by or event.is_from_clone):
            self.corpus.merges.add(event, self.table.people.find(event.by))
        elif hidden is not None:
            self._index(hidden, None)
            for model in self.models.values():
                model.ranker.forget(event.id)
            for policy in self.policies.values():
                policy.forget(event.id, hidden)
        elif (query or isinstance(event, Filed)) and event.id in self.table.positions:
            self._index(self.table.positions[event.id], query)
        for policy in self.policies.values():
            policy.update_outcomes(touched)
        if isinstance(event, Merged) and self.changes:
            self._named = reports_named(event, self.table)
        for engine in self.changes.values():
            if isinstance(event, Merged):
                engine.add(event, self._named)
            else:
                engine.observe(event)
        return touched

    def _active_models(self) -> list[TaskModel]:
        return [model for model in self.models.values() if not model.ranker.is_idle]

    def _index(self, position: int, query: Query | None) -> None:
        self.corpus.put(position, query)
        for model in self.models.values():
            model.ranker.put(position, query.report if query else Report("", 0, ""))
