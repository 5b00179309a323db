"""The log of what reviewers did."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.store.files import codec
from bot.store.files.database import Database
from models.domain.reports import ReportId


@dataclass(frozen=True, slots=True)
class Decision:
    at: float
    who: str
    action: str
    note: str | None = None
    target: int | None = None
    """The action that it concerns."""
    undone: bool = False


class Decisions:
    def __init__(self, database: Database, tracker: str) -> None:
        self.database = database
        self.tracker = tracker

    def log(self, id: ReportId, decision: Decision) -> None:
        who, note = codec.storable(decision.who), decision.note and codec.storable(decision.note)
        row = (self.tracker, id, decision.at, who, decision.action, note, decision.target)
        self.database.write("insert into decisions values (?, ?, ?, ?, ?, ?, ?, 0)", *row)

    def mark_undone(self, id: ReportId, decision: Decision) -> None:
        sql = "update decisions set undone = 1 where tracker = ? and report = ? and at = ? and action = ?"
        self.database.write(sql, self.tracker, id, decision.at, decision.action)

    def latest_time(self) -> float:
        """Return when anyone last decided anything in this database, or 0."""
        return float(self.database.value("select at from decisions order by rowid desc limit 1") or 0)

    def latest_reports(self, count: int) -> list[ReportId]:
        sql = "select report from decisions where +tracker = ? order by rowid desc limit ?"
        return list(dict.fromkeys(row[0] for row in self.database.rows(sql, self.tracker, count)))

    def on(self, id: ReportId) -> list[Decision]:
        sql = """select at, who, action, note, target, undone from decisions
                 where tracker = ? and report = ? order by rowid"""
        return [Decision(*row) for row in self.database.rows(sql, self.tracker, id)]

    def redact_notes(self, redact: Callable[[ReportId, str], str]) -> None:
        """Replace each note by what the function makes of it, given the report that it is on."""
        sql = "select rowid, report, note from decisions where tracker = ? and note not null"
        for row, id, note in self.database.rows(sql, self.tracker):
            if (redacted := redact(id, note)) != note:
                self.database.write("update decisions set note = ? where rowid = ?", redacted, row)

    def erase_notes(self, id: ReportId) -> None:
        """A reviewer's words may quote the report."""
        self.database.write("update decisions set note = null where tracker = ? and report = ?", self.tracker, id)
