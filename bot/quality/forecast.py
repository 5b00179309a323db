"""A forecast tells what the bot would have said at other precision targets, by each ranking's `level`."""

from dataclasses import dataclass
from typing import Any

from bot.quality.tallies import Scope, Tallies, Tally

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
    return [
        Forecast(*each, share_limit)
        for each in zip(targets, tallies.at_targets(scope, targets, said.reports), strict=True)
    ]
