"""This module counts how often the bot comments, how often it is right, and how much it writes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, NewType

from bot.quality.figures import LIVE_OUTCOMES, RankingFigures, margin, of_model
from bot.store.files.database import Database
from bot.store.rankings.suggestions import SuggestionLog
from bot.store.rankings.verdicts import COUNTED_RANK, VERDICTS
from models.metrics.outcomes import FOLLOW_UP, SCORED

Scope = NewType("Scope", str)
"""A scope is a query for some of the primary model's outcomes. The tracker is bound to ?1, the task to ?2."""

EVERY = Scope("select * from outcomes indexed by outcomes_in_time where tracker = ?1 and task = ?2 and shadow = 0")
SPOKEN = Scope(f"{EVERY} and spoke")
NEW = Scope(f"select outcomes.* from {LIVE_OUTCOMES} where tracker = ?1 and task = ?2 and not shadow")
Z = 1.96

_ORDER, _NEVER = "(filed_at, rowid)", 1e18
_ALTERNATIVE = "iif(prompted, null, alternative_hit)"
_OF_ALL = f"""count(*), count({COUNTED_RANK}), total({COUNTED_RANK}),
              count({_ALTERNATIVE}), coalesce(sum({_ALTERNATIVE}), 0)"""


@dataclass(frozen=True, slots=True)
class Tally:
    """A tally counts one task's comments on the reports filed from `first` to `last`."""

    first: float | None = None
    last: float | None = None
    reports: int = 0
    cases: int = 0
    reciprocal_ranks: float = 0
    alternatives: int = 0
    alternative_hits: int = 0
    """The task's simplest alternative was judged on `alternatives` of the reports, and was right on this many."""
    spoken: int = 0
    named: int = 0
    """This counts the lines of all the comments."""
    prompted: int = 0
    """A triager acted on these comments' reports from the inbox, so they are neither right nor wrong."""
    accepted: int = 0
    """A comment is accepted if any of its lines was right."""
    missed: int = 0
    right: int = 0
    judged: int = 0
    pending: int = 0
    """`right`, `judged` and `pending` count lines or comments, as the task's precision does."""
    compared: int = 0
    both_right: int = 0
    only_bot_right: int = 0
    only_alternative_right: int = 0
    """These four count the comments that are compared with the simplest alternative on the same report."""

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
    def lift(self) -> float | None:
        return _ratio(self.only_bot_right - self.only_alternative_right, self.compared)

    @property
    def mrr(self) -> float | None:
        return _ratio(self.reciprocal_ranks, self.cases)

    @property
    def interval(self) -> tuple[float, float] | None:
        """Return the 95% Wilson interval of the precision."""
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
    """These tallies cover whichever model was primary. With `by_line`, precision counts lines, not comments."""

    database: Database
    tracker: str
    task: str
    by_line: bool

    def scored(self, start: float = SCORED[0], end: float = SCORED[1]) -> Scope:
        """Select this part of the ranked reports, except those filed too recently to be judged."""
        last = self.database.value("select max(filed_at) from suggestions where tracker = ?", self.tracker) or 0
        return Scope(f"{EVERY} and filed_at <= {last - FOLLOW_UP!r} and {self._between(start, end)}")

    def rankings(self, shadows: Sequence[str]) -> list[RankingFigures]:
        """Score the primary model and then these, as a replay does: on the last 30%, and by final answers only."""
        part, found = self._between(*SCORED), []
        for model in (None, *shadows):
            sql = f"""select count(*), total(reciprocal_rank = 1), avg(reciprocal_rank),
                          avg(reciprocal_rank * reciprocal_rank)
                      from outcomes indexed by outcomes_in_time where tracker = ?1 and task = ?2 and {of_model(model)}
                      and {part} and {COUNTED_RANK} not null and provisional is not 1"""
            cases, first, mean, square = self.database.rows(sql, self.tracker, self.task, model)[0]
            found.append(RankingFigures(cases, int(first), mean, margin(cases, mean, square)))
        return found

    def latest(self, count: int) -> Scope:
        return Scope(f"{EVERY} and {_ORDER} >= {self._place(count)}")

    def with_levels(self, scope: Scope) -> Scope:
        """Leave out the reports that an older release ranked, since it stored no levels."""
        sql = """select max(filed_at) from outcomes indexed by outcomes_spoken
                 where tracker = ? and spoke and level is null"""
        until = self.database.value(sql, self.tracker)
        return scope if until is None else Scope(f"{scope} and filed_at >= {int(until) + 1}")

    def of(self, scope: Scope, target: float | None = None) -> Tally:
        """Count what the bot said, or what it would have said at this precision target."""
        said = "spoke" if target is None else f"level >= {target!r}"
        return self._tally(scope, said)

    def at_targets(self, scope: Scope, targets: Sequence[float], reports: int) -> list[Tally]:
        """Count what the bot would have said at each of these rising targets, in one pass."""
        band = " + ".join(f"(level >= {each!r})" for each in targets)
        bands = self._grouped(band, f"({scope}) where level >= {targets[0]!r}", "1")
        reaching = ([each for band, each in bands.items() if band > place] for place in range(len(targets)))
        return [replace(sum(each, Tally()), reports=reports) for each in reaching]

    def by_month(self) -> dict[str, Tally]:
        months, sql, end = {}, f"select min(filed_at) from ({EVERY}) where filed_at >= ?3", -math.inf
        while (start := self.database.value(sql, self.tracker, self.task, end)) is not None:
            day = datetime.fromtimestamp(start, UTC)
            end = datetime(day.year + day.month // 12, day.month % 12 + 1, 1, tzinfo=UTC).timestamp()
            month = Scope(f"{EVERY} and filed_at >= ?3 and filed_at < ?4")
            months[f"{day:%Y-%m}"] = self._tally(month, "spoke", start, end)
        return months

    def by_component(self, count: int) -> dict[str, Tally]:
        source = f"""(select tracker, id as report, component from reports indexed by reports_by_filing
                      where tracker = ?1 order by created_at desc limit {count})
                     cross join outcomes using (tracker, report) where task = ?2 and not shadow"""
        return self._grouped("component", source, "spoke")

    def silences(self, scope: Scope) -> dict[str, int]:
        """Count the reports on which the bot was silent for each reason, the commonest first."""
        sql = f"""select silence, count(*) from ({scope}) cross join rankings using (tracker, report, task, model)
                  where silence not null group by 1 order by 2 desc, 1"""
        return self.database.mapping(sql, self.tracker, self.task)

    def _between(self, start: float, end: float) -> str:
        """Return the SQL condition for the ranked reports between these two shares of them."""
        count = SuggestionLog(self.database, self.tracker).count()
        since, until = (self._place(count - int(count * share)) for share in (start, end))
        return f"{_ORDER} >= {since} and {_ORDER} < {until}"

    def _place(self, count: int) -> str:
        """Return the value of `_ORDER` at which the latest `count` ranked reports begin."""
        sql = """select filed_at, (select min(rowid) from outcomes where tracker = s.tracker and report = s.report)
                 from suggestions s where tracker = ? order by filed_at desc, rowid desc limit 1 offset ?"""
        rows = self.database.rows(sql, self.tracker, count - 1) if count else [(_NEVER, 0)]
        return repr(tuple(rows[0]) if rows else (-_NEVER, 0))

    def _tally(self, scope: Scope, said: str, *values: float) -> Tally:
        """Most reports get no comment, so the comments are summed apart, in a pass that skips the others."""
        first, last = (f"(select {end}(filed_at) from ({scope}))" for end in ("min", "max"))
        sql = f"""select {first}, {last}, * from (select {_OF_ALL} from ({scope})),
                  (select {self._of_comments("1")} from ({scope}) where {said})"""
        return Tally(*self.database.rows(sql, self.tracker, self.task, *values)[0])

    def _grouped(self, group: str, source: str, said: str) -> dict[Any, Tally]:
        sql = f"""select {group}, min(filed_at), max(filed_at), {_OF_ALL}, {self._of_comments(said)}
                  from {source} group by 1 order by 1"""
        return {name: Tally(*counts) for name, *counts in self.database.rows(sql, self.tracker, self.task)}

    def _of_comments(self, said: str) -> str:
        units, right = ("lines", "right_lines") if self.by_line else ("1", "hit")
        accepted, missed = VERDICTS["accepted"], VERDICTS["missed"]
        sums = (
            *(("1", "1"), ("lines", "1"), ("1", VERDICTS["prompted"]), ("1", accepted), ("1", missed)),
            *((right, accepted), (units, f"({accepted} or {missed})"), (units, VERDICTS["open"])),
            *(("1", f"{_ALTERNATIVE} not null"), ("1", f"{_ALTERNATIVE} and hit")),
            *(("1", f"not {_ALTERNATIVE} and hit"), ("1", f"{_ALTERNATIVE} and hit is not 1")),
        )
        return ", ".join(f"coalesce(sum({each}) filter (where {said} and {which}), 0)" for each, which in sums)
