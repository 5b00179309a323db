"""This model predicts whether a person will take a report up. It learns from all reports, even ignored ones."""

import numpy as np

from models.domain.reports import DAY
from models.learning import network
from models.learning.calibration import log_odds
from models.learning.network import Cases, Prior
from models.learning.ranker import Weights
from models.state.arrays import NONE, Array, Column
from models.state.report_table import ReportTable
from models.state.snapshots import Stateful
from models.tasks.assignees.features import FEATURES

MATURE_AGE = 14 * DAY
MEMORY = 6000
HALF_LIFE = 1500
"""`MEMORY` and `HALF_LIFE` are counted in reports."""
FEWEST_HITS = 20
MOST_UNLEARNED = 300
"""It is fitted again after this many reports, or a tenth of those it holds if that is fewer."""
UNFITTED_TRUST = 0.5
"""Before the first fit, positive log odds are scaled by this, since a young tracker's scores are too sure."""

_ADDED = 6
_PRIOR = Prior(np.array([1.6] + [0] * (_ADDED - 1 + len(FEATURES.names)), np.float32), bias=-0.7, decay=0.015)


def uptake_features(features: Array, shares: Array, reporter_share: float) -> Array:
    """Add 6 features that come from each person's share of the ranking's scores."""
    shares = shares.clip(1e-3, 0.999)
    best_other = (shares * ~np.eye(len(shares), dtype=bool)).max(axis=1)
    added = [
        log_odds(shares) / 2,
        log_odds(np.minimum(shares / (1.001 - reporter_share), 0.999)) / 2,
        3 * shares,
        np.full(len(shares), 3 * reporter_share),
        3 * best_other,
        np.log1p(np.arange(len(shares))),
    ]
    return np.column_stack([*added, features]).astype(np.float16)


class UptakeModel(Stateful):
    """Until its first fit, it uses only a person's share of the scores."""

    kept = ("weights", "_features", "_positions", "_people", "_unlearned")

    def __init__(self, table: ReportTable) -> None:
        self.table = table
        self.weights: Weights | None = None
        self._features = Column(np.float16, len(_PRIOR.weights))
        self._positions = Column(np.int32)
        self._people = Column(np.int32)
        self._unlearned = 0

    def __call__(self, features: Array) -> Array:
        odds = network.predict(_PRIOR, self.weights, features)
        if self.weights is None:
            odds = np.minimum(odds, UNFITTED_TRUST * odds)
        return network.chances(odds[:, None])[:, 0]

    def keep(self, features: Array, people: Array) -> None:
        """Store the candidates of the report that is about to be observed."""
        self._features.extend(features)
        self._positions.extend(np.full(len(people), len(self.table)))
        self._people.extend(people)
        self._unlearned += 1

    def forget(self, position: int) -> None:
        self._retain(self._positions.values != position)

    def fit_if_due(self) -> None:
        if self._unlearned < min(max(len(self._positions) / 30, 10), MOST_UNLEARNED):
            return
        self._unlearned, table = 0, self.table
        self._retain(self._positions.values >= len(table) - MEMORY)
        rows = np.flatnonzero(table.created_at.values[self._positions.values] <= table.now - MATURE_AGE)
        positions, people = self._positions.values[rows], self._people.values[rows, None]
        right = ((table.takers_of(positions)[0] == people) & (people != NONE)).any(axis=1, keepdims=True)
        if right.sum() >= FEWEST_HITS:
            emphasis = np.exp2((positions - len(table)) / HALF_LIFE)
            cases = Cases(self._features.values[rows, None], np.ones_like(right), right, emphasis)
            self.weights = network.fit(_PRIOR, cases, batch=128, most_steps=400)

    def _retain(self, mask: Array) -> None:
        for column in (self._features, self._positions, self._people):
            column.retain(mask)
