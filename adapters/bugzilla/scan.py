"""A scan finds changed bugs in order of id, so that neither a result limit nor a concurrent edit loses one."""

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from hashlib import blake2s

from adapters.bugzilla.cursor import OVERLAP, Cursor
from adapters.bugzilla.errors import Declined
from adapters.bugzilla.history import Json, parse_time
from adapters.bugzilla.reader import BATCH, FIELDS, Reader
from adapters.bugzilla.records import MALFORMED
from adapters.tracker import Page, Unavailable

log = logging.getLogger(__name__)

SEARCH_LIMIT = 500


def scan(reader: Reader, cursor: Cursor, lookback: float) -> Iterator[Page]:
    """A bug edited behind the scan is stamped after its start, so the next scan finds it."""
    cursor = _adopt_meanings(reader, cursor)
    reader.defaults.restore(cursor.defaults)
    started = reader.client.read_clock() if cursor.started is None else cursor.started
    cursor = replace(cursor, started=started)
    if cursor.since is not None and lookback > cursor.lookback:
        cursor = replace(cursor, after=0, lookback=lookback, seen={})
    first_sync = cursor.since is None
    progress = _Progress(reader)
    known = cursor.seen
    seen = {id: mark for id, mark in known.items() if int(id) <= cursor.after}
    refreshed = False
    runs = reader.runs.pop(cursor.after, {}) if first_sync else None
    batches, last = _search_batches(reader, cursor), False

    while not last:
        bugs, last = next(batches)
        changed = [bug for bug in bugs if str(bug["id"]) not in known or known[str(bug["id"])] != _fingerprint(bug)]
        if changed and not refreshed:
            reader.refresh_defaults()
            refreshed = True
        batch = reader.read(changed, runs)
        seen |= {str(bug["id"]): _fingerprint(bug) for bug in bugs if _changed_since(bug, started - OVERLAP)}
        if last:
            cursor = replace(cursor, since=started - OVERLAP, started=None, after=0, lookback=0, seen=seen)
        else:
            cursor = replace(cursor, after=bugs[-1]["id"], seen={**known, **seen})
            reader.runs = reader.runs if runs is None else {cursor.after: runs}
        cursor = replace(cursor, defaults=reader.defaults.save())
        done = progress.estimate(bugs, last) if first_sync else None
        reads = reader.batches_read
        yield Page(tuple(batch.records), cursor.dump(), tuple(batch.hidden), done, tuple(batch.malformed))
        if reader.batches_read != reads:  # the search results in hand would overwrite what was read meanwhile
            batches = _search_batches(reader, cursor)


def _adopt_meanings(reader: Reader, cursor: Cursor) -> Cursor:
    """Go back to the start if what has been read may hold a resolution that now means something else."""
    changed = reader.resolutions.list_changed(cursor.meanings)
    if changed and (cursor.since is not None or cursor.after):
        offered = reader.client.read_values("resolution")
        if offered is None or changed.intersection(name.strip().upper() for name in offered):
            log.info("Resolutions at %s are now read differently; reading every bug again", reader.client.site.root)
            cursor = Cursor(cursor.products, defaults=cursor.defaults, former=cursor.former)
    return replace(cursor, meanings=reader.resolutions.meanings)


def _search_batches(reader: Reader, cursor: Cursor) -> Iterator[tuple[Sequence[Json], bool]]:
    """Yield each batch with whether it is the last. A short reply may be cut off; only an empty one is the end."""
    terms: dict[str, object] = {"product": list(cursor.products), "order": "bug_id", "limit": SEARCH_LIMIT}
    if cursor.since is not None:
        since = datetime.fromtimestamp(max(0, cursor.since - cursor.lookback), UTC)
        terms["product"] = [*cursor.products, *cursor.former]
        terms["last_change_time"] = f"{since:%Y-%m-%dT%H:%M:%SZ}"
    after = cursor.after
    bugs: list[Json] = []
    while found := reader.client.search(FIELDS, **terms, f1="bug_id", o1="greaterthan", v1=after):
        ids = [bug["id"] for bug in found]
        if ids != sorted(ids) or ids[0] <= after:
            raise Unavailable(
                f"Bugzilla at {reader.client.site.root} does not page searches by id. Check for a cache in front of it."
            )
        after = ids[-1]
        bugs += [bug for bug in found if not _is_filed_after_removal(bug, cursor)]
        while len(bugs) > BATCH:
            yield bugs[:BATCH], False
            bugs = bugs[BATCH:]
    yield bugs, True


def _is_filed_after_removal(bug: Json, cursor: Cursor) -> bool:
    try:
        return parse_time(bug["creation_time"]) > cursor.former[bug["product"]]
    except MALFORMED:
        return False


def _fingerprint(bug: Json) -> str:
    """Hash every field, since the change time alone misses a second edit within the same second."""
    return blake2s(json.dumps(bug, sort_keys=True).encode(), digest_size=6).hexdigest()


def _changed_since(bug: Json, moment: float) -> bool:
    try:
        return parse_time(bug["last_change_time"]) >= moment
    except MALFORMED:
        return True


class _Progress:
    """Bugzilla gives no count, so a first sync's progress is measured through the range of ids."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def estimate(self, bugs: Sequence[Json], last: bool) -> float | None:
        if last:
            return 1.0
        lowest, highest = self._range
        return min(1.0, (int(bugs[-1]["id"]) - lowest) / (highest - lowest)) if highest > lowest else None

    @cached_property
    def _range(self) -> tuple[int, int]:
        return self._find_end("bug_id"), self._find_end("bug_id DESC")

    def _find_end(self, order: str) -> int:
        try:
            bugs = self._reader.client.search(["id"], product=list(self._reader.products), order=order, limit=1)
        except Declined:
            return 0
        return int(bugs[0]["id"]) if bugs else 0
