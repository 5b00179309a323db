"""This module sums up a task that ranks reports for merged changes."""

import json
import math
from dataclasses import asdict
from typing import Any

from bot.quality.figures import RankingFigures, margin
from bot.store.tracker_store import TrackerStore
from models.metrics.outcomes import SCORED


def change_task_status(store: TrackerStore, task: str) -> dict[str, Any]:
    """`rankings` covers the reports that were closed since the last 30% began to be filed, and `online` covers all."""
    state, ranked = store.state, store.suggestions.count()
    record = json.loads(state.standing or "{}").get(task, {})
    primary, *shadows = record.get("models", [None])
    scored_from = store.mirror.filing_time(ranked - int(ranked * SCORED[0])) if ranked else None

    def figures(model: str | None, since: float | None = -math.inf, prompted: bool = False) -> dict[str, Any]:
        sql = """select count(*), total(reciprocal_rank = 1), avg(reciprocal_rank),
                     avg(reciprocal_rank * reciprocal_rank)
                 from change_outcomes
                 where tracker = ? and task = ? and model = ? and closed_at >= ? and prompted = ?"""
        cases, first, mean, square = store.database.rows(sql, store.key, task, model, since, prompted)[0]
        return asdict(RankingFigures(cases, int(first), mean, margin(cases, mean, square)))

    return {
        "idle": record.get("idle", True),
        "model": primary,
        "rankings": figures(primary, scored_from) | {"shadows": {each: figures(each, scored_from) for each in shadows}},
        "online": figures(primary),
        "live": figures(primary, state.first_run_at),
        "prompted": figures(primary, prompted=True),
        "shadows": {each: figures(each) for each in shadows},
    }
