"""A policy decides whether a ranking is worth a comment, from how its earlier predictions turned out.

1. `pick` chooses the candidates to name, and gives them a raw *confidence*.
2. A calibration turns the confidence into the *chance* that the picks will be confirmed.
3. The *level* is the precision to expect if the bot commented whenever it was at least this confident.
4. The bot comments if the level reaches the user's precision target.

The level does not depend on the target, so one run shows how any other target would have done.
Deciding must not change the saved state, since the site also asks for decisions, at any time.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, ClassVar

import numpy as np

from models.domain.events import Change
from models.domain.rankings import Key, PassedOver, Ranking
from models.domain.reports import DAY, ReportId
from models.learning.calibration import Calibration
from models.learning.ranker import Ranker
from models.metrics.judge import Judge
from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.tasks.predictions import Prediction, PredictionTable
from models.tasks.settings import TaskSettings
from models.text.corpus import Query

REFIT_EVERY = 25
"""The calibrations are fitted again after this many reports or a week, and daily while the record is too short."""
RECENT = 1500
"""A confidence is compared with those of this many earlier reports."""
SECOND_LOOKS = 2000
FULL_WEIGHT_FROM = 0.9
"""Predictions above this quantile of confidence have full weight in a fit. Lower ones have less."""
SHORT_TERM_SPEEDUP, SHORT_TERM_MARGIN = 12, 1.5
"""The short-term fit forgets 12 times as fast. It lowers a level if it is worse by over 1.5 standard errors."""
_UNFITTED = Calibration()

Barred = Callable[[Key, float], PassedOver | None]
"""This returns why a candidate may not be named on a report of that time, or None."""


@dataclass(frozen=True, slots=True)
class PolicyStatus:
    """The field names are keys of `status --json`."""

    outcomes: int = 0
    lacking: int = 0
    """The policy needs this many more mature predictions before it may comment."""
    lacking_hits: int = 0
    """It also needs this many more that were confirmed."""
    threshold: float | None = None
    """This is the lowest recent confidence that reaches the target."""
    ceiling: float | None = None
    """This is the highest target that 2% of the recent reports reach."""


@dataclass(frozen=True, slots=True)
class Calibrations:
    """`score` maps a ranker's score to the probability of a right answer. The others map a confidence to a chance."""

    score: Calibration = _UNFITTED
    long_term: Calibration = _UNFITTED
    short_term: Calibration = _UNFITTED
    second_look: Calibration = _UNFITTED


class Policy(Stateful):
    kept: ClassVar[tuple[str, ...]] = ("predictions", "second_looks", "_recent", "_since_fit", "_fitted_at")
    fewest_outcomes = 50
    fewest_hits = 10
    mature_age = 21 * DAY
    """A prediction is mature, and counts, once its report is this old. Hits show sooner than misses."""
    half_life = 1200
    """A prediction's weight in a fit halves after this many later ones."""
    caution = 0.25
    """A level is lowered by this many standard errors."""
    least_share_of_target = 0.65
    """A comment's own chance must be at least this share of the target, however well the others do."""

    starting_score: ClassVar[Calibration] = _UNFITTED
    """Scores are calibrated by this, which many trackers have in common, until the tracker has a record of its own."""

    def __init__(self, judge: Judge, settings: TaskSettings, ranker: Ranker, barred: Barred) -> None:
        self.table = judge.table
        self.settings = settings
        self.has_probabilities = ranker.states_probabilities
        self.barred = barred
        self.predictions = PredictionTable(judge)
        self.second_looks = PredictionTable(judge)
        """These predictions were made after the reporter added details, on reports with no comment yet."""
        self.fits = Calibrations(self.starting_score)
        self.status = PolicyStatus(0, self.fewest_outcomes, self.fewest_hits)
        self._recent: Array = np.zeros(0)
        """These are the recent confidences at the last fit, highest first."""
        self._curve: tuple[Array, Array] | None = None
        self._since_fit = 0
        self._fitted_at = -np.inf

    def pick(self, query: Query, ranking: Ranking) -> Ranking:
        """Set the ranking's `picks` and `confidence`, or its `silence`. Set `level` to comment whatever the target."""
        if not ranking.candidates:
            return replace(ranking, silence="nothing")
        return replace(ranking, picks=(ranking.candidates[0].key,), confidence=ranking.candidates[0].score)

    def is_within_share(self, confidence: float) -> bool:
        """Return whether one more comment fits the limit on the share of reports that get one."""
        return True

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """Return whether changes to the report (`ours`) or to one that it names (`theirs`) make a line pointless."""
        return False

    def decide(self, query: Query, ranking: Ranking) -> Ranking:
        """Return the ranking with its picks, and with a `silence` if there is to be no comment."""
        ranking = self.pick(query, ranking)
        if query.noise:
            return replace(ranking, picks=(), confidence=None, level=None, silence=query.noise)
        if not ranking.silence and ranking.level is None and ranking.confidence is not None:
            ranking = self._apply_target(ranking, ranking.confidence)
        return ranking if self.settings.speak else replace(ranking, silence="off")

    def _apply_target(self, ranking: Ranking, confidence: float) -> Ranking:
        """Set the `level`, and a `silence` if outcomes are too few, the level is too low or the share is spent."""
        if self.status.lacking or self.status.lacking_hits:
            return replace(ranking, silence="record")
        level, allowed = self._level(confidence), self.is_within_share(confidence)
        ranking = replace(ranking, level=level if allowed else None)
        if level < self.settings.precision:
            return replace(ranking, silence="unsure")
        return ranking if allowed else replace(ranking, silence="share")

    def decide_again(self, query: Query, ranking: Ranking) -> Ranking:
        """Decide after the reporter added details. A first comment must also reach the target by its own chance."""
        ranking, id = self.decide(query, ranking), query.report.id
        if ranking.silence == "off" or self.has_spoken(id):
            return ranking
        if any(self.predictions.judge.confirms(id, key) for key in ranking.picks):
            return replace(ranking, picks=(), confidence=None, silence="overtaken")
        confidence = None if ranking.level == 1 else ranking.confidence
        if confidence is not None and self.fits.second_look(np.array(confidence)) < self.settings.precision:
            return replace(ranking, silence=ranking.silence or "unsure")
        return ranking

    def has_spoken(self, id: ReportId) -> bool:
        return self.predictions.has_spoken(id) or self.second_looks.has_spoken(id)

    def remember_again(self, id: ReportId, ranking: Ranking) -> None:
        """Record the ranking as a second look, unless an earlier prediction for the report called for a comment."""
        if not self.has_spoken(id):
            self.second_looks.add(Prediction.of(id, ranking))
            self.second_looks.update_outcome(id)

    def update_outcomes(self, ids: Iterable[ReportId]) -> None:
        for id in ids:
            self.predictions.update_outcome(id)
            self.second_looks.update_outcome(id)

    def chance(self, confidence: float) -> float:
        return round(float(self.fits.long_term(np.array(confidence))), 4)

    def remember(self, query: Query, ranking: Ranking) -> None:
        self.predictions.add(Prediction.of(query.report.id, ranking))
        self._since_fit += 1

    def forget(self, id: ReportId, position: int) -> None:
        self.predictions.forget(id)
        self.second_looks.forget(id)

    def refit_if_due(self) -> None:
        days = 1 if self.status.lacking or self.status.lacking_hits else 7
        if self._since_fit >= REFIT_EVERY or self.table.now - self._fitted_at >= days * DAY:
            self._since_fit, self._fitted_at = 0, self.table.now
            self.fits, self.status = self._fit()
            self._recent, self._curve = self._recent_confidences(), None

    def assess(self) -> PolicyStatus:
        """Return the status as of now, without changing the policy."""
        fits, status = self._fit()
        recent = self._recent_confidences()
        if status.lacking or status.lacking_hits or not len(recent):
            return status
        levels = self._levels(fits, recent)
        reaching = recent[levels >= self.settings.precision]
        threshold = float(reaching.min()) if len(reaching) else None
        return replace(status, threshold=threshold, ceiling=float(np.quantile(levels, 0.98)))

    def snapshot(self) -> Any:
        return super().snapshot(), astuple(self.fits), astuple(self.status)

    def restore(self, state: Any) -> None:
        own, fits, status = state
        super().restore(own)
        self.fits, self.status = Calibrations(*(Calibration(*each) for each in fits)), PolicyStatus(*status)

    def _score_sample(self, rows: Array) -> Array:
        """Return an unbiased sample of the rows, on which to calibrate the first candidate's score."""
        return self._mature(rows.compress(rows["known"]))

    def _mature(self, rows: Array) -> Array:
        return np.compress(self.table.created_at.values[rows["position"]] <= self.table.now - self.mature_age, rows)

    def _fit(self) -> tuple[Calibrations, PolicyStatus]:
        rows = self.predictions.visible()
        scored, mature = self._score_sample(_having("score", rows)), self._mature(rows)
        score = self.starting_score
        if self.has_probabilities:
            score = Calibration.fit(scored["score"], scored["first_right"], start=score)
        picked = _having("confidence", mature)
        confidences, ages, right = picked["confidence"], np.arange(len(picked))[::-1], self._outcomes_to_fit(picked)
        weights = _fit_weights(confidences)
        long_term = Calibration.fit(confidences, right, weights * np.exp2(-ages / self.half_life))
        short_weights = weights * np.exp2(-ages * SHORT_TERM_SPEEDUP / self.half_life)
        short_term = Calibration.fit(confidences, right, short_weights, long_term)
        again = _having("confidence", self._mature(self.second_looks.visible()[-SECOND_LOOKS:]))
        second_look = Calibration.fit(again["confidence"], again["right"], _fit_weights(again["confidence"]), long_term)
        lacking = max(self.fewest_outcomes - len(mature), 0)
        lacking_hits = max(self.fewest_hits - self._hits(mature), 0)
        return Calibrations(score, long_term, short_term, second_look), PolicyStatus(len(mature), lacking, lacking_hits)

    def _hits(self, mature: Array) -> int:
        """Count the confirmed predictions that go toward `fewest_hits`."""
        return int(np.count_nonzero(_having("confidence", mature)["right"]))

    def _outcomes_to_fit(self, rows: Array) -> Array:
        """Return the share of each row's picks that were right. A task may scale it up for late confirmations."""
        right: Array = rows["right"]
        return right

    def _recent_confidences(self) -> Array:
        confidences = self.predictions.latest(RECENT)["confidence"]
        return np.sort(confidences[~np.isnan(confidences)])[::-1].copy()

    def _level(self, confidence: float) -> float:
        """Interpolate on the precision curve: the recent confidences in rising order, each with its level."""
        if self._curve is None:
            recent = self._recent if len(self._recent) else np.zeros(1)
            self._curve = recent[::-1].copy(), self._levels(self.fits, recent)[::-1].copy()
        limit = float(self.fits.long_term(np.array(confidence))) / self.least_share_of_target
        return min(float(np.interp(confidence, *self._curve)), limit)

    def _levels(self, fits: Calibrations, confidences: Array) -> Array:
        """Return each confidence's level, from the mean chance of those at least as high. Pass the highest first."""
        mean, error = fits.long_term.running_means(confidences)
        short_mean, short_error = fits.short_term.running_means(confidences)
        last_tie = np.searchsorted(-confidences, -confidences, side="right") - 1
        levels = np.minimum(mean - self.caution * error, short_mean + SHORT_TERM_MARGIN * short_error)[last_tie]
        limited: Array = np.minimum(levels, fits.long_term(confidences) / self.least_share_of_target)
        return limited.clip(0, 1)


def _having(field: str, rows: Array) -> Array:
    return rows.compress(~np.isnan(rows[field]))


def _fit_weights(confidences: Array) -> Array:
    """Return each prediction's weight in a fit, which is lower for a low confidence."""
    weights: Array = np.minimum(confidences / np.quantile(np.append(confidences, 1), FULL_WEIGHT_FROM), 1) ** 2
    return weights
