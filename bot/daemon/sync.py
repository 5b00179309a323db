"""Keeping the mirror true to the tracker."""

import logging
import time
from functools import partial

from bot.daemon.link import Link
from bot.progress import Update, progress
from models.reports import DAY

log = logging.getLogger(__name__)

SWEEP_BACK = 2 * DAY
"""The sweep rereads this far back, for changes that a lagging search or the repeated autumn hour kept from a poll."""
SWEEP_CHUNK = 1000
PEOPLE = 300
FEEDBACK = 14 * DAY


def sync(link: Link) -> None:
    """Store what changed since the last scan; the first time, everything."""
    desk = link.desk
    if desk.state.synced_at is not None:
        link.run(partial(_scan, link))
        return
    log.info("%s: %s the first sync", desk.name, "resuming" if desk.state.cursor else "starting")
    started = time.time()
    with progress(f"Syncing {desk.name}") as update:
        link.run(partial(_scan, link, update=update))
    refresh_people(link)
    desk.update(swept_at=started)
    log.info("%s: %s reports are mirrored", desk.name, f"{len(desk.mirror):,}")


def sweep(link: Link) -> None:
    """Catch what polls cannot: reports hidden since, late changes, and accounts that were disabled."""
    desk, started = link.desk, time.time()
    link.run(partial(_scan, link, SWEEP_BACK))
    ids, purged = desk.mirror.ids(), 0
    for start in range(0, len(ids), SWEEP_CHUNK):
        chunk = ids[start : start + SWEEP_CHUNK]
        visible = link.run(partial(link.tracker.visible, chunk))
        purged += len(desk.purge([id for id in chunk if id not in visible], time.time()))
    refresh_people(link)
    collect_thumbs(link)
    desk.update(swept_at=started)
    log.info("%s: swept %s reports and purged %d that are now hidden", desk.name, f"{len(ids):,}", purged)


def refresh_people(link: Link) -> None:
    if people := link.desk.mirror.recent_owners(PEOPLE):
        assignable = link.run(partial(link.tracker.assignable, people))
        link.desk.mirror.set_assignable((person.key for person in people), assignable)


def collect_thumbs(link: Link) -> None:
    """Reactions may not count as a change to the issue, so they are asked for."""
    outbox = link.desk.outbox
    for letter in outbox.posted_since(time.time() - FEEDBACK):
        thumbs = link.run(partial(link.tracker.thumbs, letter.comment)) if letter.comment else None
        if thumbs and (thumbs.up, thumbs.down) != (letter.thumbs_up, letter.thumbs_down):
            outbox.change(letter, thumbs_up=thumbs.up, thumbs_down=thumbs.down)


def _scan(link: Link, lookback: float = 0, update: Update | None = None) -> None:
    desk = link.desk
    count = len(desk.mirror) if update else 0
    for page in link.tracker.scan(desk.state.cursor, lookback):
        desk.purge(page.hidden, time.time())
        with desk.store.transaction():
            desk.save(page.records)
            desk.update(cursor=page.cursor)
        if update:
            update(count := count + len(page.records), page.progress)
        link.beat()
    desk.update(synced_at=time.time())
