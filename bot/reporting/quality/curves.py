"""Outcomes as curves: accuracy over time, precision against coverage, and calibration."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bot.reporting.quality.charts import Point
from models.state.arrays import Array

ENOUGH = 30
"""No point on a curve stands on fewer outcomes."""
MOST_POINTS = 20


@dataclass(frozen=True, slots=True)
class Outcomes:
    """Columns, in filing order, with NaN for what is not known."""

    filed_at: Array
    reciprocal_rank: Array
    confidence: Array
    probability: Array
    hit: Array
    spoke: Array

    @classmethod
    def of(cls, rows: Iterable[tuple[Any, ...]]) -> "Outcomes":
        table = np.array(list(rows), float).reshape(-1, 6)
        return cls(*table[np.argsort(table[:, 0], kind="stable")].T)

    def mrr_over_time(self, edges: Array) -> list[Point]:
        """A point for each stretch between these times."""
        known = ~np.isnan(self.reciprocal_rank)
        return _means(self.filed_at[known], self.reciprocal_rank[known], edges)

    def stretches(self) -> Array:
        """Times that divide the cases evenly."""
        times = self.filed_at[~np.isnan(self.reciprocal_rank)]
        count = min(len(times) // (ENOUGH + 10), MOST_POINTS)
        return np.quantile(times, np.arange(1, count) / count) if count else np.empty(0)

    def precision_by_coverage(self, since: float) -> list[Point]:
        """As the bar falls: on what share of all reports the bot would speak, and how often it would be right."""
        recent = self.filed_at >= since
        order = np.flatnonzero(recent & ~np.isnan(self.confidence))
        hits = self.hit[order[np.argsort(-self.confidence[order], kind="stable")]]
        judged, right = np.cumsum(~np.isnan(hits)), np.nancumsum(hits)
        if not len(hits) or judged[-1] < ENOUGH:
            return []
        ends = np.unique(np.geomspace(np.searchsorted(judged, ENOUGH) + 1, len(hits), 80).round().astype(int)) - 1
        rates = right[ends] / judged[ends]
        margins = 1.96 * np.sqrt(rates * (1 - rates) / judged[ends])
        return [Point(*each) for each in np.column_stack([(ends + 1) / recent.sum(), rates, margins]).tolist()]

    def calibration(self, since: float) -> list[Point]:
        """The stated probability of the first candidate, and how often it was right."""
        judged = ~np.isnan(self.reciprocal_rank) | ~np.isnan(self.hit)
        known = (self.filed_at >= since) & ~np.isnan(self.probability) & judged
        edges = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
        return _means(self.probability[known], self.reciprocal_rank[known] == 1, edges)


def _means(keys: Array, values: Array, edges: Array) -> list[Point]:
    """A stretch with too few values joins the next."""
    order = np.argsort(keys, kind="stable")
    keys, values, points, start = keys[order], values[order], [], 0
    for end in (*np.searchsorted(keys, edges).tolist(), len(keys)):
        if end - start >= ENOUGH:
            part = values[start:end]
            points.append(
                Point(float(keys[start:end].mean()), float(part.mean()), 1.96 * part.std() / math.sqrt(len(part)))
            )
            start = end
    return points
