"""Whether a ranking is worth a comment, judged from the record of earlier ones."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from models.domain.events import Change
from models.domain.rankings import PassedOver, Ranking, Silence
from models.domain.reports import DAY, Report, ReportId
from models.learning.calibration import Calibration, lowest_threshold
from models.learning.ranker import Ranker
from models.metrics.judge import Judge
from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.tasks.record import Guess, Record
from models.tasks.task import TaskSettings
from models.text.corpus import Query

REVIEW_EVERY = 25
"""The record is gone through again after this many reports, or a day."""

Barred = Callable[[str, Report], PassedOver | None]
"""Why the person with this key may not be named on this report, from what the tracker and the configuration say."""


@dataclass(frozen=True, slots=True)
class Standing:
    """Where a policy stands after a look at the record."""

    outcomes: int = 0
    lacking: int = 0
    """How many more outcomes it needs before it may speak."""
    threshold: float | None = None
    """None: at no confidence has the model been right often enough."""


class Policy(Stateful):
    """Unless a task says otherwise: name the first candidate, if that has been right often enough."""

    kept = ("record", "_unreviewed", "_reviewed_at")
    fewest_outcomes = 50
    fewest_hits = 10

    def __init__(self, judge: Judge, settings: TaskSettings, ranker: Ranker, barred: Barred) -> None:
        self.ledger = judge.ledger
        self.settings = settings
        self.probabilities = ranker.states_probabilities
        self.barred = barred
        self.record = Record(judge)
        self.calibration = Calibration()
        self.standing = Standing(lacking=self.fewest_outcomes)
        self._unreviewed = 0
        self._reviewed_at = -np.inf

    def decide(self, query: Query, ranking: Ranking) -> Ranking:
        """Calibrate a ranking, pick what to name, and say why the bot is silent, if it is. Nothing changes."""
        if not ranking.candidates:
            return replace(ranking, silence="nothing")
        first = ranking.candidates[0]
        return replace(ranking, picks=(first.key,), confidence=first.score, silence=self._doubt(first.score))

    @staticmethod
    def is_overtaken(id: ReportId, ours: Sequence[Change], theirs: Sequence[Change]) -> bool:
        """Whether a line has lost its point, by what has happened to the report and to any report that it names."""
        return False

    def remember(self, id: ReportId, ranking: Ranking) -> None:
        self.record.add(Guess.of(id, ranking))
        self._unreviewed += 1

    def review_if_due(self) -> None:
        if self.standing.lacking or self._unreviewed >= REVIEW_EVERY or self.ledger.now - self._reviewed_at >= DAY:
            self._unreviewed, self._reviewed_at = 0, self.ledger.now
            self.calibration, self.standing = self.assess()

    def assess(self) -> tuple[Calibration, Standing]:
        """What the record says now."""
        judged = self._judged()
        stated = judged[~np.isnan(judged["score"])]
        calibration = Calibration.fit(stated["score"], stated["first_right"]) if self.probabilities else Calibration()
        sure = judged[~np.isnan(judged["confidence"])]
        threshold = lowest_threshold(sure["confidence"], sure["right"], self.settings.precision, self.fewest_hits)
        return calibration, Standing(len(judged), max(self.fewest_outcomes - len(judged), 0), threshold)

    def snapshot(self) -> Any:
        return super().snapshot(), self.settings.precision, astuple(self.calibration), astuple(self.standing)

    def restore(self, state: Any) -> None:
        own, precision, calibration, standing = state
        super().restore(own)
        self.calibration, self.standing = Calibration(*calibration), Standing(*standing)
        if precision != self.settings.precision:
            self.calibration, self.standing = self.assess()

    def _judged(self) -> Array:
        """A fair sample of the record's recent rows whose outcomes are in."""
        rows = self.record.visible()
        return np.compress(rows["known"], rows)

    def _doubt(self, confidence: float) -> Silence | None:
        if not self.settings.speak:
            return "off"
        if self.standing.lacking:
            return "record"
        return "unsure" if self.standing.threshold is None or confidence < self.standing.threshold else None
