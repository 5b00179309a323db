from collections.abc import Collection, Iterable
from dataclasses import dataclass

from models.domain.rankings import PLACES, Key
from models.domain.reports import DAY

FOLLOW_UP = 60 * DAY
"""A comment is judged once its report is this old."""
SCORED = (0.7, 1.0)
"""The last 30% of a history is scored. The models learn from the rest."""


@dataclass(frozen=True, slots=True)
class Truth:
    """`keys` holds a report's right answers. If it is empty, any suggestion was wrong."""

    keys: Collection[Key]
    provisional: bool = False
    """The answer is provisional while someone has the report but has not fixed it."""


@dataclass(frozen=True, slots=True)
class Outcome:
    reciprocal_rank: float | None = None
    """This is None if there is no right answer, or none yet."""
    hit: bool | None = None
    """This says whether any pick was confirmed. It is None without picks, or until that is known."""
    right: int = 0
    """This many picks were confirmed."""
    provisional: bool = False
    answer: Key | None = None
    """This is the right answer, if there is exactly one."""


def reciprocal_rank(keys: Iterable[Key], right: Collection[Key]) -> float:
    """Return 1 / the place of the first right answer, or 0 if none is among the first ten."""
    return next((1 / place for place, key in zip(range(1, PLACES + 1), keys, strict=False) if key in right), 0.0)
