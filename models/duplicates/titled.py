"""One of the models of Sehra et al., or an amalgamation of several, as a ranker of duplicates."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pkgutil import resolve_name

from models.arrays import Array, best
from models.catalogue import SPACES
from models.duplicates.listing import list_candidates
from models.ranker import Learner, Ranked, Weights
from models.rankings import PLACES, Key
from models.reports import Report
from models.settings import Parameters
from models.text.corpus import Corpus, Query
from models.titles.amalgamation import DEPTH, amalgamate
from models.titles.spaces import FittedSpace, Job, Space
from models.titles.texts import Texts, title_words


class Titled(Learner):
    fewest = 100

    def __init__(self, corpus: Corpus, parameters: Parameters, names: Sequence[str]) -> None:
        super().__init__(corpus, parameters)
        self.texts = Texts()
        self.spaces: dict[str, Space] = {name: resolve_name(SPACES[name])(self.texts, parameters) for name in names}
        self._fitted = {name: space for name, space in self.spaces.items() if isinstance(space, FittedSpace)}

    def read(self, report: Report) -> object:
        return Texts().add(report)

    def observe(self, report: Report) -> None:
        words = self.texts.add(report)
        for space in self.spaces.values():
            space.add(words)

    def rank(self, query: Query, explain: bool) -> Ranked:
        scores = self._score(title_words(query.report), query.earlier, query.in_component)
        found = best(scores, DEPTH)
        return Ranked(list_candidates(query, zip(found.tolist(), scores[found].tolist(), strict=True), explain))

    def teachers(self) -> Array:
        return self.ledger.resolved()[: None if self._fitted else 0]

    def lesson(self, positions: Array) -> Callable[[], Weights]:
        return partial(_fit_each, {name: space.lesson(positions) for name, space in self._fitted.items()})

    def adopt(self, weights: Weights) -> None:
        for name, space in self._fitted.items():
            space.adopt({key.removeprefix(f"{name}/"): each for key, each in weights.items() if key.startswith(name)})

    def rerank(self, positions: Array) -> list[list[Key]]:
        ledger, orders = self.ledger, []
        created, components = ledger.created_at.values, ledger.component.values
        for position in positions:
            earlier = ledger.visible.values & (created < created[position])
            scores = self._score(self.texts.titles.words(position), earlier, components == components[position])
            orders.append([ledger.ids[each] for each in best(scores, PLACES)])
        return orders

    def _score(self, words: list[str], earlier: Array, in_component: Array) -> Array:
        cosines: list[Array] = [space.cosines(words) * earlier for space in self.spaces.values()]
        if len(cosines) == 1:
            return cosines[0]
        return amalgamate(cosines, in_component if self.parameters.amalgamation.filter else True)


def _fit_each(jobs: Mapping[str, Job]) -> Weights:
    return {f"{name}/{key}": array for name, job in jobs.items() for key, array in job().items()}
