"""When to name earlier reports, and which."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.domain.events import Change, Resolved
from models.domain.rankings import MOST_SHOWN, PLACES, Candidate, Ranking, Silence
from models.domain.reports import ReportId
from models.state.arrays import Array
from models.tasks.duplicates.judge import UNMARKED
from models.tasks.duplicates.listing import list_candidates
from models.tasks.duplicates.task import DuplicateSettings
from models.tasks.policy import Policy
from models.text.corpus import Query

RECORD = 3000
"""How many guesses are judged. Only those a month old: duplicates are marked sooner than other reports are closed."""
SHARE_RECORD = 2000
"""The share of reports that get a comment is held over this many."""
RIVALS = 500
"""A report's confidence is compared with that of this many before it."""
RUNNER_UP = 0.05
"""A second or third report is named if it is at least this likely, as a fraction of the first."""
RUNNER_UP_SCORE = 0.9
"""The same for a model that gives scores."""


class DuplicatePolicy(Policy):
    settings: DuplicateSettings
    fewest_outcomes = 100
    fewest_hits = 5

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """The earlier report was marked a duplicate of this one."""
        return any(isinstance(change, Resolved) and change.duplicate_of == id for change in theirs)

    def decide(self, query: Query, ranking: Ranking) -> Ranking:
        candidates = self._with_original(query, ranking.candidates)
        if not candidates:
            return replace(ranking, silence="nothing")
        scores = np.array([candidate.score for candidate in candidates])
        if self.probabilities:
            stated = self.calibration(scores).round(4).tolist()
            candidates = [replace(each, probability=chance) for each, chance in zip(candidates, stated, strict=True)]
        close = scores[:MOST_SHOWN] >= scores[0] * (RUNNER_UP if self.probabilities else RUNNER_UP_SCORE)
        confidence = float(scores[:MOST_SHOWN][close].sum() if self.probabilities else scores[0])
        silence = self._doubt(confidence) or self._restraint(confidence)
        named = int(close.sum())
        if silence and query.original is not None:
            silence, named = None, 1
        return replace(
            ranking,
            candidates=tuple(candidates),
            picks=tuple(candidate.key for candidate in candidates[:named]),
            confidence=confidence,
            silence=silence if self.settings.speak else "off",
        )

    def _restraint(self, confidence: float) -> Silence | None:
        """Keep the comments that the share allows for the most confident reports, and never exceed it.

        The bar rises as the allowance runs low, so that some is left for a burst of real duplicates.
        """
        spoke = self.record.latest(SHARE_RECORD - 1)["spoke"]
        allowed = self.settings.share * (len(spoke) + 1)
        left = allowed - np.count_nonzero(spoke) - 1
        if left < 0:
            return "share"
        surer = self.record.latest(RIVALS)["confidence"] > confidence
        return None if surer.mean() <= self.settings.share * min(0.5 + 10 * left / allowed, 1.05) else "share"

    def _with_original(self, query: Query, candidates: tuple[Candidate, ...]) -> list[Candidate]:
        """An open report that this one copies goes first, whatever the model thinks."""
        if query.original is None:
            return list(candidates)
        group = self.ledger.groups.of(self.ledger.ids[query.original])
        score = candidates[0].score if candidates else 0.5
        others = [candidate for candidate in candidates if candidate.key not in group]
        return [*list_candidates(query, [(query.original, score)]), *others][:PLACES]

    def _judged(self) -> Array:
        rows = self.record.visible()
        mature = self.ledger.created_at.values[rows["position"]] <= self.ledger.now - UNMARKED
        return np.compress(mature, rows)[-RECORD:]
