"""This module measures how soon the team first answers reports from outside it. An answer is a member's comment."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.store.files import codec
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from bot.triage.team import team_of
from models.domain.events import TRIAGER

MOST_MONTHS, ENOUGH_REPORTS = 12, 5000
"""No earlier month is added after this many months or reports, so the work does not grow with the tracker."""

_COMMENTS = "events e indexed by events_by_report where e.report = r.id and e.tracker = ?1 and kind = 'commented'"
_ANSWERS = f"{_COMMENTS} and actor in (select value from json_each(?2))"
_REPORTER = "json_extract(filed, '$.reporter')"


@dataclass(frozen=True, slots=True)
class Month:
    """This counts the reports that were filed from outside the team in one month, by UTC."""

    month: str
    reports: int
    answered: int
    median: float | None
    """Half of all the reports had an answer within this many seconds. It is None if fewer have had one."""
    open_unanswered: int
    closed_unanswered: int


@dataclass(frozen=True, slots=True)
class Answers:
    months: list[Month]
    """The latest month comes first. There are none if no member has commented on any report in them."""
    earlier_unanswered: int
    """This many reports from before those months are open and have no answer."""


def answers_of(store: TrackerStore, roster: Roster) -> Answers:
    members, months, count, start = team_of(store, roster), [], 0, math.inf
    team = codec.dump([TRIAGER, *members.keys])

    def is_outsider(key: str | None) -> bool:
        return key is not None and not members.is_member(key) and not roster.is_placeholder(key)

    for name, start, end in _latest_months(store):
        sql = f"""select {_REPORTER}, (select min(at) from {_ANSWERS}) - created_at,
                      exists (select 1 from open_reports o where o.tracker = ?1 and o.report = r.id)
                  from reports r where tracker = ?1 and created_at >= ?3 and created_at < ?4"""
        rows = store.database.rows(sql, store.key, team, start, end)
        if outside := [(wait, is_open) for reporter, wait, is_open in rows if is_outsider(reporter)]:
            months.append(_month(name, outside))
        if (count := count + len(rows)) >= ENOUGH_REPORTS:
            break
    if not any(each.answered for each in months):
        return Answers([], 0)
    sql = f"""select {_REPORTER} from open_reports o cross join reports r on r.tracker = ?1 and r.id = o.report
              where o.tracker = ?1 and filed_at < ?3 and not exists (select 1 from {_ANSWERS})"""
    return Answers(months, sum(map(is_outsider, store.database.column(sql, store.key, team, start))))


def _month(name: str, reports: list[tuple[float | None, bool]]) -> Month:
    """Each report is its wait for an answer and whether it is open. One with no answer counts as the slowest."""
    waits, half = sorted(max(wait, 0) for wait, _ in reports if wait is not None), math.ceil(len(reports) / 2)
    median, are_open = waits[half - 1] if len(waits) >= half else None, [each for wait, each in reports if wait is None]
    return Month(name, len(reports), len(waits), median, sum(are_open), len(are_open) - sum(are_open))


def _latest_months(store: TrackerStore) -> Iterator[tuple[str, float, float]]:
    """Yield the name, start and end of each month in which a report was filed, the latest first."""
    sql, end = "select max(created_at) from reports where tracker = ? and created_at < ?", math.inf
    for _ in range(MOST_MONTHS):
        if (last := store.database.value(sql, store.key, end)) is None:
            return
        day = datetime.fromtimestamp(last, UTC)
        start = datetime(day.year, day.month, 1, tzinfo=UTC).timestamp()
        yield f"{day:%Y-%m}", start, end
        end = start
