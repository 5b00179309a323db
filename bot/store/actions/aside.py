"""This table holds the reports that triagers set aside. The time is infinite if they took none of the guesses."""

from bot.store.files.database import Database
from models.domain.reports import ReportId


class Aside:
    def __init__(self, database: Database, tracker: str) -> None:
        self.database = database
        self.tracker = tracker

    def all(self, now: float) -> dict[ReportId, float]:
        sql = "select report, until from set_aside where tracker = ? and until > ? order by rowid desc"
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker, now)}

    def until(self, id: ReportId) -> float:
        sql = "select until from set_aside where tracker = ? and report = ?"
        return float(self.database.value(sql, self.tracker, id) or 0)

    def put(self, id: ReportId, until: float) -> None:
        self.database.write("replace into set_aside values (?, ?, ?)", self.tracker, id, until)

    def remove(self, id: ReportId) -> None:
        self.database.write("delete from set_aside where tracker = ? and report = ?", self.tracker, id)
