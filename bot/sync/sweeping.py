"""The daily sweep catches what polls cannot: reports hidden since, late changes, and disabled accounts."""

import json
import logging
import math
from collections.abc import Sequence
from functools import partial

from bot.common.plurals import counted
from bot.sync.client import TrackerClient
from bot.sync.mirroring import purge_if_hidden, refresh, refresh_people, scan_changes
from models.domain.reports import DAY, ReportId

log = logging.getLogger(__name__)

LOOKBACK = 2 * DAY
"""The sweep rereads this far back, for changes that a lagging search or the repeated autumn hour kept from a poll."""
BATCH = 1000
BATCHES_A_STEP = 25
"""One step checks this many batches. On GitHub that takes a tenth of the hourly quota of an Actions token."""
MOST_RETRIED_REPORTS = 50
COLLECT_THUMBS_FOR = 14 * DAY


def sweep(client: TrackerClient) -> None:
    """Begin a sweep or go on with one. Its place is stored after each batch, so no stop or failure loses work."""
    store = client.store
    if store.state.sweep_cursor is None:
        started = client.now()
        scan_changes(client, LOOKBACK)
        store.update(sweep_cursor=json.dumps([started, -math.inf, ""]))
    started, filed_at, id = json.loads(store.state.sweep_cursor or "")
    for _ in range(BATCHES_A_STEP):
        if batch := store.mirror.filed_after(filed_at, id, BATCH):
            purge_hidden_among(client, [each for _, each in batch])
            filed_at, id = batch[-1]
            store.update(sweep_cursor=json.dumps([started, filed_at, id]))
        if len(batch) < BATCH:
            break
    else:
        return
    store.update(swept_at=started, sweep_cursor=None)
    log.info("%s: the daily sweep has checked that its reports are still public", store.name)
    for id in [each.report for each in store.problems.failures() if each.stage == "fetched"][:MOST_RETRIED_REPORTS]:
        client.read(partial(refresh, client, {id}))
    refresh_people(client)
    _collect_thumbs(client)


def purge_hidden_among(client: TrackerClient, ids: Sequence[ReportId]) -> None:
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        public = client.read(partial(client.tracker.visible, batch))
        if purged := purge_if_hidden(client, (id for id in batch if id not in public)):
            log.info("%s: purged %s that can no longer be seen", client.store.name, counted(len(purged), "report"))


def _collect_thumbs(client: TrackerClient) -> None:
    """Reactions may not count as a change to the issue, so they are asked for."""
    outbox = client.store.actions
    for action in outbox.comments_since(client.now() - COLLECT_THUMBS_FOR):
        thumbs = client.read(partial(client.tracker.thumbs, action.receipt)) if action.receipt else None
        if thumbs and (thumbs.up, thumbs.down) != (action.thumbs_up, action.thumbs_down):
            outbox.change(action, thumbs_up=thumbs.up, thumbs_down=thumbs.down)
