"""This module tells what the bot would have said at other precision targets, and why it is silent on a task."""

from dataclasses import dataclass
from typing import Any

from bot.quality.tallies import Scope, Tallies, Tally

NEARLY_SILENT_SHARE = 0.02
RECENT_REPORTS = 500
MOST_REASONS = 3
TARGETS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
MIN_OUTCOMES = 30


@dataclass(frozen=True, slots=True)
class Forecast:
    target: float
    tally: Tally
    share_limit: float

    @property
    def share(self) -> float:
        return min(self.tally.share or 0, self.share_limit)

    @property
    def limited(self) -> bool:
        return (self.tally.share or 0) > self.share_limit

    @property
    def has_enough_outcomes(self) -> bool:
        return self.tally.judged >= MIN_OUTCOMES


def forecast(tallies: Tallies, scope: Scope, record: dict[str, Any]) -> list[Forecast]:
    """Return a forecast for each target, the user's included, in rising order. There are none without reports.

    At a lower target the limit would have held back more than it did, so the share is cut to it. Only likely matches
    pass the limit, and those were said at the user's target too.
    """
    scope = tallies.with_levels(scope)
    if "precision" not in record or not (said := tallies.of(scope)).reports:
        return []
    share_limit = max(record.get("share", 1), said.share or 0)
    targets = sorted({record["precision"], *TARGETS})
    counted = tallies.at_targets(scope, targets, said.reports)
    return [Forecast(*each, share_limit) for each in zip(targets, counted, strict=True)]


def silence_of(tallies: Tallies, record: dict[str, Any], scored: Tally) -> dict[str, Any] | None:
    """Describe the latest reports, or the scored ones if it was silent only on those. Return None if it speaks."""
    if "by_line" not in record:
        return None
    tally = tallies.of(scope := tallies.latest(RECENT_REPORTS))
    lately = not record["speak"] or record["threshold"] is None or _is_quiet(tally)
    if not lately:
        if not _is_quiet(scored):
            return None
        tally, scope = scored, tallies.scored()
    shares = {each.target: each.share for each in forecast(tallies, scope, record)}
    worthwhile = max(NEARLY_SILENT_SHARE, 2 * (tally.share or 0))
    lower = [target for target, share in shares.items() if target < record["precision"] and share >= worthwhile]
    return {
        "lately": lately,
        "reports": tally.reports,
        "spoken": tally.spoken,
        "reasons": dict(list(tallies.silences(scope).items())[:MOST_REASONS]),
        "share_if_on": None if record["speak"] else shares.get(record["precision"]),
        "lower": {"target": lower[-1], "share": shares[lower[-1]]} if lower else None,
    }


def _is_quiet(tally: Tally) -> bool:
    return tally.spoken < NEARLY_SILENT_SHARE * tally.reports
