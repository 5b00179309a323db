"""A task's outcomes summed over stretches of time or of stated probability, for the curves."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise

from bot.quality.figures import of_model
from bot.quality.tallies import EVERY
from bot.store.files.database import Database
from models.metrics.outcomes import FOLLOW_UP

_ANSWERED = "reciprocal_rank not null and not prompted"


@dataclass(frozen=True, slots=True)
class Stretch:
    count: int
    keys: float
    values: float
    squares: float
    """Sums: of the times or probabilities, of what is measured, and of its squares."""
    first: float
    last: float
    """When the first and the last of the reports were filed."""

    def __add__(self, other: "Stretch") -> "Stretch":
        count, keys, values, squares, _, _ = map(sum, zip(astuple(self), astuple(other), strict=True))
        return Stretch(count, keys, values, squares, min(self.first, other.first), max(self.last, other.last))


@dataclass(frozen=True, slots=True)
class Stretches:
    database: Database
    tracker: str
    task: str

    def edges(self, cases: int, count: int) -> list[float]:
        """Times that divide the primary model's cases into this many stretches of one size."""
        sql = f"select filed_at from ({EVERY}) where {_ANSWERED} and filed_at >= ?3 order by 1 limit 1 offset ?4"
        edges = [-math.inf]
        for _ in range(1, count):
            edges.append(self.database.value(sql, self.tracker, self.task, edges[-1], cases // count) or math.inf)
        return edges[1:]

    def in_time(self, model: str | None, edges: Sequence[float]) -> list[Stretch]:
        """Reciprocal ranks between these times, of one model or of whichever was primary."""
        sql = f"""select {_sums("filed_at", "reciprocal_rank")} from outcomes indexed by outcomes_in_time
                  where tracker = ?1 and task = ?2 and {of_model(model)} and {_ANSWERED}
                  and filed_at >= ?4 and filed_at < ?5"""
        spans = pairwise((-math.inf, *edges, math.inf))
        rows = (self.database.rows(sql, self.tracker, self.task, model, *span)[0] for span in spans)
        return [Stretch(*row) for row in rows if row[0]]

    def by_probability(self, since: float, if_answered: bool) -> list[Stretch]:
        """How often the first candidate was the right answer: under a stated .05, under .1, and then by tenths.

        With `if_answered`, a probability supposes that the report has one. Otherwise every report counts, in time.
        """
        ripe = f"filed_at <= (select max(filed_at) from ({EVERY})) - {FOLLOW_UP} and not prompted"
        sql = f"""select {_sums("probability", "(reciprocal_rank is 1)")} from ({EVERY})
                  where filed_at >= ?3 and probability not null and {_ANSWERED if if_answered else ripe}
                  group by (probability >= 0.05) + min(cast(10 * probability as integer), 9)
                  order by min(probability)"""
        return [Stretch(*row) for row in self.database.rows(sql, self.tracker, self.task, since)]


def _sums(key: str, value: str) -> str:
    return f"count(*), total({key}), total({value}), total({value} * {value}), min(filed_at), max(filed_at)"
