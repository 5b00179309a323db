"""Models are retrained at fixed places in the event log, so it makes no difference when the bot ran."""

import logging
import math
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import AbstractContextManager
from typing import Any

from bot.common.errors import Stopped
from bot.common.workers import workers
from bot.store.rankings.suggestions import Retrain
from bot.store.tracker_store import TrackerStore
from models.domain.events import Dismissed, Event, Extended, Hidden, Revised
from models.domain.reports import HOUR, UNDATED
from models.domain.settings import Window
from models.learning.ranker import Weights
from models.learning.training import Training
from models.state.snapshots import Stateful
from models.tasks.engine import Engine

log = logging.getLogger(__name__)

Fit = Callable[[Callable[[], Weights]], Weights]

FIRST_FIT_GROWTH = 1.05
"""A model that was never fitted is also tried whenever the number of resolved reports grows by this factor."""


class Retrainer(Stateful):
    kept = ("_period", "_resolutions")

    def __init__(self, store: TrackerStore, engine: Engine, window: Window, fit: Fit) -> None:
        self.store = store
        self.table = engine.table
        self.window = window
        self.fit = fit
        self.done: list[Retrain] = []
        """The caller stores these and empties the list."""
        self._learning = engine.trainings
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
        for task, model, training in self._learning:
            if is_new_period or (has_grown and not training.version):
                self._retrain(task, model, training, lock)

    def _retrain(self, task: str, model: str, training: Training, lock: AbstractContextManager[Any]) -> None:
        """The lock is held only to swap the weights, so the site ranks with the old ones meanwhile."""
        if (job := training.plan(self.window)) is None:
            return
        try:
            weights = self.fit(job.run) if training.learner.is_slow else job.run()
            with lock:
                trial = training.conclude(job, weights)
        except Stopped:
            raise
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


class Fitter:
    """Each fit runs in its own process, so that it does not hold our GIL, and its memory is given back afterwards."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop

    def __call__(self, job: Callable[[], Weights]) -> Weights:
        with workers(1) as pool:
            future = pool.submit(job)
            while not wait([future], timeout=0.1).done and not self.stop.is_set():
                pass
            if self.stop.is_set():
                raise Stopped
            return future.result()
