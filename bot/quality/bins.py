"""This module sums a task's outcomes in bins of filing time or of stated probability, for the charts."""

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
class Bin:
    count: int
    keys: float
    values: float
    squares: float
    """These sum the times or probabilities, the measured values, and their squares."""
    first: float
    last: float
    """`first` and `last` are filing times."""

    def __add__(self, other: "Bin") -> "Bin":
        count, keys, values, squares, _, _ = map(sum, zip(astuple(self), astuple(other), strict=True))
        return Bin(count, keys, values, squares, min(self.first, other.first), max(self.last, other.last))


@dataclass(frozen=True, slots=True)
class Bins:
    database: Database
    tracker: str
    task: str

    def edges(self, cases: int, count: int) -> list[float]:
        """Return times that divide the primary model's cases into equal bins. Cases filed together share a bin."""
        rest = f"select filed_at from ({EVERY}) where {_ANSWERED} and filed_at >= ?3 order by 1 limit -1 offset ?4"
        sql = f"select filed_at from ({rest}) where filed_at > ?3 limit 1"
        edges = [-math.inf]
        for _ in range(1, count):
            edges.append(self.database.value(sql, self.tracker, self.task, edges[-1], cases // count) or math.inf)
        return edges[1:]

    def in_time(self, model: str | None, edges: Sequence[float]) -> list[Bin]:
        """Sum the reciprocal ranks between these times, of one model or of whichever was primary."""
        sql = f"""select {_sums("filed_at", "reciprocal_rank")} from outcomes indexed by outcomes_in_time
                  where tracker = ?1 and task = ?2 and {of_model(model)} and {_ANSWERED}
                  and filed_at >= ?4 and filed_at < ?5"""
        spans = pairwise((-math.inf, *edges, math.inf))
        rows = (self.database.rows(sql, self.tracker, self.task, model, *span)[0] for span in spans)
        return [Bin(*row) for row in rows if row[0]]

    def by_probability(self, since: float, if_answered: bool) -> list[Bin]:
        """Count how often the first candidate was right, in bins under .05, under .1, and then by tenths.

        With `if_answered`, only reports that have a right answer count. Otherwise all mature reports do.
        """
        mature = f"filed_at <= (select max(filed_at) from ({EVERY})) - {FOLLOW_UP} and not prompted"
        sql = f"""select {_sums("probability", "(reciprocal_rank is 1)")} from ({EVERY})
                  where filed_at >= ?3 and probability not null and {_ANSWERED if if_answered else mature}
                  group by (probability >= 0.05) + min(cast(10 * probability as integer), 9)
                  order by min(probability)"""
        return [Bin(*row) for row in self.database.rows(sql, self.tracker, self.task, since)]


def _sums(key: str, value: str) -> str:
    return f"count(*), total({key}), total({value}), total({value} * {value}), min(filed_at), max(filed_at)"
