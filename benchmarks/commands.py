"""The other things that a user waits for, on a few of a history's reports and on many."""

import gzip
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from benchmarks.exports import FORMATS, Rows
from benchmarks.speed import COMMAND
from benchmarks.tables import publish, table

DOUBLES = {"Bugzilla": "tests.doubles.bugzilla:BugzillaDouble", "GitHub": "tests.doubles.github:GitHubDouble"}

app = typer.Typer()


@app.command()
def convert(history: Path, sizes: str = "300,30000", write: bool = False) -> None:
    """Each format, written from the history's first reports."""
    parts, rows = [read(history, int(size)) for size in sizes.split(",")], []
    with tempfile.TemporaryDirectory() as folder:
        for name, export in FORMATS.items():
            cells = []
            for part in parts:
                with (path := Path(folder) / "dump").open("w", encoding="utf-8", newline="") as file:
                    export(part, file)
                seconds = wait(Path(folder), "convert dump --out history.jsonl")
                cells.append(f"{seconds:.1f} s for {path.stat().st_size / 1e6:.1f} MB")
            rows.append([name, *cells])
    publish("convert", table(["`convert`", *(f"{len(part):,} reports" for part in parts)], rows), write)


@app.command()
def bot(history: Path, sizes: str = "300,1500", write: bool = False) -> None:
    """A first sync from each tracker's double, which shares the processor, and the commands that follow."""
    parts = [read(history, int(size)) for size in sizes.split(",")]
    columns = [dict(_life(part)) for part in parts]
    rows = [[name, *(f"{column[name]:.1f} s" for column in columns)] for name in columns[0]]
    publish("commands", table(["Command", *(f"{len(part):,} reports" for part in parts)], rows), write)


@app.command()
def migrate(
    databases: Annotated[list[Path], typer.Argument(help="Of the last release; they are copied")], write: bool = False
) -> None:
    """The first `status` after an upgrade, beside the second."""
    rows = []
    for database in databases:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(database, Path(folder) / "old.db")
            first, second = (wait(Path(folder), "status --db old.db") for _ in range(2))
        rows.append([f"{database.stat().st_size / 1e6:.1f} MB", f"{first:.1f} s", f"{second:.1f} s"])
    publish("migrate", table(["Database", "`status`, with the migration", "The next time"], rows), write)


def _life(rows: Rows) -> Iterator[tuple[str, float]]:
    for name, kind in DOUBLES.items():
        with resolve_name(kind)() as double, tempfile.TemporaryDirectory() as made:
            double.load(rows)
            folder, os.environ["TRACKER_KEY"] = Path(made), double.token
            settings = double.settings() | {"token_env": "TRACKER_KEY", "mode": "dry-run"}
            lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
            (folder / "triagist.toml").write_text("\n".join(["[[trackers]]", *lines]), encoding="utf-8")
            yield f"First sync of {name}, with learning", wait(folder, "run --once")
            yield f"`run --once` on {name}, nothing new", wait(folder, "run --once")
            if name == "GitHub":
                yield "`forget`", wait(folder, f"forget {rows[len(rows) // 2]['id']}")
                yield "`backup`", wait(folder, "backup copy.db")
                yield "`replay --report`, the dry-run report", wait(folder, "replay --report report.html")
                with (folder / "history.jsonl").open("w", encoding="utf-8") as file:
                    FORMATS["history file"](rows, file)
                yield "`evaluate`", wait(folder, "evaluate history.jsonl --least-reports 5")


def read(history: Path, size: int) -> Rows:
    with gzip.open(history, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, islice(lines, size)))


def wait(folder: Path, command: str) -> float:
    started, environment = time.perf_counter(), os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run([*COMMAND, *command.split()], cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    app()
