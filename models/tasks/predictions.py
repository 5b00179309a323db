"""A prediction is what the bot picked for a report, whether or not it commented."""

from collections import OrderedDict
from dataclasses import dataclass
from operator import attrgetter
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
"""`score` is the first candidate's; it and `confidence` may be NaN. `known` says that the report has an outcome.
`right` is the share of the picks that were confirmed, and `right_after` is the report's age when one first was.
Select rows with `compress` or `take`, which are several times as fast here as indexing.
"""


@dataclass(frozen=True, slots=True)
class Prediction:
    """`top` and `score` are the first candidate's, picked or not. `spoke` says that the policy chose to comment."""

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
        self._by_id: OrderedDict[ReportId, tuple[int, Prediction]] = OrderedDict()

    def latest(self, count: int = MEMORY) -> Array:
        """Return rows of `ROW`, oldest first."""
        return self._rows.values[-count:]

    def visible(self) -> Array:
        """Return the latest rows whose report is visible, without those that were replaced or never judged."""
        rows = self.latest()
        rows = rows.compress(rows["position"] != NONE)
        return rows.compress(self.table.visible.values[rows["position"]])

    def has_spoken(self, id: ReportId) -> bool:
        return id in self._by_id and self._by_id[id][1].spoke

    def add(self, prediction: Prediction) -> None:
        """Replace any earlier prediction for the report. The new row is not `visible` until `update_outcome`."""
        if prediction.id in self._by_id:
            self._rows.values[self._by_id.pop(prediction.id)[0]]["position"] = NONE
        self._by_id[prediction.id] = len(self._rows), prediction
        if len(self._by_id) > MEMORY:
            self._by_id.popitem(last=False)
        score = np.nan if prediction.top is None else prediction.score
        confidence = np.nan if prediction.confidence is None else prediction.confidence
        self._rows.append((NONE, score, confidence, prediction.spoke, False, False, 0, 0))

    def update_outcome(self, id: ReportId) -> None:
        """Judge the prediction by what is now known of its report, which must be visible."""
        if id in self._by_id:
            (number, prediction), known = self._by_id[id], self.judge.truth(id)
            row, right = self._rows.values[number], known.keys if known else ()
            row["position"], row["known"] = self.table.positions[id], known is not None
            if not row["right"]:
                row["right_after"] = self.table.now - self.table.created_at.values[row["position"]]
            row["first_right"], row["right"] = prediction.top in right, self.judge.share_right(id, prediction.picks)

    def forget(self, id: ReportId) -> None:
        """Stop judging the report's prediction. Its row stays, and `visible` omits it once the report is hidden."""
        self._by_id.pop(id, None)

    def snapshot(self) -> Any:
        fields = attrgetter(*Prediction.__slots__)
        return self._rows.snapshot(), [[row, *fields(each)] for row, each in self._by_id.values()]

    def restore(self, state: Any) -> None:
        self._rows.restore(state[0])
        for row, id, top, score, picks, *rest in state[1]:
            self._by_id[id] = row, Prediction(id, top, score, tuple(picks), *rest)
