"""The chance that a person takes a report up. It is learned from every report, fixed or not, answered or not."""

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

RIPE = 14 * DAY
MEMORY = 6000
HALF_LIFE = 1500
"""Both in reports."""
FEWEST_HITS = 20
MOST_UNLEARNED = 300
"""It is fitted again after this many reports, or a tenth as many as it remembers if that is fewer."""

_OWN = 6
_PRIOR = Prior(np.array([1.6] + [0] * (_OWN - 1 + len(FEATURES.names)), np.float32), bias=-0.7, decay=0.015)


def describe(table: Array, shares: Array, reporters: float) -> Array:
    """Features of the people who may be named, from their rows of the table and their shares of the ranking."""
    shares = shares.clip(1e-3, 0.999)
    rivals = (shares * ~np.eye(len(shares), dtype=bool)).max(axis=1)
    own = [
        log_odds(shares) / 2,
        log_odds(np.minimum(shares / (1.001 - reporters), 0.999)) / 2,
        3 * shares,
        np.full(len(shares), 3 * reporters),
        3 * rivals,
        np.log1p(np.arange(len(shares))),
    ]
    return np.column_stack([*own, table]).astype(np.float16)


class Chances(Stateful):
    """Until it is first fitted, it goes by a person's share of the ranking."""

    kept = ("weights", "_features", "_positions", "_people", "_unlearned")

    def __init__(self, table: ReportTable) -> None:
        self.table = table
        self.weights: Weights | None = None
        self._features = Column(np.float16, len(_PRIOR.weights))
        self._positions = Column(np.int32)
        self._people = Column(np.int32)
        self._unlearned = 0

    def __call__(self, features: Array) -> Array:
        return network.chances(network.log_odds(_PRIOR, self.weights, features)[:, None])[:, 0]

    def keep(self, features: Array, people: Array) -> None:
        """Of the report that is about to be filed."""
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
        rows = np.flatnonzero(table.created_at.values[self._positions.values] <= table.now - RIPE)
        positions, people = self._positions.values[rows], self._people.values[rows, None]
        right = ((table.takers_of(positions)[0] == people) & (people != NONE)).any(axis=1, keepdims=True)
        if right.sum() >= FEWEST_HITS:
            emphasis = np.exp2((positions - len(table)) / HALF_LIFE)
            cases = Cases(self._features.values[rows, None], np.ones_like(right), right, emphasis)
            self.weights = network.fit(_PRIOR, cases, batch=128, most_steps=400)

    def _retain(self, mask: Array) -> None:
        for column in (self._features, self._positions, self._people):
            column.retain(mask)
