"""What the gates for people and for duplicates share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from models.arrays import Array
from models.ledger import Ledger
from models.rankings import Ranking, Silence, Task
from models.reports import DAY
from models.speaking.calibration import Calibration, lowest_threshold
from models.speaking.record import Guess, Record
from models.text.corpus import Query

REVIEW_EVERY = 25
"""The record is gone through again after this many reports, or a day."""


@dataclass(frozen=True)
class Targets:
    precision: float
    """How often the bot must be right when it speaks."""
    share: float = 1.0
    """On how many of all reports it may speak."""
    speak: bool = True


@dataclass(frozen=True, slots=True)
class Standing:
    """Where a gate stands after its last look at the record."""

    outcomes: int = 0
    lacking: int = 0
    """How many more outcomes it needs before it may speak."""
    threshold: float | None = None
    """None: at no confidence has the model been right often enough."""


class Gate(ABC):
    task: Task
    fewest_outcomes: int
    fewest_hits: int

    def __init__(self, ledger: Ledger, targets: Targets, probabilities: bool) -> None:
        self.ledger = ledger
        self.targets = targets
        self.probabilities = probabilities
        self.record = Record(self.task, ledger)
        self.calibration = Calibration()
        self.standing = Standing(lacking=self.fewest_outcomes)
        self._unreviewed = 0
        self._reviewed_at = -np.inf

    @abstractmethod
    def decide(self, query: Query, ranking: Ranking) -> Ranking:
        """Calibrate a ranking, pick what to name, and say why the bot is silent, if it is."""

    @abstractmethod
    def _judged(self) -> Array:
        """A fair sample of the record's recent rows whose outcomes are in."""

    def remember(self, guess: Guess) -> None:
        self.record.add(guess)
        self._unreviewed += 1

    def review_if_due(self) -> None:
        if self._unreviewed >= REVIEW_EVERY or self.ledger.now - self._reviewed_at >= DAY:
            self.review()

    def review(self) -> Standing:
        """Set the calibration and the threshold from the record."""
        self._unreviewed, self._reviewed_at = 0, self.ledger.now
        judged = self._judged()
        if self.probabilities:
            stated = judged[~np.isnan(judged["score"])]
            self.calibration = Calibration.fit(stated["score"], stated["first_right"])
        sure = judged[~np.isnan(judged["confidence"])]
        threshold = lowest_threshold(sure["confidence"], sure["right"], self.targets.precision, self.fewest_hits)
        self.standing = Standing(len(judged), max(self.fewest_outcomes - len(judged), 0), threshold)
        return self.standing

    def _doubt(self, confidence: float) -> Silence | None:
        if self.standing.lacking:
            return "record"
        return "unsure" if self.standing.threshold is None or confidence < self.standing.threshold else None
