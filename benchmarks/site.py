"""This times each page on a large replay's database and on the demo's."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
import typer

from benchmarks.tables import publish, table

ROUNDS = 15
PAGES = {
    "Inbox": "",
    "Inbox, filtered": "?component={component}",
    "The next report": "entry?id={open}",
    "A search for a report": "choices?id={open}&task=duplicates&text=crash+export",
    "People": "people",
    "Backlog": "backlog",
    "History": "history",
    "History, searched": "history?text=crash",
    "History, filtered": "history?task=duplicates&verdict=missed",
    "One report": "report?id={id}",
    "Quality": "quality",
    "Try it": "try",
    "A suggestion": "api/suggest?title=Crash+when+exporting+a+chart",
}


def main(database: Path, write: bool = False) -> None:
    with serve("demo", "--pace", "600") as demo, serve("review", "--db", str(database)) as large:
        ids = {url: {"id": find(url + "history", r"report\?id=(\w+)")[0]} for url in (demo, large)}
        for url, values in ids.items():
            values["component"] = find(url, r'(?s)name="component".*?<option value="([^"]+)"')[0]
        untriaged = {url: find(url, r'<li data-report="(\w+)"') for url in ids}
        count = find(large, r'id="count">([\d,]+)')[0]
        while requests.get(large + PAGES["A suggestion"]).status_code == 503:
            pass
        rows = []
        for name, path in PAGES.items():
            rounds = [
                [fetch(url + path.format(**ids[url], open=untriaged[url][turn])) for url in ids]
                for turn in range(ROUNDS)
            ]
            first = [(f"{name}, first view after a change", rounds[0])] if name == "Quality" else []
            for label, (small, big) in [(name, list(map(statistics.median, zip(*rounds, strict=True)))), *first]:
                rows.append([label, f"{small * 1000:.0f} ms", f"{big * 1000:.0f} ms", f"{big / small:.1f}"])
    publish("pages", table(["Page", "Demo", f"{database.stem}, {count} in the inbox", "Ratio"], rows), write)


@contextmanager
def serve(*arguments: str) -> Iterator[str]:
    command = [sys.executable, "-m", "bot", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.split()[-1] for line in process.stderr or () if "site is at" in line)
        finally:
            process.terminate()


def find(url: str, pattern: str) -> list[str]:
    return re.findall(pattern, requests.get(url).text)


def fetch(url: str) -> float:
    started = time.perf_counter()
    requests.get(url).raise_for_status()
    return time.perf_counter() - started


if __name__ == "__main__":
    typer.run(main)
