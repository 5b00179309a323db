"""Run `triagist evaluate` on several histories, and lay the results out as the papers do."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.tables import figure, publish, table

PEOPLE = {
    "DRETOM online": "dretom online K={} θ=auto",
    "DRETOM batch": "dretom batch K={} θ=auto",
    "DRETOM Gibbs": "dretom gibbs K={} θ=auto",
    "DRATOM": "dratom gibbs K={} θ=auto",
    "DRATOM Bayes": "dratom-bayes gibbs K={}",
    "DRASIM": "drasim gibbs K={} jensen-shannon",
    "`recent`": "recent",
    "`learned`": "learned",
}
MEASURES = ("MAP", "MRR@10", "Recall@10")

Figures = dict[tuple[str, str, str], str]


def main(
    histories: list[Path],
    people_only: Annotated[list[str] | None, typer.Option(help="A history whose duplicate figures mislead")] = None,
    keep: Annotated[Path | None, typer.Option(help="A folder for each evaluation's CSV and page")] = None,
    write: bool = False,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        names = {path.name.partition(".")[0]: path for path in histories}
        results = {
            name: evaluate(path, name in (people_only or ()), (keep or Path(folder)) / name)
            for name, path in names.items()
        }
    rows = [
        [f"{name}, K = {topics}", *(number(figures["people", row.format(topics), "MRR@10"]) for row in PEOPLE.values())]
        for name, figures in results.items()
        for topics in (20, 60)
    ]
    publish("first paper", table(["MRR@10", *PEOPLE], rows), write)
    columns = [(name, measure) for name in results if name not in (people_only or ()) for measure in MEASURES]
    rows = [
        [model, *(number(results[name]["duplicates", model, measure]) for name, measure in columns)]
        for model in rows_of("duplicates", results)
    ]
    publish("second paper", table(["Model", *map(" ".join, columns)], rows), write)
    rows = [
        [claim, *(verdict(figures, claim) for figures in results.values())] for claim in rows_of("findings", results)
    ]
    publish("findings", table(["Finding", *results], rows), write)


def evaluate(history: Path, people_only: bool, stem: Path) -> Figures:
    figures, page = (stem.with_suffix(suffix) for suffix in (".csv", ".html"))
    options = ["--csv", str(figures), "--html", str(page), *(["--task", "assignees"] if people_only else [])]
    subprocess.run([sys.executable, "-m", "bot", "evaluate", history, *options], check=True, stdout=sys.stderr)
    with figures.open(encoding="utf-8-sig") as file:
        return {(row["table"], row["row"], row["column"]): row["value"] for row in csv.DictReader(file)}


def rows_of(name: str, results: dict[str, Figures]) -> list[str]:
    return list(dict.fromkeys(row for figures in results.values() for each, row, _ in figures if each == name))


def number(text: str, sign: str = "") -> str:
    return figure(float(text), sign) if text else ""


def verdict(figures: Figures, claim: str) -> str:
    said = figures.get(("findings", claim, "Verdict"))
    return f"{said} ({number(figures['findings', claim, 'MRR difference'], '+')})" if said else ""


if __name__ == "__main__":
    typer.run(main)
