"""A large tracker's first sync reads only its latest reports, and leaves the history to `backfill`."""

import logging
from functools import partial

from adapters.tracker import Latest, Page
from bot.common.progress import progress
from bot.sync.client import TrackerClient
from models.domain.reports import ReportId

log = logging.getLogger(__name__)

WANTED: dict[Latest, int] = {"filed": 300, "active": 200}
"""This many reports are read in each order. A tracker that has no more than their sum is read whole."""
MOST_PAGES: dict[Latest, int] = {"filed": 15, "active": 5}
"""These bound the wait where a listing holds few reports, as GitHub's does among many pull requests."""
OVERLAP = 300
"""Polling starts this many seconds before the first page, since a tracker may list a change late."""


def read_latest_if_large(client: TrackerClient) -> None:
    """Store the latest reports, start polling from now, and leave the rest to be fetched in the background.

    If this is interrupted, it starts again. A seed needs none of it, and neither does an unfinished scan of a
    small tracker. An older release's unfinished first sync does, since all that it stored must be read again anyway.
    """
    store, state = client.store, client.store.state
    is_unread = state.ranked_from is None and (state.cursor is None or state.backfill is not None)
    if not is_unread or not client.read(partial(client.tracker.has_more_than, sum(WANTED.values()))):
        return
    started, ids = client.now(), {order: set[ReportId]() for order in WANTED}
    with progress(f"Reading the latest reports of {store.name}") as update:
        for order, found in ids.items():
            cursor = None
            for _ in range(MOST_PAGES[order]):
                page = client.read(partial(_store_page, client, order, cursor))
                found.update(record.report.id for record in page.records)
                update(count := sum(map(len, ids.values())), min(count / sum(WANTED.values()), 1))
                client.note_progress()
                if len(found) >= WANTED[order] or not (cursor := page.cursor):
                    break
    with store.database.transaction():
        store.rank_latest(max(len(ids["filed"]), 1))
        store.events.hold_back_all_but(set[ReportId]().union(*ids.values()), store.state.ranked_from or 0)
        store.update(cursor=client.tracker.cursor_at(started - OVERLAP), backfill="", is_provisional=True)
    log.info("%s: the latest reports are read, and the rest of the history comes next", store.name)


def _store_page(client: TrackerClient, order: Latest, cursor: str | None) -> Page:
    mark = client.store.changes.mark()
    client.store.save_page(page := client.tracker.read_latest(order, cursor), mark)
    return page
