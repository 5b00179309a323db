"""Spreading an evaluation's fits over the processor's cores."""

import logging
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from bot.config.schema import Config
from bot.errors import UserError
from bot.evaluation import duplicates, people
from bot.evaluation.duplicates import Found
from bot.evaluation.people import Variant
from bot.evaluation.study import SLICES, Study, load_study
from bot.progress import progress
from bot.replay import replay
from bot.store.desk import Desk
from models.arrays import Array
from models.catalogue import SPACES
from models.rankings import Task
from models.settings import Inference, TopicSettings
from models.topics.libraries import GET_GENSIM, can_fit

log = logging.getLogger(__name__)

MOST_WORKERS = 8


@dataclass(frozen=True)
class Plan:
    tasks: tuple[Task, ...]
    topics: tuple[int, ...]
    thetas: tuple[float, ...]
    inferences: tuple[Inference, ...]
    least_reports: int


@dataclass(frozen=True)
class Results:
    people: dict[Variant, dict[int, Array]]
    """Reciprocal ranks by run. Every model has the same cases; ours come first."""
    duplicates: dict[str, Found]


def run_plan(desk: Desk, config: Config, plan: Plan) -> Results:
    """The replay is the longest job, so it starts first; then the runs with the most to train on."""
    _tell_what_is_left_out(plan)
    source = desk.store.path, desk.key, config.people.model_dump_json()
    study = load_study(*source)
    runs = [
        run
        for run in range(1, SLICES)
        if "assignees" in plan.tasks and all(map(len, study.split(run, plan.least_reports)))
    ]
    seeks = "duplicates" in plan.tasks and len(study.repeats) > 0
    if not runs and not seeks:
        return Results({}, {})
    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS), multiprocessing.get_context("spawn"))
    try:
        replayed = pool.submit(_in_worker, source, _replay, config)
        titles = [pool.submit(_in_worker, source, duplicates.try_title_models, config.parameters)] if seeks else []
        fits = {
            pool.submit(_in_worker, source, people.try_topic_model, run, plan.least_reports, *model, plan.thetas): run
            for run, model in product(reversed(runs), _topic_models(config, plan))
        }
        with progress("Evaluating", "jobs") as update:
            for count, job in enumerate(as_completed(jobs := [replayed, *titles, *fits]), 1):
                job.result()
                update(count, count / len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    runs = [run for run in runs if all(job.result() for job, its in fits.items() if its == run)]
    ranks: dict[Variant, dict[int, Array]] = defaultdict(dict)
    for model, run in product(config.assignees.models, runs):
        ranks[Variant(model)][run] = people.try_replayed(study, run, plan.least_reports, model)
    for job, run in sorted(fits.items(), key=lambda fit: fit[1]):
        for variant, each in job.result().items() if run in runs else ():
            ranks[variant][run] = each
    ours = {model: duplicates.try_replayed(study, model) for model in config.duplicates.models if seeks}
    return Results(dict(ranks), ours | (titles[0].result() if titles else {}))


def _tell_what_is_left_out(plan: Plan) -> None:
    inferences = plan.inferences if "assignees" in plan.tasks else ()
    if inferences and not any(map(can_fit, inferences)):
        raise UserError(f"That inference needs gensim, which this Python does not have. Choose gibbs, or {GET_GENSIM}.")
    methods = [*inferences, *(SPACES if "duplicates" in plan.tasks else ())]
    if lacking := ", ".join(each for each in methods if not can_fit(each)):
        log.warning("Left out, since this Python has no gensim: %s. For all the models, %s.", lacking, GET_GENSIM)


def _topic_models(config: Config, plan: Plan) -> list[tuple[TopicSettings, bool]]:
    """The settings of each fit, and whether it is an author-topic model."""
    families = ((config.parameters.dretom, False), (config.parameters.dratom, True))
    return [
        (settings.model_copy(update={"topics": topics, "inference": inference}), by_author)
        for (settings, by_author), inference, topics in product(families, plan.inferences, plan.topics)
        if can_fit(inference)
    ]


def _in_worker(source: tuple[Path, str, str], job: Callable[..., Any], *arguments: Any) -> Any:
    return job(load_study(*source), *arguments)


def _replay(study: Study, config: Config) -> None:
    replay(study.desk, config, quiet=True)
