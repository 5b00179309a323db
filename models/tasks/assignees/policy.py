from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean

import numpy as np

from models.domain.events import Assigned, Change
from models.domain.rankings import LIKELY, MOST_SHOWN, Candidate, PassedOver, Ranking, Reason, Silence
from models.domain.reports import Report, ReportId
from models.learning.calibration import Calibration
from models.state.arrays import NONE, Array, latest
from models.state.report_table import ABSENCE, State
from models.tasks.assignees.busiest import RECENT_REPORTS, usual_rates
from models.tasks.assignees.chances import UptakeModel, uptake_features
from models.tasks.assignees.features import tabulated
from models.tasks.assignees.news import DOMINANT, is_news
from models.tasks.assignees.reasons import TOPIC, WEAK, reasons_for
from models.tasks.assignees.work import work_for
from models.tasks.policy import Policy
from models.text.corpus import FEWEST_TERMS, Query

FIXES = 300
"""Scores are calibrated on this many fixes, the latest by closing time, so that slow fixes count too."""
CONSIDERED = 4
MISSED_REPORTS = 50
"""Someone has left when they have done nothing for `ABSENCE`, while at least this many reports were filed."""
OFTEN_ASSIGNED, FEWEST_ASSIGNED = 0.3, 10
"""A project assigns often if this share of the recent reports that someone took up were assigned, and this many."""

UNSEEN = 3
"""People who have not been seen yet count as if they had taken this many reports."""
ON_NOISE = 0.1
"""On spam, a flood or a report without words of its own, every chance is scaled by this."""


class AssigneePolicy(Policy):
    kept = (*Policy.kept, "uptake")
    starting_score = Calibration(slope=0.65, shift=-0.5)

    @cached_property
    def uptake(self) -> UptakeModel:
        return UptakeModel(self.table)

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        assignees = [change.assignee for change in ours if isinstance(change, Assigned)]
        return bool(assignees and assignees[-1])

    def pick(self, query: Query, ranking: Ranking) -> Ranking:
        """Pick the person most likely to take the report up, of those who are news and have a specific reason.

        Up to two others join them on the same terms, if their chance is at least `LIKELY`.
        """
        report, candidates = query.report, self._described(query, ranking)
        places, features = self._considered(query, replace(ranking, candidates=tuple(candidates)))
        if not places:
            return replace(ranking, candidates=tuple(candidates), silence="assigned" if report.assignee else "nothing")
        raw = dict(zip(places, self.uptake(features).tolist(), strict=True))
        support = _support(query, int(tabulated(query)[0].uptake.taken.sum()))
        for place, each in raw.items():
            candidates[place] = replace(candidates[place], chance=round(support * self.chance(each), 4))
        silences = self._why_unnamed(query, candidates, raw)
        order = sorted(places, key=lambda place: -raw[place])
        likeliest, allowed = order[0], [place for place in order if not silences[place]]
        if not allowed or silences[likeliest] == "default":
            is_young = self.status.lacking and silences[likeliest] in ("usual", "vague")
            silence = "record" if is_young else silences[likeliest]
            return replace(ranking, candidates=tuple(candidates), picks=(candidates[likeliest].key,), silence=silence)
        picked = [allowed[0], *(place for place in allowed[1:MOST_SHOWN] if (candidates[place].chance or 0) >= LIKELY)]
        for place in picked:
            named = candidates[place]
            private = tuple(each for each in named.reasons[:1] if each.is_private)  # Only the inbox shows it.
            candidates[place] = replace(named, reasons=private + _specific_reasons(query, named))
        picks, confidence = tuple(candidates[place].key for place in picked), fmean(raw[place] for place in picked)
        return replace(ranking, candidates=tuple(candidates), picks=picks, confidence=confidence)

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

    def _described(self, query: Query, ranking: Ranking) -> list[Candidate]:
        """Return the candidates, each with their probability, why they are passed over, and how to word them."""
        scores, may_take = np.array([each.score for each in ranking.candidates]), self._assigns_often(query)
        stated = self._calibrate(query, scores).tolist() if self.has_probabilities else [None] * len(scores)
        return [
            replace(each, probability=chance, passed_over=self._why_passed_over(query.report, each), may_take=may_take)
            for each, chance in zip(ranking.candidates, stated, strict=True)
        ]

    def _assigns_often(self, query: Query) -> bool:
        """Return whether enough of the latest reports that someone took up were assigned."""
        positions = latest(query.before, RECENT_REPORTS)
        taken = np.count_nonzero((self.table.takers_of(positions)[0] != NONE).any(axis=1))
        assigned = np.count_nonzero(self.table.takers.assigned.values[positions, 0] != NONE)
        return bool(assigned >= max(OFTEN_ASSIGNED * taken, FEWEST_ASSIGNED))

    def _why_unnamed(
        self, query: Query, candidates: Sequence[Candidate], chances: dict[int, float]
    ) -> dict[int, Silence | None]:
        """Return, for each place that has a chance, why a comment should not name that person."""
        rates = usual_rates(query)
        usual = {place: float(rates[self.table.people.find(str(candidates[place].key))]) for place in chances}

        reporter = self.table.people.find(query.report.reporter)
        is_by_dominant = reporter != NONE and rates[reporter] >= DOMINANT

        def why(place: int) -> Silence | None:
            if _says_nothing(query):
                return "nothing"
            if candidates[place].key == query.report.default_assignee:
                return "default"
            if is_by_dominant or not is_news(place, chances, usual):
                return "usual"
            return None if _specific_reasons(query, candidates[place]) else "vague"

        return {place: why(place) for place in chances}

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

    def _calibrate(self, query: Query, scores: Array) -> Array:
        """Calibrate the first person's probability. The others share the rest, and all leave room for a newcomer."""
        top = self.fits.score(scores[:1])
        rest = np.minimum(scores[1:] * (1 - top) / np.maximum(1 - scores[:1], 1e-9), top)
        stated: Array = np.concatenate([top, rest]) * _support(query, len(work_for(query).owners))
        return stated.round(4)

    def _why_passed_over(self, report: Report, candidate: Candidate) -> PassedOver | None:
        person = str(candidate.key)
        if person == report.reporter:
            return "reporter"
        if barred := self.barred(person, report.created_at):
            return barred
        if self._has_left(person, report):
            return "left"
        return None if any(reason.kind != WEAK for reason in candidate.reasons) else "unlikely"

    def _has_left(self, person: str, report: Report) -> bool:
        code = self.table.people.find(person)
        if code == NONE:
            return True
        active_at = max(self.table.active_at.values[code], self.table.seen_at.values[code])
        missed = self.table.created_at.values[-MISSED_REPORTS:]
        return bool(report.created_at - active_at > ABSENCE and (missed > active_at).sum() == MISSED_REPORTS)

    def _hits(self, mature: Array) -> int:
        """A right guess that was no news still shows that the model knows the team."""
        return int(np.count_nonzero(mature["right"]))

    def _score_sample(self, rows: Array) -> Array:
        table, positions = self.table, rows["position"]
        fixed = (table.state.values[positions] == State.FIXED.value) & ~table.mass_edited.values[positions]
        rows = rows.compress(rows["known"] & fixed)
        return rows.take(np.argsort(table.closed_at.values[rows["position"]], kind="stable")[-FIXES:])


def _specific_reasons(query: Query, candidate: Candidate) -> tuple[Reason, ...]:
    topics = tuple(reason for reason in candidate.reasons if reason.kind == TOPIC)
    return topics or reasons_for(query).specific(str(candidate.key))


def _support(query: Query, reports: int) -> float:
    """Return the share of a chance that may be stated, when it rests on this many earlier reports."""
    return (reports + 1) / (reports + 1 + UNSEEN) * (ON_NOISE if _says_nothing(query) else 1)


def _says_nothing(query: Query) -> bool:
    return query.noise is not None or query.reading.own_terms < FEWEST_TERMS
