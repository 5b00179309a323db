"""When to name a component or a label in a comment, if the user wants that at all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Labelled, Moved
from models.domain.rankings import Ranking
from models.domain.reports import ReportId, is_settled_by
from models.tasks.policy import Policy
from models.tasks.routing.judge import UNSORTED
from models.text.corpus import Query

FALL_OFF = 0.8
"""The record calibrates the first name's chance. The others follow their share of its score, to this power."""


class RoutingPolicy(Policy):
    ripe = UNSORTED

    def weigh(self, query: Query, ranking: Ranking) -> Ranking:
        """What no longer exists is left out altogether."""
        report = query.report
        candidates = [
            each
            for each in ranking.candidates
            if not self.barred(each.key, report.created_at) and not is_settled_by(str(each.key), report.labels)
        ]
        if self.probabilities and candidates:
            scores = np.array([each.score for each in candidates])
            stated = self.calibration(scores[:1]) * (scores / max(scores[0], 1e-9)) ** FALL_OFF
            candidates = [
                replace(each, probability=round(p, 4)) for each, p in zip(candidates, stated.tolist(), strict=True)
            ]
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
