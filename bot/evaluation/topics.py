from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bot.common.errors import UserError
from bot.store.tracker_store import TrackerStore
from models.domain.reports import Person
from models.learning.ranker import Weights
from models.papers.topics.topics import Topics
from models.state.arrays import best
from models.tasks.engine import Engine

PEOPLE = 3


@dataclass(frozen=True, slots=True)
class Topic:
    share: float
    words: tuple[str, ...]
    people: list[tuple[Person, int]]
    """These people own the most reports whose strongest topic this is."""


def list_topics(store: TrackerStore, engine: Engine | None, words: int) -> dict[str, list[Topic]]:
    found = {}
    for model in engine.models.values() if engine else ():
        fitted_weights = (model.training and model.training.weights) or {}
        weights = {key.removeprefix("lda/"): array for key, array in fitted_weights.items()}
        if "topic_words" in weights:
            found[model.name] = list(_describe(store, weights, words))
    if not found:
        raise UserError(
            "No topic model has been fitted. Name one, such as dretom, under `model` or `shadow`, and run the bot."
        )
    return found


def _describe(store: TrackerStore, weights: Weights, words: int) -> Iterator[Topic]:
    topics = Topics(weights)
    counts = weights.get("counts", np.zeros((0, len(topics.alpha))))
    sizes = counts.sum(axis=0) if len(counts) else topics.alpha
    for topic in best(sizes, len(sizes)):
        rows = best(counts[:, topic], PEOPLE)
        people = [(store.mirror.person(str(weights["people"][row])), int(counts[row, topic])) for row in rows]
        yield Topic(float(sizes[topic] / sizes.sum()), topics.top_words(topic, words), people)
