"""Keeping the mirror true to the tracker."""

import logging
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from adapters.tracker import Malformed, Page, Record
from bot.daemon.link import Link
from bot.progress import Update, progress
from models.reports import DAY, ReportId

log = logging.getLogger(__name__)

SWEEP_BACK = 2 * DAY
"""The sweep rereads this far back, for changes that a lagging search or the repeated autumn hour kept from a poll."""
SWEEP_CHUNK = 1000
PEOPLE = 300
FEEDBACK = 14 * DAY
MALFORMED = "the tracker's data is malformed"


def sync(link: Link) -> None:
    """Store what changed since the last scan; the first time, everything."""
    desk = link.desk
    if desk.state.synced_at is not None:
        _scan(link)
        return
    log.info("%s: %s the first sync", desk.name, "resuming" if desk.state.cursor else "starting")
    with progress(f"Syncing {desk.name}") as update:
        _scan(link, update=update)
    refresh_people(link)
    desk.update(swept_at=link.now())
    log.info("%s: %s reports are mirrored", desk.name, f"{len(desk.mirror):,}")


def sweep(link: Link) -> None:
    """Catch what polls cannot: reports hidden since, late changes, and accounts that were disabled."""
    desk, started = link.desk, link.now()
    _scan(link, SWEEP_BACK)
    ids, purged = desk.mirror.ids(), 0
    for start in range(0, len(ids), SWEEP_CHUNK):
        chunk = ids[start : start + SWEEP_CHUNK]
        visible = link.read(partial(link.tracker.visible, chunk))
        purged += len(purge_if_hidden(link, (id for id in chunk if id not in visible)))
    refresh_people(link)
    collect_thumbs(link)
    desk.update(swept_at=started)
    log.info("%s: swept %s reports and purged %d that are now hidden", desk.name, f"{len(ids):,}", purged)


def purge_if_hidden(link: Link, ids: Iterable[ReportId]) -> list[ReportId]:
    """Confirm the absence of reports that a search left out, one at a time so that other work gets its turn."""
    return [id for id in ids if link.read(partial(fetch_readable, link, [id])) == ({}, set()) and link.desk.purge([id])]


def fetch_readable(link: Link, ids: Collection[ReportId]) -> tuple[dict[ReportId, Record], set[ReportId]]:
    """Those of the reports that are public, and those of which that is unknown since their data is malformed."""
    try:
        return link.tracker.fetch(ids), set()
    except Malformed as error:
        for id in (malformed := set(error.ids) & set(ids) or set(ids)):
            link.desk.problems.fail(id, "fetched", MALFORMED)
    records, others = fetch_readable(link, set(ids) - malformed)
    return records, malformed | others


def refresh_people(link: Link) -> None:
    if people := link.desk.mirror.recent_owners(PEOPLE):
        assignable = link.read(partial(link.tracker.assignable, people))
        link.desk.mirror.set_assignable((person.key for person in people), assignable)


def collect_thumbs(link: Link) -> None:
    """Reactions may not count as a change to the issue, so they are asked for."""
    outbox = link.desk.outbox
    for letter in outbox.posted_since(link.now() - FEEDBACK):
        thumbs = link.read(partial(link.tracker.thumbs, letter.comment)) if letter.comment else None
        if thumbs and (thumbs.up, thumbs.down) != (letter.thumbs_up, letter.thumbs_down):
            outbox.change(letter, thumbs_up=thumbs.up, thumbs_down=thumbs.down)


def _scan(link: Link, lookback: float = 0, update: Update | None = None) -> None:
    desk = link.desk
    count = len(desk.mirror) if update else 0
    pages: Iterator[Page] | None = None

    def advance() -> Page | None:
        """A scan that failed starts again from the stored cursor."""
        nonlocal pages
        running, pages = pages or link.tracker.scan(desk.state.cursor, lookback), None
        if page := next(running, None):
            _store(link, page)
        pages = running
        return page

    with link.scanning:
        while page := link.read(advance):
            if update:
                update(count := count + len(page.records), page.progress)
            link.beat()
    desk.update(synced_at=link.now())


def _store(link: Link, page: Page) -> None:
    desk = link.desk
    with desk.store.transaction():
        desk.purge(page.hidden)
        desk.save(page.records)
        for id in page.unreadable:
            desk.problems.fail(id, "fetched", MALFORMED)
        desk.update(cursor=page.cursor)
