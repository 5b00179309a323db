"""The backfill reads a tracker's whole history in the background, while polls and triagers' actions go on.

A large tracker needs it after its latest reports were read, and an upgraded database for what an older release did
not store. The models see nothing of what it adds until it ends. Then they learn again from the whole log.
"""

import logging
import math
import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from adapters.tracker import TrackerError
from bot.common.plurals import counted
from bot.common.progress import progress
from bot.sync.client import TrackerClient
from bot.sync.mirroring import refresh_people, scan_changes, stored_pages, sync

log = logging.getLogger(__name__)

LONGEST_PAUSE = 30
"""After a page, other work may use the tracker for as long as the page took, but at most this many seconds."""
NO_MODELS = nullcontext()


def sync_whole(client: TrackerClient) -> None:
    """Sync, and finish a first sync's history. Call this before any models are built."""
    sync(client)
    if client.store.state.is_provisional:
        backfill(client)


def backfill(
    client: TrackerClient, seconds: float = math.inf, ranking: AbstractContextManager[Any] = NO_MODELS
) -> None:
    """Go on for about `seconds`. `ranking` is held while the log is replaced, and must keep the models from it."""
    store = client.store
    if store.state.backfill is not None and _fetch(client, time.monotonic() + seconds):
        scan_changes(client)  # The polls' cursor takes over what the adapter has learned from the history.
        refresh_people(client)
        with client.scanning, ranking:
            store.end_backfill()
        log.info("%s: the whole history is fetched, with %s", store.name, counted(len(store.mirror), "report"))
    if store.state.ranked_from is None:
        scan_changes(client)


def _fetch(client: TrackerClient, end: float) -> bool:
    """Store pages until the time `end`, and return whether that was all of them."""
    store, count, first = client.store, 0, None
    if not _await_quota(client, end):
        return False
    if store.state.is_provisional and not store.state.backfill:
        refresh_people(client)
    with progress(f"Fetching the history of {store.name}") as update:
        began = time.monotonic()
        for page in stored_pages(client, is_backfill=True):
            update(count := count + len(page.records), share := page.progress)
            if share is not None:
                first = first or (time.monotonic(), share)
                store.update(backfill_share=share, backfill_due_at=_estimate_end(store.clock(), *first, share))
            client.give_way(min(time.monotonic() - began, LONGEST_PAUSE))
            if share != 1 and (time.monotonic() > end or not _await_quota(client, end)):
                return False
            began = time.monotonic()
    return True


def _estimate_end(now: float, began: float, first_share: float, share: float) -> float | None:
    """Go by the pace since this run's first page, waits included."""
    return now + (time.monotonic() - began) * (1 - share) / (share - first_share) if share > first_share else None


def _await_quota(client: TrackerClient, end: float) -> bool:
    """Leave the rest of a low quota to other work. Return False if more comes only after the time `end`."""
    store = client.store
    if not (seconds := client.tracker.seconds_until_spare_quota()):
        return True
    if (due_at := store.state.backfill_due_at) is not None:
        store.update(backfill_due_at=due_at + seconds)
    if time.monotonic() + seconds > end:
        return False
    message = f"The history goes on in {seconds / 60:.0f} min. The rest of the quota is kept for polls and actions."
    if seconds > client.patience:
        raise TrackerError(f"{message} Run the command again then.")
    log.info("%s: %s", store.name, message)
    client.stop.wait(seconds)
    client.check_stop()
    return True
