"""Everything stored about one tracker, and the changes that span its tables."""

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from adapters.tracker import Record
from bot.store.database import Store
from bot.store.decisions import Decisions
from bot.store.journal import Journal
from bot.store.mirror import Mirror
from bot.store.outbox import Outbox
from bot.store.trackers import Trackers, TrackerState
from models.reports import ReportId

if TYPE_CHECKING:
    from bot.store.cache import CacheFile


class Desk:
    def __init__(self, store: Store, name: str, cache: "CacheFile | None" = None) -> None:
        self.store = store
        self.name = name
        self.mirror = Mirror(store, name)
        self.journal = Journal(store, name)
        self.outbox = Outbox(store, name)
        self.decisions = Decisions(store, name)
        self.cache = cache.of(name) if cache else None

    @property
    def state(self) -> TrackerState:
        return Trackers(self.store).get(self.name)

    def update(self, **columns: Any) -> None:
        Trackers(self.store).update(self.name, **columns)

    def save(self, records: Iterable[Record]) -> None:
        """Mirror the records. Stored comments that may quote text since edited lose their wording."""
        with self.store.transaction():
            self._erase_quotes(self.mirror.save(records))

    def purge(self, ids: Iterable[ReportId], now: float) -> list[ReportId]:
        """Leave nothing of these hidden reports in either file. Returns those that were stored."""
        with self.store.transaction():
            removed = [id for id in ids if self.mirror.remove(id, now)]
            self._erase_quotes(removed)
            for id in removed:
                self.journal.remove(id)
                self.outbox.remove(id)
                self.decisions.erase_notes(id)
                if self.cache:
                    self.cache.remove(id)
        if removed:
            self.store.scrub()
            if self.cache:
                self.cache.file.scrub()
        return removed

    def _erase_quotes(self, ids: Collection[ReportId]) -> None:
        """A comment names by id every other report that it quotes."""
        if ids:
            named = re.compile(rf"(?<!\w)(?:{'|'.join(re.escape(str(id)) for id in ids)})(?![\w%])")
            for letter in self.outbox.with_text():
                if letter.report in ids or named.search(letter.text or ""):
                    self.outbox.erase_text(letter.report)
