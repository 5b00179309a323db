"""Each report gets its vector from the cache, from threads that work ahead of the ranking, or later."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np

from bot.store.tracker_store import TrackerStore
from bot.triage.encoder import Encoder
from models.domain.reports import Report, ReportId
from models.state.arrays import Array
from models.text.corpus import Corpus, PendingVector
from models.text.reading import read

THREADS = min(max((os.cpu_count() or 1) - 1, 1), 8)
"""One core is left to the ranking."""


class Embedder:
    """A report is embedded once for each wording, however often the bot restarts."""

    def __init__(self, store: TrackerStore, encoder: Encoder | None) -> None:
        self.store = store
        self.encoder = encoder
        self._defer_before = -math.inf
        self._threads = ThreadPoolExecutor(THREADS, "embedder")
        self._unsaved: list[tuple[ReportId, int, Future[Array]]] = []

    def __call__(self, report: Report, gist: str, joining: bool) -> PendingVector:
        if self.encoder is None:
            return lambda: None
        if not joining:
            return self._threads.submit(self.encoder, gist).result
        digest = crc32(f"{self.encoder.identity}\n{gist}".encode(errors="replace"))
        if (vector := self._cached(report.id, digest)) is not None or report.created_at < self._defer_before:
            return lambda: vector
        self._unsaved.append((report.id, digest, future := self._threads.submit(self.encoder, gist)))
        return partial(self._result, report.id, future)

    def defer(self, before: float) -> None:
        """Leave reports filed earlier to `embed_missing`, so that a large tracker gets suggestions meanwhile."""
        self._defer_before = before

    def flush(self, mark: int, keep: bool) -> None:
        """Cache the new vectors if `keep` is set, except those whose text was erased since the change `mark`."""
        done, self._unsaved = self._unsaved, []
        if keep and done and self.store.cache:
            vectors = [(id, digest, future.result().tobytes()) for id, digest, future in done if not future.exception()]
            with self.store.database.transaction():  # No purge can come between the check and the write.
                erased = self.store.changes.erased_since(mark)
                self.store.cache.save(self.store.key, [each for each in vectors if each[0] not in erased])

    def embed_missing(self, corpus: Corpus, lock: AbstractContextManager[Any]) -> Iterator[None]:
        """Embed the reports that have no vector, the newest first, and yield after each."""
        with lock:
            lacking = np.flatnonzero(corpus.vectors.lacking(slice(None)) & corpus.table.visible.values)
        for position in lacking[::-1] if self.encoder else ():
            id = corpus.table.ids[position]
            with self.store.problems.isolating(id, "read"):
                if record := self.store.mirror.record(id):
                    with lock:
                        gist = read(record.report, corpus.boilerplate).gist
                    vector = self(record.report, gist, joining=True)()
                    with lock:
                        if corpus.table.visible.values[position] and corpus.vectors.lacking(position):
                            corpus.vectors.put(position, vector)
            yield

    def _cached(self, id: ReportId, digest: int) -> Array | None:
        packed = self.store.cache and self.store.cache.vector(self.store.key, id, digest)
        return np.frombuffer(packed, np.int8) if packed else None

    def _result(self, id: ReportId, future: Future[Array]) -> Array | None:
        """A report that cannot be embedded is still matched by its words."""
        with self.store.problems.isolating(id, "embedded"):
            return future.result()
        return None
