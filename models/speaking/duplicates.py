"""When to name earlier reports, and which."""

from dataclasses import replace
from itertools import islice

import numpy as np

from models.duplicates.listing import list_candidates
from models.outcomes import UNMARKED, Truth, truth
from models.rankings import MOST_SHOWN, PLACES, Candidate, Ranking, Silence
from models.speaking.gate import Gate, Standing
from models.speaking.record import Guess
from models.text.corpus import Query

RECORD = 3000
"""How many guesses are judged. Only those a month old: duplicates are marked sooner than other reports are closed."""
SHARE_RECORD = 500
"""The share of reports that get a comment is held over this many."""
RUNNER_UP = 0.2
"""A second or third report is named if it is at least this likely, as a fraction of the first."""
RUNNER_UP_SCORE = 0.9
"""The same for a model that gives scores."""


class DuplicatesGate(Gate):
    fewest_outcomes = 100
    fewest_hits = 5
    _share_threshold = 0.0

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
            silence=silence if self.targets.speak else "off",
        )

    def review(self) -> Standing:
        recent = [guess.confidence or 0.0 for guess in islice(reversed(self.guesses), SHARE_RECORD)]
        self._share_threshold = float(np.quantile(recent, 1 - self.targets.share)) if recent else 0.0
        return super().review()

    def _restraint(self, confidence: float) -> Silence | None:
        """Keep the comments that the share allows for the most confident reports, and never exceed it."""
        recent = [guess.spoke for guess in islice(reversed(self.guesses), SHARE_RECORD - 1)]
        within = sum(recent) + 1 <= self.targets.share * (len(recent) + 1)
        return None if within and confidence >= self._share_threshold else "share"

    def _with_original(self, query: Query, candidates: tuple[Candidate, ...]) -> list[Candidate]:
        """An open report that this one copies goes first, whatever the model thinks."""
        if query.original is None:
            return list(candidates)
        group = self.ledger.groups.of(self.ledger.ids[query.original])
        score = candidates[0].score if candidates else 0.5
        others = [candidate for candidate in candidates if candidate.key not in group]
        return [*list_candidates(query, [(query.original, score)]), *others][:PLACES]

    def _judged(self) -> list[tuple[Guess, Truth]]:
        ledger = self.ledger
        created, cutoff = ledger.created_at.values, ledger.now - UNMARKED
        visible = ((guess, ledger.positions.get(guess.id)) for guess in reversed(self.guesses))
        mature = (guess for guess, position in visible if position is not None and created[position] <= cutoff)
        return [(guess, known) for guess in islice(mature, RECORD) if (known := truth("duplicates", ledger, guess.id))]
