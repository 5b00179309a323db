"""This module tells which reports were purged or changed while other work was under way.

Work that reads first and writes later takes a mark before it reads. In the transaction in which it writes, it asks
what has happened since, and leaves out whatever would bring purged text back.
"""

from collections.abc import Collection

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.reports import ReportId


class Changes(TrackerTable):
    def mark(self) -> int:
        """Return the number of the last event that was stored. Numbers only ever rise."""
        return int(self.database.value("select seq from sqlite_sequence where name = 'events'") or 0)

    def changed_since(self, mark: int) -> set[ReportId]:
        return self._since(mark, None)

    def purged_since(self, mark: int) -> set[ReportId]:
        return self._since(mark, ["hidden"])

    def erased_since(self, mark: int) -> set[ReportId]:
        """Return the reports that were purged, or that may have lost words to an edit."""
        return self._since(mark, ["hidden", "revised", "edited"])

    def absent(self, ids: Collection[ReportId]) -> set[ReportId]:
        sql = """select value from json_each(?) as wanted
                 where not exists (select 1 from reports r where tracker = ? and r.id = wanted.value)"""
        return set(self.database.column(sql, codec.dump(list(ids)), self.tracker))

    def _since(self, mark: int, kinds: list[str] | None) -> set[ReportId]:
        sql = """select distinct +report from events where seq > ?1 and +tracker = ?2 and kind != 'dismissed'
                 and (?3 is null or kind in (select value from json_each(?3)))"""
        return set(self.database.column(sql, mark, self.tracker, kinds and codec.dump(kinds)))
