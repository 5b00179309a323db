from abc import abstractmethod
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, ClassVar

import numpy as np

from models.domain.rankings import Example, Key
from models.domain.reports import ReportId
from models.domain.settings import Parameters
from models.learning import network
from models.learning.examples import Examples
from models.learning.features import Features
from models.learning.network import SEED, Cases, Prior
from models.learning.ranker import Learner, Weights
from models.metrics.judge import Judge
from models.state.arrays import Array
from models.state.report_table import State
from models.text.corpus import Corpus

ONE_IN = 4
"""Where most reports have no answer, one in this many of the old unanswered ones is kept for training."""


class ShortlistLearner(Learner):
    """This ranker makes a shortlist by rule and orders it with the network, or by its prior until the first fit."""

    states_probabilities = True
    uses_embeddings = True
    kept: ClassVar[tuple[str, ...]] = ("examples",)
    judge: ClassVar[type[Judge]]
    features: ClassVar[Features[Any]]
    prior: ClassVar[Prior]

    def __init__(self, corpus: Corpus, parameters: Parameters) -> None:
        super().__init__(corpus, parameters)
        self.examples = Examples(self.sample_weight)
        self.weights: Weights | None = None

    @abstractmethod
    def sample_weight(self, id: ReportId, number: int) -> int:
        """Return how many reports an old example stands for, or 0 to drop it. `number` counts arrivals."""

    @abstractmethod
    def cases(self, positions: Array) -> Cases: ...

    def answers(self, id: ReportId) -> Collection[Key]:
        known = self.judge(self.table).truth(id)
        return known.keys if known else ()

    def keep(self, id: ReportId, example: Example) -> None:
        """Call this just before the report is observed."""
        self.examples.add(id, len(self.table), example)

    def forget(self, id: ReportId) -> None:
        self.examples.forget(id)

    def job(self, positions: Array) -> Callable[[], Weights]:
        return partial(network.fit, self.prior, self.cases(positions))

    def adopt(self, weights: Weights) -> None:
        network.predict(self.prior, weights, np.zeros((1, len(self.features.names))))
        self.weights = weights

    def rerank(self, positions: Array) -> list[list[Key]]:
        examples = (self.examples[self.table.ids[position]] for position in positions)
        return [[each.keys[row] for row in np.argsort(-self.odds(each.features), kind="stable")] for each in examples]

    def odds(self, features: Array) -> Array:
        return network.predict(self.prior, self.weights, features)

    def example_positions(self) -> Array:
        """The report that is being ranked has an example, but no row yet."""
        positions = self.examples.positions()
        return positions[: positions.searchsorted(len(self.table))]

    def label(self, positions: Array, emphasis: Array, thinning: float = 1.0) -> Cases:
        """Join these reports' examples with their answers as known now."""
        ids = [self.table.ids[position] for position in positions]
        shape = len(ids), max(len(self.examples[id].keys) for id in ids)
        features = np.zeros((*shape, len(self.features.names)), np.float16)
        present, right = np.zeros(shape, bool), np.zeros(shape, bool)
        for row, id in enumerate(ids):
            example, answers = self.examples[id], self.answers(id)
            size = len(example.keys)
            features[row, :size], present[row, :size] = example.features, True
            if answers:
                right[row, :size] = [key in answers for key in example.keys]
        return Cases(features, present, right, emphasis, thinning)

    def label_with_others(self, positions: Array, answered: Array, min_age: float, ratio: float) -> Cases:
        """Label these reports and a sample of unanswered ones of the same period, closed or older than `min_age`."""
        table, kept = self.table, self.example_positions()
        created = table.created_at.values
        settled = (table.state.values[kept] != State.OPEN.value) | (created[kept] <= table.now - min_age)
        others = kept[settled & ~answered[kept] & (created[kept] >= np.quantile(created[positions], 0.02))]
        counts = np.array([self.examples.stands_for(table.ids[position]) for position in others])
        size = min(int(ratio * len(positions)), len(others))
        if not size:
            return self.label(positions, np.ones(len(positions)))
        drawn = np.random.default_rng(SEED).choice(others, size, p=counts / counts.sum())
        return self.label(np.concatenate([positions, drawn]), np.ones(len(positions) + size), counts.sum() / size)
