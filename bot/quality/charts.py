"""The geometry of a line chart. `templates/pages/chart.html` draws it as SVG."""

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
    """Half the width of a 95% interval."""
    count: int = 0
    """Of the outcomes that it stands on."""
    dates: tuple[float, float] | None = None
    """When the first and the last of their reports were filed."""
    provisional: bool = False


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    points: Sequence[Point]
    guide: bool = False
    """A dashed line to compare with, not data."""


@dataclass(frozen=True, slots=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def linear(cls, title: str, high: float = 1, form: str = "{:.0%}") -> "Axis":
        """From zero to a round number that is at least `high`."""
        power = 10 ** math.floor(math.log10(max(high, 1e-6) / 5))
        step = next(each * power for each in (1, 2, 5, 10) if 5 * each * power >= high * 0.999)
        values = [step * count for count in range(max(math.ceil(high / step - 0.001), 1) + 1)]
        return cls(title, 0, values[-1], [(value, form.format(value)) for value in values])

    @classmethod
    def of_time(cls, title: str, low: float, high: float) -> "Axis":
        high = max(high, low + 1)
        form = "%b %Y" if high - low > 150 * DAY else "%d %b" if high - low > 4 * DAY else "%H:%M"
        times = (low + (high - low) * share for share in (0.04, 0.27, 0.5, 0.73, 0.96))
        return cls(title, low, high, [(time, datetime.fromtimestamp(time, UTC).strftime(form)) for time in times])

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


@dataclass(frozen=True, slots=True)
class Chart:
    across: Axis
    up: Axis
    series: Sequence[Series]
    marks: Sequence[float] = ()
    """Places along the bottom."""
    marks_name: str = ""
    form: str = "{:.2f}"
    """How a point tells its value."""

    box = (WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM)

    def x(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * self.across.share(value), 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * self.up.share(value), 1)

    def line(self, series: Series) -> str:
        return " ".join(f"{self.x(point.x)},{self.y(point.y)}" for point in series.points)

    def band(self, series: Series) -> str:
        edges = [(each.x, each.y + sign * each.margin) for sign in (1, -1) for each in series.points[::sign]]
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in edges)
