"""The `recent` baselines count what was given lately. The default rankers learn."""

from typing import ClassVar

import numpy as np

from models.domain.rankings import MOST_SHOWN, PLACES, Candidate, Example
from models.domain.reports import ReportId
from models.domain.settings import Parameters
from models.learning.learner import ONE_IN, ShortlistLearner
from models.learning.network import Cases, chances
from models.learning.ranker import Ranked, Ranker
from models.learning.weights import decay
from models.state.arrays import Array, best
from models.state.sorting import EditedBy
from models.tasks.routing.categories import Categories, Components, Labels
from models.tasks.routing.features import FEATURES
from models.tasks.routing.judge import UNSORTED, ComponentJudge, LabelJudge
from models.tasks.routing.reasons import reasons_for
from models.tasks.routing.regression import Regression
from models.tasks.routing.shortlist import Shortlist, past_for
from models.tasks.routing.starting import FOR_COMPONENTS, FOR_LABELS, StartingModel
from models.text.corpus import Corpus, Query

HALF_LIFE_DAYS = 90
YOUNG = 300
"""Components are ranked on a tracker with fewer reports than this, even if no one has moved a report yet."""


class Routing(Ranker):
    kind: ClassVar[type[Categories]]

    @property
    def categories(self) -> Categories:
        return self.kind(self.table)

    @property
    def is_idle(self) -> bool:
        return not self.categories.edits

    def listed(self, query: Query, codes: Array, scores: Array, explain: bool) -> list[Candidate]:
        reasons = reasons_for(query, past_for(query, self.kind), codes[:MOST_SHOWN]) if explain else []
        return [
            Candidate(self.categories.key(code), score, reasons[place] if place < len(reasons) else ())
            for place, (code, score) in enumerate(zip(codes.tolist(), scores.tolist(), strict=True))
        ]


class Recent(Routing):
    def rank(self, query: Query, explain: bool) -> Ranked:
        past = past_for(query, self.kind)
        rows, codes = past.members.rows[past.members.manual], past.members.codes[past.members.manual]
        weights = decay(past.days[rows].astype(np.float64), HALF_LIFE_DAYS) * (past.in_component[rows] + 0.001)
        scores = np.bincount(codes, weights / (weights.sum() or 1), len(self.categories))
        scores[self.categories.codes_of(query.report)] = 0
        order = best(scores, PLACES)
        return Ranked(self.listed(query, order, scores[order], explain))


class Learned(Routing, ShortlistLearner):
    features = FEATURES
    others_per_answer: ClassVar[float]
    starting: ClassVar[StartingModel]

    def regress(self, query: Query) -> Array:
        return np.zeros(len(self.categories), np.float32)

    def rank(self, query: Query, explain: bool) -> Ranked:
        shortlist = Shortlist(query, self.kind, self.regress(query))
        if not shortlist.keys:
            return Ranked([])
        features = FEATURES.tabulate(shortlist, len(shortlist.keys))
        scores = chances(self.odds(features))
        if share := self.categories.starting_share:
            scores = share * self.starting(shortlist, features) + (1 - share) * scores
        order = np.argsort(-scores, kind="stable")[:PLACES]
        candidates = self.listed(query, shortlist.codes[order], scores[order], explain)
        return Ranked(candidates, Example(tuple(shortlist.keys), features))

    def answers(self, id: ReportId) -> list[str]:
        return self.categories.given(self.table.positions[id], EditedBy.PERSON)

    def sample_weight(self, id: ReportId, number: int) -> int:
        if id in self.table.positions and self.answers(id):
            return 1
        return ONE_IN if number % ONE_IN == 0 else 0

    def training_set(self) -> Array:
        kept = self.example_positions()
        return np.compress(self.categories.manual()[kept], kept)

    def cases(self, positions: Array) -> Cases:
        return self.label_with_others(positions, self.categories.manual(), UNSORTED, self.others_per_answer)


class RecentComponents(Recent):
    kind = Components


class RecentLabels(Recent):
    kind = Labels


class LearnedComponents(Learned):
    kind, judge, others_per_answer = Components, ComponentJudge, 1.5
    starting = FOR_COMPONENTS
    prior = FEATURES.prior(
        {"given related, 1000 days": 0.8, "given component, 45 days": 0.5, "has near, 1000 days": 0.8}
        | {"usual meaning": 0.3, "named in the title": 0.5, "rate component, 1000 days": 2},
        bias=-6,
        decay=0.01,
    )

    @property
    def is_idle(self) -> bool:
        if len(self.table) >= YOUNG or not super().is_idle:
            return super().is_idle
        filed_in = (self.table.components.names[code] for code in np.unique(self.table.component.values).tolist())
        return sum(bool(component) for _, component in filed_in) < 2


class LearnedLabels(Learned):
    """Labels follow the kind of report more than its subject, which a linear classifier tells best."""

    kept = (*Learned.kept, "regression")
    kind, judge, others_per_answer = Labels, LabelJudge, 0.5
    starting = FOR_LABELS
    prior = FEATURES.prior(
        {"regression": 0.7, "log regression": 1, "given related, 1000 days": 0.4, "given component, 45 days": 0.25}
        | {"has near, 1000 days": 0.4, "usual meaning": 0.15, "named in the title": 0.4, "rate all, 1000 days": 1},
        bias=-4.5,
        decay=0.02,
    )

    def __init__(self, corpus: Corpus, parameters: Parameters) -> None:
        super().__init__(corpus, parameters)
        self.regression = Regression(corpus, self.categories)

    def regress(self, query: Query) -> Array:
        return self.regression(query)

    def keep(self, id: ReportId, example: Example) -> None:
        super().keep(id, example)
        self.regression.fit_if_due()
