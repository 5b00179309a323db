"""This module decides when to retrain, on which reports, and whether to adopt the result."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.domain.reports import DAY
from models.domain.settings import Window
from models.learning.ranker import NotEnoughData, Trainable, Weights
from models.state.arrays import Array
from models.state.report_table import ReportTable
from models.state.snapshots import Stateful

HELD_OUT = 0.04
MOST_HELD_OUT = 100
CLEARLY_WORSE = 0.05
"""A fall in MRR of this much, and of two standard errors, is not put down to chance."""


def select(window: Window, table: ReportTable, positions: Array) -> tuple[Array, Array]:
    """Return the positions that are in the window, oldest first, and when each was resolved."""
    times = np.fmax(table.closed_at.values[positions], table.created_at.values[positions])
    recent = int((times >= table.now - window.window_days * DAY).sum())
    order = np.argsort(times, kind="stable")[-min(max(recent, window.least_reports), window.most_reports) :]
    return positions[order], times[order]


@dataclass(frozen=True, slots=True)
class FitJob:
    run: Callable[[], Weights]
    size: int
    held_out: Array
    """The window's latest reports are left out of the fit, to compare its result with the model in use."""
    as_of: float


@dataclass(frozen=True, slots=True)
class FitResult:
    """`old` and `new` are the models' MRR on the held-out reports, or None if there was nothing to compare."""

    adopted: bool
    old: float | None = None
    new: float | None = None


class Training(Stateful):
    kept = ("weights", "version", "as_of")

    def __init__(self, learner: Trainable, reciprocal_ranks: Callable[[Array], Array]) -> None:
        """`reciprocal_ranks` scores the learner's present weights on the past reports at some positions."""
        self.learner = learner
        self._reciprocal_ranks = reciprocal_ranks
        self.weights: Weights | None = None
        self.version = 0
        self.as_of = -math.inf

    def plan(self, window: Window) -> FitJob | None:
        """Return the next fit, or None if too few reports are new."""
        table = self.learner.table
        positions, times = select(window, table, self.learner.training_set())
        new = (times > self.as_of).sum()
        if len(positions) < self.learner.fewest or new < max(window.new_share * len(positions), 1):
            return None
        size = len(positions) - min(int(HELD_OUT * len(positions)), MOST_HELD_OUT)
        try:
            return FitJob(self.learner.job(positions[:size]), size, positions[size:], table.now)
        except NotEnoughData:
            return None

    def conclude(self, job: FitJob, weights: Weights) -> FitResult:
        """Adopt the new weights, unless they are clearly worse than the old on the held-out reports."""
        self.as_of = job.as_of
        held_out = job.held_out[np.isin(job.held_out, self.learner.training_set())]  # Some may be hidden by now.
        old = self._reciprocal_ranks(held_out) if self.weights else np.empty(0)
        adopted = False
        try:
            self.learner.adopt(weights)
            new = self._reciprocal_ranks(held_out)
            adopted = not _clearly_worse(old, new)
        finally:
            if not adopted and self.weights:
                self.learner.adopt(self.weights)
        if adopted:
            self.weights, self.version = weights, self.version + 1
        return FitResult(adopted, float(old.mean()), float(new.mean())) if len(old) else FitResult(adopted)

    def restore(self, state: Any) -> None:
        super().restore(state)
        if self.weights:
            self.learner.adopt(self.weights)


def _clearly_worse(old: Array, new: Array) -> bool:
    if len(old) < 10:
        return False
    loss = old - new
    return bool(loss.mean() > max(CLEARLY_WORSE, 2 * loss.std(ddof=1) / math.sqrt(len(loss))))
