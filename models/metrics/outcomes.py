"""Judging a ranking against the right answers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from models.domain.rankings import PLACES, Key
from models.domain.reports import DAY

FOLLOW_UP = 60 * DAY
"""Comments are judged on reports that are this old."""


@dataclass(frozen=True, slots=True)
class Truth:
    """The right answers for a report. With none, there is nothing to rank but any suggestion was wrong."""

    keys: Collection[Key]
    provisional: bool = False
    """Someone has the report but has not fixed it yet."""


@dataclass(frozen=True, slots=True)
class Outcome:
    reciprocal_rank: float | None = None
    """None where there is no right answer, or none yet."""
    hit: bool | None = None
    """Whether any pick was borne out; None without picks, or while that is open."""
    right: int = 0
    """How many were."""
    provisional: bool = False
    answer: Key | None = None
    """The right answer, if there is just one."""


def reciprocal_rank(keys: Iterable[Key], right: Collection[Key]) -> float:
    """One over the place of the first right answer among the first ten, else zero."""
    return next((1 / place for place, key in zip(range(1, PLACES + 1), keys, strict=False) if key in right), 0.0)
