"""This follows the protocol of Atzberger, Schneider et al. Each function returns one run's reciprocal ranks."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from bot.evaluation.study import Study
from models.domain.settings import Distance, TopicSettings
from models.learning.ranker import NotEnoughData
from models.metrics.outcomes import reciprocal_rank
from models.papers.topics.expertise import Expertise, fit_expertise, reciprocal_ranks
from models.state.arrays import Array
from models.tasks.assignees.topical import LARGEST_SHARE, LEAST_COUNT


@dataclass(frozen=True, slots=True)
class Variant:
    """A variant is a model with its settings. `option` is a theta or a distance."""

    model: str
    inference: str = ""
    topics: int = 0
    option: str = ""

    def __str__(self) -> str:
        theta = f"θ={self.option}" if self.model in ("dretom", "dratom") else self.option
        return " ".join(filter(None, (self.model, self.inference, f"K={self.topics}" if self.topics else "", theta)))


def try_topic_model(
    study: Study, run: int, least_reports: int, settings: TopicSettings, by_author: bool, thetas: tuple[float, ...]
) -> dict[Variant, Array]:
    """One fit serves every theta, and every formula that rests on that kind of model."""
    (train, test), table = study.split(run, least_reports), study.table
    try:
        collection = study.documents.collect(train, LEAST_COUNT, LARGEST_SHARE)
    except NotEnoughData:
        return {}
    names = np.array(table.people.names)
    fitted = Expertise.load(fit_expertise(collection, names[table.owners(train)], settings, by_author))
    mixtures = fitted.topics.of(study.documents.counts(fitted.topics.columns, test))
    blends = {"auto": fitted.best_theta} | {f"{theta:g}": theta for theta in thetas}
    family = "dratom" if by_author else "dretom"
    scores = {(family, name): fitted.by_affinity(mixtures, theta) for name, theta in blends.items()}
    if by_author:
        scores["dratom-bayes", ""] = fitted.by_bayes(mixtures)
        scores |= {("drasim", distance): fitted.by_closeness(mixtures, distance) for distance in get_args(Distance)}
    owners = np.searchsorted(fitted.people, names[table.owners(test)])
    return {
        Variant(model, settings.inference, settings.topics, option): reciprocal_ranks(each, owners)
        for (model, option), each in scores.items()
    }


def try_replayed(study: Study, run: int, least_reports: int, model: str) -> Array:
    """Score a replay's rankings, leaving out people with fewer than `least_reports` training reports."""
    (train, test), table = study.split(run, least_reports), study.table
    counted = {table.people.names[code] for code in np.unique(table.owners(train))}
    rankings = study.store.suggestions.rankings.by_model("assignees", model, (table.ids[position] for position in test))
    lists = ([each.key for each in ranking.candidates if each.key in counted] for _, ranking in rankings)
    owners = (table.people.names[code] for code in table.owners(test))
    return np.array([reciprocal_rank(keys, [owner]) for keys, owner in zip(lists, owners, strict=True)])
