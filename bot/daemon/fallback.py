"""Falling back from posting to review when the posted comments are right far less often than the user asked."""

import logging

from scipy.special import bdtr

from bot.config.schema import Config
from bot.store.desk import Desk
from bot.store.figures import Figures
from models.rankings import TASKS

log = logging.getLogger(__name__)

SPANS = (20, 100)
"""The latest this many outcomes are looked at: few for a sudden failure, many for a slow one."""
WELL_BELOW = 0.7
CHANCE = 0.001
"""The precision must be under `WELL_BELOW` of its target, and so low by chance less often than this."""


def fall_back_if_wrong(desk: Desk, config: Config) -> None:
    state = desk.state
    for task in TASKS if state.posts_unreviewed else ():
        target = config.task(task).precision
        verdicts = Figures(desk.store, desk.key).recent_verdicts(task, state.trusted_at, max(SPANS))
        for latest in (verdicts[:span] for span in SPANS):
            right, count = sum(latest), len(latest)
            if right < WELL_BELOW * target * count and bdtr(right, count, target) < CHANCE:
                why = f"{right} of its last {count} suggestions of {task} were right, against a target of {target:.0%}."
                desk.update(held=why)
                log.error("%s: falling back to review: %s `triagist resume` lets it post again.", desk.name, why)
                return
