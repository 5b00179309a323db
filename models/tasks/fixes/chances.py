"""This module says how likely it is that a change fixed a report quietly.

Its weights are the same on every tracker, and the result is calibrated on what came of the tracker's earlier guesses.
"""

from collections import deque
from dataclasses import astuple
from typing import Any

import numpy as np
from scipy.special import expit

from models.domain.reports import DAY
from models.learning.calibration import Calibration
from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.tasks.fixes.features import FEATURES
from models.tasks.fixes.judge import FixJudge

COMMON = FEATURES.prior(
    {"text": 3.8, "title": -1.2, "same title": 4.9, "title covered": 1.1, "comments": 0.6, "length": 0.8}
    | {"earlier match": -3.1, "change's length": 0.5, "chore": -1.0, "commented": 0.3}
    | {"names any": -1.2, "linked": 1.2, "alike": 1.0, "just filed": -1.0},
    bias=-4.0,
    decay=0,
)
"""The first ten weights come from a fit on two public trackers. The rest were set by reading its surest guesses."""
MEMORY = 2000
LEAST_RECORDED = 0.03
REFIT_AFTER = 30 * DAY
SILENT_WEIGHT = 0.25
"""Many quiet fixes are never noticed, so a guess that no one has confirmed or refuted counts as this much of a miss."""
MATURE_AGE = 180 * DAY
"""That weight is reached gradually, once the guess is this old."""


def uncalibrated(features: Array, shares: Array) -> Array:
    """`shares` are the ranker's, best first. No report gets a higher probability than one ranked above it."""
    odds = COMMON(features.astype(np.float32)) + np.log(shares + 1e-9)
    return np.minimum.accumulate(expit(odds.astype(float)))


class Chances(Stateful):
    """The calibration starts from no correction, since the model's own scale comes from several trackers."""

    def __init__(self, judge: FixJudge) -> None:
        self.judge, self.table = judge, judge.table
        self._guesses: deque[tuple[int, int, float]] = deque(maxlen=MEMORY)
        """Each is a change's row, a report's position and the probability before calibration."""
        self._calibration = Calibration()
        self._fitted_at = -np.inf

    def state(self, row: int, positions: Array, raw: Array) -> Array:
        """Return these guesses' calibrated probabilities, and remember the guesses."""
        if self.table.now - self._fitted_at >= REFIT_AFTER:
            self._calibration, self._fitted_at = self._fit(), self.table.now
        guesses = zip(positions.tolist(), raw.tolist(), strict=True)
        self._guesses.extend((row, position, chance) for position, chance in guesses if chance >= LEAST_RECORDED)
        return self._calibration(raw)

    def expire(self) -> None:
        """Fit again before the next guess."""
        self._fitted_at = -np.inf

    def snapshot(self) -> Any:
        return list(self._guesses), astuple(self._calibration), self._fitted_at

    def restore(self, state: Any) -> None:
        guesses, calibration, self._fitted_at = state
        self._guesses.extend(map(tuple, guesses))
        self._calibration = Calibration(*calibration)

    def _fit(self) -> Calibration:
        table, judge, outcomes = self.table, self.judge, []
        for row, position, chance in self._guesses:
            if table.visible.values.item(position):
                verdict = judge.has_fixed(row, table.ids[position])
                weight = SILENT_WEIGHT * min((table.now - judge.merged_at[row]) / MATURE_AGE, 1)
                outcomes.append((chance, bool(verdict), weight if verdict is None else 1))
        return Calibration.fit(*np.array(outcomes, float).reshape(-1, 3).T)
