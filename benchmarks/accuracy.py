"""Replay history files with the default configuration, or open the databases of replays, and tabulate the accuracy."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from adapters.dumps.dump import Dump
from benchmarks import ablation
from benchmarks.tables import figure, publish, table
from bot.app import App, open_replay
from bot.common.logs import start_logging
from bot.config.schema import Config
from bot.quality.comparison import compare
from bot.quality.status import tallies_of
from bot.quality.tallies import Tally
from bot.replay.running import fill_store, line_writer, replay
from bot.store.rankings.second_looks import Gain
from bot.store.tracker_store import TrackerStore
from bot.triage.triage import BATCH
from models.domain.rankings import Example, Suggestion
from models.domain.reports import ReportId
from models.metrics.outcomes import FOLLOW_UP, SCORED
from models.metrics.scoring import Samples, calibration_error, sample
from models.state.report_table import ReportTable
from models.tasks.registry import TASKS

TUNING = (0.4, 0.7)
RESAMPLES = 2000
ROWS: dict[str, dict[str, str]] = {
    "assignees": {
        "mrr": "MRR@10",
        "handed_over_mrr": "MRR@10 where the owner is not the reporter",
        "top3": "Owner among the first three",
    },
    "duplicates": {
        "mrr": "MRR@10",
        "recall10": "Recall@10",
    },
    "components": {"mrr": "MRR@10", "top3": "Among the first three"},
    "labels": {"mrr": "MRR@10", "top3": "One among the first three"},
}
COMPARED = ("mrr", "recall10")

Column = dict[str, str]


def main(
    histories: Annotated[list[Path], typer.Argument(help="History files, or NAME.db as `replay --db` kept it")],
    people_only: Annotated[list[str] | None, typer.Option(help="A history whose duplicate figures mislead")] = None,
    tuning: Annotated[bool, typer.Option(help="Score the 30% before the last 30%, to try out changes")] = False,
    ablate: Annotated[bool, typer.Option(help="Also fit without each group of features, which is slow")] = False,
    keep: Annotated[Path | None, typer.Option(help="A folder for each replay's lines and database")] = None,
    write: Annotated[bool, typer.Option(help="Put the tables in the docs")] = False,
) -> None:
    start_logging()
    columns: dict[str, dict[str, Column]] = defaultdict(dict)
    for path in histories:
        name = path.name.partition(".")[0]
        tasks = ("assignees",) if name in (people_only or ()) else tuple(ROWS)
        part = TUNING if tuning else SCORED
        is_kept = path.suffix == ".db"
        for title, column in (
            measure_kept(path, tasks, part) if is_kept else measure(path, tasks, part, keep and keep / name, ablate)
        ):
            columns[title][name] = column
    for title, by_history in columns.items():
        labels = max(by_history.values(), key=len)
        rows = [[label, *(column.get(label, "") for column in by_history.values())] for label in labels]
        publish(title, table([title.capitalize(), *by_history], rows), write)


def measure(
    path: Path, tasks: tuple[str, ...], part: tuple[float, float], keep: Path | None, ablate: bool
) -> Iterator[tuple[str, Column]]:
    config = Config()
    examples: dict[str, dict[ReportId, Example]] = defaultdict(dict)

    def collect(suggestion: Suggestion) -> None:
        for task in tasks if ablate else ():
            if example := suggestion.primary(task).example:
                examples[task][suggestion.id] = example

    with App.replaying(config, path.name, "plain", keep and keep.with_suffix(".db")) as bot, ExitStack() as stack:
        fill_store(store := bot.store, Dump([path, *path.parent.glob(path.name.replace(".jsonl", ".merged.jsonl"))]))
        files = [stack.enter_context(keep.with_suffix(".jsonl").open("w", encoding="utf-8"))] if keep else []
        listeners = [collect, *(line_writer(store, bot.renderer, file) for file in files)]
        engine = replay(bot.triage, lambda suggestion: [listener(suggestion) for listener in listeners])
        for task, column in tabulate(store, engine.table, tasks, part):
            yield task, column
            if ablate:
                changes = ablation.ablate(
                    task, store.events, examples[task], engine.table, positions(engine.table, part)
                )
                yield f"{task} without", {group: figure(change, "+") for group, change in changes.items()}


def measure_kept(path: Path, tasks: tuple[str, ...], part: tuple[float, float]) -> Iterator[tuple[str, Column]]:
    """The rankings are stored, so only the report table is built again, which takes seconds."""
    bot = open_replay(Config().model_copy(update={"database": path}))
    with closing(bot.app):
        table, roster, events = ReportTable(), bot.roster(), bot.store.events
        for start in range(0, len(events), BATCH):
            for event in events.read(start, min(start + BATCH, len(events))):
                table.observe(roster.translate(event))
        yield from tabulate(bot.store, table, tasks, part)


def positions(table: ReportTable, part: tuple[float, float]) -> range:
    return range(int(len(table) * part[0]), int(len(table) * part[1]))


def tabulate(
    store: TrackerStore, table: ReportTable, tasks: tuple[str, ...], part: tuple[float, float]
) -> Iterator[tuple[str, Column]]:
    config, scored = Config(), positions(table, part)
    for task in tasks:
        judge, ids = TASKS[task].build_judge(table), table.ids[scored.start : scored.stop]
        ours, baseline = (
            sample(judge, store.suggestions.rankings.by_model(task, name, ids))
            for name in TASKS[task].model_names(config.task(task))
        )
        if not ours["mrr"]:
            continue
        tallies, target = tallies_of(store, task), None if config.task(task).speak else config.task(task).precision
        since, lapsed = table.created_at.values[scored.start], table.now - FOLLOW_UP
        gain = store.second_looks.gain(task, tallies.by_line, lapsed, since)
        tally = tallies.of(tallies.scored(*part), target)
        column = comments(tally) | against_busiest(tally) | accuracy(task, ours, baseline)
        yield task, column | (second_looks(gain) if target is None else {})


def comments(tally: Tally) -> Column:
    interval = f" ({'–'.join(map(figure, tally.interval))})" if tally.interval else ""
    return {
        "Reports": f"{tally.reports:,}",
        "Comments": f"{tally.spoken:,}",
        "Speaks on (`share`)": figure(tally.share),
        "Right (`precision`)": figure(tally.precision) + interval,
        "Lines a comment (`lines`)": "" if tally.lines is None else f"{tally.lines:.2f}",
        "Speaks and is right on (`helped`)": figure(tally.helped),
    }


def against_busiest(tally: Tally) -> Column:
    if not (comparison := compare(tally)):
        return {}
    interval = f" ({' to '.join(map(figure, comparison.lift_interval))})" if comparison.lift_interval else ""
    return {
        "The busiest person is right, on the same reports": figure(comparison.precision),
        "The comment is right more often by (`lift`)": figure(comparison.lift) + interval,
        "The same as a share of all reports (`gain`)": figure(comparison.gain),
    }


def second_looks(gain: Gain) -> Column:
    return {
        "Second looks": f"{gain.reports:,}",
        "Their MRR@10, and at filing": f"{figure(gain.mrr)}, {figure(gain.mrr_at_filing)} (of {gain.cases:,})"
        * bool(gain.cases),
        "Their further comments, and how many were right": f"{gain.spoken}, {gain.right}",
    }


def accuracy(task: str, ours: Samples, baseline: Samples) -> Column:
    column = {"Reports with a right answer": f"{len(ours['mrr']):,}"}
    for name, label in ROWS[task].items():
        column[label] = with_bootstrap_interval(ours[name])
        if name in COMPARED:
            column[f"{label} of the baseline, `{TASKS[task].baseline}`"] = with_bootstrap_interval(baseline[name])
    if task == "assignees":
        column["Calibration error"] = figure(calibration_error(ours["stated"], ours["observed"]))
    return column


def with_bootstrap_interval(values: list[float]) -> str:
    if not values:
        return ""
    random, array = np.random.default_rng(1), np.array(values, float)
    low, high = np.quantile([random.choice(array, len(array)).mean() for _ in range(RESAMPLES)], [0.025, 0.975])
    return f"{figure(array.mean())} ({figure(low)}–{figure(high)})"


if __name__ == "__main__":
    typer.run(main)
