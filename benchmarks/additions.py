"""This measures a replay of one report as its reporter's own comments grow in number."""

import json
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import typer

from adapters.dumps.dump import Dump
from adapters.synthetic.stories import stories
from benchmarks.tables import publish, table
from bot.app import App
from bot.config.schema import Config
from bot.replay.running import fill_store, replay

FILED = datetime(2024, 1, 1, tzinfo=UTC)


def main(sizes: str = "500,5000,50000", write: bool = False) -> None:
    measure(1)  # The first replay also loads the libraries.
    rows = [[f"{size:,}", *(f"{each:.2f} s" for each in measure(size))] for size in map(int, sizes.split(","))]
    publish("additions", table(["Comments", "Storing", "Storing again", "Ranking"], rows), write)


def measure(count: int) -> tuple[float, float, float]:
    """Return the processor time to store the report, to store it again as a poll does, and to rank it."""
    comments = [
        {"at": (FILED + timedelta(seconds=number)).isoformat(), "author": "rita", "body": story.title}
        for number, story in enumerate(islice(stories(1), count))
    ]
    report = {"id": 1, "created_at": FILED.isoformat(), "title": "Crash", "reporter": "rita", "comments": comments}
    with tempfile.TemporaryDirectory() as folder, App.replaying(Config(), "comments", "plain") as bot:
        (history := Path(folder) / "history.jsonl").write_text(json.dumps(report), encoding="utf-8")
        start = time.process_time()
        fill_store(bot.store, Dump([history]))
        stored = time.process_time()
        fill_store(bot.store, Dump([history]))
        stored_again = time.process_time()
        replay(bot.triage)
        return stored - start, stored_again - stored, time.process_time() - stored_again


if __name__ == "__main__":
    typer.run(main)
