"""Triagers' actions that were not carried out, so that their reports came back."""

from dataclasses import asdict
from typing import Any

from bot.store.actions.log import Action
from bot.store.notices import LISTED
from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY

UNMADE_NOTICE = 7 * DAY


def unmade_of(store: TrackerStore, seconds: float) -> list[dict[str, Any]]:
    """Triagers' recent actions that came back, the latest first."""
    return [_unmade(each) for each in store.actions.unmade_edits(store.now() - seconds)[::-1][:LISTED]]


def _unmade(action: Action) -> dict[str, Any]:
    fields = {name: getattr(action, name) for name in ("approver", "note", "reason")}
    return fields | {"report": None if action.note == "hidden" else action.report, "wanted": asdict(action.wanted)}
