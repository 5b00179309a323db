"""A scan lists the issues that changed since a cursor. Each page leaves a cursor to resume from."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace

from adapters.github.client import PAGE_SIZE, Reply
from adapters.github.fields import Json, dig, write_time
from adapters.github.histories import LARGEST_BATCH
from adapters.github.merges import add_commits, read_merges
from adapters.github.repository import LISTING, Repository, list_numbers, select_issues
from adapters.github.skipped import Skipped, retry_skipped, update_skipped
from adapters.tracker import Page

OVERLAP = 300
"""Scans overlap by this many seconds, since a change can be listed later than it is stamped."""


@dataclass(frozen=True, slots=True)
class Cursor:
    """All times are the server's."""

    since: float | None = None
    """The scan covers changes from this time on, or all reports if it is None."""
    started: float | None = None
    next_url: str | None = None
    """This is set while the scan is unfinished."""
    last_number: int = 0
    batch_size: int = LARGEST_BATCH
    """The next query asks for the timelines of this many issues."""
    skipped: tuple[Skipped, ...] = ()
    """These issues could not be read. The first has waited longest for another try."""

    def write(self) -> str:
        return json.dumps(asdict(self))


def read_cursor(text: str | None) -> Cursor:
    """An unreadable cursor starts afresh, which costs time but loses nothing."""
    try:
        stored = json.loads(text or "{}")
        cursor = Cursor(**{field.name: stored[field.name] for field in fields(Cursor) if field.name in stored})
        skipped = tuple(Skipped(*each) for each in cursor.skipped)
        return replace(cursor, batch_size=min(max(int(cursor.batch_size), 1), LARGEST_BATCH), skipped=skipped)
    except (TypeError, ValueError):
        return Cursor()


def scan(repository: Repository, cursor: Cursor, lookback: float) -> Iterator[Page]:
    """The next scan starts from when this one did, so it sees whatever was edited meanwhile.

    The last page also brings the issues that earlier scans skipped, if they can be read now.
    """
    newest, histories, skipped_before = None, repository.histories, cursor.skipped
    if histories:
        histories.batch_size = cursor.batch_size
    for reply in _list_pages(repository, cursor, lookback):
        numbers = list_numbers(reply.data)
        issues = select_issues(reply.data)
        if not all(repository.holds(issue) for issue in issues):
            repository.refresh()  # it has been renamed
        if cursor.since is None and cursor.last_number and numbers:
            issues = _recover_shifted(repository, range(cursor.last_number + 1, numbers[0])) + issues
        batch = repository.read_records(issues)
        listed = {issue["number"] for issue in issues}
        skipped_before = tuple(each for each in skipped_before if each.number not in listed)
        if reply.next_url is None:
            batch.add(retry_skipped(repository, skipped_before, reply.sent_at))
        cursor = replace(
            cursor,
            batch_size=histories.batch_size if histories else cursor.batch_size,
            skipped=update_skipped(cursor.skipped, batch, sorted(repository.unreadable), reply.sent_at),
        )
        started = cursor.started or reply.sent_at
        progress = None
        if reply.next_url is None:
            cursor, progress = replace(cursor, since=started, started=None, next_url=None, last_number=0), 1.0
        else:
            last = numbers[-1] if numbers else cursor.last_number
            cursor = replace(cursor, started=started, next_url=reply.next_url, last_number=last)
            if cursor.since is None:
                newest = newest or _read_newest_number(repository)
                progress = min(last / newest, 1.0)
        records, hidden, unreadable = tuple(batch.records), tuple(batch.hidden), tuple(batch.unreadable)
        merges, authors = read_merges(reply.data)
        merges = add_commits(merges, repository.graph, repository.name)
        yield Page(records, cursor.write(), hidden, progress, unreadable, merges, authors)


def _list_pages(repository: Repository, cursor: Cursor, lookback: float) -> Iterator[Reply]:
    """Start at the cursor's page, or at the first if there is none or the server no longer knows it."""
    resumed = False
    if cursor.next_url:
        for reply in repository.client.read_pages(cursor.next_url, expect=(400, 404, 422)):
            resumed = True
            yield reply
    if not resumed:
        since = {} if cursor.since is None else {"since": write_time(cursor.since - OVERLAP - lookback)}
        yield from repository.client.read_pages(f"{repository.path}/issues", {**LISTING, **since})


def _recover_shifted(repository: Repository, gap: range) -> list[Json]:
    """Where pages go by offset, a deletion pulls unread issues back onto a page that was already read."""
    if not gap or len(gap) > PAGE_SIZE or repository.graph is None:
        return []
    return [issue for number in sorted(repository.find_present(gap)) if (issue := repository.read_issue(number))]


def _read_newest_number(repository: Repository) -> int:
    reply = repository.client.send("GET", f"{repository.path}/issues", {**LISTING, "direction": "desc", "per_page": 1})
    return (dig(reply.data[0], "number") if isinstance(reply.data, list) and reply.data else None) or 1
