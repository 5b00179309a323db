"""The daemon on a very large tracker: its memory, a suggestion, and adding a report. Needs bm25s, and 16 GB."""

import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import typer

from adapters.dumps.history import Row, to_record
from adapters.synthetic.tracker import SyntheticTracker
from benchmarks.resampling import resample
from benchmarks.tables import publish, table
from bot.common.logs import start_logging
from bot.config.schema import Config, TrackerSettings
from bot.daemon.daemon import Daemon
from bot.daemon.jobs import Worker
from bot.triage.checkpoints import build_engine
from models.domain.events import Filed
from models.domain.reports import Report
from models.state.arrays import Array
from models.tasks.engine import Engine

SMALL = 10_000
QUERIES = 200
ADDITIONS = 2100
"""Enough to include the rebuilding of every size of segment but the full ones."""
SEARCHED = ("text", "grams", "clues")
DIMENSIONS = 384


def main(histories: list[Path], size: int = 1_000_000, write: bool = False) -> None:
    start_logging()
    reports = (to_record(Row.model_validate(row)) for row in resample(histories, size + ADDITIONS))
    with tempfile.TemporaryDirectory() as folder:
        settings = TrackerSettings.model_construct(kind="synthetic", name="resampled", mode="dry-run")
        worker = Daemon(Config(database=Path(folder) / "large.db"), [(settings, SyntheticTracker(1, past=0))]).workers[
            0
        ]
        for start in range(0, size, 1000):
            worker.store.save(list(islice(reports, min(1000, size - start))))
        worker.poll()
        fresh = [record.report for record in reports]
        worker.embed_backlog(seconds=0.1)
        worker.triage.consult(fresh[0])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        waiting = worker.store.cache.file.value("select count(*) from deferred") if worker.store.cache else 0
        rows = [["Peak memory", f"{peak:.1f} GiB", f"suggesting, with {waiting:,} still to embed", ""]]
        rows += [suggesting(worker, histories, size, fresh[:QUERIES]), adding(worker, histories, fresh)]
    publish("million", table([f"The daemon at {size:,} reports", "Measured", "Beside", "Ratio"], rows), write)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def suggesting(worker: Worker, histories: Sequence[Path], size: int, reports: Sequence[Report]) -> list[str]:
    """Ours includes reading and embedding the report, all four models, reasons and gates."""
    import bm25s

    texts = (f"{row['title']}\n{row['body']}" for row in resample(histories, size))
    index, vectors = bm25s.BM25(), np.random.default_rng(1).random((size, DIMENSIONS), np.float32)
    index.index(bm25s.tokenize(texts, stopwords="en", show_progress=False), show_progress=False)

    def search(report: Report, vector: Array) -> None:
        query = bm25s.tokenize(f"{report.title}\n{report.body}", stopwords="en", return_ids=False, show_progress=False)
        index.retrieve(query, k=100, show_progress=False)
        np.argpartition(vectors @ vector, -100)

    times = [
        (seconds(partial(worker.triage.consult, each)), seconds(partial(search, each, vectors[0]))) for each in reports
    ]
    ours, theirs = np.quantile(times, 0.95, axis=0) * 1000
    return ["One full suggestion, p95", f"{ours:.0f} ms", f"bm25s and NumPy: {theirs:.0f} ms", f"{ours / theirs:.2f}"]


def adding(worker: Worker, histories: Sequence[Path], reports: Sequence[Report]) -> list[str]:
    """Without embedding, which costs the same at any size, but with making the report searchable."""
    small, large = build_engine(worker.config, worker.triage.roster), worker.triage.engine
    large.corpus.embed = small.corpus.embed = lambda report, gist, joining: lambda: np.ones(DIMENSIONS, np.int8)

    def add(engine: Engine, report: Report) -> None:
        engine.observe(Filed(report.created_at, report.id, report))
        for field in SEARCHED:
            engine.corpus.indexes[field].seal()

    for row in resample(histories, SMALL):
        add(small, to_record(Row.model_validate(row)).report)
    ours, theirs = (
        np.mean([[seconds(partial(add, engine, each)) for engine in (large, small)] for each in reports], axis=0) * 1000
    )
    return ["Adding a report", f"{ours:.2f} ms", f"at {SMALL:,}: {theirs:.2f} ms", f"{ours / theirs:.2f}"]


if __name__ == "__main__":
    typer.run(main)
