"""`triagist status` and every page show these notices about a tracker."""

from dataclasses import asdict
from typing import Any

from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY, ReportId

RESTORED = (
    "This database is a backup, and cannot know what was decided since. Comments on reports filed before it was "
    "restored wait for review. Repeat any later `triagist pause` or `triagist forget`."
)
RESTORE_NOTICE = 4 * DAY
LISTED = 20


def why_absent(store: TrackerStore, id: ReportId) -> str:
    if store.state.lacks_history:
        return f"The bot has not read a report {id}. It is still fetching the history, so try again later."
    return f"There is no report {id} that the bot may see. Check the number."


def _history(store: TrackerStore) -> dict[str, Any] | None:
    """Say how far the background fetch has got. An estimate that has run out, as after a stop, is left out."""
    state = store.state
    if state.backfill is None and not state.is_provisional:
        return None
    left = (state.backfill_due_at or 0) - store.clock()
    return {
        "stage": "learning" if state.is_learning_again else "fetching",
        "provisional": bool(state.is_provisional),
        "share": 1.0 if state.is_learning_again else state.backfill_share or 0.0,
        "seconds_left": round(left) if left > 0 else None,
    }


def notices_of(store: TrackerStore, on_page: bool = False) -> dict[str, Any]:
    """A page's banner leaves out a report that could not be shown, since a notice stands in that report's place."""
    failures = [each for each in store.problems.failures() if not (on_page and each.stage == "shown")]
    return {
        "error": " ".join(problem.message for problem in store.problems.all()) or None,
        "restored": RESTORED if store.state.was_restored_after(store.now() - RESTORE_NOTICE) else None,
        "history": _history(store),
        "failures": {"count": len(failures), "latest": [asdict(each) for each in failures[:LISTED]]},
    }
