from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Resolved
from models.domain.rankings import LIKELY, MOST_SHOWN, PLACES, Candidate, PassedOver, Ranking, Silence
from models.domain.reports import DAY, ReportId
from models.state.arrays import Array
from models.tasks.duplicates.listing import list_candidates
from models.tasks.duplicates.reasons import citable_reasons
from models.tasks.duplicates.siblings import are_siblings
from models.tasks.duplicates.task import DuplicateSettings
from models.tasks.policy import RECENT, Policy
from models.text.corpus import Query

SHARE_WINDOW = 2000
"""The share of reports with a comment is counted over this many."""
LEAST_SCORE = 0.01
"""A candidate with a lower score is never picked, so its text is not read."""
RUNNER_UP = 0.6
"""With probabilities, a second report is picked if it has this share of the first's score."""
SETTLED, PROMPT_HITS = 180 * DAY, 10
"""Delays are learned from reports 180 days old, plus 10 imagined hits that were confirmed at once."""
_SILENCES: dict[PassedOver | None, Silence] = {"cited": "cited", "sibling": "sibling"}


class DuplicatePolicy(Policy):
    settings: DuplicateSettings
    fewest_outcomes = 100
    fewest_hits = 5
    mature_age = 30 * DAY
    caution = 0
    least_share_of_target = 0.4

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """Return whether a report that the line names was closed as a duplicate of this one."""
        return any(isinstance(change, Resolved) and change.duplicate_of == id for change in theirs)

    def pick(self, query: Query, ranking: Ranking) -> Ranking:
        """Pick the best citable candidate and, with probabilities, a close second. An exact match needs no target."""
        candidates = self._with_first_of_kind(query, ranking.candidates)
        if self.has_probabilities and candidates:
            stated = self.fits.score(np.array([each.score for each in candidates])).round(4).tolist()
            candidates = [replace(each, probability=chance) for each, chance in zip(candidates, stated, strict=True)]
        picks: list[Candidate] = []
        for place, candidate in enumerate(candidates[:MOST_SHOWN]):
            if candidate.score < (RUNNER_UP * picks[0].score if picks else LEAST_SCORE):
                break
            candidates[place] = candidate = self._check(query, candidate)
            if not candidate.passed_over and len(picks) < 1 + self.has_probabilities:
                picks.append(candidate)
        ranking = replace(ranking, candidates=tuple(candidates))
        if not picks:
            passed = candidates[0].passed_over if candidates else None
            return replace(ranking, silence=_SILENCES.get(passed, "nothing"))
        if query.exact_match is not None and picks[0].key == candidates[0].key:
            first = replace(picks[0], chance=max(picks[0].probability or 0, LIKELY))
            return replace(ranking, candidates=(first, *candidates[1:]), picks=(first.key,), level=1)
        chances = {each.key: self.chance(each.score) for each in picks}
        candidates = [replace(each, chance=chances.get(each.key)) for each in candidates]
        confidence = min(sum(each.score for each in picks), 0.99)
        return replace(ranking, candidates=tuple(candidates), picks=tuple(chances), confidence=confidence)

    def is_within_share(self, confidence: float) -> bool:
        """Spend the allowed share on the most confident reports. A likely match is never held back."""
        spoke = self.predictions.latest(SHARE_WINDOW - 1)["spoke"]
        recent = self.predictions.latest(RECENT)["confidence"]
        has_room = np.count_nonzero(spoke) + 1 <= self.settings.share * (len(spoke) + 1)
        is_surest = np.count_nonzero(recent > confidence) <= 0.95 * self.settings.share * len(recent)
        return bool(has_room and is_surest) or self.chance(confidence) > LIKELY

    def _outcomes_to_fit(self, rows: Array) -> Array:
        """Scale up a young report's hit, since many confirmations take months and are still to come."""
        ages = self.table.now - self.table.created_at.values[rows["position"]]
        delays = np.sort(rows["right_after"][(rows["right"] > 0) & (ages >= SETTLED)])
        arrived = (np.searchsorted(delays, ages, side="right") + PROMPT_HITS) / (len(delays) + PROMPT_HITS)
        right: Array = rows["right"] / arrived
        return right

    def _check(self, query: Query, candidate: Candidate) -> Candidate:
        """Give the candidate its citable reasons, or say why it is passed over."""
        group, now = self.table.groups.of(candidate.key), max(self.table.now, query.report.created_at)
        matched = candidate.reasons[0].report if candidate.reasons else None
        earlier = None if matched is None else query.corpus.look_up(matched, now)
        passed: PassedOver | None = None
        if group.intersection([*query.references, *self.table.links.of(query.report.id)]):
            passed = "cited"
        elif earlier and not query.is_same_crash(earlier) and are_siblings(query.report, earlier):
            passed = "sibling"
        elif earlier and (reasons := citable_reasons(query, candidate.reasons, earlier)):
            return replace(candidate, reasons=reasons)
        return replace(candidate, passed_over=passed or "unexplained")

    def _with_first_of_kind(self, query: Query, candidates: tuple[Candidate, ...]) -> list[Candidate]:
        """Put first an open report with the same text or stack trace, whatever its score."""
        if query.exact_match is None:
            return list(candidates)
        group = self.table.groups.of(self.table.ids[query.exact_match])
        score = max(candidates[0].score, LEAST_SCORE) if candidates else LIKELY
        others = [candidate for candidate in candidates if candidate.key not in group]
        return [*list_candidates(query, [(query.exact_match, score)]), *others][:PLACES]
