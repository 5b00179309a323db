"""When to name people, and whom."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Assigned, Change
from models.domain.rankings import MOST_SHOWN, Candidate, PassedOver, Ranking, Silence
from models.domain.reports import Report, ReportId
from models.state.arrays import NONE, Array
from models.state.ledger import ABSENCE, State
from models.tasks.policy import Policy
from models.text.corpus import Query

RECORD = 300
"""How many of the latest fixes are judged. Taken by when they were fixed, so that slow ones count as much as quick."""
LEAST_SHARE = 0.02
"""Someone less likely than this is not worth a line."""
MISSED_REPORTS = 50
"""Someone has left when they have done nothing for `ABSENCE`, while at least this many reports were filed."""


class AssigneePolicy(Policy):
    fewest_outcomes = 50
    fewest_hits = 15

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """Someone has the report."""
        return bool([None, *(change.assignee for change in ours if isinstance(change, Assigned))][-1])

    def decide(self, query: Query, ranking: Ranking) -> Ranking:
        report = query.report
        scores = np.array([candidate.score for candidate in ranking.candidates])
        shares = scores if self.probabilities else scores / (scores.sum() or 1)
        chances = self._calibrate(scores) if self.probabilities else shares
        stated = chances.tolist() if self.probabilities else [None] * len(scores)
        candidates = tuple(
            replace(candidate, probability=probability, passed_over=self._pass_over(report, candidate, share))
            for candidate, share, probability in zip(ranking.candidates, chances, stated, strict=True)
        )
        picked = [row for row, candidate in enumerate(candidates) if not candidate.passed_over][:MOST_SHOWN]
        picks = tuple(candidates[row].key for row in picked)
        ranking = replace(ranking, candidates=candidates, picks=picks)
        if silence := self._rule_out(report, ranking):
            return replace(ranking, silence=silence)
        confidence = float(shares[picked].sum())
        return replace(ranking, confidence=confidence, silence=self._doubt(confidence))

    def _calibrate(self, scores: Array) -> Array:
        """The likeliest person's probability follows the record, and the others share what is left."""
        top = self.calibration(scores[:1])
        rest = np.minimum(scores[1:] * (1 - top) / np.maximum(1 - scores[:1], 1e-9), top)
        return np.concatenate([top, rest]).round(4)

    def _pass_over(self, report: Report, candidate: Candidate, share: float) -> PassedOver | None:
        person = str(candidate.key)
        if person == report.reporter:
            return "reporter"
        if barred := self.barred(person, report):
            return barred
        if self._has_left(person, report):
            return "left"
        return "unlikely" if share < LEAST_SHARE or not candidate.reasons else None

    def _has_left(self, person: str, report: Report) -> bool:
        code = self.ledger.people.find(person)
        if code == NONE:
            return True
        active_at = self.ledger.active_at.values[code]
        missed = self.ledger.created_at.values[-MISSED_REPORTS:]
        return bool(report.created_at - active_at > ABSENCE and (missed > active_at).sum() == MISSED_REPORTS)

    @staticmethod
    def _rule_out(report: Report, ranking: Ranking) -> Silence | None:
        if report.assignee is not None:
            return "assigned"
        if ranking.candidates and ranking.candidates[0].key == report.reporter:
            return "reporter"
        if ranking.candidates and ranking.candidates[0].key == report.default_assignee:
            return "default"
        return None if ranking.picks else "nothing"

    def _judged(self) -> Array:
        ledger, rows = self.ledger, self.record.visible()
        positions = rows["position"]
        owned = (ledger.owners(positions) != NONE) & ~ledger.preassigned.values[positions]
        rows = rows[owned & (ledger.state.values[positions] == State.FIXED)]
        latest: Array = rows[np.argsort(ledger.closed_at.values[rows["position"]], kind="stable")[-RECORD:]]
        return latest
