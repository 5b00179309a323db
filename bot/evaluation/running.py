"""This module spreads an evaluation's fits over the processor's cores."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Protocol

from bot.common.errors import UserError
from bot.common.progress import progress
from bot.common.workers import workers
from bot.config.schema import Config
from bot.evaluation import duplicates, people
from bot.evaluation.duplicates import SearchResults
from bot.evaluation.people import Variant
from bot.evaluation.study import SLICES, Study
from bot.replay.running import replay
from bot.store.tracker_store import TrackerStore
from bot.triage.triage import Triage
from models.domain.libraries import GET_GENSIM, can_fit
from models.domain.settings import Inference, TopicSettings
from models.papers.titles import SPACES
from models.state.arrays import Array
from models.tasks.registry import TASKS

log = logging.getLogger(__name__)

MOST_WORKERS = 8
TITLES_COST, FIT_COST = 0.3, 0.02
"""These rough shares of the replay's time estimate the time left. `FIT_COST` is for a fit on all reports."""


class Opened(Protocol):
    @property
    def store(self) -> TrackerStore: ...

    def triage_of(self, tasks: Iterable[str]) -> Triage: ...


Opener = Callable[[Config], Opened]
_studies: dict[Path, Study] = {}


@dataclass(frozen=True)
class Plan:
    tasks: tuple[str, ...]
    topics: tuple[int, ...]
    thetas: tuple[float, ...]
    inferences: tuple[Inference, ...]
    least_reports: int


@dataclass(frozen=True)
class Results:
    people: dict[Variant, dict[int, Array]]
    """These are reciprocal ranks by run. Every model has the same cases, and the bot's own come first."""
    duplicates: dict[str, SearchResults]


def run_plan(config: Config, plan: Plan, opener: Opener) -> Results:
    """The replay is the longest job, so it starts first; then the runs with the most to train on.

    `opener` gives each process its own way into the configuration's database.
    """
    _check_libraries(plan)
    source = opener, config
    study = _load_study(*source)
    possible = range(1, SLICES) if "assignees" in plan.tasks else ()
    runs = [run for run in possible if all(map(len, study.split(run, plan.least_reports)))]
    tests_duplicates = "duplicates" in plan.tasks and len(study.repeats) > 0
    if not runs and not tests_duplicates:
        return Results({}, {})
    with workers(min(os.cpu_count() or 1, MOST_WORKERS)) as pool:
        replayed = pool.submit(_replay, *source, plan.tasks)
        titles = []
        if tests_duplicates:
            titles.append(pool.submit(_in_worker, source, duplicates.try_title_models, config.parameters))
        fits = {
            pool.submit(_in_worker, source, people.try_topic_model, run, plan.least_reports, *model, plan.thetas): run
            for run, model in product(reversed(runs), _topic_models(config, plan))
        }
        costs = dict.fromkeys(titles, TITLES_COST) | {job: FIT_COST * run / SLICES for job, run in fits.items()}
        _await(study, replayed, costs)
    runs = [run for run in runs if all(job.result() for job, its in fits.items() if its == run)]
    ranks: dict[Variant, dict[int, Array]] = defaultdict(dict)
    for model, run in product(TASKS["assignees"].model_names(config.task("assignees")), runs):
        ranks[Variant(model)][run] = people.try_replayed(study, run, plan.least_reports, model)
    for job, run in sorted(fits.items(), key=lambda fit: fit[1]):
        for variant, each in job.result().items() if run in runs else ():
            ranks[variant][run] = each
    models = TASKS["duplicates"].model_names(config.task("duplicates")) if tests_duplicates else ()
    ours = {model: duplicates.try_replayed(study, model) for model in models}
    return Results(dict(ranks), ours | (titles[0].result() if titles else {}))


def _await(study: Study, replayed: Future[None], costs: dict[Future[Any], float]) -> None:
    """Wait for all jobs, and show progress. The replay costs 1, and is followed report by report."""
    pending = {replayed, *costs}
    with progress("Evaluating", f"of {len(pending)} jobs") as update:
        while pending:
            done, pending = wait(pending, 1, FIRST_EXCEPTION)
            for job in done:
                job.result()
            spent = study.store.suggestions.count() / len(study.table)
            spent += sum(costs[job] for job in costs.keys() - pending)
            update(len(costs) + 1 - len(pending), spent / (1 + sum(costs.values())))


def _check_libraries(plan: Plan) -> None:
    inferences = plan.inferences if "assignees" in plan.tasks else ()
    if inferences and not any(map(can_fit, inferences)):
        raise UserError(f"That inference needs gensim, which this Python does not have. Choose gibbs, or {GET_GENSIM}.")
    methods = [*inferences, *(SPACES if "duplicates" in plan.tasks else ())]
    if lacking := ", ".join(each for each in methods if not can_fit(each)):
        log.warning("Left out, since this Python has no gensim: %s. For all the models, %s.", lacking, GET_GENSIM)


def _topic_models(config: Config, plan: Plan) -> list[tuple[TopicSettings, bool]]:
    """Each pair's flag is true for an author-topic model."""
    families = ((config.parameters.dretom, False), (config.parameters.dratom, True))
    return [
        (settings.model_copy(update={"topics": topics, "inference": inference}), by_author)
        for (settings, by_author), inference, topics in product(families, plan.inferences, plan.topics)
        if can_fit(inference)
    ]


def _load_study(opener: Opener, config: Config) -> Study:
    if config.database not in _studies:
        _studies[config.database] = Study(opener(config).store, config.people)
    return _studies[config.database]


def _in_worker(source: tuple[Opener, Config], job: Callable[..., Any], *arguments: Any) -> Any:
    return job(_load_study(*source), *arguments)


def _replay(opener: Opener, config: Config, tasks: tuple[str, ...]) -> None:
    replay(opener(config).triage_of(tasks))
