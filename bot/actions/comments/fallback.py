"""Falling back from posting to review when the posted comments are right far less often than the user asked."""

import logging

from scipy.special import bdtr

from bot.config.schema import Config
from bot.store.figures import Figures
from bot.store.tracker_store import TrackerStore
from models.tasks.registry import TASKS

log = logging.getLogger(__name__)

SPANS = (20, 100)
"""The latest this many outcomes are looked at: few for a sudden failure, many for a slow one."""
WELL_BELOW = 0.7
CHANCE = 0.001
"""The precision must be under `WELL_BELOW` of its target, and so low by chance less often than this."""


def fall_back_if_wrong(store: TrackerStore, config: Config) -> None:
    state = store.state
    for task in TASKS if state.posts_unreviewed else ():
        target = config.task(task).precision
        verdicts = Figures(store.database, store.key).recent_verdicts(task, state.trusted_at, max(SPANS))
        for latest in (verdicts[:span] for span in SPANS):
            right, count = sum(latest), len(latest)
            if right < WELL_BELOW * target * count and bdtr(right, count, target) < CHANCE:
                why = f"{right} of its last {count} suggestions of {task} were right, against a target of {target:.0%}."
                store.update(held=why)
                log.error("%s: falling back to review: %s `triagist resume` lets it post again.", store.name, why)
                return
