"""These queries store the rankings of old open reports, and the surest finding on each."""

from dataclasses import dataclass

from bot.store.tracker_store import TrackerStore
from models.domain.rankings import Key, Suggestion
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
    chance: float

    @property
    def name(self) -> str:
        """This tells the finding from any other that its report may get."""
        return f"finding {self.kind} {self.key}"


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
        """Return those on open reports, or on that one, the surest first."""
        sql = """select report, finding, task, key, chance from backlog cross join open_reports using (tracker, report)
                 where tracker = ? and finding not null {} order by chance desc, report"""
        only = ("", ()) if report is None else ("and report = ?", (report,))
        return [Finding(*row) for row in self.database.rows(sql.format(only[0]), self.tracker, *only[1])]
