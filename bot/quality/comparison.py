"""This module compares a task's comments with the simplest alternative, such as always naming the busiest person."""

import math
from dataclasses import dataclass
from typing import Literal

from bot.quality.forecast import MIN_OUTCOMES
from bot.quality.tallies import Tally, Z

Verdict = Literal["too few", "better", "slight", "unclear", "worse"]

WORTHWHILE_LIFT = 0.05
"""A smaller lift is "slight", however certain it is."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """The field names are keys of `status --json`. A comment is right if any of its lines is."""

    reports: int
    right_on_reports: int
    """The alternative was right on this many of the `reports`, whether or not the bot spoke."""
    comments: int
    bot_right: int
    right: int
    """Of the reports with these `comments`, the bot was right on `bot_right` and the alternative on `right`."""
    precision: float | None
    """This is `right` as a share of the comments."""
    lift: float | None
    """The bot was right on this much more of them."""
    lift_interval: tuple[float, float] | None
    gain: float
    """This is the same difference as a share of all the reports."""
    verdict: Verdict


def compare(tally: Tally) -> Comparison | None:
    """Return None if the task has no alternative, or none was judged on these reports."""
    if not tally.alternatives:
        return None
    count, ours, theirs = tally.compared, tally.only_bot_right, tally.only_alternative_right
    right, (low, high) = tally.both_right + theirs, _paired_interval(ours, theirs, count)
    return Comparison(
        reports=tally.alternatives,
        right_on_reports=tally.alternative_hits,
        comments=count,
        bot_right=tally.both_right + ours,
        right=right,
        precision=right / count if count else None,
        lift=tally.lift,
        lift_interval=(low, high) if count else None,
        gain=(ours - theirs) / tally.alternatives,
        verdict=_verdict(tally, low, high),
    )


def _verdict(tally: Tally, low: float, high: float) -> Verdict:
    if tally.compared < MIN_OUTCOMES:
        return "too few"
    if low > 0:
        return "better" if (tally.lift or 0) >= WORTHWHILE_LIFT else "slight"
    return "worse" if high < 0 else "unclear"


def _paired_interval(ours: int, theirs: int, count: int) -> tuple[float, float]:
    """Return the 95% interval of a difference between paired shares, by Agresti and Min (2005)."""
    total = count + 2
    middle = (ours - theirs) / total
    half = Z * math.sqrt(ours + theirs + 1 - (ours - theirs) ** 2 / total) / total
    return max(middle - half, -1), min(middle + half, 1)
