"""Outcomes as curves: precision and MRR over time, and calibration."""

from collections.abc import Sequence

from bot.quality.charts import Point
from bot.quality.figures import margin
from bot.quality.forecast import ENOUGH
from bot.quality.stretches import Stretch
from bot.quality.tallies import Tally

MOST_POINTS = 20


def stretch_count(cases: int) -> int:
    return min(cases // (ENOUGH + 10), MOST_POINTS)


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


def means(stretches: Sequence[Stretch]) -> list[Point]:
    """A stretch with too few values joins the next, or at the end the one before."""
    runs: list[Stretch] = []
    for stretch in stretches:
        runs.append(runs.pop() + stretch if runs and runs[-1].count < ENOUGH else stretch)
    if runs and runs[-1].count < ENOUGH:
        runs[-2:] = [runs[-2] + runs[-1]] if len(runs) > 1 else []
    points = []
    for run in runs:
        mean, square = run.values / run.count, run.squares / run.count
        half = margin(run.count, mean, square) or 0
        points.append(Point(run.keys / run.count, mean, half, run.count, (run.first, run.last)))
    return points
