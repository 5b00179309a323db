"""As in Sehra et al., each duplicate's title is compared with those of all earlier reports."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from bot.evaluation.study import Study
from models.domain.libraries import can_fit
from models.domain.rankings import PLACES
from models.domain.settings import Parameters
from models.learning.ranker import NotEnoughData
from models.papers.titles import SPACES
from models.papers.titles.amalgamation import DEPTH, amalgamate
from models.papers.titles.spaces import FittedSpace, Space
from models.papers.titles.texts import Texts
from models.state.arrays import Array, best

AMALGAMATIONS = ("tfidf+lda", "tfidf+glove", "tfidf+word2vec", "tfidf+word2vec+lda", "tfidf+glove+lda")
UNFILTERED = ", unfiltered"


@dataclass(frozen=True, slots=True)
class SearchResults:
    places: Array
    """This is the rank of the first right answer, or infinity if the list has none."""
    precisions: Array | None
    """These average precisions are None if the list is too short to hold all right answers."""
    depth: int

    @property
    def reciprocal_ranks(self) -> Array:
        return np.where(self.places <= PLACES, 1 / self.places, 0)


def average_precision(hits: Sequence[bool], right_answers: int) -> float:
    places = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(places) + 1) / places).sum() / right_answers)


def first_place(hits: Iterable[bool]) -> float:
    return next((place for place, hit in enumerate(hits, 1) if hit), np.inf)


def try_title_models(study: Study, parameters: Parameters) -> dict[str, SearchResults]:
    """Reports are added one by one, so that word weights come from earlier ones alone."""
    table, texts, repeats = study.table, Texts(), set(study.repeats.tolist())
    spaces: dict[str, Space] = {
        name: resolve_name(path)(texts, parameters) for name, path in SPACES.items() if can_fit(name)
    }
    measures = defaultdict(list)
    for position, report in enumerate(study.reports):
        if position == study.first_tested:
            _fit(spaces.values(), np.arange(position))
        words = texts.put(position, report)
        if position in repeats:
            right = [each for each in table.group_positions(report.id) if each < position]
            same_component = table.component.values[:position] == table.component.values[position]
            cosines = {name: each.cosines(words)[:position] for name, each in spaces.items()}
            for name, scores in _score(cosines, same_component).items():
                hits = np.isin(best(scores, DEPTH), right).tolist()
                measures[name].append((first_place(hits), average_precision(hits, len(right))))
        for space in spaces.values():
            space.put(position, words)
    return {name: SearchResults(np.array(rows)[:, 0], np.array(rows)[:, 1], DEPTH) for name, rows in measures.items()}


def try_replayed(study: Study, model: str) -> SearchResults:
    table = study.table
    repeat_ids = (table.ids[position] for position in study.repeats)
    rankings = study.store.suggestions.rankings.by_model("duplicates", model, repeat_ids)
    places = [first_place(each.key in table.groups.of(id) for each in ranking.candidates) for id, ranking in rankings]
    return SearchResults(np.array(places), None, PLACES)


def _fit(spaces: Iterable[Space], positions: Array) -> None:
    for space in spaces:
        if isinstance(space, FittedSpace):
            with suppress(NotEnoughData):
                space.adopt(space.job(positions)())


def _score(cosines: dict[str, Array], same_component: Array) -> dict[str, Array]:
    names = (name for name in AMALGAMATIONS if cosines.keys() >= {*name.split("+")})
    joined = {name: amalgamate([cosines[part] for part in name.split("+")]) for name in names}
    filtered = {name: each * same_component for name, each in joined.items()}
    return cosines | filtered | {name + UNFILTERED: each for name, each in joined.items()}
