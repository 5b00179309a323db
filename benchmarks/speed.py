"""This times replays, retraining and start-up, each beside a reference."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import typer

from adapters.dumps.dump import Dump
from benchmarks.mallet import Mallet
from benchmarks.resampling import read_history, write_resampled
from benchmarks.tables import publish, table
from bot.app import App
from bot.config.schema import Config, Embeddings
from bot.evaluation.study import Study
from bot.replay.running import replay as replay_log
from bot.triage.encoder import load_encoder
from models.learning.training import select
from models.tasks.assignees.topical import LARGEST_SHARE, LEAST_COUNT

COMMAND = [sys.executable, "-m", "bot"]
HEADER = ["Work", "Measured", "Beside", "Ratio"]
EVERY = 5
"""The reference embeds one report in this many, half before the replay and half after."""

app = typer.Typer()


@app.command()
def replay(history: Path, reports: int = 12_000, write: bool = False) -> None:
    """Time a cold replay of a history's first reports, and embedding them alone."""
    originals = read_history(history, reports)
    texts = [f"{row['title']}\n{row['body']}"[:2000] for row in originals]
    encoder = load_encoder(Config().embeddings)
    assert encoder

    def embed(start: int) -> float:
        started = time.process_time()
        for text in texts[start :: 2 * EVERY]:
            encoder(text)
        return (time.process_time() - started) * EVERY

    with tempfile.TemporaryDirectory() as folder:
        (first := Path(folder) / "first.jsonl").write_text("\n".join(map(json.dumps, originals)), encoding="utf-8")
        before, started = embed(0), time.perf_counter()
        (seconds, memory), wall = run(*COMMAND, "replay", first), time.perf_counter() - started
    alone = before + embed(EVERY)
    work, beside = f"Replay of {len(texts):,} reports", f"embedding alone: {alone:.0f} s"
    rows = [
        [f"{work}, wall time", f"{wall:.0f} s", beside, f"{wall / alone:.1f}"],
        [f"{work}, processor time", f"{seconds:.0f} s, {memory:.1f} GiB", beside, f"{seconds / alone:.1f}"],
    ]
    publish("replay", table(HEADER, rows), write)


@app.command()
def growth(histories: list[Path], write: bool = False) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_resampled(histories, size, Path(folder) / f"{size}.jsonl") for size in (10_000, 100_000))
        (before, _), (seconds, memory) = (run(*COMMAND, "replay", path) for path in (small, large))
    row = [f"{seconds:.0f} s, {memory:.1f} GiB", f"of 10,000: {before:.0f} s", f"{seconds / before:.1f}"]
    publish("growth", table(HEADER, [["Replay of 100,000", *row]]), write)


@app.command()
def retrain(history: Path, write: bool = False) -> None:
    """Time a retrain on the history's last window, and MALLET on that window's fixed reports."""
    config = Config(embeddings=Embeddings(enabled=False))
    with App.replaying(config, history.name, "plain") as bot, tempfile.TemporaryDirectory() as folder:
        for page in Dump([history]).scan(None):
            bot.store.save_page(page)
        bot.store.update(ranked_from=bot.store.mirror.filing_time(10_000) or -math.inf)
        bot.store.end_scan()
        models, started = replay_log(bot.triage).models.values(), time.perf_counter()
        for training in filter(None, (model.training for model in models)):
            training.as_of = -math.inf
            if job := training.plan(config.training):
                training.conclude(job, job.run())
        seconds = time.perf_counter() - started
        study = Study(bot.store, config.people)
        window, _ = select(config.training, study.table, study.table.fixed())
        theirs, _ = Mallet(Path(folder)).fit(study.documents.collect(window, LEAST_COUNT, LARGEST_SHARE).texts())
    row = [f"{seconds:.1f} s", f"MALLET, 1,000 iterations: {theirs:.1f} s", f"{seconds / theirs:.2f}"]
    publish("retrain", table(HEADER, [["A scheduled retrain", *row]]), write)


@app.command()
def startup(database: Path, write: bool = False) -> None:
    commands = {"--help": [*COMMAND, "--help"], "status": [*COMMAND, "status", "--db", str(database)]}

    def rows() -> Iterator[list[str]]:
        for name, command in commands.items():
            rounds = [(run(*command)[0], run(sys.executable, "-c", "import gensim")[0]) for _ in range(9)]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            yield [f"`triagist {name}`", f"{ours:.2f} s", f"`import gensim`: {theirs:.2f} s", f"{ours / theirs:.2f}"]

    publish("startup", table(HEADER, rows()), write)


def run(*command: object) -> tuple[float, float]:
    """Return the processor seconds, which other jobs disturb less than wall time, and the peak GiB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


if __name__ == "__main__":
    app()
