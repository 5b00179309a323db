"""Getting each report its vector: from the cache, from a thread that works ahead of the ranking, or later."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any
from zlib import crc32

from bot.embedding.encoder import Encoder
from bot.store.cache import Cache
from models.arrays import Array
from models.reports import Report, ReportId
from models.text.corpus import Corpus, Pending

BATCH = 100
MOST_UNSAVED = 1000


class Embedder:
    """A report is embedded once for each wording, however often the bot restarts."""

    def __init__(self, encoder: Encoder | None, cache: Cache | None) -> None:
        self.encoder = encoder
        self.cache = cache
        self.defer_before = -math.inf
        """Reports filed earlier are left to `work_off`, so that a large tracker gets suggestions meanwhile."""
        self.read_only = False
        """Whether reports that the cache lacks go without, since it is another process that fills it."""
        self._thread = ThreadPoolExecutor(1, "embedder")
        self._unsaved: list[tuple[ReportId, int, Future[Array] | str]] = []

    def __call__(self, report: Report, gist: str, joining: bool) -> Pending:
        if self.encoder is None:
            return lambda: None
        if self.cache is None or not joining:
            return self._thread.submit(self.encoder, gist).result
        digest = crc32(f"{self.encoder.identity}\n{report.title}\n{report.body}".encode(errors="replace"))
        if (vector := self.cache.vector(report.id, digest)) is not None or self.read_only:
            return lambda: vector
        if len(self._unsaved) >= MOST_UNSAVED:
            self.save(MOST_UNSAVED // 2)
        if report.created_at >= self.defer_before:
            self._unsaved.append((report.id, digest, future := self._thread.submit(self.encoder, gist)))
            return future.result
        if not self.cache.is_deferred(report.id, digest):
            self._unsaved.append((report.id, digest, gist))
        return lambda: None

    def save(self, count: int = MOST_UNSAVED) -> None:
        """Cache the oldest of what is new."""
        done = [
            (id, digest, each if isinstance(each, str) else each.result()) for id, digest, each in self._unsaved[:count]
        ]
        del self._unsaved[:count]
        if self.cache and done:
            with self.cache.file.transaction():
                for id, digest, each in done:
                    if isinstance(each, str):
                        self.cache.defer(id, digest, each)
                    else:
                        self.cache.save_vector(id, digest, each)

    def work_off(self, corpus: Corpus, engine_lock: AbstractContextManager[Any]) -> bool:
        """Embed a batch of the deferred reports, the newest first. Returns whether there were any."""
        if self.cache is None or self.encoder is None:
            return False
        batch = [(id, digest, self.encoder(gist)) for id, digest, gist in self.cache.deferred(BATCH)]
        if batch:
            with engine_lock, self.cache.file.transaction():
                for id, digest, vector in batch:
                    if self.cache.is_deferred(id, digest):
                        self.cache.save_vector(id, digest, vector)
                        if id in corpus.ledger.positions:
                            corpus.vectors.put(corpus.ledger.positions[id], vector)
        return bool(batch)
