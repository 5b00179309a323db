"""How often the bot speaks, how often it is right and how much it writes, summed from the outcomes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NewType

from bot.store.database import Database
from bot.store.figures import LIVE
from models.metrics.outcomes import FOLLOW_UP

Scope = NewType("Scope", str)
"""Some of the ranked reports of the tracker bound to ?1, as a query."""

_RANKED = "select tracker, report, filed_at from suggestions where tracker = ?1"
EVERY, SPOKEN, NEW = Scope(_RANKED), Scope(f"{_RANKED} and speaks"), Scope(f"{_RANKED} and {LIVE}")
MONTH = "strftime('%Y-%m', s.filed_at, 'unixepoch')"
COMPONENT = "(select component from reports r where r.tracker = s.tracker and r.id = s.report)"
Z = 1.96


def latest(count: int) -> Scope:
    return Scope(f"{_RANKED} order by filed_at desc limit {count}")


@dataclass(frozen=True, slots=True)
class Tally:
    """One task's comments on some reports."""

    first: float | None = None
    last: float | None = None
    """When the first and the last of the reports were filed."""
    reports: int = 0
    spoken: int = 0
    named: int = 0
    """The lines of all the comments."""
    accepted: int = 0
    """Comments with a line that was borne out."""
    missed: int = 0
    right: int = 0
    judged: int = 0
    pending: int = 0
    """These three count what precision does: lines, or comments."""
    cases: int = 0
    reciprocal_ranks: float = 0
    prompted: int = 0
    """Comments on reports that a triager then acted on from the inbox. They count as neither right nor wrong."""

    def __add__(self, later: "Tally") -> "Tally":
        counts = (ours + theirs for ours, theirs in zip(_counts(self), _counts(later), strict=True))
        return Tally(self.first if self.reports else later.first, later.last, *counts)

    @property
    def open(self) -> int:
        return self.spoken - self.accepted - self.missed - self.prompted

    @property
    def share(self) -> float | None:
        return _ratio(self.spoken, self.reports)

    @property
    def lines(self) -> float | None:
        return _ratio(self.named, self.spoken)

    @property
    def precision(self) -> float | None:
        return _ratio(self.right, self.judged)

    @property
    def helped(self) -> float | None:
        return _ratio(self.accepted, self.reports)

    @property
    def mrr(self) -> float | None:
        return _ratio(self.reciprocal_ranks, self.cases)

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%, for the precision."""
        if not self.judged:
            return None
        middle, whole = self.right + Z**2 / 2, self.judged + Z**2
        half = Z * math.sqrt(self.right * (1 - self.right / self.judged) + Z**2 / 4)
        return max((middle - half) / whole, 0), min((middle + half) / whole, 1)


_counts = attrgetter(*Tally.__slots__[2:])


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True, slots=True)
class Tallies:
    """Of whichever model was primary. `by_line` is as the task's judge has it."""

    database: Database
    tracker: str
    task: str
    by_line: bool

    def scored(self, start: float = 0.7, end: float = 1) -> Scope:
        """This part of the ranked reports, without those filed too shortly before the last to be judged."""
        count = self.database.value(f"select count(*) from ({EVERY})", self.tracker)
        skipped, through = int(count * start), int(count * end)
        return Scope(
            f"""select * from ({EVERY} order by filed_at, rowid limit {through - skipped} offset {skipped})
                where filed_at <= (select max(filed_at) from ({EVERY})) - {FOLLOW_UP}"""
        )

    def with_levels(self, scope: Scope) -> Scope:
        """Without the reports that an earlier release ranked, which kept no levels."""
        sql = """select max(filed_at) from outcomes indexed by outcomes_spoken
                 where tracker = ? and spoke and level is null"""
        until = self.database.value(sql, self.tracker)
        return scope if until is None else Scope(f"select * from ({scope}) where filed_at >= {int(until) + 1}")

    def of(self, scope: Scope, target: float | None = None) -> Tally:
        """What it said, or what it would have said at this precision target."""
        return self.by("''", scope, target).get("", Tally())

    def at_targets(self, scope: Scope, targets: Sequence[float]) -> list[Tally]:
        """What it would have said at each of these rising targets, in one pass."""
        bands = self.by(f"0 + {' + '.join(f'coalesce(level >= {each!r}, 0)' for each in targets)}", scope, 0)
        whole = sum(bands.values(), Tally())
        reaching = ([each for band, each in bands.items() if int(band) > place] for place in range(len(targets)))
        return [replace(sum(each, Tally()), reports=whole.reports) for each in reaching]

    def by(self, group: str, scope: Scope, target: float | None = None) -> dict[str, Tally]:
        said = "iif(?3 is null, spoke, level >= ?3)"
        fair = f"{said} and not prompted"
        units, right = ("lines", "right_lines") if self.by_line else ("1", "hit")
        rows = self.database.rows(
            f"""select {group}, min(s.filed_at), max(s.filed_at), count(*), count(*) filter (where {said}),
                    sum(iif({said}, lines, 0)), sum(iif({fair} and hit, 1, 0)), sum(iif({fair} and not hit, 1, 0)),
                    sum(iif({fair} and hit, {right}, 0)), sum(iif({fair} and hit not null, {units}, 0)),
                    sum(iif({fair} and hit is null, {units}, 0)), count(reciprocal_rank) filter (where not prompted),
                    total(reciprocal_rank) filter (where not prompted), sum(iif({said} and prompted, 1, 0))
                from ({scope}) s cross join outcomes using (tracker, report)
                where task = ?2 and not shadow group by 1 order by 1""",
            *(self.tracker, self.task, target),
        )
        return {name: Tally(*counts) for name, *counts in rows}

    def silences(self, scope: Scope) -> dict[str, int]:
        """On how many reports it was silent for each reason, the commonest first."""
        sql = f"""select silence, count(*) from ({scope}) cross join rankings using (tracker, report)
                  where task = ?2 and not shadow and silence not null group by 1 order by 2 desc, 1"""
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker, self.task)}
