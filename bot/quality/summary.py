"""This module gathers what the quality page and the dry-run report show of one tracker."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from bot.quality.bins import Bins
from bot.quality.charts import Axis, Chart, Point, Series
from bot.quality.curves import bin_count, means, precision_over_time
from bot.quality.forecast import MIN_OUTCOMES, Forecast, forecast
from bot.quality.status import status_of, tallies_of
from bot.quality.tallies import SPOKEN, Tally
from bot.store.tracker_store import TrackerStore
from models.domain.reports import Person
from models.tasks.registry import TASKS

RECENT_REPORTS = 5000
"""Calibration and the tables by person and component cover this many reports."""
ROWS = 12


@dataclass(frozen=True, slots=True)
class Workload:
    """These are shares of the reports that have an owner and on which the bot named people."""

    person: Person
    named_first: float
    owned: float

    @property
    def piled_on(self) -> bool:
        return self.named_first > max(1.5 * self.owned, self.owned + 0.1)


@dataclass(frozen=True, slots=True)
class TaskQuality:
    precision: Chart | None
    over_time: Chart | None
    months: dict[str, Tally]
    forecast: list[Forecast]
    calibration: Chart | None
    components: list[tuple[str, Tally]]
    loads: list[Workload]


@dataclass(frozen=True, slots=True)
class Quality:
    status: dict[str, Any]
    tasks: dict[str, TaskQuality]
    ranked: int
    lately: int


def quality_of(store: TrackerStore) -> Quality:
    status, since = status_of(store), store.mirror.filing_time(RECENT_REPORTS) or -math.inf
    working = [task for task in TASKS if not status[task]["idle"]]
    tasks = store.database.read_each(lambda task: _task_quality(store, task, status[task], since), working)
    ranked = max(status[task]["online"]["rankings"] for task in TASKS)
    return Quality(status, tasks, ranked, min(RECENT_REPORTS, ranked))


def _task_quality(store: TrackerStore, task: str, status: dict[str, Any], since: float) -> TaskQuality:
    bins = Bins(store.database, store.key, task)
    tallies, record, of_people = tallies_of(store, task), status["record"] or {}, TASKS[task].subject == "person"
    months = tallies.by_month() if status["in_comments"] else {}
    components = [(name, tally) for name, tally in tallies.by_component(RECENT_REPORTS).items() if name and tally.cases]
    return TaskQuality(
        _precision(list(months.values()), record.get("precision", TASKS[task].defaults.precision)),
        _over_time(store, task, status, bins),
        dict(reversed(months.items())),
        forecast(tallies, tallies.scored(), record),
        _calibration(means(bins.by_probability(since, if_answered=of_people))),
        sorted(components, key=lambda each: -each[1].cases)[:ROWS],
        _loads(store, task, since) if of_people else [],
    )


def _precision(months: list[Tally], target: float) -> Chart | None:
    if not (points := precision_over_time(months)):
        return None
    x_axis = Axis.of_time("Filed", months[0].first or 0, months[-1].last or 0)
    goal = Series("Your target", [Point(x_axis.low, target), Point(x_axis.high, target)], guide=True)
    return Chart(x_axis, Axis.linear("Right"), [Series("Right", points), goal], pattern="{:.0%}")


def _calibration(points: list[Point]) -> Chart | None:
    series = [Series("Measured", points), Series("Perfect", [Point(0, 0), Point(1, 1)], guide=True)]
    return Chart(Axis.linear("Stated probability"), Axis.linear("Right"), series, pattern="{:.0%}") if points else None


def _over_time(store: TrackerStore, task: str, status: dict[str, Any], bins: Bins) -> Chart | None:
    cases = status["online"]["cases"]
    edges = bins.edges(cases, bin_count(cases))
    models = {name: bins.in_time(name, edges) for name in status["shadows"]}
    models = {status["model"]: (primary := bins.in_time(None, edges))} | models
    series = [Series(name, means(each)) for name, each in models.items()]
    if not series[0].points:
        return None
    adopted = task, status["model"], "adopted"
    retrains = [each.at for each in store.suggestions.retrains() if (each.task, each.model, each.result) == adopted]
    x_axis = Axis.of_time("Filed", primary[0].first, primary[-1].last)
    return Chart(x_axis, Axis.linear("MRR@10", pattern="{:.1f}"), series, retrains, "Retrained")


def _loads(store: TrackerStore, task: str, since: float) -> list[Workload]:
    sql = f"""select json_extract(picks, '$[0]'), answer from ({SPOKEN})
              cross join rankings using (tracker, report, task, model) where filed_at >= ?3 and answer != ''"""
    pairs = store.database.rows(sql, store.key, task, since)
    if len(pairs) < MIN_OUTCOMES:
        return []
    named_first, owned = Counter(first for first, _ in pairs), Counter(owner for _, owner in pairs)
    return [
        Workload(store.mirror.person(key), named_first[key] / len(pairs), owned[key] / len(pairs))
        for key, _ in (named_first + owned).most_common(ROWS)
    ]
