from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Labelled, Moved
from models.domain.rankings import Ranking
from models.domain.reports import ReportId, is_ruled_out
from models.tasks.policy import Policy
from models.tasks.routing.judge import UNSORTED
from models.text.corpus import Query

FALL_OFF = 0.8
"""Only the first probability is calibrated. The others follow their share of the first score, to this power."""


class RoutingPolicy(Policy):
    mature_age = UNSORTED

    def pick(self, query: Query, ranking: Ranking) -> Ranking:
        """Drop the categories that no longer exist, or that the report's labels rule out. Pick the first one left."""
        report = query.report
        candidates = [
            each
            for each in ranking.candidates
            if not self.barred(each.key, report.created_at) and not is_ruled_out(str(each.key), report.labels)
        ]
        if self.has_probabilities and candidates:
            scores = np.array([each.score for each in candidates])
            stated = self.fits.score(scores[:1]) * (scores / max(scores[0], 1e-9)) ** FALL_OFF
            candidates = [
                replace(each, probability=round(p, 4)) for each, p in zip(candidates, stated.tolist(), strict=True)
            ]
        ranking = replace(ranking, candidates=tuple(candidates))
        if candidates and candidates[0].reasons:
            return super().pick(query, ranking)
        return replace(ranking, silence="nothing")


class ComponentPolicy(RoutingPolicy):
    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        return any(isinstance(change, Moved) for change in ours)


class LabelPolicy(RoutingPolicy):
    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        return any(isinstance(change, Labelled) and change.added and change.by for change in ours)
