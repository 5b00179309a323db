"""This times the other commands, on a few of a history's reports and on many."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from benchmarks import environment
from benchmarks.exports import FORMATS, Rows
from benchmarks.resampling import read_history
from benchmarks.speed import COMMAND
from benchmarks.tables import publish, table

DOUBLES = {"Bugzilla": "tests.doubles.bugzilla:BugzillaDouble", "GitHub": "tests.doubles.github:GitHubDouble"}

app = typer.Typer()


@app.command()
def convert(history: Path, sizes: str = "300,30000", write: bool = False) -> None:
    parts, rows = [read_history(history, int(size)) for size in sizes.split(",")], []
    with tempfile.TemporaryDirectory() as folder:
        for name, export in FORMATS.items():
            cells = []
            for part in parts:
                with (path := Path(folder) / "dump").open("w", encoding="utf-8", newline="") as file:
                    export(part, file)
                seconds = timed(Path(folder), "convert dump --out history.jsonl")
                cells.append(f"{seconds:.1f} s for {path.stat().st_size / 1e6:.1f} MB")
            rows.append([name, *cells])
    publish("convert", table(["`convert`", *(f"{len(part):,} reports" for part in parts)], rows), write)


@app.command()
def bot(history: Path, sizes: str = "300,1500", write: bool = False) -> None:
    """Time a first sync from each tracker's double, which shares the processor, and later commands."""
    parts = [read_history(history, int(size)) for size in sizes.split(",")]
    columns = [dict(_time_commands(part)) for part in parts]
    rows = [[name, *(f"{column[name]:.1f} s" for column in columns)] for name in columns[0]]
    publish("commands", table(["Command", *(f"{len(part):,} reports" for part in parts)], rows), write)


@app.command()
def migrate(
    databases: Annotated[list[Path], typer.Argument(help="Of the last release; they are copied")], write: bool = False
) -> None:
    rows = []
    for database in databases:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(database, Path(folder) / "old.db")
            first, second = (timed(Path(folder), "status --db old.db") for _ in range(2))
        rows.append([f"{database.stat().st_size / 1e6:.1f} MB", f"{first:.1f} s", f"{second:.1f} s"])
    publish("migrate", table(["Database", "`status`, with the migration", "The next time"], rows), write)


def _time_commands(rows: Rows) -> Iterator[tuple[str, float]]:
    for name, kind in DOUBLES.items():
        with resolve_name(kind)() as double, tempfile.TemporaryDirectory() as made:
            double.load(rows)
            write_config(folder := Path(made), double, mode="dry-run")
            yield f"First sync of {name}, with learning", timed(folder, "run --once")
            yield f"`run --once` on {name}, nothing new", timed(folder, "run --once")
            if name == "GitHub":
                yield "`forget`", timed(folder, f"forget {rows[len(rows) // 2]['id']}")
                yield "`backup`", timed(folder, "backup copy.db")
                yield "`replay --report`, the dry-run report", timed(folder, "replay --report report.html")
                with (folder / "history.jsonl").open("w", encoding="utf-8") as file:
                    FORMATS["history file"](rows, file)
                yield "`evaluate`", timed(folder, "evaluate history.jsonl --least-reports 5")


def write_config(folder: Path, double: Any, tables: str = "", **keys: object) -> None:
    os.environ["TRACKER_KEY"] = double.token
    settings = double.settings() | {"token_env": "TRACKER_KEY"} | keys
    lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
    (folder / "triagist.toml").write_text("\n".join([tables, "[[trackers]]", *lines]), encoding="utf-8")


def timed(folder: Path, command: str) -> float:
    started = time.perf_counter()
    subprocess.run([*COMMAND, *command.split()], cwd=folder, env=environment(), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    app()
