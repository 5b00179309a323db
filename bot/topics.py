"""The topics that a tracker's topic models have found."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bot.errors import UserError
from bot.store.cache import CacheFile, cache_path
from bot.store.desk import Desk
from bot.store.figures import Figures
from models.arrays import best
from models.ranker import Weights
from models.rankings import TASKS
from models.reports import Person
from models.topics.topics import Topics

PEOPLE = 3


@dataclass(frozen=True, slots=True)
class Topic:
    share: float
    words: tuple[str, ...]
    people: list[tuple[Person, int]]
    """Those with the most reports whose strongest topic this is."""


def list_topics(desk: Desk, words: int) -> dict[str, list[Topic]]:
    """By model, the commonest topic first."""
    cache, figures, found = CacheFile(cache_path(desk.store.path)).of(desk.key), Figures(desk.store, desk.key), {}
    for task in TASKS:
        for model in figures.models(task):
            saved = cache.model(f"{task}/{model}")
            weights = {key.removeprefix("lda/"): array for key, array in saved[0].items()} if saved else {}
            if "topic_words" in weights:
                found[model] = list(_describe(desk, weights, words))
    if not found:
        raise UserError(
            "No topic model has been fitted. Name one, such as dretom, under `model` or `shadow`, and run the bot."
        )
    return found


def _describe(desk: Desk, weights: Weights, words: int) -> Iterator[Topic]:
    topics = Topics(weights)
    counts = weights.get("counts", np.zeros((0, len(topics.alpha))))
    sizes = counts.sum(axis=0) if len(counts) else topics.alpha
    for topic in best(sizes, len(sizes)):
        rows = best(counts[:, topic], PEOPLE)
        people = [(desk.mirror.person(str(weights["people"][row])), int(counts[row, topic])) for row in rows]
        yield Topic(float(sizes[topic] / sizes.sum()), topics.top_words(topic, words), people)
