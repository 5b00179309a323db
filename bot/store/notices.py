"""`triagist status` and every page show these notices about a tracker."""

from dataclasses import asdict
from typing import Any

from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY

RESTORED = (
    "This database is a backup, and cannot know what was decided since. Comments on reports filed before it was "
    "restored wait for review. Repeat any later `triagist pause` or `triagist forget`."
)
RESTORE_NOTICE = 4 * DAY
LISTED = 20


def notices_of(store: TrackerStore) -> dict[str, Any]:
    failures = store.problems.failures()
    return {
        "error": " ".join(problem.message for problem in store.problems.all()) or None,
        "restored": RESTORED if store.state.was_restored_after(store.now() - RESTORE_NOTICE) else None,
        "failures": {"count": len(failures), "latest": [asdict(each) for each in failures[:LISTED]]},
    }
