"""Judging a ranking against the right answers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from models.domain.rankings import PLACES, Key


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
    right: bool | None = None
    """Whether the picks hold a right answer; None without picks or without an outcome."""
    provisional: bool = False


def reciprocal_rank(keys: Iterable[Key], right: Collection[Key]) -> float:
    """One over the place of the first right answer among the first ten, else zero."""
    return next((1 / place for place, key in zip(range(1, PLACES + 1), keys, strict=False) if key in right), 0.0)


def judge(truth: Truth | None, keys: Iterable[Key], picks: Collection[Key]) -> Outcome:
    if truth is None:
        return Outcome()
    return Outcome(
        reciprocal_rank(keys, truth.keys) if truth.keys else None,
        any(pick in truth.keys for pick in picks) if picks else None,
        truth.provisional,
    )
