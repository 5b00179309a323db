"""The log of what reviewers did."""

from dataclasses import dataclass

from bot.store import codec
from bot.store.database import Database
from bot.store.redaction import without
from models.domain.reports import ReportId


@dataclass(frozen=True, slots=True)
class Decision:
    at: float
    who: str
    action: str
    note: str | None = None


class Decisions:
    def __init__(self, database: Database, tracker: str) -> None:
        self.database = database
        self.tracker = tracker

    def log(self, id: ReportId, decision: Decision) -> None:
        who, note = codec.storable(decision.who), decision.note and codec.storable(decision.note)
        row = (self.tracker, id, decision.at, who, decision.action, note)
        self.database.write("insert into decisions values (?, ?, ?, ?, ?, ?)", *row)

    def on(self, id: ReportId) -> list[Decision]:
        sql = "select at, who, action, note from decisions where tracker = ? and report = ? order by rowid"
        return [Decision(*row) for row in self.database.rows(sql, self.tracker, id)]

    def redact_notes(self, id: ReportId, words: set[str]) -> None:
        sql = "select rowid, note from decisions where tracker = ? and report = ? and note not null"
        for row, note in self.database.rows(sql, self.tracker, id):
            self.database.write("update decisions set note = ? where rowid = ?", without(note, words, "…"), row)

    def erase_notes(self, id: ReportId) -> None:
        """A reviewer's words may quote the report."""
        self.database.write("update decisions set note = null where tracker = ? and report = ?", self.tracker, id)
