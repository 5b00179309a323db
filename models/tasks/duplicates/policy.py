from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Resolved
from models.domain.rankings import (
    LIKELY,
    MOST_SHOWN,
    PLACES,
    Candidate,
    Example,
    Key,
    PassedOver,
    Ranking,
    Reason,
    Silence,
)
from models.domain.reports import DAY, Report, ReportId
from models.state.arrays import Array
from models.tasks.duplicates.chances import confirmation
from models.tasks.duplicates.listing import list_candidates
from models.tasks.duplicates.reasons import citable_reasons
from models.tasks.duplicates.siblings import are_siblings, share_only_a_form
from models.tasks.duplicates.successors import successor
from models.tasks.duplicates.task import DuplicateSettings
from models.tasks.policy import RECENT, Policy
from models.text.corpus import Query
from models.text.failures import have_other_errors

SHARE_WINDOW = 2000
"""The share of reports with a comment is counted over this many."""
LEAST_SCORE = 0.01
"""A candidate with a lower score is never picked, so its text is not read."""
RUNNER_UP = 0.6
"""With probabilities, a second report is picked if it has this share of the first's confidence."""
SECOND_ADDS = 0.5
"""The second pick adds only this share of its confidence, since the two are often confirmed together."""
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
        """Pick the match most likely to be confirmed, and a close second.

        An exact match needs no target. It still counts in the record, since the target covers all that the bot says.
        """
        candidates = self._with_first_of_kind(query, ranking.candidates)
        if self.has_probabilities and candidates:
            stated = self.fits.score(np.array([each.score for each in candidates])).round(4).tolist()
            candidates = [replace(each, probability=chance) for each, chance in zip(candidates, stated, strict=True)]
        confidences: dict[int, float] = {}
        for place, candidate in enumerate(candidates[:MOST_SHOWN]):
            if candidate.score >= LEAST_SCORE:
                candidates[place], confidence = self._weigh(query, ranking.example, candidate, place)
                if not candidates[place].passed_over:
                    confidences[place] = confidence
        if not confidences:
            passed = candidates[0].passed_over if candidates else None
            return replace(ranking, candidates=tuple(candidates), silence=_SILENCES.get(passed, "nothing"))
        if query.exact_match is not None and 0 in confidences:
            picks: tuple[Key, ...] = (candidates[0].key,)
            return replace(ranking, candidates=tuple(candidates), picks=picks, confidence=confidences[0], level=1)
        first, *others = sorted(confidences, key=lambda place: -confidences[place])
        close = [
            place for place in others[: self.has_probabilities] if confidences[place] >= RUNNER_UP * confidences[first]
        ]
        confidence = confidences[first] + SECOND_ADDS * (1 - confidences[first]) * sum(
            map(confidences.__getitem__, close)
        )
        picks = tuple(candidates[place].key for place in (first, *close))
        ranking = replace(ranking, candidates=tuple(candidates), picks=picks, confidence=min(confidence, 0.99))
        return self._with_successor(query, ranking)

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

    def _weigh(
        self, query: Query, example: Example | None, candidate: Candidate, place: int
    ) -> tuple[Candidate, float]:
        """Return the candidate with its chance and citable reasons, or why it is passed over, and its confidence.

        An objection lowers the chance. It keeps the bot quiet only if the match is then less likely than not.
        """
        matched = candidate.reasons[0].report if candidate.reasons else None
        earlier = None if matched is None else query.earlier(matched)
        if self._is_cited(query, candidate.key):
            return replace(candidate, passed_over="cited"), 0
        if earlier is None:
            return replace(candidate, passed_over="unexplained"), 0
        reasons = citable_reasons(query, candidate.reasons, earlier)
        objection = _objection(query, earlier) or (None if reasons else "unexplained")
        is_exact = query.exact_match is not None and not place and not objection
        if example:
            signs = [objection] if objection else [reason.kind for reason in reasons]
            confidence = confirmation(query, example, candidate, place, signs)
            chance = self.chance(confidence)
        else:
            confidence = candidate.score
            chance = LIKELY if is_exact else self.chance(confidence)
        if objection and not (example and chance >= LIKELY):
            probability = min(candidate.probability, chance) if candidate.probability else candidate.probability
            return replace(candidate, probability=probability, passed_over=objection), 0
        if is_exact and candidate.probability is not None:
            candidate = replace(candidate, probability=max(candidate.probability, chance))
        return replace(candidate, reasons=reasons or candidate.reasons[-1:], chance=chance), confidence

    def _is_cited(self, query: Query, id: ReportId) -> bool:
        return not self.table.groups.of(id).isdisjoint([*query.references, *self.table.links.of(query.report.id)])

    def _with_successor(self, query: Query, ranking: Ranking) -> Ranking:
        """If the first pick was closed unfixed, also pick the open report that took its place."""
        listed = {each.key: each for each in ranking.candidates}
        found = successor(query, ranking.picks[0], ranking.example.keys if ranking.example else listed)
        if found is None or (id := self.table.ids[found[0]]) in ranking.picks or self._is_cited(query, id):
            return ranking
        reason = Reason("refers" if found[1] in self.table.cites.of(id) else "referred", report=found[1])
        if id not in listed and len(listed) >= PLACES:
            listed.popitem()
        listed[id] = replace(listed.get(id, Candidate(id, 0)), reasons=(reason,), state="open", passed_over=None)
        return replace(ranking, candidates=tuple(listed.values()), picks=(ranking.picks[0], id))

    def _with_first_of_kind(self, query: Query, candidates: tuple[Candidate, ...]) -> list[Candidate]:
        """Put first an open report with the same text or stack trace, whatever its score."""
        if query.exact_match is None:
            return list(candidates)
        group = self.table.groups.of(self.table.ids[query.exact_match])
        score = max(candidates[0].score, LEAST_SCORE) if candidates else LIKELY
        others = [candidate for candidate in candidates if candidate.key not in group]
        return [*list_candidates(query, [(query.exact_match, score)]), *others][:PLACES]


def _objection(query: Query, earlier: Report) -> PassedOver | None:
    """Return what speaks against two similar reports being about one thing."""
    report = query.report
    if have_other_errors(report, earlier):
        return "other error"
    if query.is_same_crash(earlier):
        return None
    has_same_form = query.has_prefilled_title and report.title.strip() == earlier.title.strip()
    return "sibling" if has_same_form or are_siblings(report, earlier) or share_only_a_form(report, earlier) else None
