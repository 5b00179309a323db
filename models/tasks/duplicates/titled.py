"""This ranker uses one or more of the title models of Sehra et al."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pkgutil import resolve_name

from models.domain.rankings import PLACES, Key
from models.domain.reports import Report
from models.domain.settings import Parameters
from models.learning.ranker import Learner, Ranked, Weights
from models.papers.titles import SPACES
from models.papers.titles.amalgamation import DEPTH, amalgamate
from models.papers.titles.spaces import FittedSpace, Job, Space
from models.papers.titles.texts import Texts, title_words
from models.state.arrays import Array, best
from models.tasks.duplicates.listing import list_candidates
from models.text.corpus import Corpus, Query


class TitleRanker(Learner):
    kept = ("texts", "spaces")
    fewest = 100
    is_slow = True

    def __init__(self, corpus: Corpus, parameters: Parameters, names: Sequence[str]) -> None:
        super().__init__(corpus, parameters)
        self.texts = Texts()
        self.spaces: dict[str, Space] = {name: resolve_name(SPACES[name])(self.texts, parameters) for name in names}
        self._fitted = {name: space for name, space in self.spaces.items() if isinstance(space, FittedSpace)}

    def read(self, report: Report) -> object:
        return Texts().put(0, report)

    def put(self, position: int, report: Report) -> None:
        words = self.texts.put(position, report)
        for space in self.spaces.values():
            space.put(position, words)

    def rank(self, query: Query, explain: bool) -> Ranked:
        scores = self._score(title_words(query.report), query.matchable, query.in_component)
        found = best(scores, DEPTH)
        return Ranked(list_candidates(query, zip(found.tolist(), scores[found].tolist(), strict=True), explain))

    def training_set(self) -> Array:
        return self.table.resolved()[: None if self._fitted else 0]

    def job(self, positions: Array) -> Callable[[], Weights]:
        return partial(_fit_each, {name: space.job(positions) for name, space in self._fitted.items()})

    def adopt(self, weights: Weights) -> None:
        for name, space in self._fitted.items():
            space.adopt({key.removeprefix(f"{name}/"): each for key, each in weights.items() if key.startswith(name)})

    def rerank(self, positions: Array) -> list[list[Key]]:
        table, orders = self.table, []
        created, components = table.created_at.values, table.component.values
        for position in positions:
            earlier = table.visible.values & (created < created[position])
            scores = self._score(self.texts.titles.words(position), earlier, components == components[position])
            orders.append([table.ids[each] for each in best(scores, PLACES)])
        return orders

    def _score(self, words: list[str], earlier: Array, in_component: Array) -> Array:
        cosines: list[Array] = [space.cosines(words) * earlier for space in self.spaces.values()]
        if len(cosines) == 1:
            return cosines[0]
        return amalgamate(cosines, in_component if self.parameters.amalgamation.filter else True)


def _fit_each(jobs: Mapping[str, Job]) -> Weights:
    return {f"{name}/{key}": array for name, job in jobs.items() for key, array in job().items()}
