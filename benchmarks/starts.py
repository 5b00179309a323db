"""This times the first suggestion after a start, as the tracker grows."""

import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Annotated

import requests
import typer

from benchmarks import environment
from benchmarks.large import COMMAND, open_bot, store_reports
from benchmarks.tables import publish, table
from bot.common.logs import start_logging

ROUNDS = 3
COMMANDS = ("status", "run --once", "run", "review")


def main(
    histories: list[Path],
    folder: Annotated[Path, typer.Option(help="Where the databases are built, and kept for the next time")],
    sizes: str = "3600,36000,100000,1000000",
    write: bool = False,
) -> None:
    start_logging()
    rows = []
    for size in map(int, sizes.split(",")):
        store_reports(folder / str(size), histories, size)
        open_bot(folder / str(size)).app.close()
        times = (statistics.median(timed(folder / str(size), each) for _ in range(ROUNDS)) for each in COMMANDS)
        rows.append([f"{size:,}", *(f"{seconds:.1f} s" for seconds in times)])
    publish("starts", table(["Reports", *(f"`{each}`" for each in COMMANDS)], rows), write)


def timed(folder: Path, command: str) -> float:
    """Time a command until it ends, a daemon until it handles a new report, and the site until it suggests."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, *command.split()], cwd=folder, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        for line in map(bytes.decode, process.stderr or ()):
            if command == "review" and (site := re.search(r"site is at (\S+)", line)):
                while not requests.get(f"{site[1]}api/suggest?title=Crash+when+exporting+a+chart").ok:
                    pass
                break
            if command == "run" and "on report" in line:
                break
        seconds = time.perf_counter() - started
        process.terminate()
    return seconds


if __name__ == "__main__":
    typer.run(main)
