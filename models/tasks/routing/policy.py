"""When to name a component or a label in a comment, if the user wants that at all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Labelled, Moved
from models.domain.rankings import Ranking
from models.domain.reports import ReportId
from models.tasks.policy import Policy
from models.tasks.routing.judge import UNSORTED
from models.text.corpus import Query


class RoutingPolicy(Policy):
    ripe = UNSORTED

    def weigh(self, query: Query, ranking: Ranking) -> Ranking:
        """What no longer exists is left out altogether."""
        candidates = [each for each in ranking.candidates if not self.barred(each.key, query.report.created_at)]
        if self.probabilities and candidates:
            stated = self.calibration(np.array([each.score for each in candidates])).round(4).tolist()
            candidates = [replace(each, probability=chance) for each, chance in zip(candidates, stated, strict=True)]
        ranking = replace(ranking, candidates=tuple(candidates))
        return (
            super().weigh(query, ranking)
            if candidates and candidates[0].reasons
            else replace(ranking, silence="nothing")
        )


class ComponentPolicy(RoutingPolicy):
    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        return any(isinstance(change, Moved) for change in ours)


class LabelPolicy(RoutingPolicy):
    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        return any(isinstance(change, Labelled) and change.added and change.by for change in ours)
