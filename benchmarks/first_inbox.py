"""This times a first `run` until the inbox can be used, on a small and a large tracker behind each double."""

import gc
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import requests
import typer

from benchmarks import environment
from benchmarks.commands import DOUBLES, write_config
from benchmarks.exports import Rows
from benchmarks.resampling import resample
from benchmarks.speed import COMMAND
from benchmarks.tables import publish, table

LONGEST_WAIT = 900


def main(histories: list[Path], sizes: str = "2000,50000", delay: float = 1, write: bool = False) -> None:
    """The small tracker has the large one's latest reports. Each request takes `delay` seconds longer."""
    small, large = map(int, sizes.split(","))
    history, rows = list(resample(histories, large)), []
    for name, kind in DOUBLES.items():
        few, many = (_measure(kind, history[-size:], delay) for size in (small, large))
        for step in few:
            rows.append([name, step, f"{few[step]:.0f} s", f"{many[step]:.0f} s", f"{many[step] / few[step]:.2f}"])
    header = ["Tracker", "From `run` until", f"{small:,} reports", f"{large:,} reports", "Ratio"]
    publish("first-inbox", table(header, rows), write)


def _measure(kind: str, rows: Rows, delay: float) -> dict[str, float]:
    with resolve_name(kind)() as double, tempfile.TemporaryDirectory() as made:
        double.load(rows)
        id, double.delay = double.file(rows[-1]["title"], rows[-1]["body"]), delay
        gc.freeze()  # The double shares the processor, so its reports must cost no collections.
        write_config(folder := Path(made), double, "[site]\nport = 0", mode="review", actions=["reply"])
        started = time.perf_counter()
        with (
            (folder / "log").open("w", encoding="utf-8") as log,
            subprocess.Popen([*COMMAND, "run"], cwd=folder, env=environment(), stderr=log) as daemon,
        ):
            try:
                return _use_inbox(folder, double, id, started)
            finally:
                daemon.terminate()
                gc.unfreeze()


def _use_inbox(folder: Path, double: Any, id: int, started: float) -> dict[str, float]:
    """Reload the inbox once a second until the new report has guesses. Then reply to it, and wait for the reply."""

    def seconds_until(holds: Callable[[], object]) -> float:
        while not holds():
            if time.perf_counter() - started > LONGEST_WAIT:
                raise TimeoutError((folder / "log").read_text(encoding="utf-8"))
            time.sleep(1)
        return time.perf_counter() - started

    def addresses() -> list[str]:
        lines = (folder / "log").read_text(encoding="utf-8").splitlines()
        return [line.split()[-1] for line in lines if "site is at" in line]

    seconds_until(addresses)
    guessed = seconds_until(lambda: 'class="guess"' in requests.get(f"{addresses()[0]}?id={id}").text)
    command = [*COMMAND, "act", str(id), "--reply", "Thank you."]
    subprocess.run(command, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, check=True)
    return {"An entry has guesses": guessed, "A reply has been sent": seconds_until(lambda: double.thread(id))}


if __name__ == "__main__":
    typer.run(main)
