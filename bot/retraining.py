"""Running the models' lessons, and keeping and logging what comes of them."""

import logging
import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from bot.errors import Stopped
from bot.store.cache import UNREADABLE
from bot.store.desk import Desk
from models.engine import Engine, Lane
from models.ranker import Weights
from models.reports import HOUR
from models.settings import Window
from models.training import Lesson, Training

log = logging.getLogger(__name__)

Fit = Callable[[Callable[[], Weights]], Weights]
"""Runs a lesson's job, here or in another process."""


class Retrainer:
    def __init__(self, desk: Desk, engine: Engine, window: Window, fit: Fit) -> None:
        self.desk = desk
        self.window = window
        self.fit = fit
        self._learning = [(lane, lane.training) for lane in engine.lanes if lane.training]
        self._asked_in = -math.inf

    def restore(self) -> None:
        """Take up the models that an earlier run fitted."""
        for lane, training in self._learning:
            try:
                if self.desk.cache and (saved := self.desk.cache.model(f"{lane.task}/{lane.name}")):
                    training.restore(*saved)
            except UNREADABLE:
                log.warning("%s: the saved %s model is unreadable and will be fitted again", self.desk.name, lane.name)

    def keep_schedule(self, now: float) -> None:
        """Ask whether to retrain, once in each period of a simulated clock."""
        period = now // (self.window.check_hours * HOUR)
        if period > self._asked_in:
            self._asked_in = period
            self.retrain()

    def retrain(self, engine_lock: AbstractContextManager[Any] | None = None) -> bool:
        """Fit every model that is due, holding the lock only to plan and to swap. Returns whether none failed."""
        results = [self._retrain(lane, training, engine_lock or nullcontext()) for lane, training in self._learning]
        return all(results)

    def _retrain(self, lane: Lane, training: Training, engine_lock: AbstractContextManager[Any]) -> bool:
        with engine_lock:
            lesson = training.plan(self.window)
        if lesson is None:
            return True
        try:
            weights = self.fit(lesson.job)
            with engine_lock:
                trial = training.conclude(lesson, weights)
        except Stopped:
            raise
        except Exception as error:
            self._log(lane, training, lesson, "failed", f"{type(error).__name__}: {error}")
            return False
        note = (
            "" if trial.old is None else f"MRR on the latest outcomes {trial.new:.2f}, against {trial.old:.2f} before"
        )
        self._log(lane, training, lesson, "adopted" if trial.kept else "worse", note)
        if self.desk.cache and training.weights:
            self.desk.cache.save_model(f"{lane.task}/{lane.name}", training.version, training.as_of, training.weights)
        return True

    def _log(self, lane: Lane, training: Training, lesson: Lesson, result: str, note: str) -> None:
        self.desk.journal.log_retrain(lane.task, lane.name, lesson.as_of, training.version, lesson.size, result, note)
        where = f"{self.desk.name}: the {lane.name} model for {lane.task}"
        if result == "adopted":
            log.debug("%s was retrained on %d reports", where, lesson.size)
        else:
            log.warning("%s stays as it was, since its retraining came out %s (%s)", where, result, note)
