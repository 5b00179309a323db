"""A tracker's status is plain data for the terminal, JSON and the site."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from typing import Any

from bot.inbox.returned import RETURNED_SECONDS, returned_actions
from bot.quality.advice import finding_of, starting_mode
from bot.quality.changes import change_task_status
from bot.quality.comparison import compare
from bot.quality.figures import Figures
from bot.quality.forecast import silence_of
from bot.quality.tallies import NEW, SPOKEN, Tallies, Tally
from bot.store.notices import notices_of
from bot.store.rankings.suggestions import is_judged_by_line
from bot.store.tracker_store import TrackerStore
from models.metrics.outcomes import FOLLOW_UP
from models.tasks.registry import CHANGE_TASKS, TASKS

MEASURES = ("reports", "spoken", "share", "lines", "precision", "interval", "helped")
COUNTS = ("named", "accepted", "missed", "open", "right", "judged", "pending", "prompted")


def status_of(store: TrackerStore) -> dict[str, Any]:
    state, figures = store.state, Figures(store.database, store.key)
    up, down = figures.thumbs()
    tasks = store.database.read_each(partial(_task, store), list(TASKS))
    return {
        "name": state.name,
        "kind": state.kind,
        "mode": state.mode,
        "paused": bool(state.paused),
        "held": state.held,
        **notices_of(store),
        "reports": len(store.mirror),
        "synced_at": _time(state.synced_at),
        "swept_at": _time(state.swept_at),
        "first_run_at": _time(state.first_run_at),
        "outbox": {"waiting": 0, "ready": 0, "posted": 0} | store.actions.counts(),
        "actions": store.actions.counts(of_triagers=True),
        "unsettled": [
            {"report": each.report, "until": _time(each.not_before)} for each in store.actions.in_state("sending")
        ],
        "unmade_actions": returned_actions(store, RETURNED_SECONDS),
        **tasks,
        **{task: _change_task(store, task) for task in CHANGE_TASKS},
        "starting_mode": starting_mode(each["finding"] for each in tasks.values() if each["in_comments"]),
        "comments": asdict(figures.comments()),
        "live_comments": asdict(figures.comments(live=True)),
        "thumbs": {"up": up, "down": down},
    }


def tallies_of(store: TrackerStore, task: str) -> Tallies:
    return Tallies(store.database, store.key, task, is_judged_by_line(store.state.standing, task))


def _task(store: TrackerStore, task: str) -> dict[str, Any]:
    figures, tallies = Figures(store.database, store.key), tallies_of(store, task)
    record = json.loads(store.state.standing or "{}").get(task)
    scored, live = tallies.of(tallies.scored()), tallies.of(NEW)
    models = store.suggestions.models(task)
    primary, shadows = next(iter(models), None), models[1:]
    online, by_line = figures.online(task), tallies.by_line
    is_idle = (not online.rankings and store.suggestions.is_begun()) or bool(record and record.get("idle"))
    ranked, *shadows_ranked = map(asdict, tallies.rankings(shadows))
    return {
        "idle": is_idle,
        "in_comments": not is_idle and (TASKS[task].defaults.speak or bool(record and record.get("speak"))),
        "comments": _measures(scored),
        "live_comments": _measures(live),
        "finding": finding_of(scored, (record or {}).get("precision", TASKS[task].defaults.precision)),
        "rankings": ranked | {"shadows": dict(zip(shadows, shadows_ranked, strict=True))},
        "silence": None if is_idle else silence_of(tallies, record or {}, scored),
        "model": primary,
        "last_retrain": _last_retrain(store, task, primary),
        "online": asdict(online) | {"precision": tallies.of(SPOKEN).precision},
        "live": asdict(figures.online(task, live=True)) | {"precision": live.precision},
        "prompted": asdict(figures.online(task, prompted=True)),
        "second_looks": asdict(store.second_looks.gain(task, by_line, store.today() - FOLLOW_UP)),
        "shadows": {name: asdict(figures.online(task, name)) | {"precision": None} for name in shadows},
        "record": record,
    }


def _change_task(store: TrackerStore, task: str) -> dict[str, Any]:
    status = change_task_status(store, task)
    return status | {"last_retrain": _last_retrain(store, task, status["model"])}


def _last_retrain(store: TrackerStore, task: str, model: str | None) -> dict[str, Any] | None:
    retrains = [each for each in store.suggestions.retrains() if (each.task, each.model) == (task, model)]
    return asdict(retrains[-1]) | {"at": _time(retrains[-1].at)} if retrains else None


def _measures(tally: Tally) -> dict[str, Any]:
    span = {"first": _time(tally.first), "last": _time(tally.last)}
    comparison = compare(tally)
    others = {"provisional": tally.open > 0, "alternative": comparison and asdict(comparison)}
    return {name: getattr(tally, name) for name in (*MEASURES, *COUNTS)} | others | span


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
