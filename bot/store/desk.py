"""Everything stored about one tracker, and the changes that span its tables."""

import re
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from adapters.tracker import Record
from bot.store.database import Store
from bot.store.decisions import Decisions
from bot.store.journal import Journal
from bot.store.mirror import Mirror
from bot.store.outbox import Outbox
from bot.store.problems import Problems
from bot.store.redaction import quotable
from bot.store.trackers import Trackers, TrackerState
from models.reports import ReportId

if TYPE_CHECKING:
    from bot.store.cache import CacheFile

REWRITTEN_AT_ONCE = 32 << 20
BYTES_A_SECONDS_DELAY = 1 << 20


class Desk:
    def __init__(self, store: Store, key: str, cache: "CacheFile | None" = None, name: str | None = None) -> None:
        """`name` is what the configuration calls it, if that may have changed since the bot last ran."""
        self.store = store
        self.key = key
        self.name = name or Trackers(store).get(key).name
        self.mirror = Mirror(store, key)
        self.journal = Journal(store, key)
        self.outbox = Outbox(store, key)
        self.decisions = Decisions(store, key)
        self.problems = Problems(store, key)
        self.cache = cache.of(key) if cache else None

    @property
    def state(self) -> TrackerState:
        return replace(Trackers(self.store).get(self.key), name=self.name)

    def now(self) -> float:
        """The tracker's time, by when its clock was last read."""
        return time.time() + self.state.skew

    def update(self, **columns: Any) -> None:
        Trackers(self.store).update(self.key, **columns)

    def save(self, records: Iterable[Record]) -> None:
        """Mirror the records. Text that was edited out of one leaves both files."""
        with self.store.transaction():
            failed = {failure.report for failure in self.problems.failures()}
            edited = {}
            for record in records:
                id = record.report.id
                with self.problems.isolating(id, "stored"), self.store.db.atomic():
                    if (gone := self.mirror.save(record)) is not None:
                        edited[id] = gone
                    if id in failed:
                        self.problems.absolve(id, None if id in edited else ("fetched", "stored"))
            self._erase_quotes(edited)
            for id, gone in edited.items():
                self.unquote(id)
                self.decisions.redact_notes(id, gone)
                if self.cache:
                    self.cache.remove_vector(id)
            if any(edited.values()):
                self._scrub()

    def unquote(self, id: ReportId) -> None:
        """Take out of the report's stored reasons the words that it no longer has."""
        if record := self.mirror.record(id):
            self.journal.keep_quotes(id, lambda: quotable(record.title, record.report.body))

    def purge(self, ids: Iterable[ReportId]) -> list[ReportId]:
        """Leave nothing of these hidden reports in either file. Returns those that were stored."""
        with self.store.transaction():
            removed = []
            for id in ids:
                self.problems.absolve(id)
                if self.mirror.remove(id, self.now()):
                    removed.append(id)
            self._erase_quotes(removed)
            for id in removed:
                self.journal.remove(id)
                self.outbox.remove(id)
                self.decisions.erase_notes(id)
                if self.cache:
                    self.cache.remove(id)
            if removed:
                self._scrub()
        return removed

    def rewrite(self, at_once: bool = False) -> None:
        """SQLite zeroes what is deleted, but not the rare copy that it left behind when it moved a row.

        Rewriting the file removes those. A large one is rewritten less often, so that it takes little of the time.
        """
        erased_at = self.state.erased_at
        delay = max(self.store.path.stat().st_size - REWRITTEN_AT_ONCE, 0) / BYTES_A_SECONDS_DELAY
        if erased_at is not None and (at_once or abs(time.time() - erased_at) >= delay):
            self.store.rows("vacuum")
            self.store.write("update trackers set erased_at = null where erased_at = ?", erased_at)
            self.store.scrub()

    def _scrub(self) -> None:
        self.update(erased_at=self.state.erased_at or time.time())
        self.store.scrub()
        if self.cache:
            self.cache.file.scrub()

    def _erase_quotes(self, ids: Collection[ReportId]) -> None:
        """A comment names by id every other report that it quotes."""
        if ids:
            named = re.compile(rf"(?<!\w)(?:{'|'.join(re.escape(str(id)) for id in ids)})(?![\w%])")
            for letter in self.outbox.with_text():
                if letter.report in ids or named.search(letter.text or ""):
                    self.outbox.erase_text(letter.report)
