"""When a triager's action is not carried out, its report returns to the inbox."""

from typing import Any

from bot.actions.decided import describe
from bot.store.notices import LISTED
from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY

RETURNED_SECONDS = 7 * DAY


def returned_actions(store: TrackerStore, seconds: float) -> list[dict[str, Any]]:
    """List those of the last `seconds`, the latest first."""
    return [
        {name: getattr(action, name) for name in ("approver", "note", "reason")}
        | {
            "report": None if action.note == "hidden" else action.report,
            "wanted": {"kind": action.kind, "value": action.arguments or ""},
            "description": describe(action.kind, action.arguments),
        }
        for action in store.actions.returned(store.now() - seconds)[::-1][:LISTED]
    ]
