"""This module fills the mirror from a dump. The tracker is asked which of its reports are public."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from adapters.dumps.merges import has_own_id
from adapters.dumps.staging import SAME_FILING
from adapters.tracker import Record, Source
from bot.common.errors import UserError
from bot.common.progress import progress
from bot.sync.client import TrackerClient
from models.domain.events import Resolved
from models.domain.reports import DAY, ReportId

OVERLAP = 7 * DAY
"""Polling starts this long before the dump's last event, since an export takes time and may name no zone."""


def seed_mirror(client: TrackerClient, dump: Source, products: Collection[str], polls_merges: bool = False) -> int:
    """Return how many reports were kept. If this is interrupted, the first sync still reads everything.

    A merged change that polling will bring under another id is left to it.
    """
    store, kept, latest = client.store, 0, -math.inf
    if store.state.synced_at is not None:
        raise UserError(f"{store.name} is synced already, so it needs no seed.")
    wanted, checked = {product.casefold() for product in products}, False
    with progress(f"Seeding {store.name}") as update:
        for page in dump.scan(None):
            ours = [each for each in page.records if not wanted or each.report.product.casefold() in {"", *wanted}]
            ids = {each.report.id for each in ours} | {id for each in ours for id in _originals(each)}
            public = client.read(partial(client.tracker.visible, ids))
            records = [_as_public(each, public) for each in ours if each.report.id in public]
            if records and not checked:
                checked = _check_origin(client, records[0])
            polled_from = min(latest, client.now()) - OVERLAP if polls_merges and page.merged else math.inf
            merged = tuple(each for each in page.merged if kept and (each.at < polled_from or has_own_id(each)))
            store.save_page(replace(page, records=tuple(records), merged=merged, people=page.people if merged else ()))
            times = (event.at for each in records for event in each.changes)
            latest = max(latest, *times, *(each.report.created_at for each in records), -math.inf)
            update(kept := kept + len(records), page.progress)
    if kept:
        store.update(cursor=client.tracker.cursor_at(min(latest, client.now()) - OVERLAP))
    return kept


def _originals(record: Record) -> list[ReportId]:
    links = (each.duplicate_of for each in record.changes if isinstance(each, Resolved))
    return [id for id in links if id is not None]


def _as_public(record: Record, public: Collection[ReportId]) -> Record:
    """Drop links to hidden reports, and give undated changes the record's latest time."""
    last = max([record.report.created_at, *(each.at for each in record.changes if each.at < math.inf)])
    changes = [replace(each, at=min(each.at, last)) for each in record.changes]
    unlinked = (
        replace(each, duplicate_of=None) if isinstance(each, Resolved) and each.duplicate_of not in public else each
        for each in changes
    )
    return replace(record, changes=tuple(unlinked))


def _check_origin(client: TrackerClient, record: Record) -> bool:
    """Compare filing times, since another tracker's dump may have the same ids. Return whether that was possible."""
    id = record.report.id
    live = client.read(partial(client.tracker.fetch, [id])).get(id)
    if live and abs(live.report.created_at - record.report.created_at) > SAME_FILING:
        raise UserError(f"Report {id} of {client.store.name} was filed on another day. Is this another tracker's dump?")
    return live is not None
