"""Outcomes as curves: precision and MRR over time, and calibration."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bot.reporting.forecast import ENOUGH
from bot.reporting.quality.charts import Point
from bot.store.tallies import Tally
from models.metrics.outcomes import FOLLOW_UP
from models.state.arrays import Array

MOST_POINTS = 20


@dataclass(frozen=True, slots=True)
class Outcomes:
    """Columns, in filing order, with NaN for what is not known."""

    filed_at: Array
    reciprocal_rank: Array
    probability: Array

    @classmethod
    def of(cls, rows: Iterable[Iterable[float]]) -> "Outcomes":
        table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 3)
        table[:, 1:][table[:, 1:] < 0] = np.nan
        return cls(*table[np.argsort(table[:, 0], kind="stable")].T)

    def mrr_over_time(self, edges: Array) -> list[Point]:
        """A point for each stretch between these times."""
        known = ~np.isnan(self.reciprocal_rank)
        return _means(self.filed_at[known], self.reciprocal_rank[known], self.filed_at[known], edges)

    def stretches(self) -> Array:
        """Times that divide the cases evenly."""
        times = self.filed_at[~np.isnan(self.reciprocal_rank)]
        count = min(len(times) // (ENOUGH + 10), MOST_POINTS)
        return np.quantile(times, np.arange(1, count) / count) if count else np.empty(0)

    def calibration(self, since: float, if_answered: bool) -> list[Point]:
        """The stated probability of the first candidate, and how often it was the right answer.

        With `if_answered`, a probability supposes that the report has one. Otherwise every report counts, in time.
        """
        ripe = self.filed_at <= self.filed_at.max(initial=0) - FOLLOW_UP
        judged = ~np.isnan(self.reciprocal_rank) if if_answered else ripe
        known = (self.filed_at >= since) & ~np.isnan(self.probability) & judged
        edges = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
        return _means(self.probability[known], self.reciprocal_rank[known] == 1, self.filed_at[known], edges)


def precision_over_time(months: Sequence[Tally]) -> list[Point]:
    """A point for each run of whole months that has enough outcomes."""
    fewest, runs = max(ENOUGH, sum(month.judged for month in months) // MOST_POINTS), [Tally()]
    for month in months:
        runs[-1:] = [runs[-1], month] if runs[-1].judged >= fewest else [runs[-1] + month]
    if runs[-1].judged < ENOUGH:
        runs[-2:] = [runs[-2] + runs[-1]] if len(runs) > 1 else []
    points = []
    for run in runs:
        first, last, (low, high) = run.first or 0, run.last or 0, run.interval or (0, 0)
        points.append(
            Point((first + last) / 2, run.precision or 0, (high - low) / 2, run.judged, (first, last), run.open > 0)
        )
    return points


def _means(keys: Array, values: Array, times: Array, edges: Array) -> list[Point]:
    """A stretch with too few values joins the next, or at the end the one before."""
    order, ends = np.argsort(keys, kind="stable"), [0]
    for end in np.searchsorted(keys[order], edges).tolist():
        if min(end - ends[-1], len(keys) - end) >= ENOUGH:
            ends.append(end)
    points = []
    for part in np.split(order, ends[1:]) if len(keys) >= ENOUGH else ():
        margin, dates = 1.96 * values[part].std() / math.sqrt(len(part)), (times[part].min(), times[part].max())
        points.append(Point(float(keys[part].mean()), float(values[part].mean()), margin, len(part), dates))
    return points
