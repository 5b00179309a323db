"""The bot's record on one task: what it guessed, and whether that has turned out right so far."""

from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from models.arrays import NONE, Array, Column
from models.ledger import Ledger
from models.rankings import Key, Ranking, Task
from models.reports import ReportId
from models.truths import truth

MEMORY = 10_000
ROW = np.dtype(
    [
        ("position", int),
        ("score", float),
        ("confidence", float),
        ("spoke", bool),
        ("first_right", bool),
        ("right", bool),
    ]
)
"""`score` is the first candidate's. It and `confidence` are NaN where there is none; `right` is about the picks."""


@dataclass(frozen=True, slots=True)
class Guess:
    """As much of a ranking as the gate needs to remember."""

    id: ReportId
    top: Key | None
    score: float
    picks: tuple[Key, ...]
    confidence: float | None
    spoke: bool

    @classmethod
    def of(cls, id: ReportId, ranking: Ranking) -> "Guess":
        top, score = (ranking.candidates[0].key, ranking.candidates[0].score) if ranking.candidates else (None, 0.0)
        return cls(id, top, score, ranking.picks, ranking.confidence, bool(ranking.shown))


class Record:
    def __init__(self, task: Task, ledger: Ledger) -> None:
        self.task = task
        self.ledger = ledger
        self._rows = Column(ROW)
        self._guesses: OrderedDict[ReportId, tuple[int, Guess]] = OrderedDict()

    def latest(self, count: int = MEMORY) -> Array:
        """Rows of `ROW`, oldest first."""
        return self._rows.values[-count:]

    def visible(self) -> Array:
        rows = self.latest()
        rows = rows[rows["position"] != NONE]
        return np.compress(self.ledger.visible.values[rows["position"]], rows)

    def add(self, guess: Guess) -> None:
        self._guesses[guess.id] = len(self._rows), guess
        if len(self._guesses) > MEMORY:
            self._guesses.popitem(last=False)
        score, confidence = np.nan if guess.top is None else guess.score, guess.confidence
        self._rows.append((NONE, score, np.nan if confidence is None else confidence, guess.spoke, False, False))

    def revise(self, id: ReportId) -> None:
        """Judge the guess on a visible report by what the ledger now knows."""
        if id in self._guesses:
            (number, guess), known = self._guesses[id], truth(self.task, self.ledger, id)
            row, right = self._rows.values[number], known.keys if known else ()
            row["position"] = self.ledger.positions[id]
            row["first_right"], row["right"] = guess.top in right, any(pick in right for pick in guess.picks)
