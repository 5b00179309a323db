"""This module lays out a line chart, and `templates/pages/chart.html` draws it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from models.domain.reports import DAY

WIDTH, HEIGHT = 480, 250
LEFT, RIGHT, TOP, BOTTOM = 46, 456, 12, 204


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    margin: float = 0
    """This is half the width of a 95% interval."""
    count: int = 0
    dates: tuple[float, float] | None = None
    """These are the first and the last filing time of the point's reports."""
    provisional: bool = False


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    points: Sequence[Point]
    guide: bool = False
    """A guide is a dashed line to compare the data with."""


@dataclass(frozen=True, slots=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def linear(cls, title: str, high: float = 1, pattern: str = "{:.0%}") -> "Axis":
        power = 10 ** math.floor(math.log10(max(high, 1e-6) / 5))
        step = next(each * power for each in (1, 2, 5, 10) if 5 * each * power >= high * 0.999)
        values = [step * count for count in range(max(math.ceil(high / step - 0.001), 1) + 1)]
        return cls(title, 0, values[-1], [(value, pattern.format(value)) for value in values])

    @classmethod
    def of_time(cls, title: str, low: float, high: float) -> "Axis":
        high = max(high, low + 1)
        pattern = "%b %Y" if high - low > 150 * DAY else "%d %b" if high - low > 4 * DAY else "%H:%M"
        times = (low + (high - low) * share for share in (0.04, 0.27, 0.5, 0.73, 0.96))
        return cls(title, low, high, [(time, datetime.fromtimestamp(time, UTC).strftime(pattern)) for time in times])

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


@dataclass(frozen=True, slots=True)
class Chart:
    x_axis: Axis
    y_axis: Axis
    series: Sequence[Series]
    marks: Sequence[float] = ()
    """These x values get a tick at the bottom."""
    marks_name: str = ""
    pattern: str = "{:.2f}"

    box = (WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM)

    def x(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * self.x_axis.share(value), 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * self.y_axis.share(value), 1)

    def line(self, series: Series) -> str:
        return " ".join(f"{self.x(point.x)},{self.y(point.y)}" for point in series.points)

    def band(self, series: Series) -> str:
        edges = [(each.x, each.y + sign * each.margin) for sign in (1, -1) for each in series.points[::sign]]
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in edges)
