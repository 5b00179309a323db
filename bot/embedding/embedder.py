"""Getting each report its vector: from the cache, from a thread that works ahead of the ranking, or later."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any
from zlib import crc32

from bot.embedding.encoder import Encoder
from bot.store.cache import Cache
from bot.store.desk import Desk
from models.arrays import Array
from models.reports import Report, ReportId
from models.text.corpus import Corpus, Pending
from models.text.reading import read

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
        self._unsaved: list[tuple[ReportId, int, Future[Array] | None]] = []

    def __call__(self, report: Report, gist: str, joining: bool) -> Pending:
        if self.encoder is None:
            return lambda: None
        if self.cache is None or not joining:
            return self._thread.submit(self.encoder, gist).result
        digest = _digest(self.encoder, report)
        if (vector := self.cache.vector(report.id, digest)) is not None or self.read_only:
            return lambda: vector
        if len(self._unsaved) >= MOST_UNSAVED:
            self.save(MOST_UNSAVED // 2)
        if report.created_at >= self.defer_before:
            self._unsaved.append((report.id, digest, future := self._thread.submit(self.encoder, gist)))
            return future.result
        self._unsaved.append((report.id, digest, None))
        return lambda: None

    def save(self, count: int = MOST_UNSAVED) -> None:
        """Cache the oldest of what is new."""
        done = [(id, digest, each) for id, digest, each in self._unsaved[:count] if not (each and each.exception())]
        del self._unsaved[:count]
        if self.cache and done:
            with self.cache.file.transaction():
                for id, digest, each in done:
                    if each is None:
                        self.cache.defer(id)
                    else:
                        self.cache.save_vector(id, digest, each.result())

    def work_off(self, desk: Desk, corpus: Corpus, engine_lock: AbstractContextManager[Any]) -> bool:
        """Embed a batch of the deferred reports, the newest first. Returns whether there were any."""
        if self.cache is None or self.encoder is None:
            return False
        batch = self.cache.deferred(BATCH)
        for id in batch:
            self.cache.remove_vector(id)
            with desk.problems.isolating(id, "read"):
                if record := desk.mirror.record(id):
                    with engine_lock:
                        gist = read(record.report, corpus.forms).gist
                    vector = self.encoder(gist)
                    with engine_lock:
                        if id in corpus.ledger.positions:
                            self.cache.save_vector(id, _digest(self.encoder, record.report), vector)
                            corpus.vectors.put(corpus.ledger.positions[id], vector)
        return bool(batch)


def _digest(encoder: Encoder, report: Report) -> int:
    return crc32(f"{encoder.identity}\n{report.title}\n{report.body}".encode(errors="replace"))
