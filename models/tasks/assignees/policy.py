from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from models.domain.events import Assigned, Change
from models.domain.rankings import LIKELY, MOST_SHOWN, Candidate, PassedOver, Ranking
from models.domain.reports import Report, ReportId
from models.state.arrays import NONE, Array
from models.state.report_table import ABSENCE, State
from models.tasks.assignees.chances import UptakeModel, uptake_features
from models.tasks.assignees.features import tabulated
from models.tasks.assignees.reasons import WEAK
from models.tasks.policy import Policy
from models.text.corpus import Query

FIXES = 300
"""Scores are calibrated on this many fixes, the latest by closing time, so that slow fixes count too."""
CONSIDERED = 4
MISSED_REPORTS = 50
"""Someone has left when they have done nothing for `ABSENCE`, while at least this many reports were filed."""


class AssigneePolicy(Policy):
    kept = (*Policy.kept, "uptake")

    @cached_property
    def uptake(self) -> UptakeModel:
        return UptakeModel(self.table)

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        assignees = [change.assignee for change in ours if isinstance(change, Assigned)]
        return bool(assignees and assignees[-1])

    def pick(self, query: Query, ranking: Ranking) -> Ranking:
        """Pick the person most likely to take the report up, and any others whose chance is at least `LIKELY`."""
        report, scores = query.report, np.array([candidate.score for candidate in ranking.candidates])
        stated = self._calibrate(scores).tolist() if self.has_probabilities else [None] * len(scores)
        candidates = [
            replace(candidate, probability=probability, passed_over=self._why_passed_over(report, candidate))
            for candidate, probability in zip(ranking.candidates, stated, strict=True)
        ]
        ranking = replace(ranking, candidates=tuple(candidates))
        places, features = self._considered(query, ranking)
        if not places:
            return replace(ranking, silence="assigned" if report.assignee else "nothing")
        raw = self.uptake(features)
        for place, each in zip(places, raw.tolist(), strict=True):
            candidates[place] = replace(candidates[place], chance=self.chance(each))
        first, *others = np.argsort(-raw, kind="stable")[:MOST_SHOWN].tolist()
        picked = [first, *(row for row in others if (candidates[places[row]].chance or 0) >= LIKELY)]
        picks = tuple(candidates[places[row]].key for row in picked)
        ranking = replace(ranking, candidates=tuple(candidates), picks=picks)
        if picks[0] == report.default_assignee:
            return replace(ranking, silence="default")
        return replace(ranking, confidence=float(raw[picked].mean()))

    def remember(self, query: Query, ranking: Ranking) -> None:
        super().remember(query, ranking)
        places, features = self._considered(query, ranking)
        if places:
            people = [self.table.people.find(str(ranking.candidates[place].key)) for place in places]
            self.uptake.keep(features, np.array(people))

    def forget(self, id: ReportId, position: int) -> None:
        super().forget(id, position)
        self.uptake.forget(position)

    def refit_if_due(self) -> None:
        self.uptake.fit_if_due()
        super().refit_if_due()

    def _considered(self, query: Query, ranking: Ranking) -> tuple[list[int], Array]:
        """Return the places in the ranking of the first 4 people who may be named, and their features."""
        if query.report.assignee or all(each.passed_over for each in ranking.candidates):
            return [], np.empty(0)
        shortlist, features = tabulated(query)
        rows = {key: row for row, key in enumerate(shortlist.keys)}
        listed = enumerate(ranking.candidates)
        places = [place for place, each in listed if not each.passed_over and each.key in rows][:CONSIDERED]
        shares = np.array([each.score for each in ranking.candidates])
        shares = shares if self.has_probabilities else shares / (shares.sum() or 1)
        reporter_share = sum(
            share for share, each in zip(shares, ranking.candidates, strict=True) if each.passed_over == "reporter"
        )
        theirs = features[[rows[str(ranking.candidates[place].key)] for place in places]]
        return places, uptake_features(theirs, shares[places], float(reporter_share))

    def _calibrate(self, scores: Array) -> Array:
        """Calibrate the first person's probability. The others share what is left."""
        top = self.fits.score(scores[:1])
        rest = np.minimum(scores[1:] * (1 - top) / np.maximum(1 - scores[:1], 1e-9), top)
        return np.concatenate([top, rest]).round(4)

    def _why_passed_over(self, report: Report, candidate: Candidate) -> PassedOver | None:
        person = str(candidate.key)
        if person == report.reporter:
            return "reporter"
        if barred := self.barred(person, report.created_at):
            return barred
        if person not in dict(report.owners) and self._has_left(person, report):
            return "left"
        return None if any(reason.kind != WEAK for reason in candidate.reasons) else "unlikely"

    def _has_left(self, person: str, report: Report) -> bool:
        code = self.table.people.find(person)
        if code == NONE:
            return True
        active_at = max(self.table.active_at.values[code], self.table.seen_at.values[code])
        missed = self.table.created_at.values[-MISSED_REPORTS:]
        return bool(report.created_at - active_at > ABSENCE and (missed > active_at).sum() == MISSED_REPORTS)

    def _score_sample(self, rows: Array) -> Array:
        table, positions = self.table, rows["position"]
        fixed = (table.state.values[positions] == State.FIXED.value) & ~table.mass_edited.values[positions]
        rows = rows.compress(rows["known"] & fixed)
        return rows.take(np.argsort(table.closed_at.values[rows["position"]], kind="stable")[-FIXES:])
