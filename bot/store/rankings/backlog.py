"""These tables hold the rankings of open reports as of today, and the guesses in them that the backlog may show."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from bot.store.files.database import TrackerTable
from bot.store.rankings.table import Rankings
from bot.store.reports.statements import only
from models.domain.rankings import Key, Suggestion
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

FEW = 5
_UNRANKED = """from open_reports o where tracker = ?1 and not exists (
               select 1 from backlog b where (b.tracker, b.report) = (o.tracker, o.report) and ranked_at >= ?2)"""


class Guess(NamedTuple):
    report: ReportId
    task: str
    key: Key
    chance: float


class Backlog(TrackerTable):
    @cached_property
    def rankings(self) -> Rankings:
        return Rankings(self.database, self.tracker, "backlog_rankings")

    def unranked(self, since: float) -> list[ReportId]:
        """Return the open reports that have not been ranked since then, the newest first."""
        return self.database.column(f"select report {_UNRANKED} order by filed_at desc", self.tracker, since)

    def progress(self, since: float) -> tuple[int, int]:
        """Return how many open reports have been ranked since then, and how many are left."""
        left = self.database.value(f"select count(*) {_UNRANKED}", self.tracker, since)
        return self.database.value("select count(*) from open_reports where tracker = ?", self.tracker) - left, left

    def last_ranked_at(self) -> float:
        return float(self.database.value("select ranked_at from backlog order by rowid desc limit 1") or 0)

    def save(self, suggestion: Suggestion, now: float, guesses: Iterable[Guess]) -> None:
        """Call this within a transaction."""
        self.forget_ranking(suggestion.id)
        self.rankings.add(suggestion.id, suggestion.rankings)
        self.database.write("insert into backlog values (?, ?, ?)", self.tracker, suggestion.id, now)
        rows = [(self.tracker, *each) for each in guesses]
        self.database.write_many("insert into backlog_guesses values (?, ?, ?, ?, ?)", rows)

    def guesses(self, report: ReportId | None = None) -> list[Guess]:
        """Return those on open reports, or on that one."""
        sql = f"""select report, task, key, chance from backlog_guesses cross join open_reports using (tracker, report)
                  where tracker = ?1 and {only(report)}"""
        return list(map(Guess._make, self.database.rows(sql, self.tracker, report)))

    def usual_guess(self, task: str) -> Key | None:
        """Return the key that over two thirds of the task's guesses have, if there are enough of them to tell."""
        sql = "select key, count(*) from backlog_guesses where tracker = ? and task = ? group by key"
        counts = self.database.mapping(sql, self.tracker, task)
        return next((key for key, count in counts.items() if count > max(2 / 3 * sum(counts.values()), FEW)), None)

    def forget_ranking(self, id: ReportId) -> None:
        self.rankings.delete(id)
        for table in ("backlog", "backlog_guesses"):
            self.database.write(f"delete from {table} where tracker = ? and report = ?", self.tracker, id)

    def remove(self, id: ReportId) -> None:
        """Delete a hidden report's guesses, and those that name it."""
        self.forget_ranking(id)
        for task in (name for name, task in TASKS.items() if task.subject == "report"):
            sql = "delete from backlog_guesses where tracker = ? and task = ? and key = ?"
            self.database.write(sql, self.tracker, task, id)
