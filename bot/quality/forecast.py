"""What the bot would have done at other precision targets, by the levels that its policy gave at the time."""

from dataclasses import dataclass
from typing import Any

from bot.quality.tallies import Scope, Tallies, Tally

TARGETS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
ENOUGH = 30
"""No rate is told from fewer outcomes."""


@dataclass(frozen=True, slots=True)
class Forecast:
    target: float
    tally: Tally
    most: float
    """The share of reports that the task's limit allows."""

    @property
    def share(self) -> float:
        return min(self.tally.share or 0, self.most)

    @property
    def limited(self) -> bool:
        return (self.tally.share or 0) > self.most

    @property
    def telling(self) -> bool:
        return self.tally.judged >= ENOUGH


def forecast(tallies: Tallies, scope: Scope, record: dict[str, Any]) -> list[Forecast]:
    """From the lowest target up, the user's among them. Empty if there are no reports to go by.

    At a lower target the limit would have held back more than it did, so the share is cut to it. Only likely matches
    pass the limit, and those were said at the user's target too.
    """
    scope = tallies.with_levels(scope)
    if "precision" not in record or not (said := tallies.of(scope)).reports:
        return []
    most = max(record.get("share", 1), said.share or 0)
    targets = sorted({record["precision"], *TARGETS})
    return [
        Forecast(*each, most) for each in zip(targets, tallies.at_targets(scope, targets, said.reports), strict=True)
    ]
