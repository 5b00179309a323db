"""Models are retrained at fixed places in the event log, so it makes no difference when the bot ran."""

import logging
import math
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

from bot.store.rankings.suggestions import Retrain
from bot.store.tracker_store import TrackerStore
from bot.triage.fitter import Fitter
from models.domain.events import Dismissed, Event, Extended, Hidden, Revised
from models.domain.reports import HOUR, UNDATED
from models.domain.settings import Window
from models.learning.ranker import Weights
from models.learning.training import FitJob, Training
from models.state.snapshots import Stateful
from models.tasks.engine import Engine

log = logging.getLogger(__name__)

FIRST_FIT_GROWTH = 1.05
"""A model that was never fitted is also tried whenever the number of resolved reports grows by this factor."""
LARGE_FIT, ADOPTED_AFTER = 200, 25
"""A refit on at least 200 reports is adopted 25 reports later, so that another process can run it meanwhile."""


class PendingFit(NamedTuple):
    job: FitJob
    due: int
    """The fit is concluded once the tracker has this many reports."""
    weights: Future[Weights]


class Retrainer(Stateful):
    kept = ("_period", "_resolutions")

    def __init__(self, store: TrackerStore, engine: Engine, window: Window, fitter: Fitter) -> None:
        self.store = store
        self.table = engine.table
        self.window = window
        self.fitter = fitter
        self.done: list[Retrain] = []
        """The caller stores these and empties the list."""
        self._learning = engine.trainings
        self._pending: dict[int, PendingFit] = {}
        """The keys are indexes into `_learning`."""
        self._period = -math.inf
        self._resolutions = 0

    def retrain_if_due(self, event: Event, lock: AbstractContextManager[Any]) -> None:
        """Before the first event of each period, fit every model that is due."""
        dated = event.at != UNDATED and not isinstance(event, Hidden | Revised | Extended | Dismissed)
        period = max(event.at // (self.window.check_hours * HOUR), self._period) if dated else self._period
        has_grown = self.table.resolutions > FIRST_FIT_GROWTH * self._resolutions
        is_new_period, self._period = period > self._period, period
        if has_grown:
            self._resolutions = self.table.resolutions
        for index, (_, _, training) in enumerate(self._learning):
            if index not in self._pending and (is_new_period or (has_grown and not training.version)):
                self._start(index, training)
            if index in self._pending and len(self.table) >= self._pending[index].due:
                self._conclude(*self._learning[index], self._pending.pop(index), lock)

    def snapshot(self) -> Any:
        """This waits for the pending fits. A failed one is saved without weights, and so fails when it is adopted."""
        pending = {
            str(index): (job.size, job.held_out, job.as_of, due, {} if weights.exception() else weights.result())
            for index, (job, due, weights) in self._pending.items()
        }
        return super().snapshot(), pending

    def restore(self, state: Any) -> None:
        own, pending = state
        super().restore(own)
        for index, (size, held_out, as_of, due, weights) in pending.items():
            job = FitJob(partial(dict, weights), size, held_out, as_of)
            self._pending[int(index)] = PendingFit(job, due, self.fitter.run_here(job.run))

    def _start(self, index: int, training: Training) -> None:
        if (job := training.plan(self.window)) is None:
            return
        if training.learner.is_slow:
            self._pending[index] = PendingFit(job, 0, self.fitter.run_slow(job.run))
        elif training.version and job.size >= LARGE_FIT:
            self._pending[index] = PendingFit(job, len(self.table) + ADOPTED_AFTER, self.fitter.start(job.run))
        else:
            self._pending[index] = PendingFit(job, 0, self.fitter.run_here(job.run))

    def _conclude(
        self, task: str, model: str, training: Training, pending: PendingFit, lock: AbstractContextManager[Any]
    ) -> None:
        """The lock is held only to swap the weights, so the site ranks with the old ones meanwhile."""
        job = pending.job
        try:
            weights = pending.weights.result()
            with lock:
                trial = training.conclude(job, weights)
        except Exception as error:
            result, note = "failed", f"{type(error).__name__}: {error}"
        else:
            result = "adopted" if trial.adopted else "worse"
            note = ""
            if trial.old is not None:
                note = f"MRR on the latest outcomes {trial.new:.2f}, against {trial.old:.2f} before"
        self.done.append(Retrain(task, model, job.as_of, training.version, job.size, result, note))
        where = f"{self.store.name}: the {model} model for {task}"
        if result == "adopted":
            log.debug("%s was retrained on %d reports", where, job.size)
        else:
            log.warning("%s stays as it was, since its retraining came out %s (%s)", where, result, note)
