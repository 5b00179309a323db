"""This measures the daemon's memory and speed on a very large tracker. It needs bm25s and 16 GB."""

import resource
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import numpy as np
import typer

from adapters.dumps.history import Row, to_record
from benchmarks.large import DIMENSIONS, open_bot, store_reports
from benchmarks.resampling import read_history, resample
from benchmarks.tables import publish, table
from bot.app import Bot
from bot.common.logs import start_logging
from bot.common.workers import workers
from models.domain.events import Filed
from models.domain.reports import Report
from models.state.arrays import Array
from models.tasks.engine import Engine
from models.tasks.registry import TASKS

SMALL = 10_000
QUERIES = 200
ADDITIONS = 2100
"""This many additions rebuild every size of index segment except the full one."""
SEARCHED = ("text", "grams", "clues")


def main(
    histories: list[Path],
    folder: Annotated[Path, typer.Option(help="Where the database is built, and kept for the next time")],
    size: int = 1_000_000,
    write: bool = False,
) -> None:
    """Each peak is that of a process of its own. A first sync is measured only if the folder is new."""
    start_logging()
    folder, rows, steps = folder / str(size), [], {}
    serving = partial(serve, folder, read_history(histories[0], QUERIES))
    if not folder.exists():
        steps["A first sync, while it stores"] = partial(store_reports, folder, histories, size)
        steps["A first sync, while it learns"] = serving
    steps["A restarted daemon"] = serving
    for name, step in steps.items():
        with workers(1) as process:
            rows.append([f"{name}: peak memory", f"{process.submit(peak_of, step).result():.2f} GiB", "", ""])
    bot = open_bot(folder)
    fresh = as_new(bot, islice(resample(histories, SMALL + ADDITIONS), SMALL, None))
    rows += [suggesting(bot, histories, size, fresh[:QUERIES]), adding(bot, histories, fresh)]
    publish("million", table([f"The daemon at {size:,} reports", "Measured", "Beside", "Ratio"], rows), write)


def peak_of(step: Callable[[], None]) -> float:
    """Run the step, and return the process's peak memory in GiB, mapped files included."""
    start_logging()
    step()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def serve(folder: Path, rows: Iterable[dict[str, Any]]) -> None:
    """Start the bot, make a suggestion for each row, and save a checkpoint."""
    bot = open_bot(folder)
    for report in as_new(bot, rows):
        bot.triage.consult(report)
    with patch("bot.triage.triage.SAVE_AT_END_SECONDS", 0):
        bot.triage.save()


def as_new(bot: Bot, rows: Iterable[dict[str, Any]]) -> list[Report]:
    reports = (to_record(Row.model_validate(row)).report for row in rows)
    return [replace(report, id=-number, created_at=bot.store.now()) for number, report in enumerate(reports, 1)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def suggesting(bot: Bot, histories: Sequence[Path], size: int, reports: Sequence[Report]) -> list[str]:
    """Our time includes reading and embedding the report, all the models, reasons and policies."""
    import bm25s

    texts = (f"{row['title']}\n{row['body']}" for row in resample(histories, size))
    index, vectors = bm25s.BM25(), np.random.default_rng(1).random((size, DIMENSIONS), np.float32)
    index.index(bm25s.tokenize(texts, stopwords="en", show_progress=False), show_progress=False)

    def search(report: Report, vector: Array) -> None:
        query = bm25s.tokenize(f"{report.title}\n{report.body}", stopwords="en", return_ids=False, show_progress=False)
        index.retrieve(query, k=100, show_progress=False)
        np.argpartition(vectors @ vector, -100)

    times = [
        (seconds(partial(bot.triage.consult, each)), seconds(partial(search, each, vectors[0]))) for each in reports
    ]
    ours, theirs = np.quantile(times, 0.95, axis=0) * 1000
    return ["One full suggestion, p95", f"{ours:.0f} ms", f"bm25s and NumPy: {theirs:.0f} ms", f"{ours / theirs:.2f}"]


def adding(bot: Bot, histories: Sequence[Path], reports: Sequence[Report]) -> list[str]:
    """The time includes indexing the report but not embedding it, which costs the same at any size."""
    assert bot.triage.loop
    small, large = (
        Engine({task: bot.config.task(task) for task in TASKS}, bot.config.parameters),
        bot.triage.loop.engine,
    )
    large.corpus.embed = small.corpus.embed = lambda report, gist, joining: lambda: np.ones(DIMENSIONS, np.int8)

    def add(engine: Engine, report: Report) -> None:
        engine.observe(filed := Filed(report.created_at, report.id, report), engine.read(filed))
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
