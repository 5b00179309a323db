"""This table holds the whole text of each public comment, for people to read. The models use the event log."""

from adapters.tracker import MARKER, Record
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.events import Commented
from models.domain.reports import ReportId


class Comments(TrackerTable):
    def on(self, id: ReportId) -> list[Commented]:
        """Return the report's comments in time order. A bot's has no author."""
        sql = "select at, author, text from comments where report = ? and tracker = ? order by rowid"
        return [Commented(at, id, by, text) for at, by, text in self.database.rows(sql, id, self.tracker)]

    def save(self, record: Record, is_known: bool) -> list[str]:
        """Store the record's comments, and return the texts that it no longer has.

        Our automatic comment is left out, since it quotes other reports and must be purged with them.
        """
        id = record.report.id
        new = [
            Commented(each.at, id, each.by and codec.storable(each.by), codec.storable(each.text))
            for each in record.changes
            if isinstance(each, Commented) and each.text and (each.by or MARKER not in each.text)
        ]
        old = self.on(id) if is_known else []
        kept = len(old) if new[: len(old)] == old else 0
        if old and not kept:
            self.remove(id)
        rows = [(self.tracker, id, each.at, each.by, each.text) for each in new[kept:]]
        self.database.write_many("insert into comments values (?, ?, ?, ?, ?)", rows)
        return list({each.text for each in old} - {each.text for each in new})

    def remove(self, id: ReportId) -> None:
        self.database.write("delete from comments where report = ? and tracker = ?", id, self.tracker)
