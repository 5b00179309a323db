from collections.abc import Callable, Sequence
from typing import TypeVar

from bot.quality.bins import Bin
from bot.quality.charts import Point
from bot.quality.figures import margin
from bot.quality.forecast import MIN_OUTCOMES
from bot.quality.tallies import Tally

MOST_POINTS = 20
Part = TypeVar("Part", Tally, Bin)


def bin_count(cases: int) -> int:
    return min(cases // (MIN_OUTCOMES + 10), MOST_POINTS)


def precision_over_time(months: Sequence[Tally]) -> list[Point]:
    fewest = max(MIN_OUTCOMES, sum(month.judged for month in months) // MOST_POINTS)
    points = []
    for run in _merge_small(months, lambda month: month.judged, fewest):
        first, last, (low, high) = run.first or 0, run.last or 0, run.interval or (0, 0)
        middle = (first + last) / 2
        points.append(Point(middle, run.precision or 0, (high - low) / 2, run.judged, (first, last), run.open > 0))
    return points


def means(bins: Sequence[Bin]) -> list[Point]:
    points = []
    for run in _merge_small(bins, lambda each: each.count, MIN_OUTCOMES):
        mean, square = run.values / run.count, run.squares / run.count
        half = margin(run.count, mean, square) or 0
        points.append(Point(run.keys / run.count, mean, half, run.count, (run.first, run.last)))
    return points


def _merge_small(parts: Sequence[Part], size: Callable[[Part], int], fewest: int) -> list[Part]:
    """Merge each part smaller than `fewest` into the next. A last one that is too small joins the one before."""
    runs: list[Part] = []
    for part in parts:
        runs.append(runs.pop() + part if runs and size(runs[-1]) < fewest else part)
    if runs and size(runs[-1]) < MIN_OUTCOMES:
        runs[-2:] = [runs[-2] + runs[-1]] if len(runs) > 1 else []
    return runs
