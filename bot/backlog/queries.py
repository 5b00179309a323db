"""These queries store the rankings of old open reports, and the surest finding on each."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bot.store.tracker_store import TrackerStore
from models.domain.rankings import DECLARED, Key, Suggestion
from models.domain.reports import ReportId

_UNRANKED = """from open_reports o where tracker = ?1 and filed_at <= ?2 and not exists (
               select 1 from backlog b where (b.tracker, b.report) = (o.tracker, o.report) and ranked_at >= ?2)"""


@dataclass(frozen=True, slots=True)
class Finding:
    report: ReportId
    kind: str
    """The report is a `duplicate` of an open one, was `fixed` with another, or lacks its clear `owner`."""
    task: str
    key: Key
    chance: float | None
    """A declared owner has no chance, since no model has guessed them."""

    @property
    def name(self) -> str:
        """This tells the finding from any other that its report may get."""
        return f"finding {self.kind} {self.key}"


class Place(NamedTuple):
    """This says who filed an open report, and where it is now."""

    report: ReportId
    reporter: str | None
    product: str
    component: str
    labels: list[str]


class Backlog:
    def __init__(self, store: TrackerStore) -> None:
        self.database, self.tracker, self.rankings = store.database, store.key, store.backlog_rankings

    def unranked(self, asked_at: float) -> list[ReportId]:
        """Return the newest first."""
        sql = f"select report {_UNRANKED} order by filed_at desc"
        return self.database.column(sql, self.tracker, asked_at)

    def progress(self, asked_at: float) -> tuple[int, int]:
        """Return how many reports have been ranked since then, and how many are left."""
        sql = "select count(*) from backlog where tracker = ? and ranked_at >= ?"
        done = self.database.value(sql, self.tracker, asked_at)
        return done, self.database.value(f"select count(*) {_UNRANKED}", self.tracker, asked_at)

    def save(self, suggestion: Suggestion, now: float, finding: Finding | None) -> None:
        """Call this within a transaction."""
        self.rankings.delete(suggestion.id)
        self.rankings.add(suggestion.id, (each for each in suggestion.rankings if not each.shadow))
        found = (finding.kind, finding.task, finding.key, finding.chance) if finding else (None,) * 4
        sql = "replace into backlog values (?, ?, ?, ?, ?, ?, ?)"
        self.database.write(sql, self.tracker, suggestion.id, now, *found)

    def findings(self, report: ReportId | None = None) -> list[Finding]:
        """Return those on open reports, or on that one, the surest first.

        Earlier releases let a declaration raise an owner's chance. Findings from such rankings are left out.
        """
        sql = f"""select report, finding, task, key, chance
                  from backlog b cross join open_reports using (tracker, report)
                  where tracker = ?1 and finding not null and {_only(report)} and (finding != 'owner' or not exists (
                      select 1 from {self.rankings.table} r where (r.tracker, r.report) = (b.tracker, b.report)
                      and r.task = b.task and instr(candidates, '["{DECLARED}",')))
                  order by chance desc, report"""
        return [Finding(*row) for row in self.database.rows(sql, self.tracker, report)]

    def places(self, report: ReportId | None = None) -> Iterator[Place]:
        """Yield the place of each open report that has been ranked, or of that one."""
        sql = f"""select report, json_extract(filed, '$.reporter'), o.product, o.component, o.labels
                  from backlog cross join open_reports o using (tracker, report)
                  cross join reports r on (r.tracker, r.id) = (o.tracker, report)
                  where o.tracker = ?1 and {_only(report)} order by report"""
        for id, reporter, product, component, labels in self.database.rows(sql, self.tracker, report):
            yield Place(id, reporter, product, component, json.loads(labels))


def _only(report: ReportId | None) -> str:
    """Return a condition on the query's second parameter, which is the report or None."""
    return "?2 is null" if report is None else "report = ?2"
