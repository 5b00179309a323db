"""Whether a ranking is worth a comment, judged from the record of earlier ones.

A task's policy picks what a comment would name, with a confidence. The record turns that into a chance, and into a
level: how often the bot would be right if it spoke whenever it was at least this sure. It speaks if the level reaches
the user's target. The level does not depend on the target, so one run tells how any other target would have done.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, ClassVar

import numpy as np

from models.domain.events import Change
from models.domain.rankings import Key, PassedOver, Ranking, Silence
from models.domain.reports import DAY, ReportId
from models.learning.calibration import Calibration
from models.learning.ranker import Ranker
from models.metrics.judge import Judge
from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.tasks.predictions import Prediction, PredictionTable
from models.tasks.settings import TaskSettings
from models.text.corpus import Query

REVIEW_EVERY = 25
"""The record is gone through again after this many reports, or a day."""
RIVALS = 1500
"""A report's confidence is compared with that of this many before it."""
SECOND_LOOKS = 2000
SUREST = 0.9
"""Guesses above this quantile of confidence count fully in the calibration, and others less and less."""
SUDDEN, ALARM = 12, 1.5
"""The record is also read at a half-life this many times shorter, and believed if it is worse by that many errors."""

Barred = Callable[[Key, float], PassedOver | None]
"""Why this may not be named on a report of that time, from what the tracker, triagers and the configuration say."""


@dataclass(frozen=True, slots=True)
class PolicyStatus:
    """Where a policy stands after a look at the record."""

    outcomes: int = 0
    lacking: int = 0
    """How many more outcomes it needs before it may speak."""
    lacking_hits: int = 0
    """How many more of them must have borne it out."""
    threshold: float | None = None
    """The least confidence that reaches the target. None if no recent report's did."""
    ceiling: float | None = None
    """The highest target that one in fifty of the recent reports reached."""


@dataclass(frozen=True, slots=True)
class Fits:
    stated: Calibration = Calibration()  # noqa: RUF009 - frozen
    """From the first candidate's score to its probability of being the right answer."""
    steady: Calibration = Calibration()  # noqa: RUF009
    """From a confidence to the chance that the comment is borne out."""
    sudden: Calibration = Calibration()  # noqa: RUF009
    second: Calibration = Calibration()  # noqa: RUF009
    """Like `steady`, for a second look."""


class Policy(Stateful):
    """Unless a task says otherwise, it names the first candidate."""

    kept: ClassVar[tuple[str, ...]] = ("predictions", "second_predictions", "_rivals", "_unreviewed", "_reviewed_at")
    fewest_outcomes = 50
    fewest_hits = 10
    ripe = 21 * DAY
    """A guess counts once its report is this old, since some outcomes come sooner than others."""
    half_life = 1200
    """In guesses."""
    caution = 0.25
    """A level is stated this many standard errors low."""
    least_of_target = 0.65
    """However well the others do, a comment's own chance must be this share of the target."""

    def __init__(self, judge: Judge, settings: TaskSettings, ranker: Ranker, barred: Barred) -> None:
        self.table = judge.table
        self.settings = settings
        self.probabilities = ranker.states_probabilities
        self.barred = barred
        self.predictions = PredictionTable(judge)
        self.second_predictions = PredictionTable(judge)
        """Of second looks at reports on which it had been silent."""
        self.fits = Fits()
        self.standing = PolicyStatus(0, self.fewest_outcomes, self.fewest_hits)
        self._rivals: Array = np.zeros(0)
        """The recent confidences as of the last review, the highest first."""
        self._ladder: tuple[Array, Array] | None = None
        """They, rising, and their levels."""
        self._unreviewed = 0
        self._reviewed_at = -np.inf

    def weigh(self, query: Query, ranking: Ranking) -> Ranking:
        """Give the ranking its picks and their confidence; or a level, to say them regardless; or a silence."""
        if not ranking.candidates:
            return replace(ranking, silence="nothing")
        return replace(ranking, picks=(ranking.candidates[0].key,), confidence=ranking.candidates[0].score)

    def is_within_share(self, confidence: float) -> bool:
        return True

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """Whether a line has lost its point, by what has happened to the report and to any report that it names."""
        return False

    def decide(self, query: Query, ranking: Ranking) -> Ranking:
        """Nothing changes."""
        ranking = self.weigh(query, ranking)
        if query.noise:
            return replace(ranking, picks=(), confidence=None, level=None, silence=query.noise)
        silence: Silence | None = ranking.silence
        if not silence and ranking.level is None and ranking.confidence is not None:
            if self.standing.lacking or self.standing.lacking_hits:
                silence = "record"
            else:
                level = self._level(ranking.confidence)
                allowed = self.is_within_share(ranking.confidence)
                silence = "unsure" if level < self.settings.precision else None if allowed else "share"
                ranking = replace(ranking, level=level if allowed else None)
        return replace(ranking, silence=silence if self.settings.speak else "off")

    def decide_again(self, query: Query, ranking: Ranking) -> Ranking:
        """No surer comments make up for what a second look newly says, so each must reach the target alone."""
        ranking, id = self.decide(query, ranking), query.report.id
        if ranking.silence == "off" or self.has_spoken(id):
            return ranking
        if any(self.predictions.judge.confirms(id, key) for key in ranking.picks):
            return replace(ranking, picks=(), confidence=None, silence="overtaken")
        if ranking.confidence is not None and self.fits.second(np.array(ranking.confidence)) < self.settings.precision:
            return replace(ranking, silence=ranking.silence or "unsure")
        return ranking

    def has_spoken(self, id: ReportId) -> bool:
        return self.predictions.has_spoken(id) or self.second_predictions.has_spoken(id)

    def remember_again(self, id: ReportId, ranking: Ranking) -> None:
        if not self.has_spoken(id):
            self.second_predictions.add(Prediction.of(id, ranking))
            self.second_predictions.revise(id)

    def revise(self, ids: Iterable[ReportId]) -> None:
        for id in ids:
            self.predictions.revise(id)
            self.second_predictions.revise(id)

    def calibration(self, scores: Array) -> Array:
        return self.fits.stated(scores)

    def chance(self, confidence: float) -> float:
        return round(float(self.fits.steady(np.array(confidence))), 4)

    def remember(self, query: Query, ranking: Ranking) -> None:
        self.predictions.add(Prediction.of(query.report.id, ranking))
        self._unreviewed += 1

    def forget(self, id: ReportId, position: int) -> None:
        self.predictions.forget(id)
        self.second_predictions.forget(id)

    def review_if_due(self) -> None:
        if self._unreviewed >= REVIEW_EVERY or self.table.now - self._reviewed_at >= DAY:
            self._unreviewed, self._reviewed_at = 0, self.table.now
            self.fits, self.standing = self._fit()
            self._rivals, self._ladder = self._recent(), None

    def assess(self) -> PolicyStatus:
        """What the record says now. Nothing changes."""
        fits, standing = self._fit()
        recent = self._recent()
        if standing.lacking or standing.lacking_hits or not len(recent):
            return standing
        levels = self._levels(fits, recent)
        reaching = recent[levels >= self.settings.precision]
        threshold = float(reaching.min()) if len(reaching) else None
        return replace(standing, threshold=threshold, ceiling=float(np.quantile(levels, 0.98)))

    def snapshot(self) -> Any:
        return super().snapshot(), astuple(self.fits), astuple(self.standing)

    def restore(self, state: Any) -> None:
        own, fits, standing = state
        super().restore(own)
        self.fits, self.standing = Fits(*(Calibration(*each) for each in fits)), PolicyStatus(*standing)

    def _ranked(self, rows: Array) -> Array:
        """A fair sample of the rows on which to judge the first candidate's probability."""
        return self._ripe(rows.compress(rows["known"]))

    def _ripe(self, rows: Array) -> Array:
        return np.compress(self.table.created_at.values[rows["position"]] <= self.table.now - self.ripe, rows)

    def _fit(self) -> tuple[Fits, PolicyStatus]:
        rows = self.predictions.visible()
        ranked, ripe = self._ranked(rows.compress(~np.isnan(rows["score"]))), self._ripe(rows)
        sure = ripe.compress(~np.isnan(ripe["confidence"]))
        stated = Calibration.fit(ranked["score"], ranked["first_right"]) if self.probabilities else Calibration()
        confidences, ages, right = sure["confidence"], np.arange(len(sure))[::-1], self._in_the_end(sure)
        weights = _emphasis(confidences)
        steady = Calibration.fit(confidences, right, weights * np.exp2(-ages / self.half_life))
        sudden = Calibration.fit(confidences, right, weights * np.exp2(-ages * SUDDEN / self.half_life), steady)
        again = self._ripe(self.second_predictions.visible()[-SECOND_LOOKS:])
        again = again.compress(~np.isnan(again["confidence"]))
        second = Calibration.fit(again["confidence"], again["right"], _emphasis(again["confidence"]), steady)
        lacking = self.fewest_outcomes - len(ripe), self.fewest_hits - int(np.count_nonzero(sure["right"]))
        return Fits(stated, steady, sudden, second), PolicyStatus(len(ripe), *(max(each, 0) for each in lacking))

    def _in_the_end(self, rows: Array) -> Array:
        """How right each of these guesses is to count as."""
        right: Array = rows["right"]
        return right

    def _recent(self) -> Array:
        confidences = self.predictions.latest(RIVALS)["confidence"]
        return np.sort(confidences[~np.isnan(confidences)])[::-1].copy()

    def _level(self, confidence: float) -> float:
        """Between the levels of the rivals on either side. One that is surer than all has the level of the surest."""
        if self._ladder is None:
            pool = self._rivals if len(self._rivals) else np.zeros(1)
            self._ladder = pool[::-1].copy(), self._levels(self.fits, pool)[::-1].copy()
        own = float(self.fits.steady(np.array(confidence))) / self.least_of_target
        return min(float(np.interp(confidence, *self._ladder)), own)

    def _levels(self, fits: Fits, pool: Array) -> Array:
        """Of each of these confidences, the highest first."""
        (steady, error), (sudden, doubt) = fits.steady.running_means(pool), fits.sudden.running_means(pool)
        last = np.searchsorted(-pool, -pool, side="right") - 1
        levels = np.minimum(steady - self.caution * error, sudden + ALARM * doubt)[last]
        least: Array = np.minimum(levels, fits.steady(pool) / self.least_of_target)
        return least.clip(0, 1)


def _emphasis(confidences: Array) -> Array:
    weights: Array = np.minimum(confidences / np.quantile(np.append(confidences, 1), SUREST), 1) ** 2
    return weights
