"""Keeping the mirror true to the tracker."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from adapters.tracker import MOST_ATTACHMENTS, BadKey, Choices, Malformed, Page, Record, Refused, Unavailable
from bot.common.progress import Update, progress
from bot.store.problems import MALFORMED
from bot.sync.link import Link
from models.domain.reports import NEW_FOR, ReportId
from models.text.additions import excerpt

log = logging.getLogger(__name__)

PEOPLE = 300
WARM_UP = 10_000
"""This many of the latest reports are ranked at first, so that the bot has a record from its first day."""


def sync(link: Link) -> None:
    """Store what changed since the last scan; the first time, everything."""
    store = link.store
    if store.state.synced_at is not None:
        scan_changes(link)
        return
    log.info("%s: %s the first sync", store.name, "resuming" if store.state.cursor else "starting")
    with progress(f"Syncing {store.name}") as update:
        scan_changes(link, update=update)
    refresh_people(link)
    store.update(swept_at=link.now())
    log.info("%s: %s reports are mirrored", store.name, f"{len(store.mirror):,}")


def backfill(link: Link, seconds: float) -> None:
    """Read the whole tracker again, beside the polls, for the kinds of event that the log was begun without."""
    store, end = link.store, time.monotonic() + seconds
    if store.state.backfill is None:
        return
    with progress(f"Fetching the comments, moves and merged changes of {store.name}") as update:
        count = 0
        for page in _pages(link, "backfill"):
            update(count := count + len(page.records), page.progress)
            link.check_stop()
            if time.monotonic() > end:
                return
    with link.scanning, store.database.transaction():
        store.log.reorder()
        store.update(backfill=None)
    log.info("%s: the whole history is now in the log", store.name)


def purge_if_hidden(link: Link, ids: Iterable[ReportId]) -> list[ReportId]:
    """Confirm the absence of reports that a search left out, one at a time so that other work gets its turn."""
    return [
        id for id in ids if link.read(partial(fetch_readable, link, [id])) == ({}, set()) and link.store.purge([id])
    ]


def fetch_readable(link: Link, ids: Collection[ReportId]) -> tuple[dict[ReportId, Record], set[ReportId]]:
    """Those of the reports that are public, and those of which that is unknown since their data is malformed."""
    try:
        return link.tracker.fetch(ids), set()
    except Malformed as error:
        for id in (malformed := set(error.ids) & set(ids) or set(ids)):
            link.store.problems.fail(id, "fetched", MALFORMED)
    records, others = fetch_readable(link, set(ids) - malformed)
    return records, malformed | others


def refresh(link: Link, ids: set[ReportId]) -> set[ReportId]:
    """Read these reports afresh, and purge any that is hidden. Returns those whose data is malformed."""
    mark = link.store.changes.mark()
    fresh, unreadable = fetch_readable(link, ids)
    link.store.take(Page(tuple(fresh.values()), "", hidden=tuple(ids - fresh.keys() - unreadable)), mark)
    return unreadable


def refresh_choices(link: Link) -> None:
    """If only this cannot be read, triage goes on with the lists as they were."""

    def ask() -> Choices | None:
        try:
            return link.tracker.list_choices()
        except (Refused, Unavailable) as error:
            if isinstance(error, BadKey):
                raise
            log.warning("%s: the components and labels could not be listed. %s", link.store.name, error)
            return None

    link.store.catalogue.save(link.read(ask), link.store.now())


def refresh_people(link: Link) -> None:
    if people := link.store.mirror.recent_owners(PEOPLE):
        assignable = link.read(partial(link.tracker.assignable, people))
        link.store.mirror.set_assignable((person.key for person in people), assignable)


def scan_changes(link: Link, lookback: float = 0, update: Update | None = None) -> None:
    store = link.store
    count = len(store.mirror) if update else 0
    with link.scanning:
        for page in _pages(link, "cursor", lookback):
            if update:
                update(count := count + len(page.records), page.progress)
            link.beat()
        _read_files(link)
        store.seal(WARM_UP)
    store.update(synced_at=link.now())


def _read_files(link: Link) -> None:
    """Those of the last few days, each once, and before the models observe them."""
    store, counts = link.store, Counter[ReportId]()
    for file in store.log.unread_files(store.now() - NEW_FOR):
        counts[file.id] += 1
        if counts[file.id] <= MOST_ATTACHMENTS and (
            text := link.read(partial(link.tracker.read_attachment, file.id, file.key))
        ):
            store.log.fill_file(file, excerpt(text))


def _pages(link: Link, cursor: str, lookback: float = 0) -> Iterator[Page]:
    """Each page, once it is stored together with its cursor in that column. A scan that fails resumes from there."""
    store = link.store
    pages: Iterator[Page] | None = None

    def advance() -> Page | None:
        nonlocal pages
        running, pages = pages or link.tracker.scan(getattr(store.state, cursor) or None, lookback), None
        mark = store.changes.mark()
        if page := next(running, None):
            with store.database.transaction():
                store.take(page, mark)
                store.update(**{cursor: page.cursor})
        pages = running
        return page

    while page := link.read(advance):
        yield page
