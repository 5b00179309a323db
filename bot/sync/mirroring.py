"""This module keeps the mirror, our copy of the public reports, up to date with the tracker."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from adapters.tracker import MOST_ATTACHMENTS, BadKey, Choices, Malformed, Page, Record, Refused, Unavailable
from bot.common.plurals import counted
from bot.common.progress import Update, progress
from bot.store.problems import MALFORMED
from bot.sync.client import TrackerClient
from bot.sync.latest import read_latest_if_large
from models.domain.reports import NEW_FOR, ReportId
from models.text.additions import excerpt

log = logging.getLogger(__name__)

RECENT_OWNERS = 300
WARM_UP = 10_000
"""This many of the latest reports are ranked at first, so that the bot has outcomes from its first day."""


def sync(client: TrackerClient) -> None:
    """Store what changed since the last scan. At first that is everything, or a large tracker's latest reports."""
    store = client.store
    if store.state.synced_at is not None:
        scan_changes(client)
        return
    log.info("%s: %s the first sync", store.name, "resuming" if store.state.cursor else "starting")
    read_latest_if_large(client)
    with progress(f"Syncing {store.name}") as update:
        scan_changes(client, update=update)
    if not store.state.is_provisional:  # The list of assignees can be long, so the backfill reads it.
        refresh_people(client)
    store.update(swept_at=client.now())
    log.info("%s: stored %s", store.name, counted(len(store.mirror), "report"))


def purge_if_hidden(client: TrackerClient, ids: Iterable[ReportId]) -> list[ReportId]:
    """Confirm the absence of reports that a search left out, one at a time so that other work gets its turn."""
    hidden = (id for id in ids if client.read(partial(fetch_readable, client, [id])) == ({}, set()))
    return [id for id in hidden if client.store.purge([id])]


def fetch_readable(client: TrackerClient, ids: Collection[ReportId]) -> tuple[dict[ReportId, Record], set[ReportId]]:
    """Return the public reports, and the ids of those whose data is too malformed to tell."""
    try:
        return client.tracker.fetch(ids), set()
    except Malformed as error:
        for id in (malformed := set(error.ids) & set(ids) or set(ids)):
            client.store.problems.fail(id, "fetched", MALFORMED)
    records, others = fetch_readable(client, set(ids) - malformed)
    return records, malformed | others


def refresh(client: TrackerClient, ids: set[ReportId]) -> set[ReportId]:
    """Read these reports again, and purge any that is hidden. Return those whose data is malformed."""
    mark = client.store.changes.mark()
    fresh, unreadable = fetch_readable(client, ids)
    client.store.save_page(Page(tuple(fresh.values()), "", hidden=tuple(ids - fresh.keys() - unreadable)), mark)
    return unreadable


def refresh_choices(client: TrackerClient) -> None:
    """Store the tracker's components and labels. If they cannot be read, the old lists stay."""

    def ask() -> Choices | None:
        try:
            return client.tracker.list_choices()
        except (Refused, Unavailable) as error:
            if isinstance(error, BadKey):
                raise
            log.warning("%s: the components and labels could not be listed. %s", client.store.name, error)
            return None

    client.store.catalogue.save(client.read(ask), client.store.now())


def refresh_people(client: TrackerClient) -> None:
    if people := client.store.mirror.recent_owners(RECENT_OWNERS):
        assignable = client.read(partial(client.tracker.assignable, people))
        client.store.mirror.set_assignable((person.key for person in people), assignable)


def scan_changes(client: TrackerClient, lookback: float = 0, update: Update | None = None) -> None:
    """During a provisional start, clones are read only once the history has brought their people and pull requests."""
    store = client.store
    count = len(store.mirror) if update else 0
    with client.scanning:
        for page in stored_pages(client, lookback):
            if update:
                update(count := count + len(page.records), page.progress)
            client.note_progress()
        _read_attachments(client)
        if client.clones and (not store.state.is_provisional or store.state.ranked_from is None):
            client.clones.read(client.note_progress)
        store.end_scan(WARM_UP)
    store.update(synced_at=client.now())


def _read_attachments(client: TrackerClient) -> None:
    """Read each attachment of the last few days once, before the models see it."""
    store, counts = client.store, Counter[ReportId]()
    for file in store.events.unread_files(store.now() - NEW_FOR):
        counts[file.id] += 1
        read = partial(client.tracker.read_attachment, file.id, file.key)
        if counts[file.id] <= MOST_ATTACHMENTS and (text := client.read(read)):
            store.events.fill_file(file, excerpt(text))


def stored_pages(client: TrackerClient, lookback: float = 0, is_backfill: bool = False) -> Iterator[Page]:
    """Yield each page once it is stored, with its cursor. A scan that fails resumes from there."""
    store, cursor = client.store, "backfill" if is_backfill else "cursor"
    pages: Iterator[Page] | None = None

    def advance() -> Page | None:
        nonlocal pages
        running, pages = pages or client.tracker.scan(getattr(store.state, cursor) or None, lookback), None
        mark = store.changes.mark()
        if page := next(running, None):
            with store.database.transaction():
                before = store.changes.mark()
                store.save_page(page, mark)
                if is_backfill:
                    store.events.hold_back(before)
                store.update(**{cursor: page.cursor})
        pages = running
        return page

    while page := client.read(advance, role="backfill" if is_backfill else "usual"):
        yield page
