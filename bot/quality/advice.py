"""This module tells which mode to start in, from the figures on the scored reports and their intervals."""

from collections.abc import Iterable
from typing import Literal

from bot.quality.comparison import WORTHWHILE_LIFT, compare
from bot.quality.forecast import MIN_OUTCOMES
from bot.quality.tallies import Tally

Finding = Literal["silent", "too few", "under target", "no better", "uncertain", "on target"]

NEAR_TARGET = 0.8
"""Precision is on target if its interval reaches the target, and stays above this share of it."""


def finding_of(tally: Tally, target: float) -> Finding:
    """Return what one task's comments show. They are "no better" if they hardly beat the simplest alternative."""
    if not tally.spoken:
        return "silent"
    if tally.judged < MIN_OUTCOMES or not tally.interval:
        return "too few"
    (low, high), comparison = tally.interval, compare(tally)
    if high < target:
        return "under target"
    if comparison and comparison.verdict != "better":
        is_promising = comparison.verdict == "unclear" and (comparison.lift or 0) >= WORTHWHILE_LIFT
        return "too few" if comparison.verdict == "too few" or is_promising else "no better"
    return "on target" if low >= NEAR_TARGET * target else "uncertain"


def starting_mode(findings: Iterable[Finding]) -> str:
    """Advise posting only if every task that spoke is on target, and a dry run only if every one of them failed."""
    spoken = set(findings) - {"silent"}
    if spoken == {"on target"}:
        return "post"
    return "dry-run" if spoken and spoken <= {"under target", "no better"} else "review"
