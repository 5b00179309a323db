"""This module prints a view of the inbox, for a terminal or for scripts."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from bot.inbox.listing import Filter, Listing
from bot.inbox.queries import title_and_address
from bot.store.reports.disclosure import may_show
from bot.store.tracker_store import TrackerStore
from bot.terminal.options import wording
from bot.triage.roster import Roster


def as_json_text(store: TrackerStore, roster: Roster, filter: Filter) -> str:
    return json.dumps(list(_entries(store, Listing(store, roster, filter))), indent=2)


def as_table(store: TrackerStore, roster: Roster, filter: Filter) -> str:
    listing = Listing(store, roster, filter)
    return wording("terminal/inbox.txt", entries=list(_entries(store, listing)), counts=listing.counts, filter=filter)


def _entries(store: TrackerStore, listing: Listing) -> Iterator[dict[str, Any]]:
    """A storm's repeats follow the report that stands for it. A report that has been closed has no turn."""
    today = store.today()
    for first in listing.ids:
        original, repeats = listing.storms.get(first, (None, []))
        for id in dict.fromkeys((first, *repeats)):
            if (found := title_and_address(store, id)) is None:
                continue
            standing = listing.standing(id)
            yield {
                "id": id,
                "title": found[0],
                "url": found[1],
                "turn": standing and standing.turn,
                "since": standing and f"{datetime.fromtimestamp(standing.since, UTC):%Y-%m-%dT%H:%M:%SZ}",
                "waited_seconds": standing and max(round(today - standing.since), 0),
                "overdue": bool(standing and standing.is_overdue),
                "urgent": list(standing.urgent) if standing else [],
                "junk": (standing and standing.junk) or None,
                "repeat_of": original if original is not None and id in repeats and may_show(original) else None,
                "comment_waiting": id in listing.waiting,
                "came_back": id in listing.returned,
            }
