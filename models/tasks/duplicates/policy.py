"""When to name earlier reports, and which."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Resolved
from models.domain.rankings import LIKELY, MOST_SHOWN, PLACES, Candidate, PassedOver, Ranking
from models.domain.reports import DAY, ReportId
from models.state.arrays import Array
from models.tasks.duplicates.listing import list_candidates
from models.tasks.duplicates.reasons import telling
from models.tasks.duplicates.siblings import are_siblings
from models.tasks.duplicates.task import DuplicateSettings
from models.tasks.policy import RIVALS, Policy
from models.text.corpus import Query

SHARE_RECORD = 2000
"""The share of reports that get a comment is held over this many."""
WORTH_A_LOOK = 0.01
"""A candidate's text is not even read below this score."""
RUNNER_UP = 0.6
"""A second report is named if it scores this much of the first, for a model that gives probabilities."""
SETTLED, PROMPT_HITS = 180 * DAY, 10
"""Delays are learned from reports this old, as if this many more had been confirmed at once."""


class DuplicatePolicy(Policy):
    settings: DuplicateSettings
    fewest_outcomes = 100
    fewest_hits = 5
    ripe = 30 * DAY
    caution = 0
    least_of_target = 0.4

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """The earlier report was marked a duplicate of this one."""
        return any(isinstance(change, Resolved) and change.duplicate_of == id for change in theirs)

    def weigh(self, query: Query, ranking: Ranking) -> Ranking:
        candidates = self._with_first_of_kind(query, ranking.candidates)
        if self.probabilities and candidates:
            stated = self.calibration(np.array([each.score for each in candidates])).round(4).tolist()
            candidates = [replace(each, probability=chance) for each, chance in zip(candidates, stated, strict=True)]
        picks: list[Candidate] = []
        for place, candidate in enumerate(candidates[:MOST_SHOWN]):
            if candidate.score < (RUNNER_UP * picks[0].score if picks else WORTH_A_LOOK):
                break
            candidates[place] = candidate = self._vet(query, candidate)
            if not candidate.passed_over and len(picks) < 1 + self.probabilities:
                picks.append(candidate)
        ranking = replace(ranking, candidates=tuple(candidates))
        if not picks:
            passed = candidates[0].passed_over if candidates else None
            return replace(
                ranking, silence="cited" if passed == "cited" else "sibling" if passed == "sibling" else "nothing"
            )
        if query.first_of_kind is not None and picks[0].key == candidates[0].key:
            first = replace(picks[0], chance=max(picks[0].probability or 0, LIKELY))
            return replace(ranking, candidates=(first, *candidates[1:]), picks=(first.key,), level=1)
        chances = {each.key: self.chance(each.score) for each in picks}
        candidates = [replace(each, chance=chances.get(each.key)) for each in candidates]
        confidence = min(sum(each.score for each in picks), 0.99)
        return replace(ranking, candidates=tuple(candidates), picks=tuple(chances), confidence=confidence)

    def is_within_share(self, confidence: float) -> bool:
        """Keep the comments that the share allows for the surest reports. A likely match is never held back."""
        spoke, rivals = (
            self.predictions.latest(SHARE_RECORD - 1)["spoke"],
            self.predictions.latest(RIVALS)["confidence"],
        )
        has_room = np.count_nonzero(spoke) + 1 <= self.settings.share * (len(spoke) + 1)
        is_surest = np.count_nonzero(rivals > confidence) <= 0.95 * self.settings.share * len(rivals)
        return bool(has_room and is_surest) or self.chance(confidence) > LIKELY

    def _in_the_end(self, rows: Array) -> Array:
        """Many confirmations take months, so a young hit stands in for those to come, by how late old ones came."""
        ages = self.table.now - self.table.created_at.values[rows["position"]]
        delays = np.sort(rows["right_after"][(rows["right"] > 0) & (ages >= SETTLED)])
        arrived = (np.searchsorted(delays, ages, side="right") + PROMPT_HITS) / (len(delays) + PROMPT_HITS)
        right: Array = rows["right"] / arrived
        return right

    def _vet(self, query: Query, candidate: Candidate) -> Candidate:
        """With the reasons that a comment may give, or why it is passed over."""
        group, matched = (
            self.table.groups.of(candidate.key),
            candidate.reasons[0].report if candidate.reasons else None,
        )
        earlier = (
            None if matched is None else query.corpus.look_up(matched, max(self.table.now, query.report.created_at))
        )
        passed: PassedOver | None = None
        if group.intersection([*query.references, *self.table.links.of(query.report.id)]):
            passed = "cited"
        elif earlier and not query.is_storm_with(earlier) and are_siblings(query.report, earlier):
            passed = "sibling"
        elif earlier and (reasons := telling(query, candidate.reasons, earlier)):
            return replace(candidate, reasons=reasons)
        return replace(candidate, passed_over=passed or "unexplained")

    def _with_first_of_kind(self, query: Query, candidates: tuple[Candidate, ...]) -> list[Candidate]:
        """An open report that this one copies goes first, whatever the model thinks."""
        if query.first_of_kind is None:
            return list(candidates)
        group = self.table.groups.of(self.table.ids[query.first_of_kind])
        score = max(candidates[0].score, WORTH_A_LOOK) if candidates else LIKELY
        others = [candidate for candidate in candidates if candidate.key not in group]
        return [*list_candidates(query, [(query.first_of_kind, score)]), *others][:PLACES]
