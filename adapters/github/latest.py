"""A first sync reads the latest issues before the history, and each request here costs the same on any repository."""

from adapters.github.merges import read_merges
from adapters.github.repository import LISTING, Repository, select_issues
from adapters.tracker import Latest, Page

_LISTINGS = {
    "filed": {**LISTING, "direction": "desc"},
    "active": {**LISTING, "direction": "desc", "sort": "updated", "state": "open"},
}


def has_more_than(repository: Repository, count: int) -> bool:
    """Pull requests count too, since a scan must list them. GitHub refuses deep pages only of long listings."""
    query = {**LISTING, "per_page": 1, "page": count + 1}
    reply = repository.client.send("GET", f"{repository.path}/issues", query, expect=(422,))
    return reply.status == 422 or bool(reply.data)


def read_latest(repository: Repository, order: Latest, next_url: str | None) -> Page:
    """Merged pull requests come without their commits, which the full scan adds."""
    client = repository.client
    pages = (
        client.read_pages(next_url) if next_url else client.read_pages(f"{repository.path}/issues", _LISTINGS[order])
    )
    reply = next(pages)
    batch, (merges, authors) = repository.read_records(select_issues(reply.data)), read_merges(reply.data)
    records, hidden, unreadable = tuple(batch.records), tuple(batch.hidden), tuple(batch.unreadable)
    return Page(records, reply.next_url or "", hidden, None, unreadable, merges, authors)
