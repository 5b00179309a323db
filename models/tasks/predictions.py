"""The bot's record on one task: what it guessed, and whether that has turned out right so far."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.domain.rankings import Key, Ranking
from models.domain.reports import ReportId
from models.metrics.judge import Judge
from models.state.arrays import NONE, Array, Column
from models.state.snapshots import Stateful

MEMORY = 10_000
ROW = np.dtype(
    [
        ("position", int),
        ("score", float),
        ("confidence", float),
        ("spoke", bool),
        ("known", bool),
        ("first_right", bool),
        ("right", float),
        ("right_after", np.float32),
    ]
)
"""`score` is the first candidate's. It and `confidence` are NaN where there is none; `right` is the share of the
comment that was borne out, and `right_after` the age of the report when it first was. Rows are picked with `compress`
and `take`, which are several times as quick on these as indexing."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """As much of a ranking as the policy needs to remember."""

    id: ReportId
    top: Key | None
    score: float
    picks: tuple[Key, ...]
    confidence: float | None
    spoke: bool

    @classmethod
    def of(cls, id: ReportId, ranking: Ranking) -> "Prediction":
        top, score = (ranking.candidates[0].key, ranking.candidates[0].score) if ranking.candidates else (None, 0.0)
        return cls(id, top, score, ranking.picks, ranking.confidence, bool(ranking.shown))


class PredictionTable(Stateful):
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.table = judge.table
        self._rows = Column(ROW)
        self._guesses: OrderedDict[ReportId, tuple[int, Prediction]] = OrderedDict()

    def latest(self, count: int = MEMORY) -> Array:
        """Rows of `ROW`, oldest first."""
        return self._rows.values[-count:]

    def visible(self) -> Array:
        rows = self.latest()
        rows = rows.compress(rows["position"] != NONE)
        return rows.compress(self.table.visible.values[rows["position"]])

    def has_spoken(self, id: ReportId) -> bool:
        return id in self._guesses and self._guesses[id][1].spoke

    def add(self, guess: Prediction) -> None:
        """It takes the place of any earlier guess on the report."""
        if guess.id in self._guesses:
            self._rows.values[self._guesses.pop(guess.id)[0]]["position"] = NONE
        self._guesses[guess.id] = len(self._rows), guess
        if len(self._guesses) > MEMORY:
            self._guesses.popitem(last=False)
        score, confidence = np.nan if guess.top is None else guess.score, guess.confidence
        self._rows.append((NONE, score, np.nan if confidence is None else confidence, guess.spoke, False, False, 0, 0))

    def revise(self, id: ReportId) -> None:
        """Judge the guess on a visible report by what the ledger now knows."""
        if id in self._guesses:
            (number, guess), known = self._guesses[id], self.judge.truth(id)
            row, right = self._rows.values[number], known.keys if known else ()
            row["position"], row["known"] = self.table.positions[id], known is not None
            if not row["right"]:
                row["right_after"] = self.table.now - self.table.created_at.values[row["position"]]
            row["first_right"], row["right"] = guess.top in right, self.judge.share_right(id, guess.picks)

    def forget(self, id: ReportId) -> None:
        self._guesses.pop(id, None)

    def snapshot(self) -> Any:
        fields = Prediction.__slots__
        return self._rows.snapshot(), [
            [row, *(getattr(guess, name) for name in fields)] for row, guess in self._guesses.values()
        ]

    def restore(self, state: Any) -> None:
        self._rows.restore(state[0])
        for row, id, top, score, picks, *rest in state[1]:
            self._guesses[id] = row, Prediction(id, top, score, tuple(picks), *rest)
