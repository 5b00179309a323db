"""The bot falls back from posting to review when its comments are right far less often than the user asked.

Hits and misses become known at different speeds, so the known ones are no fair sample. The test looks at unbroken runs
of comments instead, and counts whatever is still open as right.
"""

import logging
from collections.abc import Iterable, Iterator
from itertools import product

from scipy.special import bdtr

from bot.config.schema import Config
from bot.store.rankings.suggestions import Posted, is_judged_by_line
from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY
from models.tasks.registry import TASKS

log = logging.getLogger(__name__)

SPANS = (20, 100)
"""A run has this many comments: few to catch a sudden failure, many to catch a slow one."""
AGES = (0, 2, 7, 14, 30, 60)
"""A run ends this many days ago: the older it is, the less of it is open."""
WELL_BELOW = 0.7
CHANCE = 0.001
"""The precision must be under `WELL_BELOW` of its target, and so low by chance less often than this."""


def fall_back_if_wrong(store: TrackerStore, config: Config) -> None:
    state = store.state
    for task in TASKS if state.posts_unreviewed else ():
        target, by_line = config.task(task).precision, is_judged_by_line(state.standing, task)
        ends = (store.now() - age * DAY if age else float("inf") for age in AGES)
        runs = (store.suggestions.posted(task, state.trusted_at, end, max(SPANS)) for end in ends)
        for right, count in failing(runs, target, by_line):
            what = f"{'lines' if by_line else 'comments'} in a row on {task}"
            why = f"at most {right} of {count} {what} were right, against a target of {target:.0%}."
            store.update(held=why)
            log.error("%s: falling back to review: %s `triagist resume` lets it post again.", store.name, why)
            return


def failing(runs: Iterable[list[Posted]], target: float, by_line: bool) -> Iterator[tuple[int, int]]:
    """For each run that is too far below the target, yield how many can be right at best, and of how many."""
    for latest, span in product(runs, SPANS):
        right = count = 0
        for comment in latest[:span]:
            units = comment.lines if by_line else 1
            right += units if comment.hit is None else min(comment.right_lines, units)
            count += units
        if right < WELL_BELOW * target * count and bdtr(right, count, target) < CHANCE:
            yield right, count
