"""Where the bot stands with a tracker, as plain data for the terminal, JSON and the site."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from bot.store.figures import Figures, Online
from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY
from models.tasks.registry import TASKS

RESTORED = (
    "This database is a backup, and cannot know what was decided since. Comments on reports filed before it was "
    "restored wait for review. Repeat any later `triagist pause` or `triagist forget`."
)
RESTORE_NOTICE = 4 * DAY
LISTED = 20


def notices_of(store: TrackerStore) -> dict[str, Any]:
    """What someone should know of, or mend."""
    failures = store.problems.failures()
    return {
        "error": " ".join(problem.message for problem in store.problems.all()) or None,
        "restored": RESTORED if store.state.was_restored_after(store.now() - RESTORE_NOTICE) else None,
        "failures": {"count": len(failures), "latest": [asdict(each) for each in failures[:LISTED]]},
    }


def status_of(store: TrackerStore) -> dict[str, Any]:
    state, figures = store.state, Figures(store.database, store.key)
    standing = json.loads(state.standing or "{}")
    up, down = figures.thumbs()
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
        **{task: _task(figures, task) | {"record": standing.get(task)} for task in TASKS},
        "comments": asdict(figures.comments()),
        "live_comments": asdict(figures.comments(live=True)),
        "thumbs": {"up": up, "down": down},
    }


def _task(figures: Figures, task: str) -> dict[str, Any]:
    models = figures.models(task)
    primary, shadows = next(iter(models), None), models[1:]
    retrains = [each for each in figures.retrains() if (each.task, each.model) == (task, primary)]
    return {
        "model": primary,
        "last_retrain": asdict(retrains[-1]) | {"at": _time(retrains[-1].at)} if retrains else None,
        "online": _online(figures.online(task)),
        "live": _online(figures.online(task, live=True)),
        "shadows": {name: _online(figures.online(task, name)) for name in shadows},
    }


def _online(online: Online) -> dict[str, Any]:
    return asdict(online) | {"precision": online.precision}


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
