"""Walks the issues that changed since a cursor, in pages that each leave a cursor to resume from."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from adapters.github.client import PAGE_SIZE, Reply
from adapters.github.fields import Json, dig, write_time
from adapters.github.merges import read_merges
from adapters.github.repository import LISTING, Repository, list_numbers, select_issues
from adapters.tracker import Page

OVERLAP = 300
"""Seconds by which a scan reaches into the one before, since a change can be listed later than it is stamped."""


@dataclass(frozen=True, slots=True)
class Cursor:
    """Times are the server's."""

    since: float | None = None
    """The scan covers changes from here on; None for all reports."""
    started: float | None = None
    next_url: str | None = None
    """Set while the scan is unfinished."""
    last_number: int = 0

    def write(self) -> str:
        return json.dumps(asdict(self))


def read_cursor(text: str | None) -> Cursor:
    """An unreadable cursor starts afresh, which costs time but loses nothing."""
    try:
        return Cursor(**json.loads(text or "{}"))
    except (TypeError, ValueError):
        return Cursor()


def scan(repository: Repository, cursor: Cursor, lookback: float) -> Iterator[Page]:
    """The next scan starts from when this one did, so it sees whatever was edited meanwhile."""
    newest = None
    for reply in _list_pages(repository, cursor, lookback):
        numbers = list_numbers(reply.data)
        issues = select_issues(reply.data)
        if not all(repository.holds(issue) for issue in issues):
            repository.refresh()  # it has been renamed
        if cursor.since is None and cursor.last_number and numbers:
            issues = _recover_skipped(repository, range(cursor.last_number + 1, numbers[0])) + issues
        reading = repository.read_records(issues)
        started = cursor.started or reply.sent_at
        progress = None
        if reply.next_url is None:
            cursor, progress = Cursor(since=started), 1.0
        else:
            last = numbers[-1] if numbers else cursor.last_number
            cursor = replace(cursor, started=started, next_url=reply.next_url, last_number=last)
            if cursor.since is None:
                newest = newest or _read_newest_number(repository)
                progress = min(last / newest, 1.0)
        records, hidden, unreadable = tuple(reading.records), tuple(reading.hidden), tuple(reading.unreadable)
        yield Page(records, cursor.write(), hidden, progress, unreadable, *read_merges(reply.data))


def _list_pages(repository: Repository, cursor: Cursor, lookback: float) -> Iterator[Reply]:
    """From the cursor's page, or from the first if there is none or the server no longer knows it."""
    resumed = False
    if cursor.next_url:
        for reply in repository.client.read_pages(cursor.next_url, expect=(400, 404, 422)):
            resumed = True
            yield reply
    if not resumed:
        since = {} if cursor.since is None else {"since": write_time(cursor.since - OVERLAP - lookback)}
        yield from repository.client.read_pages(f"{repository.path}/issues", {**LISTING, **since})


def _recover_skipped(repository: Repository, gap: range) -> list[Json]:
    """Where pages go by offset, a deletion pulls unread issues back onto a page that was already read."""
    if not gap or len(gap) > PAGE_SIZE or repository.graph is None:
        return []
    return [issue for number in sorted(repository.find_present(gap)) if (issue := repository.read_issue(number))]


def _read_newest_number(repository: Repository) -> int:
    reply = repository.client.send("GET", f"{repository.path}/issues", {**LISTING, "direction": "desc", "per_page": 1})
    return (dig(reply.data[0], "number") if isinstance(reply.data, list) and reply.data else None) or 1
