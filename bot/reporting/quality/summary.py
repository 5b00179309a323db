"""Everything that the quality page and the dry-run report say about one tracker."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from bot.reporting.quality.charts import Axis, Chart, Point, Series
from bot.reporting.quality.curves import Outcomes
from bot.reporting.status import status_of
from bot.store.figures import Figures
from bot.store.history import History
from bot.store.tracker_store import TrackerStore
from models.domain.reports import Person
from models.tasks.registry import TASKS

LATELY = 5000
"""Everything but the totals and the course over time is about this many of the latest reports."""
ROWS = 12
TARGETS = (0.15, 0.3, 0.5, 0.65, 0.8)


@dataclass(frozen=True, slots=True)
class Load:
    """Over the reports on which people were named and that have an owner."""

    person: Person
    named: float
    """The share on which the person came first."""
    owned: float
    right: float | None

    @property
    def piled_on(self) -> bool:
        return self.named > max(1.5 * self.owned, self.owned + 0.1)


@dataclass(frozen=True, slots=True)
class TaskQuality:
    over_time: Chart | None
    tradeoff: Chart | None
    coverage: dict[float, float]
    """For some precision targets, the share of reports on which the bot could speak."""
    calibration: Chart | None
    components: list[tuple[str, int, float | None, int, int]]
    loads: list[Load]


@dataclass(frozen=True, slots=True)
class Quality:
    status: dict[str, Any]
    tasks: dict[str, TaskQuality]
    ranked: int
    lately: int


def quality_of(store: TrackerStore) -> Quality:
    status, since = status_of(store), store.mirror.filing_time(LATELY) or -math.inf
    tasks = {task: _task_quality(store, task, status[task], since) for task in TASKS}
    ranked = max(status[task]["online"]["rankings"] for task in TASKS)
    return Quality(status, tasks, ranked, min(LATELY, ranked))


def _task_quality(store: TrackerStore, task: str, status: dict[str, Any], since: float) -> TaskQuality:
    history = History(store.database, store.key)
    primary = Outcomes.of(history.outcomes(task, None))
    target = (status["record"] or {}).get("precision", TASKS[task].defaults.precision)
    curve, calibration = primary.precision_by_coverage(since), primary.calibration(since)
    coverage = {
        each: max((point.x for point in curve if point.y >= each), default=0) for each in sorted({target, *TARGETS})
    }
    tradeoff = calibrated = None
    if curve:
        reach = min(curve[-1].x, max(2.5 * max(coverage.values()), 0.2, 2 * curve[0].x))
        across = Axis.linear("Reports on which it speaks", reach)
        line = Series("Measured", [point for point in curve if point.x <= across.high])
        tradeoff = Chart(
            across, Axis.linear("Right"), [line, Series("Your target", [Point(0, target), Point(1, target)], True)]
        )
    if calibration:
        perfect = Series("Perfect", [Point(0, 0), Point(1, 1)], guide=True)
        calibrated = Chart(
            Axis.linear("Stated probability"), Axis.linear("Right"), [Series("Measured", calibration), perfect]
        )
    components = [row for row in history.by_component(task, since) if row[1]][:ROWS]
    return TaskQuality(
        _over_time(store, task, status, primary),
        tradeoff,
        coverage if curve else {},
        calibrated,
        components,
        _loads(store, task, since) if TASKS[task].subject == "person" else [],
    )


def _over_time(store: TrackerStore, task: str, status: dict[str, Any], primary: Outcomes) -> Chart | None:
    edges, history = primary.stretches(), History(store.database, store.key)
    models = {status["model"]: primary} | {
        name: Outcomes.of(history.outcomes(task, name)) for name in status["shadows"]
    }
    series = [Series(name, outcomes.mrr_over_time(edges)) for name, outcomes in models.items()]
    if not series[0].points:
        return None
    retrains = [
        each.at
        for each in Figures(store.database, store.key).retrains()
        if (each.task, each.model, each.result) == (task, status["model"], "adopted")
    ]
    across = Axis.of_time("Filed", primary.filed_at[0], primary.filed_at[-1])
    return Chart(across, Axis.linear("MRR@10", form="{:.1f}"), series, retrains, "Retrained")


def _loads(store: TrackerStore, task: str, since: float) -> list[Load]:
    pairs = [
        (first, owner) for first, owner in History(store.database, store.key).named_and_answers(task, since) if owner
    ]
    named, owned = Counter(first for first, _ in pairs), Counter(owner for _, owner in pairs)
    right = Counter(first for first, owner in pairs if first == owner)
    return [
        Load(
            store.mirror.person(key),
            named[key] / len(pairs),
            owned[key] / len(pairs),
            right[key] / named[key] if named[key] else None,
        )
        for key, _ in (named + owned).most_common(ROWS)
    ]
